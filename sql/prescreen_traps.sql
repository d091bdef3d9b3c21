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

-- Cursors scroll, and know their row.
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

-- Every kind of cursor is screened: none of these reads the table.
BEGIN;
SELECT pg_stat_get_xact_numscans('t'::regclass) AS scans \gset
DECLARE plain CURSOR FOR SELECT * FROM t WHERE k = 1;
DECLARE scrolling SCROLL CURSOR FOR SELECT * FROM t WHERE k = 1;
DECLARE locking CURSOR FOR SELECT * FROM t WHERE k = 1 FOR UPDATE;
DECLARE held CURSOR WITH HOLD FOR SELECT * FROM t WHERE k = 1;
MOVE ALL plain;
MOVE ALL scrolling;
MOVE BACKWARD ALL scrolling;
MOVE ALL locking;
MOVE ALL held;
DO $$
DECLARE
    bound CURSOR FOR SELECT * FROM t WHERE k = 1;
    found_row record;
BEGIN
    FOR found_row IN bound LOOP END LOOP;
    FOR found_row IN SELECT * FROM t WHERE k = 1 LOOP END LOOP;
    FOR found_row IN EXECUTE 'SELECT * FROM t WHERE k = 1' LOOP END LOOP;
END $$;
SELECT pg_stat_get_xact_numscans('t'::regclass) - :scans AS scans;
ROLLBACK;

