\set ECHO none
\i test/helpers.sql
\set ECHO all
-- A plan holds a large constant once, workers get every filter, and nothing is evaluated that the query would not evaluate.
SET jit = off;
CREATE TABLE spread (k int) PARTITION BY HASH (k);
SELECT format('CREATE TABLE spread_%s PARTITION OF spread FOR VALUES WITH (MODULUS 3, REMAINDER %1$s)', i) FROM generate_series(0, 2) i \gexec
INSERT INTO spread SELECT generate_series(1, 300);
CREATE TABLE plain AS SELECT k FROM spread;
ANALYZE spread, plain;
CREATE FUNCTION large() RETURNS bloomfilter IMMUTABLE PARALLEL SAFE LANGUAGE sql RETURN bf_add_all(bf_create(3000), '{1,2,3}'::int[]);
CREATE FUNCTION pg_temp.copies(query text) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FROM regexp_matches(pg_temp.plan(query, 'VERBOSE')::text, 'x4246[0-9a-f]{200}', 'g')
$$;

SELECT pg_temp.copies(query), pg_temp.try(query) AS result, query FROM unnest(ARRAY[
    'SELECT count(*) FROM spread WHERE large() @> k',
    'SELECT count(*) FROM spread WHERE NOT k <@ large() AND NOT bf_contains(large(), k - 3)',
    'SELECT count(*) FROM spread WHERE bf_screen(large(), ARRAY[k]) <> ''{}''',
    'SELECT count(*) FROM spread WHERE bf_add(large(), k) @> 4',
    'SELECT count(*) FROM spread WHERE CASE WHEN k > 1 THEN large() END @> k',
    'SELECT count(*) FROM (SELECT large() @> k FROM spread GROUP BY large() @> k HAVING NOT (large() @> k) IS NULL) s',
    'SELECT sum(n) FROM (SELECT (large() @> k)::int AS n FROM spread GROUP BY large() @> k) s',
    'SELECT min(k) FROM spread WHERE NOT large() @> k',
    'WITH c AS MATERIALIZED (SELECT k FROM spread WHERE large() @> k) SELECT count(*) FROM c WHERE large() @> k + 1',
    'SELECT count(*) FROM (SELECT k FROM plain WHERE large() @> k UNION SELECT -k FROM spread WHERE large() @> k) s',
    'SELECT count(*) FROM (SELECT DISTINCT k FROM spread) s WHERE large() @> k',
    'SELECT count(*) FROM plain p WHERE k = 9 OR EXISTS (SELECT FROM spread s WHERE s.k = p.k AND large() @> s.k)',
    'SELECT sum((SELECT count(*) FROM spread s WHERE large() @> (s.k - p.k))) FROM plain p WHERE k < 3',
    'SELECT count(*) FROM plain p LEFT JOIN spread s ON s.k = p.k AND large() @> p.k WHERE s.k IS NULL',
    'SELECT count(*) FROM generate_series(1, 9) k WHERE large() @> k']) query;

-- Where an InitPlan would be lost, come too late or hide a group, the constant stays.
SELECT pg_temp.try(query) AS result, query FROM unnest(ARRAY[
    'SELECT count(*) FROM (SELECT * FROM plain, bf_contains(large(), k) found) s WHERE found',
    'SELECT count(*) FROM (SELECT * FROM unnest(bf_screen(large(), ARRAY[1, 9, random()::int + 2]))) s',
    'SELECT count(*) FROM (SELECT * FROM unnest(bf_screen(large(), ARRAY[1, 9, current_setting(''jit'')::bool::int + 2]))) s',
    'SELECT count(found) FROM (SELECT coalesce(f, large()) @> 1 AS found FROM (SELECT NULL::bloomfilter AS f OFFSET 0) n GROUP BY ROLLUP (coalesce(f, large()))) s',
    'SELECT count(*) FROM (SELECT large() AS f, k FROM plain UNION ALL SELECT large(), k FROM plain) s WHERE f @> k']) query;

-- Indexes, generated columns and constraints keep their constants, and queries still match them.
CREATE TABLE guarded (k int CHECK (NOT large() @> (k - 100)), listed bool GENERATED ALWAYS AS (large() @> k) STORED,
                      own bloomfilter GENERATED ALWAYS AS (bf_add(bf_create(k), k)) STORED,
                      fixed bool GENERATED ALWAYS AS (bf_add(bf_create(10), k) @> 1) STORED);
