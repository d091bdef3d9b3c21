# Writers hold nothing until commit, and readers follow their growth.

setup
{
    CREATE TABLE keys (k int);
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    CREATE FUNCTION known(key int) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN RETURN bf_index_contains('keys_bf', key); END $$;
    CREATE FUNCTION screened(query text, OUT checked jsonb, OUT skipped jsonb) LANGUAGE plpgsql AS $$
    DECLARE
        plan jsonb;
    BEGIN
        EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
        checked := jsonb_path_query_first(plan, '$.**."Scans Checked"');
        skipped := jsonb_path_query_first(plan, '$.**."Scans Skipped"');
    END $$;
}
teardown { DROP TABLE keys; DROP FUNCTION known, screened; }

session a
setup { BEGIN; }
step a_grow { INSERT INTO keys SELECT generate_series(1, 50000); }
step a_rollback { ROLLBACK; }

session b
setup { BEGIN; }
step b_grow { INSERT INTO keys SELECT generate_series(40000, 200000); }
step b_commit { COMMIT; }

session reader
setup { BEGIN; }
step ask { SELECT known(200000), (SELECT count(*) FROM keys WHERE k = 200000), * FROM screened('SELECT FROM keys WHERE k = 200000'); }
step check_all { SELECT count(*) AS rows, bool_and(known(k)) AS has_all, (SELECT layers FROM bf_index_info('keys_bf')) FROM keys; }
teardown { COMMIT; }

# The keys that both insert were logged only by the one that rolls back.
permutation ask a_grow b_grow a_rollback b_commit ask check_all
