\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Against filters that Parquet's own libraries wrote.
CREATE TEMP TABLE manifest (file text, format text, library text, probed_by text, key_type regtype, encoding text, n text, fpp text,
    strategy text, k int, bitset_bytes int, header_bytes int, keys_sql text, absent_sql text, absent_maybe int);
\copy manifest FROM 'test/data/parquet/manifest.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
CREATE TEMP TABLE files (file text, hex text);
\copy files FROM PROGRAM 'cd test/data/parquet && grep "" *.hex' (DELIMITER ':')
CREATE TEMP VIEW written AS
SELECT * FROM manifest JOIN (SELECT file, decode(string_agg(hex, '' ORDER BY ctid), 'hex') AS bytes FROM files GROUP BY 1) f USING (file);

-- Import: every key is found, and exactly their false positives.
SELECT file, (bf_info(f)).key_type, bf_to_parquet(f::text::bloomfilter) = bytes AS round_trip,
       pg_temp.try(format('SELECT bool_and(%L::bloomfilter @> k) FROM (%s) s(k)', f, keys_sql)) AS has_all,
       pg_temp.try(format('SELECT count(*) FROM (%s) s(k) WHERE %L::bloomfilter @> k', absent_sql, f)) AS maybe, absent_maybe
FROM (SELECT *, bf_from_parquet(bytes, key_type) AS f FROM written OFFSET 0) s ORDER BY 1;

-- Rebuilding, from the parameters and from an empty import of the same size.
SELECT file,
       CASE WHEN n <> '-' THEN pg_temp.try(format('SELECT bf_to_parquet(bf_agg(k, %s, %s, ''parquet'')) = %L FROM (%s) s(k)',
                                                  n, fpp, bytes, keys_sql)) END AS by_aggregate,
       pg_temp.try(format('SELECT bf_to_parquet(bf_add_all(bf_from_parquet(%L, %L), array_agg(k))) = %L FROM (%s) s(k)',
                          substr(bytes, 1, header_bytes) || decode(repeat('00', bitset_bytes), 'hex'), key_type, bytes, keys_sql)) AS by_shape
FROM written ORDER BY 1;

-- The size is the least power of two that keeps the true rate. The writers' formula would fit 1,692 keys into 2 kB.
SELECT keys, rate, bits / 8 AS bytes, hashes, expected_fpr <= rate AS within_rate
FROM (VALUES (1, 0.5), (1, 1e-9), (1550, 0.01), (1570, 0.01), (1000000, 0.01), (100000000, 0.01)) v(keys, rate), bf_plan(keys, rate, 'parquet');
SELECT bf_create(110000000, 0.01, 'parquet');
SELECT abs(cardinality(bf_screen(f, ARRAY(SELECT generate_series(-100000, -1)))) / (100000 * current_fpr) - 1) < 0.15 AS true_rate,
       abs(estimated_keys - 24000) < 400 AS estimate
FROM (SELECT bf_agg(i, NULL, 0.01, 'parquet') FROM generate_series(1, 24000) i) s(f), bf_info(f);

-- The first key's type decides the class, as a column's type would.
CREATE FUNCTION pg_temp.of(key anycompatible) RETURNS bloomfilter LANGUAGE sql AS $$ SELECT bf_add(bf_create(100, 1e-6, 'parquet'), key) $$;
SELECT key, pg_temp.try(format('SELECT key_type FROM bf_info(pg_temp.of(%s))', key)) AS class,
       pg_temp.try(format($$SELECT bf_agg(%1$s, 100, 1e-6, 'parquet') = pg_temp.of(%1$s)$$, key)) = 'true' AS as_aggregated
FROM unnest(ARRAY['1::int2', '1', '1::int8', '1::real', '1::float8', $$'a'$$, $$'a'::varchar$$, $$'a'::bytea$$, $$md5('')::uuid$$,
                  '1.5', 'current_date', 'now()', 'true', $$'a'::char(2)$$, '(1, 2)']) key;

-- SQL's equality rules.
SELECT f @> (-1)::int2 AS int2, f @> (-1)::int8 AS int8, f @> -1.0 AS numeric, f @> '-1' AS literal, f @> 4294967295 AS same_low_bits
FROM pg_temp.of(-1) f;
SELECT bf_add(pg_temp.of(-1), 4294967295);
SELECT (bf_info(f)).key_type, f @> 0::float8 AS zero, f @> '-0'::real AS minus_zero, f @> 'NaN'::float8 AS nan, f @> 1::real AS one,
       bf_screen(f, '{1,NaN,-0,0,0.1}'::float8[])
