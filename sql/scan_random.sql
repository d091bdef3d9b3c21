\set ECHO none
\i test/scan_helpers.sql
\set ECHO all
-- Generated queries must give the same rows with filtered scans and join filters on and off.
SELECT setseed(0.25);
SET client_min_messages = warning;
CREATE SCHEMA generated;
SET search_path = generated, public;
-- So that these small tables are worth a filter, even when workers share them.
SET seq_page_cost = 10;
CREATE TYPE digit AS ENUM ('0', '1', '2', '3', '4', '5', '6', '7', '8', '9');
DO $$
BEGIN
    CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false);
EXCEPTION WHEN feature_not_supported THEN
    CREATE COLLATION caseless FROM "C";
END $$;

-- Each column of a row is made from its key x, or is NULL. Equal values differ in their bytes where they can.
CREATE FUNCTION maybe(value anyelement) RETURNS anyelement LANGUAGE sql AS 'SELECT CASE WHEN random() > 0.04 THEN value END';
CREATE FUNCTION some_rows(rows int)
RETURNS TABLE (id int, i2 int2, i8 int8, t text, i4 int4, f4 float4, f8 float8, n numeric, v text, c text,
               nm name, u uuid, d date, e digit, list int[], ci text) LANGUAGE sql AS $$
    SELECT id, maybe(x), maybe(x), maybe('k' || x), maybe(x), maybe(x), maybe(CASE WHEN x = 0 THEN '-0' ELSE x::float8 END),
           maybe(round(x, id % 3)), maybe('k' || x || repeat(' ', id % 2)), maybe('k' || x), maybe('k' || x), maybe(md5(x::text)::uuid),
           maybe(date '2000-01-01' + x), maybe(abs(x % 10)::text::digit), maybe(ARRAY[x, 1]), maybe(chr(75 + id % 2 * 32) || x)
    FROM (SELECT id, (random() * 400)::int - 100 FROM generate_series(1, rows) id) s(id, x)
$$;

-- A dropped column, an added one that old rows lack, and dead rows.
CREATE TABLE altered WITH (autovacuum_enabled = off) AS SELECT 0 AS gone, * FROM some_rows(700);
ALTER TABLE altered DROP gone, ALTER v TYPE varchar(9), ALTER c TYPE char(6), ALTER ci TYPE text COLLATE caseless;
ALTER TABLE altered ADD late int DEFAULT 7;
UPDATE altered SET late = i4 WHERE id % 3 = 0;
CREATE TABLE parted (LIKE altered) PARTITION BY RANGE (i4);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES FROM (-100) TO (100);
CREATE TABLE parted_2 (late int, ci text COLLATE caseless, list int[], e digit, d date, u uuid, nm name, c char(6), v varchar(9),
                       n numeric, f8 float8, f4 float4, i4 int4, t text, i8 int8, i2 int2, id int);
ALTER TABLE parted ATTACH PARTITION parted_2 DEFAULT;
CREATE TABLE plain (LIKE altered);
CREATE TABLE small (LIKE altered);
INSERT INTO parted SELECT *, i4 FROM some_rows(700);
INSERT INTO plain SELECT *, i4 FROM some_rows(700);
INSERT INTO small SELECT *, i4 FROM some_rows(60);
CREATE TABLE filters AS SELECT id % 3 AS id, maybe(bf_agg(i4, 100, 0.1)) AS f FROM small GROUP BY 1;
CREATE INDEX ON plain USING bloomfilter (late);
CREATE INDEX ON small (i4);
ANALYZE altered, parted, plain, small, filters;

CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';

CREATE FUNCTION relation() RETURNS text LANGUAGE sql AS $$
    SELECT format(one_of('%s', '%s', '%s', '%s', '%s', '(SELECT * FROM %s UNION ALL SELECT * FROM small)', '(SELECT * FROM %s OFFSET 0)',
                         '(SELECT * FROM %s ORDER BY id LIMIT 500)'), one_of('altered', 'parted', 'plain'))
