-- VACUUM renews both indexes.
\set ECHO none
\i test/map_helpers.sql
\set ECHO all

-- Temporary tables, so that no other connection's snapshot keeps their rows.
CREATE TEMP TABLE t (id int, state text, pad text DEFAULT repeat('x', 60));
INSERT INTO t SELECT i, CASE WHEN i % 100 = 0 THEN 'pending' ELSE 'done' END FROM generate_series(1, 40000) i;
CREATE INDEX t_map ON t USING bloommap (id, state);
CREATE INDEX t_bf ON t USING bloomfilter (id);
VACUUM t;

CREATE TEMP VIEW health AS
SELECT (SELECT count(*) FROM t WHERE NOT bf_index_contains('t_bf', id)) AS lost_keys,
       (pg_temp.locate('SELECT * FROM t WHERE id = ANY (ARRAY(SELECT id FROM t WHERE id % 7 = 0))')).rows
       - (SELECT count(*) FROM t WHERE id % 7 = 0) AS lost_rows,
       (SELECT layers FROM bf_index_info('t_bf')) AS filter_layers, (SELECT layers FROM bloommap_stat('t_map')) AS map_layers;

-- A value that has left every page no longer leads to them, though it had 1% of the entries.
UPDATE t SET state = 'done' WHERE state = 'pending';
SELECT rows, pages > 350 AS many_pages FROM pg_temp.locate($$SELECT * FROM t WHERE state = 'pending'$$);
VACUUM t;
SELECT * FROM pg_temp.locate($$SELECT * FROM t WHERE state = 'pending'$$);
TABLE health;

-- A few changed pages are not worth a renewal, but they add up from one VACUUM to the next.
CREATE TEMP VIEW first_keys AS SELECT count(*) FILTER (WHERE bf_index_contains('t_bf', i)) > 50 AS kept FROM generate_series(1, 99) i;
DELETE FROM t WHERE id <= 1100;
VACUUM (INDEX_CLEANUP on) t;
TABLE first_keys;
DELETE FROM t WHERE id <= 2200;
VACUUM (INDEX_CLEANUP on) t;
TABLE first_keys;

-- Neither ANALYZE nor a VACUUM that leaves indexes alone renews them.
INSERT INTO t SELECT generate_series(1, 2200), 'done';
DELETE FROM t WHERE id <= 8000;
ANALYZE t;
VACUUM (INDEX_CLEANUP off) t;
TABLE first_keys;
VACUUM t;
TABLE first_keys;

-- On a table of steady size the indexes stop growing, in the least memory too.
SET maintenance_work_mem = '1MB';
\set turn_over 'UPDATE t SET id = id + 40000; VACUUM t;'
:turn_over
:turn_over
:turn_over
SELECT pg_relation_size('t_map') AS map_bytes, pg_relation_size('t_bf') AS filter_bytes \gset
:turn_over
:turn_over
:turn_over
SELECT pg_relation_size('t_map') <= 1.15 * :map_bytes AS map_is_steady, pg_relation_size('t_bf') <= 1.15 * :filter_bytes AS filter_is_steady;
TABLE health;
SELECT avg(bf_index_contains('t_bf', i)::int) < 0.01 AS old_keys_are_absent FROM generate_series(1, 200000, 10) i;
RESET maintenance_work_mem;

-- A layer in pages that were used before shows none of their old bits, before or after it writes to them.
INSERT INTO t SELECT generate_series(-8000, -1), 'new';
TABLE health;
SELECT avg(bf_index_contains('t_bf', i)::int) < 0.01 AS in_index, avg((f @> i)::int) < 0.01 AS in_snapshot
FROM bf_index_snapshot('t_bf') f, generate_series(1, 240000, 10) i;
SELECT bool_and(f @> id) AS snapshot_is_whole FROM bf_index_snapshot('t_bf') f, t;

-- An empty table keeps a filter's one layer, and none of a bloommap's.
DELETE FROM t;
VACUUM t;
TABLE health;

-- Layers are merged after a load, with no row deleted.
INSERT INTO t SELECT generate_series(1, 170000), NULL, NULL;
SELECT layers > 1 AS many FROM bf_index_info('t_bf') UNION ALL SELECT layers > 1 FROM bloommap_stat('t_map');
VACUUM t;
SELECT layers FROM bf_index_info('t_bf') UNION ALL SELECT layers FROM bloommap_stat('t_map');
SELECT rows FROM pg_temp.locate('SELECT * FROM t WHERE state IS NULL AND id < 1000');
DROP TABLE t CASCADE;

-- An expression runs as the table's owner, and cannot leave a cursor or a setting behind.
CREATE ROLE regress_renewal_owner;
CREATE TEMP TABLE owned AS SELECT generate_series(1, 3000) AS k;
ALTER TABLE owned OWNER TO regress_renewal_owner;
CREATE FUNCTION meddle(k int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    left_open refcursor;
BEGIN
    IF k = 1 AND current_setting('application_name') = 'meddle' THEN
        RAISE NOTICE 'run by %', current_user;
        OPEN left_open FOR SELECT 1;
        PERFORM set_config('application_name', 'meddled', false);
    END IF;
    RETURN k / (current_setting('application_name') <> 'fail' OR k <> 500)::int;
END $$;
CREATE INDEX owned_map ON owned USING bloommap (meddle(k)) WHERE k > 0;
DELETE FROM owned WHERE k > 2000;
SET application_name = 'meddle';
VACUUM owned;
SELECT current_setting('application_name'), current_user = session_user AS same_user, count(*) AS cursors FROM pg_cursors;

-- A renewal that fails is a warning. The table is frozen, no row is lost, and trying again adds no layer.
DELETE FROM owned WHERE k > 1000;
SELECT relfrozenxid FROM pg_class WHERE oid = 'owned'::regclass \gset
SET application_name = 'fail';
VACUUM FREEZE owned;
SELECT age(relfrozenxid) < age(:'relfrozenxid'::xid) AS frozen FROM pg_class WHERE oid = 'owned'::regclass;
INSERT INTO owned VALUES (300001);
SELECT layers FROM bloommap_stat('owned_map') \gset
VACUUM owned;
INSERT INTO owned VALUES (300002);
SELECT layers - :layers AS more_layers FROM bloommap_stat('owned_map');
RESET application_name;
\set some_rows 'SELECT * FROM owned WHERE k > 0 AND meddle(k) IN (1, 500, 1000, 1001, 300001, 300002)'
SELECT rows FROM pg_temp.locate(:'some_rows');
VACUUM owned;
SELECT * FROM pg_temp.locate('SELECT * FROM owned WHERE k > 0 AND meddle(k) = 1001');
SELECT rows FROM pg_temp.locate(:'some_rows');

DROP TABLE owned;
DROP FUNCTION meddle;
DROP ROLE regress_renewal_owner;
