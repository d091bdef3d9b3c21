-- One table, measured at two sizes as it grows.
CREATE UNLOGGED TABLE events (id uuid, btree_id uuid, pad text) WITH (autovacuum_enabled = off);
CREATE TABLE figures (rows bigint, table_mb float8, method text, mb float8, build_s float8, pages float8, hit_us float8);

CREATE PROCEDURE measure(rows bigint) LANGUAGE plpgsql AS $$
DECLARE
    our_build float8 := milliseconds('CREATE INDEX ours ON events USING bloommap (id)');
    their_build float8 := milliseconds('CREATE INDEX theirs ON events (btree_id)');
    times targets;
BEGIN
    CALL want(rows::text, 2000, rows);
    SET bench.area = 'hits';
    CALL duel(figure(rows) || ' rows', 'a B-tree', NULL, hits('events', 'id', rows::text), hits('events', 'btree_id', rows::text), 2000, rounds => 7);
    DELETE FROM targets WHERE area = 'hits' RETURNING * INTO times;
    INSERT INTO figures VALUES
        (rows, megabytes('events'), '`bloommap`', megabytes('ours'), our_build / 1000, pages_of_hit('events', 'id', rows::text), times.ours),
        (rows, megabytes('events'), 'B-tree', megabytes('theirs'), their_build / 1000, pages_of_hit('events', 'btree_id', rows::text), times.theirs);
END $$;
