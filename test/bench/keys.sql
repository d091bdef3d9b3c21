-- A million keys and a million others, as numbers and as addresses.
CREATE TABLE ids AS SELECT present(i) AS k FROM generate_series(1, 1000000) i;
CREATE TABLE absent_ids AS SELECT absent(i) AS k FROM generate_series(1, 1000000) i;
CREATE TABLE emails AS SELECT 'user' || abs(k % 10000000000) || '@example.com' AS k FROM ids;
CREATE TABLE absent_emails AS SELECT 'user' || abs(k % 10000000000) || '@example.com' AS k FROM absent_ids;
CREATE TABLE ten_million AS SELECT present(i) AS k FROM generate_series(1, 10000000) i;
CREATE TABLE samples AS
SELECT array_agg(present(i)) AS hits, array_agg(absent(i)) AS misses,
       array_agg(CASE i % 2 WHEN 0 THEN present(i) ELSE absent(i) END) AS mixed
FROM generate_series(1, 100000) i;
CREATE INDEX ids_btree ON ids (k);
VACUUM (FREEZE, ANALYZE);
CHECKPOINT;
