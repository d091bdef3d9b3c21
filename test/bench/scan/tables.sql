-- A fact table of 6 million rows, whose keys a, b and c are those of a small dimension and d those of a large one.
\set rows 6000000
CREATE FUNCTION pick(i bigint, seed int, choices int) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT ((hashint8extended(i, seed) & 2147483647) % choices)::int';
CREATE UNLOGGED TABLE keys AS SELECT present(i) AS k FROM generate_series(1, :rows) i;
CREATE UNLOGGED TABLE fact AS
SELECT pick(i, 1, 10000) AS a, pick(i, 2, 10000) AS b, pick(i, 3, 10000) AS c, pick(i, 4, 2000000) AS d, i % 1000 AS amount
FROM generate_series(1, :rows) i;
CREATE UNLOGGED TABLE worded AS SELECT amount, 'user' || a || '@example.com' AS word FROM fact;
CREATE UNLOGGED TABLE small AS SELECT i AS a, 'user' || i || '@example.com' AS word, i % 100 AS percent FROM generate_series(0, 9999) i;
CREATE UNLOGGED TABLE large AS SELECT i AS d, i % 100 AS percent, 'name ' || i AS name FROM generate_series(0, 1999999) i;
VACUUM ANALYZE keys, fact, worded, small, large;
CREATE UNLOGGED TABLE unvacuumed WITH (autovacuum_enabled = off) AS SELECT a, amount FROM fact;
DELETE FROM unvacuumed WHERE amount < 50;
ANALYZE unvacuumed;

CREATE FUNCTION joined(filtered bool, workers int, query text) RETURNS text LANGUAGE sql
AS $$ SELECT format('SET LOCAL bloomfilter.enable_join_filter = %s; SET LOCAL max_parallel_workers_per_gather = %s; %s', filtered::text, workers, query) $$;
