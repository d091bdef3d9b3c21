# A cached plan can still name the index that REINDEX CONCURRENTLY has dropped.

setup
{
    CREATE TABLE keys AS SELECT 1 AS k;
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    CREATE FUNCTION known(key int) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN RETURN bf_index_contains('keys_bf', key); END $$;
}
teardown { DROP TABLE keys; DROP FUNCTION known; }

session asker
step present { SELECT known(1); }
step absent { SELECT known(2); }
step begin { BEGIN; }
step commit { COMMIT; }

session owner
step rebuild { REINDEX INDEX CONCURRENTLY keys_bf; }

permutation present begin rebuild present absent commit
