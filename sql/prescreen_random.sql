\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Thousands of generated queries must give the same rows with the prescreen on and off.
SELECT setseed(0.5);
SET jit = off;
CREATE TABLE indexed (k bigint, j int, v varchar(9), n numeric);
CREATE TABLE bare (k int, j int, v text COLLATE "C", n numeric);
CREATE TABLE listed (k smallint, j int, v text, n numeric) PARTITION BY LIST (j);
CREATE TABLE listed_1 PARTITION OF listed FOR VALUES IN (0, 1);
CREATE TABLE listed_2 (n numeric, v text, j int, k smallint);
ALTER TABLE listed ATTACH PARTITION listed_2 DEFAULT;
CREATE TABLE hashed (k int, j int, v text, n numeric) PARTITION BY HASH (k);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_2 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);

-- Each table holds about a quarter of the keys from 0 to 299, some of them twice, and NULLs.
CREATE PROCEDURE pg_temp.load(name text, rows int) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($q$INSERT INTO %s SELECT CASE WHEN i %% 20 > 0 THEN x END, nullif(i %% 5, 4), CASE WHEN i %% 17 > 0 THEN 'V' || x END, x / 2.0
                      FROM (SELECT i, (random() * 299)::int AS x FROM generate_series(1, %s) i) s$q$, name, rows);
