\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Against files that Guava itself wrote.
CREATE TEMP TABLE manifest (file text, format text, library text, probed_by text, key_type regtype, funnel text, n int, fpp float8,
    strategy int, k int, bitset_bytes int, header_bytes int, keys_sql text, absent_sql text, absent_maybe int);
\copy manifest FROM 'test/data/guava/manifest.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
CREATE TEMP TABLE files (file text, hex text);
\copy files FROM PROGRAM 'cd test/data/guava && grep "" *.hex' (DELIMITER ':')
CREATE TEMP VIEW written AS
SELECT * FROM manifest JOIN (SELECT file, decode(string_agg(hex, '' ORDER BY ctid), 'hex') AS bytes FROM files GROUP BY 1) f USING (file);

-- Import: every key is found, and exactly Guava's false positives.
SELECT file, (bf_info(f)).key_type, bf_to_guava(f) = bytes AS round_trip,
       pg_temp.try(format('SELECT bool_and(%L::bloomfilter @> k) FROM (%s) s(k)', f, keys_sql)) AS has_all,
       pg_temp.try(format('SELECT count(*) FROM (%s) s(k) WHERE %L::bloomfilter @> k', absent_sql, f)) AS maybe, absent_maybe
FROM (SELECT *, bf_from_guava(bytes, key_type) AS f FROM written WHERE strategy = 1 OFFSET 0) s ORDER BY 1;

-- Rebuilding, from the parameters and from an empty import of the same shape.
SELECT file,
       pg_temp.try(format('SELECT bf_to_guava(bf_agg(k, %s, %s, ''classic'')) = %L FROM (%s) s(k)', n, fpp, bytes, keys_sql)) AS by_aggregate,
       pg_temp.try(format('SELECT bf_to_guava(bf_add_all(bf_from_guava(%L, %L), array_agg(k))) = %L FROM (%s) s(k)',
                          bf_to_guava(bf_create_classic(8 * bitset_bytes, k)), key_type, bytes, keys_sql)) AS by_shape
FROM written WHERE strategy = 1 ORDER BY 1;
-- By aggregate, an integer is a bigint and Guava 31's sizing of one key is not ours: hence the two that differ.

CREATE TEMP TABLE sizing (n int, fpp float8, old_k text, old_words text, k text, words text);
\copy sizing FROM 'test/data/guava/guava_sizing.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)
SELECT count(*) AS pairs_in_our_range, count(*) FILTER (WHERE (hashes, bits / 64) = (k::int, words::int)) AS agree
FROM (SELECT * FROM sizing WHERE n >= 1 AND fpp BETWEEN 1e-9 AND 0.5 OFFSET 0) s, bf_plan(n, fpp, 'classic');

-- An integer import is a class of its own.
SELECT bf_from_guava(bytes, 'integer') AS integers FROM written WHERE key_type = 'int4'::regtype \gset
SELECT f @> (-1)::int2 AS int2, f @> (-1)::int8 AS int8, f @> '-1' AS literal, f @> 4294967295 AS same_low_bits, f @> 0.5 AS fraction,
       bf_screen(f, '{-1,4294967295}'::int8[])
FROM (SELECT :'integers'::bloomfilter) s(f);
SELECT bf_add(:'integers', 4294967295);
SELECT :'integers' | bf_add(bf_create_classic(7360, 5), 1);

SELECT bf_from_guava(bytes, key_type) FROM written WHERE strategy = 0;
SELECT bytes, pg_temp.try(format('SELECT bf_from_guava(%L, ''text'')', bytes))
FROM unnest(ARRAY['\x', '\x01077fffffff', '\x0107ffffffff', '\x010700000000', '\x0100000000010000000000000000',
                  '\x0207000000010000000000000000', '\x01070000000100000000000000', '\x010700000001000000000000000000']) bytes;
SELECT pg_temp.try('SELECT ' || call)
FROM unnest(ARRAY[$$bf_from_guava('\x0107000000010000000000000000', 'uuid')$$, $$bf_to_guava(bf_create(9))$$,
                  $$bf_to_guava(bf_add(bf_create_classic(64, 1), true))$$]) call;
