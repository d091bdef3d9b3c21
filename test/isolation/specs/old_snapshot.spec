# A snapshot older than the index can see rows that the build left out.

setup
{
    CREATE TABLE keys (k int);
    INSERT INTO keys VALUES (1), (2);
}
teardown { DROP TABLE keys; }

session reader
step start { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step look
{
    SELECT bf_index_contains('keys_bf', 1) AS one, bf_index_contains('keys_bf', 2) AS two,
           bf_index_contains('keys_bf', 9) AS never,
           (SELECT count(*) FROM keys WHERE k = 1) AS ones, (SELECT count(*) FROM keys WHERE k = 2) AS twos;
}
step finish { COMMIT; }

session owner
step change { UPDATE keys SET k = 3 WHERE k = 1; DELETE FROM keys WHERE k = 2; }
step build { CREATE INDEX keys_bf ON keys USING bloomfilter (k); }
step rebuild { REINDEX INDEX keys_bf; }
step rewrite { VACUUM FULL keys; }

permutation start change build look finish
permutation build start change rebuild look finish
permutation build start change rewrite look finish
