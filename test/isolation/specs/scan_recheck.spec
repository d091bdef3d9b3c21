# Under READ COMMITTED a blocked statement rechecks the newest version of a row, with a copy of
# its plan. That copy must neither use the statement's join filter nor spoil it.

setup
{
    CREATE TABLE fact AS SELECT i AS id, i % 100 AS a, 0 AS hits FROM generate_series(1, 3000) i;
    CREATE TABLE dim AS SELECT i AS k, i < 10 AS wanted FROM generate_series(0, 99) i;
    ANALYZE fact, dim;
    CREATE FUNCTION filtered(query text, OUT rows int, OUT filtered bool) LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        rows := (plan -> 0 -> 'Plan' -> 'Actual Rows')::numeric;
        filtered := jsonb_path_exists(plan, 'strict $.**."Rows Removed by Bloom Filter" ? (@ > 2000)');
    END $$;
}
teardown { DROP TABLE fact, dim; DROP FUNCTION filtered; }

session mover
setup { BEGIN; }
# Row 1 still matches, row 2 now has the key of another wanted row, and row 3 that of none.
step move_fact { UPDATE fact SET hits = 10, a = CASE id WHEN 1 THEN 1 WHEN 2 THEN 4 ELSE 50 END WHERE id <= 3; }
# A row and its match both get a key that the filter has never held.
step move_both { UPDATE fact SET a = 500 WHERE id = 1; UPDATE dim SET k = 500 WHERE k = 1; }
step commit { COMMIT; }

session follower
setup { LOAD 'bloomfilter'; SET bloomfilter.enable_join_filter = on; SET enable_nestloop = off; SET enable_mergejoin = off; }
step update { SELECT * FROM filtered('UPDATE fact SET hits = hits + 1 FROM dim WHERE a = k AND wanted RETURNING id'); }
step lock { SELECT * FROM filtered('SELECT FROM fact JOIN dim ON a = k WHERE wanted FOR UPDATE'); }
step lock_by_expression { SELECT * FROM filtered('SELECT FROM fact JOIN dim ON a + 0 = k WHERE wanted FOR UPDATE'); }
step screen { SELECT * FROM filtered('UPDATE fact SET hits = hits + 1 WHERE bf_contains((SELECT bf_agg(k, 10, 1e-9) FROM dim WHERE wanted), a) RETURNING id'); }
step show { SELECT id, a, hits FROM fact WHERE id <= 4 ORDER BY id; }

permutation move_fact update commit show
permutation move_fact lock commit
permutation move_both lock commit
permutation move_both lock_by_expression commit
permutation move_fact screen commit show
