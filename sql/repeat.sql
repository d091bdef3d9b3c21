\set ECHO none
\i test/helpers.sql
\set ECHO all
-- A function that meets the same arguments again is not run again, and never confuses others with them.
SET jit = off;
SET enable_material = off;
SET enable_memoize = off;
CREATE TABLE pairs AS
SELECT n, bf_add(bf_create(size, 1e-6), n) AS a, bf_add(bf_create(size, 1e-6), n + 10) AS b, ARRAY[n, n + 10, 99] AS keys
FROM (VALUES (1, 10), (2, 10), (3, 20000), (4, 20000)) v(n, size);
ALTER TABLE pairs ADD bytes bytea;
UPDATE pairs SET bytes = a::bytea;
CREATE TABLE numbers AS SELECT generate_series(1, 200) AS id;

-- With the filters in the outer loop and in the inner, stored and in memory.
CREATE VIEW computed AS SELECT n, a::text::bloomfilter AS a, b::text::bloomfilter AS b, keys, bytes || '' AS bytes FROM pairs OFFSET 0;
SELECT condition, array_agg(DISTINCT pg_temp.rows_of(format(query, source, condition)))
FROM unnest(ARRAY['(a | b) @> id', '(a | b | a) @> id', '((a | b) & b) @> id', 'id = ANY (bf_screen(a, keys))',
                  'id = ANY (bf_screen(a | b, keys))', 'bf_add_all(a, keys[2:2]) @> id', 'bytes::bloomfilter @> id']) condition,
     unnest(ARRAY['pairs', 'computed']) source,
     unnest(ARRAY['SELECT n, id FROM %s, LATERAL (SELECT id FROM numbers WHERE id < 16 AND %s OFFSET 0) s',
                  'SELECT n, id FROM numbers, LATERAL (SELECT n FROM %s WHERE %s OFFSET 0) s WHERE id < 16']) query
GROUP BY 1 ORDER BY 1;

-- Reading both filters for each of 200 rows would take over 4,000 buffers.
SELECT pg_temp.buffers(format('SELECT FROM pairs JOIN numbers ON %s WHERE n = 3', condition)) < 400 AS once, condition
FROM unnest(ARRAY['(a | b) @> id', '(a & b) @> id', 'bf_add_all(a, keys) @> id', '(a | b | a) @> id']) condition;
SET work_mem = 64;
SELECT pg_temp.buffers('SELECT FROM pairs JOIN numbers ON (a | b | a) @> id WHERE n = 3') < 400 AS past_work_mem;
RESET work_mem;

-- Two functions with the same arguments.
SELECT count(*) FILTER (WHERE (a | b) @> n) AS united, count(*) FILTER (WHERE (a & b) @> n) AS intersected FROM pairs, numbers;

-- A variable's value changes under one call site, and at one address.
DO $$
DECLARE
    f bloomfilter := bf_create(9000, 1e-6);
    g bloomfilter := bf_add(f, 0);
    wanted int[];
    screened int[];
BEGIN
    FOR i IN 1..5 LOOP
        f := bf_add(f, i);
        wanted := array_fill(-1, '{100}') || i;
        FOR again IN 1..4 LOOP
            ASSERT (f | g) @> i AND NOT (f | g) @> (i + 1);
            ASSERT bf_screen(f, wanted) = ARRAY[i];
            wanted[1] := 0;
            ASSERT bf_screen(g, wanted[:99] || i % 2 * 7) = CASE i % 2 WHEN 0 THEN '{0,0}' ELSE '{0}' END::int[];
        END LOOP;
    END LOOP;
    FOR i IN 1..20 LOOP
        wanted[1] := i;
        ASSERT cardinality(bf_screen(f, wanted)) = 1 + (i <= 5)::int;
        screened := (SELECT bf_screen(a, wanted) FROM pairs, numbers WHERE n = 3 AND id < 5 ORDER BY 1 LIMIT 1);
        ASSERT cardinality(screened) = (i = 3)::int;
    END LOOP;
END $$;

-- A result lasts while it is in use, though the cache drops it or the transaction ends.
SET work_mem = 64;
SELECT array_agg(n ORDER BY place) AS each_its_own
FROM unnest(ARRAY(SELECT bytes FROM pairs, generate_series(1, 3) WHERE n > 2 ORDER BY n)::bloomfilter[]) WITH ORDINALITY u(f, place)
JOIN pairs ON f = a;
RESET work_mem;
CREATE PROCEDURE pg_temp.outlive(f bloomfilter) LANGUAGE plpgsql AS 'BEGIN COMMIT; ASSERT f @> 3 AND f @> 13; END';
DO $$
DECLARE
    p record;
BEGIN
    SELECT * INTO p FROM pairs WHERE n = 3;
    PERFORM p.a | p.b;
    PERFORM p.a | p.b;
    CALL pg_temp.outlive(p.a | p.b);
END $$;

-- Damaged bytes are refused, however like the last ones they are.
SELECT count(set_byte(bytes, 100, get_byte(bytes, 100) # (id / 5))::bloomfilter) FROM pairs, numbers WHERE n = 3 AND id <= 5;
SELECT count(*) AS left_over FROM pg_backend_memory_contexts WHERE name ~ '^bloomfilter';

DROP VIEW computed;
DROP TABLE pairs, numbers;