$$;

CREATE FUNCTION equality(a text, b text) RETURNS text LANGUAGE sql AS $$
    SELECT format('%s.%s = %s.%s', a, one_of(VARIADIC keys::text[]), b, one_of(VARIADIC keys::text[]))
    FROM one_of('{i2,i4,i8}', '{i2,i4,i8}', '{i4,late}', '{i4}', '{f4,f8}', '{n,i4}', '{n}', '{t,v,nm}', '{c,v}', '{u}', '{d}',
                '{list}', '{ci}', '{i4 + 1,i8 - 1}', '{t || ''x'',v || ''x''}') keys
$$;

CREATE FUNCTION join_condition(a text, other text, b text) RETURNS text LANGUAGE sql AS $$
    SELECT equality(a, b) || one_of('', '', '', ' AND ' || equality(a, b), ' AND ' || equality(other, b), format(' AND %s.e = %s.e', a, b))
$$;

-- "limit" is a number, or a parameter that changes from one scan to the next.
CREATE FUNCTION dimension("limit" text) RETURNS text LANGUAGE sql AS $$
    SELECT format(one_of('small', '(SELECT * FROM small WHERE id < 10 * %2$s)', '(SELECT * FROM %s WHERE id %% 10 < %s)',
                         '(SELECT * FROM %s WHERE id %% 10 = %s)'), relation() || ' d', "limit")
$$;

CREATE FUNCTION condition("limit" text) RETURNS text LANGUAGE sql AS $$
    SELECT format(one_of('true', 'true', 'true', 'a.late = 7', 'a.id %% 5 <> %3$s', '%s(bf_contains(%s, a.%4$s))%5$s', '%s(%s @> a.%4$s)%5$s',
                         '%s(a.%4$s <@ %2$s)%5$s'),
                  one_of('', '', 'NOT '), format('(SELECT bf_agg(%s, 100, 0.1, %L) FROM small WHERE id %% 4 <> %s)', key,
                                                 one_of('blocked', 'classic', 'counting', 'scalable', 'static'), "limit"),
                  "limit", key, one_of('', '', '', ' IS NOT TRUE', ' IS FALSE', ' IS NOT FALSE', ' IS UNKNOWN'))
    FROM one_of('i2', 'i4', 'i8', 'late', 'f8', 'n', 't', 'v', 'c', 'u', 'd') key
$$;

CREATE FUNCTION any_join() RETURNS text LANGUAGE sql AS $$ SELECT one_of('', '', '', 'LEFT', 'RIGHT', 'FULL') || ' JOIN' $$;

-- A join on a filter can change the plan, and so the order of the rows.
CREATE FUNCTION query(parameter text, ordered bool) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    tables text := format('%s a %s %s b ON %s', relation(), any_join(), dimension(one_of('3', parameter)), join_condition('a', 'a', 'b'));
    last text := dimension(one_of('4', parameter));
    keys text := join_condition(one_of('a', 'a', 'a', 'b'), 'b', 'c');
    filter text := condition(one_of('1', parameter));
BEGIN
    RETURN one_of(format('SELECT a.id, a.t FROM %s a WHERE %s AND %s', relation(), filter, condition(parameter)),
                  format('SELECT a.id, b.id AS b, f.id AS f FROM filters f %s JOIN (%s) ON %s f @> a.i8 WHERE %s',
                         one_of('', 'LEFT', 'RIGHT'), tables, one_of('', 'NOT'), filter) || CASE WHEN ordered THEN ' ORDER BY 1, 2, 3' ELSE '' END,
                  format('SELECT a.id, b.id AS b, b.t, b.u, b.nm FROM %s WHERE %s', tables, filter),
                  format('SELECT a.id, b.id AS b, c.id AS c FROM %s %s %s c ON %s WHERE %s', tables, any_join(), last, keys, filter),
                  format('SELECT a.id, b.id AS b, c.id AS c FROM %s JOIN %s c ON %s WHERE %s', tables, last, keys, filter),
                  format('SELECT a.id, b.id AS b FROM %s WHERE %s AND %s EXISTS (SELECT FROM %s c WHERE %s)',
                         tables, filter, one_of('', '', 'NOT'), last, keys));
