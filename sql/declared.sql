\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The declared key type. Each name prints as one word, which reads back as the same type.
CREATE EXTENSION citext;
CREATE DOMAIN pg_temp.id AS bigint;
CREATE FUNCTION pg_temp.printed(name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    printed text;
BEGIN
    EXECUTE format('CREATE TEMP TABLE names (a bloomfilter(%s))', name);
    printed := format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'names'::regclass AND attnum = 1;
    EXECUTE format('ALTER TABLE names ADD b %s', printed);
    ASSERT count(DISTINCT atttypmod) = 1 FROM pg_attribute WHERE attrelid = 'names'::regclass AND attnum > 0;
    INSERT INTO names VALUES (bf_create(10));
    printed := printed || ': ' || (bf_info(a)).key_type FROM names;
    DROP TABLE names;
    RETURN printed;
END $$;
SELECT name, pg_temp.printed(name)
FROM unnest($${smallint, int, BIGINT, int8, numeric, decimal, real, "'double precision'", float, text, varchar, "'Character Varying'",
               "' varchar(20) '", name, char, bpchar, citext, "'public.citext'", bytea, uuid, "'UUID'", boolean, date, time, timestamp,
               timestamptz, "'timestamp with time zone'", interval, inet, cidr, "'pg_temp.id'"}$$::text[]) name;
SELECT name, pg_temp.try(format('SELECT NULL::bloomfilter(%s)', name))
FROM unnest($${1000, "1000, 0.01", "uuid, text", '', nosuch, jsonb, record, pg_class, unknown, "'int[]'"}$$::text[]) name;
SELECT bloomfilter_typmod_out(7);

-- A filter without keys takes the class, so text is read as a literal of it.
SELECT kind, (bf_info(f)).key_type, f @> 42 AS finds_the_number
FROM kinds, bf_add(bf_create(1000, 0.01, kind)::bloomfilter(bigint), '42') f;
SELECT (bf_info(bf_create()::bloomfilter(uuid))).key_type, bf_add(bf_create(9)::bloomfilter(citext), 'Ann') @> 'ANN' AS case_blind;
SELECT bf_add(bf_create(9)::bloomfilter(bigint), 7) = bf_add(bf_create(9), 7) AS same_bytes,
       bf_create(9)::bloomfilter(date)::text::bloomfilter = bf_create(9)::bloomfilter(date) AS valid;
SELECT bf_add(bf_create(9)::bloomfilter(uuid), 7);
SELECT pg_temp.one(1)::bloomfilter(uuid);
SELECT bf_create(9)::bloomfilter(text)::bloomfilter(uuid);
SELECT pg_temp.one(ROW(1, 2))::bloomfilter(int);
SELECT pg_temp.one(1.5)::bloomfilter(int) @> 1.5 AS the_class_counts,
       bf_from_guava(bf_to_guava(bf_create(9, 0.01, 'classic')), 'integer')::bloomfilter(bigint) IS NOT NULL AS guava,
       (SELECT bf_info(bf_agg(1)::bloomfilter(uuid)) FROM generate_series(1, 0)) AS shapeless;

-- Parquet has classes of its own, and lacks some.
SELECT name, pg_temp.try(format($$SELECT (bf_info(bf_create(9, 0.01, 'parquet')::bloomfilter(%s)::bloomfilter(%1$s))).key_type$$, name))
FROM unnest('{int, bigint, real, float8, text, uuid, numeric, date}'::text[]) name;
SELECT bf_agg(i, 9, 0.01, 'parquet')::bloomfilter(bigint) @> 2 AS parquet, bf_agg(i, 9, 0.01, 'static')::bloomfilter(int) @> 2 AS static
FROM generate_series(1, 3) i;

-- Columns, arrays, domains and rows, by every way in.
CREATE DOMAIN id_filter AS bloomfilter(bigint);
CREATE TYPE named_filter AS (f bloomfilter(bigint));
CREATE TABLE typed (f bloomfilter(bigint), a bloomfilter(bigint)[], d id_filter, r named_filter);
CREATE TABLE untyped (f bloomfilter, a bloomfilter[], d bloomfilter, r text);
CREATE VIEW classes AS
SELECT (bf_info(f)).key_type AS f, (bf_info(a[1])).key_type AS a, (bf_info(d)).key_type AS d, (bf_info((r).f)).key_type AS r FROM typed;
SELECT bf_create() AS empty, pg_temp.one('a') AS words \gset
INSERT INTO typed VALUES (bf_create(), ARRAY[bf_create()], bf_create(), ROW(bf_create()));
INSERT INTO typed VALUES (:'empty', ARRAY[:'empty']::text::bloomfilter[], :'empty', ROW(:'empty')::text::named_filter);
PREPARE put (bloomfilter) AS INSERT INTO typed VALUES ($1, ARRAY[$1], $1, ROW($1));
EXECUTE put (:'empty');
INSERT INTO untyped VALUES (:'empty', ARRAY[bf_create()], :'empty', ROW(:'empty')::text);
\copy untyped TO 'results/declared.data'
\copy typed FROM 'results/declared.data'
\copy (SELECT f, a, d FROM untyped) TO 'results/declared.data' (FORMAT binary)
\copy typed (f, a, d) FROM 'results/declared.data' (FORMAT binary)
TABLE classes;

\set VERBOSITY sqlstate
EXECUTE put (:'words');
UPDATE typed SET f = :'words';
UPDATE typed SET a[1] = :'words';
UPDATE typed SET d = :'words';
UPDATE typed SET r.f = :'words';
SELECT json_populate_record(NULL::typed, json_build_object('f', :'words'));
\copy (SELECT pg_temp.one('a')) TO 'results/declared.data'
\copy typed (f) FROM 'results/declared.data'
\copy typed (d) FROM 'results/declared.data'
\copy (SELECT pg_temp.one('a')) TO 'results/declared.data' (FORMAT binary)
\copy typed (f) FROM 'results/declared.data' (FORMAT binary)
\copy (SELECT ARRAY[pg_temp.one('a')]) TO 'results/declared.data' (FORMAT binary)
\copy typed (a) FROM 'results/declared.data' (FORMAT binary)
\set VERBOSITY default
SELECT bloomfilter_in(:'words') @> 'a' AS called_with_one_argument;

-- Declaring a column that has filters, some stored out of line.
INSERT INTO untyped (f, d) VALUES (bf_create(100000), :'words'), (bf_add(bf_create(100000), 5), NULL);
ALTER TABLE untyped ALTER f TYPE bloomfilter(int);
ALTER TABLE untyped ALTER d TYPE bloomfilter(int);
SELECT (bf_info(f)).key_type, f @> '5' AS five FROM untyped;

-- A variable stays expanded: one store serves the whole loop.
DO $$
DECLARE
    f bloomfilter(bigint) := bf_create(100000);
    d id_filter := bf_create(100000);
BEGIN
    FOR i IN 1..20 LOOP
        f := bf_add(f, i::text);
        d := bf_add(d, i::text);
        ASSERT count(*) = 2 FROM pg_backend_memory_contexts WHERE name = 'bloomfilter store';
    END LOOP;
    ASSERT f @> 20 AND d @> 20 AND NOT f @> 21;
    BEGIN
        f := pg_temp.one('a');
        ASSERT false;
    EXCEPTION WHEN datatype_mismatch THEN
        ASSERT f @> 20;
    END;
END $$;

DROP VIEW classes;
DROP TABLE typed, untyped;
DROP TYPE id_filter, named_filter;
DROP EXTENSION citext;
