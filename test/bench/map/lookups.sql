-- Size, build and look-ups against a B-tree and BRIN.
SET bench.area = 'lookups';
SELECT setseed(0.5) \gset

-- "skewed" is 0 in a tenth of the rows, and else follows Zipf's law.
CREATE TABLE events AS
SELECT id, id AS btree_id, id AS brin_id, CASE WHEN random() < 0.1 THEN 0 ELSE floor(2e6 ^ random()) END::int AS skewed, repeat('x', 77) AS pad
FROM generate_series(1, :rows) i, random_id(i) id;
VACUUM ANALYZE events;
CHECKPOINT;
CALL want('many', 20000, :rows);
CALL want('few', 1000, :rows);
CALL want('handful', 100, :rows);

CALL duel('build', 'a B-tree', 'at most 1', 'CREATE INDEX events_map ON events USING bloommap (id)',
          'CREATE INDEX events_btree ON events (btree_id)', reset => 'DROP INDEX IF EXISTS events_map, events_btree', rounds => 5);
CREATE INDEX events_skewed ON events USING bloommap (skewed);
CREATE INDEX events_brin ON events USING brin (brin_id uuid_bloom_ops (n_distinct_per_range = 800)) WITH (pages_per_range = 16);

CREATE TABLE grown (LIKE events);
CREATE INDEX grown_map ON grown USING bloommap (id);
CREATE INDEX grown_skewed ON grown USING bloommap (skewed);
INSERT INTO grown TABLE events;
SELECT megabytes('grown_map') AS unvacuumed \gset
VACUUM ANALYZE grown;
CHECKPOINT;

CREATE TABLE rare AS SELECT skewed FROM events GROUP BY 1 HAVING count(*) = 1 ORDER BY random() LIMIT 500;
CREATE FUNCTION pages_of_rare(relation text) RETURNS float8 LANGUAGE sql
AS $$ SELECT avg(pages(format('SELECT pad FROM %s WHERE skewed = %s', relation, skewed))) FROM rare $$;

CALL record('size, built', 'a B-tree', 'at most 0.125', 'MB', megabytes('events_map'), megabytes('events_btree'));
CALL record('size, grown from empty', 'a B-tree, built', 'at most 0.25', 'MB', :unvacuumed, megabytes('events_btree'));
CALL record('the same after `VACUUM`, with its free pages', 'a B-tree, built', NULL, 'MB', megabytes('grown_map'), megabytes('events_btree'));
CALL record('a hit, built', NULL, 'at most 8', 'pages', pages_of_hit('events', 'id', 'many'), 1);
CALL record('a hit, grown and vacuumed', NULL, 'at most 16', 'pages', pages_of_hit('grown', 'id', 'many'), 1);
CALL record('a rare key among skewed ones, built', NULL, 'at most 12', 'pages', pages_of_rare('events'), 1);
CALL record('the same, grown and vacuumed', NULL, 'at most 12', 'pages', pages_of_rare('grown'), 1);
CALL duel('a hit, any row', 'a B-tree', 'at most 5', hits('events', 'id', 'many'), hits('events', 'btree_id', 'many'), 20000, rounds => 9);
CALL duel('a hit, all pages in `shared_buffers`', 'a B-tree', 'at most 5', hits('events', 'id', 'few'), hits('events', 'btree_id', 'few'), 1000);
CALL duel('the same, grown and vacuumed', 'a B-tree', NULL, hits('grown', 'id', 'few'), hits('events', 'btree_id', 'few'), 1000);

-- Left to itself the planner prefers a sequential scan to BRIN.
SET enable_seqscan = off;
CALL record('a hit', 'BRIN bloom, 16 pages a range', NULL, 'pages', pages_of_hit('events', 'id', 'handful'), pages_of_hit('events', 'brin_id', 'handful'));
CALL duel('its time', 'BRIN bloom, 16 pages a range', 'at most 0.05', hits('events', 'id', 'handful'), hits('events', 'brin_id', 'handful'), 100, rounds => 9);
RESET enable_seqscan;

CREATE TABLE small (id uuid);
CREATE INDEX small_map ON small USING bloommap (id);
INSERT INTO small SELECT id FROM events LIMIT 100;
CALL record('size for 100 rows, grown', NULL, 'at most 64', 'kB', 1000 * megabytes('small_map'), 1);
