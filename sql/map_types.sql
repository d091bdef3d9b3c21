\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- Every type finds its rows, built and inserted, also by another spelling of an equal value.
CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
CREATE TYPE pair AS (n numeric, s text);
CREATE DOMAIN label AS text;
CREATE DOMAIN labels AS label[];
CREATE EXTENSION citext;
-- Without a class of its own, citext gets that of text, which its "=" cannot use.
CREATE TEMP TABLE borrowing (a varchar, b citext, c cidr, d regclass);
CREATE INDEX ON borrowing USING bloommap (a, b, c, d, (b::text));
DROP TABLE borrowing;
CREATE OPERATOR CLASS citext_ops DEFAULT FOR TYPE citext USING bloommap AS OPERATOR 1 =;

-- Two values that are equal, the second perhaps of another type, then one that is not.
CREATE TEMP TABLE samples (type text, stored text, equal text, other text, equal_type text);
INSERT INTO samples VALUES
    ('aclitem', '=r/pg_monitor', NULL, '=w/pg_monitor', NULL), ('bool', 'yes', 't', 'f', NULL), ('char(5)', 'a', 'a  ', 'b', NULL),
    ('bytea', 'a', '\x61', 'b', NULL), ('"char"', 'a', NULL, 'b', NULL), ('cid', '1', NULL, '2', NULL),
    ('date', '2024-02-29', NULL, 'infinity', NULL), ('mood', 'calm', NULL, 'glad', NULL), ('inet', '10.0.0.1', '10.0.0.1/32', '10.0.0.1/8', NULL),
    ('cidr', '10/8', '10.0.0.0/8', '10/9', 'inet'), ('interval', '1 mon', '720 hours', '1 day', NULL),
    ('macaddr', '08002b010203', NULL, '08002b010204', NULL), ('macaddr8', '08002b010203', NULL, '08002b010204', NULL),
    ('int4multirange', '{[1,2],[3,4]}', '{[1,5)}', '{}', NULL), ('numeric', '1.50', '15e-1', '1.51', NULL), ('numeric', 'NaN', NULL, '0', NULL),
    ('oid', '1', NULL, '2', NULL), ('regclass', 'pg_class', '1259', 'pg_type', 'oid'), ('oidvector', '1 2', NULL, '2 1', NULL),
    ('pg_lsn', '1/2', NULL, '2/1', NULL), ('numrange', '[1.0,2)', '[1,2.00)', 'empty', NULL), ('pair', '(1.0,)', '(1,)', '(1,a)', NULL),
    ('tid', '(1,2)', NULL, '(2,1)', NULL), ('time', '12:00', NULL, '12:01', NULL), ('timestamp', '2024-01-01', NULL, '-infinity', NULL),
    ('timestamptz', '2024-01-01 01:00+01', '2024-01-01 00:00Z', 'epoch', NULL), ('timetz', '12:00+01', NULL, '11:00Z', NULL),
    ('uuid', md5('a'), upper(md5('a')), md5('b'), NULL), ('xid', '5', NULL, '6', NULL), ('xid8', '5', NULL, '4294967301', NULL),
    ('int2', '-7', NULL, '7', 'int4'), ('int2', '-7', NULL, '7', 'int8'), ('int4', '-7', NULL, '7', 'int2'), ('int4', '-7', NULL, '7', 'int8'),
    ('int8', '-7', NULL, '7', 'int2'), ('int8', '-7', NULL, '4294967289', 'int4'),
    ('float4', '1.5', NULL, '2', 'float8'), ('float8', '1.5', NULL, '2', 'float4'), ('float8', '-0', '0', '1', NULL), ('float4', 'NaN', '-NaN', '1', NULL),
    ('text', 'é', NULL, 'É', 'name COLLATE "default"'), ('name', 'a', NULL, 'b', 'text'), ('text', repeat('compressed', 9999), NULL, '', NULL),
    ('varchar(9)', 'a', NULL, 'a ', NULL), ('label', 'a', NULL, 'b', 'text'), ('citext', 'Ann', 'aNN', 'Anne', NULL),
    ('numeric[]', '{1.0,NULL}', '{1,NULL}', '{2}', NULL), ('citext[]', '{Ann}', '{ANN}', '{}', NULL), ('varchar[]', '{a}', NULL, '{b}', NULL),
    ('labels', '{a}', NULL, '{b}', NULL), ('mood[]', '{}', NULL, '{sad}', NULL), ('int2vector', '1 2', NULL, '1 3', NULL),
    ('jsonb', '{"a": [1.0]}', '{"a": [1e0]}', '{"a": [2]}', NULL);

-- Each row has a page of its own, and two of them are to be read. A subquery keeps "k = true" an equality.
CREATE FUNCTION pg_temp.find(sample samples, OUT rows int, OUT pages int) LANGUAGE plpgsql AS $$
DECLARE
    load text := format('INSERT INTO typed VALUES (%L), (%L), (NULL)', sample.stored, sample.other);
