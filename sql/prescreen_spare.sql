\set ECHO none
\i test/helpers.sql
\set ECHO all
-- No worker starts for scans that are skipped. test/tap/prescreen_jit.pl has the same for JIT.
CREATE TABLE t AS SELECT 2 * i AS k, i AS j FROM generate_series(1, 5000) i;
CREATE TABLE parts (k int, j int) PARTITION BY HASH (j);
SELECT format('CREATE TABLE parts_%s PARTITION OF parts FOR VALUES WITH (MODULUS 3, REMAINDER %1$s)', i) FROM generate_series(0, 2) i \gexec
INSERT INTO parts TABLE t;
CREATE INDEX ON t USING bloomfilter (k);
CREATE INDEX ON parts USING bloomfilter (k);
ANALYZE t, parts;

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 1;
CREATE FUNCTION pg_temp.workers(query text, OUT planned int, OUT launched int) LANGUAGE sql AS $$
    SELECT pg_temp.total(plan, 'Workers Planned'), pg_temp.total(plan, 'Workers Launched') FROM pg_temp.plan(query) plan
$$;
SELECT query, w.*, skipped > 0 AS skipped, rows
FROM unnest(ARRAY[
    'SELECT j FROM t WHERE k = 1', 'SELECT j FROM t WHERE k IN (2, 5000, 10000)',
    'SELECT count(*), sum(j) FROM t WHERE k = 1', 'SELECT count(*), sum(j) FROM t WHERE k = 2',
    'SELECT count(*) FROM parts WHERE k = 1', 'SELECT count(*) FROM parts WHERE k = 2',
    'SELECT (SELECT max(j) FROM t WHERE k = 1) AS one, (SELECT max(j) FROM t WHERE k = 2) AS two']) query,
     pg_temp.workers(query) w, pg_temp.screen(query);
CREATE INDEX t_j ON t (j);
SET min_parallel_index_scan_size = 0;
SET enable_sort = off;
SELECT pg_temp.plan(query)::text ~ 'Gather Merge' AS merges, w.*
FROM unnest(ARRAY['SELECT j FROM t WHERE k IN (1, 3) ORDER BY j', 'SELECT j FROM t WHERE k IN (2, 4) ORDER BY j']) query, pg_temp.workers(query) w;
DROP INDEX t_j;

-- Each execution of a cached plan decides for itself.
SET plan_cache_mode = force_generic_plan;
PREPARE look(int) AS SELECT count(*) FROM t WHERE k = $1;
SELECT key, w.*, pg_temp.rows_of(call) FROM unnest('{1,2,1}'::int[]) key, format('EXECUTE look(%s)', key) call, pg_temp.workers(call) w;
DEALLOCATE look;
RESET ALL;

DROP TABLE t, parts;
