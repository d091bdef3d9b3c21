-- The ways to get a filter into a query.
SET bench.area = 'passing';
CREATE TABLE pair AS
SELECT (SELECT bf_agg(k, 1000000) FROM ids WHERE k % 4 = 0) AS a, (SELECT bf_agg(k, 1000000) FROM ids WHERE k % 4 <> 0) AS b,
       (SELECT hits[:10] || misses[:990] FROM samples) AS keys;
VACUUM ANALYZE pair;

\set subselect 'computed once in a subselect'
CALL duel('`JOIN ... ON (a \| b) @> k`, a million rows', :'subselect', 'at most 3',
          'SELECT count(*) FROM pair JOIN absent_ids ON (a | b) @> k',
          'SELECT count(*) FROM absent_ids WHERE (SELECT a | b FROM pair) @> k', rounds => 9);
CALL duel('the same query', '`JOIN ... ON f @> k`, with the union stored', 'at most 3',
          'SELECT count(*) FROM pair JOIN absent_ids ON (a | b) @> k', 'SELECT count(*) FROM id_filter JOIN absent_ids ON f @> k', rounds => 9);
CALL duel('`JOIN ... ON k = ANY (bf_screen(a, keys))`, 1,000 keys', :'subselect', 'at most 3',
          'SELECT count(*) FROM pair JOIN absent_ids ON k = ANY (bf_screen(a, keys))',
          'SELECT count(*) FROM absent_ids WHERE k = ANY ((SELECT bf_screen(a, keys) FROM pair)::bigint[])', rounds => 9);

-- The same number of probes, each of the next filter.
CREATE FUNCTION cycle_over(filters text, count int) RETURNS text LANGUAGE sql AS $f$
    SELECT format('SELECT count(*) FROM generate_series(1, %s) k, LATERAL (SELECT FROM %I WHERE i <= %s AND f @> k OFFSET 0) s',
                  200000 / count, filters, count)
$f$;
CREATE TABLE small_filters AS SELECT i, bf_add(bf_create(2400), i) AS f FROM generate_series(1, 2000) i;
CREATE TABLE medium_filters AS SELECT i, bf_add(bf_create(5000), i) AS f FROM generate_series(1, 2000) i;
CREATE TABLE larger_filters AS SELECT i, bf_add(bf_create(20000), i) AS f FROM generate_series(1, 2000) i;
VACUUM ANALYZE small_filters, medium_filters, larger_filters;
CALL duel('probes that cycle over 2,000 stored filters of 3 kB', 'as many over 1,000', 'at most 1.5',
          cycle_over('small_filters', 2000), cycle_over('small_filters', 1000), 200000, rounds => 9);
CALL duel('the same, 6 kB: only the 1,000 fit the cache', 'as many over 1,000', 'at most 2.5',
          cycle_over('medium_filters', 2000), cycle_over('medium_filters', 1000), 200000, rounds => 5);
CALL duel('the same, 6 kB, `work_mem` 16 MB', 'as many over 1,000', 'at most 1.5',
          'SET LOCAL work_mem = ''16MB''; ' || cycle_over('medium_filters', 2000),
          'SET LOCAL work_mem = ''16MB''; ' || cycle_over('medium_filters', 1000), 200000, rounds => 5);
CALL duel('the same, 25 kB: neither fit', 'as many over 1,000', 'at most 1.5',
          cycle_over('larger_filters', 2000), cycle_over('larger_filters', 1000), 200000, rounds => 5);

-- The filter's bytes as a parameter. Both sides fetch them.
CREATE TABLE few_ids AS SELECT k FROM absent_ids LIMIT 100000;
VACUUM ANALYZE few_ids;
CREATE FUNCTION with_bytes(mode text, relation text, filter text) RETURNS text LANGUAGE sql AS $f$
    SELECT format('SET LOCAL plan_cache_mode = %s; DO $$ DECLARE bytes bytea := (SELECT f::bytea || '''' FROM id_filter);
                   BEGIN PERFORM count(*) FROM %I WHERE %s @> k; END $$', mode, relation, filter)
$f$;
\set subselect '`(SELECT $1::bloomfilter)`'
CALL duel('`$1::bloomfilter @> k`, 100,000 rows, a generic plan', :'subselect', 'at most 1.25',
          with_bytes('force_generic_plan', 'few_ids', 'bytes::bloomfilter'),
          with_bytes('force_generic_plan', 'few_ids', '(SELECT bytes::bloomfilter)'), rounds => 15);
CALL duel('the same, a million rows in parallel, a custom plan', 'a stored filter in a subselect', 'at most 1.25',
          with_bytes('force_custom_plan', 'absent_ids', 'bytes::bloomfilter'),
          with_bytes('force_custom_plan', 'absent_ids', '(SELECT f FROM id_filter)'), rounds => 15);

\set looked_up 'answer := EXISTS (SELECT FROM ids WHERE k = key AND v @> k)'
SELECT each_key('(SELECT hits[:500] FROM samples)', :'looked_up', 'v bloomfilter := bf_add((TABLE id_filter), 0);') AS loop \gset
CALL duel('a one-row query that names a variable, custom plans', 'a generic plan', 'at most',
          'SET LOCAL plan_cache_mode = force_custom_plan; ' || :'loop', 'SET LOCAL plan_cache_mode = force_generic_plan; ' || :'loop',
          500, rounds => 5);

-- A new connection, for its peak of memory.
CREATE TABLE partitioned (k bigint) PARTITION BY HASH (k);
SELECT format('CREATE TABLE partition_%s PARTITION OF partitioned FOR VALUES WITH (MODULUS 32, REMAINDER %1$s)', i)
FROM generate_series(0, 31) i \gexec
INSERT INTO partitioned TABLE absent_ids;
VACUUM ANALYZE partitioned;
\connect
SET bench.area = 'passing';
\set peak 'SELECT substring(pg_read_file(''/proc/self/status'') FROM ''VmPeak:\\s*(\\d+)'')::float8 * 1024 / 1e6'
:peak AS before \gset
DO $$
DECLARE
    f bloomfilter := bf_add(bf_create(10000000), 1);
BEGIN
    PERFORM count(*) FROM partitioned WHERE f @> k;
END $$;
:peak AS after \gset
CALL record('peak memory for a 12 MB variable and a query over 32 partitions', NULL, 'at most 120', 'MB', :after - :before, 1);
