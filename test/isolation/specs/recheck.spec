# Under READ COMMITTED a blocked statement rechecks the newest row version, whose key may be in
# a layer that did not exist when the statement began.

setup
{
    CREATE TABLE pointers (id int PRIMARY KEY, target int);
    CREATE TABLE keys (k int PRIMARY KEY, hits int);
    CREATE INDEX ON keys USING bloomfilter (k);
    INSERT INTO pointers VALUES (1, 1);
    INSERT INTO keys VALUES (1, 0);
}
teardown { DROP TABLE pointers, keys; }

session mover
setup { BEGIN; }
step lock { UPDATE keys SET hits = 10 WHERE k = 1; UPDATE pointers SET target = 1; }
step move
{
    INSERT INTO keys SELECT generate_series(2, 50000), 0;
    UPDATE keys SET k = -1 WHERE k = 1;
    UPDATE pointers SET target = -1;
}
step commit { COMMIT; }

session follower
setup { SET enable_hashjoin = off; SET enable_mergejoin = off; BEGIN; }
step update { UPDATE keys SET hits = hits + 1 WHERE k IN (1, -1) RETURNING *; }
step join { SELECT k, hits FROM pointers JOIN keys ON k = target WHERE id = 1 FOR UPDATE; }
step delete { DELETE FROM keys WHERE k = 1 RETURNING *; }
step screened { SELECT pg_stat_get_xact_numscans('keys_k_idx'::regclass) AS probes; }
teardown { COMMIT; }

permutation lock update move commit screened
permutation lock join move commit screened
permutation lock delete move commit screened
