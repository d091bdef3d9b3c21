-- The WAL of the index alone: 100,000 rows go into a table of a million, less what they log with no index.
SET bench.area = 'wal';

CREATE FUNCTION logged_per_row(method text, key text, rows_per_checkpoint int) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    load text := format('INSERT INTO logged SELECT %s FROM generate_series(%%s, %%s) i', key);
    plan json;
    bytes float8 := 0;
BEGIN
    CREATE TABLE logged (k bigint);
    EXECUTE format(load, 1, 1000000);
    IF method IS NOT NULL THEN
        EXECUTE format('CREATE INDEX ON logged USING %s (k)', method);
    END IF;
    FOR start IN 1000001..1100000 BY coalesce(rows_per_checkpoint, 100000) LOOP
        IF rows_per_checkpoint IS NOT NULL THEN
            CHECKPOINT;
        END IF;
        EXECUTE 'EXPLAIN (ANALYZE, WAL, TIMING off, FORMAT JSON) ' || format(load, start, start + coalesce(rows_per_checkpoint, 100000) - 1) INTO plan;
        bytes := bytes + (plan -> 0 -> 'Plan' ->> 'WAL Bytes')::float8;
    END LOOP;
    DROP TABLE logged;
    RETURN bytes / 100000;
END $$;

SELECT format('CALL record(%L, ''a B-tree'', NULL, ''bytes a row'', %s, %s)',
              label || coalesce(', a checkpoint every ' || figure(every) || ' rows', ', no checkpoint'),
              logged_per_row('bloomfilter', key, every) - heap, logged_per_row('btree', key, every) - heap)
FROM (VALUES ('random keys', 'present(i)'), ('ascending keys', 'i')) k(label, key), unnest('{NULL,10000,1000}'::int[]) every,
     logged_per_row(NULL, key, every) heap \gexec
