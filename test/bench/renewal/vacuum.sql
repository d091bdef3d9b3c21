-- The time and WAL of VACUUM on twin tables, each with one index or none.
SET bench.area = 'vacuum';
CREATE TABLE bare WITH (autovacuum_enabled = off) AS SELECT i, random_id(i) AS id, repeat('x', 77) AS pad FROM generate_series(1, 500000) i;
CREATE TABLE methods AS SELECT * FROM (VALUES (1, 'treed', 'btree', NULL), (2, 'mapped', 'bloommap', '`bloommap`'), (3, 'filtered', 'bloomfilter', 'live filter'))
    m(n, name, method, label);
SELECT format('CREATE TABLE %I WITH (autovacuum_enabled = off) AS TABLE bare', name), format('CREATE INDEX ON %I USING %I (id)', name, method)
FROM methods \gexec
VACUUM (FREEZE, ANALYZE) bare, treed, mapped, filtered;

-- VACUUM cannot run in a function, so the statements before and after it measure it.
CREATE TABLE vacuums (round int, relation text, ms float8, megabytes float8);
CREATE FUNCTION before_vacuum() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('bench.lsn', pg_current_wal_insert_lsn()::text, false), set_config('bench.start', nanoseconds()::text, false);
END $$;
CREATE PROCEDURE after_vacuum(round int, relation text, now bigint DEFAULT nanoseconds()) LANGUAGE sql AS $$
    INSERT INTO vacuums VALUES (round, relation, (now - current_setting('bench.start')::bigint) / 1e6,
                                (pg_current_wal_insert_lsn() - current_setting('bench.lsn')::pg_lsn) / 1e6)
$$;
CREATE VIEW rounds AS
SELECT relation, array_agg(ms ORDER BY round) AS ms, array_agg(megabytes ORDER BY round) AS megabytes FROM vacuums GROUP BY relation;

\o /dev/null
SELECT 'SELECT before_vacuum()', 'VACUUM ' || relation, format('CALL after_vacuum(%s, %L)', round, relation)
FROM generate_series(1, 101) round, unnest('{bare,mapped,filtered}'::text[]) relation ORDER BY round \gexec
SELECT format($$CALL record_median(%L, 'no index', 'at most 1.1', 'ms', %L, %L)$$, label || ', an unchanged table', ours.ms, theirs.ms)
FROM methods JOIN rounds ours ON relation = name, rounds theirs WHERE theirs.relation = 'bare' ORDER BY n \gexec

TRUNCATE vacuums;
SELECT format('UPDATE %I SET id = random_id(i + 500000) WHERE i %% 5 = %s', name, round), 'CHECKPOINT',
       'SELECT before_vacuum()', 'VACUUM ' || name, format('CALL after_vacuum(%s, %L)', round, name)
FROM generate_series(0, 4) round, methods ORDER BY round \gexec
SELECT format($$CALL record_median(%L, 'a B-tree', 'at most 2', 'ms', %L, %L)$$, label || ', a fifth of the rows changed', ours.ms, theirs.ms),
       format($$CALL record_median('its WAL', 'a B-tree', 'at most 1', 'MB', %L, %L)$$, ours.megabytes, theirs.megabytes)
FROM methods JOIN rounds ours ON relation = name, rounds theirs WHERE theirs.relation = 'treed' AND label IS NOT NULL ORDER BY n \gexec
DROP TABLE bare, treed, mapped, filtered;
