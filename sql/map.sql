\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- bloommap: its forms, the statements that use it, and what it refuses.
CREATE TABLE events (id int, account bigint, email varchar(50), open bool, pad text DEFAULT repeat('x', 700));
INSERT INTO events SELECT i, i % 500, 'User' || i || '@x', i % 2 = 0 FROM generate_series(1, 1000) i;
CREATE INDEX events_map ON events USING bloommap (id, account, email);
INSERT INTO events VALUES (1001, NULL, NULL), (NULL, 7000, 'Ann@x');
ANALYZE events;
EXPLAIN (COSTS off) SELECT * FROM events WHERE account = 42 AND email = 'User42@x';
SELECT condition, l.* FROM (VALUES
    ('id = 42'), ('account = 42'), ($$email = 'User42@x'$$), ('id = 42 AND account = 42'), ('id = 42 AND account = 400'), ('id = 7000'),
    ('id = 1001'), ($$account = 7000 AND email = 'Ann@x'$$), ('id = 42::int2'), ('id = 42::int8'), ('id = 4294967338'), ('42 = account'),
    ('id IN (1, 500, 900, 5000, NULL)'), ($$id = ANY ('{{1,500},{900,900}}'::int8[])$$), ('id = ANY ((SELECT NULL::int[])::int[])'),
    ($$id = ANY ((SELECT '{}'::int[])::int[])$$), ('id = (SELECT NULL::int)'), ('id = 1 OR account = 300'),
    ('id IN (1, 501, 700) AND account IN (1, 2)')) v(condition), pg_temp.locate('SELECT * FROM events WHERE ' || condition) l;
SELECT * FROM pg_temp.locate('SELECT * FROM (VALUES (1), (300), (NULL), (-1)) v(k) LEFT JOIN events ON account = k');
SELECT index, fpr, segments, bytes, estimated_entries BETWEEN 2900 AND 3100 AS about_3000, current_fpr < fpr AS holds FROM bf_map_info('events_map');

-- Writing through it, and cursors.
SELECT pg_temp.picks('UPDATE events SET id = -id WHERE id = 5'), pg_temp.picks('DELETE FROM events WHERE account = 6');
UPDATE events SET id = -id WHERE id = 5 RETURNING id;
DELETE FROM events WHERE account = 6 RETURNING id;
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT id FROM events WHERE account = 5 OR id = 900;
INSERT INTO events SELECT i, 5 FROM generate_series(2000, 2100) i;
FETCH ALL c;
FETCH BACKWARD 2 c;
DECLARE d CURSOR FOR SELECT id FROM events WHERE id = -5 FOR UPDATE;
FETCH d;
UPDATE events SET id = 5 WHERE CURRENT OF d;
SELECT * FROM pg_temp.locate('SELECT * FROM events WHERE id = 5');
ROLLBACK;

-- Each look-up counts as a scan.
BEGIN;
SELECT pg_stat_get_xact_numscans('events_map'::regclass) AS before \gset
SELECT (SELECT count(*) FROM events WHERE id = i) FROM generate_series(0, 2) i;
SELECT pg_stat_get_xact_numscans('events_map'::regclass) - :before AS scans;
COMMIT;

-- Row-level security and privileges.
CREATE ROLE regress_map_reader;
SET ROLE regress_map_reader;
SELECT * FROM bf_map_info('events_map');
SELECT bloommap_stat('events_map') IS NULL AS hidden;
RESET ROLE;
GRANT SELECT ON events TO regress_map_reader;
CREATE POLICY first_half ON events USING (id <= 500);
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
SET ROLE regress_map_reader;
SELECT * FROM pg_temp.locate('SELECT * FROM events WHERE account = 42');
SELECT * FROM bf_map_info('events_map');
RESET ROLE;
DROP OWNED BY regress_map_reader;
DROP ROLE regress_map_reader;
ALTER TABLE events DISABLE ROW LEVEL SECURITY;
DROP INDEX events_map;

-- Expression and partial indexes. Asked only for its predicate, a partial index gives every page.
CREATE INDEX CONCURRENTLY by_lower ON events USING bloommap (lower(email)) WITH (FPR = 0.001);
CREATE INDEX by_open ON events USING bloommap (id) WHERE open;
SELECT condition, l.* FROM (VALUES ($$lower(email) = 'ann@x'$$), ('open AND id = 42'), ('open AND id = 43'), ('open')) v(condition),
    pg_temp.locate('SELECT id FROM events WHERE ' || condition) l;
ALTER INDEX by_lower SET (fpr = 1e-9);
SELECT fpr FROM bf_map_info('by_lower');
REINDEX INDEX CONCURRENTLY by_lower;
SELECT fpr FROM bf_map_info('by_lower');
VACUUM FULL events;
SELECT * FROM pg_temp.locate($$SELECT * FROM events WHERE lower(email) = 'user9@x'$$);