CREATE UNIQUE INDEX guarded_listed ON guarded (k) WHERE large() @> k;
CREATE INDEX guarded_expression ON guarded ((bf_add(bf_create(1000000), 7) @> k));
INSERT INTO guarded VALUES (1), (1), (7), (7) ON CONFLICT (k) WHERE large() @> k DO NOTHING RETURNING k, listed, own @> k AS own, fixed;
\set VERBOSITY sqlstate
INSERT INTO guarded VALUES (101);
\set VERBOSITY default
SET enable_seqscan = off;
SELECT jsonb_path_query_first(pg_temp.plan('SELECT FROM guarded WHERE ' || condition), '$.**."Index Name"') AS index
FROM unnest(ARRAY['large() @> k', 'bf_add(bf_create(1000000), 7) @> k']) condition;
RESET enable_seqscan;

-- Changes and cursors.
BEGIN;
WITH gone AS (DELETE FROM spread WHERE large() @> k + 2 RETURNING k)
UPDATE spread SET k = k + 1000 WHERE large() @> k AND k > (TABLE gone) RETURNING large() @> k - 1000 AS returned;
DECLARE listed SCROLL CURSOR FOR SELECT k FROM plain WHERE large() @> k AND k = 2;
FETCH ALL listed;
FETCH BACKWARD ALL listed;
ROLLBACK;

-- An expression stays where it is. A filtered scan computes it twice, not for each row.
CREATE FUNCTION noisy(key int) RETURNS bloomfilter STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE 'made for %', key;
    RETURN bf_add(bf_create(9, 1e-6), key);
END $$;
CREATE TABLE longer AS SELECT generate_series(1, 3000) AS k;
SET plan_cache_mode = force_generic_plan;
PREPARE made (int) AS SELECT sum(k) FROM longer WHERE noisy($1) @> k;
EXECUTE made (5);
PREPARE subselect (int) AS SELECT sum(k) FROM spread WHERE (SELECT noisy($1)) @> k OR k = 100;
EXECUTE subselect (6);
PREPARE cast_text (text) AS SELECT count(*) FROM spread WHERE $1::bloomfilter @> k;
PREPARE cast_bytes (bytea) AS SELECT count(*) FROM spread WHERE $1::bloomfilter @> k;
EXECUTE cast_text (large());
EXECUTE cast_text (NULL);
EXECUTE cast_bytes (large()::bytea);
RESET plan_cache_mode;

-- An expression that reads no rows gets no InitPlan, so that PL/pgSQL finds it simple.
SELECT pg_temp.plan('SELECT large() @> random()::int', 'VERBOSE') -> 'Plans' IS NULL AS simple;

-- A large empty filter is not folded into the plan, unless each row would then make it again. A small one is.
CREATE TABLE holder (f bloomfilter UNIQUE);
SELECT pg_temp.copies('SELECT bf_create(50000000)') AS large, pg_temp.copies('SELECT bf_create_classic(400000000, 3)') AS classic,
       pg_temp.copies('SELECT bf_create(500)') AS small, pg_temp.copies($$SELECT bf_create(kind => 'counting', capacity => 5 * 1000000)$$) AS named;
SELECT pg_temp.copies(statement), statement FROM unnest(ARRAY[
    'INSERT INTO holder VALUES (bf_create(1000000))', 'UPDATE holder SET f = bf_add(coalesce(f, bf_create(1000000)), 1)',
    'INSERT INTO holder VALUES (bf_create(1000000)) ON CONFLICT (f) DO UPDATE SET f = excluded.f',
    'SELECT FROM spread WHERE bf_add(bf_create(1000000), 7) @> k', 'SELECT bf_add(bf_create(1000000), 7) @> generate_series(1, 9)']) statement;
SELECT CASE WHEN false THEN bf_create(100 / 0) IS NULL END AS capacity, false AND bf_create(9000000, 1 / 0) IS NULL AS rate,
       coalesce(bf_create(9), bf_create_classic(1 / 0, 1), bf_create(-1)) = bf_create(9) AS first;
