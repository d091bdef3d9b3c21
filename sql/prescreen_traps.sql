\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Places where skipping a scan, or setting it up late, could go wrong.
CREATE TABLE t (k int, j int);
INSERT INTO t SELECT 2 * i, i FROM generate_series(1, 20000) i;
CREATE INDEX t_bf ON t USING bloomfilter (k);
VACUUM ANALYZE t;

-- Values that a scan might never evaluate, or must evaluate for each row.
CREATE TABLE nothing (k int);
CREATE INDEX ON nothing USING bloomfilter (k);
SELECT k FROM nothing WHERE k = (SELECT 1 / (count(*) - count(*))::int FROM t);
PREPARE dividing(int) AS SELECT k FROM nothing WHERE k = 1 / $1;
SET plan_cache_mode = force_generic_plan;
EXECUTE dividing(0);
RESET plan_cache_mode;
CREATE SEQUENCE counter;
SELECT count(*) FROM t WHERE k = nextval('counter') * 2;
SELECT count(DISTINCT r) FROM (SELECT nextval('counter'), nextval('counter') FROM t WHERE k IN (2, 4)) s(a, b), unnest(ARRAY[a, b]) r;

-- A one-time condition runs once.
ALTER SEQUENCE counter RESTART;
SELECT j FROM t WHERE k = 2 AND 1 IN (SELECT nextval('counter'));

-- Partitions share a SubPlan, which a scan that is set up late must not find stale.
CREATE TABLE halves (k int) PARTITION BY LIST ((k % 2));
CREATE TABLE odd PARTITION OF halves FOR VALUES IN (1);
CREATE TABLE even PARTITION OF halves FOR VALUES IN (0);
INSERT INTO halves VALUES (1), (2);
CREATE INDEX ON halves USING bloomfilter (k);
SELECT i, ARRAY(SELECT k FROM halves WHERE k = i AND k NOT IN (SELECT j FROM t WHERE j = (SELECT i))) AS none,
       ARRAY(SELECT k FROM halves h WHERE k = i AND k = (SELECT max(j) FROM t WHERE j >= h.k AND j = (SELECT i))) AS one
FROM generate_series(1, 2) i;
DROP TABLE halves;

-- System columns and whole rows.
SELECT * FROM pg_temp.screen('SELECT ctid AS place, tableoid::regclass::text AS name, xmax = 0 AS live, t AS whole FROM t WHERE k = 2');

-- Cursors see the scan itself.
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT j FROM t WHERE k IN (2, 4);
FETCH ALL c;
FETCH BACKWARD 2 c;
UPDATE t SET j = -1 WHERE CURRENT OF c RETURNING *;
DECLARE limited SCROLL CURSOR FOR SELECT j FROM t WHERE k IN (6, 8) LIMIT 5;
FETCH ALL limited;
FETCH BACKWARD 2 limited;
DELETE FROM t WHERE CURRENT OF limited RETURNING *;
DO $$
DECLARE
    rows CURSOR (wanted int) FOR SELECT * FROM t WHERE k = wanted FOR UPDATE;
BEGIN
    FOR found_row IN rows(10) LOOP
        UPDATE t SET j = -5 WHERE CURRENT OF rows;
    END LOOP;
END $$;
SELECT * FROM t WHERE k = 10;
ROLLBACK;
SELECT * FROM pg_temp.total(pg_temp.plan('DECLARE c CURSOR FOR SELECT * FROM t WHERE k = 1'), 'Scans Checked');

-- Parallel plans return each row once, and count the workers' scans.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT pg_temp.plan(query)::text ~ '"Gather"' AS parallel, checked > 0 AS checked, skipped = checked AS all_skipped, rows
FROM unnest(ARRAY['SELECT j FROM t WHERE k = 1', 'SELECT j FROM t WHERE k IN (2, 20000, 40000)', 'SELECT count(*) FROM t WHERE k = 2']) query,
     pg_temp.screen(query);
RESET ALL;

-- A child that is set up late is compiled late too.
SET jit_above_cost = 0;
SELECT i, (SELECT j + 1 FROM t WHERE k = i) FROM generate_series(1, 2) i;
RESET jit_above_cost;

-- Rows of this transaction, and in layers added since planning.
BEGIN;
CREATE TABLE fresh (k int);
CREATE INDEX ON fresh USING bloomfilter (k);
DO $$
BEGIN
    FOR i IN 1..10 LOOP
        ASSERT NOT EXISTS (SELECT FROM fresh WHERE k = i * 10000);
        INSERT INTO fresh SELECT generate_series(i * 10000 - 9999, i * 10000);
        ASSERT EXISTS (SELECT FROM fresh WHERE k = i * 10000);
    END LOOP;
END $$;
SELECT * FROM pg_temp.screen('SELECT k FROM fresh WHERE k = 0');
ROLLBACK;

