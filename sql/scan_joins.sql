\set ECHO none
\i test/scan_helpers.sql
\set ECHO all
-- Join filters: where they go, and what they take.
CREATE SCHEMA joins;
SET search_path = joins, public;
SET enable_nestloop = off;
SET join_collapse_limit = 1;
CREATE TABLE fact AS SELECT i AS id, nullif(i % 100, 99) AS a, i % 30 AS b, 'k' || i % 100 AS word FROM generate_series(1, 3000) i;
CREATE TABLE dim AS SELECT i::bigint AS k, 'k' || i AS word FROM generate_series(0, 9) i UNION ALL VALUES (NULL::bigint, NULL), (200, 'k200');
ANALYZE fact, dim;

SELECT pg_temp.nodes(query), node.*
FROM format('SELECT * FROM fact JOIN dim ON a = k AND fact.word = dim.word WHERE b > 0') query, pg_temp.plan(query) plan,
     LATERAL (SELECT plan #>> '{Plans,0,Filter}' AS filter, plan #> '{Plans,0,Bloom Join Keys}' AS outer_keys,
                     plan #>> '{Plans,1,Plans,0,Bloom Key}' AS inner_key, plan #> '{Plans,1,Plans,0,Bloom Filter Size}' AS kb) node;

-- Only joins that have no use for an outer row without a match.
SELECT query, c.* FROM unnest(ARRAY[
    'fact JOIN dim ON a = k', 'fact RIGHT JOIN dim ON a = k', 'fact WHERE a IN (SELECT k FROM dim)', 'fact JOIN dim ON a = k AND k < 0',
    'fact LEFT JOIN dim ON a = k', 'fact FULL JOIN dim ON a = k', 'fact WHERE NOT EXISTS (SELECT FROM dim WHERE a = k)',
    'dim x JOIN dim y USING (k)']) query,
    pg_temp.compare('SELECT 1 FROM ' || query) c;

-- Through other nodes, or not. "filters" counts the Bloom Builds.
CREATE TABLE parted (LIKE fact) PARTITION BY RANGE (a);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES FROM (0) TO (50);
CREATE TABLE parted_2 (word text, b int, a int, id int);
ALTER TABLE parted ATTACH PARTITION parted_2 DEFAULT;
INSERT INTO parted TABLE fact;
CREATE TABLE screened AS TABLE fact;
CREATE INDEX ON screened USING bloomfilter (b);
ANALYZE parted, screened;
SELECT outer_side, (SELECT count(*) FROM regexp_matches(pg_temp.nodes(query), 'Bloom Build', 'g')) AS filters, c.* FROM unnest(ARRAY[
    'parted', '(SELECT a FROM fact UNION ALL SELECT 5 FROM fact UNION ALL SELECT 6) f', '(SELECT a, id FROM fact OFFSET 0) f',
    '(SELECT * FROM screened WHERE b = 1) f', '(SELECT * FROM screened WHERE b = -1) f',
    'fact JOIN dim x ON b = x.k', 'fact LEFT JOIN dim x ON b = x.k',
    '(SELECT a FROM fact FULL JOIN dim x ON b = x.k OFFSET 0) f',
    '(SELECT a FROM fact LIMIT 2000) f', '(SELECT a, row_number() OVER () FROM fact) f', '(SELECT DISTINCT ON (id / 2) a FROM fact ORDER BY id / 2, id) f',
    '(SELECT coalesce(a, 1) AS a FROM fact FULL JOIN dim x ON id = x.k + 50) f']) outer_side,
    format('SELECT * FROM %s JOIN dim ON a = dim.k', outer_side) query, pg_temp.check(query) c;

-- Of a key whose columns come from two tables, those of the scanned one.
SELECT jsonb_path_query_array(pg_temp.plan(query), 'strict $.**."Bloom Join Keys"') AS keys, c.*
FROM format('SELECT id FROM fact LEFT JOIN dim x ON b = x.k JOIN dim y ON y.k = a AND y.word = coalesce(x.word, ''k1'')') query, pg_temp.check(query) c;

-- Keys that are equal but differ in their bytes, and keys of two types.
CREATE FUNCTION pg_temp.join_of(outer_key text, inner_key text, OUT rows int, OUT removed text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE l AS SELECT %s AS key FROM generate_series(0, 1599) i; CREATE TABLE r AS SELECT %s AS key FROM generate_series(0, 9) i;
                    ANALYZE l, r', outer_key, inner_key);
    SELECT * INTO rows, removed FROM pg_temp.check('SELECT l.key FROM l JOIN r ON l.key = r.key');
    DROP TABLE l, r;
END $$;
CREATE DOMAIN positive AS int CHECK (VALUE >= 0);
CREATE TYPE pair AS (x numeric, y text);
SELECT outer_key, inner_key, c.* FROM (VALUES
    ('(-i)::int2', '-i::int8'), ('-i::int8', '-i'), ('i::positive', 'i'), ('i::oid', 'i'), ('i::int8 << 32 | i', 'i::int8 << 32 | i'),
    ('i * 1.00', 'i::numeric'), ('i', 'i * 1.0'), ('-(i::float4)', '(-i)::float8'), ($$coalesce(nullif(i, 1), -'NaN'::float8)$$, $$coalesce(nullif(i, 1), 'NaN'::float8)$$),
    ('i::text::name', 'i::text'), ($$(i || ' ')::varchar$$, 'i::char(5)'), ('i::text::bytea', 'i::text::bytea'),
    ($$i * interval '24 hours'$$, $$i * interval '1 day'$$), ($$timestamp '2000-01-01' + i * interval '1 day'$$, $$timestamp '2000-01-01' + i * interval '1 day'$$),
    ('to_jsonb(i * 1.0)', 'to_jsonb(i)'), ('ARRAY[i * 1.0]', 'ARRAY[i::numeric]'), ('(i * 1.0, i)::pair', '(i, i)::pair'),
    ('int4range(i, i + 1)', $$int4range(i, i, '[]')$$),
    ('i || repeat(''x'', 3000 * (i % 2))', 'i || repeat(''x'', 3000 * (i % 2))')) v(outer_key, inner_key),
    pg_temp.join_of(outer_key, inner_key) c;

-- An equality of the user's on a built-in type, and a type of the user's in a built-in family.
CREATE TABLE narrow AS SELECT k::int FROM dim;
ANALYZE narrow;
CREATE FUNCTION same_digits(int, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE STRICT COST 0.01 AS 'BEGIN RETURN $1 % 100 = $2 % 100; END';
CREATE FUNCTION hash_digits(int) RETURNS int LANGUAGE sql IMMUTABLE STRICT AS 'SELECT $1 % 100';
CREATE OPERATOR === (LEFTARG = int, RIGHTARG = int, FUNCTION = same_digits, COMMUTATOR = ===, HASHES);
CREATE OPERATOR CLASS digit_ops FOR TYPE int USING hash AS OPERATOR 1 ===, FUNCTION 1 hash_digits(int);
SELECT * FROM pg_temp.check('SELECT id FROM fact JOIN narrow ON id === k');
CREATE FUNCTION spells(int, text) RETURNS bool LANGUAGE plpgsql IMMUTABLE STRICT COST 0.01 AS $$ BEGIN RETURN 'k' || $1 = $2; END $$;
CREATE FUNCTION hash_spelling(text) RETURNS int LANGUAGE sql IMMUTABLE STRICT AS 'SELECT hashint4(substr($1, 2)::int)';
CREATE FUNCTION spells(text, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE STRICT COST 0.01 AS 'BEGIN RETURN spells($2, $1); END';
CREATE OPERATOR =~ (LEFTARG = int, RIGHTARG = text, FUNCTION = spells, COMMUTATOR = =~, HASHES);
CREATE OPERATOR =~ (LEFTARG = text, RIGHTARG = int, FUNCTION = spells, COMMUTATOR = =~, HASHES);
CREATE OPERATOR FAMILY spelling_ops USING hash;
ALTER OPERATOR FAMILY spelling_ops USING hash ADD OPERATOR 1 =~ (int, text), OPERATOR 1 =~ (text, int),
    FUNCTION 1 hashint4(int), FUNCTION 1 hash_spelling(text);
SELECT * FROM pg_temp.check('SELECT id FROM fact JOIN dim ON a =~ dim.word');

-- An equality under which NULLs match.
CREATE FUNCTION alike(int, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE COST 0.01 AS 'BEGIN RETURN $1 IS NOT DISTINCT FROM $2; END';
CREATE OPERATOR ==? (LEFTARG = int, RIGHTARG = int, FUNCTION = alike, COMMUTATOR = ==?, HASHES);
CREATE OPERATOR CLASS alike_ops FOR TYPE int USING hash AS OPERATOR 1 ==?, FUNCTION 1 hashint4(int);
SELECT * FROM pg_temp.check('SELECT id FROM fact JOIN narrow ON a ==? k');

-- A filter that rejects too little is paused, and tried again.
CREATE TABLE long AS SELECT CASE WHEN i <= 3000 THEN i % 10 ELSE 99 END AS a FROM generate_series(1, 20000) i;
ANALYZE long;
SELECT rows, removed BETWEEN 8000 AND 11000 AS paused_then_removed FROM pg_temp.compare('SELECT a FROM long JOIN dim ON a = k');

-- The slower the hash, the more rows a filter must drop to stay in use. An expression is slowest.
CREATE TABLE costly AS SELECT i % 100 AS i, (i % 100)::float8 AS f, (i % 100)::numeric AS n, to_jsonb(i % 100) AS j FROM generate_series(1, 20000) i;
CREATE TABLE hundred AS SELECT * FROM costly LIMIT 100;
ANALYZE costly, hundred;
SELECT key, array_agg(kept ORDER BY kept) FILTER (WHERE removed > 0.9 * (20000 - rows)) AS percentages_kept_in_use
FROM unnest('{i,f,n,j,i + 1}'::text[]) key, unnest('{10,35,55,68,80}'::int[]) kept,
     pg_temp.compare(format('SELECT c.i FROM costly c JOIN hundred h ON c.%s = h.%1$s WHERE h.i + 0 < %s', key, kept))
GROUP BY key ORDER BY key;

-- Nor is a slow hash taken twice of an inner side that is nearly as large as the outer.
CREATE TABLE half AS SELECT i, to_jsonb(i) AS j FROM generate_series(91, 10000) i;
ANALYZE half;
SELECT key, removed FROM unnest('{i,j}'::text[]) key,
     pg_temp.check(format('SELECT c.i FROM costly c JOIN half h USING (%s)', key));

-- Several batches. Keys beyond half of the memory limit go into one filter of that size, and too many into none.
CREATE TABLE wide AS SELECT i AS id FROM generate_series(1, 60000) i;
CREATE FUNCTION keys(int) RETURNS SETOF int LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
AS 'BEGIN RETURN QUERY SELECT generate_series(1, $1); END';
ANALYZE wide;
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT keys, pg_temp.total(plan, 'Hash Batches') > 1 AS batches, pg_temp.total(plan, 'Bloom Filter Size') AS kb,
       round(pg_temp.removed(plan) / 10000.0) * 10000 AS removed, (plan -> 'Actual Rows')::numeric::int AS rows
FROM unnest('{3000,20000,40000}'::int[]) keys, pg_temp.plan(format('SELECT FROM wide JOIN keys(%s) k ON id = k', keys), 'ANALYZE, TIMING OFF') plan;

-- The same under Parallel Hash, where each process sees only some of the inner keys.
SET max_parallel_workers_per_gather = 2;
SET parallel_leader_participation = off;
SELECT keys, pg_temp.nodes(query) ~ 'Parallel Bloom Scan, Parallel Hash, Parallel Bloom Build' AS parallel, c.*
FROM unnest('{3000,20000,40000}'::int[]) keys,
     format('SELECT l.id FROM wide l JOIN wide r USING (id) WHERE r.id + 0 <= %s AND r.id + 1 > 0', keys) query, pg_temp.check(query) c;
-- The leader alone, as when no worker can be had.
SET max_parallel_workers = 0;
SELECT * FROM pg_temp.check('SELECT l.id FROM wide l JOIN wide r USING (id) WHERE r.id % 100 = 0');

SET client_min_messages = warning;
DROP SCHEMA joins CASCADE;
