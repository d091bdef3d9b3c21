# A bloommap asks for no recheck, so a row that changes while we wait for its lock must be tested
# again by the server. An old snapshot must get its own version of a HOT chain.

setup
{
    CREATE TABLE jobs (id int, k int, open bool, note int) WITH (autovacuum_enabled = off);
    INSERT INTO jobs VALUES (1, 7, true, 0), (2, 7, true, 0), (3, 7, true, 0), (4, 8, true, 0);
    CREATE INDEX jobs_map ON jobs USING bloommap (k) WHERE open;
}
teardown { DROP TABLE jobs; }

session reader
setup { SET enable_seqscan = off; SET enable_indexscan = on; }
step by_bitmap { SET enable_indexscan = off; }
step plan { EXPLAIN (COSTS off) SELECT id FROM jobs WHERE k IN (5, 6, 7) AND open; }
step lock { SELECT id, note FROM jobs WHERE k IN (5, 6, 7) AND open FOR UPDATE; }
step update { UPDATE jobs SET note = note + 10 WHERE k = 7 AND open RETURNING id, note; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS taken; }
step read { SELECT id, note FROM jobs WHERE k = 7 AND open ORDER BY id; }
step done { COMMIT; }

session writer
step change
{
    BEGIN;
    UPDATE jobs SET k = 9 WHERE id = 1;
    UPDATE jobs SET open = false WHERE id = 2;
    UPDATE jobs SET note = 1 WHERE id = 3;
    UPDATE jobs SET k = 7 WHERE id = 4;
}
step commit { COMMIT; }

permutation plan change lock commit
permutation change update commit
permutation by_bitmap plan change update commit
permutation snapshot change read commit read done read
