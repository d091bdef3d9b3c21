-- A table indexed while empty, on its way to 20 million rows.
CREATE UNLOGGED TABLE growing (k bigint);
CREATE INDEX growing_bf ON growing USING bloomfilter (k);
CREATE TABLE growth (keys int, rebuilt bool, layers int, bytes bigint, rate float8, probe_us float8);

CREATE PROCEDURE note_growth(keys int, rebuilt bool) LANGUAGE sql AS $f$
    INSERT INTO growth
    SELECT keys, rebuilt, layers, bytes, (SELECT count(*) / 1e6 FROM absent_ids WHERE bf_index_contains('growing_bf', k)),
           (SELECT min(milliseconds(each_key('(SELECT misses FROM samples)', $$answer := bf_index_contains('growing_bf', key)$$))) / 100
            FROM generate_series(1, 3))
    FROM bf_index_info('growing_bf')
$f$;

DO $$
DECLARE
    done int := 0;
    goal int;
BEGIN
    FOREACH goal IN ARRAY '{10000,80000,1000000,5000000,20000000}'::int[] LOOP
        RAISE INFO '% rows', goal;
        INSERT INTO growing SELECT present(generate_series(done + 1, goal));
        CALL note_growth(goal, false);
        done := goal;
    END LOOP;
    ASSERT NOT EXISTS (SELECT FROM growing TABLESAMPLE SYSTEM (5) WHERE NOT bf_index_contains('growing_bf', k)), 'a key was lost';
    REINDEX INDEX growing_bf;
    CALL note_growth(done, true);
    ASSERT (SELECT max(rate) <= 0.01 FROM growth), 'the rate did not hold';
END $$;
DROP TABLE growing;

SELECT markdown($$
    SELECT figure(keys) || CASE WHEN rebuilt THEN ', after `REINDEX`' ELSE '' END AS rows, layers::text, bytes / 1e6 AS "size, MB",
           100 * rate AS "rate, %", probe_us AS "probe, µs" FROM growth ORDER BY keys, rebuilt$$) \g growth.md
