\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Measured false-positive rates. Bounds allow four standard deviations unless a count is given.
CREATE FUNCTION pg_temp.hits(f bloomfilter, probes int) RETURNS int LANGUAGE sql
AS 'SELECT cardinality(bf_screen(f, ARRAY(SELECT generate_series(-probes, -1))))';

CREATE FUNCTION pg_temp.agrees(hits bigint, expected float8) RETURNS bool LANGUAGE sql
AS 'SELECT abs(hits - expected) < 4 * sqrt(expected) + 0.02 * expected';

SELECT kind, rate, pg_temp.agrees(hits, 200000 * expected_fpr) AS as_planned,
       pg_temp.agrees(hits, 200000 * (bf_info(f)).current_fpr) AS as_estimated
FROM kinds, unnest('{0.1,0.05,0.01,0.001}'::float8[]) rate, bf_plan(100000, rate, kind),
     LATERAL (SELECT bf_agg(i, 100000, rate, kind) FROM generate_series(1, 100000) i) s(f), pg_temp.hits(f, 200000) hits
ORDER BY 1, 2;

-- Random keys and similar strings.
SELECT pg_temp.agrees(count(*) FILTER (WHERE uuids @> md5((-i)::text)::uuid), 1000) AS uuids,
       pg_temp.agrees(count(*) FILTER (WHERE emails @> ('user' || 100000 + i || '@example.com')), 1000) AS emails
FROM (SELECT bf_agg(md5(i::text)::uuid) AS uuids, bf_agg('user' || i || '@example.com') AS emails
      FROM generate_series(1, 100000) i) f, generate_series(1, 100000) i;

-- Tiny and tight.
SELECT kind, max(pg_temp.hits(f, 200000)) <= 3 AS at_most_3
FROM kinds, unnest('{1,2,10,100}'::int[]) n, LATERAL (SELECT bf_agg(i, n, 1e-7, kind) FROM generate_series(1, n) i) s(f)
WHERE kind <> 'classic' GROUP BY 1 ORDER BY 1;

-- The hash puts no floor under the rate.
SELECT pg_temp.hits(bf_agg(i, 1000000, 1e-9), 1000000) <= 1 AS at_most_1 FROM generate_series(1, 1000000) i;

-- Growth keeps the rate, up to 10,000 times the first capacity.
SELECT keys, pg_temp.hits(bf_add_all(bf_create(100, 0.01, 'scalable'), ARRAY(SELECT generate_series(1, keys))), 200000) <= 2150 AS at_most_2150
FROM unnest('{1,100,1000,100000,1000000}'::int[]) keys;
