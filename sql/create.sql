\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Empty filters, their shapes and their parameters.
SELECT kind, (bf_plan(1000000, 0.01, kind)).bits, i.hashes, i.layers, i.bytes, i.fill, i.key_type
FROM kinds k(name), bf_info(bf_create(1000000, 0.01, name)) i;
SELECT kind, capacity, fpr, bits, layers, bytes, estimated_keys, current_fpr FROM bf_info(bf_create());
SELECT kind, capacity, fpr, bits, hashes FROM bf_info(bf_create_classic(1000, 7));
SELECT bf_create(10) = bf_create(10, 0.01, ' BLOCKED ') AS defaults_and_letter_case,
       bf_create(NULL) IS NULL AS strict;

-- bf_plan foretells bf_create, and keeps the rate.
SELECT bool_and((p.bits, p.hashes, p.bytes) = (i.bits, i.hashes, length(f::bytea))) AS same_shape,
       bool_and(p.expected_fpr <= rate OR k.kind = 'classic') AS within_rate
FROM kinds k, unnest('{1,7,1000,54321}'::int[]) n, unnest('{0.5,0.01,1e-5,1e-9}'::float8[]) rate,
     bf_plan(n, rate, k.kind) p, bf_create(n, rate, k.kind) f, bf_info(f) i;

-- The same parameters must give these shapes in every later release.
SELECT rate, bits, hashes, round((bytes * 8 / (-1e6 * ln(rate) / ln(2) ^ 2))::numeric, 3) AS to_textbook
FROM unnest('{0.5,0.1,0.01,0.001,1e-4,1e-6,1e-9}'::float8[]) rate, bf_plan(1000000, rate);

-- The textbook's figures.
SELECT rate, textbook, bits = ceil(textbook / 64.0) * 64 AS rounded_up, hashes,
       round(100 * expected_fpr::numeric, 3) AS percent
FROM (VALUES (0.001, 14377588), (0.01, 9585059), (0.05, 6235225), (0.1, 4792530)) v(rate, textbook),
     bf_plan(1000000, rate, 'classic');
SELECT round(bytes / 1e6, 1) AS megabytes FROM bf_plan(10000000, 0.01, 'classic');
SELECT round(100 * bf_fpr(1000, 7, 100)::numeric, 2) AS "0.82", round(100 * bf_fpr(500, 5, 50)::numeric, 2) AS "0.94",
       (SELECT k FROM generate_series(1, 20) k ORDER BY bf_fpr(1000, k, 100) LIMIT 1) AS best_hashes,
       bf_fpr(10, 1, 0) AS no_keys;

-- Wild parameters, through every function that takes them.
SELECT arguments, pg_temp.try(format(call, arguments)) AS error, count(*) AS functions
FROM unnest(ARRAY['10, 0', '10, 1', '10, 2', '10, -0.5', $$10, 'NaN'$$, $$10, 'Infinity'$$, '10, 9e-10', '0', '-1',
                  '9223372036854775807', $$10, 0.1, 'cuckoo'$$, $$10, 0.1, 'shapeless'$$])
         WITH ORDINALITY a(arguments, n),
     unnest(ARRAY['SELECT bf_create(%s)', 'SELECT bf_plan(%s)', 'SELECT bf_agg(1, %s)']) call
GROUP BY n, 1, 2 ORDER BY n;
SELECT pg_temp.try(format('SELECT bf_create(9223372036854775807, 1e-9, %L)', kind)) FROM kinds;
SELECT pg_temp.try('SELECT ' || call)
FROM unnest(ARRAY['bf_create_classic(0, 1)', 'bf_create_classic(9223372036854775807, 1)', 'bf_create_classic(64, 0)',
                  'bf_create_classic(64, 256)', 'bf_fpr(0, 1, 1)', 'bf_fpr(1, 0, 1)', 'bf_fpr(1, 1, -1)']) call;
SELECT bf_create(4294967297);
SELECT bf_create(1000, 1);
SELECT bf_create(500000000);

-- A plan allocates nothing, so it may be larger than a value.
SELECT kind, round(bytes / 1e9, 2) AS gigabytes FROM unnest('{blocked,classic,counting,scalable,static}'::text[]) kind, bf_plan(900000000, 0.001, kind);

-- Every object is described, and every function of the type is immutable and parallel safe.
SELECT pg_describe_object(classid, objid, 0) AS undescribed
FROM pg_depend
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomfilter') AND deptype = 'e'
  AND classid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_am'::regclass)
  AND obj_description(objid, classid::regclass::text) IS NULL;
SELECT proname, provolatile, proparallel FROM pg_proc
WHERE proname ~ '^bf_' AND proname !~ '^bf_(index|shared|map|stat|create_shared)' AND (provolatile, proparallel) <> ('i', 's') ORDER BY 1;
SELECT count(*) >= 3 AS operator_classes, bool_and(amvalidate(oid)) AS valid FROM pg_opclass WHERE opcname ~ '^bloom';

-- Our operators leave the built-in ones of the same names unambiguous.
SELECT '{1}' @> ARRAY[1] AS a, ARRAY[1] <@ '{1}' AS b, '{"a":1}' @> '{}'::jsonb AS c, int4range(1, 3) @> 2 AS d,
       '[1,3)' @> int4range(1, 2) AS e, '1' | 2 AS f, 2 & '3' AS g, 'a' = 'a' AS h;
