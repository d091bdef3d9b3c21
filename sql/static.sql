\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The static kind.
CREATE FUNCTION pg_temp.span(low int, high int, fpr float8 DEFAULT 0.01) RETURNS bloomfilter LANGUAGE sql
AS $$ SELECT bf_agg(i, NULL, fpr, 'static') FROM generate_series(low, high) i $$;
CREATE FUNCTION pg_temp.hits(f bloomfilter, low int, high int) RETURNS int LANGUAGE sql
AS 'SELECT cardinality(bf_screen(f, ARRAY(SELECT generate_series(low, high))))';

SELECT kind, key_type, capacity, fpr, hashes, layers, bytes, estimated_keys, round(current_fpr::numeric, 4) AS current_fpr
FROM bf_info(pg_temp.span(1, 20000));

-- Every key is found, the rate holds, and bf_plan foretells the size.
SELECT keys, bool_and(pg_temp.hits(f, 1, keys) = keys) AS has_all,
       bool_and(pg_temp.hits(f, -20000, -1) <= 20000 * rate + 4 * sqrt(20000 * rate)) AS within_rate,
       bool_and(i.current_fpr <= rate AND p.expected_fpr <= rate) AS says_so,
       bool_and(abs(p.bytes - i.bytes) <= 0.01 * i.bytes) AS as_planned,
       bool_and(8 * i.bytes <= 1.10 * keys * -log(2, rate::numeric)) AS near_the_limit
FROM unnest('{1,2,63,200,10000,16384}'::int[]) keys, unnest('{0.1,0.01,1e-9}'::float8[]) rate,
     pg_temp.span(1, keys, rate) f, bf_info(f) i, bf_plan(keys, rate, 'static') p
GROUP BY 1 ORDER BY 1;

-- Only the set of keys and the rate decide the bytes.
CREATE TABLE numbers AS SELECT i, i % 17000 + 1 AS k FROM generate_series(1, 40000) i;
ANALYZE numbers;
SELECT pg_temp.span(1, 17000) AS wanted \gset
SELECT bf_agg(k, NULL, 0.01, 'static') = :'wanted' AS duplicates,
       bf_agg(k::bigint, NULL, 0.01, ' Static' ORDER BY i DESC) = :'wanted' AS backwards,
       bf_agg(k, 5, 0.01, 'static') = :'wanted' AS small_capacity, bf_agg(k, 100000000, 0.01, 'static') = :'wanted' AS large_capacity
FROM numbers;
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT pg_temp.plan(query, 'COSTS off')::text ~ '"Partial Mode": "Partial"' AS parallel,
       pg_temp.rows_of(query) = format('(%s)', md5(:'wanted'::bloomfilter::bytea)) AS same
FROM unnest(ARRAY[$$SELECT md5(bf_agg(k, NULL, 0.01, 'static')::bytea) FROM numbers$$]) query;
COMMIT;
SELECT bool_and(growing = pg_temp.span(1, i)) AS growing, bool_and(sliding = pg_temp.span(greatest(i - 1, 1), i)) AS sliding
FROM (SELECT i, bf_agg(i, NULL, 0.01, 'static') OVER w AS growing, bf_agg(i, NULL, 0.01, 'static') OVER (w ROWS 1 PRECEDING) AS sliding
      FROM generate_series(1, 150) i WINDOW w AS (ORDER BY i)) s;
DROP TABLE numbers;

-- No keys, and other classes.
SELECT (bf_info(bf_agg(NULL::int, 9, 0.01, 'static'))).bits, bf_agg(NULL::int, NULL, 0.01, 'static') @> 1 AS found;
SELECT bf_agg((1, 'a'::text), NULL, 1e-6, 'static') @> (1.0, 'a'::text) AS same_row,
       bf_agg((1, 'a'::text), NULL, 1e-6, 'static') @> (1, 'b'::text) AS other_row;

-- A single probe of a stored filter reads slices, and they give the answers that the whole does.
CREATE TABLE stored AS SELECT pg_temp.span(1, 100000, 1e-9) AS f;
SELECT pg_temp.buffers('SELECT f @> 7 FROM stored') > 0 AS warm;
SELECT pg_temp.buffers('SELECT f @> 7 FROM stored') < 20 AS slices, pg_temp.buffers('SELECT md5(f::bytea) FROM stored') > 45 AS whole;
SELECT count(*) FILTER (WHERE (f @> i) = (i > 0)) AS right_answers FROM stored, generate_series(-19, 20) i;
SELECT f::text::bloomfilter = f AS round_trip FROM stored;
DROP TABLE stored;

-- It cannot change, but a filter without keys changes nothing.
SELECT pg_temp.span(1, 9) AS f \gset
SELECT (f | bf_create(9)) = f AS united, (pg_temp.span(1, 0) | f) = f AS with_shapeless, (f & bf_create(9)) @> 1 AS intersected,
       (SELECT bf_union_agg(x) FROM (VALUES (f), (NULL), (bf_create())) v(x)) = f AS aggregated
FROM (SELECT :'f'::bloomfilter) s(f);
SELECT bf_add(:'f', 1);
SELECT pg_temp.try(format('SELECT %s FROM pg_temp.span(1, 9) f', call))
FROM unnest(ARRAY[$$bf_create(9, 0.01, 'static')$$, 'bf_add_all(f, ARRAY[1])', 'bf_remove(f, 1)', 'f | f', 'pg_temp.one(1) | f', 'f & f',
                  'bf_union_agg(f) FROM generate_series(1, 2), pg_temp.span(1, 9) f --', 'bf_to_guava(f)', 'bf_to_parquet(f)',
                  $$bf_agg(1, 0, 0.01, 'static')$$, $$bf_plan(35184372088832, 0.5, 'static')$$]) call;
