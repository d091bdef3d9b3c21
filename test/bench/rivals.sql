-- A million user ids: build time, size and latency for our filters and for PostgreSQL's indexes.
CREATE EXTENSION bloom;
SELECT setseed(0) \gset
CREATE TABLE users AS SELECT 2 * i AS id FROM generate_series(1, 1000000) i ORDER BY random();
CREATE TABLE probes AS SELECT 2 * ceil(random() * 1000000)::int - miss AS key, miss = 0 AS hit
FROM generate_series(1, 10000), generate_series(0, 1) miss ORDER BY random();
VACUUM (FREEZE, ANALYZE) users;
CREATE TABLE rivals (n serial, method text, exact bool, build float8, bytes bigint, hit_p50 float8, hit_p99 float8, miss_p50 float8, miss_p99 float8);

CREATE PROCEDURE contend(method text, exact bool, build text, size text, probe text, cleanup text, declarations text DEFAULT '')
LANGUAGE plpgsql AS $p$
DECLARE
    build_time float8 := milliseconds(build);
    bytes bigint;
BEGIN
    RAISE INFO '%', method;
    COMMIT;
    EXECUTE size INTO bytes;
    EXECUTE format($f$
        CREATE FUNCTION latencies() RETURNS TABLE (hit bool, microseconds float8) LANGUAGE plpgsql
        SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
        DECLARE key int; answer bool; start bigint; stop bigint; %s
        BEGIN
            FOR key, hit IN TABLE probes LOOP
                start := nanoseconds();
                answer := %s;
                stop := nanoseconds();
                ASSERT answer OR NOT hit;
                microseconds := (stop - start) / 1000.0;
                RETURN NEXT;
            END LOOP;
        END $$$f$, declarations, probe);
    INSERT INTO rivals (method, exact, build, bytes, hit_p50, hit_p99, miss_p50, miss_p99)
    SELECT method, exact, build_time, bytes, hits[1], hits[2], misses[1], misses[2]
    FROM (SELECT percentile_cont('{0.5,0.99}'::float8[]) WITHIN GROUP (ORDER BY microseconds) FILTER (WHERE hit) AS hits,
                 percentile_cont('{0.5,0.99}'::float8[]) WITHIN GROUP (ORDER BY microseconds) FILTER (WHERE NOT hit) AS misses
          FROM latencies()) s;
    EXECUTE 'DROP FUNCTION latencies; ' || cleanup;
END $p$;

CREATE PROCEDURE contend_value(method text, kind text, probe text, declarations text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    CALL contend(method, false, format('CREATE TABLE stored AS SELECT bf_agg(id, 1000000, 0.01, %L) AS f FROM users', kind),
                 'SELECT length(f::bytea) FROM stored', probe, 'DROP TABLE stored', declarations);
END $$;

CREATE PROCEDURE contend_index(method text, definitions text[], probe text DEFAULT 'EXISTS (SELECT FROM users WHERE id = key)')
LANGUAGE plpgsql AS $$
DECLARE
    build text := (SELECT string_agg(format('CREATE INDEX rival_%s ON users USING %s', n, d), '; ') FROM unnest(definitions) WITH ORDINALITY u(d, n));
BEGIN
    CALL contend(method, probe ~ 'EXISTS', build, $q$SELECT pg_indexes_size('users')$q$, probe, 'DROP INDEX IF EXISTS rival_1, rival_2');
END $$;

CALL contend_value('blocked, in a variable', 'blocked', 'f @> key', 'f bloomfilter := bf_add((TABLE stored), NULL::int);');
SELECT format('CALL contend_value(%L, %L, ''(SELECT f @> key FROM stored)'')', kind || ', in a row', kind)
FROM unnest('{blocked,classic,counting,scalable}'::text[]) kind \gexec
CALL contend_index('live filter', '{bloomfilter (id)}', $$bf_index_contains('rival_1', key)$$);
CALL contend_index('live filter and B-tree', '{bloomfilter (id), btree (id)}');
CALL contend_index('B-tree', '{btree (id)}');
CALL contend_index('hash index', '{hash (id)}');
CALL contend_index('contrib bloom', '{bloom (id)}');
CALL contend_index('BRIN bloom', '{"brin (id int4_bloom_ops(n_distinct_per_range = -1)) WITH (pages_per_range = 16)"}');

-- Theory against measurement, with a million absent keys.
CREATE TABLE rates AS
SELECT kind, rate, bytes, expected_fpr,
       (SELECT avg((f @> (2 * i + 1))::int) FROM generate_series(1, 1000000) i) AS measured,
       (SELECT avg((NOT f @> key)::int) FROM probes) AS avoided
FROM unnest('{blocked,classic}'::text[]) kind, unnest('{0.001,0.01,0.05,0.1}'::float8[]) rate, bf_plan(1000000, rate, kind),
     LATERAL (SELECT bf_agg(id, 1000000, rate, kind) FROM users) s(f);
