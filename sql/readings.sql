\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Text given for bytea: a probe finds the key in any reading, by every way to ask.
CREATE TABLE blobs (k bytea);
INSERT INTO blobs VALUES (sha256('a')), ('\x615c5c62'), ('\x5c7a'), ('\x00ff'), ('\xc3a9'), ('\x5c783131');
CREATE INDEX blobs_bf ON blobs USING bloomfilter (k) WITH (fpr = 1e-6);
CREATE TABLE filters AS SELECT kind, bf_agg(k, 100000, 1e-6, kind) AS f FROM kinds, blobs GROUP BY 1;

SELECT way, left(key, 12) AS key, bool_and(f @> key AND key <@ f) AS all_values, bool_or(bf_contains(f, key)) AS any_value,
       bf_index_contains('blobs_bf', key) AS index
FROM filters, (VALUES ('bare hex', encode(sha256('a'), 'hex')), ('bare hex', '00FF'), ('bare hex', E'00 ff\n'),
                      ('literal', sha256('a')::text), ('literal', '\000\377'), ('literal', '\\z'),
                      ('own bytes', 'a\\b'), ('own bytes', '\z'), ('own bytes', 'é'), ('own bytes', '\x11'),
                      ('absent', encode(sha256('b'), 'hex')), ('absent', '00f'), ('absent', '\x0'), ('absent', '\'), ('absent', '\400'),
                      ('absent', '')) v(way, key)
GROUP BY way, v.key ORDER BY 1, 2;

-- In a row the readings multiply, up to a limit.
SELECT f @> (1, '00ff', 'a\\b') AS present, f @> (2, '00ff', 'a\\b') AS absent, f @> (1, NULL, 'a\\b') AS null_field
FROM pg_temp.one((1, '\x00ff'::bytea, '\x615c5c62'::bytea)) f;
SELECT pg_temp.one((b, b, b, b)) @> ('11', '11', '11', '11') AS sixteen, pg_temp.one((b, b, b, b, b)) @> ('11', '11', '11', '11', '11') AS more
FROM bytea('\x00') b;

-- An add keeps the literal, and warns once where that is in doubt.
SELECT bf_add_all(pg_temp.one(''::bytea), '{00ff,beef}'::text[]) AS f \gset
SELECT :'f'::bloomfilter @> '00ff'::bytea AS characters, :'f'::bloomfilter @> '\x00ff'::bytea AS bytes;
SELECT bf_add(pg_temp.one(''::bytea), 'a\\b') @> '\x615c62'::bytea AS one_backslash;
SELECT bf_add(bf_add(pg_temp.one(''::bytea), '\x00ff'), 'plain') @> '\x00ff'::bytea AS no_doubt;
SELECT bf_add(pg_temp.one(''::bytea), '\z');

-- Text is not cut as a name is.
SELECT f @> long AS text, f @> long::name AS name FROM repeat('x', 70) long, pg_temp.one(long::name) f;
DROP TABLE blobs, filters;
