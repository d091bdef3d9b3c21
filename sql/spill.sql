\set ECHO none
\i test/helpers.sql
\set ECHO all
-- A self-sizing bf_agg spills what does not fit work_mem, and gives the same bytes whatever it spills.
SET jit = off;
SET hash_mem_multiplier = 1;
SET max_parallel_workers_per_gather = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE numbers (i int) PARTITION BY HASH (i);
CREATE TABLE numbers_0 PARTITION OF numbers FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE numbers_1 PARTITION OF numbers FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO numbers SELECT generate_series(1, 100000);
ANALYZE numbers;

-- The rows in memory, and whether each setting gives them too.
CREATE FUNCTION pg_temp.spilled(query text, OUT same bool, OUT rows text) LANGUAGE plpgsql SET work_mem = '1GB' AS $$
BEGIN
    rows := pg_temp.rows_of(query);
    SET LOCAL work_mem = 64;
    same := rows = pg_temp.rows_of(query);
    SET LOCAL work_mem = '600kB';
    same := same AND rows = pg_temp.rows_of(query);
END $$;
CREATE TEMP VIEW queries AS
SELECT kind, key, format('SELECT left(md5(bf_agg(%s, NULL, 0.01, %L)::bytea), 12) FROM numbers', key, kind) AS query
FROM unnest('{blocked,classic,counting,scalable,static,parquet}'::text[]) kind,
     unnest(ARRAY['i', 'i % 7001', 'CASE WHEN i % 3 = 0 THEN i ELSE i % 2 END']) key;

-- These are the bytes of release 1.1.
CREATE TEMP TABLE serial AS SELECT * FROM queries, pg_temp.spilled(query);
SELECT kind, key, same, rows FROM serial ORDER BY 1, 2;

-- Workers hand their files to the leader, as do the partial aggregates of partitions in one process.
SET work_mem = 64;
SET max_parallel_workers_per_gather = 2;
SELECT bool_and(pg_temp.total(pg_temp.plan(query), 'Workers Launched') > 0) AS workers, bool_and(pg_temp.rows_of(query) = rows) AS same FROM serial;
SET max_parallel_workers_per_gather = 0;
SET enable_partitionwise_aggregate = on;
SELECT bool_and(pg_temp.plan(query, 'COSTS off')::text ~ '"Partial Mode": "Partial"') AS partial, bool_and(pg_temp.rows_of(query) = rows) AS same
FROM serial WHERE key = 'i';
RESET enable_partitionwise_aggregate;

-- Groups share a file: all at once, one after another, in a rescan, and as a window grows.
CREATE TEMP VIEW shapes AS SELECT * FROM unnest(ARRAY[
    'SELECT i % 5, md5(bf_agg(i)::bytea), md5(bf_agg(i::text, NULL, 0.1, ''classic'')::bytea) AS wide FROM numbers GROUP BY 1',
    'SELECT i % 2 AS a, i % 3 AS b, md5(bf_agg(i)::bytea) FROM numbers GROUP BY CUBE (1, 2)',
    'SELECT n, (SELECT md5(bf_agg(i / n)::bytea) FROM numbers) FROM generate_series(1, 4) n',
    'SELECT DISTINCT (bf_info(f)).capacity, f @> 1 FROM (SELECT bf_agg(i) OVER (ORDER BY i / 30000) FROM numbers) s(f)']) WITH ORDINALITY q(query, n);
SET enable_sort = off;
CREATE TEMP TABLE hashed AS SELECT * FROM shapes, pg_temp.spilled(query);
SELECT n, same, CASE WHEN n = 4 THEN rows END AS rows FROM hashed ORDER BY n;
SET max_parallel_workers_per_gather = 2;
SELECT bool_and(pg_temp.rows_of(query) = rows) AS hashed_in_parallel FROM hashed WHERE n < 4;
RESET enable_sort;
SET enable_hashagg = off;
SELECT bool_and(pg_temp.rows_of(query) = rows) AS sorted_in_parallel FROM hashed WHERE n < 4;
SET max_parallel_workers_per_gather = 0;
SELECT bool_and(pg_temp.rows_of(query) = rows) AS sorted FROM hashed WHERE n < 4;
RESET enable_hashagg;

-- So many keys that each partition spills in turn.
SELECT bf_agg(k) = bf_agg(k, 1500000) AS same FROM (SELECT generate_series(1, 1500000)) s(k);

-- The files count towards temp_file_limit. Duplicates are not spilled, and a rescan writes over the last one's hashes.
SET temp_file_limit = '1MB';
SELECT pg_temp.try(query) AS result FROM unnest(ARRAY[
    'SELECT (bf_info(bf_agg(k % 1000))).capacity FROM (SELECT generate_series(1, 200000)) s(k)',
    'SELECT sum((SELECT (bf_info(bf_agg(i + n))).capacity FROM numbers)) FROM generate_series(1, 5) n']) query;
\set VERBOSITY sqlstate
SELECT bf_agg(k) IS NULL FROM (SELECT generate_series(1, 200000)) s(k);
\set VERBOSITY default
RESET temp_file_limit;
SELECT count(*) AS files_left FROM pg_ls_tmpdir() WHERE name ~ (pg_backend_pid() || '.bloomfilter');

DROP TABLE numbers;
