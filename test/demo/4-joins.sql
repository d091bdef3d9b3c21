-- The same join with and without a filter of its inner keys.
\echo
\echo '== Join filters'
\echo Loading 2 million sales of 10,000 products
CREATE UNLOGGED TABLE products AS SELECT i AS product_id, i % 50 AS brand FROM generate_series(1, 10000) i;
CREATE UNLOGGED TABLE sales AS SELECT (hashint4(i) & 1048575) % 10000 + 1 AS product_id, i % 100 AS amount FROM generate_series(1, 2000000) i;
VACUUM ANALYZE products, sales;

\set join 'SELECT sum(amount) FROM sales JOIN products USING (product_id) WHERE brand = 7'
\echo
\echo '  SET bloomfilter.enable_join_filter = on;'
\echo ' ' :join;
\echo

-- Any call loads the library, as LOAD would for a superuser.
SELECT bf_create(1) IS NOT NULL AS loaded \gset
SET max_parallel_workers_per_gather = 0;
SELECT min(result) AS plain_sum, min(ms) AS plain_ms FROM (SELECT * FROM timed(:'join') UNION ALL SELECT * FROM timed(:'join')) runs \gset
SET bloomfilter.enable_join_filter = on;
SELECT min(result) AS filtered_sum, min(ms) AS filtered_ms FROM (SELECT * FROM timed(:'join') UNION ALL SELECT * FROM timed(:'join')) runs \gset

\pset format unaligned
\pset tuples_only on
EXPLAIN (ANALYZE, COSTS off, TIMING off, SUMMARY off, BUFFERS off) :join;
\echo
SELECT format('%-34s %s', label, figure) FROM (VALUES
    ('The sum', format('%s with the filter, %s without', :filtered_sum, :plain_sum)),
    ('Joining with the filter', :filtered_ms || ' ms'),
    ('Joining without it', :plain_ms || ' ms')) v(label, figure);
