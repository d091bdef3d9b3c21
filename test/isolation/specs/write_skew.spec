# A skipped scan takes no predicate lock. So under SERIALIZABLE nothing may be skipped, even by a
# plan that was cached at another level, or both of these transactions would commit.

setup
{
    CREATE TABLE claims (k int);
    CREATE INDEX claims_bf ON claims USING bloomfilter (k);
    CREATE FUNCTION screened(query text, OUT checked jsonb, OUT skipped jsonb) LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        checked := jsonb_path_query_first(plan, '$.**."Scans Checked"');
        skipped := jsonb_path_query_first(plan, '$.**."Scans Skipped"');
    END $$;
}
teardown { DROP TABLE claims; DROP FUNCTION screened; }

session a
setup { BEGIN; PREPARE look AS SELECT count(*) FROM claims WHERE k = 2; EXECUTE look; COMMIT; BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_query { EXECUTE look; }
step a_screen { SELECT * FROM screened('EXECUTE look'); }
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

# The plan has the node, which asks again at another level.
permutation a_screen a_commit a_screen b_commit

# Writers alone conflict over nothing, though they share a page.
permutation a_insert b_insert a_commit b_commit