-- After many probes an execution copies the filter, if it fits, and gets the same answers.
CREATE TABLE probed (k int PRIMARY KEY);
CREATE INDEX ON probed USING bloomfilter (k) WITH (capacity = 1);
INSERT INTO probed SELECT generate_series(10, 100000, 10);
VACUUM ANALYZE probed;
\set probes 'SELECT count((SELECT k FROM probed WHERE k = i)) FROM (SELECT generate_series(1, 100000)) s(i)'
SELECT skipped > 89000 AS skipped, rows, pg_temp.buffers(:'probes') < 50000 AS copied FROM pg_temp.screen(:'probes');
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT skipped > 89000 AS skipped, rows, pg_temp.buffers(:'probes') < 50000 AS copied FROM pg_temp.screen(:'probes');
RESET ALL;

-- While every key is present the filter is seldom asked. An absent one ends that.
CREATE FUNCTION pg_temp.asked(keys int[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    key int;
    before bigint := pg_stat_get_xact_numscans('probed_k_idx'::regclass);
BEGIN
    FOREACH key IN ARRAY keys LOOP
        ASSERT EXISTS (SELECT FROM probed WHERE k = key) = (key > 0);
    END LOOP;
    RETURN pg_stat_get_xact_numscans('probed_k_idx'::regclass) - before;
END $$;
SELECT pg_temp.asked(array_fill(10, '{1000}')) < 100 AS seldom, pg_temp.asked(array_fill(0, '{1000}')) > 960 AS nearly_always;
DROP TABLE probed;

-- An inheritance parent's filter says nothing about its children.
CREATE TABLE child () INHERITS (t);
INSERT INTO child VALUES (1, 1);
SELECT * FROM pg_temp.screen('SELECT * FROM t WHERE k = 1');
DROP TABLE child;

-- A user's own "=" is not ours to answer.
CREATE SCHEMA loose;
CREATE FUNCTION loose.near(int, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1 - $2 = 1; END';
CREATE OPERATOR loose.= (LEFTARG = int, RIGHTARG = int, FUNCTION = loose.near);
SELECT * FROM pg_temp.screen('SELECT k FROM t WHERE k OPERATOR(loose.=) 1');
DROP OPERATOR loose.= (int, int);
DROP FUNCTION loose.near;
DROP SCHEMA loose;

-- The count of skipped scans must not tell about hidden rows.
CREATE ROLE regress_bf_tenant;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM t WHERE j < 5;
GRANT SELECT ON t, guarded TO regress_bf_tenant;
CREATE POLICY few ON t USING (j < 5);
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SET ROLE regress_bf_tenant;
SELECT pg_temp.total(pg_temp.plan('SELECT * FROM t WHERE k = 101'), 'Scans Checked') AS policy,
       pg_temp.total(pg_temp.plan('SELECT * FROM guarded WHERE k = 101'), 'Scans Checked') AS barrier;
RESET ROLE;
DROP VIEW guarded;
DROP TABLE t, nothing;
DROP SEQUENCE counter;
DROP ROLE regress_bf_tenant;

-- The plan around the node is the plan without it, partitionwise joins included.
CREATE TABLE a (k int, j int) PARTITION BY HASH (k);
CREATE TABLE b (j int, k int) PARTITION BY HASH (k);
SELECT format('CREATE TABLE %s_%s PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER %2$s)', name, i)
FROM unnest('{a,b}'::text[]) name, generate_series(0, 1) i \gexec
INSERT INTO a SELECT i, i % 1000 FROM generate_series(1, 5000) i;
INSERT INTO b SELECT i, 2 * i FROM generate_series(1, 20000) i;
CREATE INDEX ON b (k);
CREATE INDEX ON b USING bloomfilter (k);
VACUUM ANALYZE a, b;
CREATE FUNCTION pg_temp.shape(query text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(node #>> '{}', ', ')
    FROM jsonb_path_query(pg_temp.plan(query, 'COSTS off'), 'strict $.**."Node Type" ? (@ != "Custom Scan")') node
$$;
CREATE FUNCTION pg_temp.plain_shape(query text) RETURNS text LANGUAGE sql SET bloomfilter.enable_prescreen = off
AS 'SELECT pg_temp.shape(query)';
\set queries 'ARRAY[''SELECT b.j FROM a JOIN b USING (k) WHERE a.j IN (1, 2) AND a.k < 2000'', ''SELECT b.j FROM a LEFT JOIN b USING (k) WHERE a.j = 1'']'
SELECT pg_temp.shape(q) = pg_temp.plain_shape(q) AS same_plan, s.* FROM unnest(:queries) q, pg_temp.screen(q) s;
SET enable_partitionwise_join = on;
SELECT pg_temp.shape(q) = pg_temp.plain_shape(q) AS same_plan, s.* FROM unnest(:queries) q, pg_temp.screen(q) s;

-- A merge join marks and restores its inner side.
SET enable_hashjoin = off;
SET enable_nestloop = off;
SET enable_material = off;
SET enable_sort = off;
SELECT pg_temp.shape(q) ~ 'Merge Join' AS merges, rows
FROM (VALUES ('SELECT x.j FROM b_0 x JOIN b_0 y USING (k) WHERE x.k IN (2, 4, 6, 8, 10) AND y.k IN (2, 4, 6, 8, 10)')) v(q), pg_temp.screen(q);
RESET ALL;
DROP TABLE a, b;
