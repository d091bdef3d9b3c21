# Under SERIALIZABLE a row that a filter drops has still been read.

setup
{
    CREATE TABLE fact AS SELECT i AS id, i % 100 AS a FROM generate_series(1, 3000) i;
    CREATE TABLE dim AS SELECT generate_series(0, 9) AS k;
    CREATE TABLE totals (n bigint);
    ANALYZE fact, dim;
    CREATE FUNCTION filtered(query text) RETURNS bool LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        RETURN jsonb_path_exists(plan, 'strict $.**."Rows Removed by Bloom Filter" ? (@ > 2000)');
    END $$;
}
teardown { DROP TABLE fact, dim, totals; DROP FUNCTION filtered; }

session counter
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; LOAD 'bloomfilter'; SET bloomfilter.enable_join_filter = on; }
step join { SELECT filtered('INSERT INTO totals SELECT count(*) FROM fact JOIN dim ON a = k'); }
step screen { SELECT filtered('INSERT INTO totals SELECT count(*) FROM fact WHERE bf_contains((SELECT bf_agg(k) FROM dim), a)'); }
step commit_count { COMMIT; }

session mover
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step move { UPDATE fact SET a = 1 WHERE id = 1550 AND NOT EXISTS (SELECT FROM totals); }
step commit_move { COMMIT; }

permutation join move commit_count commit_move
permutation move join commit_count commit_move
permutation screen move commit_count commit_move
permutation move screen commit_count commit_move
