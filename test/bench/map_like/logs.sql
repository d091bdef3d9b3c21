-- Generated log lines. The rival indexes lie on twin tables, "ours" and "theirs".
CREATE EXTENSION pg_trgm;
SET bench.area = 'logs';

CREATE FUNCTION number(i bigint, salt int, below bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
AS 'SELECT (hashint8extended(i, salt) & 9223372036854775807) % below';
CREATE FUNCTION long_id(i bigint) RETURNS text LANGUAGE sql STABLE AS 'SELECT (1000000000000000000 + number(i, 1, 8000000000000000000))::text';
CREATE FUNCTION address(i bigint, salt int) RETURNS text LANGUAGE sql STABLE
AS $$ SELECT format('10.%s.%s.%s:%s', number(i, salt, 4), number(i, salt + 1, 250), number(i, salt + 2, 250), 32768 + number(i, salt + 3, 28000)) $$;

-- Lines 0, 4, 8, ... and 2, 6, 10, ... have a UUID, and the odd ones a number of 19 digits.
CREATE FUNCTION log_line(i bigint) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(timestamp '2026-03-01' + i * interval '37 ms', 'YYYY-MM-DD HH24:MI:SS.MS ') || CASE
        WHEN i % 4 = 0 THEN format('INFO api.gateway [req-%s] %s "GET /v2/servers/detail HTTP/1.1" status: 200 len: %s',
                                   md5(i::text)::uuid, address(i, 2), number(i, 6, 9000))
        WHEN i % 4 = 2 THEN format('INFO compute.manager [instance: %s] Took %s ms to spawn the instance on host node-%s',
                                   md5(i::text)::uuid, number(i, 7, 30000), number(i, 8, 200))
        WHEN number(i, 9, 125) = 0 THEN format('WARN storage.DataNode: Connection reset by peer while serving block blk_%s to /%s, will retry',
                                               long_id(i), address(i, 10))
        ELSE format('INFO storage.DataNode: Receiving block blk_%s src: /%s dest: /%s size %s',
                    long_id(i), address(i, 10), address(i, 14), number(i, 18, 67108864)) END
$$;

CREATE TABLE ours WITH (autovacuum_enabled = off) AS SELECT i AS n, log_line(i) AS message FROM generate_series(1, :rows) i;
CREATE TABLE theirs WITH (autovacuum_enabled = off) AS TABLE ours;
VACUUM ANALYZE ours, theirs;
CHECKPOINT;

CREATE PROCEDURE compare_indexes(build_goal text, size_goal text) LANGUAGE plpgsql AS $$
BEGIN
    CALL duel('build', 'GIN', build_goal, 'CREATE INDEX ours_map ON ours USING bloommap (message text_like_ops)',
              'CREATE INDEX theirs_gin ON theirs USING gin (message gin_trgm_ops)', rounds => 1);
    CALL record('size', 'GIN', size_goal, 'MB', megabytes('ours_map'), megabytes('theirs_gin'));
END $$;

-- Each query is planned with its pattern in sight.
CREATE PROCEDURE compare_searches(work text, goal text, operator text, strings text[]) LANGUAGE plpgsql AS $$
DECLARE
    queries text := (SELECT string_agg(format('SELECT count(n) FROM # WHERE message %s %L', operator, '%' || s || '%'), ';') FROM unnest(strings) s);
BEGIN
    CALL duel(work, 'GIN', goal, replace(queries, '#', 'ours'), replace(queries, '#', 'theirs'), cardinality(strings), rounds => 5);
END $$;

CALL compare_indexes('at most 0.25', 'at most 0.4');
SELECT array_agg(md5(i::text)::uuid) AS uuids, array_agg(long_id(i + 1)) AS numbers, array_agg(left(md5(i::text), 8)) AS shortest
FROM generate_series(1, 20) k, LATERAL (SELECT k * (:rows / 44) * 2) line(i) \gset
CALL compare_searches('a UUID', 'at most 0.05', 'LIKE', :'uuids');
CALL compare_searches('the same, by `ILIKE`', NULL, 'ILIKE', upper(:'uuids')::text[]);
CALL compare_searches('a number of 19 digits', 'at most 0.05', 'LIKE', :'numbers');
CALL compare_searches('exactly 8 bytes of a UUID', NULL, 'LIKE', :'shortest');
CALL compare_searches('a phrase on a sixth of the pages', 'at most 2', 'LIKE', '{Connection reset by peer}');

CREATE TABLE bare (LIKE ours);
CREATE PROCEDURE compare_inserts(count int, time_goal text, wal_goal text) LANGUAGE plpgsql AS $$
DECLARE
    statements text[] := ARRAY['INSERT INTO ours TABLE batch', $q$INSERT INTO theirs TABLE batch; SELECT gin_clean_pending_list('theirs_gin')$q$,
                               'INSERT INTO bare TABLE batch'];
    rounds constant int := 5;
    ms float8[];
    our_ms float8[];
    their_ms float8[];
    wal float8[] := '{0, 0, 0}';
    start pg_lsn;
BEGIN
    FOR round IN 1..rounds LOOP
        CREATE TEMP TABLE batch AS SELECT i, log_line(i) FROM (SELECT max(n) FROM ours) last, generate_series(max + 1, max + count) i;
        FOR side IN 1..3 LOOP
            CHECKPOINT;
            start := pg_current_wal_insert_lsn();
            ms[side] := milliseconds(statements[side]);
            wal[side] := wal[side] + (pg_current_wal_insert_lsn() - start) / 1e6 / rounds;
        END LOOP;
        our_ms[round] := ms[1];
        their_ms[round] := ms[2];
        DROP TABLE batch;
        COMMIT;
    END LOOP;
    CALL record_median(format('inserting %s lines', figure(count)), 'GIN', time_goal, 'ms', our_ms, their_ms);
    CALL record('the index''s WAL', 'GIN', wal_goal, 'MB', wal[1] - wal[3], wal[2] - wal[3]);
END $$;
CALL compare_inserts(:rows / 10, 'at most 0.6', 'at most 0.65');
CALL compare_inserts(:rows / 100, NULL, NULL);
CALL record('size after all the inserts', 'GIN', NULL, 'MB', megabytes('ours_map'), megabytes('theirs_gin'));
DROP TABLE ours, theirs;
