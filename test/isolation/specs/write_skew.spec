# A skipped scan takes no predicate lock. So under SERIALIZABLE nothing may be skipped, even by a
# plan that was cached at another level, or both of these transactions would commit.

setup
{
    CREATE TABLE claims (k int);
    CREATE INDEX claims_bf ON claims USING bloomfilter (k);
}
teardown { DROP TABLE claims; }

session a
setup { BEGIN; PREPARE look AS SELECT count(*) FROM claims WHERE k = 2; EXECUTE look; COMMIT; BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_query { EXECUTE look; }
step a_ask { SELECT CASE WHEN bf_index_contains('claims_bf', 2) THEN (SELECT count(*) FROM claims WHERE k = 2) END AS count; }
step a_insert { INSERT INTO claims VALUES (1); }
step a_commit { COMMIT; }
teardown { DEALLOCATE look; }

session b
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_query { SELECT count(*) FROM claims WHERE k = 1; }
step b_insert { INSERT INTO claims VALUES (2); }
step b_commit { COMMIT; }

permutation a_query b_query a_insert b_insert a_commit b_commit
permutation a_ask b_query a_insert b_insert a_commit b_commit

# Writers alone conflict over nothing, though they share a page.
permutation a_insert b_insert a_commit b_commit
