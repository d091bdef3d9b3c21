-- A million user ids: build time, size and latency for our filters and for PostgreSQL's indexes.
CREATE EXTENSION bloom;
SELECT setseed(0) \gset
CREATE TABLE users AS SELECT 2 * i AS id FROM generate_series(1, 1000000) i ORDER BY random();
CREATE TABLE probes AS SELECT 2 * ceil(random() * 1000000)::int - miss AS key, miss = 0 AS hit
FROM generate_series(1, 10000), generate_series(0, 1) miss ORDER BY random();
-- Each method has a schema, with its own copy of the ids.
SELECT format('CREATE SCHEMA rival_%s', n), format('CREATE TABLE rival_%s.users AS TABLE users', n),
       format('VACUUM (FREEZE, ANALYZE) rival_%s.users', n)
FROM generate_series(1, 11) n \gexec
CREATE TABLE rivals (n serial, method text, exact bool, build float8, bytes bigint, rounds int,
                     hit_p50 float8, hit_p99 float8, miss_p50 float8, miss_p99 float8);
CREATE TABLE latencies (n int, hit bool, microseconds float8);

-- Builds a method in the next schema, and a function there that times each probe.
CREATE PROCEDURE enter(method text, build text, size text, probe text, declarations text DEFAULT '', rounds int DEFAULT 11)
LANGUAGE plpgsql AS $p$
DECLARE
    rival int := nextval('rivals_n_seq');
    build_time float8;
    bytes bigint;
BEGIN
    RAISE INFO '%', method;
    EXECUTE format('SET LOCAL search_path = rival_%s, public', rival);
    ASSERT current_schema <> 'public', 'more methods than schemas';
    build_time := milliseconds(build);
    EXECUTE size INTO bytes;
    INSERT INTO rivals VALUES (rival, method, probe ~ 'EXISTS', build_time, bytes, rounds);
    -- Where a sequential scan is the only plan, its penalty would have JIT compile every probe.
    EXECUTE format($f$
        CREATE FUNCTION time_probes() RETURNS TABLE (hit bool, microseconds float8) LANGUAGE plpgsql
        SET search_path FROM CURRENT SET enable_seqscan = %L SET plan_cache_mode = force_generic_plan AS $$
        DECLARE key int; answer bool; start bigint; stop bigint; %s
        BEGIN
            FOR key, hit IN TABLE probes LIMIT %s LOOP
                start := nanoseconds();
                answer := %s;
                stop := nanoseconds();
                ASSERT answer OR NOT hit;
                microseconds := (stop - start) / 1000.0;
                RETURN NEXT;
            END LOOP;
        END $$$f$, probe !~ 'EXISTS', declarations, CASE rounds WHEN 1 THEN 2000 ELSE 20000 END, probe);
END $p$;

CREATE PROCEDURE enter_value(method text, kind text, probe text, declarations text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    CALL enter(method, format('CREATE TABLE stored AS SELECT bf_agg(id, 1000000, 0.01, %L) AS f FROM users', kind),
               'SELECT length(f::bytea) FROM stored', probe, declarations);
END $$;

CREATE PROCEDURE enter_index(method text, definitions text[], probe text DEFAULT 'EXISTS (SELECT FROM users WHERE id = key)',
                             rounds int DEFAULT 11) LANGUAGE plpgsql AS $$
DECLARE
    build text := (SELECT string_agg(format('CREATE INDEX index_%s ON users USING %s', n, d), '; ') FROM unnest(definitions) WITH ORDINALITY u(d, n));
BEGIN
    CALL enter(method, build, $q$SELECT pg_indexes_size('users')$q$, probe, rounds => rounds);
END $$;

CALL enter_value('blocked, in a variable', 'blocked', 'f @> key', 'f bloomfilter := bf_add((TABLE stored), NULL::int);');
SELECT format('CALL enter_value(%L, %L, ''(SELECT f @> key FROM stored)'')', kind || ', in a row', kind)
FROM unnest('{blocked,classic,counting,scalable}'::text[]) kind \gexec
CALL enter_index('live filter', '{bloomfilter (id)}', $$bf_index_contains('index_1', key)$$);
CALL enter_index('live filter and B-tree', '{bloomfilter (id), btree (id)}');
CALL enter_index('B-tree', '{btree (id)}');
CALL enter_index('hash index', '{hash (id)}');
CALL enter_index('contrib bloom', '{bloom (id)}', rounds => 1);
CALL enter_index('BRIN bloom', '{"brin (id int4_bloom_ops(n_distinct_per_range = -1)) WITH (pages_per_range = 16)"}', rounds => 1);

-- By turns, so that a slow minute of the machine weighs on all alike.
SELECT format('INSERT INTO latencies SELECT %s, * FROM rival_%1$s.time_probes()', n)
FROM rivals, generate_series(1, rounds) round ORDER BY round, n \gexec
UPDATE rivals SET hit_p50 = hits[1], hit_p99 = hits[2], miss_p50 = misses[1], miss_p99 = misses[2]
FROM (SELECT n, percentile_cont('{0.5,0.99}'::float8[]) WITHIN GROUP (ORDER BY microseconds) FILTER (WHERE hit) AS hits,
             percentile_cont('{0.5,0.99}'::float8[]) WITHIN GROUP (ORDER BY microseconds) FILTER (WHERE NOT hit) AS misses
      FROM latencies GROUP BY n) s
WHERE s.n = rivals.n;
SELECT format('DROP SCHEMA rival_%s CASCADE', n) FROM rivals \gexec

-- Theory against measurement, with a million absent keys.
CREATE TABLE rates AS
SELECT kind, rate, bytes, expected_fpr,
       (SELECT avg((f @> (2 * i + 1))::int) FROM generate_series(1, 1000000) i) AS measured,
       (SELECT avg((NOT f @> key)::int) FROM probes) AS avoided
FROM unnest('{blocked,classic}'::text[]) kind, unnest('{0.001,0.01,0.05,0.1}'::float8[]) rate, bf_plan(1000000, rate, kind),
     LATERAL (SELECT bf_agg(id, 1000000, rate, kind) FROM users) s(f);
