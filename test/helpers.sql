-- Temporary functions that the regression tests share.
\set SHOW_CONTEXT never

-- A filter of one key, tight enough that any other key tests absent.
CREATE FUNCTION pg_temp.one(key anycompatible) RETURNS bloomfilter LANGUAGE sql
AS 'SELECT bf_add(bf_create(1000, 1e-6), key)';

CREATE TEMP VIEW kinds AS SELECT unnest('{blocked,classic,counting,scalable}'::text[]) AS kind;

-- The first value that a query returns, or its error.
CREATE FUNCTION pg_temp.try(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

CREATE FUNCTION pg_temp.plan(query text, options text DEFAULT 'ANALYZE') RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE format('EXPLAIN (%s, FORMAT JSON) %s', options, query) INTO plan;
    RETURN plan -> 0 -> 'Plan';
END $$;

CREATE FUNCTION pg_temp.buffers(query text) RETURNS int LANGUAGE sql AS $$
    SELECT (plan -> 'Shared Hit Blocks')::int + (plan -> 'Shared Read Blocks')::int
    FROM pg_temp.plan(query, 'ANALYZE, BUFFERS') plan
$$;

CREATE FUNCTION pg_temp.total(plan jsonb, property text) RETURNS numeric LANGUAGE sql AS $$
    SELECT sum(value::numeric)
    FROM jsonb_path_query(plan, format('strict $.**."%s"', property)::jsonpath) value
$$;

-- The rows of a query as one string, in order only if it asks for one.
CREATE FUNCTION pg_temp.rows_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    -- Not a FOR loop, which could not use a parallel plan.
    EXECUTE 'CREATE TEMP TABLE rows_found AS ' || query;
    EXECUTE $q$SELECT string_agg(r::text, ' ' ORDER BY CASE WHEN $1 THEN ctid END, r::text) FROM rows_found r$q$
    INTO result USING query ~ 'ORDER BY [^)]*$';
    DROP TABLE rows_found;
    RETURN coalesce(result, '');
END $$;

-- What the prescreen did for a query. An error if that changed the rows.
CREATE FUNCTION pg_temp.screen(query text, OUT checked int, OUT skipped int, OUT rows text)
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb := pg_temp.plan(query);
    expected text;
BEGIN
    checked := pg_temp.total(plan, 'Scans Checked');
    skipped := pg_temp.total(plan, 'Scans Skipped');
    rows := pg_temp.rows_of(query);
    SET bloomfilter.enable_prescreen = off;
    expected := pg_temp.rows_of(query);
    RESET bloomfilter.enable_prescreen;
    IF rows <> expected THEN
        RAISE 'wrong rows for %', query USING DETAIL = format('%s, not %s', rows, expected);
    END IF;
END $$;

CREATE FUNCTION pg_temp.memory() RETURNS numeric LANGUAGE sql
AS 'SELECT sum(total_bytes) FROM pg_backend_memory_contexts';
