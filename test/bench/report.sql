-- Writes each table of the benchmark page to <name>.md, and the charts' data to <name>.tsv.
\pset format unaligned
\pset tuples_only on
\pset fieldsep '\t'

-- Three significant digits, or all that come before the point.
CREATE FUNCTION pg_temp.figure(x float8) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN abs(x) >= 100 OR x = 0 THEN to_char(x, 'FM999,999,999,990')
                ELSE round(x::numeric, 2 - floor(log(abs(x) * 1.0005))::int)::text END
$$;

-- A query's rows as a Markdown table, headed by its column names.
CREATE FUNCTION pg_temp.markdown(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    cells json;
    first bool := true;
BEGIN
    FOR cells IN EXECUTE format('SELECT row_to_json(r) FROM (%s) r', query) LOOP
        IF first THEN
            RETURN NEXT (SELECT '| ' || string_agg(key, ' | ') || E' |\n|' || string_agg('---|', '') FROM json_each(cells));
            first := false;
        END IF;
        RETURN NEXT (SELECT '| ' || string_agg(coalesce(CASE json_typeof(value) WHEN 'number' THEN pg_temp.figure(value::text::float8)
                                                             ELSE value #>> '{}' END, ''), ' | ') || ' |' FROM json_each(cells));
    END LOOP;
END $$;

CREATE FUNCTION pg_temp.target_table(area text) RETURNS SETOF text LANGUAGE sql AS $f$
    SELECT pg_temp.markdown(format($$
        SELECT work, against, pg_temp.figure(ours) || ' ' || unit AS ours, pg_temp.figure(theirs) || ' ' || unit AS theirs,
               pg_temp.figure(ratio) || CASE bound WHEN 'at least' THEN '× as good' ELSE '× the cost' END AS ratio,
               bound || ' ' || goal || CASE WHEN CASE bound WHEN 'at least' THEN ratio < goal ELSE ratio > goal END
                                            THEN ': **missed**' ELSE '' END AS goal
        FROM targets WHERE area = %L ORDER BY n$$, area))
$f$;

SELECT pg_temp.target_table('type') \g type.md
SELECT pg_temp.target_table('kinds') \g kinds.md
SELECT pg_temp.target_table('kernels') \g kernels.md
SELECT pg_temp.target_table('index') \g index.md
SELECT pg_temp.target_table('prescreen') \g prescreen.md

SELECT pg_temp.markdown($$
    SELECT name AS kernel, percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'add') AS "add, ns",
           percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'probe') AS "probe in batches, ns",
           percentile_disc(0.5) WITHIN GROUP (ORDER BY nanoseconds) FILTER (WHERE operation = 'single probe') AS "single probe, ns"
    FROM kernels WHERE name ~ 'avx|scalar' GROUP BY 1 ORDER BY 2$$) \g instructions.md
SELECT pg_temp.markdown($$
    SELECT english AS "English words", bytes AS "filter, bytes", spanish AS "Spanish words", shared AS "in both", lost,
           false_positives AS "false positives", 100.0 * false_positives / (spanish - shared) AS "rate, %" FROM words$$) \g words.md
SELECT pg_temp.markdown($$
    SELECT method, CASE WHEN exact THEN 'exact' ELSE 'maybe' END AS "a hit is", build AS "build, ms", bytes / 1e6 AS "size, MB",
           miss_p50 AS "miss p50, µs", miss_p99 AS "miss p99", hit_p50 AS "hit p50", hit_p99 AS "hit p99" FROM rivals ORDER BY n$$) \g rivals.md
SELECT pg_temp.markdown($$
    SELECT kind, 100 * rate AS "fpr, %", bytes / 1e6 AS "size, MB", 100 * expected_fpr AS "theory, %", 100 * measured AS "measured, %",
           100 * (1 - measured) AS "misses avoided, %", 100 * avoided AS "all look-ups avoided, %" FROM rates ORDER BY kind, rate$$) \g rates.md
SELECT pg_temp.markdown($$
    SELECT keys, method, seconds AS "build, s", peak_kb / 1e3 AS "peak memory, MB", bytes / 1e6 AS "size, MB",
           probe_ns AS "probe in a scan, ns", 100 * rate AS "rate, %" FROM scale ORDER BY method, keys$$) \g scale.md
SELECT pg_temp.markdown($$
    SELECT pg_temp.figure(keys) || CASE WHEN rebuilt THEN ', after `REINDEX`' ELSE '' END AS rows, layers::text, bytes / 1e6 AS "size, MB",
           100 * rate AS "rate, %", probe_us AS "probe, µs" FROM growth ORDER BY keys, rebuilt$$) \g growth.md

SELECT method, bytes / 1e6, miss_p50, miss_p99, hit_p50, hit_p99 FROM rivals ORDER BY n \g rivals.tsv
SELECT kind, bytes / 1e6, 100 * expected_fpr, 100 * measured FROM rates ORDER BY kind, rate \g rates.tsv
SELECT kind, bytes / 1e6, 100 * expected_fpr
FROM unnest('{blocked,classic}'::text[]) kind, generate_series(-3.2, -0.9, 0.05) exponent, bf_plan(1000000, 10 ^ exponent, kind)
ORDER BY kind, exponent \g theory.tsv