BEGIN
    EXECUTE format($q$CREATE TEMP TABLE typed (k %s, pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10)$q$, sample.type);
    EXECUTE load;
    CREATE INDEX ON typed USING bloommap (k);
    EXECUTE load;
    SELECT * INTO rows, pages FROM pg_temp.locate(format('SELECT ctid FROM typed WHERE k = (SELECT %L::%s)',
        coalesce(sample.equal, sample.stored), coalesce(sample.equal_type, sample.type)));
    DROP TABLE typed;
END $$;
SELECT rows, pages, count(*) AS samples FROM samples s, pg_temp.find(s) GROUP BY 1, 2;

-- No built-in hash class lacks a counterpart. Only the classes for many types lack a sample of their name.
SELECT opcintype::regtype FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'hash' AND c.oid < 16384
EXCEPT SELECT opcintype FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloommap' AND opcdefault;
SELECT opcintype::regtype FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloommap'
EXCEPT SELECT type::regtype FROM samples ORDER BY 1;

-- Every operator between every two arrays, and every two documents.
CREATE TEMP TABLE shapes (a numeric[], d jsonb, pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
CREATE INDEX ON shapes USING bloommap (a, d);
INSERT INTO shapes (a) VALUES ('{}'), ('{NULL}'), ('{1}'), ('{1.00,1}'), ('{1,2}'), ('{2,1,NULL}'), ('{{1,2},{3,4}}'), ('[5:6]={1,2}'), ('{5}'), (NULL);
INSERT INTO shapes (d) SELECT unnest(ARRAY[
    '{}', '[]', 'null', '1', '1.0', '"a"', '""', '"1"', 'true', 'false', '[1]', '[[1]]', '[1, 2e0, "a"]', '[null]', '[[]]', '[{}]', '[["a"]]',
    '{"a": 1}', '{"a": 1.000}', '{"a": "1"}', '{"a": [1]}', '{"a": [1, {"b": 2}]}', '{"a": {}}', '{"a": []}', '{"a": null}', '{"": ""}',
    '{"a": {"b": 2}}', '{"b": {"a": 2}}', '{"a": {"b": 2, "c": [true]}, "b": 1}', '{"a": {"b": {}}}', '{"b": "a"}', '[{"a": 1}]',
    '[{"a": 1}, {"b": 2}]', '[{"a": 1, "b": 2}]', '{"a": -0}', '{"a": 0.0}', '{"a": 100}', '{"a": 1e2}']::jsonb[]);
CREATE TEMP VIEW conditions AS
SELECT 'a ' || op AS test, a::text AS operand FROM shapes, unnest('{=,@>,&&,<@}'::text[]) op WHERE a IS NOT NULL UNION ALL
SELECT 'd ' || op, d::text FROM shapes, unnest('{=,@>}'::text[]) op WHERE d IS NOT NULL UNION ALL
SELECT 'd ?', unnest('{a,b,c,1,"","null"}'::text[]) UNION ALL
SELECT 'd ' || op, names FROM unnest('{?|,?&}'::text[]) op, unnest(ARRAY['{}', '{NULL}', '{a}', '{a,b}', '{b,NULL}', '{a,z}']) names;
CREATE TEMP VIEW results AS
SELECT test, count(*) AS queries, sum(rows) AS rows, sum(pages) AS pages
FROM conditions, pg_temp.locate(format('SELECT ctid FROM shapes WHERE %s %L', test, operand)) GROUP BY test ORDER BY test COLLATE "C";
CREATE TEMP TABLE inserted AS TABLE results;
TABLE inserted;
REINDEX TABLE shapes;
TABLE results EXCEPT TABLE inserted;
SELECT * FROM pg_temp.locate($$SELECT ctid FROM shapes WHERE d @> ANY ('{"{\"a\": 1}", NULL, "[1, 2]"}')$$);
SELECT * FROM pg_temp.locate($$SELECT ctid FROM shapes WHERE '{5}' <@ a$$);

-- Large and deep values.
INSERT INTO shapes SELECT array_agg(i), jsonb_object_agg(i, md5(i::text)) FROM generate_series(1000, 4000) i;
INSERT INTO shapes (d) VALUES ((repeat('{"a": [', 200) || '7' || repeat(']}', 200))::jsonb);
SELECT l.* FROM (VALUES ($$a @> '{1000,4000}' AND d ? '2000'$$), ($$d @> jsonb_build_object(3000, md5('3000'))$$),
                        ($$d @> (repeat('{"a": [', 200) || '7' || repeat(']}', 200))::jsonb$$)) v(condition),
    pg_temp.locate('SELECT ctid FROM shapes WHERE ' || condition) l;

DROP OPERATOR FAMILY citext_ops USING bloommap;
DROP EXTENSION citext;
DROP DOMAIN labels, label;
DROP TYPE mood, pair;
