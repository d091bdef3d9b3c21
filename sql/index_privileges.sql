\set ECHO none
\i test/helpers.sql
\set ECHO all
-- An answer tells about a column's contents, so it takes the right to read that column.
CREATE ROLE regress_bf_reader;
CREATE TABLE secrets (k int, other int, hidden bool);
INSERT INTO secrets VALUES (1, 1, true);
CREATE INDEX plain ON secrets USING bloomfilter (k);
CREATE INDEX computed ON secrets USING bloomfilter ((k + other));
CREATE INDEX partial ON secrets USING bloomfilter (k) WHERE hidden;
CREATE FUNCTION pg_temp.access() RETURNS TABLE (index text, answers text) LANGUAGE sql SET role = regress_bf_reader AS $$
    SELECT i, string_agg(DISTINCT pg_temp.try(format(call, i)), ' / ')
    FROM unnest('{plain,computed,partial}'::text[]) i,
         unnest(ARRAY['SELECT bf_index_contains(%L, 1) IS NOT NULL', 'SELECT true FROM bf_index_info(%L)',
                      'SELECT bf_index_snapshot(%L) IS NOT NULL']) call
    GROUP BY 1 ORDER BY 1
$$;

SELECT * FROM pg_temp.access();
GRANT SELECT (k) ON secrets TO regress_bf_reader;
SELECT * FROM pg_temp.access();
GRANT SELECT (other, hidden) ON secrets TO regress_bf_reader;
SELECT * FROM pg_temp.access();
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
SELECT * FROM pg_temp.access();
ALTER TABLE secrets DISABLE ROW LEVEL SECURITY;

-- One call site, whose caller and grants change within a transaction.
CREATE FUNCTION pg_temp.ask() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RETURN bf_index_contains('plain', 1); END $$;
BEGIN;
SET LOCAL ROLE regress_bf_reader;
SELECT pg_temp.ask();
RESET ROLE;
REVOKE SELECT (k) ON secrets FROM regress_bf_reader;
SELECT pg_temp.ask();
SET LOCAL ROLE regress_bf_reader;
SELECT pg_temp.ask();
ROLLBACK;

-- It cannot be sure under SERIALIZABLE.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT bf_index_contains('plain', 2);
COMMIT;
SELECT bf_index_contains('plain', 2);

DROP TABLE secrets;
DROP ROLE regress_bf_reader;
