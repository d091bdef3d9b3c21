# Under READ COMMITTED a blocked statement rechecks the newest row version, against a filter that
# the planner has moved into an InitPlan.

setup
{
    CREATE TABLE rechecked (id int, k int);
    INSERT INTO rechecked VALUES (1, 1), (2, 2), (3, 3);
    CREATE FUNCTION small_numbers() RETURNS bloomfilter IMMUTABLE LANGUAGE sql
    RETURN bf_add_all(bf_create(5000), ARRAY[1, 2, 3, 4]);
}
teardown { DROP TABLE rechecked; DROP FUNCTION small_numbers; }

session mover
setup { BEGIN; }
step move { UPDATE rechecked SET k = k + 2; }
step commit { COMMIT; }

session follower
setup
{
    SET plan_cache_mode = force_generic_plan;
    PREPARE lock (text) AS SELECT * FROM rechecked WHERE $1::bloomfilter @> k FOR UPDATE;
}
step update { UPDATE rechecked SET id = -id WHERE small_numbers() @> k RETURNING *, small_numbers() @> (k + 1) AS next; }
step lock { EXECUTE lock (small_numbers()::text); }
teardown { DEALLOCATE lock; }

permutation move update commit
permutation move lock commit
