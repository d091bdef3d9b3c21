# Rows written in each phase of a concurrent build reach the index.

setup
{
    CREATE TABLE keys (id int, k int);
    INSERT INTO keys SELECT i, i FROM generate_series(1, 10) i;
}
teardown { DROP TABLE keys; }

session first
step first_write { BEGIN; INSERT INTO keys VALUES (11, 11); UPDATE keys SET k = -1 WHERE id = 1; }
step first_commit { COMMIT; }

session second
step second_write { BEGIN; INSERT INTO keys VALUES (12, 12); UPDATE keys SET k = -2 WHERE id = 2; }
step second_commit { COMMIT; }
step ask { SELECT bf_index_contains('keys_bf', 1); }

session owner
step build { CREATE INDEX CONCURRENTLY keys_bf ON keys USING bloomfilter (k); }
step rebuild { REINDEX INDEX CONCURRENTLY keys_bf; }
step check_all { SELECT count(*) AS rows, bool_and(bf_index_contains('keys_bf', k)) AS has_all FROM keys; }
step find_all
{
    BEGIN;
    CREATE TEMP TABLE before ON COMMIT DROP AS SELECT pg_stat_get_xact_numscans('keys_bf'::regclass) AS probes;
    SELECT count((SELECT k FROM keys WHERE k = wanted.k)) AS found FROM keys wanted;
    SELECT pg_stat_get_xact_numscans('keys_bf'::regclass) - probes AS screened FROM before;
    COMMIT;
}

permutation first_write build ask second_write first_commit second_commit check_all find_all
permutation build first_write rebuild ask second_write first_commit second_commit check_all find_all
