\set ECHO none
\i test/helpers.sql
\set ECHO all
-- A writer's own volatile functions can see a row that is not yet in the index.
CREATE TABLE lagging (k int);
CREATE INDEX lagging_bf ON lagging USING bloomfilter (k);

-- Says what each way of asking makes of a key. "k + 0" hides the condition from the prescreen.
CREATE FUNCTION pg_temp.ask(key int) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    visible bigint;
    screened bigint;
BEGIN
    SELECT count(*) INTO visible FROM lagging WHERE k + 0 = key;
    EXECUTE 'SELECT count(*) FROM lagging WHERE k = ' || key INTO screened;
    RAISE NOTICE 'key %: % visible, % through the prescreen, contains %', key, visible, screened, bf_index_contains('lagging_bf', key);
    RETURN false;
END $$;
CREATE FUNCTION pg_temp.pass() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_temp.ask(TG_ARGV[0]::int);
    RETURN NEW;
END $$;

-- COPY stores a batch, and evaluates WHEN as it indexes each row. INSERT goes row by row, and gets exact answers.
CREATE TRIGGER conditional AFTER INSERT ON lagging FOR EACH ROW WHEN (NEW.k = 1 AND pg_temp.ask(2)) EXECUTE FUNCTION pg_temp.pass(0);
COPY lagging FROM stdin;
1
2
\.
TRUNCATE lagging;
INSERT INTO lagging VALUES (1), (2);
TRUNCATE lagging;

-- The same in parallel workers, which do not know what their leader is in the middle of.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SELECT pg_temp.total(pg_temp.plan('SELECT count(*) FROM lagging WHERE k = 2', 'COSTS off'), 'Workers Planned') > 0 AS parallel;
COPY lagging FROM stdin;
1
2
\.
RESET ALL;
TRUNCATE lagging;

-- In binary format too.
SELECT current_setting('data_directory') || '/lagging.copy' AS file \gset
COPY (VALUES (1), (2)) TO :'file' (FORMAT binary);
COPY lagging FROM :'file' (FORMAT binary);
TRUNCATE lagging;

-- A BEFORE trigger makes COPY go row by row too.
CREATE TRIGGER early BEFORE INSERT ON lagging FOR EACH ROW WHEN (NEW.k = 1) EXECUTE FUNCTION pg_temp.pass(2);
COPY lagging FROM stdin;
1
2
\.
DROP TRIGGER early ON lagging;

-- Outside that condition the answers are exact, so a load can screen its own rows.
COPY lagging FROM stdin WHERE NOT bf_index_contains('lagging_bf', k);
2
3
\.
INSERT INTO lagging SELECT i FROM generate_series(3, 4) i WHERE NOT bf_index_contains('lagging_bf', i);
DROP TRIGGER conditional ON lagging;
CREATE TRIGGER immutable AFTER INSERT ON lagging FOR EACH ROW WHEN (NEW.k = 0) EXECUTE FUNCTION pg_temp.pass(0);
COPY (VALUES (4), (5)) TO :'file' (FORMAT binary);
COPY lagging FROM :'file' (FORMAT binary) WHERE NOT bf_index_contains('lagging_bf', k);
TABLE lagging;
DROP TABLE lagging;

-- Each partition has a batch of its own.
CREATE TABLE lagging (k int) PARTITION BY RANGE (k);
CREATE TABLE lagging_low PARTITION OF lagging FOR VALUES FROM (0) TO (10);
CREATE TABLE lagging_high PARTITION OF lagging DEFAULT;
CREATE INDEX lagging_bf ON lagging USING bloomfilter (k);
CREATE TRIGGER conditional AFTER INSERT ON lagging FOR EACH ROW WHEN (NEW.k = 11 AND pg_temp.ask(12)) EXECUTE FUNCTION pg_temp.pass(0);
COPY lagging FROM stdin;
1
11
12
\.
TRUNCATE lagging;

-- Asked directly, about a row that came earlier and still waits in another partition's batch.
DROP TRIGGER conditional ON lagging;
CREATE TRIGGER denied AFTER INSERT ON lagging FOR EACH ROW WHEN (NEW.k = 2 AND NOT bf_index_contains('lagging_bf', 11))
EXECUTE FUNCTION pg_temp.pass(11);
COPY lagging FROM stdin;
1
11
2
\.
DROP TABLE lagging;
