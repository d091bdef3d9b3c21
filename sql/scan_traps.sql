\set ECHO none
\i test/scan_helpers.sql
\set ECHO all
-- Join filters: each case here goes wrong without one guard.
CREATE SCHEMA traps;
SET search_path = traps, public;
SET enable_nestloop = off;
SET join_collapse_limit = 1;
CREATE TABLE fact AS SELECT i AS id, i % 100 AS a, i % 30 AS b FROM generate_series(1, 3000) i;
CREATE TABLE dim AS SELECT i AS k FROM generate_series(0, 119) i;
ANALYZE fact, dim;

-- After a pass that rejected every row, the join fetches an outer row while the old filter is still there.
SELECT * FROM pg_temp.check('SELECT p, (SELECT sum(id) FROM fact JOIN dim ON a = k WHERE k = p + 0 * k) FROM unnest(''{110,1,111,2}''::int[]) p');

-- A rescan that keeps the hash table keeps the filter, and one that stopped early forgets its page.
SELECT * FROM pg_temp.check('SELECT p, (SELECT sum(id) FROM fact JOIN dim ON a = k WHERE k < 5 AND b = p) FROM generate_series(1, 3) p');
SELECT * FROM pg_temp.check('SELECT p, (SELECT id FROM fact JOIN dim ON a = k WHERE k % 10 = p OFFSET 3 LIMIT 1) FROM generate_series(1, 3) p');

-- A lower Hash, Sort or Materialize outlives the upper join's filter, which must not have gone into it.
CREATE TABLE lower_dim AS SELECT i AS id, i % 100 AS c FROM generate_series(1, 1500) i;
ANALYZE lower_dim;
SELECT outer_side, c.* FROM unnest(ARRAY[
    'fact JOIN lower_dim USING (id)', '(SELECT * FROM lower_dim ORDER BY id OFFSET 0) s', '(SELECT c FROM lower_dim GROUP BY c, id) s']) outer_side,
    pg_temp.check(format('SELECT p, (SELECT count(*) FROM %s RIGHT JOIN dim ON c = k WHERE k %% 50 = p) FROM generate_series(1, 3) p', outer_side)) c;

-- A Gather that is rescanned: the keys that its processes shared were those of the last pass.
CREATE TABLE wide AS SELECT i AS id FROM generate_series(1, 5000) i;
ANALYZE wide;
SET max_parallel_workers_per_gather = 2;
-- The leader can also come so late that it hashes no row, and then it still has its last filter.
CREATE FUNCTION pause(leader bool, seconds float8) RETURNS bool LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 AS $$
BEGIN
    PERFORM pg_sleep(seconds) WHERE (pg_backend_pid() = current_setting('regress.leader')::int) = leader;
    RETURN true;
END $$;
SELECT set_config('regress.leader', pg_backend_pid()::text, false) \gset
SELECT leader, pg_temp.nodes(query) ~ 'Gather.*Parallel Bloom Build' AS planned, c.rows, c.removed > 13000 AS drops_nine_tenths
FROM (VALUES ('on time', 'true'), ('late', 'pause(true, 0.06) AND (l.id % 500 > 3 OR pause(false, 0.04))')) v(leader, condition),
     format('SELECT p, (SELECT sum(l.id) FROM wide l JOIN wide r USING (id) WHERE r.id %% 10 = (SELECT p) AND %s) FROM generate_series(1, 3) p', condition) query,
     pg_temp.compare(query) c;
SET max_parallel_workers_per_gather = 0;

-- Volatile functions between the scan and the join see every row.
CREATE SEQUENCE calls;
CREATE FUNCTION counted() RETURNS SETOF fact LANGUAGE sql STABLE AS $$ SELECT * FROM fact WHERE nextval('calls') > id - id $$;
SELECT outer_side, pg_temp.nodes(query) ~ 'Bloom' AS filtered, setval('calls', 1, false), pg_temp.try(query), currval('calls') FROM unnest(ARRAY[
    $$(SELECT * FROM fact WHERE nextval('calls') > id - id)$$, $$(SELECT * FROM fact WHERE (SELECT nextval('calls') > id - id))$$,
    $$(SELECT a, nextval('calls') FROM fact)$$, $$(SELECT a FROM fact LEFT JOIN dim ON b = k AND nextval('calls') > id - k - id)$$, 'counted()']) outer_side,
    format('SELECT count(*) FROM %s f JOIN dim ON a = k WHERE k < 5', outer_side) query;
