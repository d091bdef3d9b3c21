\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Keys that are equal must meet; keys of another class must be refused.
CREATE EXTENSION citext;
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN address AS citext;
CREATE TYPE pair AS (id int, name text);
CREATE TYPE mood AS ENUM ('fine');

-- Tries a pair of keys in every kind, added singly, as an array and by the aggregate.
CREATE FUNCTION pg_temp.meets(added text, probed text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT pg_temp.try(format('SELECT bf_contains(%s, %s)', format(build, added, kind), probed)), ' / ')
    FROM kinds, unnest(ARRAY['bf_add(bf_create(1000, 1e-6, %2$L), %1$s)',
                             'bf_add_all(bf_create(1000, 1e-6, %2$L), ARRAY[%1$s])',
                             '(SELECT bf_agg(%1$s, 1000, 1e-6, %2$L))']) build
$$;

SELECT count(*) AS pairs, string_agg(DISTINCT pg_temp.meets(format('(%s)::%s', n, a), format('(%s)::%s', n, b)), ',') AS found
FROM unnest('{int2,int4,int8,numeric}'::text[]) a, unnest('{int2,int4,int8,numeric}'::text[]) b,
     unnest('{-32768,-1,0,7}'::int[]) n;

-- In each row the first two keys are equal and the third is not.
SELECT added, pg_temp.try(format('SELECT key_type FROM bf_info(bf_add(bf_create(1), %s))', added)) AS class,
       pg_temp.meets(added, same) AS same, pg_temp.meets(added, other) AS other
FROM (VALUES
    ($$7$$, $$7.00$$, $$7.01$$),
    ($$2.50$$, $$2.5$$, $$25$$),
    ($$4294967296$$, $$4294967296.0$$, $$0$$),
    ($$(-9223372036854775808)::int8$$, $$-9223372036854775808.0$$, $$9223372036854775808$$),
    ($$1e30$$, $$1e30 + 0.0$$, $$1e31$$),
    ($$'NaN'::numeric$$, $$'nan'::numeric$$, $$'Infinity'::numeric$$),
    ($$7::positive$$, $$7::int8$$, $$8$$),
    ($$'-0'::float8$$, $$0::float4$$, $$1e-300::float8$$),
    ($$'NaN'::float4$$, $$-('Infinity'::float8 - 'Infinity')$$, $$'Infinity'::float8$$),
    ($$0.1::float4$$, $$0.1::float4::float8$$, $$0.1::float8$$),
    ($$'café'$$, $$'café'::varchar$$, $$'Café'$$),
    ($$'ab'::name$$, $$'ab' COLLATE "C"$$, $$'ab '$$),
    ($$''::text$$, $$''::name$$, $$' '$$),
    ($$'ab'::char(5)$$, $$'ab'::char(2)$$, $$' ab'::char(5)$$),
    ($$'Ann@B.c'::citext$$, $$'aNN@b.C'::address$$, $$'ann@b.c '::citext$$),
    ($$'\x00ff'::bytea$$, $$'\000\377'::bytea$$, $$'\x00ff00'::bytea$$),
    ($$md5('')::uuid$$, $$upper(md5(''))::uuid$$, $$md5('a')::uuid$$),
    ($$true$$, $$'yes'::bool$$, $$false$$),
    ($$date '2024-02-29'$$, $$date '2024-03-01' - 1$$, $$date 'infinity'$$),
    ($$time '13:00'$$, $$time '1:00 pm'$$, $$time '13:00:00.000001'$$),
    ($$timestamp '2024-01-01'$$, $$timestamp '2023-12-31 24:00'$$, $$timestamp '2024-01-01 01:11:34.967296'$$),
    ($$timestamptz '2024-01-01 12:00Z'$$, $$timestamptz '2024-01-01 21:00+09'$$, $$timestamptz '2024-01-01 12:00+09'$$),
    ($$interval '1 day'$$, $$interval '24 hours'$$, $$interval '23 hours'$$),
    ($$interval '1 mon -1 hour'$$, $$interval '29 days 23 hours'$$, $$interval '1 mon'$$),
    ($$interval '-1 hour'$$, $$interval '-1 day 23 hours'$$, $$interval '1 hour'$$),
    ($$inet '10.0.0.0/8'$$, $$cidr '10/8'$$, $$inet '10.0.0.0/9'$$),
    ($$inet '::1'$$, $$inet '0::0:1/128'$$, $$inet '0.0.0.1'$$),
    ($$(3, 'x')::pair$$, $$(3.0, 'x')$$, $$(3, 'y')$$),
    ($$('a', 'bc')$$, $$('a'::varchar, 'bc'::name)$$, $$('ab', 'c')$$),
    ($$(1, NULL::text)$$, $$(1, NULL)$$, $$(1, '')$$),
    ($$(1, 'A'::citext)$$, $$('1', 'a')$$, $$(1, 'b')$$),
    -- Text is read as a literal where no setting can change its meaning.
    ($$7$$, $$' 7.0 '$$, $$'8'$$),
    ($$'ab'::char(5)$$, $$'ab   '$$, $$'abc'$$),
    ($$'Ann'::citext$$, $$'ANN'::varchar$$, $$'Anne'$$),
    ($$md5('')::uuid$$, $$'D41D8CD9-8F00-B204-E980-0998ECF8427E'$$, $$md5('a')$$),
    ($$'\x00ff'::bytea$$, $$'\x00FF'$$, $$'\x00fe'$$),
    ($$inet '10.0.0.1'$$, $$'10.0.0.1/32'$$, $$'10.0.0.2'$$)
) v(added, same, other);

