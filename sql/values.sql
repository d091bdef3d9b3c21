\set ECHO none
\i test/helpers.sql
\set ECHO all
-- No function changes its argument.
CREATE TABLE kept AS SELECT kind, bf_add(bf_create(n, 1e-6, kind), 0) AS f FROM kinds, (VALUES (10), (20000)) v(n);
SELECT bool_and(bf_add(f, 1) @> 1) AS added, bool_or(f @> 1) AS changed FROM kept;
BEGIN;
UPDATE kept SET f = bf_add(f, 1);
SELECT bool_and(f @> 1) AS added FROM kept;
ROLLBACK;
SELECT bool_or(f @> 1) AS changed FROM kept;

DO $$
DECLARE
    f bloomfilter;
    g bloomfilter;
BEGIN
    FOR f IN SELECT k.f FROM kept k LOOP
        f := bf_add(f, 1);
        g := bf_add(f, 2);
        ASSERT g @> 2 AND NOT f @> 2, 'a copy changed its original';
        f := bf_add(f, 3);
        ASSERT f @> 3 AND NOT f @> 2 AND g @> 2 AND NOT g @> 3, 'two branches were mixed';
        ASSERT bf_add(f, 4) <> bf_add(f, 5) AND bf_add(f, 4) <> f AND NOT f @> 4, 'within one expression';
        BEGIN
            f := CASE WHEN bf_add(f, 6) @> 6 THEN bf_add(f, 1 / (random() * 0)::int) END;
        EXCEPTION WHEN division_by_zero THEN
            ASSERT f @> 3 AND NOT f @> 6, 'a failed assignment left a key';
        END;
        BEGIN
            -- Fails after the first batch has gone in.
            f := bf_add_all(f, array_fill('7'::text, '{300}') || 'bad'::text);
        EXCEPTION WHEN invalid_text_representation THEN
            ASSERT f @> 3 AND NOT f @> 7, 'a failed call left a key';
        END;
    END LOOP;
END $$;

-- Random assignments among three variables, each shadowed by bytes that cannot be shared.
CREATE FUNCTION pg_temp.shuffle(kind text, capacity int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    a bloomfilter := bf_create(capacity, 0.01, kind);
    b bloomfilter := a;
    c bloomfilter := a;
    x bytea := a;
    y bytea := a;
    z bytea := a;
    key int;
    comparisons int := 0;
BEGIN
    FOR i IN 1..1500 LOOP
        key := random() * 300;
        CASE floor(random() * 9)
            WHEN 0, 1 THEN a := bf_add(a, key); x := bf_add(x::bloomfilter, key);
            WHEN 2 THEN b := bf_add(a, key); y := bf_add(x::bloomfilter, key);
            WHEN 3 THEN c := bf_add(bf_add(b, key), -key); z := bf_add(bf_add(y::bloomfilter, key)::bytea::bloomfilter, -key);
            WHEN 4 THEN a := bf_add_all(c, ARRAY[key, key + 1]); x := bf_add_all(z::bloomfilter, ARRAY[key, key + 1]);
            WHEN 5 THEN PERFORM bf_add(a, key), bf_add(b, key);
            WHEN 6 THEN b := c; y := z;
            WHEN 7 THEN
                CONTINUE WHEN kind <> 'counting';
                a := bf_remove(a, key); x := bf_remove(x::bloomfilter, key);
            ELSE
                ASSERT c::bytea = z AND a::bytea = x AND b::bytea = y, format('step %s', i);
                comparisons := comparisons + 1;
        END CASE;
    END LOOP;
    RETURN comparisons;
END $$;
SELECT setseed(0.25);
SELECT kind, bool_and(pg_temp.shuffle(kind, capacity) > 100) AS agreed
FROM kinds, (VALUES (1000), (20000)) v(capacity) GROUP BY 1 ORDER BY 1;
SELECT pg_temp.shuffle('scalable', 1) > 100 AS agreed_while_growing;

-- A loop keeps one copy of the filter, and frees it at the end.
CREATE FUNCTION pg_temp.fill(kind text) RETURNS bloomfilter LANGUAGE plpgsql AS $$
DECLARE
    f bloomfilter := bf_create(100000, 0.01, kind);
BEGIN
    FOR i IN 1..20000 LOOP
        f := bf_add(f, i);
    END LOOP;
    ASSERT (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'bloomfilter store') = 1;
    RETURN f::bytea;
END $$;
SELECT kind, pg_temp.fill(kind) = bf_add_all(bf_create(100000, 0.01, kind), ARRAY(SELECT generate_series(1, 20000))) AS same
FROM kinds;
SELECT count(*) AS left_over FROM pg_backend_memory_contexts WHERE name ~ '^bloomfilter';

-- Keys that a scalable filter holds need no copy, even when it has no room for as many new ones.
DO $$
DECLARE
    keys int[] := ARRAY(SELECT generate_series(1, 200));
    f bloomfilter := bf_add((SELECT bf_agg(i, NULL, 0.01, 'scalable') FROM generate_series(1, 100000) i), 1);
    g bloomfilter;
BEGIN
    g := bf_add_all(f, keys);
    ASSERT (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'bloomfilter store') = 1;
END $$;

-- A value outlives a commit.
DO $$
DECLARE
    f bloomfilter := bf_create();
BEGIN
    FOR i IN 1..3 LOOP
        f := bf_add(f, i);
        COMMIT;
    END LOOP;
    ASSERT bf_screen(f, '{1,2,3,4}'::int[]) = '{1,2,3}';
END $$;

-- bf_add as the transition function of a user's own aggregate.
SELECT bf_create() AS empty \gset
CREATE AGGREGATE pg_temp.collect(anycompatible) (SFUNC = bf_add, STYPE = bloomfilter, INITCOND = :'empty');
SELECT i, bf_screen(pg_temp.collect(i) OVER (ORDER BY i), '{1,2,3}'::int[]) FROM generate_series(1, 3) i;

DROP TABLE kept;
