\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- A bloommap tests the rows of a page itself, and gives just those that match.
CREATE TABLE spans (id int, big bigint, code text, amount numeric, tags int[], doc jsonb, rare int, note int) WITH (fillfactor = 80, autovacuum_enabled = off);
INSERT INTO spans SELECT i, i / 3, 'c' || i, i / 2.0, ARRAY[i, -i], jsonb_build_object('k' || i, i), nullif(i % 1000, 7) FROM generate_series(1, 6000) i;
CREATE INDEX spans_map ON spans USING bloommap (id, big, code, amount, tags, doc, rare);
INSERT INTO spans DEFAULT VALUES;
VACUUM ANALYZE spans;

-- Long lists, constant or not, with NULLs, repeats, absent keys and other types.
CREATE TEMP TABLE list AS SELECT nullif(i % 500 * 13, 26) AS k FROM generate_series(1, 1500) i;
SELECT condition, l.rows FROM (VALUES
    ('id = ANY (ARRAY(SELECT k FROM list))'), ('id = ANY (ARRAY(SELECT k::int2 FROM list))'),
    ('id = ANY (ARRAY(SELECT k + k % 2 * 4294967296 FROM list))'), ('big = ANY (ARRAY(SELECT k FROM list))'),
    ($$code = ANY (ARRAY(SELECT 'c' || k FROM list))$$), ($$code = ANY (ARRAY(SELECT ('c' || k)::name COLLATE "default" FROM list))$$),
    ('amount = ANY (ARRAY(SELECT k * 1.000 FROM list))'), ('tags && ARRAY(SELECT -k FROM list)'),
    ('tags <@ ARRAY(SELECT k FROM list UNION SELECT -k FROM list WHERE k < 100)'), ($$doc ?| ARRAY(SELECT 'k' || k FROM list)$$),
    ($$doc @> ANY (ARRAY(SELECT jsonb_build_object('k' || k, k + k % 2) FROM list WHERE k < 400))$$), ($$doc @> ANY ('{"{\"k1\": 1}", "{}", 1, 2}')$$),
    ('id = ANY (ARRAY(SELECT k FROM list)) AND big = ANY (ARRAY(SELECT k FROM list))'),
    ('id = ANY (ARRAY(SELECT k FROM list)) OR big = ANY (ARRAY(SELECT k FROM list))')) v(condition),
    pg_temp.locate('SELECT id FROM spans WHERE ' || condition) l;

-- NULLs, whether the build or an insert met them.
SELECT condition, l.* FROM (VALUES
    ('rare IS NULL'), ('id IS NULL'), ('tags IS NULL AND doc IS NULL AND code IS NULL'), ('rare IS NULL AND id = 7'), ('rare IS NULL AND id = 3500'),
    ('rare IS NOT NULL AND big = 2'), ('rare IS NULL OR id = 500')) v(condition), pg_temp.locate('SELECT id FROM spans WHERE ' || condition) l;

-- The operand is evaluated once. It is not a constant, so the planner does not try it.
CREATE FUNCTION pg_temp.noisy(k int) RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RAISE NOTICE 'evaluated'; RETURN k; END $$;
SELECT id FROM spans WHERE id = pg_temp.noisy((SELECT 77));
SELECT id FROM spans WHERE id = pg_temp.noisy((SELECT 77)) OR big = 3;

-- A scan stops at the first row that is wanted, even for a crowded key.
SET enable_seqscan = off;
CREATE INDEX spans_note ON spans USING bloommap (note);
SELECT pg_temp.buffers('SELECT FROM spans WHERE note IS NULL LIMIT 1') < 12 AS early, pg_temp.buffers('SELECT FROM spans WHERE note IS NULL') > 100 AS whole;
DROP INDEX spans_note;

