DO $$
DECLARE
    plan text;
BEGIN
    ASSERT current_setting('server_version_num')::int / 10000 = 18;
    ASSERT (SELECT count(*) = 6 FROM filters WHERE f = (SELECT bf_agg(k, 50000, 0.01, kind) FROM t)), 'a stored filter changed';
    ASSERT bf_index_snapshot('t_bf') = (TABLE snapshot), 'the index changed';
    INSERT INTO t SELECT generate_series(50001, 200000);
    ASSERT (SELECT bool_and(bf_index_contains('t_bf', k)) FROM t), 'a key was lost';
    EXECUTE $q$EXPLAIN (ANALYZE, FORMAT YAML) SELECT * FROM t WHERE k = 'absent'$q$ INTO plan;
    ASSERT plan ~ 'Scans Skipped: 1', 'no scan was skipped';
END $$;