SELECT added, probed, pg_temp.meets(added, probed) AS error
FROM (VALUES
    ($$7$$, $$7::float8$$), ($$'7'$$, $$7$$), ($$'a'$$, $$'a'::citext$$), ($$'a'$$, $$'a'::char(2)$$),
    ($$7$$, $$'7'::name$$), ($$7::float8$$, $$'7'$$), ($$true$$, $$'t'$$), ($$current_date$$, $$'2024-01-01'$$),
    ($$now()$$, $$localtimestamp$$), ($$7$$, $$ROW(7)$$), ($$ROW(7)$$, $$7$$), ($$(1, 2)$$, $$(1, 2, 3)$$),
    ($$(1, 'a')$$, $$(1, 2)$$), ($$7$$, $$'seven'$$), ($$md5('')::uuid$$, $$'x'$$),
    ($$7$$, $$ARRAY[7]$$), ($$7$$, $$'7'::jsonb$$), ($$7$$, $$int4range(1, 2)$$), ($$7$$, $$'fine'::mood$$),
    ($$7$$, $$7::oid$$), ($$7$$, $$timetz '1:00Z'$$), ($$ROW(7)$$, $$ROW(ARRAY[7])$$), ($$ROW(7)$$, $$ROW(ROW(7))$$),
    ($$ROW(7)$$, $$ROW()$$)
) v(added, probed);
SELECT bf_add(pg_temp.one(1), 1.5::float8);
SELECT bf_add(bf_create(1), '{}'::jsonb);

-- A literal that is added takes the filter's class too.
SELECT bf_add(pg_temp.one(1), '2') @> 2 AS number, bf_add_all(pg_temp.one('a'::citext), '{B}'::text[]) @> 'b' AS citext;

-- Stored forms: compressed, out of line, in a composite column, in a table with a dropped column.
CREATE TABLE stored_keys (gone int, long text, both_fields pair);
ALTER TABLE stored_keys DROP gone;
INSERT INTO stored_keys VALUES (repeat('abc', 500000), (3, 'x'));
SELECT pg_column_size(long) BETWEEN 3000 AND 100000 AS compressed_and_external,
       pg_temp.one(long) @> repeat('abc', 500000) AS text,
       pg_temp.one(ROW(long, 1)) @> (repeat('abc', 500000), 1) AS field,
       pg_temp.one(both_fields) @> (3, 'x') AS composite
FROM stored_keys;
ALTER TABLE stored_keys DROP long, DROP both_fields, ADD id int8 DEFAULT 3, ADD name varchar DEFAULT 'x';
SELECT pg_temp.one(stored_keys) @> (3, 'x') AS whole_row FROM stored_keys;

SET TimeZone = 'Asia/Tokyo';
SELECT pg_temp.one(timestamptz '2024-01-01 09:00') AS tokyo \gset
SET TimeZone = 'UTC';
SELECT :'tokyo'::bloomfilter @> timestamptz '2024-01-01 00:00' AS any_time_zone;

-- A record's type can change from row to row at one call site.
SELECT pg_temp.one((1, 'a')) @> r FROM (VALUES (ROW(1::int2, 'a'::text)), (ROW(1.0, 'a'::name)), (ROW(2, 'a'))) v(r);

-- NULLs.
SELECT bf_add(f, NULL) = f AS add, bf_add_all(f, NULL::int[]) = f AS add_all, bf_add_all(f, '{NULL}'::int[]) = f AS element,
       bf_contains(f, NULL) AS key, bf_contains(NULL, 1) AS filter, bf_add(bf_create(9), NULL::int) = bf_create(9) AS classless
FROM pg_temp.one(1) f;
SELECT bf_add(NULL, 1);

-- bf_screen keeps order, duplicates and type.
SELECT bf_screen(f, ARRAY[3, 9, NULL, 1, 3]), bf_screen(f, '{{1.0,8},{2.00,9}}'::numeric[]), bf_screen(f, '{}'::int8[]),
       bf_screen(bf_create(1), '{a}'::text[]), 2 <@ f AS contained
FROM bf_add_all(bf_create(10, 1e-6), ARRAY[1, 2, 3]) f;
SELECT bf_screen(pg_temp.one((1, 'a')), ARRAY[(1, 'a'), (2, 'a')]::pair[]);
SELECT bf_screen(pg_temp.one(1), '{1}'::text[]);
SELECT bf_screen(pg_temp.one(1), '{}'::float8[]);

DROP TABLE stored_keys;
DROP TYPE pair, mood, positive, address;
DROP EXTENSION citext;
