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
    DELETE FROM targets RETURNING * INTO times;
    INSERT INTO figures VALUES
        (rows, megabytes('events'), '`bloommap`', megabytes('ours'), our_build / 1000, pages_of_hit('events', 'id', rows::text), times.ours),
        (rows, megabytes('events'), 'B-tree', megabytes('theirs'), their_build / 1000, pages_of_hit('events', 'btree_id', rows::text), times.theirs);
    DROP INDEX ours, theirs;
END $$;

SELECT format($$INSERT INTO events SELECT id, id, repeat('x', 97) FROM (SELECT random_id(generate_series(%s + 1, %s))) ids(id)$$,
              coalesce(lag(rows) OVER (ORDER BY rows), 0), rows),
       'VACUUM ANALYZE events', format('CALL measure(%s)', rows)
FROM unnest(ARRAY[:rows / 5, :rows]) rows ORDER BY rows \gexec

SELECT markdown($$
    SELECT rows, table_mb AS "table, MB", method AS index, mb AS "size, MB", build_s AS "build, s", pages AS "a hit, pages", hit_us AS "a hit, µs"
    FROM figures ORDER BY rows, method DESC$$) \g scale.md
