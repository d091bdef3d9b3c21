\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Filters stored out of line: few probes read slices, many read the value once.
CREATE TABLE filters AS
SELECT kind, bf_add_all(bf_create(CASE kind WHEN 'scalable' THEN 40000 ELSE 1000000 END, 0.01, kind),
                        ARRAY(SELECT generate_series(1, 200000))) AS f
FROM kinds;
SELECT count(*) FROM filters WHERE f @> 1;

SELECT kind, layers, bytes / 8192 AS pages,
       pg_temp.buffers(format('SELECT bf_contains(f, 7) FROM filters WHERE kind = %L', kind)) < 35 AS one_probe,
       pg_temp.buffers(format('SELECT bf_info(f) FROM filters WHERE kind = %L', kind)) < 8 AS info,
       pg_temp.buffers(format('SELECT count(*) FROM generate_series(1, 50000) i
                               WHERE (SELECT f FROM filters WHERE kind = %L) @> i', kind)) < bytes / 400 AS subselect,
       pg_temp.buffers(format('SELECT count(*) FROM generate_series(1, 50000) i
                               JOIN filters ON kind = %L AND i <@ f', kind)) < bytes / 400 AS "join"
FROM (SELECT kind, (bf_info(f)).layers, (bf_info(f)).bytes FROM filters) s;

-- Slices answer as the whole value does. With a transaction for each key, it is never loaded.
CREATE TEMP TABLE by_slices (kind text, key int);
DO $$
BEGIN
    FOR key IN 199500..201000 LOOP
        INSERT INTO by_slices SELECT kind, key FROM filters WHERE f @> key;
        COMMIT;
    END LOOP;
END $$;
SELECT kind, ARRAY(SELECT key FROM by_slices s WHERE s.kind = filters.kind ORDER BY 1) = whole AS same,
       cardinality(whole) BETWEEN 501 AND 520 AS plausible, bf_screen(f, '{1,-1,2}'::int[]) AS few
FROM filters, bf_screen(f, ARRAY(SELECT generate_series(199500, 201000))) whole;

CREATE TEMP VIEW cached AS
SELECT coalesce(sum(total_bytes), 0) AS bytes FROM pg_backend_memory_contexts WHERE name ~ '^bloomfilter cache';

-- Call sites, such as the scans of partitions, share one copy.
BEGIN;
SELECT count(*) FILTER (WHERE f @> i AND f @> (i + 1) AND (i + 2) <@ f) FROM filters, generate_series(1, 5000) i WHERE kind = 'blocked';
SELECT round(bytes / 1240000) AS copies FROM cached;
COMMIT;
SELECT round(bytes / 1240000) AS copies FROM cached;

-- The cache keeps to work_mem, but for the filters that a call site keeps asking about.
SET hash_mem_multiplier = 1;
SET work_mem = '1MB';
CREATE TABLE turns AS SELECT i, bf_add(bf_create(40000), i) AS f FROM generate_series(1, 40) i;
BEGIN;
SELECT count(*) AS hits, bool_and(i = k) AS right_filter FROM generate_series(1, 80) k, LATERAL (SELECT i FROM turns WHERE f @> k OFFSET 0) t;
SELECT bytes BETWEEN 900000 AND 1100000 AS within_work_mem FROM cached;
SELECT pg_temp.buffers($$SELECT count(*) FROM generate_series(1, 20000) i
                         WHERE (SELECT f FROM filters WHERE kind = 'blocked') @> i
                           AND (SELECT f FROM filters WHERE kind = 'scalable') @> i$$) < 10000 AS both_loaded;
SELECT count(*) FROM filters, LATERAL (SELECT FROM generate_series(1, 5000) i WHERE f @> i OFFSET 0) s WHERE kind <> 'counting';
SELECT bytes < 1400000 AS one_at_a_time FROM cached;
COMMIT;
RESET work_mem;

-- Forty filters in turn, each with its own answers and each read about once.
CREATE TABLE days AS
SELECT i / 1000 AS day, bf_agg(i, 5000, 1e-9) AS f FROM generate_series(0, 39999) i GROUP BY 1;
\set in_turn 'SELECT count(*) AS hits, bool_and(day = i / 1000) AS right_day FROM generate_series(0, 39999, 4) i, LATERAL (SELECT day FROM days WHERE f @> i OFFSET 0) d'
:in_turn;
SELECT pg_temp.buffers(:'in_turn') - 10000 < 5000 AS beyond_the_table_scans;

-- Over a thousand filters in turn are each read once, or still answer if the cache cannot even list them.
CREATE TABLE many AS SELECT i, bf_add(bf_create(400, 1e-9), i) AS f FROM generate_series(1, 1100) i;
\set many 'SELECT count(*) AS hits, bool_and(i = k) AS right_filter FROM generate_series(1, 1100, 100) k, LATERAL (SELECT i FROM many WHERE f @> k OFFSET 0) m'
:many;
SELECT pg_temp.buffers(:'many') < 1100 * 15 AS read_once;
SET work_mem = 64;
BEGIN;
:many;
SELECT bytes < 100000 AS within_work_mem FROM cached;
COMMIT;
RESET work_mem;

-- A filter that is updated between probes, within a transaction and across them.
DO $$
DECLARE
    held bloomfilter;
BEGIN
    FOR round IN 1..6 LOOP
        SELECT f INTO held FROM days WHERE day = 0;
        UPDATE days SET f = bf_add(f, -round) WHERE day = 0;
        FOR probe IN 1..50 LOOP
            ASSERT (SELECT f @> -round AND NOT f @> (-round - 1) FROM days WHERE day = 0);
            ASSERT held @> 5 AND NOT held @> -round;
        END LOOP;
        IF round % 2 = 0 THEN COMMIT; END IF;
    END LOOP;
END $$;

-- A column whose owner chose compression.
CREATE TABLE squeezed (kind text, f bloomfilter);
ALTER TABLE squeezed ALTER f SET STORAGE extended;
INSERT INTO squeezed SELECT kind, bf_add(bf_create(n, 0.01, kind), 1)::bytea::bloomfilter FROM kinds, (VALUES (5000), (1000000)) v(n);
SELECT bool_and(pg_column_size(f) < bytes / 10) AS compressed, bool_and(f @> 1 AND NOT f @> 2 AND bf_add(f, 2) @> 2) AS works
FROM squeezed, bf_info(f);

DROP TABLE filters, turns, days, many, squeezed;
