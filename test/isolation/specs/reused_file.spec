# ALTER COLUMN TYPE can give an index a new catalog row and keep its file. That file lacks the old
# version of a HOT update, which a snapshot of the altering transaction may still see.

setup
{
    CREATE TABLE keys (k varchar(9));
    INSERT INTO keys VALUES ('old');
}
teardown { DROP TABLE keys; }

session reader
step start { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step own_build { CREATE INDEX keys_bf ON keys USING bloomfilter (k); }
step widen { ALTER TABLE keys ALTER k TYPE varchar(20); }
step look
{
    SELECT bf_index_contains('keys_bf', 'old') AS old, bf_index_contains('keys_bf', 'never') AS never,
           (SELECT count(*) FROM keys WHERE k = 'old') AS rows;
}
step finish { COMMIT; }

session owner
step change { UPDATE keys SET k = 'new'; }
step build { CREATE INDEX keys_bf ON keys USING bloomfilter (k); }

permutation start change build widen look finish
permutation start change own_build widen look finish

# With nothing left out, the transaction's own file still answers.
permutation start own_build widen look finish
