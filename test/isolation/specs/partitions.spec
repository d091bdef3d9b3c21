# Partitions that come and go between a probe and the query that follows it.

setup
{
    CREATE TABLE keys (k int) PARTITION BY LIST (k);
    CREATE INDEX keys_bf ON keys USING bloomfilter (k);
    CREATE TABLE fickle PARTITION OF keys FOR VALUES IN (1);
    INSERT INTO keys VALUES (1);
    CREATE FUNCTION ask_later() RETURNS bool LANGUAGE plpgsql STABLE AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock_shared(1);
        RETURN bf_index_contains('keys_bf', 1);
    END $$;
}
teardown { DROP TABLE IF EXISTS keys, fickle; DROP FUNCTION ask_later; }

session reader
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step committed { BEGIN; }
step ask { SELECT bf_index_contains('keys_bf', 1) AS one, bf_index_contains('keys_bf', 2) AS never; }
step ask_later { SELECT ask_later(); }
step query { SELECT count(*) FROM keys WHERE k = 1; }
step finish { COMMIT; }

session owner
step detach { ALTER TABLE keys DETACH PARTITION fickle CONCURRENTLY; }
step attach { ALTER TABLE keys ATTACH PARTITION fickle FOR VALUES IN (1); }
step hold { SELECT pg_advisory_lock(1); }
step release { SELECT pg_advisory_unlock(1); }

permutation detach repeatable ask attach query finish
permutation detach committed ask attach ask query finish

# A partition that is on its way out is still asked.
permutation committed query detach ask finish

# A statement's snapshot still has the partition that has left.
permutation hold ask_later detach release
