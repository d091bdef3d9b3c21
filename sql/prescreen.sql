\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Queries that the prescreen serves. screen() fails if it changes their rows; NULL counts mean no node.
CREATE EXTENSION citext;
CREATE TABLE t (k bigint PRIMARY KEY, j int, v varchar(20), c citext, p char(8), n numeric, d date);
INSERT INTO t SELECT 2 * i, i % 10, 'V' || 2 * i, 'C' || 2 * i, 'P' || 2 * i, i, date '2000-01-01' + 2 * i FROM generate_series(1, 5000) i;
CREATE INDEX t_k ON t USING bloomfilter (k);
CREATE INDEX t_v ON t USING bloomfilter (v);
CREATE INDEX t_lower ON t USING bloomfilter (lower(v));
CREATE INDEX t_c ON t USING bloomfilter (c);
CREATE INDEX t_p ON t USING bloomfilter (p) WHERE j = 1;
CREATE INDEX t_jn ON t USING bloomfilter (j, n);
CREATE INDEX t_d ON t USING bloomfilter (d);
VACUUM ANALYZE t;

EXPLAIN (COSTS off) SELECT j FROM t WHERE k = 7;

SELECT condition, s.*
FROM unnest(ARRAY[
    'k = 7', 'k = 8', '7::int2 = k', 'k = 4294967304', 'k IN (1, 3)', 'k IN (1, 4, NULL)', $$k = ANY ('{{1,3},{5,NULL}}'::int[])$$,
    $$k = ANY ('{}'::int[])$$, 'k = 7 AND j > 1', 'k = 7 FOR UPDATE', 'k = 8 FOR UPDATE',
    $$v = 'V7'$$, $$v = 'V8'$$, $$v = 'V8' COLLATE "C"$$, $$v IN ('V7', 'V9')$$, $$v = 'V8'::name$$, $$lower(v) = 'v7'$$, $$lower(v) = 'v8'$$,
    $$c = 'c7'$$, $$c = 'c8'$$, $$p = 'P2  ' AND j = 1$$, $$p = 'P3' AND j = 1$$,
    'j = 1 AND n = 11.0', 'j = 2 AND n = 11', 'j IN (1, 2) AND n = 11', 'j = 3 AND n IN (11, 12)', $$k = 8 AND v = 'V7'$$,
    $$d = '2000-01-02'$$, $$d = '2000-01-03'$$]) condition,
     pg_temp.screen('SELECT k FROM t WHERE ' || condition) s;

-- Conditions that the filter cannot answer.
SELECT condition, checked, length(rows)
FROM unnest(ARRAY[
    'k <> 9', '(k = 9) IS FALSE', 'k NOT IN (9, 11)', 'k = 9 OR j = 1', 'k IS NULL', 'k IS DISTINCT FROM 9', 'k < 9', 'k = j',
    $$k = ALL ('{}'::int[])$$, $$k <> ANY ('{9}'::int[])$$, 'k = 8.0', $$p = 'P4'$$, 'j = 1', 'j IN (1, 2) AND n IN (11, 12)',
    $$c::text = 'C8'$$, $$v::bpchar = 'V8 '$$, $$v::citext = 'v8'$$, $$d = timestamp '2000-01-03'$$,
    'k = 8 + (random() * 0)::int']) condition,
     pg_temp.screen('SELECT k FROM t WHERE ' || condition);

-- Parameters in a generic plan, which outlives the setting and the isolation level.
SET plan_cache_mode = force_generic_plan;
PREPARE one(int) AS SELECT k, j FROM t WHERE k = $1;
PREPARE several(int[]) AS SELECT k FROM t WHERE k = ANY ($1);
PREPARE lowered(text) AS SELECT k FROM t WHERE lower(v) = lower($1);
CREATE FUNCTION pg_temp.skipped(query text) RETURNS numeric LANGUAGE sql AS $$SELECT pg_temp.total(pg_temp.plan(query), 'Scans Skipped')$$;
SELECT call, pg_temp.skipped('EXECUTE ' || call), pg_temp.try('EXECUTE ' || call) AS first_row
FROM unnest(ARRAY['one(7)', 'one(8)', 'one(NULL)', $$several('{1,3}')$$, $$several('{1,4}')$$, $$several('{}')$$, 'several(NULL)',
                  $$lowered('V7')$$, $$lowered('v8')$$]) call;
SET bloomfilter.enable_prescreen = off;
SELECT pg_temp.skipped('EXECUTE one(7)') AS cached_plan, pg_temp.skipped('SELECT FROM t WHERE k = 7') AS new_plan;
RESET bloomfilter.enable_prescreen;
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT pg_temp.skipped('EXECUTE one(7)') AS serializable;
COMMIT;
INSERT INTO t (k) VALUES (7);
EXECUTE one(7);
DROP INDEX t_k;
EXECUTE one(7);
DELETE FROM t WHERE k = 7;
CREATE INDEX t_k ON t USING bloomfilter (k);
RESET plan_cache_mode;

SELECT statement, pg_temp.skipped(statement)
FROM unnest(ARRAY['UPDATE t SET j = -1 WHERE k = 9', 'DELETE FROM t WHERE k = 9', 'UPDATE t SET j = -1 WHERE k = 10',
                  'DELETE FROM t WHERE k = 12']) statement;
UPDATE t SET j = j - 1 WHERE k IN (9, 10, 12) RETURNING k, j;

-- Joins and subqueries.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;
SELECT query, s.*
FROM unnest(ARRAY[
    'SELECT i, j FROM generate_series(1, 4) i JOIN t ON k = i',
    'SELECT i, j FROM generate_series(1, 4) i LEFT JOIN t ON k = i',
    'SELECT i FROM generate_series(1, 4) i WHERE NOT EXISTS (SELECT FROM t WHERE k = i)',
    'SELECT (SELECT j FROM t WHERE k = i) FROM generate_series(1, 4) i',
    $$SELECT x.* FROM generate_series(1, 2) i, LATERAL (SELECT i, j FROM t WHERE v = 'V2' AND k = i OFFSET 0) x$$,
    'SELECT count(*), max(k) FROM t WHERE k = 9',
    $$SELECT max(k) FROM t WHERE v = 'V9'$$,
    'SELECT k FROM t WHERE k = 9 UNION ALL SELECT k FROM t WHERE k = 8',
    'SELECT k FROM t WHERE k IN (2, 3, 4, 6) ORDER BY k DESC LIMIT 2']) query,
     pg_temp.screen(query) s;

-- Partitions: only the one that holds the key is visited.
CREATE TABLE parts (day int, k int) PARTITION BY HASH (day);
SELECT format('CREATE TABLE parts_%s PARTITION OF parts FOR VALUES WITH (MODULUS 3, REMAINDER %1$s)', i) FROM generate_series(0, 2) i \gexec
INSERT INTO parts SELECT i, 2 * i FROM generate_series(1, 9000) i;
CREATE INDEX ON parts (k);
CREATE INDEX ON parts USING bloomfilter (k);
VACUUM ANALYZE parts;
SELECT query, s.*
FROM unnest(ARRAY['SELECT * FROM parts WHERE k = 7', 'SELECT * FROM parts WHERE k = 8', 'SELECT * FROM parts WHERE k = 8 AND day = 4',
                  'SELECT day FROM generate_series(1, 4) i JOIN parts ON k = i',
                  'SELECT k FROM parts WHERE k IN (2, 3, 4) ORDER BY k LIMIT 5']) query,
     pg_temp.screen(query) s;
UPDATE parts SET day = day + 1 WHERE k = 8 RETURNING *;

DROP TABLE t, parts;
DROP EXTENSION citext;
