\set ECHO none
\i test/scan_helpers.sql
\set ECHO all
-- The filtered scan.
SET bloomfilter.enable_join_filter = off;
CREATE TABLE scanned (k int, word text, big bigint) WITH (autovacuum_enabled = off);
INSERT INTO scanned SELECT nullif(i, 500), 'w' || i, i FROM generate_series(1, 1000) i;
CREATE TABLE held (name text, f bloomfilter);
INSERT INTO held SELECT 'tens', bf_agg(i * 10, 100, 1e-9) FROM generate_series(1, 100) i;
INSERT INTO held SELECT 'stored', bf_agg(i * 10, 20000, 1e-9) FROM generate_series(1, 100) i;
INSERT INTO held SELECT 'large', bf_agg(i * 10, 1000000, 1e-9) FROM generate_series(1, 100) i;
INSERT INTO held VALUES ('null', NULL), ('empty', bf_create(10));
CREATE FUNCTION named(text) RETURNS bloomfilter LANGUAGE plpgsql STABLE PARALLEL SAFE
AS 'BEGIN RETURN (SELECT f FROM held WHERE name = $1); END';
ANALYZE scanned, held;
SELECT f AS tens FROM held WHERE name = 'tens' \gset

SELECT plan - '{Plans,Actual Rows,Actual Loops,Parallel Aware,Async Capable,Disabled,Alias,Bloom Filter}'::text[] AS explained,
       plan ->> 'Bloom Filter' ~ '^bf_contains\(.*, k\)$' AS names_the_call
FROM pg_temp.plan($$SELECT * FROM scanned WHERE bf_contains((SELECT named('tens')), k) AND big > 100$$,
                  'ANALYZE, COSTS OFF, TIMING OFF, BUFFERS OFF') plan;

-- Every spelling. Rows and removed rows add up to 1,000.
SELECT condition, c.* FROM unnest(ARRAY[
    'bf_contains($f, k)', '$f @> k', 'k <@ $f', 'bf_contains(key => k, filter => $f)', 'bf_contains($f, k) = true',
    'NOT bf_contains($f, k)', 'NOT $f @> k', 'NOT k <@ $f', 'bf_contains($f, k) = false',
    '$f @> k IS TRUE', '$f @> k IS NOT TRUE', '$f @> k IS FALSE', '$f @> k IS NOT FALSE', '$f @> k IS UNKNOWN', '$f @> k IS NOT UNKNOWN',
    'NOT (NOT $f @> k IS NOT TRUE) IS FALSE', '$f @> k AND $f @> big',
    '$f @> k + 1', '$f @> k OR big = 1', '$f @> k AND random() < 2']) condition,
    pg_temp.compare('SELECT * FROM scanned WHERE ' || replace(condition, '$f', quote_literal(:'tens') || '::bloomfilter')) c;

-- Every source of a filter.
SELECT filter, c.* FROM unnest(ARRAY[
    $$named('tens')$$, $$named('stored')$$, $$(SELECT f FROM held WHERE name = 'stored')$$, $$(SELECT f FROM held WHERE name = 'large')$$,
    $$(SELECT named('null'))$$, $$named('empty')$$, $$(SELECT bf_agg(k) FROM scanned WHERE false)$$,
    $$(SELECT bf_add(named('tens'), 1))$$, $$named(CASE WHEN k > 0 THEN 'tens' END)$$]) filter,
    pg_temp.compare(format('SELECT * FROM scanned WHERE bf_contains(%s, k)', filter)) c;
SELECT kind, c.* FROM unnest('{blocked,classic,counting,scalable,static,parquet}'::text[]) kind, unnest('{k,word}'::text[]) key,
    pg_temp.check(format('SELECT * FROM scanned WHERE bf_contains((SELECT bf_agg(%s, 100, 1e-6, %L) FROM scanned WHERE big <= 100), %1$s)', key, kind)) c;
-- In a Parquet filter a float can have several readings, or be "maybe" in any.
CREATE TABLE floats AS SELECT x::float8 FROM unnest('{1,2,0,-0,NaN,NULL,3}'::text[]) x;
SELECT * FROM pg_temp.compare($$SELECT * FROM floats WHERE (SELECT bf_agg(x, 10, 1e-4, 'parquet') FROM floats WHERE x::text IN ('-0', '3')) @> x$$);
SET plan_cache_mode = force_generic_plan;
PREPARE passing(bloomfilter) AS SELECT count(*) FROM scanned WHERE bf_contains($1, k);
EXECUTE passing(:'tens');
EXECUTE passing(pg_temp.one(7));
EXECUTE passing(NULL);
SELECT pg_temp.removed(pg_temp.plan('EXECUTE passing(pg_temp.one(7))'));
RESET plan_cache_mode;

-- A filter that changes from scan to scan, also when the last one stopped in the middle of a page.
SELECT * FROM pg_temp.compare('SELECT name, (SELECT sum(k) FROM scanned WHERE f @> k) FROM held');
SELECT i, (SELECT k FROM scanned WHERE bf_add(pg_temp.one(i), i + 20) @> k OFFSET 1 LIMIT 1) FROM generate_series(1, 3) i;

-- A filter from another table of the query.
SELECT query, c.* FROM unnest(ARRAY[
    'held JOIN scanned ON f @> k', 'held LEFT JOIN scanned ON k <@ f', 'held WHERE EXISTS (SELECT FROM scanned WHERE f @> k)',
    $$held a, held b, scanned WHERE a.name = 'tens' AND b.name = 'tens' AND NOT bf_add(a.f | b.f, 1) @> k$$,
    'scanned LEFT JOIN held ON f @> k']) query, pg_temp.compare('SELECT 1 FROM ' || query) c;

