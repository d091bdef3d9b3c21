\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Rows that a query on the table returns, but that the index never saw.
CREATE TABLE parent (k int);
INSERT INTO parent VALUES (1);
CREATE INDEX parent_bf ON parent USING bloomfilter (k);
DO $$
BEGIN
    -- One call site, which must hear of the child.
    FOR has_child IN 0..1 LOOP
        ASSERT bf_index_contains('parent_bf', 2) = has_child::bool;
        IF has_child = 0 THEN
            CREATE TABLE child () INHERITS (parent);
            INSERT INTO child VALUES (2);
        END IF;
    END LOOP;
END $$;
SELECT bf_index_snapshot('parent_bf');
CREATE INDEX child_bf ON child USING bloomfilter (k);
SELECT bf_index_contains('child_bf', 1) AS parents_key, bf_index_contains('child_bf', 2) AS own_key;
DROP TABLE child;
SELECT bf_index_contains('parent_bf', 2), bf_index_snapshot('parent_bf') @> 1 AS snapshot;

-- A stand-in for the catalog in which Citus lists its tables.
BEGIN;
SET LOCAL allow_system_table_mods = on;
CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass);
INSERT INTO pg_dist_partition VALUES ('pg_class');
SELECT bf_index_contains('parent_bf', 2) AS local;
INSERT INTO pg_dist_partition VALUES ('parent');
SELECT bf_index_contains('parent_bf', 2) AS distributed;
SELECT bf_index_snapshot('parent_bf');
ROLLBACK;
DROP TABLE parent;

-- A concurrent rebuild gives the index another OID, so it is refused while something stores the old one.
CREATE SCHEMA "Odd one";
CREATE TABLE "Odd one".t (k int PRIMARY KEY);
CREATE INDEX "It's" ON "Odd one".t USING bloomfilter (k);
CREATE VIEW "Odd one".named AS SELECT bf_index_contains('"Odd one"."It''s"', 1) AS maybe;
REINDEX INDEX CONCURRENTLY "Odd one"."It's";
\set VERBOSITY terse
REINDEX TABLE CONCURRENTLY "Odd one".t;
SELECT count(*) AS indexes, bool_and(indisvalid) AS valid FROM pg_index WHERE indrelid = '"Odd one".t'::regclass;
REINDEX INDEX CONCURRENTLY "Odd one".t_pkey;
CREATE INDEX CONCURRENTLY other ON "Odd one".t USING bloomfilter (k);
REINDEX INDEX CONCURRENTLY "Odd one".other;
BEGIN;
ALTER INDEX "Odd one"."It's" SET (fpr = 0.1);
CREATE INDEX third ON "Odd one".t USING bloomfilter (k);
COMMIT;
REINDEX INDEX "Odd one"."It's";
TABLE "Odd one".named;
DROP VIEW "Odd one".named;

ALTER TABLE "Odd one".t ADD CONSTRAINT checked CHECK (bf_index_contains('"Odd one"."It''s"', k) IS NOT NULL);
REINDEX INDEX CONCURRENTLY "Odd one"."It's";
ALTER TABLE "Odd one".t DROP CONSTRAINT checked;
CREATE TRIGGER fired BEFORE UPDATE ON "Odd one".t FOR EACH ROW WHEN (bf_index_contains('"Odd one"."It''s"', NEW.k))
EXECUTE FUNCTION suppress_redundant_updates_trigger();
REINDEX INDEX CONCURRENTLY "Odd one"."It's";
DROP TRIGGER fired ON "Odd one".t;

-- The way round that the hint gives.
CREATE VIEW "Odd one".looked_up AS SELECT bf_index_contains('"Odd one"."It''s"'::text::regclass, 1) AS maybe;
REINDEX INDEX CONCURRENTLY "Odd one"."It's";
TABLE "Odd one".looked_up;
DROP VIEW "Odd one".looked_up;
DROP TABLE "Odd one".t;

-- An enum's cast to text cannot be indexed, so the hint must not offer that alone.
\set VERBOSITY default
CREATE TYPE "Odd one".mood AS ENUM ('calm');
CREATE TABLE moods (m "Odd one".mood);
CREATE INDEX ON moods USING bloomfilter (m);
CREATE INDEX ON moods USING bloomfilter ((m IS NULL)) WITH (fpr = 1e-12);
DROP TABLE moods;
DROP TYPE "Odd one".mood;
DROP SCHEMA "Odd one";
