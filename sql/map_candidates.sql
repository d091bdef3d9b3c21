\set ECHO none
\i test/helpers.sql
\set ECHO all
-- bf_map_candidates(): which indexes it offers, how close its estimates are, and who sees them.
SET client_min_messages = warning;
CREATE SCHEMA advised;
SET search_path = advised, public;
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE EXTENSION IF NOT EXISTS citext;
CREATE EXTENSION IF NOT EXISTS btree_gin;
CREATE VIEW offered AS
SELECT * FROM bf_map_candidates() WITH ORDINALITY
WHERE (SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = index) IN ('advised', '"Odd ""schema"""');

-- Runs the command of each candidate, and drops the index again. Sizes are in whole pages, so one page off is close.
CREATE FUNCTION pg_temp.try_all() RETURNS TABLE (index text, method text, close bool) LANGUAGE plpgsql AS $$
DECLARE
    candidate record;
    built regclass;
    bytes bigint;
BEGIN
    FOR candidate IN SELECT * FROM offered o ORDER BY o.index::text COLLATE "C" LOOP
        EXECUTE candidate.command;
        SELECT c.oid INTO STRICT built FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
        WHERE indrelid = candidate.table_name AND amname = 'bloommap';
        bytes := coalesce((SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree(built)), pg_relation_size(built));
        close := abs(candidate.estimated_bytes - bytes) <= greatest(bytes / 4, 8192);
        IF NOT close THEN
            RAISE WARNING '% was estimated at % bytes, and has %', candidate.index, candidate.estimated_bytes, bytes;
        END IF;
        RETURN QUERY SELECT candidate.index::text, candidate.method, close;
        EXECUTE 'DROP INDEX ' || built;
    END LOOP;
END $$;

-- Estimates, for a table of which only a part is read.
CREATE FUNCTION pick(i int, seed int, choices int) RETURNS int LANGUAGE sql IMMUTABLE
AS 'SELECT ((hashint4extended(i, seed) & 2147483647) % choices)::int';
CREATE UNLOGGED TABLE t AS
SELECT md5(i::text)::uuid AS "unique", md5(pick(i, 1, 1500)::text) AS repeated, md5(pick(i, 2, 100)::text) AS common,
       md5((i / 20)::text)::uuid AS clustered, (i / 6000) * 100 + i % 30 AS in_batches,
       md5(floor(60000 ^ (pick(i, 3, 100000) / 100000.0)::float8)::text) AS skewed,
       CASE WHEN pick(i, 4, 20) = 0 THEN md5(i::text) END AS mostly_null, CASE WHEN i > 28500 THEN md5(i::text) END AS late,
       ARRAY[md5(i::text)::uuid, md5(pick(i, 5, 500)::text)::uuid] AS tags,
       jsonb_build_object('id', md5(i::text), 'user', jsonb_build_object('name', 'u' || pick(i, 6, 20000))) AS document,
       'GET /orders/' || md5(i::text) AS line, i
FROM generate_series(1, 30000) i;
-- Without deduplication, each of these is large enough to be offered.
SELECT format('CREATE INDEX t_%s ON t (%1$I) WITH (deduplicate_items = off)', c)
FROM unnest('{unique,repeated,common,clustered,in_batches,skewed,mostly_null,late}'::text[]) c \gexec
CREATE INDEX t_hash ON t USING hash (line);
CREATE INDEX t_two ON t (repeated, "unique") INCLUDE (i);
CREATE INDEX t_expression ON t (upper(line) text_pattern_ops);
CREATE INDEX t_partial ON t (line) WHERE i % 3 = 0;
CREATE INDEX t_tags ON t USING gin (tags);
CREATE INDEX t_document ON t USING gin (document);
CREATE INDEX t_paths ON t USING gin (document jsonb_path_ops);
CREATE INDEX t_trigrams ON t USING gin (line gin_trgm_ops);
CREATE INDEX t_scalar ON t USING gin ("unique");
SELECT * FROM pg_temp.try_all();
CREATE TEMP TABLE found AS TABLE offered;
SELECT index, loses, command FROM found WHERE index::text ~ 'unique|two|expression|partial|hash|tags|document|trigrams|scalar' ORDER BY index::text;
SELECT bool_and(bytes = pg_relation_size(index) AND estimated_bytes <= bytes / 2 AND table_name = 't'::regclass) AS halved,
       array_agg(bytes - estimated_bytes ORDER BY ordinality) = array_agg(bytes - estimated_bytes ORDER BY bytes - estimated_bytes DESC) AS sorted
FROM found;
DROP TABLE t, found;

-- What is left out. Only "kept" is offered.
CREATE DOMAIN moment AS timestamptz;
CREATE TABLE t AS
SELECT md5(i::text) AS k, md5(i::text)::citext AS blind, date '2000-01-01' + i AS day, (timestamptz '2000-01-01' + i * interval '1 s')::moment AS at,
       i::float8 AS f, i::numeric AS n, to_tsvector('simple', md5(i::text)) AS words, i::money AS cash, ARRAY[pick(i, 1, 40), pick(i, 2, 40)] AS few
