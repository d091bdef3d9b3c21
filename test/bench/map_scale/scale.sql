-- Lengthens the table, and measures it.
DROP INDEX IF EXISTS ours, theirs;
INSERT INTO events SELECT id, id, repeat('x', 97) FROM (SELECT random_id(generate_series(:first, :rows))) ids(id);
VACUUM ANALYZE events;
CALL measure(:rows);

SELECT markdown($$
    SELECT rows, table_mb AS "table, MB", method AS index, mb AS "size, MB", build_s AS "build, s", pages AS "a hit, pages", hit_us AS "a hit, µs"
    FROM figures ORDER BY rows, method DESC$$) \g scale.md
