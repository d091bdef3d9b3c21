SELECT markdown($$
    SELECT keys, method, seconds AS "build, s", peak_kb / 1e3 AS "peak memory, MB", bytes / 1e6 AS "size, MB",
           probe_ns AS "probe in a scan, ns", 100 * rate AS "rate, %" FROM scale ORDER BY method, keys$$) \g scale.md