-- A short scan reads a large stored filter in slices.
SELECT pg_temp.buffers($$SELECT * FROM scanned WHERE (SELECT f FROM held WHERE name = 'large') @> k LIMIT 2$$) < 300 AS few_pages;

-- An error comes exactly when it would without the node.
SELECT pg_temp.nodes(query) ~ 'Bloom Scan' AS planned, pg_temp.try(query) FROM (VALUES
    ($$big < 0 AND (SELECT f FROM held) @> k$$), ($$big < 9 AND (SELECT f FROM held) @> k$$),
    ($$big < 0 AND (SELECT pg_temp.one(now())) @> k$$), ($$big < 9 AND (SELECT pg_temp.one(now())) @> k$$),
    ($$big BETWEEN 500 AND 500 AND (SELECT pg_temp.one(now())) @> k$$)) v(condition),
    format('SELECT count(*) FROM scanned WHERE %s', condition) query;
CREATE TABLE mixed AS SELECT i % 2 = 0 AS is_number, CASE WHEN i % 2 = 0 THEN i::text ELSE 'none' END AS word FROM generate_series(1, 100) i;
SELECT * FROM pg_temp.compare($$SELECT * FROM mixed WHERE is_number AND (SELECT named('tens')) @> word$$);

-- A subquery that runs before the filter still sees every row.
CREATE SEQUENCE calls;
CREATE FUNCTION costly(text) RETURNS bloomfilter LANGUAGE plpgsql STABLE COST 1e6 AS 'BEGIN RETURN named($1); END';
SELECT (SELECT count(*) FROM scanned WHERE (SELECT nextval('calls') + big > 0) AND costly(name) @> k), currval('calls')
FROM held WHERE name = 'tens';

-- Another function of the same name is not ours.
CREATE FUNCTION pg_temp.bf_contains(bloomfilter, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN true; END';
SELECT * FROM pg_temp.compare($$SELECT * FROM scanned WHERE pg_temp.bf_contains((SELECT named('tens')), k)$$);

-- System columns, whole rows, cursors and changes.
SELECT * FROM pg_temp.compare($$SELECT ctid, tableoid, xmin::text, s, (SELECT k + 1) FROM scanned s WHERE named('tens') @> k$$);
BEGIN;
DECLARE rows CURSOR FOR SELECT k FROM scanned WHERE named('tens') @> k;
MOVE 30 FROM rows;
FETCH BACKWARD 2 FROM rows;
FETCH 2 FROM rows;
UPDATE scanned SET word = 'current' WHERE CURRENT OF rows RETURNING *;
MOVE LAST FROM rows;
FETCH PRIOR FROM rows;
SELECT pg_temp.removed(pg_temp.plan($$UPDATE scanned SET k = k + 10 WHERE named('tens') @> k$$));
SELECT count(*), sum(k - big) FROM scanned WHERE k <> big;
ROLLBACK;

-- The statistics count the rows that were passed over, and none beyond a LIMIT.
CREATE FUNCTION pg_temp.rows_read(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := pg_stat_get_xact_tuples_returned('scanned'::regclass);
BEGIN
    EXECUTE query;
    RETURN pg_stat_get_xact_tuples_returned('scanned'::regclass) - before;
END $$;
SELECT pg_temp.rows_read($$SELECT * FROM scanned WHERE named('tens') @> k$$),
       pg_temp.rows_read($$SELECT * FROM scanned WHERE named('tens') @> k LIMIT 3$$);

-- In parallel, and beneath a prescreen.
SET max_parallel_workers_per_gather = 2;
SELECT pg_temp.nodes(query) ~ 'Parallel Bloom Scan' AS parallel, c.*
FROM format('SELECT * FROM scanned WHERE %L::bloomfilter @> k', :'tens') query, pg_temp.check(query) c;
SET max_parallel_workers_per_gather = 0;
CREATE INDEX ON scanned USING bloomfilter (word);
SELECT pg_temp.nodes(query), c.* FROM unnest('{w20,w21,absent}'::text[]) word,
    format('SELECT * FROM scanned WHERE %L::bloomfilter @> k AND word = %L', :'tens', word) query, pg_temp.compare(query) c;

-- The count of removed rows would tell whether a hidden row has a key.
CREATE ROLE regress_scan_reader;
CREATE VIEW fenced WITH (security_barrier) AS SELECT k FROM scanned WHERE big < 50 AND named('tens') @> k;
GRANT SELECT ON scanned, held, fenced TO regress_scan_reader;
SELECT * FROM pg_temp.compare('SELECT * FROM fenced');
ALTER TABLE scanned ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON scanned USING (big < 50);
SET ROLE regress_scan_reader;
SELECT * FROM pg_temp.compare($$SELECT * FROM scanned WHERE named('tens') @> k$$);
RESET ROLE;

SET bloomfilter.enable_scan = off;
SELECT pg_temp.nodes(format('SELECT * FROM scanned WHERE %L::bloomfilter @> k', :'tens'));

DROP VIEW fenced;
DROP TABLE scanned, held, mixed, floats;
DROP SEQUENCE calls;
DROP FUNCTION named, costly;
DROP ROLE regress_scan_reader;
