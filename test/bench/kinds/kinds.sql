-- The kinds against each other, and the kernels against other libraries.
CREATE TABLE ids AS SELECT present(i) AS k FROM generate_series(1, 1000000) i;
CREATE TABLE absent_ids AS SELECT absent(i) AS k FROM generate_series(1, 1000000) i;
VACUUM (FREEZE, ANALYZE) ids, absent_ids;
CREATE TABLE kernels (keys int, name text, operation text, round int, nanoseconds float8);
\copy kernels FROM 'kernels.csv' (FORMAT csv)

-- In each round ours is held against the fastest of the rival's operations that match the pattern.
CREATE PROCEDURE compare(size int, kind text, work text, rival text, pattern text, goal text) LANGUAGE plpgsql AS $$
DECLARE
    times record;
BEGIN
    SELECT array_agg(ours.nanoseconds) AS ours, array_agg(theirs.best) AS theirs INTO times
    FROM kernels ours JOIN (SELECT round, min(nanoseconds) AS best FROM kernels
                            WHERE keys = size AND name = rival AND operation ~ pattern GROUP BY 1) theirs USING (round)
    WHERE keys = size AND name = kind AND operation = work;
    CALL record_median(format('`%s`, %s%s', kind, work, CASE WHEN size > 1000000 THEN ', 50 million keys' END),
                       CASE rival WHEN 'blocked' THEN '`blocked`' ELSE rival END, goal, 'ns', times.ours, times.theirs);
END $$;

SET bench.area = 'kernels';
SELECT format('CALL compare(1000000, %L, %L, %L, %L, %L)', kind, work, rival, work, goal)
FROM (VALUES ('static', 'blocked', 'at most 4', '{batch probe,single probe}'::text[]),
             ('blocked', 'libbloom', 'at least 1', '{single add,single probe}'), ('classic', 'libbloom', 'at least 1', '{single add,single probe}'),
             ('classic', 'Guava', 'at least 1', '{single add,single probe}')) v(kind, rival, goal, works), unnest(works) work \gexec

SET bench.area = 'peer';
SELECT format('CALL compare(%s, %L, %L, %L, %L, %L)', size, kind, work, name, pattern, goal)
FROM (VALUES (1000000, 'parquet', 'batch add', 'add', 'at most 1.25'), (1000000, 'parquet', 'batch probe', 'probe', 'at most 1'),
             (1000000, 'blocked', 'batch add', 'add', 'at most 1.8'), (1000000, 'blocked', 'single add', 'single add', 'at most 4'),
             (1000000, 'blocked', 'batch probe', 'probe', 'at most 1.2'), (1000000, 'blocked', 'single probe', 'single probe', NULL),
             (50000000, 'blocked', 'batch add', 'add', 'at most 0.8'), (50000000, 'blocked', 'batch probe', 'probe', 'at most 0.5'))
         v(size, kind, work, pattern, goal),
     (SELECT DISTINCT name FROM kernels WHERE keys > 1000000 AND name <> 'blocked') peer \gexec

SET bench.area = 'kinds';
CREATE TABLE kind_filters AS
SELECT kind, bf_agg(k, 1000000, 0.01, kind) AS f FROM unnest('{blocked,classic,counting,scalable,static,parquet}'::text[]) kind, ids GROUP BY 1
UNION ALL SELECT 'grown', bf_add_all(bf_create(70000, 0.01, 'scalable'), array_agg(k)) FROM ids;
DO $$ BEGIN ASSERT (SELECT (bf_info(f)).layers = 4 FROM kind_filters WHERE kind = 'grown'); END $$;

SELECT format('CALL duel(%L, ''`blocked`'', %L, %L, %L, rounds => 15)', format(work, label),
              CASE WHEN kind <> 'static' THEN 'at most 2' WHEN work ~ 'probes' THEN 'at most 3' END, format(statement, kind), format(statement, 'blocked'))
FROM (VALUES ('`classic`', 'classic'), ('`counting`', 'counting'), ('`scalable`', 'scalable'), ('`scalable`, four layers', 'grown'),
             ('`static`', 'static'), ('`parquet`', 'parquet')) k(label, kind),
     (VALUES ('`bf_agg`, %s', 'SELECT bf_agg(k, 1000000, 0.01, %L) IS NULL FROM ids'),
             ('a million probes, %s', 'SELECT count(*) FROM absent_ids WHERE (SELECT f FROM kind_filters WHERE kind = %L) @> k')) w(work, statement)
WHERE NOT (kind = 'grown' AND work ~ 'agg') ORDER BY work, label \gexec
CALL duel('`bf_add_all` of a column, `scalable` growing to four layers', '`blocked`', 'at most 2',
          $$SELECT bf_add_all(bf_create(70000, 0.01, 'scalable'), array_agg(k)) IS NULL FROM ids$$,
          $$SELECT bf_add_all(bf_create(1000000), array_agg(k)) IS NULL FROM ids$$, rounds => 15);

SET bench.area = 'static';
SET max_parallel_workers_per_gather = 0;
SELECT format('CALL record(%L, NULL, %L, %L, %s, 1)', work, goal, unit, figure)
FROM (VALUES ('size', 'at most 7.25', 'bits a key', (SELECT 8.0 * length(f::bytea) / 1e6 FROM kind_filters WHERE kind = 'static')::float8),
             ('build, outside the server', 'at most 150', 'ns a key',
              (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FROM kernels WHERE operation = 'build')),
             ('`bf_agg` in one process, with its scan', NULL, 'ns a key',
              (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY milliseconds($$SELECT bf_agg(k, NULL, 0.01, 'static') IS NULL FROM ids$$))
               FROM generate_series(1, 11)))) v(work, goal, unit, figure) \gexec

SELECT markdown($$
    SELECT kind, 8.0 * length(f::bytea) / 1e6 AS "bits a key", 100.0 * (SELECT count(*) FROM absent_ids WHERE f @> k) / 1e6 AS "false positives, %"
    FROM (SELECT format('`%s`', kind) AS kind, f FROM kind_filters WHERE kind <> 'grown') s ORDER BY 2$$) \g sizes.md
SELECT markdown($$
    SELECT name AS kernel, min(median) FILTER (WHERE operation = 'batch add') AS "batch add, ns",
           min(median) FILTER (WHERE operation = 'single add') AS "single add, ns",
           min(median) FILTER (WHERE operation = 'batch probe') AS "batch probe, ns",
           min(median) FILTER (WHERE operation = 'single probe') AS "single probe, ns"
    FROM (SELECT name, operation, percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) AS median
          FROM kernels WHERE name ~ 'avx|scalar' GROUP BY 1, 2) s GROUP BY 1 ORDER BY 2$$) \g instructions.md
