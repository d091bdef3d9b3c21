# Another session's REVOKE reaches a call site that is already open.

setup
{
    CREATE ROLE regress_bf_asker;
    CREATE TABLE keys (k int);
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    GRANT SELECT ON keys TO regress_bf_asker;
    CREATE FUNCTION known(key int) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN RETURN bf_index_contains('keys_bf', key); END $$;
}
teardown { DROP TABLE keys; DROP FUNCTION known; DROP ROLE regress_bf_asker; }

session asker
setup { BEGIN; SET LOCAL ROLE regress_bf_asker; }
step ask { SELECT known(1); }
teardown { ROLLBACK; }

session owner
step revoke { REVOKE SELECT ON keys FROM regress_bf_asker; }

permutation ask revoke ask
