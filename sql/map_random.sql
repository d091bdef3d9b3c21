\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- Generated queries give the rows of a sequential scan, whatever has happened to the table.
SELECT setseed(0.11);

-- Skewed: the first few values are on most pages, and most values are on one.
CREATE FUNCTION pg_temp.key() RETURNS int LANGUAGE sql AS 'SELECT CASE WHEN random() > 0.05 THEN floor(5000 ^ random()) END::int';
CREATE FUNCTION pg_temp.keys() RETURNS int[] LANGUAGE sql AS 'SELECT ARRAY(SELECT pg_temp.key() FROM generate_series(1, (random() * 3)::int))';
CREATE FUNCTION pg_temp.document() RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_strip_nulls(jsonb_build_object('k' || coalesce(pg_temp.key(), 0), pg_temp.key(), 'list', pg_temp.keys()))
$$;
CREATE TABLE mixed (
    n serial, i int DEFAULT pg_temp.key(), b bigint DEFAULT pg_temp.key(), t text DEFAULT pg_temp.key(), a int[] DEFAULT pg_temp.keys(),
    d jsonb DEFAULT pg_temp.document(), s text DEFAULT upper(md5(pg_temp.key()::text)), note int, pad name[] DEFAULT array_fill(''::name, '{7}')
) WITH (fillfactor = 70, autovacuum_enabled = off);
CREATE INDEX mixed_map ON mixed USING bloommap (i, b, t, a, d, s text_like_ops);

CREATE FUNCTION pg_temp.clause() RETURNS text LANGUAGE sql AS $$
    SELECT (ARRAY[
        format('i = %s::int8', k), format('b = %s', k), format('t = %L', k), format('i = ANY (%L)', ks), format('t = ANY (%L)', ks),
        format('a @> %L', ks), format('a && %L', ks), format('a <@ %L', ks), format('a = %L', ks),
        format('d @> %L', jsonb_build_object('list', ks)), format('d @> %L', jsonb_build_object('k' || k, 1.0)), format('d ? %L', 'k' || k),
        format('d ?| %L', ARRAY['k' || k, 'k9']), format('d ?& %L', ARRAY['k' || k, 'list']),
        format('b = ANY (ARRAY(SELECT unnest(%L::int2[]) FROM generate_series(1, 2)))', ks || pg_temp.keys() || pg_temp.keys()),
        (ARRAY['i', 'b', 't'])[1 + k % 3] || ' IS NULL', format('s ILIKE %L', '%' || substr(md5(k::text), 1 + k % 20, 6 + k % 9) || '%')])[1 + floor(random() * 17)]
    FROM (SELECT coalesce(pg_temp.key(), 1) AS k, pg_temp.keys() AS ks OFFSET 0) operands
$$;
CREATE FUNCTION pg_temp.query() RETURNS text LANGUAGE sql AS $$
    SELECT format((ARRAY[
        'SELECT n FROM mixed WHERE %s', 'SELECT n FROM mixed WHERE %s AND %s', 'SELECT n FROM mixed WHERE %s OR %s',
        'SELECT n FROM mixed WHERE %s AND (%s OR %s)',
        'SELECT n, k FROM unnest(%4$L::int[]) k JOIN mixed ON b = k OR a @> ARRAY[k] OFFSET 0'])[1 + floor(random() * 5)],
        pg_temp.clause(), pg_temp.clause(), pg_temp.clause(), pg_temp.keys() || 2)
$$;
CREATE TEMP VIEW trial AS
SELECT count(*) AS queries, count(*) FILTER (WHERE rows > 0) > 20 AS many_have_rows,
       count(*) FILTER (WHERE pages < pg_relation_size('mixed') / 8192 / 4) > 20 AS many_skip_most_pages
FROM (SELECT * FROM (SELECT pg_temp.query() FROM generate_series(1, 200)) drawn(query)
      WHERE query !~ '(\w) = \S+ AND \1 = ' LIMIT 80) consistent, pg_temp.locate(query);

INSERT INTO mixed (note) SELECT 0 FROM generate_series(1, 2000);
TABLE trial;
SELECT layers > 1 AS grew FROM bloommap_stat('mixed_map');

-- Updates that stay on their page and updates that do not, of indexed columns and of others.
UPDATE mixed SET note = 1 WHERE n % 9 = 0;
UPDATE mixed SET i = DEFAULT, d = DEFAULT, s = DEFAULT WHERE n % 9 = 1;
UPDATE mixed SET b = DEFAULT, t = DEFAULT, a = DEFAULT WHERE n % 2 = 0;
TABLE trial;

-- Renewed by VACUUM.
SELECT layers > 2 AS many_layers FROM bloommap_stat('mixed_map');
VACUUM mixed;
SELECT layers FROM bloommap_stat('mixed_map');
TABLE trial;

-- Pages that are cut off, emptied and used again.
DELETE FROM mixed WHERE ctid > '(150,0)' OR n % 3 = 0;
VACUUM mixed;
TABLE trial;
INSERT INTO mixed (note) SELECT 2 FROM generate_series(1, 1500);
TABLE trial;

-- Built, and then written to. With a loose rate, false markers and false pages are common.
ALTER INDEX mixed_map SET (fpr = 0.5);
REINDEX TABLE mixed;
TABLE trial;
UPDATE mixed SET i = DEFAULT, b = DEFAULT, t = DEFAULT, a = DEFAULT, d = DEFAULT WHERE n % 2 = 1;
TABLE trial;

TRUNCATE mixed;
INSERT INTO mixed (note) SELECT 3 FROM generate_series(1, 1000);
TABLE trial;
DROP VIEW trial;
DROP TABLE mixed;
