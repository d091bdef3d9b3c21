\set ECHO none
\i test/helpers.sql
\set ECHO all
-- bf_agg and bf_union_agg.
CREATE TABLE numbers AS SELECT i, i % 20000 AS k FROM generate_series(1, 60000) i;
ANALYZE numbers;

SELECT kind, bf_agg(k, 30000, 0.01, kind) = bf_add_all(bf_create(30000, 0.01, kind), array_agg(k)) AS as_added_singly,
       bf_agg(k, 30000, 0.01, kind ORDER BY i DESC) = bf_agg(DISTINCT k, 30000, 0.01, kind) AS only_the_set_matters
FROM kinds, numbers WHERE kind <> 'scalable' GROUP BY 1 ORDER BY 1;

-- Self-sizing counts distinct keys.
SELECT i.kind, capacity, fpr, layers, abs(estimated_keys - 20000) < 400 AS estimate,
       (SELECT bool_and(f @> k) FROM numbers) AS has_all
FROM (SELECT bf_agg(k) FROM numbers
      UNION ALL (SELECT bf_agg(k, NULL, 0.001, kind) FROM kinds, numbers GROUP BY kind ORDER BY kind)
      UNION ALL SELECT bf_agg(k, 10, 0.01, 'Scalable') FROM numbers
      UNION ALL SELECT bf_agg(k, 50000, 0.01, 'scalable') FROM numbers) s(f), bf_info(f) i
ORDER BY 1, 2, 3;
SELECT bf_agg(k) = bf_agg(k, 20000) AS as_if_sized,
       bf_agg(k, NULL, 0.01, 'counting') = bf_agg(k, 20000, 0.01, 'counting') AS keeps_counts
FROM numbers;

-- No rows, and NULLs.
SELECT bf_agg(k, 10) AS shapeless FROM numbers WHERE false \gset
SELECT kind, capacity, bits, layers, bytes, current_fpr FROM bf_info(:'shapeless');
SELECT f @> 1 AS number, f @> 'a' AS text, f = (SELECT bf_union_agg(NULL::bloomfilter)) AS union_of_none,
       f = (SELECT bf_agg(NULL::int)) AS only_nulls, (SELECT bf_agg(NULL::int, 9)) = bf_create(9) AS only_nulls_sized,
       (SELECT bf_agg(x) FROM (VALUES (1), (NULL)) v(x)) = (SELECT bf_agg(1)) AS nulls_skipped
FROM (SELECT :'shapeless'::bloomfilter) s(f);
SELECT bf_agg(NULL::int, NULL, 0.01, 'scalable') = bf_create() AS can_be_added_to;
SELECT bf_add(f, 1) = bf_add(bf_create(), 1) AS one, bf_add_all(f, keys) = bf_add_all(bf_create(), keys) AS many,
       bf_add(f, NULL::int) = bf_create() AS null_key, bf_remove(f, 1) = f AS removed
FROM (SELECT :'shapeless'::bloomfilter, ARRAY(SELECT generate_series(1, 5000))) s(f, keys);
DO $$
DECLARE
    none bloomfilter := bf_remove((SELECT bf_agg(1) WHERE false), 1);
    one bloomfilter := bf_add(none, 1);
BEGIN
    ASSERT one @> 1 AND (bf_info(none)).kind IS NULL;
END $$;

SELECT pg_temp.try(format('SELECT bf_agg(i, %s) FROM numbers', parameters))
FROM unnest(ARRAY['i', 'nullif(5, i)', '9, 0.1 / i', $$9, 0.1, CASE i WHEN 2 THEN 'classic' ELSE 'blocked' END$$,
                  '9, NULL', '9, 0.1, NULL']) parameters;
SELECT n, (bf_info(bf_agg(1, n))).capacity FROM (VALUES (10), (20)) v(n) GROUP BY n ORDER BY n;

-- Parallel plans give the serial plan's bytes, also when workers find one row or none.
-- The odd conditions keep the planner from knowing that.
CREATE FUNCTION pg_temp.in_parallel(query text, OUT parallel bool, OUT result text) LANGUAGE plpgsql
SET parallel_setup_cost = 0 SET min_parallel_table_scan_size = 0 SET enable_sort = off AS $$
BEGIN
    parallel := pg_temp.plan(query, 'COSTS off')::text ~ '"Partial Mode": "Partial"';
    result := pg_temp.rows_of(query);
END $$;
SELECT count(*) AS queries, bool_and(parallel) AS parallel, bool_and(result = pg_temp.rows_of(query)) AS same
FROM kinds, unnest(ARRAY['30000', '3000000', 'NULL']) capacity, unnest(ARRAY['true', '(i = 777)::int <> 0', 'i / 99999 <> 0']) condition,
     format('SELECT md5(bf_agg(k, %s, 0.01, %L)::bytea) FROM numbers WHERE %s', capacity, kind, condition) query,
     pg_temp.in_parallel(query);
SELECT parallel, result = pg_temp.rows_of(query) AS same
FROM unnest(ARRAY['SELECT md5(bf_agg((k, k::text))::bytea) FROM numbers GROUP BY k < 7',
                  'SELECT md5(bf_union_agg(bf_add(bf_create(900), k))::bytea) FROM numbers WHERE (i % 100 = 0)::int <> 0',
                  'SELECT md5(bf_union_agg(bf_add(bf_create(900), k))::bytea) FROM numbers WHERE i / 99999 <> 0']) query,
     pg_temp.in_parallel(query);

-- As window functions, each row equals the plain aggregate of its frame.
SELECT kind, bool_and(growing = (SELECT bf_agg(j, capacity, 0.01, kind) FROM generate_series(1, i) j)) AS growing,
       bool_and(sliding = (SELECT bf_agg(j, capacity, 0.01, kind) FROM generate_series(greatest(i - 1, 1), i) j)) AS sliding
FROM (SELECT kind, capacity, i, bf_agg(i, capacity, 0.01, kind) OVER w AS growing,
             bf_agg(i, capacity, 0.01, kind) OVER (w ROWS 1 PRECEDING) AS sliding
      FROM kinds, (VALUES (300), (NULL)) v(capacity), generate_series(1, 300) i
      WINDOW w AS (PARTITION BY kind, capacity ORDER BY i)) s
GROUP BY 1 ORDER BY 1;
SELECT i, bf_screen(bf_union_agg(pg_temp.one(i)) OVER (ORDER BY i), '{1,2,3}'::int[]) AS growing,
       bf_screen(bf_union_agg(pg_temp.one(i)) OVER (ORDER BY i ROWS 1 PRECEDING), '{1,2,3}'::int[]) AS sliding
FROM generate_series(1, 3) i;

-- Many small groups stay small, though each result is 124 kB.
SET enable_sort = off;
SET work_mem = '1GB';
SELECT count(*) FILTER (WHERE found) AS found, max(memory) < 100e6 AS under_100_mb
FROM (SELECT bf_agg(i, 100000) @> min(i) AS found, CASE WHEN k % 1000 = 0 THEN pg_temp.memory() END AS memory
      FROM numbers WHERE i <= 40000 GROUP BY k) s;
RESET work_mem;
RESET enable_sort;

DROP TABLE numbers;
