-- Look-ups in a table whose B-tree is far larger than shared_buffers, and whose filter is larger than work_mem.
SET bench.area = 'prescreen';
CREATE FUNCTION buffers_read(screened bool) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    PERFORM set_config('bloomfilter.enable_prescreen', screened::text, true);
    -- The first round warms what can be warmed.
    FOR round IN 0..1 LOOP
        EXECUTE format('EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON)
                        SELECT (SELECT k FROM ten_million WHERE k = key) FROM (SELECT absent(generate_series(%s, %1$s + 99999))) s(key)',
                       round * 100000) INTO plan;
    END LOOP;
    RETURN greatest((plan -> 0 -> 'Plan' ->> 'Shared Read Blocks')::int, 1);
END $$;
CALL record('10 million rows, `shared_buffers = 32MB`, 100,000 look-ups', 'no filter', 'at least 20', 'buffers read',
            buffers_read(true), buffers_read(false));