FROM (VALUES (pg_temp.of(0::real)), (pg_temp.of('-0'::real)), (pg_temp.of(0::float8)), (pg_temp.of('-0'::float8))) v(f);
SELECT pg_temp.of(0::float8) = pg_temp.of('-0'::float8) AS same_bits, pg_temp.of(0.1::real) @> 0.1::real::float8 AS widened,
       pg_temp.of(0.1::real) @> 0.1::float8 AS unequal;

-- Combining, in SQL and in parallel workers; and an import with a filter of its size.
SELECT (pg_temp.of(1) | pg_temp.of(2)) = bf_add(pg_temp.of(1), 2) AS united,
       bf_screen(bf_add(pg_temp.of(1), 2) & bf_add(pg_temp.of(2), 3), '{1,2,3}'::int[]) AS intersected,
       bf_screen(bf_from_parquet(bf_to_parquet(pg_temp.of(1)), 'smallint') | pg_temp.of(2), '{1,2,3}'::int[]) AS with_import;
SELECT pg_temp.of(1) | pg_temp.of(1::int8);
CREATE TABLE numbers AS SELECT generate_series(1, 20000) AS i;
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT capacity, pg_temp.plan(query, 'COSTS off')::text ~ '"Partial Mode": "Partial"' AS parallel,
       pg_temp.rows_of(query) = (SELECT format('(%s)', md5(bf_agg(i, 20000, 0.01, 'parquet')::bytea)) FROM generate_series(1, 20000) i) AS same
FROM unnest('{20000,"NULL"}'::text[]) capacity, format($$SELECT md5(bf_agg(i, %s, 0.01, 'parquet')::bytea) FROM numbers$$, capacity) query;
COMMIT;

-- A single probe of a stored filter reads a slice.
CREATE TABLE stored AS SELECT bf_agg(i, 200000, 0.01, 'parquet') AS f FROM numbers;
SELECT pg_temp.buffers('SELECT f @> 7 FROM stored') > 0 AS warm;
SELECT pg_temp.buffers('SELECT f @> 7 FROM stored') < 20 AS slices, pg_temp.buffers('SELECT md5(f::bytea) FROM stored') > 45 AS whole;
SELECT count(*) FILTER (WHERE (f @> i) = (i > 0)) AS right_answers FROM stored, generate_series(-19, 20) i;
DROP TABLE numbers, stored;

-- Bytes after the bitset are ignored, even those of another filter.
SELECT bool_and(bf_to_parquet(bf_from_parquet(bytes || after, key_type)) = bytes) AS ignored
FROM written, LATERAL (VALUES ('\x00'), ('\xff'), (bytes)) v(after);

-- Cut and foreign bytes.
SELECT bytes AS good FROM written WHERE bitset_bytes = 32 \gset
SELECT damage, pg_temp.try(format('SELECT bf_from_parquet(%L, ''bigint'')', bytes))
FROM (SELECT :'good'::bytea) s(good), LATERAL (VALUES
    ('empty', ''), ('cut in the size', '\x1580'), ('cut in the header', substr(good, 1, 14)), ('cut in the bitset', substr(good, 1, 46)),
    ('no header', substr(good, 16)), ('a file', 'PAR1' || good), ('our own', bf_create(9)::bytea),
    ('size 0', set_byte(good, 1, 0)), ('size 16', set_byte(good, 1, 32)), ('negative size', set_byte(good, 1, 65)),
    ('long size', '\x15ffffffffff01'), ('padded size', '\x15c000' || substr(good, 3)), ('huge size', '\x15c0ffffff0f' || substr(good, 3)),
    ('algorithm', set_byte(good, 3, 44)), ('hash', set_byte(good, 7, 44)), ('compression', set_byte(good, 11, 44)),
    ('field', set_byte(good, 14, 21))) v(damage, bytes);
SELECT bf_from_parquet(:'good', 'date');
SELECT pg_temp.try(format('SELECT bf_from_parquet(%L, %L)', :'good', type)) FROM unnest('{numeric,timestamp,jsonb,0}'::text[]) type;
SELECT bf_to_parquet(bf_create(9));
