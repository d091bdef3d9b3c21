\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Moving a filter changes no statement's rows. Each runs with a small constant, which stays where
-- it is, and then with a large one, a parameter, a subselect, and expressions of these.
SET jit = off;
CREATE TABLE items (k int, v int DEFAULT 0) PARTITION BY RANGE (k);
CREATE TABLE items_low PARTITION OF items FOR VALUES FROM (MINVALUE) TO (3);
CREATE TABLE items_high PARTITION OF items FOR VALUES FROM (3) TO (MAXVALUE);
CREATE TABLE flat (k int PRIMARY KEY, v int DEFAULT 0);
INSERT INTO items SELECT generate_series(1, 6);
INSERT INTO flat SELECT generate_series(1, 6);
ANALYZE items, flat;
CREATE FUNCTION listed(capacity int) RETURNS bloomfilter IMMUTABLE PARALLEL SAFE LANGUAGE sql
RETURN bf_add_all(bf_create(capacity, 1e-6), '{2,3,5}'::int[]);
CREATE FUNCTION has(f bloomfilter, k int) RETURNS bool IMMUTABLE PARALLEL SAFE LANGUAGE sql RETURN f @> k;
CREATE FUNCTION passing(f bloomfilter) RETURNS SETOF int STABLE PARALLEL SAFE LANGUAGE sql AS 'SELECT k FROM items WHERE f @> k';
SET plan_cache_mode = force_generic_plan;

