-- What pg_upgrade must carry over; after.sql checks it.
CREATE TABLE t (k text);
CREATE INDEX t_bf ON t USING bloomfilter (k);
INSERT INTO t SELECT generate_series(1, 50000);
CREATE TABLE filters AS
SELECT kind, bf_agg(k, 50000, 0.01, kind) AS f FROM unnest('{blocked,classic,counting,scalable,static,parquet}'::text[]) kind, t GROUP BY 1;
CREATE TABLE snapshot AS SELECT bf_index_snapshot('t_bf') AS f;