-- Those above all joins do no harm.
CREATE TABLE result (n serial, id int);
SELECT pg_temp.removed(pg_temp.plan('INSERT INTO result (id) SELECT id FROM fact JOIN dim ON a = k WHERE k < 5')) > 2500 AS filtered;
SELECT count(*), max(n) FROM result;

-- A subquery locks the same rows.
BEGIN;
SELECT count(*) FROM (SELECT a FROM fact LEFT JOIN LATERAL (SELECT FROM lower_dim WHERE id = b FOR UPDATE) l ON true) f JOIN dim ON a = k WHERE k = 5 + 0 * k;
SELECT count(*) FROM lower_dim WHERE xmax::text <> '0';
ROLLBACK;

-- A key is worked out only for rows that the join would have worked it out for.
SELECT query, c.* FROM unnest(ARRAY[
    'fact JOIN dim ON 100 / a = k WHERE a <> 0 AND k > 20',
    'fact JOIN dim x ON b = x.k AND a + x.k > x.k JOIN dim y ON 100 / a = y.k WHERE y.k > 20',
    'fact JOIN dim x ON nullif(a, 0) = k AND 100 / a = k + 0 WHERE k < 20']) query,
    pg_temp.check('SELECT id FROM ' || query) c;

-- The statistics count the rows that were passed over.
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('fact'::regclass) AS before \gset
SELECT pg_temp.removed(pg_temp.plan('SELECT id FROM fact JOIN dim ON a = k WHERE k < 5')) > 2500 AS filtered;
SELECT pg_stat_get_xact_tuples_returned('fact'::regclass) - :before AS rows_read;
COMMIT;

-- Planning a statement can plan others, and fail to.
CREATE FUNCTION nested() RETURNS int LANGUAGE plpgsql IMMUTABLE SET bloomfilter.enable_join_filter = off AS $$
BEGIN
    PERFORM FROM fact WHERE random() < 0;
    PERFORM 1 / 0;
EXCEPTION WHEN division_by_zero THEN
    RETURN 5;
END $$;
SELECT * FROM pg_temp.check('SELECT id FROM fact JOIN dim ON a = k WHERE k < nested()');

-- A prepared plan obeys the setting.
PREPARE joined AS SELECT id FROM fact JOIN dim ON a = k WHERE k < 5;
SELECT pg_temp.removed(pg_temp.plan('EXECUTE joined')) > 2500 AS filtered;
SET bloomfilter.enable_join_filter = off;
SELECT pg_temp.removed(pg_temp.plan('EXECUTE joined'));
SET bloomfilter.enable_join_filter = on;

-- The counts of removed rows would tell whether a hidden row has a key.
CREATE ROLE regress_join_reader;
CREATE VIEW fenced WITH (security_barrier) AS SELECT * FROM fact WHERE id <= 2000;
CREATE FUNCTION inlined() RETURNS SETOF fact LANGUAGE sql STABLE AS 'TABLE fact';
CREATE TABLE parted (LIKE fact) PARTITION BY LIST (b);
CREATE TABLE parted_1 PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE fact;
ANALYZE parted;
ALTER TABLE fact ENABLE ROW LEVEL SECURITY;
ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
CREATE POLICY most ON fact USING (id <= 2000);
CREATE POLICY most ON parted USING (id <= 2000);
GRANT USAGE ON SCHEMA traps TO regress_join_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA traps TO regress_join_reader;
SET ROLE regress_join_reader;
SELECT outer_side, c.* FROM unnest('{fact,parted,fenced,inlined(),parted_1}'::text[]) outer_side,
    pg_temp.check(format('SELECT id FROM %s JOIN dim ON a = k WHERE k < 5', outer_side)) c;
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA traps CASCADE;
DROP ROLE regress_join_reader;