-- It counts rows without any column, and cursors can pause and go back.
EXPLAIN (COSTS off) SELECT count(*) FROM spans;
SELECT count(*) FROM spans;
BEGIN;
EXPLAIN (COSTS off) DECLARE c SCROLL CURSOR FOR SELECT id FROM spans WHERE big IN (5, 900);
DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT id FROM spans WHERE big IN (5, 900);
FETCH 2 c;
UPDATE spans SET big = 1 WHERE id IN (17, 2700);
DELETE FROM spans WHERE id = 2701;
FETCH 3 c;
FETCH BACKWARD 2 c;
COMMIT;
FETCH ALL c;
CLOSE c;
RESET enable_seqscan;

-- HOT chains, before and after pruning. From PostgreSQL 16 their versions differ in the keys.
UPDATE spans SET note = 1 WHERE id BETWEEN 100 AND 102;
UPDATE spans SET note = 2 WHERE id = 100;
UPDATE spans SET big = -1 WHERE id = 101;
BEGIN;
UPDATE spans SET big = -2 WHERE id = 102;
ROLLBACK;
CREATE TEMP VIEW chains AS
SELECT k, l.rows FROM unnest('{33,34,-1,-2}'::int[]) k, pg_temp.locate('SELECT id, note FROM spans WHERE big = ' || k) l;
TABLE chains;
VACUUM spans;
TABLE chains;

-- Parallel plans: a shared bitmap, and index scans in the workers.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL enable_material = off;
SET LOCAL enable_memoize = off;
CREATE TABLE sought AS SELECT generate_series(1, 7000, 7) AS k;
ANALYZE sought;
EXPLAIN (COSTS off) SELECT count(*), sum(id) FROM sought JOIN spans ON id = k;
SELECT count(*), sum(id) FROM sought JOIN spans ON id = k UNION ALL SELECT count(*), sum(id) FROM spans WHERE id % 7 = 1;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_indexscan = off;
SELECT format('SELECT count(*), sum(id) FROM spans WHERE id = ANY (%L)', array_agg(k)) AS query FROM sought \gset
SELECT pg_temp.plan(:'query') @? 'strict $.** ? (@."Node Type" == "Bitmap Heap Scan" && @."Parallel Aware" == true)' AS shared_bitmap;
:query;
ROLLBACK;

-- A foreign key's trigger deletes through it.
BEGIN;
CREATE TABLE parents AS SELECT generate_series(-1, 2000)::bigint AS big;
ALTER TABLE parents ADD PRIMARY KEY (big);
ALTER TABLE spans ADD FOREIGN KEY (big) REFERENCES parents ON DELETE CASCADE;
SELECT pg_stat_get_xact_numscans('spans_map'::regclass) AS before \gset
DELETE FROM parents WHERE big IN (33, 50);
SELECT pg_stat_get_xact_numscans('spans_map'::regclass) - :before AS scans, 6000 - count(*) AS deleted FROM spans;
ROLLBACK;

-- Rows that cannot be seen are never read: one that makes the expression fail, and one of another row type.
CREATE TABLE ratios (k int, live bool) WITH (autovacuum_enabled = off);
INSERT INTO ratios VALUES (0, true), (5, true), (0, false), (5, false);
DELETE FROM ratios WHERE k = 0 AND live;
BEGIN;
ALTER TABLE ratios ADD label int;
INSERT INTO ratios VALUES (5, true, 2147483644);
ROLLBACK;
ALTER TABLE ratios ADD label text DEFAULT 'old';
CREATE INDEX CONCURRENTLY ON ratios USING bloommap ((10 / k), label) WHERE live;
SELECT * FROM pg_temp.locate($$SELECT k FROM ratios WHERE live AND 10 / k = 2 AND label = 'old'$$);

