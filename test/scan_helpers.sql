-- Temporary functions that the tests of the Bloom Scan share.
\i test/helpers.sql
LOAD 'bloomfilter';
SET jit = off;
SET max_parallel_workers_per_gather = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_mergejoin = off;
SET bloomfilter.enable_join_filter = on;

CREATE PROCEDURE pg_temp.switch(setting bool) LANGUAGE sql AS $$
    SELECT set_config('bloomfilter.enable_scan', setting::text, false),
           set_config('bloomfilter.enable_join_filter', setting::text, false)
$$;

-- A query for the number of another's rows, and a sum of their hashes.
CREATE FUNCTION pg_temp.digest(query text) RETURNS text LANGUAGE sql AS $$
    SELECT format($q$SELECT count(*) || ' ' || coalesce(sum(hashtextextended(r::text, 0)), 0) FROM (%s) r$q$, query)
$$;

-- NULL if no Bloom Scan ran.
CREATE FUNCTION pg_temp.removed(plan jsonb) RETURNS int LANGUAGE sql AS $$
    SELECT sum((node -> 'Rows Removed by Bloom Filter')::numeric * (node -> 'Actual Loops')::numeric)
    FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Rows Removed by Bloom Filter"))') node
$$;

-- How many rows a query has, and how many Bloom Scans removed. An error if that changed the rows.
CREATE FUNCTION pg_temp.compare(query text, OUT rows int, OUT removed int) LANGUAGE plpgsql AS $$
DECLARE
    digest text := pg_temp.digest(query);
    expected text;
    found text;
BEGIN
    CALL pg_temp.switch(false);
    EXECUTE digest INTO expected;
    CALL pg_temp.switch(true);
    EXECUTE digest INTO found;
    IF found <> expected THEN
        RAISE 'wrong rows for %', query USING DETAIL = format('%s, not %s', found, expected);
    END IF;
    rows := split_part(found, ' ', 1);
    removed := pg_temp.removed(pg_temp.plan(digest, 'ANALYZE, TIMING OFF'));
END $$;

-- The same for people: false positives and the luck of workers make the exact count vary.
CREATE FUNCTION pg_temp.check(query text, OUT rows int, OUT removed text) LANGUAGE sql AS $$
    SELECT rows, CASE WHEN removed IS NULL THEN 'no Bloom Scan' WHEN removed = 0 THEN 'none' ELSE 'some' END
    FROM pg_temp.compare(query)
$$;

-- The nodes of a plan, from the top.
CREATE FUNCTION pg_temp.nodes(query text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(CASE WHEN (node -> 'Parallel Aware')::bool THEN 'Parallel ' ELSE '' END ||
                      coalesce(node ->> 'Custom Plan Provider', node ->> 'Node Type'), ', ')
    FROM jsonb_path_query(pg_temp.plan(query, 'VERBOSE'), 'strict $.** ? (exists (@."Node Type"))') node
$$;