-- A build reports its progress.
CREATE FUNCTION pg_temp.report(id int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RAISE NOTICE '%', (SELECT (phase, blocks_done, blocks_total) FROM pg_stat_progress_create_index WHERE pid = pg_backend_pid());
    RETURN id;
END $$;
CREATE INDEX ON events USING bloommap (pg_temp.report(id)) WHERE id = 500;

-- Partitioned, unlogged and temporary tables, and one that is emptied in place.
CREATE TABLE parts (day int, k int) PARTITION BY LIST (day);
CREATE INDEX parts_map ON parts USING bloommap (k);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1);
CREATE UNLOGGED TABLE parts_2 PARTITION OF parts FOR VALUES IN (2);
CREATE TABLE parts_3 PARTITION OF parts FOR VALUES IN (3);
INSERT INTO parts SELECT i % 2 + 1, i FROM generate_series(1, 200) i;
SELECT * FROM pg_temp.locate('SELECT * FROM parts WHERE k = 7');
SELECT index, segments, bytes, round(estimated_entries, -1) AS entries FROM bf_map_info('parts_map');
SELECT bloommap_stat('parts_map') IS NULL AS partitioned, bloommap_stat('parts') IS NULL AS "table";
CREATE TEMP TABLE fleeting (k int) ON COMMIT DELETE ROWS;
CREATE INDEX ON fleeting USING bloommap (k);
INSERT INTO fleeting SELECT generate_series(1, 100);
BEGIN;
INSERT INTO fleeting VALUES (200);
SELECT k, l.* FROM unnest('{1,200}'::int[]) k, pg_temp.locate('SELECT * FROM fleeting WHERE k = ' || k) l;
COMMIT;

-- A composite type that changes hashes its old values differently.
CREATE TYPE spot AS (x int, y int);
CREATE TABLE trips (stops spot[]);
INSERT INTO trips VALUES ('{"(1,2)"}');
CREATE INDEX trips_map ON trips USING bloommap (stops);
ALTER TYPE spot ADD ATTRIBUTE z int;
SELECT * FROM pg_temp.locate($$SELECT * FROM trips WHERE stops @> '{"(1,2,)"}'$$);
INSERT INTO trips VALUES ('{}');
SELECT layers, advice FROM bloommap_stat('trips_map');
REINDEX INDEX CONCURRENTLY trips_map;
SELECT * FROM pg_temp.locate($$SELECT * FROM trips WHERE stops @> '{"(1,2,)"}'$$);
SELECT layers, advice FROM bloommap_stat('trips_map');

-- What it refuses.
CREATE TABLE odd (k int, p point, ps point[]);
CREATE INDEX ON odd USING bloommap (ps);
SELECT pg_temp.try(command) FROM (VALUES
    ('CREATE INDEX ON odd USING bloommap (p)'), ('CREATE UNIQUE INDEX ON odd USING bloommap (k)'),
    ('CREATE INDEX ON odd USING bloommap (k DESC)'), ('CREATE INDEX ON odd USING bloommap (k) INCLUDE (p)'),
    ('CREATE INDEX ON odd USING bloommap (k) WITH (fpr = 0)'), ('CREATE INDEX ON odd USING bloommap (k) WITH (fpr = 1)'),
    ('CREATE INDEX ON odd USING bloommap (k) WITH (capacity = 5)'), ('CLUSTER events USING by_lower'),
    ($$SELECT bf_map_info('odd')$$)) v(command);

-- Operator classes.
SELECT count(*) AS classes, bool_and(amvalidate(c.oid)) AS valid FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloommap';
BEGIN;
CREATE OPERATOR CLASS less_ops FOR TYPE int USING bloommap AS OPERATOR 1 <;
CREATE OPERATOR CLASS extra_ops FOR TYPE int USING bloommap AS OPERATOR 1 =, OPERATOR 2 <>;
CREATE OPERATOR CLASS unhashed_ops FOR TYPE money USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS cross_ops FOR TYPE date USING bloommap AS OPERATOR 1 =, OPERATOR 1 = (date, timestamp);
CREATE OPERATOR CLASS swapped_ops FOR TYPE anyarray USING bloommap AS OPERATOR 1 =, OPERATOR 2 &&;
CREATE OPERATOR CLASS lacking_ops FOR TYPE jsonb USING bloommap AS OPERATOR 2 @>;
SELECT opcname, amvalidate(oid) FROM pg_opclass WHERE opcname ~ '^(less|extra|unhashed|cross|swapped|lacking)_ops' ORDER BY oid \g (format=unaligned)
CREATE INDEX ON odd USING bloommap (k less_ops);
ROLLBACK;

DROP TABLE events, parts, trips, odd;
DROP TYPE spot;
