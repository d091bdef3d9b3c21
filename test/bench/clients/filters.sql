CREATE TABLE keys AS SELECT present(i) AS id, 'user' || i || '@example.com' AS email FROM generate_series(1, 1000000) i;
CREATE TABLE filters (n serial PRIMARY KEY, kind text, key_type text, f bloomfilter);
INSERT INTO filters (kind, key_type, f) SELECT 'blocked', 'text', bf_agg(email) FROM keys;
INSERT INTO filters (kind, key_type, f)
SELECT kind, 'bigint', (SELECT bf_agg(id, NULL, 0.01, kind) FROM keys) FROM unnest('{blocked,classic,static,parquet}'::text[]) kind;
VACUUM ANALYZE;

-- What the clients measure: probes and queries a second, and the milliseconds to fetch and check a filter.
CREATE TABLE rounds (client text, n int, probes float8, queries float8, fetch_ms float8);