SELECT bf_create(1000000) = bf_create(n) AS same, bf_create(50000000, NULL) IS NULL AS strict FROM (SELECT 1000000 AS n OFFSET 0) s;

-- Workers get the filter, even from a temporary table.
CREATE TEMP TABLE private AS SELECT large() AS f;
CREATE FUNCTION private_filter() RETURNS bloomfilter STABLE PARALLEL RESTRICTED LANGUAGE plpgsql AS 'BEGIN RETURN (TABLE private); END';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SET parallel_leader_participation = off;
CREATE FUNCTION pg_temp.in_parallel(condition text, OUT workers bool, OUT rows text) LANGUAGE sql AS $$
    SELECT pg_temp.total(pg_temp.plan(query), 'Workers Launched') > 0, pg_temp.rows_of(query)
    FROM concat('WITH c AS MATERIALIZED (TABLE private) SELECT k FROM spread WHERE ', condition) query
$$;
SELECT workers, rows, condition FROM unnest(ARRAY[
    'large() @> k', '(TABLE private) @> k', 'k <@ (TABLE c)', '((TABLE private) | (TABLE c)) @> k', '(SELECT private_filter()) @> k',
    'CASE WHEN k > 0 THEN ((TABLE private) | (TABLE c)) @> k END', 'coalesce((TABLE private), large()) @> k',
    'k = ANY (bf_screen((TABLE private), ARRAY[k]))', 'bf_add((TABLE private), -k) @> k']) condition, pg_temp.in_parallel(condition);

-- A variable keeps its pointer in a generic plan.
SET plan_cache_mode = force_generic_plan;
CREATE FUNCTION pg_temp.passing() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    f bloomfilter := (TABLE private);
    total bigint := (SELECT sum(k) FROM spread WHERE f @> k);
BEGIN
    FOR i IN 4..5 LOOP
        total := total + (SELECT sum(k) FROM spread WHERE f @> k);
        f := bf_add(f, i);
    END LOOP;
    RETURN total;
END $$;
SELECT pg_temp.passing();
PREPARE given (bloomfilter) AS SELECT sum(k) FROM spread WHERE $1 @> k;
SELECT pg_temp.total(pg_temp.plan('EXECUTE given (private_filter())'), 'Workers Launched') > 0 AS workers;
EXECUTE given (private_filter());

-- Gather runs InitPlans whether they are needed or not, so what can fail is not moved.
CREATE FUNCTION optional(bytes text, k int) RETURNS bool STABLE PARALLEL SAFE LANGUAGE sql
RETURN CASE WHEN bytes = '' THEN true ELSE bytes::bloomfilter @> k END;
PREPARE branch (text) AS SELECT count(*) FROM spread WHERE CASE WHEN $1 = '' THEN true ELSE $1::bloomfilter @> k END;
PREPARE choice (text) AS SELECT count(*) FROM spread WHERE CASE WHEN k < 0 THEN $1::bloomfilter ELSE large() END @> k;
PREPARE inlined (text) AS SELECT count(*) FROM spread WHERE optional($1, k);
PREPARE either (text) AS SELECT count(*) FROM spread WHERE $1 = '' OR $1::bloomfilter @> k;
PREPARE no_row (text) AS SELECT count(*) FROM spread WHERE k + 0 < 0 AND $1::bloomfilter @> k + 0;
PREPARE mismatch (bloomfilter, bloomfilter) AS SELECT count(*) FROM spread WHERE k > 0 OR ($1 | $2) @> k OR k::text = ANY (bf_screen($1, '{a}'::text[]));
SELECT pg_temp.total(pg_temp.plan(query), 'Workers Launched') > 0 AS workers, pg_temp.try(query) AS result, query
FROM unnest(ARRAY[$$EXECUTE branch ('')$$, $$EXECUTE choice ('')$$, $$EXECUTE inlined ('')$$, $$EXECUTE either ('')$$, $$EXECUTE no_row ('')$$,
                  'EXECUTE mismatch (large(), bf_add(bf_create(9), 1))']) query;

DROP TABLE spread, plain, guarded, longer, holder;
DROP FUNCTION large, noisy, private_filter, optional;
