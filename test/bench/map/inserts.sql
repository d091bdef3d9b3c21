-- Inserts into the loaded tables, with a checkpoint before each batch.
SET bench.area = 'inserts';
DROP INDEX events_map, events_btree, events_skewed, events_brin, grown_map, grown_skewed;
CREATE TABLE bare (LIKE events);

CREATE PROCEDURE compare_inserts(label text, has_goals bool, key text, first bigint, batch int) LANGUAGE plpgsql AS $$
DECLARE
    relations text[] := '{events,grown,bare}';
    wal float8[] := '{0,0,0}';
    ms float8[] := '{0,0,0}';
    start pg_lsn;
BEGIN
    FOR round IN 0..5 LOOP
        EXECUTE format('CREATE TEMP TABLE batch AS SELECT %s AS id FROM generate_series($1, $1 + $2 - 1) i', key) USING first + round * batch, batch;
        FOR side IN 1..3 LOOP
            COMMIT;
            CHECKPOINT;
            start := pg_current_wal_insert_lsn();
            ms[side] := ms[side] + milliseconds(format($q$INSERT INTO %s SELECT id, id, id, 0, repeat('x', 77) FROM batch$q$, relations[side]));
            wal[side] := wal[side] + (pg_current_wal_insert_lsn() - start) / 1e6;
        END LOOP;
        DROP TABLE batch;
    END LOOP;
    CALL record(label || ', time', 'a B-tree', CASE WHEN has_goals THEN 'at most 0.6' END, 'ms', ms[1], ms[2]);
    CALL record('the index''s WAL', 'a B-tree', CASE WHEN has_goals THEN 'at most 0.35' END, 'MB', wal[1] - wal[3], wal[2] - wal[3]);
END $$;

CREATE INDEX ours ON events USING bloommap (id);
CREATE INDEX theirs ON grown (id);
CALL compare_inserts('random keys', true, 'random_id(i)', :rows + 1, :rows / 20);

-- Each ascending key is above all the random ones, and goes to the last page of the B-tree.
CALL compare_inserts('ascending keys', false, $$('ffffffffffffffff' || lpad(to_hex(i), 16, '0'))::uuid$$, 1, :rows / 20);
DROP TABLE events, grown, bare;

SET bench.area = 'lookups';
CREATE TABLE ascending AS SELECT i::bigint AS id, i::bigint AS btree_id, repeat('x', 113) AS pad FROM generate_series(1, :rows) i;
VACUUM ANALYZE ascending;
CALL duel('ascending `bigint`, build', 'a B-tree', NULL, 'CREATE INDEX ours ON ascending USING bloommap (id)',
          'CREATE INDEX theirs ON ascending (btree_id)', reset => 'DROP INDEX IF EXISTS ours, theirs', rounds => 3);
CALL record('its size', 'a B-tree', NULL, 'MB', megabytes('ours'), megabytes('theirs'));
DROP TABLE ascending;
