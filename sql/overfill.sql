\set ECHO none
\i test/helpers.sql
\set ECHO all
-- One warning when a fixed-size filter goes well past its capacity.
SELECT bf_agg(i, 1000) @> 1 FROM generate_series(1, 3000) i;
\set VERBOSITY terse

-- Adds warn on crossing, not before and not again.
CREATE FUNCTION pg_temp.add_singly(f bloomfilter, keys int) RETURNS bloomfilter LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..keys LOOP
        f := bf_add(f, i);
    END LOOP;
    RETURN f;
END $$;
SELECT kind, pg_temp.add_singly(bf_create(1000, 0.01, kind), 3000) @> 1 AS found FROM kinds;
SELECT bf_add(bf_add_all(bf_create(1000, 0.5), ARRAY(SELECT generate_series(1, 3000)))::bytea::bloomfilter, 0) @> 0;

-- Aggregates warn once for each query.
SELECT count(a) + count(b) AS filters
FROM (SELECT bf_agg(i, 100) AS a, bf_agg(-i, 100) AS b FROM generate_series(1, 5000) i GROUP BY i % 5) s;
CREATE FUNCTION pg_temp.nested() RETURNS bool LANGUAGE plpgsql SET client_min_messages = error
AS 'BEGIN RETURN bf_agg(i, 10) @> 1 FROM generate_series(1, 500) i; END';
SELECT bf_agg(i, 100) @> 3 AND pg_temp.nested() FROM generate_series(1, 3000) i GROUP BY i % 3;
CREATE TABLE halves AS SELECT i % 2 AS half, bf_agg(i, 1000) AS f FROM generate_series(1, 2000) i GROUP BY 1;
SELECT bf_union_agg(f) @> 1 FROM halves;
SELECT (a.f | b.f | a.f) @> 1 FROM halves a JOIN halves b ON a.half < b.half;
DROP TABLE halves;

-- Within capacity, however tiny, or with no stated rate: silence.
SELECT count(bf_add_all(bf_create(n, rate, kind), ARRAY(SELECT generate_series(start, start + n - 1)))) AS filters
FROM kinds, unnest('{1,2,3,7,13,50,400}'::int[]) n, unnest('{0.5,0.2,0.01,1e-9}'::float8[]) rate,
     generate_series(0, 20000, 500) start;
SELECT fill, current_fpr FROM bf_info(pg_temp.add_singly(bf_create_classic(64, 3), 1000));
