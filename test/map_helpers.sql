-- What the tests of bloommap share.
\i test/helpers.sql
SET jit = off;
SET max_parallel_workers_per_gather = 0;

-- The tables whose bloommap a plan has in a node of this type.
CREATE FUNCTION pg_temp.mapped(plan jsonb, node text) RETURNS SETOF oid LANGUAGE sql AS $$
    SELECT DISTINCT indrelid
    FROM jsonb_path_query(plan, 'strict $.** ? (@."Node Type" == $node && (!exists(@."Actual Loops") || @."Actual Loops" > 0))."Index Name"',
                          jsonb_build_object('node', node)) name
    JOIN pg_class c ON relname = name #>> '{}' JOIN pg_am ON pg_am.oid = relam AND amname = 'bloommap' JOIN pg_index ON indexrelid = c.oid
$$;

-- The rows of a query, and the heap pages that a bloommap read to find them. An error unless a bitmap scan
-- of such an index ran, and it, an index scan and a sequential scan all give the same rows.
CREATE FUNCTION pg_temp.locate(query text, OUT rows int, OUT pages int) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = on SET enable_indexscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    tables oid[] := ARRAY(SELECT pg_temp.mapped(pg_temp.plan(query, 'COSTS'), 'Bitmap Index Scan'));
    before bigint := (SELECT sum(pg_stat_get_xact_blocks_fetched(t)) FROM unnest(tables) t);
    plan jsonb := pg_temp.plan(query, 'ANALYZE, TIMING off');
    digest text := format('SELECT count(*), sum(hashtext(r::text)) FROM (%s) r', query);
    by_bitmap record;
    by_index record;
    expected record;
BEGIN
    pages := (SELECT sum(pg_stat_get_xact_blocks_fetched(t)) FROM unnest(tables) t) - before - pg_temp.total(plan, 'Exact Heap Blocks');
    ASSERT EXISTS (SELECT pg_temp.mapped(plan, 'Bitmap Index Scan')), 'no bitmap scan of a bloommap for ' || query;
    ASSERT pg_temp.total(plan, 'Lossy Heap Blocks') = 0, 'whole pages for ' || query;
    EXECUTE digest INTO by_bitmap;

    -- Only a bitmap can serve an OR.
    SET LOCAL enable_indexscan = on;
    SET LOCAL enable_bitmapscan = off;
    plan := pg_temp.plan(query, 'ANALYZE, TIMING off');
    ASSERT query ~ ' OR ' OR EXISTS (SELECT pg_temp.mapped(plan, 'Index Scan')), 'no index scan of a bloommap for ' || query;
    EXECUTE digest INTO by_index;

    SET LOCAL enable_indexscan = off;
    SET LOCAL enable_seqscan = on;
    SET LOCAL enable_hashjoin = on;
    EXECUTE digest INTO expected;
    IF by_bitmap::text <> expected::text OR by_index::text <> expected::text THEN
        RAISE 'wrong rows for %', query USING DETAIL = format('%s and %s, not %s', by_bitmap.count, by_index.count, expected.count);
    END IF;
    rows := expected.count;
END $$;

-- The indexes that the planner picks of its own accord.
CREATE FUNCTION pg_temp.picks(query text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(name #>> '{}', ' '), 'none')
    FROM jsonb_path_query(pg_temp.plan(query, 'COSTS'), 'strict $.**."Index Name"') name
$$;
