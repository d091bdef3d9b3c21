\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The forms that an index can take, and those that it cannot.
CREATE TYPE place AS (x int, y int);
CREATE UNLOGGED TABLE people (tenant int, email varchar(50), active bool, home place, data jsonb);
INSERT INTO people VALUES (1, 'Ann@x', true, (1, 2)), (2, 'Bob@x', false, (3, NULL)), (3, NULL, true, NULL);
CREATE INDEX by_both ON people USING bloomfilter (tenant, email);
CREATE INDEX by_lower ON people USING bloomfilter (lower(email)) WITH (FPR = 0.001, Capacity = 100000);
CREATE INDEX by_active ON people USING bloomfilter (email) WHERE active;
CREATE INDEX by_home ON people USING bloomfilter (home);
CREATE INDEX by_field ON people USING bloomfilter ((data ->> 'id'));
INSERT INTO people VALUES (4, 'Cy@x', true, (5, 6), '{"id": 9}');

SELECT index, key_type, capacity, fpr FROM unnest('{by_both,by_lower,by_active,by_home}'::regclass[]) i, bf_index_info(i);
SELECT index, key, pg_temp.try(format('SELECT bf_index_contains(%L, %s)', index, key)) AS answer
FROM (VALUES ('by_both', $$(1, 'Ann@x')$$), ('by_both', $$('4', 'Cy@x')$$), ('by_both', $$(3, NULL)$$), ('by_both', $$(2, 'Ann@x')$$),
             ('by_both', '1'), ('by_lower', $$'bob@x'$$), ('by_lower', $$'Bob@x'$$), ('by_active', $$'Cy@x'$$),
             ('by_active', $$'Bob@x'$$), ('by_home', '(5, 6)'), ('by_home', '(3, NULL)'), ('by_home', '(2, 1)'),
             ('by_field', $$'9'$$), ('people', '1'), ('pg_class_oid_index', '1'), ('1', '1')) v(index, key);

-- A build reports its progress.
CREATE FUNCTION pg_temp.report(tenant int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RAISE NOTICE '%', (SELECT (phase, blocks_total) FROM pg_stat_progress_create_index WHERE pid = pg_backend_pid());
    RETURN tenant;
END $$;
CREATE INDEX reporting ON people USING bloomfilter (pg_temp.report(tenant)) WHERE tenant = 1;
DROP INDEX reporting;

-- Options take effect at the next build.
ALTER INDEX by_lower SET (fpr = 0.1);
SELECT fpr FROM bf_index_info('by_lower');
REINDEX INDEX by_lower;
SELECT fpr FROM bf_index_info('by_lower');

-- A row type that changes makes old keys unreachable, so the index must refuse.
ALTER TYPE place ADD ATTRIBUTE z int;
SELECT bf_index_contains('by_home', (1, 2, NULL)::place);
REINDEX INDEX by_home;
SELECT bf_index_contains('by_home', (1, 2, NULL)::place);

TRUNCATE people;
SELECT definition, replace(pg_temp.try(format('CREATE INDEX ON people USING bloomfilter %s', definition)), 'public.', '') AS error
FROM unnest(ARRAY['(data)', '(tenant, data)', '(tenant, home)', '(tenant) WITH (fpr = 0)', '(tenant) WITH (fpr = 0.6)',
                  '(tenant) WITH (fpr = NaN)', '(tenant) WITH (capacity = 0)', '(tenant) WITH (capacity = 1e12)',
                  '(tenant) WITH (capacity = many)', '(tenant) WITH (bits = 1)', '(tenant DESC)', '(tenant) INCLUDE (email)']) definition;
CREATE UNIQUE INDEX ON people USING bloomfilter (tenant);
DROP TABLE people;
DROP TYPE place;

-- Partitions.
CREATE TABLE events (day int, k int, data jsonb) PARTITION BY RANGE (day);
CREATE INDEX ON events USING bloomfilter (data);
CREATE INDEX events_bf ON events USING bloomfilter (k) WITH (fpr = 0.001);
SELECT bf_index_contains('events_bf', 1) AS no_partitions;
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (1) TO (2);
CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (2) TO (4) PARTITION BY LIST (day);
CREATE TABLE events_2a PARTITION OF events_2 DEFAULT;
INSERT INTO events VALUES (1, 10), (2, 20);
UPDATE events SET day = 3 WHERE k = 10;
CREATE TABLE events_4 (k int, data jsonb, day int);
INSERT INTO events_4 VALUES (40, NULL, 4);
DO $$
BEGIN
    FOR attached IN 0..1 LOOP
        ASSERT bf_index_contains('events_bf', 40) = attached::bool;
        IF attached = 0 THEN
            ALTER TABLE events ATTACH PARTITION events_4 FOR VALUES FROM (4) TO (5);
        END IF;
    END LOOP;
END $$;
SELECT k, bf_index_contains('events_bf', k) FROM generate_series(10, 40, 10) k;
SELECT index, fpr, estimated_keys FROM bf_index_info('events_bf') ORDER BY index::text;
SELECT bf_index_snapshot('events_bf');
CREATE INDEX unfinished ON ONLY events USING bloomfilter (day);
SELECT bf_index_contains('unfinished', 1);

-- A foreign partition has no filter, so it may hold anything.
CREATE FOREIGN DATA WRAPPER nothing;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
CREATE FOREIGN TABLE events_5 PARTITION OF events FOR VALUES FROM (5) TO (6) SERVER nowhere;
SELECT bf_index_contains('events_bf', 30);
DROP TABLE events;
DROP SERVER nowhere;
DROP FOREIGN DATA WRAPPER nothing;

CREATE MATERIALIZED VIEW summary AS SELECT nullif(current_setting('application_name'), '') AS k;
CREATE INDEX summary_bf ON summary USING bloomfilter (k);
SET application_name = 'changed';
REFRESH MATERIALIZED VIEW summary;
SELECT bf_index_contains('summary_bf', 'changed');
DROP MATERIALIZED VIEW summary;