-- The rows, or the error. Changes are undone.
CREATE FUNCTION pg_temp.outcome(statement text, filter text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    run text := 'EXECUTE shape (listed(1000), listed(1000)::text)';
    rows text[];
    row record;
BEGIN
    EXECUTE 'PREPARE shape (bloomfilter, text) AS ' || replace(statement, 'FILTER', filter);
    EXECUTE 'EXPLAIN VERBOSE ' || run;
    IF statement ~ '^MERGE' THEN
        EXECUTE run;
        run := 'SELECT k, v FROM flat WHERE v <> 0';
    END IF;
    FOR row IN EXECUTE run LOOP
        rows := rows || row::text;
    END LOOP;
    IF statement ~ '^(SELECT|WITH)' THEN
        EXECUTE 'EXPLAIN (ANALYZE, VERBOSE) ' || run;
    END IF;
    RAISE '%', array_to_string(ARRAY(SELECT unnest(rows) ORDER BY 1), ' ');
EXCEPTION WHEN OTHERS THEN
    DEALLOCATE ALL;
    RETURN SQLERRM;
END $$;
CREATE FUNCTION pg_temp.outcomes(statement text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT pg_temp.outcome(statement, filter), ' BUT ')
    FROM unnest(ARRAY['listed(9)', 'listed(1000)', '$1', '$2::bloomfilter', '(SELECT $1)',
                      'COALESCE((SELECT listed(1000)) | (SELECT $1 FROM flat WHERE k = 2), $1)']) filter
$$;

CREATE TEMP TABLE queries AS SELECT * FROM unnest(ARRAY[
    'SELECT k FROM items WHERE k <@ FILTER ORDER BY k LIMIT cardinality(bf_screen(FILTER, ''{1,2,3}''::int[]))',
    'SELECT sum(k) OVER (PARTITION BY FILTER @> k ORDER BY k ROWS (FILTER @> 2)::int PRECEDING) FROM items',
    'SELECT k FROM items WHERE k = (bf_screen(FILTER, ''{4,5}''::int[]))[1]',
    'SELECT k FROM items WHERE k = ANY (bf_screen(FILTER, ''{1,2,3}''::int[]))',
    'SELECT k, FILTER @> ALL (''{2,3}''::int[]) FROM items WHERE FILTER @> ANY (ARRAY[k, k + 4])',
    'SELECT k FROM (SELECT k, 2 AS two FROM flat) s WHERE FILTER @> two AND FILTER @> 3 AND k < 3',
    'SELECT min(k), max(k) FROM flat WHERE FILTER @> k',
    'SELECT k FROM (SELECT k FROM flat WHERE FILTER @> k UNION ALL SELECT k + 1 FROM items WHERE FILTER @> k) s WHERE FILTER @> k',
    'SELECT k FROM flat WHERE FILTER @> k EXCEPT SELECT k FROM items WHERE FILTER @> k + 1',
    'WITH RECURSIVE r AS (SELECT 1 AS k UNION ALL SELECT k + 1 FROM r WHERE FILTER @> k + 1) TABLE r',
    'SELECT k FROM items WHERE has(FILTER, k)',
    'SELECT * FROM (SELECT * FROM passing(FILTER)) s',
    'SELECT * FROM (SELECT * FROM unnest(bf_screen(FILTER, ''{1,2}''::int[]))) s',
    'SELECT k FROM (SELECT * FROM flat, bf_contains(FILTER, k) found) s WHERE found',
    'SELECT FILTER @> k, count(*) FROM items GROUP BY ROLLUP (1)',
    'SELECT DISTINCT FILTER @> k FROM items ORDER BY 1',
    'SELECT k FROM flat f WHERE k = 1 OR k IN (SELECT k + 1 FROM items WHERE FILTER @> k)',
    'SELECT f.k FROM flat f JOIN LATERAL (SELECT FROM items i WHERE FILTER @> i.k + f.k AND i.k = 2 OFFSET 0) s ON true',
    'SELECT * FROM (VALUES (FILTER @> 1), (FILTER @> 2)) v']) WITH ORDINALITY q(query, n);
CREATE TEMP TABLE serial_outcomes AS SELECT n, pg_temp.outcomes(query) AS rows FROM queries;
SELECT rows, left(query, 70) AS query FROM queries JOIN serial_outcomes USING (n) ORDER BY n;

SELECT pg_temp.outcomes(statement) AS rows, left(statement, 70) AS statement FROM unnest(ARRAY[
    'INSERT INTO flat VALUES (1), (2), (9) ON CONFLICT (k) DO UPDATE SET v = (FILTER @> excluded.k + 1)::int WHERE FILTER @> flat.k RETURNING *',
    'INSERT INTO flat VALUES (9) RETURNING FILTER @> k - 4',
    'UPDATE items SET k = k + 1 WHERE FILTER @> k RETURNING k, FILTER @> k',
    'DELETE FROM flat USING items WHERE flat.k = items.k + 1 AND FILTER @> items.k RETURNING flat.k',
    'SELECT k FROM flat WHERE FILTER @> k FOR UPDATE']) statement;
SELECT current_setting('server_version_num')::int < 150000 OR pg_temp.outcomes(
    'MERGE INTO flat USING items ON flat.k = items.k AND FILTER @> items.k + 1
     WHEN MATCHED AND FILTER @> flat.k THEN UPDATE SET v = 7 + (FILTER @> flat.k)::int') = '(2,8)' AS merged;

-- A policy, and a view's check.
CREATE ROLE regress_shapes;
CREATE VIEW checked AS SELECT * FROM items WHERE listed(1000) @> k WITH CHECK OPTION;
ALTER TABLE flat ENABLE ROW LEVEL SECURITY;
CREATE POLICY listed ON flat USING (listed(1000) @> k);
GRANT ALL ON flat, checked TO regress_shapes;
SET ROLE regress_shapes;
SELECT pg_temp.outcome(statement, '') FROM unnest(ARRAY[
    'SELECT k FROM flat', 'UPDATE flat SET k = k + 10 RETURNING k',
    'INSERT INTO checked VALUES (2) RETURNING k', 'UPDATE checked SET k = k + 1 RETURNING k']) statement;
RESET ROLE;

-- A whole plan in one worker.
SELECT count(set_config(name, 'on', false)) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT query FROM queries JOIN serial_outcomes USING (n) WHERE pg_temp.outcome(query, '$2::bloomfilter') <> rows;
RESET ALL;

DROP VIEW checked;
DROP TABLE items, flat;
DROP FUNCTION listed, has, passing;
DROP ROLE regress_shapes;
