-- What the tests of the locating index share.
\i test/helpers.sql
SET jit = off;
SET max_parallel_workers_per_gather = 0;

-- The rows of a query, and the heap pages that it took with a locating index.
-- An error unless such an index was scanned, and a sequential scan gives the same rows.
CREATE FUNCTION pg_temp.locate(query text, OUT rows int, OUT pages int) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = on SET enable_indexscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    plan jsonb := pg_temp.plan(query, 'ANALYZE, TIMING off');
    digest text := format('SELECT count(*), sum(hashtext(r::text)) FROM (%s) r', query);
    actual record;
    expected record;
BEGIN
    PERFORM FROM jsonb_path_query(plan, 'strict $.** ? (@."Actual Loops" > 0)."Index Name"') name
    JOIN pg_class ON relname = name #>> '{}' JOIN pg_am ON pg_am.oid = relam AND amname = 'bloommap';
    IF NOT FOUND THEN
        RAISE 'no locating index was scanned for %', query;
    END IF;
    EXECUTE digest INTO actual;
    SET LOCAL enable_seqscan = on;
    SET LOCAL enable_bitmapscan = off;
    SET LOCAL enable_hashjoin = on;
    EXECUTE digest INTO expected;
    IF actual::text <> expected::text THEN
        RAISE 'wrong rows for %', query USING DETAIL = format('%s, not %s', actual.count, expected.count);
    END IF;
    rows := actual.count;
    pages := pg_temp.total(plan, 'Lossy Heap Blocks');
END $$;

-- The indexes that the planner picks of its own accord.
CREATE FUNCTION pg_temp.picks(query text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(name #>> '{}', ' '), 'none')
    FROM jsonb_path_query(pg_temp.plan(query, 'COSTS'), 'strict $.**."Index Name"') name
$$;
