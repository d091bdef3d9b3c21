-- Scans test such a table row by row, and bloommap refuses it.
CREATE EXTENSION bloomfilter;
\i test/helpers.sql
CREATE FUNCTION other_heap(internal) RETURNS table_am_handler LANGUAGE c AS :'module';
CREATE ACCESS METHOD other_heap TYPE TABLE HANDLER other_heap;
CREATE TABLE facts (k int) USING other_heap;
INSERT INTO facts SELECT i % 1000 FROM generate_series(1, 50000) i;
CREATE TABLE wanted AS SELECT generate_series(1, 10) AS k;
ANALYZE;
SET bloomfilter.enable_join_filter = on;

DO $$
DECLARE
    query text;
BEGIN
    FOREACH query IN ARRAY ARRAY['SELECT count(*) FROM facts JOIN wanted USING (k)',
                                 'SELECT count(*) FROM facts WHERE (SELECT bf_agg(k, 1000) FROM wanted) @> k'] LOOP
        ASSERT pg_temp.try(query) = '500', query;
        ASSERT pg_temp.plan(query)::text ~ 'Bloom Scan', query;
    END LOOP;
    ASSERT pg_temp.total(pg_temp.plan('SELECT FROM facts JOIN wanted USING (k)'), 'Rows Removed by Bloom Filter') > 49000;
    ASSERT pg_temp.try('CREATE INDEX ON facts USING bloommap (k)') ~ '^0A000 .*not a heap table';
END $$;