END $$;
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{indexed,bare,listed,hashed}'::text[] LOOP
        CALL pg_temp.load(name, 40);
        EXECUTE format('CREATE INDEX ON %s USING bloomfilter (k); CREATE INDEX ON %1$s USING bloomfilter (v);
                        CREATE INDEX ON %1$s USING bloomfilter (lower(v)); CREATE INDEX ON %1$s USING bloomfilter (j, k);
                        CREATE INDEX ON %1$s USING bloomfilter (n) WHERE j < 2', name);
        IF name <> 'bare' THEN
            EXECUTE format('CREATE INDEX ON %s (k); CREATE INDEX ON %1$s (v)', name);
        END IF;
        CALL pg_temp.load(name, 40);
    END LOOP;
END $$;
VACUUM ANALYZE indexed, bare, listed, hashed;

CREATE FUNCTION pg_temp.pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql
AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';

CREATE FUNCTION pg_temp.number() RETURNS text LANGUAGE sql AS $$
    SELECT pg_temp.pick(x, x, x, x, x || '::int8', x || '::int2', '$1', '$1', '$1 + 1', 'NULL::int', '(SELECT ' || x || ')')
    FROM (SELECT (random() * 299)::int::text) s(x)
$$;

CREATE FUNCTION pg_temp.condition(alias text, depth int DEFAULT 2) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    x int := random() * 299;
BEGIN
    IF depth > 0 AND random() < 0.3 THEN
        RETURN format(pg_temp.pick('(%s AND %s)', '(%s AND %s)', '(%s OR %s)', 'NOT (%s)', '(%s) IS FALSE', '(%s) IS NOT TRUE', '(%s) IS NULL'),
                      pg_temp.condition(alias, depth - 1), pg_temp.condition(alias, depth - 1));
    END IF;
    RETURN format(pg_temp.pick(
        '%1$s.k = %2$s', '%1$s.k = %2$s', '%2$s = %1$s.k', '%1$s.k IN (%2$s, %3$s)', '%1$s.k = ANY (ARRAY[%2$s, %3$s])', '%1$s.k = ANY ($2)',
        '%1$s.v = %4$L', '%1$s.v = $3', '%1$s.v = %4$L COLLATE "POSIX"', '%1$s.v IN (%4$L, $3)', 'lower(%1$s.v) = lower(%4$L)',
        'lower(%1$s.v) = lower($3)', '%1$s.n = %2$s', '%1$s.j = 1 AND %1$s.n = %2$s', '%1$s.j IN (0, 3) AND %1$s.k = %2$s',
        '%1$s.k <> %2$s', '%1$s.k NOT IN (%2$s, %3$s)', '%1$s.k = ALL ($2)', '%1$s.k IS NULL', '%1$s.k < %2$s / 20',
        '%1$s.k = %2$s AND (SELECT true)', '%1$s.k IS NOT DISTINCT FROM %2$s', 'coalesce(%1$s.k, %5$s) = %5$s',
        '%1$s.k = %2$s AND bf_add(bf_add(bf_create(9), 0), 1) @> %1$s.j'),
        alias, pg_temp.number(), pg_temp.number(), 'V' || x, x);
END $$;

CREATE FUNCTION pg_temp.source() RETURNS text LANGUAGE sql AS $$
    SELECT format(pg_temp.pick('%s', '%s', '%s', '%s', '%s', '(SELECT * FROM %s OFFSET 0)', '(TABLE %s UNION ALL TABLE bare)',
                               '(SELECT coalesce(k, 7) AS k, 1 AS j, v, n FROM %s)'),
                  pg_temp.pick('indexed', 'bare', 'listed', 'hashed'))
$$;

CREATE FUNCTION pg_temp.query() RETURNS text LANGUAGE sql AS $$
    SELECT format(pg_temp.pick(
        'SELECT a.* FROM %1$s a WHERE %4$s',
        'SELECT a.k FROM %1$s a WHERE %4$s ORDER BY 1 DESC LIMIT 2',
        'SELECT count(*), min(a.k) FROM %1$s a WHERE %4$s',
        'SELECT max(a.k) FROM %1$s a WHERE %4$s',
        'SELECT a.j, count(*), rank() OVER (ORDER BY a.j) FROM %1$s a WHERE %4$s GROUP BY ROLLUP (a.j)',
        'SELECT a.k, b.v FROM %1$s a %8$s JOIN %2$s b ON %7$s WHERE %4$s',
        'SELECT a.k, b.v FROM %1$s a %8$s JOIN %2$s b ON %7$s WHERE %5$s',
        'SELECT a.k, b.v FROM %1$s a %8$s JOIN %2$s b ON %7$s AND %5$s',
        'SELECT a.k, b.j FROM %1$s a %8$s JOIN %2$s b ON %7$s ORDER BY 1, 2 LIMIT 9',
        'SELECT a.k, b.v, c.j FROM %1$s a %8$s JOIN %2$s b ON %7$s %9$s JOIN %3$s c ON c.k = b.k AND %6$s WHERE a.n < 15',
        'SELECT a.k, b.v, c.j FROM %1$s a %8$s JOIN (%2$s b %9$s JOIN %3$s c ON c.k = b.k) ON %7$s WHERE %4$s AND a.n < 15',
        'SELECT a.k FROM %1$s a WHERE %10$s EXISTS (SELECT FROM %2$s b WHERE %7$s)',
        'SELECT a.k FROM %1$s a WHERE a.k %10$s IN (SELECT b.k FROM %2$s b WHERE %5$s)',
        'SELECT a.k FROM %1$s a WHERE %4$s AND (a.j = 0 OR EXISTS (SELECT FROM %2$s b WHERE %7$s))',
        'SELECT a.k, (SELECT max(b.j) FROM %2$s b WHERE %7$s) FROM %1$s a',
        'SELECT a.k, (SELECT count(*) FROM %2$s b WHERE %7$s AND b.j NOT IN (SELECT j FROM indexed WHERE k = (SELECT a.k) AND j > 0)) FROM %1$s a',
        'SELECT a.k, s.* FROM %1$s a LEFT JOIN LATERAL (SELECT a.j AS own, b.v FROM %2$s b WHERE %7$s) s ON true',
        'SELECT a.k, s.* FROM %1$s a, LATERAL (SELECT b.n FROM %2$s b WHERE %7$s ORDER BY 1 LIMIT 1) s',
        'SELECT a.k FROM %1$s a WHERE %4$s EXCEPT SELECT b.k FROM %2$s b WHERE %5$s',
        'WITH w AS MATERIALIZED (SELECT b.k FROM %2$s b WHERE %5$s) SELECT a.v FROM %1$s a JOIN w USING (k)',
        'WITH RECURSIVE r(k) AS (SELECT $1::int8 UNION SELECT a.k + 1::int8 FROM r JOIN %1$s a ON a.k = r.k) TABLE r'),
        pg_temp.source(), pg_temp.source(), pg_temp.source(), pg_temp.condition('a'), pg_temp.condition('b'), pg_temp.condition('c'),
        pg_temp.pick('b.k = a.k', 'b.k = a.k', 'b.k = a.k + 1', 'b.v = a.v', 'b.k = a.k AND b.j = a.j', 'lower(b.v) = lower(a.v COLLATE "default")'),
        pg_temp.pick('', '', 'LEFT', 'RIGHT', 'FULL'), pg_temp.pick('', 'LEFT'), pg_temp.pick('', 'NOT'))
$$;

CREATE PROCEDURE pg_temp.choose_settings(parallel bool) LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{hashjoin,mergejoin,seqscan,indexscan,bitmapscan,material,memoize,sort,partitionwise_join,partitionwise_aggregate}'::text[] LOOP
        PERFORM set_config('enable_' || name, pg_temp.pick('on', 'off'), true);
    END LOOP;
    FOREACH name IN ARRAY '{parallel_setup_cost,parallel_tuple_cost,min_parallel_table_scan_size,min_parallel_index_scan_size}'::text[] LOOP
        PERFORM set_config(name, '0', true) WHERE parallel;
    END LOOP;
    PERFORM set_config('bloomfilter.enable_join_filter', pg_temp.pick('on', 'off'), true);
    SET LOCAL max_parallel_workers_per_gather = 1;
    PERFORM set_config('plan_cache_mode', pg_temp.pick('force_generic_plan', 'force_custom_plan'), true);
END $$;

-- As rows_of(), without its temporary table: a prepared statement runs in parallel even under a loop.
CREATE FUNCTION pg_temp.rows_from(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    found_row record;
    rows text[];
BEGIN
    FOR found_row IN EXECUTE call LOOP
        rows := rows || found_row::text;
    END LOOP;
    RETURN array_to_string(ARRAY(SELECT r FROM unnest(rows) WITH ORDINALITY u(r, n)
                                 ORDER BY CASE WHEN call ~ 'ORDER BY [^)]*$' THEN n END, r), ' ');
END $$;

CREATE TEMP TABLE outcomes (query text, same bool, has_rows bool, skipped bool, parallel bool);
CREATE PROCEDURE pg_temp.compare(queries int) LANGUAGE plpgsql AS $$
DECLARE
    query text;
    call text;
    plan jsonb;
    screened text;
BEGIN
    FOR i IN 1..queries LOOP
        query := pg_temp.query();
        call := format('EXECUTE generated(%s, ARRAY[%s]::int[], %L) -- %s', (random() * 299)::int,
                       pg_temp.pick('', 'NULL', (random() * 299)::int || ', 8'), 'V' || (random() * 299)::int, query);
        CALL pg_temp.choose_settings(random() < 0.08);

        EXECUTE 'PREPARE generated(int, int[], text) AS ' || query;
        SET LOCAL max_parallel_workers = 0;
        plan := pg_temp.plan(call);
        -- Only the run under test needs workers. Starting them anew for each of many rows takes seconds.
        IF NOT plan @? 'strict $.** ? (exists(@."Workers Planned") && @."Actual Loops" > 8)' THEN
            SET LOCAL max_parallel_workers = 2;
        END IF;
        screened := pg_temp.rows_from(call);
        SET LOCAL max_parallel_workers = 0;
        DEALLOCATE generated;

        SET LOCAL bloomfilter.enable_prescreen = off;
        SET LOCAL bloomfilter.enable_scan = off;
        SET LOCAL bloomfilter.enable_join_filter = off;
        EXECUTE 'PREPARE generated(int, int[], text) AS ' || query;
        INSERT INTO outcomes VALUES (call, screened = pg_temp.rows_from(call), screened <> '',
                                     pg_temp.total(plan, 'Scans Skipped') > 0, plan::text ~ 'Gather');
        DEALLOCATE generated;
        COMMIT;
    END LOOP;
END $$;

\set queries `echo ${RANDOM_QUERIES:-2000}`
CALL pg_temp.compare(:queries);
SELECT query AS different FROM outcomes WHERE NOT same;
SELECT count(*) FILTER (WHERE skipped) > 0.3 * :queries AS many_skipped_a_scan,
       count(*) FILTER (WHERE skipped AND has_rows) > 0.15 * :queries AS and_found_rows,
       count(*) FILTER (WHERE skipped AND parallel) > 0 AS and_ran_in_parallel
FROM outcomes;

-- The comparison must notice filters that have missed some rows.
UPDATE pg_index SET indisready = false WHERE indrelid = 'bare'::regclass;
CALL pg_temp.load('bare', 60);
UPDATE pg_index SET indisready = true WHERE indrelid = 'bare'::regclass;
TRUNCATE outcomes;
CALL pg_temp.compare(100);
SELECT NOT bool_and(same) AS noticed FROM outcomes;

DROP TABLE indexed, bare, listed, hashed;
