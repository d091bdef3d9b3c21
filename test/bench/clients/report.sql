SELECT markdown($$
    SELECT client, '`' || kind || '`' AS kind, '`' || key_type || '`' AS key, probes AS "probes a second",
           queries AS "queries a second", figure(probes / queries) || '× as good' AS ratio, fetch_ms AS "fetch, ms"
    FROM filters JOIN (SELECT *, row_number() OVER w AS rank, count(*) OVER (PARTITION BY client, n) AS total
                       FROM rounds WINDOW w AS (PARTITION BY client, n ORDER BY probes / queries)) r USING (n)
    WHERE rank = total / 2 + 1 ORDER BY client DESC, n$$) \g clients.md
