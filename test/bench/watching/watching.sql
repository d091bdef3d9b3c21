-- Reading the view when a table of 1,000 partitions has an index of each method.
CREATE TABLE watched (k bigint) PARTITION BY HASH (k);
SELECT format('CREATE TABLE watched_%s PARTITION OF watched FOR VALUES WITH (MODULUS 1000, REMAINDER %1$s)', i) FROM generate_series(0, 999) i \gexec
CREATE INDEX ON watched USING bloomfilter (k);
CREATE INDEX ON watched USING bloommap (k);
INSERT INTO watched SELECT present(generate_series(1, 1000000));
VACUUM ANALYZE;
\connect
SET bench.area = 'watching';
SELECT milliseconds('SELECT count(s) FROM bf_stat_indexes s') AS first \gset
CALL record('`bf_stat_indexes` over 1,000 partitions with two indexes each, on a new connection', NULL, 'at most 1000', 'ms', :first, 1);
CALL record('the same again', NULL, 'at most 1000', 'ms', milliseconds('SELECT count(s) FROM bf_stat_indexes s'), 1);
DROP TABLE watched;
