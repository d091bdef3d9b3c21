-- Building filters, and probing stored ones.
SET bench.area = 'type';
CREATE TABLE id_filter AS SELECT bf_agg(k, 1000000) AS f FROM ids;
CREATE TABLE email_filter AS SELECT bf_agg(k, 1000000) AS f FROM emails;
CREATE TABLE large_filter AS SELECT bf_agg(k, 48400000) AS f FROM ids;
VACUUM ANALYZE id_filter, email_filter, large_filter;

CREATE TABLE many_ids AS SELECT k FROM ten_million LIMIT 5000000;
CREATE TABLE many_emails AS SELECT 'user' || abs(k % 10000000000) || '@example.com' AS k FROM many_ids;
VACUUM (FREEZE, ANALYZE) many_ids, many_emails;
CHECKPOINT;
SELECT format('CALL duel(%L, ''`count(k)`'', %L, %L, %L, rounds => 5)', format('`%s`, 5 million %s%s', call, keys, plan), goal,
              format('%sSELECT %s IS NULL FROM %s', setting, replace(call, ', n', ', 5000000'), source), format('%sSELECT count(k) FROM %s', setting, source))
FROM (VALUES (1, 'bf_agg(k)', '`bigint`', 'many_ids', 'at most 1.6'), (2, 'bf_agg(k)', 'e-mails', 'many_emails', 'at most 1.7'),
             (3, 'bf_agg(k, n)', '`bigint`', 'many_ids', 'at most 1.25')) w(n, call, keys, source, goal),
     (VALUES ('', ''), (', one process', 'SET LOCAL max_parallel_workers_per_gather = 0; ')) p(plan, setting)
ORDER BY n, plan \gexec

CALL duel('`bf_agg(k, n)`, a million e-mails', '`count(k)`', 'at most 1.5', 'SELECT bf_agg(k, 1000000) IS NULL FROM emails', 'SELECT count(k) FROM emails', rounds => 15);

CALL duel('a million probes of a stored filter, `bigint`', 'the scan with `k % 128 = 0`', 'at most 1.4',
          'SELECT count(*) FROM absent_ids WHERE (SELECT f FROM id_filter) @> k', 'SELECT count(*) FROM absent_ids WHERE k % 128 = 0', rounds => 15);
CALL duel('the same, e-mails', 'the scan with `k = ''x''`', 'at most 1.5',
          'SELECT count(*) FROM absent_emails WHERE (SELECT f FROM email_filter) @> k', $$SELECT count(*) FROM absent_emails WHERE k = 'x'$$, rounds => 15);
\set exact 'SELECT count(*) FROM absent_ids a WHERE EXISTS (SELECT FROM ids WHERE k = a.k)'
CALL duel('screen a million absent keys, check the survivors', 'the planner''s semi-join', 'at least 3',
          :'exact' || ' AND (SELECT f FROM id_filter) @> k', :'exact', rounds => 7);

\set misses '(SELECT misses FROM samples)'
SELECT each_key(:'misses', 'answer := EXISTS (SELECT FROM ids WHERE k = key)') AS btree_loop,
       each_key(:'misses', 'SELECT bf_contains(f, key) INTO answer FROM id_filter') AS stored_loop \gset
CALL duel('`SELECT bf_contains(f, k) FROM filters` in a PL/pgSQL loop', 'a B-tree `EXISTS`', 'at most 1.25',
          :'stored_loop', :'btree_loop', 100000, rounds => 7);
CALL duel('the same with a 60 MB filter', 'the 1.2 MB filter', 'at most 1.5',
          replace(:'stored_loop', 'id_filter', 'large_filter'), :'stored_loop', 100000, rounds => 7);

-- Nothing is remembered from one transaction to the next.
DO $$
DECLARE
    key bigint;
    answer bool;
    start bigint;
    btree float8[];
    small float8[];
    large float8[];
    times float8[] := array_fill(0, '{7,3}');
BEGIN
    FOR round IN 1..7 LOOP
        FOR way IN 1..3 LOOP
            FOREACH key IN ARRAY (SELECT misses[:20000] FROM samples) LOOP
                COMMIT;
                start := nanoseconds();
                IF way = 1 THEN answer := EXISTS (SELECT FROM ids WHERE k = key);
                ELSIF way = 2 THEN SELECT bf_contains(f, key) INTO answer FROM id_filter;
                ELSE SELECT bf_contains(f, key) INTO answer FROM large_filter;
                END IF;
                times[round][way] := (nanoseconds() - start)::float8 / 2e7 + times[round][way];
            END LOOP;
        END LOOP;
        btree[round] := times[round][1];
        small[round] := times[round][2];
        large[round] := times[round][3];
    END LOOP;
    CALL record_median('that `SELECT` as the only one of its transaction', 'a B-tree `EXISTS`', 'at most 1.25', 'µs', small, btree);
    CALL record_median('the same with a 60 MB filter', 'the 1.2 MB filter', 'at most 1.5', 'µs', large, small);
END $$;

CALL duel('a turn of `IF NOT bf_contains ... bf_add`', 'a B-tree `EXISTS`', 'at most 0.1',
          each_key(:'misses', 'IF NOT bf_contains(f, key) THEN f := bf_add(f, key); END IF', 'f bloomfilter := bf_create(1000000);'),
          :'btree_loop', 100000, rounds => 7);
CALL duel('the same with a `bloomfilter(bigint)` variable', 'a B-tree `EXISTS`', 'at most 0.1',
          each_key(:'misses', 'IF NOT bf_contains(f, key) THEN f := bf_add(f, key); END IF', 'f bloomfilter(bigint) := bf_create(1000000);'),
          :'btree_loop', 100000, rounds => 7);
SELECT length(f::bytea) AS size FROM id_filter \gset
CALL record('size', 'the textbook size', 'at most 1.05', 'kB', :size / 1e3, 1198.133);

-- A new connection, for its peak of memory. The server's JIT library is loaded first, so as not to count.
\connect
SET bench.area = 'type';
\set peak 'SELECT substring(pg_read_file(''/proc/self/status'') FROM ''VmPeak:\\s*(\\d+)'')::float8 * 1024 / 1e6'
SELECT pg_jit_available() \gset
:peak AS before \gset
SELECT bf_agg(k) IS NULL AS unused FROM (SELECT generate_series(1, 60000000)) s(k) \gset
:peak AS after \gset
CALL record('peak memory of `bf_agg(k)` for 60 million keys, whose filter is 74 MB', NULL, 'at most 300', 'MB', :after - :before, 1);
