# A cached plan can still name the index that REINDEX CONCURRENTLY has dropped.

setup
{
    CREATE SCHEMA aside;
    CREATE TABLE keys AS SELECT 1 AS k;
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    CREATE FUNCTION known(key int) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN RETURN bf_index_contains('keys_bf', key); END $$;
    CREATE FUNCTION both_known(a int, b int) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN RETURN bf_index_contains('keys_bf', a) AND bf_index_contains('keys_bf', b); END $$;
}
teardown { DROP VIEW IF EXISTS aside.named; DROP SCHEMA aside; DROP TABLE keys; DROP FUNCTION known, both_known; }

session asker
step present { SELECT known(1); }
step absent { SELECT known(2); }
step twice { SELECT both_known(1, 1); }
step begin { BEGIN; }
step write { INSERT INTO keys VALUES (3); }
step name { CREATE VIEW aside.named AS SELECT bf_index_contains('keys_bf', 3); }
step commit { COMMIT; }
step use { TABLE aside.named; }

session owner
step rebuild { REINDEX INDEX CONCURRENTLY keys_bf; }

permutation present begin rebuild present absent commit
permutation twice begin rebuild twice commit

# A view that comes to name it once the rebuild has begun stops that too.
permutation begin write rebuild name commit use