-- A cursor's scan is set up at the first fetch, as if that had happened when it was opened.
CREATE ROLE regress_bf_fetcher;
CREATE FUNCTION pg_temp.private(j int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
REVOKE ALL ON FUNCTION pg_temp.private FROM PUBLIC;
CREATE INDEX t_btree ON t (k);
VACUUM t;
BEGIN;
DECLARE c CURSOR FOR SELECT k FROM t WHERE k IN (2, 4, 6) AND pg_temp.private(k);
SELECT pg_temp.try('DROP INDEX t_btree');
DROP INDEX t_bf;
SAVEPOINT fetching;
SET ROLE regress_bf_fetcher;
FETCH c;
SELECT current_user;
ROLLBACK TO fetching;
FETCH c;
SELECT pg_temp.plan('SELECT k FROM t WHERE k IN (2, 4, 6) AND pg_temp.private(k)') ->> 'Node Type' AS scan;
DELETE FROM t WHERE CURRENT OF c RETURNING *;
ROLLBACK;
DROP ROLE regress_bf_fetcher;

-- A stable key is worked out once for each scan, whatever the kind and however many filters ask.
CREATE FUNCTION pg_temp.noisy(key text) RETURNS text LANGUAGE plpgsql STABLE
AS $$ BEGIN PERFORM set_config('test.calls', current_setting('test.calls') || '.', false); RETURN key; END $$;
CREATE TABLE named AS SELECT k::varchar AS v, j FROM t WHERE k < 2000;
CREATE INDEX ON named (v);
CREATE INDEX ON named USING bloomfilter (v);
CREATE INDEX ON named USING bloomfilter (v, j);
VACUUM ANALYZE named;
CREATE FUNCTION pg_temp.calls(query text, OUT scan text, OUT calls int, OUT rows text) LANGUAGE plpgsql AS $$
BEGIN
    SET test.calls = '';
    EXECUTE 'PREPARE keyed AS ' || query;
    scan := jsonb_path_query_first(pg_temp.plan('EXECUTE keyed'), 'strict $.** ? (exists(@."Scans Checked")).Plans[0]."Node Type"');
    SET test.calls = '';
    rows := pg_temp.rows_of('EXECUTE keyed');
    calls := length(current_setting('test.calls'));
    DEALLOCATE keyed;
END $$;
SELECT c.* FROM unnest(ARRAY[
    $$SELECT j FROM named WHERE v = pg_temp.noisy('2')$$, $$SELECT j FROM named WHERE v = pg_temp.noisy('3')$$,
    $$SELECT v FROM named WHERE v = pg_temp.noisy('2')::varchar$$, $$SELECT j FROM named WHERE v = pg_temp.noisy('2') AND j = 1$$,
    $$SELECT j FROM named WHERE v = ANY (ARRAY[pg_temp.noisy('2'), '4'])$$,
    $$SELECT (SELECT j FROM named WHERE v = pg_temp.noisy(i::text)) FROM generate_series(1, 4) i$$]) query, pg_temp.calls(query) c;
SET enable_indexscan = off;
SELECT * FROM pg_temp.calls($$SELECT j FROM named WHERE v = pg_temp.noisy('2')$$);
RESET enable_indexscan;
DROP TABLE named;
DROP INDEX t_btree;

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

-- After many probes an execution copies the filter, if it fits in work_mem, and gets the same answers.
CREATE TABLE probed (k int PRIMARY KEY, id serial UNIQUE);
CREATE INDEX ON probed USING bloomfilter (k) WITH (capacity = 1);
INSERT INTO probed SELECT generate_series(10, 100000, 10);
VACUUM ANALYZE probed;
\set probes 'SELECT count((SELECT k FROM probed WHERE k = i)) FROM (SELECT generate_series(1, 100000)) s(i)'
SELECT skipped > 89000 AS skipped, rows, pg_temp.buffers(:'probes') < 50000 AS copied FROM pg_temp.screen(:'probes');
SET work_mem = '64kB';
SET hash_mem_multiplier = 100;
SELECT skipped > 89000 AS skipped, rows, pg_temp.buffers(:'probes') < 50000 AS copied FROM pg_temp.screen(:'probes');
-- The limit is for all copies together, and a query that ends or fails gives its share back.
SELECT set_config('work_mem', (pg_relation_size('probed_k_idx') * 3 / 2048)::text, false) IS NOT NULL AS room_for_one;
SELECT pg_temp.try(replace(:'probes', '= i', '= i / sign(i - 90000)::int'));
SELECT pg_temp.buffers(:'probes') < 50000 AS one_copied,
       pg_temp.buffers(replace(:'probes', 'SELECT count(', 'SELECT count((SELECT id FROM probed WHERE k = -i)), count(')) < 100000 AS both_copied;
RESET ALL;

-- Every scan asks, however long the filter has said "maybe", and each question is counted.
CREATE FUNCTION pg_temp.counted(query text, OUT probes bigint, OUT absent bigint) LANGUAGE plpgsql AS $$
DECLARE
    index regclass := 'probed_k_idx';
BEGIN
    probes := pg_stat_get_xact_numscans(index);
    absent := pg_stat_get_xact_tuples_hot_updated(index);
    EXECUTE query;
    probes := pg_stat_get_xact_numscans(index) - probes;
    absent := pg_stat_get_xact_tuples_hot_updated(index) - absent;
END $$;
SELECT query, c.* FROM unnest(ARRAY[
    'SELECT (SELECT k FROM probed WHERE k = 10 * i) FROM generate_series(1, 1000) i',
    'SELECT FROM probed WHERE k IN (1, 2, 3)', 'SELECT FROM probed WHERE k IN (1, 2, 10)',
    -- A verdict stands until its values change.
    'SELECT (SELECT k + i FROM probed WHERE k IN (1, 2, 3)) FROM generate_series(1, 100) i',
    'SELECT (SELECT sum((SELECT k + j FROM probed WHERE k = 5 * i)) FROM generate_series(1, 100) j) FROM generate_series(1, 4) i',
    -- A long list that changes is asked about again only if the scan pays for each key too.
    'SELECT (SELECT 1 FROM probed WHERE k = ANY (a)) FROM (SELECT array_fill(-i, ''{500}'') FROM generate_series(1, 4) i OFFSET 0) s(a)',
    'SELECT (SELECT 1 FROM probed WHERE id = 1 AND k = ANY (a)) FROM (SELECT array_fill(-i, ''{500}'') FROM generate_series(1, 4) i OFFSET 0) s(a)'
    ]) query, pg_temp.counted(query) c;
DROP TABLE probed;

-- The child can be a filtered scan, for a condition or for a join, and is then set up late too.
SET bloomfilter.enable_join_filter = on;
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT jsonb_path_query_first(pg_temp.plan(query), 'strict $.** ? (exists(@."Scans Checked")).Plans[last]."Custom Plan Provider"') AS child, s.*
FROM unnest(ARRAY['SELECT j FROM t WHERE k = ANY (%L) AND pg_temp.one(2) @> j',
                  'SELECT j FROM t JOIN (SELECT generate_series(2, 3)) s(j) USING (j) WHERE k = ANY (%L)']) pattern,
     unnest(ARRAY[array_fill(1, '{4000}')::text, (array_fill(2, '{4000}') || 4)::text]) keys,
     format(pattern, keys) query, pg_temp.screen(query) s;
RESET ALL;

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
CREATE TABLE twice AS SELECT i / 2 * 2 AS k, i FROM generate_series(0, 999) i;
CREATE INDEX ON twice (k);
CREATE INDEX ON twice USING bloomfilter (k);
ANALYZE twice;
SELECT jsonb_path_query_first(pg_temp.plan(q), 'strict $.** ? (@."Node Type" == "Merge Join").Plans[1]."Custom Plan Provider"') AS inner_side, s.*
FROM unnest(ARRAY['2, 4', '1, 3']) keys,
     format('SELECT x.i, y.i AS j FROM twice x LEFT JOIN twice y ON x.k = y.k AND y.k IN (%s) WHERE x.k IN (2, 4)', keys) q, pg_temp.screen(q) s;
RESET ALL;
DROP TABLE a, b, twice;
