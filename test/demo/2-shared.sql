-- De-duplicates a crawler's links with a shared filter, and with a table.
\echo
\echo '== A shared filter'
\echo Sifting 300,000 links, of which 200,000 are distinct
CREATE TABLE links AS
SELECT 'https://example.com/' || md5((i % 200000)::text) AS url FROM generate_series(1, 300000) i;
CREATE TABLE seen_table (url text PRIMARY KEY);
SELECT bf_create_shared('seen_filter', 'text', capacity => 200000) \gset
SELECT * FROM timed('WITH new AS (INSERT INTO seen_table TABLE links ON CONFLICT DO NOTHING RETURNING url) SELECT count(*) FROM new') \gset table_
SELECT * FROM timed($$SELECT count(*) FROM links WHERE bf_shared_add('seen_filter', url)$$) \gset filter_
-- The keys of one large transaction stay claims until then.
VACUUM seen_table, seen_filter;
\echo
SELECT place AS "remembered in", new AS "new links", ms, pg_size_pretty(pg_total_relation_size(name)) AS "size after VACUUM"
FROM (VALUES ('table with a primary key', :table_result, :table_ms, 'seen_table'),
             ('shared filter', :filter_result, :filter_ms, 'seen_filter')) v(place, new, ms, name);
\echo An add belongs to its transaction, so after a rollback the retry is new again:
\pset format unaligned
\pset tuples_only on
\set ECHO queries
BEGIN;
SELECT bf_shared_add('seen_filter', 'https://example.com/retry');
ROLLBACK;
SELECT bf_shared_add('seen_filter', 'https://example.com/retry');
SELECT bf_shared_add('seen_filter', 'https://example.com/retry');
