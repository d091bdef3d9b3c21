-- This connection loads the library of 1.1 and keeps it. The commands after \! use the new one.
CREATE EXTENSION bloomfilter;
CREATE TABLE mapped AS SELECT generate_series(1, 20000) AS k;
CREATE TABLE filtered AS TABLE mapped;
CREATE INDEX ON mapped USING bloommap (k);
CREATE INDEX filtered_bf ON filtered USING bloomfilter (k);
SELECT bf_create_shared('seen', 'integer', fpr => 1e-9);
SELECT bf_shared_add('seen', 1);
SET enable_seqscan = off;

CREATE FUNCTION fails(statement text) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN false;
EXCEPTION WHEN index_corrupted OR data_corrupted OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN true;
END $$;

\setenv INSTALL :install
\! $INSTALL

-- Until the update, both libraries share the indexes.
\! psql -Xq -c 'DELETE FROM mapped WHERE k % 2 = 0' -c 'DELETE FROM filtered WHERE k % 2 = 0' -c VACUUM
INSERT INTO mapped VALUES (-1);
INSERT INTO filtered VALUES (-1);

\! psql -Xq -c 'ALTER EXTENSION bloomfilter UPDATE' -c VACUUM -c "SELECT bf_shared_add('seen', 2)"
DO $$
BEGIN
    ASSERT (SELECT extversion <> '1.1' FROM pg_extension WHERE extname = 'bloomfilter'), 'the update did not run';
    ASSERT fails('INSERT INTO mapped VALUES (-2)'), 'the old library wrote to a renewed bloommap';
    ASSERT fails('SELECT FROM mapped WHERE k = 1'), 'the old library read a renewed bloommap';
    ASSERT fails('INSERT INTO filtered VALUES (-2)'), 'the old library wrote to a renewed live filter';
    ASSERT fails($q$SELECT bf_index_contains('filtered_bf', 1)$q$), 'the old library read a renewed live filter';
    ASSERT (SELECT count(*) FROM filtered WHERE k = -1) = 1, 'a prescreen lost a row';
    ASSERT fails($q$SELECT bf_shared_contains('seen', 2)$q$), 'the old library read a converted shared filter';
    ASSERT fails($q$SELECT bf_shared_add('seen', 2)$q$), 'the old library added to a converted shared filter';
    ASSERT fails('TABLE seen'), 'the old library dumped a converted shared filter';
END $$;

\connect
SET enable_seqscan = off;
DO $$
BEGIN
    ASSERT (SELECT count(*) FROM mapped WHERE k IN (-1, 1, 2)) = 2, 'the bloommap lost a row';
    ASSERT (SELECT bool_and(bf_index_contains('filtered_bf', k)) FROM filtered), 'the live filter lost a key';
    ASSERT bf_shared_contains_many('seen', ARRAY[1, 2, 3]) = '{t,t,f}', 'the shared filter has other keys';
END $$;
