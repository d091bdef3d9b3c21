-- Counting the rows that pass a stored filter, against counting all.
SET bench.area = 'filtered';

-- 6 million keys at 1% would take 7 MB, so for the small filter the table repeats its keys.
CREATE UNLOGGED TABLE repeated AS SELECT present(pick(i, 5, 1700000)) AS k FROM generate_series(1, 6000000) i;
VACUUM ANALYZE repeated;
CREATE UNLOGGED TABLE five AS SELECT i::bigint AS id, present(i) AS k, now() AS at, i % 1000 AS amount, 'note ' || i AS note FROM generate_series(1, 3000000) i;
CREATE UNLOGGED TABLE five_key_last AS SELECT id, note, at, nullif(amount % 10, 0) AS amount, k FROM five;
VACUUM ANALYZE five, five_key_last;
CREATE UNLOGGED TABLE filters (name text, f bloomfilter);
INSERT INTO filters SELECT '1 MB, 1%', bf_agg(absent(i), 810000) FROM generate_series(1, 810000) i;
INSERT INTO filters SELECT '1 MB, 48%', bf_agg(present(i), 810000) FROM generate_series(1, 810000) i;
INSERT INTO filters SELECT '60 MB, 1%', bf_agg(present(i * 100), 48500000) FROM generate_series(1, 60000) i;
INSERT INTO filters SELECT '60 MB, 48%', bf_agg(present(i), 48500000) FROM generate_series(1, 2880000) i;
VACUUM ANALYZE filters;

CREATE PROCEDURE screen(name text, goal text, keys text, workers int DEFAULT 0, setting text DEFAULT 'on', remark text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    CALL duel(name || ' pass' || CASE WHEN workers > 0 THEN ', parallel' WHEN setting = 'off' THEN ', `enable_scan = off`' ELSE remark END,
              'bare scan', goal,
              joined(false, workers, format('SET LOCAL bloomfilter.enable_scan = %s;
                     SELECT count(k) FROM %s WHERE bf_contains((SELECT f FROM filters WHERE name = %L), k)', setting, keys, name)),
              joined(false, workers, 'SELECT count(k) FROM ' || keys), rounds => CASE setting WHEN 'on' THEN 7 ELSE 3 END);
END $$;
CALL screen('1 MB, 1%', 'at most 0.6', 'keys');
CALL screen('1 MB, 1%', 'at most 0.6', 'five', remark => ', five columns');
CALL screen('1 MB, 1%', NULL, 'five_key_last', remark => ', five columns, key last');
CALL screen('1 MB, 48%', 'at most 0.9', 'repeated');
CALL screen('60 MB, 1%', 'at most 1.2', 'keys');
CALL screen('60 MB, 48%', 'at most 1.5', 'keys');
CALL screen('1 MB, 1%', NULL, 'keys', workers => 2);
CALL screen('1 MB, 1%', NULL, 'keys', setting => 'off');
CALL screen('60 MB, 1%', NULL, 'keys', setting => 'off');
