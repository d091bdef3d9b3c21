\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The index keeps every key through whatever happens to its table.
CREATE TABLE items (k bigint UNIQUE, note text);
INSERT INTO items SELECT generate_series(1, 50000);
CREATE INDEX items_bf ON items USING bloomfilter (k);
CREATE TEMP VIEW health AS
SELECT (SELECT count(*) FROM items WHERE NOT bf_index_contains('items_bf', k)) AS lost,
       (SELECT count(*) <= 20000 * fpr FROM generate_series(-20000, -1) i WHERE bf_index_contains('items_bf', i)) AS within_rate,
       layers, capacity
FROM bf_index_info('items_bf');

SELECT index, kind, key_type, fpr, bytes = pg_relation_size(index) AS bytes, round(estimated_keys, -3) AS keys
FROM bf_index_info('items_bf');
TABLE health;
SELECT bf_index_contains('items_bf', 7.0) AS numeric, bf_index_contains('items_bf', '7') AS literal,
       bf_index_contains('items_bf', 7.5) AS fraction, bf_index_contains('items_bf', NULL) AS null;
SELECT bf_index_contains('items_bf', 7::float8);

INSERT INTO items VALUES (NULL), (60000);
UPDATE items SET k = k + 100000 WHERE k % 3 = 0;
INSERT INTO items VALUES (1), (60001) ON CONFLICT (k) DO UPDATE SET k = 60002;
COPY items (k) FROM stdin;
60003
\.
BEGIN;
INSERT INTO items VALUES (60004);
SELECT bf_index_contains('items_bf', 60004) AS own_insert;
DELETE FROM items WHERE k = 2;
ROLLBACK;
TABLE health;

-- A snapshot is a value with the same answers, that can be added to.
SELECT bool_and(f @> i = bf_index_contains('items_bf', i)) AS same_answers
FROM bf_index_snapshot('items_bf') f, generate_series(-50000, 160000) i;
SELECT f::text::bloomfilter = f AS valid, bf_add(f, -1) @> -1 AS can_add, (bf_info(f)).kind FROM bf_index_snapshot('items_bf') f;

-- VACUUM drops deleted keys when it merges the layers.
DELETE FROM items WHERE k = 4;
VACUUM items;
SELECT bf_index_contains('items_bf', 4), * FROM health;
REINDEX INDEX items_bf;
SELECT layers, lost, within_rate FROM health;
VACUUM FULL items;
SELECT layers, lost, within_rate FROM health;
CLUSTER items USING items_k_key;
SELECT layers, lost, within_rate FROM health;
DROP VIEW health;
REINDEX INDEX CONCURRENTLY items_bf;
SELECT bool_and(bf_index_contains('items_bf', k)) AS has_all FROM items;
ALTER TABLE items ALTER k TYPE text;
SELECT bool_and(bf_index_contains('items_bf', k)) AS has_all, (SELECT key_type FROM bf_index_info('items_bf')) FROM items;
ALTER TABLE items ALTER k TYPE varchar;
SELECT bool_and(bf_index_contains('items_bf', k)) AS has_all FROM items;
BEGIN;
TRUNCATE items;
SELECT bf_index_contains('items_bf', '7') AS while_truncated;
ROLLBACK;
SELECT bf_index_contains('items_bf', '7') AS restored;

-- Changes of type that rewrite nothing, but change what is equal.
CREATE EXTENSION citext;
TRUNCATE items;
INSERT INTO items VALUES ('Mixed ');
ALTER TABLE items ALTER k TYPE bpchar;
SELECT bf_index_contains('items_bf', 'Mixed') AS padded;
ALTER TABLE items ALTER k TYPE citext;
SELECT bf_index_contains('items_bf', 'MIXED') AS case_blind;
ALTER TABLE items ALTER k TYPE text;
SELECT bf_index_contains('items_bf', 'Mixed') AS text;
DROP TABLE items;
DROP EXTENSION citext;

-- Indexed while empty.
CREATE TABLE late (k bigint);
CREATE INDEX CONCURRENTLY late_bf ON late USING bloomfilter (k);
INSERT INTO late SELECT generate_series(1, 1000000);
SELECT count(*) AS lost FROM late WHERE NOT bf_index_contains('late_bf', k);
SELECT count(*) <= 2000 AS within_rate FROM generate_series(-200000, -1) i WHERE bf_index_contains('late_bf', i);
SELECT layers, bytes, current_fpr < fpr AS estimated_within_rate FROM bf_index_info('late_bf') \gset
\echo :layers :estimated_within_rate

-- Keys that it holds neither grow it nor write WAL: the records are the heap's alone.
SELECT pg_temp.plan('INSERT INTO late SELECT generate_series(1, 100000)', 'ANALYZE, WAL') -> 'WAL Records' AS records;
SELECT (layers, bytes) = (:layers, :bytes) AS same_size FROM bf_index_info('late_bf');

-- A filter larger than the memory for building it is the same filter.
CREATE INDEX roomy ON late USING bloomfilter (k) WITH (fpr = 1e-6);
SET maintenance_work_mem = '1MB';
CREATE INDEX cramped ON late USING bloomfilter (k) WITH (fpr = 1e-6);
RESET maintenance_work_mem;
SELECT pg_relation_size('cramped') > 4e6 AS larger, bf_index_snapshot('cramped') = bf_index_snapshot('roomy') AS same;
DROP TABLE late;

-- A call site that outlives statements sees new layers and a rebuild.
CREATE TEMP TABLE scratch (k int);
CREATE INDEX scratch_bf ON scratch USING bloomfilter (k);
DO $$
BEGIN
    FOR i IN 1..8 LOOP
        INSERT INTO scratch SELECT generate_series(i * 20000 - 19999, i * 20000);
        IF i = 6 THEN REINDEX INDEX scratch_bf; END IF;
        ASSERT bf_index_contains('scratch_bf', i * 20000);
    END LOOP;
END $$;
