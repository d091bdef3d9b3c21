\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Counting filters.
CREATE FUNCTION pg_temp.remove_all(f bloomfilter, keys anyarray) RETURNS bloomfilter LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..cardinality(keys) LOOP
        f := bf_remove(f, keys[i]);
    END LOOP;
    RETURN f;
END $$;
SELECT bf_create(1000, 0.01, 'counting') AS empty \gset

SELECT bf_remove(twice, 'a') @> 'a' AS after_one, bf_remove(bf_remove(twice, 'a'), 'a') @> 'a' AS after_two,
       bf_remove(twice, 'b') = twice AS absent_key, bf_remove(twice, NULL) = twice AS null_key,
       (once | once) = twice AS union_adds
FROM bf_add(:'empty', 'a') once, bf_add(once, 'a') twice;

-- A full counter stays full, after adds and after unions.
SELECT bf_screen(pg_temp.remove_all(f, array_fill('a'::text, '{299}')), '{a,b}'::text[])
FROM (SELECT bf_add(bf_add_all(:'empty', array_fill('a'::text, '{300}')), 'b')
      UNION ALL SELECT bf_add(bf_union_agg(bf_add(:'empty', 'a')), 'b') FROM generate_series(1, 300)
      UNION ALL SELECT bf_agg(CASE i WHEN 0 THEN 'b' ELSE 'a' END, NULL, 0.01, 'counting') FROM generate_series(0, 300) i) s(f);

SELECT pg_temp.remove_all(bf_agg(i, 1000, 0.01, 'counting'), array_agg(i) FILTER (WHERE i % 2 = 0))
       = bf_agg(i, 1000, 0.01, 'counting') FILTER (WHERE i % 2 = 1) AS as_if_never_added
FROM generate_series(1, 1000) i;

SELECT kind, pg_temp.try(format('SELECT bf_remove(bf_create(9, 0.1, %L), 1) @> 1', kind)) FROM kinds;
SELECT bf_remove(bf_add(:'empty', 'a'), 1);
SELECT bf_remove(NULL, 1);

-- Scalable filters grow, keep every key, and do not grow for keys that they hold.
SELECT keys, layers, bf_screen(f, all_keys) = all_keys AS has_all, bf_add_all(f, all_keys) = f AS no_regrowth,
       current_fpr <= fpr AS within_rate, abs(estimated_keys - keys) <= keys * 0.03 AS estimate
FROM unnest('{1,1000,1100,5000,100000}'::int[]) keys, LATERAL (SELECT ARRAY(SELECT generate_series(1, keys))) a(all_keys),
     bf_add_all(bf_create(), all_keys) f, bf_info(f);

-- Not even when the last layer is exactly full.
DO $$
DECLARE
    f bloomfilter := bf_create(10, 0.01, 'scalable');
BEGIN
    FOR i IN 1..500 LOOP
        f := bf_add(f, i);
        ASSERT bf_add(f, i) = f AND bf_add(f, 1) = f;
    END LOOP;
    ASSERT (bf_info(f)).layers >= 3;
END $$;

-- A self-sized one can be added to.
SELECT layers, f @> 1 AND f @> 3000 AS has_both
FROM bf_add_all((SELECT bf_agg(i, NULL, 0.01, 'scalable') FROM generate_series(1, 1000) i), ARRAY(SELECT generate_series(1001, 3000))) f,
     bf_info(f);
