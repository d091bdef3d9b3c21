# A snapshot older than the index can see rows that the build left out.

setup
{
    CREATE TABLE keys (k int);
    INSERT INTO keys VALUES (1), (2);
    CREATE FUNCTION screened(query text, OUT checked jsonb, OUT skipped jsonb) LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        checked := jsonb_path_query_first(plan, '$.**."Scans Checked"');
        skipped := jsonb_path_query_first(plan, '$.**."Scans Skipped"');
    END $$;
}
teardown { DROP TABLE keys; DROP FUNCTION screened; }

session reader
step start { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step look
{
    SELECT bf_index_contains('keys_bf', 1) AS one, bf_index_contains('keys_bf', 2) AS two,
           bf_index_contains('keys_bf', 9) AS never,
           (SELECT count(*) FROM keys WHERE k = 1) AS ones, (SELECT count(*) FROM keys WHERE k = 2) AS twos;
}
step screen { SELECT * FROM screened('SELECT FROM keys WHERE k = 9'); }
step finish { COMMIT; }

session owner
step change { UPDATE keys SET k = 3 WHERE k = 1; DELETE FROM keys WHERE k = 2; }
step delete { DELETE FROM keys WHERE k = 2; }
step build { CREATE INDEX keys_bf ON keys USING bloomfilter (k); }
step rebuild { REINDEX INDEX keys_bf; }
step rewrite { VACUUM FULL keys; }

# After a HOT update the planner itself leaves the index out. After a deletion it is for the node to do.
permutation start change build look screen finish screen
permutation start delete build look screen finish screen

permutation build start change rebuild look screen finish screen
permutation build start change rewrite look screen finish screen
