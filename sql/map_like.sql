\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- The operator class text_like_ops. test/tap/map_substrings.pl tries other encodings and collations.
CREATE TABLE logs (n int, message varchar) WITH (fillfactor = 10, autovacuum_enabled = off);
INSERT INTO logs SELECT i, format('Request %s took %s ms', md5(i::text)::uuid, i % 100) FROM generate_series(1, 4000) i;
CREATE INDEX logs_map ON logs USING bloommap (message text_like_ops);
INSERT INTO logs VALUES (0, NULL), (0, ''), (0, 'short'), (0, 'SHORT'), (0, repeat('z', 5000)), (0, '100%_sure\of_it'), (0, 'ends in a\');
ANALYZE logs;
SELECT fpr FROM bf_map_info('logs_map');

-- The uuid of row 7 is 8f14e45f-ceea-167a-5a36-dedd4bea2543.
SELECT condition, l.rows, l.pages <= 3 AS pruned, pg_temp.picks('SELECT * FROM logs WHERE ' || condition) FROM (VALUES
    ($$message LIKE '%8f14e45f-ceea%'$$), ($$message LIKE '%f14e45f-%'$$), ($$message LIKE '%8F14E45F-CEEA%'$$), ($$message ILIKE '%8F14E45F-CEEA%'$$),
    ($$message LIKE 'Request%8f_4e45f-ceea%7 ms'$$), ($$message LIKE '%8f14\e45f%'$$), ($$message LIKE '%8f14#e45f%' ESCAPE '#'$$),
    ($$message ^@ 'Request 8f14e45f'$$), ($$starts_with(message, 'Request 8f14e45f')$$), ($$starts_with(message, 'request 8f14e45f')$$),
    ($$starts_with(message, 'Request 8f14e45f') OR message = 'short'$$), ($$message ^@ '100%_sure\'$$), ($$message LIKE '100\%\_sure\\of%'$$),
    ($$message = 'Request 8f14e45f-ceea-167a-5a36-dedd4bea2543 took 7 ms'$$), ($$message = 'short'$$), ($$message = ''$$), ('message IS NULL'),
    ($$message LIKE '%zzzzzzzz%'$$), ($$message = repeat('z', 5000)$$), ($$message LIKE '%' || repeat('z', 4000) || '%'$$),
    ($$message LIKE ANY ('{%8f14e45f-ceea%,NULL,%c4ca4238-a0b9%,%c4ca4238-a0b9%,%no such thing%}')$$),
    ($$message LIKE (SELECT '%8f14e45f-ceea%')$$), ('message LIKE (SELECT NULL::text)'),
    -- No run of 8 bytes, or one that every page has.
    ($$message LIKE '%8f14e45%'$$), ($$message LIKE '%8f14e_5f-ceea%'$$), ($$message ILIKE 'short'$$), ($$message LIKE ''$$), ($$message LIKE '%'$$),
    ($$message ^@ ''$$), ($$message LIKE ANY ('{%8f14e45f-ceea%,sh%,%c4ca4238-a0b9%}')$$), ($$message LIKE 'Request %'$$)) v(condition),
    pg_temp.locate('SELECT * FROM logs WHERE ' || condition) l;
SELECT * FROM pg_temp.locate($$SELECT n FROM (VALUES ('Request 8f14e45f'), ('Request c4ca4238'), (NULL)) v(prefix) JOIN logs ON starts_with(message, prefix)$$);
SELECT count(*) FROM logs WHERE starts_with(message, left(message, 20));
-- Texts that begin and end alike.
SELECT rows FROM pg_temp.locate('SELECT n FROM logs WHERE message = ANY (ARRAY(SELECT message FROM logs WHERE n % 100 = 7))');

-- A pattern that ends in an escape fails just where it would without the index.
SET enable_seqscan = off;
SELECT pg_temp.picks(query), pg_temp.try(query) FROM (VALUES
    ($$SELECT count(*) FROM logs WHERE message LIKE 'ends in a\'$$), ($$SELECT count(*) FROM logs WHERE message LIKE 'no such thing\'$$),
    ($$SELECT count(*) FROM logs WHERE message LIKE 'ends in a\\'$$)) v(query);
RESET enable_seqscan;

-- Up to 1 MB a text is filed under its pieces. A longer one takes one entry, and is read for every pattern.
CREATE TABLE files (n int, body text COLLATE "C", pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
CREATE INDEX files_map ON files USING bloommap (n, body text_like_ops);
INSERT INTO files VALUES (1, repeat('a', 1048576 - 12) || 'first needle'), (2, repeat('ab', 700000) || 'second needle'), (3, 'third needle');
CREATE TEMP VIEW needles AS SELECT condition, l.* FROM (VALUES
    ($$body LIKE '%first needle' AND n = 1$$), ($$body LIKE '%second needle'$$), ($$body LIKE '%second needle' AND n = 1$$), ($$body ^@ 'third needle'$$),
    ($$body = repeat('a', 1048576 - 12) || 'first needle'$$)) v(condition), pg_temp.locate('SELECT n FROM files WHERE ' || condition) l;
TABLE needles;
INSERT INTO files VALUES (4, repeat('0123456789', 10000000) || 'fourth needle');
REINDEX INDEX files_map;
SELECT fpr, estimated_entries < 30 AS few_entries FROM bf_map_info('files_map');
SET enable_seqscan = off;
SELECT n FROM files WHERE body LIKE '%fourth needle';
SELECT n FROM files WHERE body ^@ repeat('ab', 600000);

DROP VIEW needles;
DROP TABLE logs, files;
