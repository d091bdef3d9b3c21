# REINDEX TABLE locks one index after another. A reader must not hold the filter while it waits
# for the B-tree, or the two deadlock.

setup
{
    CREATE TABLE keys (k int PRIMARY KEY);
    INSERT INTO keys VALUES (1);
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    CREATE FUNCTION look() RETURNS bool LANGUAGE plpgsql AS $$
    DECLARE
        probes bigint := pg_stat_get_xact_numscans('keys_bf'::regclass);
        found bool := EXISTS (SELECT FROM keys WHERE k = 1);
    BEGIN
        ASSERT pg_stat_get_xact_numscans('keys_bf'::regclass) = probes + 1, 'the scan was not screened';
        RETURN found;
    END $$;
}
teardown { DROP TABLE keys; DROP FUNCTION look; }

session reader
setup { SET enable_seqscan = off; }
step query { SELECT look(); }
step prepare { PREPARE cached AS SELECT count(*) FROM keys WHERE k = 2; EXECUTE cached; }
step cached { EXECUTE cached; DEALLOCATE cached; }
step ask_first { SELECT bf_index_contains('keys_bf', 1) AND look() AS found; }

session owner
step btree { BEGIN; REINDEX INDEX keys_pkey; }
step filter { REINDEX INDEX keys_bf; }
step begin { BEGIN; }
step commit { COMMIT; }

permutation query btree query filter commit
permutation query btree ask_first filter commit

# A cached plan does not wait for the filter.
permutation prepare begin filter cached commit
