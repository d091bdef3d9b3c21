-- The other kinds against blocked, and the kernels against other libraries.
CREATE TABLE kernels (name text, operation text, round int, nanoseconds float8);
\copy kernels FROM 'kernels.csv' (FORMAT csv)

SET bench.area = 'kernels';
SELECT format('CALL record_median(%L, %L, %L, ''ns'', %L, %L)', format('`%s` %s', kind, operation), rival, goal,
              array_agg(ours.nanoseconds), array_agg(theirs.nanoseconds))
FROM (VALUES ('blocked', 'libbloom', 'at least 4'), ('classic', 'libbloom', 'at least 1'), ('classic', 'Guava', 'at least 1')) v(kind, rival, goal)
JOIN kernels ours ON ours.name = kind JOIN kernels theirs USING (operation, round) WHERE theirs.name = rival
GROUP BY kind, rival, goal, operation ORDER BY kind, rival DESC, operation \gexec

SET bench.area = 'kinds';
CREATE TABLE kind_filters AS
SELECT kind, bf_agg(k, 1000000, 0.01, kind) AS f FROM unnest('{blocked,classic,counting,scalable}'::text[]) kind, ids GROUP BY 1
UNION ALL SELECT 'grown', bf_add_all(bf_create(70000, 0.01, 'scalable'), array_agg(k)) FROM ids;
DO $$ BEGIN ASSERT (SELECT (bf_info(f)).layers = 4 FROM kind_filters WHERE kind = 'grown'); END $$;

SELECT format('CALL duel(%L, ''`blocked`'', ''at most 2'', %L, %L)', format(work, label), format(statement, kind), format(statement, 'blocked'))
FROM (VALUES ('`classic`', 'classic'), ('`counting`', 'counting'), ('`scalable`', 'scalable'), ('`scalable`, four layers', 'grown')) k(label, kind),
     (VALUES ('`bf_agg`, %s', 'SELECT bf_agg(k, 1000000, 0.01, %L) IS NULL FROM ids'),
             ('a million probes, %s', 'SELECT count(*) FROM absent_ids WHERE (SELECT f FROM kind_filters WHERE kind = %L) @> k')) w(work, statement)
WHERE NOT (kind = 'grown' AND work ~ 'agg') ORDER BY work, label \gexec
CALL duel('`bf_add_all` of a column, `scalable` growing to four layers', '`blocked`', 'at most 2',
          $$SELECT bf_add_all(bf_create(70000, 0.01, 'scalable'), array_agg(k)) IS NULL FROM ids$$,
          $$SELECT bf_add_all(bf_create(1000000), array_agg(k)) IS NULL FROM ids$$);

SELECT markdown($$
    SELECT name AS kernel, percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'add') AS "add, ns",
           percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'probe') AS "probe in batches, ns",
           percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'single probe') AS "single probe, ns"
    FROM kernels WHERE name ~ 'avx|scalar' GROUP BY 1 ORDER BY 2$$) \g instructions.md
