\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Filters sort by their bytes: short and long, in line, stored and expanded.
CREATE TABLE sorted AS SELECT i, bf_add(bf_create(CASE WHEN i % 2 = 0 THEN 10 ELSE 5000 END), i % 6) AS f FROM generate_series(1, 30) i;
SELECT count(DISTINCT f), array_agg(i ORDER BY f, i) = array_agg(i ORDER BY f::bytea, i) AS as_bytea FROM sorted;
SELECT bool_and((a.f < b.f, a.f <= b.f, a.f > b.f, a.f >= b.f) = (x < y, x <= y, x > y, x >= y)) AS operators,
       bool_and(bf_add(a.f, a.i % 6) <= a.f AND bf_add(a.f, a.i % 6) >= a.f) AS expanded
FROM sorted a, sorted b, LATERAL (SELECT a.f::bytea AS x, b.f::bytea AS y) s;
SELECT amname, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE opcname = 'bloomfilter_ops' ORDER BY 1;

SET enable_hashagg = off;
SET enable_hashjoin = off;
SELECT count(*) FROM (SELECT f FROM sorted UNION SELECT f FROM sorted) s;
\set join 'SELECT count(*) FROM sorted a FULL JOIN sorted b ON a.f = b.f'
:join;
SELECT pg_temp.plan(:'join') @? '$.** ? (@."Node Type" == "Merge Join")' AS merged;

CREATE INDEX ON sorted (f) WHERE i % 2 = 0;
SET enable_seqscan = off;
SELECT count(*) FROM sorted WHERE i % 2 = 0 AND f = bf_add(bf_create(10), 2);
DROP TABLE sorted;