END $$;

-- A generic plan, run several times.
CREATE FUNCTION prepared(query text, setting bool) RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    digests text[];
    digest text;
BEGIN
    CALL pg_temp.switch(setting);
    EXECUTE 'PREPARE statement(int) AS ' || pg_temp.digest(query);
    FOR parameter IN 0..2 LOOP
        EXECUTE format('EXECUTE statement(%s)', parameter) INTO digest;
        digests := digests || digest;
    END LOOP;
    DEALLOCATE statement;
    RETURN digests;
END $$;

-- The rows that a cursor meets as it goes back and forth.
CREATE FUNCTION scrolled(query text, setting bool) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows refcursor;
    row record;
    met text;
    step int;
BEGIN
    CALL pg_temp.switch(setting);
    OPEN rows SCROLL FOR EXECUTE query;
    FOREACH step IN ARRAY '{1,2,-1,40,-3,1,1,-30,7,5000,-1,-1,1}'::int[] LOOP
        FETCH RELATIVE step FROM rows INTO row;
        met := concat(met, row);
    END LOOP;
    CLOSE rows;
    RETURN met;
END $$;

CREATE FUNCTION try(way text, OUT rows int, OUT removed int) LANGUAGE plpgsql AS $$
DECLARE
    query text := query(CASE WHEN way ~ 'rescan' THEN 'p' WHEN way = 'prepared' THEN '$1' ELSE '2' END, way IN ('limit', 'short rescan', 'cursor'));
BEGIN
    PERFORM set_config('work_mem', one_of('64kB', '4MB'), true), set_config('hash_mem_multiplier', '1', true),
            set_config('enable_nestloop', one_of('off', 'off', 'on'), true), set_config('join_collapse_limit', one_of('1', '8'), true),
            set_config('enable_partitionwise_join', one_of('off', 'on'), true),
            set_config('max_parallel_workers_per_gather', CASE way WHEN 'parallel' THEN '2' ELSE '0' END, true),
            set_config('enable_parallel_hash', one_of('off', 'on', 'on'), true),
            set_config('parallel_leader_participation', one_of('off', 'on'), true);
    IF way = 'prepared' AND prepared(query, false) <> prepared(query, true) OR
       way = 'cursor' AND scrolled(query, false) <> scrolled(query, true) THEN
        RAISE 'wrong rows for % %', way, query;
    END IF;
    query := format(CASE way WHEN 'limit' THEN '%s LIMIT 20'
                             WHEN 'rescan' THEN 'SELECT p, q FROM unnest(''{1,9,0,2,2}''::int[]) p, LATERAL (%s OFFSET 0) q'
                             WHEN 'short rescan' THEN 'SELECT p, ARRAY(SELECT q FROM (%s) q LIMIT 3) FROM unnest(''{3,1,0,2}''::int[]) p'
                             ELSE '%s' END, replace(query, '$1', '2'));
    SELECT * INTO rows, removed FROM pg_temp.compare(query);
END $$;

SELECT way, count(*) AS queries, avg((rows > 0)::int) > 0.5 AS most_have_rows, avg((coalesce(removed, 0) > 0)::int) > 0.33 AS many_drop_rows
FROM (VALUES ('plain', 150), ('limit', 40), ('rescan', 40), ('short rescan', 40), ('prepared', 20), ('cursor', 30), ('parallel', 30)) ways(way, queries),
     generate_series(1, queries) i, try(way || repeat('', i))
GROUP BY way ORDER BY way;

DROP SCHEMA generated CASCADE;
