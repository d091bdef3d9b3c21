\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Union and intersection.
CREATE FUNCTION pg_temp.span(low int, high int, kind text DEFAULT 'blocked') RETURNS bloomfilter LANGUAGE sql
AS 'SELECT bf_agg(i, 1000, 1e-6, kind) FROM generate_series(low, high) i';

SELECT kind, (pg_temp.span(1, 400, kind) | pg_temp.span(401, 900, kind)) = pg_temp.span(1, 900, kind) AS operator,
       (SELECT bf_union_agg(pg_temp.span(i, i + 99, kind)) FROM generate_series(1, 801, 100) i) = pg_temp.span(1, 900, kind) AS aggregate
FROM kinds WHERE kind <> 'scalable';
SELECT kind, bf_screen(pg_temp.span(1, 6, kind) & pg_temp.span(4, 9, kind), ARRAY(SELECT generate_series(1, 9)))
FROM kinds WHERE kind IN ('blocked', 'classic');

-- The result keeps the larger capacity and rate.
SELECT capacity, fpr, estimated_keys FROM bf_info(bf_add(bf_create(10, 0.011), 1) | bf_add(bf_create(20, 0.01), 2));

-- A side without keys leaves the other as it is.
SELECT kind, bool_and((f | empty) = f AND (empty | f) = f) AS united,
       bool_and((SELECT bf_union_agg(x) FROM (VALUES (empty), (f), (empty)) v(x)) = f) AS aggregated
FROM kinds, pg_temp.span(1, 9, kind) f,
     (VALUES (NULL), (bf_create()), (bf_create(5, 0.5, 'classic')), (pg_temp.span(1, 0))) e(empty)
GROUP BY 1 ORDER BY 1;
SELECT (pg_temp.span(1, 0) | bf_create(9)) = bf_create(9) AS left_shapeless,
       (bf_create(9) | pg_temp.span(1, 0)) = bf_create(9) AS right_shapeless,
       bf_union(NULL, NULL) IS NULL AS both_null, bf_intersect(NULL, bf_create(9)) IS NULL AS null_side,
       (pg_temp.span(1, 9) & pg_temp.span(1, 0)) @> 1 AS nothing_in_common;
CREATE TABLE running AS SELECT pg_temp.span(1, 9) AS f;
UPDATE running SET f = f | (SELECT bf_agg(1) WHERE false) RETURNING f = pg_temp.span(1, 9) AS unchanged;
DROP TABLE running;

SELECT pg_temp.one(1) | bf_add(bf_create(50), 1);
SELECT pg_temp.try('SELECT ' || call)
FROM unnest(ARRAY[$$pg_temp.one(1) | pg_temp.one('a')$$, $$pg_temp.one((1, 2)) & pg_temp.one((1, 'a'))$$,
                  $$pg_temp.one(1) | pg_temp.span(1, 1, 'counting')$$, $$bf_add(bf_create(), 1) | bf_add(bf_create(), 2)$$,
                  $$bf_union_agg(bf_add(bf_create_classic(64, i), 1)) FROM generate_series(1, 2) i$$,
                  $$pg_temp.span(1, 1, 'counting') & pg_temp.span(1, 1, 'counting')$$, $$bf_create() & bf_create()$$]) call;
