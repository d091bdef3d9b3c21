-- The tables of the page, and the charts' data.
\pset fieldsep '\t'
SELECT markdown($$
    SELECT method, CASE WHEN exact THEN 'exact' ELSE 'maybe' END AS "a hit is", build AS "build, ms", bytes / 1e6 AS "size, MB",
           miss_p50 AS "miss p50, µs", miss_p99 AS "miss p99", hit_p50 AS "hit p50", hit_p99 AS "hit p99" FROM rivals ORDER BY n$$) \g rivals.md
SELECT markdown($$
    SELECT kind, 100 * rate AS "fpr, %", bytes / 1e6 AS "size, MB", 100 * expected_fpr AS "theory, %", 100 * measured AS "measured, %",
           100 * (1 - measured) AS "misses avoided, %", 100 * avoided AS "all look-ups avoided, %" FROM rates ORDER BY kind, rate$$) \g rates.md

SELECT method, bytes / 1e6, miss_p50, miss_p99, hit_p50, hit_p99 FROM rivals ORDER BY n \g rivals.tsv
SELECT kind, bytes / 1e6, 100 * expected_fpr, 100 * measured FROM rates ORDER BY kind, rate \g rates.tsv
SELECT kind, bytes / 1e6, 100 * expected_fpr
FROM unnest('{blocked,classic}'::text[]) kind, generate_series(-3.2, -0.9, 0.05) exponent, bf_plan(1000000, 10 ^ exponent, kind)
ORDER BY kind, exponent \g theory.tsv
