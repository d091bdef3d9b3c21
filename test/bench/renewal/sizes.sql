-- Sizes, rates and pages after VACUUM. Autovacuum is off for these tables, so that the figures repeat.
SET bench.area = 'turnover';
CREATE TABLE turning WITH (autovacuum_enabled = off) AS SELECT i, random_id(i) AS id, repeat('x', 77) AS pad FROM generate_series(1, 200000) i;
CREATE INDEX turning_tree ON turning (id);
CREATE INDEX turning_map ON turning USING bloommap (id);
CREATE INDEX turning_bf ON turning USING bloomfilter (id);

CREATE TABLE sizes (turnovers float8, tree float8, map float8, filter float8);
SELECT format('DELETE FROM turning WHERE i <= %s', half * 100000),
       format($$INSERT INTO turning SELECT i, random_id(i), repeat('x', 77) FROM generate_series(%s + 100001, %1$s + 200000) i$$, half * 100000),
       'VACUUM turning',
       format($$INSERT INTO sizes VALUES (%s / 2.0, megabytes('turning_tree'), megabytes('turning_map'), megabytes('turning_bf'))$$, half)
FROM generate_series(1, 40) half \gexec

SELECT * FROM sizes WHERE turnovers = 10 \gset ten_
SELECT * FROM sizes WHERE turnovers = 20 \gset
CALL record('`bloommap` after 20 turnovers', 'the B-tree', 'at most 0.35', 'MB', :map, :tree);
CALL record('live filter after 20 turnovers', 'the B-tree', 'at most 0.25', 'MB', :filter, :tree);
CALL record('`bloommap` after 20 turnovers', 'after 10', 'at most 1.15', 'MB', :map, :ten_map);
CALL record('live filter after 20 turnovers', 'after 10', 'at most 1.15', 'MB', :filter, :ten_filter);
SELECT 100 * avg(bf_index_contains('turning_bf', random_id(i))::int) AS maybe FROM generate_series(1, 4000000, 20) i \gset
CALL record('deleted keys that the live filter calls "maybe"', NULL, 'at most 1.5', '%', :maybe, 1);
DROP TABLE turning;

SET bench.area = 'pages';
CREATE TABLE orders WITH (autovacuum_enabled = off) AS
SELECT i AS id, CASE WHEN i % 100 = 0 THEN 'pending' ELSE 'done' END AS status FROM generate_series(1, 1000000) i;
CREATE INDEX alone ON orders USING bloommap (status);
CREATE INDEX beside ON orders USING bloommap (id, status);
UPDATE orders SET status = 'done' WHERE status = 'pending';
SET enable_seqscan = off;
\set pending 'pages($$SELECT * FROM orders WHERE status = ''pending''$$)'
SELECT :pending AS before \gset
VACUUM ANALYZE orders;
BEGIN; DROP INDEX beside; SELECT :pending, :pending AS alone \gset
ROLLBACK;
DROP INDEX alone;
SELECT :pending, :pending AS beside \gset
RESET enable_seqscan;
CALL record('a value that has left 1% of a million rows, before `VACUUM`', NULL, NULL, 'pages', :before, 1);
CALL record('after `VACUUM`', NULL, 'at most 20', 'pages', :alone, 1);
CALL record('with a unique column beside it in the index', NULL, 'at most 20', 'pages', :beside, 1);
DROP TABLE orders;

CREATE TABLE loaded (id uuid, pad text) WITH (autovacuum_enabled = off);
CREATE INDEX ON loaded USING bloommap (id);
INSERT INTO loaded SELECT random_id(i), repeat('x', 77) FROM generate_series(1, 2000000) i;
ANALYZE loaded;
CALL want('loaded', 500, 2000000);
CALL record('a hit in 2 million rows that were loaded into an empty index', NULL, NULL, 'pages', pages_of_hit('loaded', 'id', 'loaded'), 1);
VACUUM loaded;
CALL record('after `VACUUM`', NULL, 'at most 5', 'pages', pages_of_hit('loaded', 'id', 'loaded'), 1);
DROP TABLE loaded;
