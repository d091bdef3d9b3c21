\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The text form, casts and equality.
SELECT bf_create();
SELECT kind, f::text::bloomfilter = f AS text, (E' \n' || upper(f::text) || E'\t')::bloomfilter = f AS as_typed,
       f::bytea::bloomfilter = f AS bytea, f::text = f::bytea::text AS like_bytea, f <> bf_add(f, 2) AS differs
FROM kinds, bf_add(bf_create(100, 0.01, kind), 1) f;
SET bytea_output = escape;
SELECT left(bf_create()::text, 8);
RESET bytea_output;

SELECT count(DISTINCT f::bytea) AS by_bytes, (SELECT count(*) FROM (SELECT DISTINCT pg_temp.one(i % 3) FROM generate_series(1, 9) i) d) AS by_hash
FROM generate_series(1, 9) i, pg_temp.one(i % 3) f;

SELECT input, pg_temp.try(format('SELECT %L::bloomfilter', input))
FROM unnest(ARRAY['', '{1,2}', '\x', '\x4', '\xzz', '\x4246']) input;
SELECT set_byte(pg_temp.one(1)::bytea, 100, 1)::bloomfilter;
SELECT set_byte(pg_temp.one(1)::bytea, 2, 2)::bloomfilter;
SELECT bf_to_guava(bf_create(1000, 0.01, 'classic'))::bloomfilter;

SELECT typstorage FROM pg_type WHERE typname = 'bloomfilter';
SELECT castsource::regtype, casttarget::regtype, castcontext FROM pg_cast
WHERE 'bloomfilter'::regtype IN (castsource, casttarget) ORDER BY castsource;
SELECT bf_contains('my_shared_filter', 1);