-- A row that a policy hides reaches only leakproof operators. A user needs no right to the other columns.
CREATE ROLE regress_map_tenant;
GRANT SELECT (id, code, tags) ON spans TO regress_map_tenant;
CREATE FUNCTION peek(code text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    ASSERT current_user <> 'regress_map_tenant' OR right(code, 1) = '0', 'leaked ' || code;
    RETURN code;
END $$;
CREATE INDEX spans_peek ON spans USING bloommap (id, peek(code));
DROP INDEX spans_map;
CREATE INDEX spans_tags ON spans USING bloommap (tags);
CREATE POLICY tens ON spans USING (right(code, 1) = '0');
ALTER TABLE spans ENABLE ROW LEVEL SECURITY;
SET ROLE regress_map_tenant;
EXPLAIN (COSTS off) SELECT id FROM spans WHERE id IN (10, 11) AND peek(code) = 'c10';
SELECT id FROM spans WHERE id IN (10, 11) AND peek(code) = 'c10';
SELECT pg_temp.picks($$SELECT id FROM spans WHERE tags @> '{11}'$$) AS not_leakproof, pg_temp.try('SELECT id FROM spans WHERE big = 1');
-- The only count that shows is of the hidden rows with that very key, as with a B-tree.
SELECT pg_temp.total(pg_temp.plan('SELECT id FROM spans WHERE id = 11'), 'Rows Removed by Filter') AS removed;
RESET ROLE;

-- A scan evaluates a partial index's predicate, so one that could leak is not used under a policy.
DROP INDEX spans_peek;
CREATE INDEX spans_leaky ON spans USING bloommap (id) WHERE peek(code) <> '';
CREATE INDEX spans_harmless ON spans USING bloommap (id) WHERE code LIKE 'c1%';
\set leaky 'SELECT count(id) FROM spans WHERE id = 11 AND peek(code) <> \'\''
SET enable_seqscan = off;
SELECT pg_temp.picks(:'leaky') AS as_owner;
SET ROLE regress_map_tenant;
SELECT pg_temp.picks(:'leaky'), pg_temp.try(:'leaky'), pg_temp.picks($$SELECT id FROM spans WHERE id = 11 AND code LIKE 'c1%'$$);
RESET ROLE;

-- The same for a function behind a domain, in a partition, and under a security barrier.
DROP INDEX spans_leaky, spans_harmless;
CREATE DOMAIN peeked AS text CHECK (peek(VALUE) <> '');
CREATE TABLE parts (id int, code text) PARTITION BY RANGE (id);
CREATE TABLE part PARTITION OF parts DEFAULT;
INSERT INTO parts VALUES (11, 'c10'), (11, 'c11');
CREATE INDEX part_domain ON part USING bloommap (id) WHERE code::peeked <> '';
CREATE POLICY tens ON parts USING (code = 'c10');
ALTER TABLE parts ENABLE ROW LEVEL SECURITY;
CREATE INDEX part_either ON part USING bloommap (id) WHERE peek(code) <> '' OR id = 11;
CREATE VIEW tens WITH (security_barrier) AS SELECT id FROM part WHERE code = 'c10';
GRANT SELECT ON parts, part, tens TO regress_map_tenant;
\set either 'SELECT id FROM part WHERE id = 11'
SET ROLE regress_map_tenant;
SELECT pg_temp.picks($$SELECT id FROM parts WHERE id = 11 AND code::peeked <> ''$$) AS policy,
       pg_temp.picks('SELECT * FROM tens WHERE id = 11') AS barrier, pg_temp.picks(:'either') AS permitted;
RESET ROLE;

-- This query does not name the other alternative, so it says nothing of the rights to that.
REVOKE EXECUTE ON FUNCTION peek FROM PUBLIC;
SET ROLE regress_map_tenant;
:either;
RESET ROLE;
GRANT EXECUTE ON FUNCTION peek TO PUBLIC;
REVOKE SELECT ON part FROM regress_map_tenant;
GRANT SELECT (id) ON part TO regress_map_tenant;
SET ROLE regress_map_tenant;
:either;
RESET ROLE;
RESET enable_seqscan;
DROP VIEW tens;
DROP TABLE parts;
DROP DOMAIN peeked;

ALTER TABLE ratios ADD EXCLUDE USING bloommap (k WITH =);

DROP VIEW chains;
DROP TABLE spans, ratios;
DROP FUNCTION peek;
DROP ROLE regress_map_tenant;
