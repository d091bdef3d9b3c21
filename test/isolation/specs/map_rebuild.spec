# From PostgreSQL 16 an update of a bloommap's column can be HOT. A build must still serve
# every snapshot that may use the index, though the server passes it only a chain's last version.

setup
{
    CREATE TABLE moving (k int, other int) WITH (autovacuum_enabled = off);
    INSERT INTO moving VALUES (1, 1);
    CREATE INDEX moving_map ON moving USING bloommap ((k + 0)) WHERE k > 0;
}
teardown { DROP TABLE moving; }

session reader
setup { SET enable_seqscan = off; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS taken; }
step plan { EXPLAIN (COSTS off) SELECT k FROM moving WHERE k + 0 = 1 AND k > 0; }
step old_key { SELECT k FROM moving WHERE k + 0 = 1 AND k > 0; }
step new_key { SELECT k FROM moving WHERE k + 0 = 2 AND k > 0; }
step old_other { SELECT other FROM moving WHERE other = 1; }
step new_other { SELECT other FROM moving WHERE other = 2; }
step done { COMMIT; }

session early
step hold { BEGIN; LOCK moving IN ROW EXCLUSIVE MODE; }
step release { COMMIT; }

session writer
step begin { BEGIN; }
step update { UPDATE moving SET k = 2, other = 2; }
step commit { COMMIT; }

session owner
step reindex { REINDEX INDEX moving_map; }
step create { CREATE INDEX ON moving USING bloommap (other); }
step create_concurrently { CREATE INDEX CONCURRENTLY ON moving USING bloommap (other); }

permutation snapshot update reindex plan old_key new_key done new_key
permutation snapshot update create old_other done new_other

# The update commits after the build's scan, and began before the index took entries.
permutation hold create_concurrently begin update release commit new_other
