# Under SERIALIZABLE a look-up in a bloommap conflicts with a later insert, though it read no
# heap page. And it gives no page that VACUUM has cut off, which the server would try to read.

setup
{
    CREATE TABLE claims (k int, pad text) WITH (autovacuum_enabled = off);
    CREATE INDEX ON claims USING bloommap (k);
    INSERT INTO claims SELECT i, repeat('x', 1000) FROM generate_series(100, 800) i;
}
teardown { DROP TABLE claims; }

session a
setup { SET enable_seqscan = off; }
step a_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_plan { EXPLAIN (COSTS off) SELECT k FROM claims WHERE k = 2; }
step a_query { SELECT k FROM claims WHERE k = 2; }
step a_far { SELECT k FROM claims WHERE k IN (100, 800); }
step a_insert { INSERT INTO claims VALUES (1); }
step a_commit { COMMIT; }

session b
setup { SET enable_seqscan = off; }
step b_begin { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_query { SELECT k FROM claims WHERE k = 1; }
step b_insert { INSERT INTO claims VALUES (2); }
step b_commit { COMMIT; }
step b_delete { DELETE FROM claims WHERE k = ANY (ARRAY(SELECT generate_series(105, 800))); }
step b_vacuum { VACUUM claims; }
step b_size { SELECT pg_relation_size('claims'); }

permutation a_plan a_begin b_begin a_query b_query a_insert b_insert a_commit b_commit

# Here b meets a's row on the page, since its lock came too late for a to see.
permutation a_begin b_begin a_query a_insert b_query b_insert a_commit b_commit

# Writers alone conflict over nothing.
permutation a_begin b_begin a_insert b_insert a_commit b_commit

permutation b_delete b_vacuum b_size a_begin a_far a_commit
