-- Replaces the B-tree on a million trace ids by a bloommap, and finds an id in a log.
\echo
\echo '== The bloommap index'
\echo Loading a million events, each with a trace id
CREATE UNLOGGED TABLE spans AS SELECT md5(i::text)::uuid AS trace_id, repeat('x', 100) AS payload FROM generate_series(1, 1000000) i;
CREATE INDEX spans_btree ON spans (trace_id);
VACUUM ANALYZE spans;

\echo
\echo '  SELECT * FROM bf_map_candidates();'
\echo
SELECT index, pg_size_pretty(bytes) AS size, pg_size_pretty(estimated_bytes) AS "as a bloommap", command FROM bf_map_candidates();
DROP INDEX spans_btree;

CREATE FUNCTION pg_temp.try_index(method text, OUT "size, MB" numeric, OUT "build, ms" int, OUT "pages a look-up" int, OUT "µs a look-up" int)
LANGUAGE plpgsql AS $$
DECLARE
    start timestamptz := clock_timestamp();
    lookups text := 'SELECT sum((SELECT count(payload) FROM spans WHERE trace_id = id))
                     FROM (SELECT md5(generate_series(1, 1000000, 100)::text)::uuid OFFSET 0) ids(id)';
    plan json;
BEGIN
    EXECUTE format('CREATE INDEX spans_index ON spans USING %I (trace_id)', method);
    "build, ms" := 1000 * extract(epoch FROM clock_timestamp() - start);
    "size, MB" := round(pg_relation_size('spans_index') / 1e6, 1);
    PERFORM timed(lookups);  -- Or the first index would pay for reading the table's pages.
    SELECT ms / 10.0 INTO STRICT "µs a look-up" FROM timed(lookups) WHERE result = 10000;
    EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT * FROM spans WHERE trace_id = md5('42')::uuid INTO plan;
    "pages a look-up" := (plan #>> '{0,Plan,Shared Hit Blocks}')::int + (plan #>> '{0,Plan,Shared Read Blocks}')::int;
    DROP INDEX spans_index;
END $$;

\echo '  SELECT * FROM spans WHERE trace_id = ...;'
\echo
SET jit = off;
SELECT method AS index, figures.* FROM unnest('{btree,bloommap}'::text[]) method, pg_temp.try_index(method) figures;
DROP TABLE spans;

CREATE UNLOGGED TABLE logs AS SELECT format('request %s took %s ms', md5(i::text)::uuid, i % 900) AS message FROM generate_series(1, 200000) i;
\set search 'SELECT count(*) FROM logs WHERE message LIKE ''%a1d0c6e8-3f02%'''
SELECT ms AS scan_ms FROM timed(:'search') \gset
CREATE INDEX ON logs USING bloommap (message text_like_ops);
ANALYZE logs;
SELECT result AS lines, ms AS index_ms FROM timed(:'search') \gset
\echo '  CREATE INDEX ON logs USING bloommap (message text_like_ops);'
\echo ' ' :search;
\echo
\echo Found :lines of 200,000 lines in :index_ms ms, and in :scan_ms ms without the index