FROM generate_series(1, 5000) i;
CREATE INDEX kept ON t (k);
ALTER TABLE t ADD PRIMARY KEY (k), ADD UNIQUE (k, n), ADD EXCLUDE USING hash (k WITH =);
CREATE UNIQUE INDEX identity ON t (k);
ALTER TABLE t REPLICA IDENTITY USING INDEX identity;
CREATE INDEX clustered ON t (k);
ALTER TABLE t CLUSTER ON clustered;
SELECT format('CREATE INDEX ON t %s', c)
FROM unnest('{(day),(at),(f),(n),"(k, at)",(blind),(cash),USING gin (words),USING brin (k),USING spgist (k),USING bloommap (k),USING gin (few)}'::text[]) c \gexec
CREATE INDEX invalid ON t (k);
UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'invalid'::regclass;
SELECT index FROM offered;
DROP TABLE t;

-- Awkward names. The commands mean the same under any search_path.
CREATE SCHEMA "Odd ""schema""";
CREATE FUNCTION "Odd ""schema"""."my; fn"(text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN reverse($1); END';
CREATE COLLATION "Odd ""schema"""."by bytes" FROM "C";
CREATE TABLE "Odd ""schema"""."it's %s" (gone int, "select" varchar(40), "Mixed, Case" text COLLATE "POSIX");
ALTER TABLE "Odd ""schema"""."it's %s" DROP gone;
INSERT INTO "Odd ""schema"""."it's %s" SELECT md5(i::text), md5(i::text) FROM generate_series(1, 5000) i;
SET search_path = "Odd ""schema""", advised, public;
CREATE INDEX "a b" ON "it's %s" ("select" COLLATE "by bytes" DESC, "Mixed, Case") WHERE "select" <> 'it''s';
CREATE INDEX "c" ON "it's %s" ("my; fn"("select"), ("select" || '\'));
CREATE MATERIALIZED VIEW "View" AS TABLE "it's %s";
CREATE INDEX "d" ON "View" ("select");
SELECT command FROM offered ORDER BY index::text;
SHOW search_path;
SELECT * FROM pg_temp.try_all();
SET search_path = advised, public;
DROP SCHEMA "Odd ""schema""" CASCADE;

-- A partitioned index is one row, whatever the order of a partition's columns.
CREATE TABLE parts (k text, n int) PARTITION BY RANGE (n);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10000) PARTITION BY HASH (n);
CREATE TABLE low_0 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE low_1 PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE high (n int, k text);
ALTER TABLE parts ATTACH PARTITION high FOR VALUES FROM (10000) TO (30000);
CREATE TABLE empty PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT md5(i::text), i FROM generate_series(1, 20000) i;
CREATE INDEX parts_k ON parts (lower(k));
SELECT index, table_name, bytes = (SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree(index)) AS summed, command FROM offered;
SELECT * FROM pg_temp.try_all();
ALTER TABLE high CLUSTER ON high_lower_idx;
SELECT count(*) FROM offered;
DROP TABLE parts;

-- A caller sees the indexes whose columns they may read.
CREATE ROLE regress_bf_advised;
CREATE ROLE regress_bf_keeper;
CREATE TABLE t AS SELECT md5(i::text) AS open, md5(i::text) AS secret FROM generate_series(1, 5000) i;
CREATE INDEX on_open ON t (open);
CREATE INDEX on_secret ON t (secret);
CREATE INDEX by_secret ON t (open) WHERE secret > '1';
CREATE FUNCTION pg_temp.seen() RETURNS text LANGUAGE sql SET ROLE = regress_bf_advised
AS $$ SELECT string_agg(relname, ' ' ORDER BY relname) FROM bf_map_candidates() JOIN pg_class ON oid = index WHERE relname ~ '^(on|by)_' $$;
GRANT USAGE ON SCHEMA advised TO regress_bf_advised, regress_bf_keeper;
GRANT pg_read_all_stats TO regress_bf_advised;
SELECT pg_temp.seen() AS without_grant;
GRANT SELECT (open) ON t TO regress_bf_advised;
SELECT pg_temp.seen() AS one_column;
GRANT SELECT ON t TO regress_bf_advised;
SELECT pg_temp.seen() AS whole_table;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SELECT pg_temp.seen() AS under_a_policy;
ALTER TABLE t DISABLE ROW LEVEL SECURITY;
REVOKE USAGE ON SCHEMA advised FROM regress_bf_advised;
SELECT pg_temp.seen() AS without_the_schema;

-- An index's expression runs as the table's owner, and if it fails only that index is skipped.
DROP INDEX on_secret, by_secret;
CREATE FUNCTION fickle(text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1; END';
CREATE INDEX on_fickle ON t (fickle(open));
CREATE OR REPLACE FUNCTION fickle(text) RETURNS text LANGUAGE plpgsql IMMUTABLE
AS $$ BEGIN RAISE 'run by % under %', current_user, current_setting('search_path'); END $$;
ALTER TABLE t OWNER TO regress_bf_keeper;
SELECT index FROM offered;
DROP INDEX on_fickle;

-- It writes nothing and keeps no lock.
BEGIN READ ONLY;
SELECT index FROM offered;
SELECT pg_current_xact_id_if_assigned() AS xid, count(*) AS locks FROM pg_locks WHERE relation IN ('t'::regclass, 'on_open'::regclass) AND pid = pg_backend_pid();
COMMIT;

DROP SCHEMA advised CASCADE;
DROP ROLE regress_bf_advised, regress_bf_keeper;
