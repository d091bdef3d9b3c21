\set ECHO none
\i test/map_helpers.sql
\set ECHO all
-- The planner picks bloommap where it is the fastest way, and only there.
CREATE UNLOGGED TABLE visits WITH (autovacuum_enabled = off) AS
SELECT i AS id, CASE WHEN i % 10 = 0 THEN 0 ELSE i END AS account, i % 20 AS region, ARRAY[i, -1] AS tags,
       jsonb_build_object('id', i, 'kind', 'click') AS body
FROM generate_series(1, 20000) i;
CREATE INDEX visits_map ON visits USING bloommap (id, account, region, tags, body);
ANALYZE visits;
SELECT condition, pg_temp.picks('SELECT * FROM visits WHERE ' || condition) FROM (VALUES
    ('id = 7'), ('account = 7'), ('id IN (1, 2, 3, 4, 5)'), ('id = 7 OR account = 9'), ('id = 10 AND account = 0'),
    ($$tags @> '{7}'$$), ($$body @> '{"id": 7}'$$), ($$body ? 'other'$$), ('id IS NULL'),
    -- These are on every page, though the second pair is in no row.
    ('account = 0'), ('account = 0 AND region = 3'), ($$tags @> '{-1}'$$), ($$body @> '{"kind": "click"}'$$),
    -- Nothing that it could narrow down.
    ($$body @> '[[]]'$$), ('id > 19999'), ('id IS NOT NULL')) v(condition);
SELECT pg_temp.picks(format('SELECT * FROM visits WHERE id = ANY (%L)', array_agg(i * 10))) AS long_list FROM generate_series(1, 2000) i;
SELECT n AS outer_rows, pg_temp.picks(format('SELECT * FROM generate_series(1, %s) k JOIN visits ON id = k', n)) FROM unnest('{5,5000}'::int[]) n;

-- A common key beside a rare one is read only where the rare one is.
SELECT pg_temp.buffers($$SELECT * FROM visits WHERE body @> '{"kind": "click", "id": 7}' AND account = 7 AND tags @> '{-1}'$$) <= 16 AS few_pages;

CREATE INDEX visits_btree ON visits (id);
SELECT query, pg_temp.picks(query) FROM (VALUES
    ('SELECT * FROM visits WHERE id = 7'), ('SELECT * FROM visits WHERE id IN (1, 5000, 9000)'),
    ('SELECT * FROM visits WHERE id = 7 AND account = 7'), ('SELECT * FROM generate_series(1, 5) k JOIN visits ON id = k')) v(query);
DROP TABLE visits;

-- The statistics of these two are alike. Only the index knows that the rows of a key lie together in one of them.
CREATE UNLOGGED TABLE traces WITH (autovacuum_enabled = off) AS
SELECT hashint4(i / 20) AS together, hashint4(i % 1500) AS scattered, repeat('x', 100) AS pad FROM generate_series(0, 29999) i;
CREATE INDEX traces_together ON traces USING bloommap (together);
CREATE INDEX traces_scattered ON traces USING bloommap (scattered);
ANALYZE traces;
SELECT name, pg_temp.picks(format('SELECT * FROM traces WHERE %s = ANY (%L)', name, array_agg(hashint4(i))))
FROM unnest('{together,scattered}'::text[]) name, generate_series(1, 100) i GROUP BY name ORDER BY name;
DROP TABLE traces;

-- A phrase in one line of ninety is on half of the pages, and each of its pieces has many windows. ANALYZE reads every row.
CREATE UNLOGGED TABLE logs WITH (autovacuum_enabled = off) AS
SELECT CASE WHEN i % 90 = 0 THEN 'connection reset by peer while serving a block ' ELSE 'block served without any fault, as was expected ' END
       || md5(i::text) || repeat('.', 70) AS message
FROM generate_series(1, 80000) i;
CREATE INDEX logs_map ON logs USING bloommap (message text_like_ops);
ALTER TABLE logs ALTER message SET STATISTICS 300;
ANALYZE logs;
SELECT pattern, pg_temp.picks(format('SELECT * FROM logs WHERE message LIKE %L', pattern))
FROM unnest(ARRAY['%connection reset by peer while serving%', '%without any fault%']) pattern;
DROP TABLE logs;

-- Advice. A sound index gets none, whether it grew or was built.
CREATE TABLE churn (k int, tags int[]) WITH (autovacuum_enabled = off);
CREATE INDEX "Churn k" ON churn USING bloommap (k);
INSERT INTO churn SELECT i, ARRAY[i, -i, 0] FROM generate_series(1, 3000) i;
CREATE INDEX churn_tags ON churn USING bloommap (tags);
ANALYZE churn;
CREATE TEMP VIEW advised AS
SELECT index, round(estimated_keys, -3) AS entries, current_fpr < 1e-5 AS rate_holds, regexp_replace(advice, '\d+', 'N', 'g') AS advice
FROM unnest(ARRAY['"Churn k"', 'churn_tags']) index, bloommap_stat(index::regclass);
TABLE advised;
-- Enough even if the server counts the rows twice, as it does when the INSERT is reported after the ANALYZE.
UPDATE churn SET k = k + 3000, tags = ARRAY[k + 3000, -k - 3000];
UPDATE churn SET k = k + 3000, tags = ARRAY[k + 3000, -k - 3000];
UPDATE churn SET k = k + 3000, tags = ARRAY[k + 3000, -k - 3000];
UPDATE churn SET k = k + 3000, tags = ARRAY[k + 3000, -k - 3000];
TABLE advised;
SELECT substring(advice FROM 'run (.*)') FROM unnest(ARRAY['"Churn k"', 'churn_tags']) index, bloommap_stat(index::regclass) \gexec
TABLE advised;
DROP TABLE churn;
