-- Shared filters: adding, asking, growing and forgetting.
\set ECHO none
\i test/helpers.sql
\set ECHO all
SET jit = off;
CREATE SCHEMA shared;
SET search_path = shared, public;
CREATE FUNCTION keys(first int, last int) RETURNS int[] LANGUAGE sql AS 'SELECT ARRAY(SELECT generate_series(first, last))';
CREATE FUNCTION trues(answers bool[]) RETURNS int LANGUAGE sql AS 'SELECT cardinality(array_positions(answers, true))';

SELECT bf_create_shared('urls', 'text');
SELECT bf_shared_contains('urls', 'a'), bf_shared_add('urls', 'a'), bf_shared_add('urls', 'a'), bf_shared_contains('urls', 'a');
SELECT bf_shared_add('urls', NULL) IS NULL, bf_shared_contains('urls', NULL) IS NULL, bf_shared_add_many('urls', NULL) IS NULL;
SELECT bf_shared_add_many('urls', '{b,a,NULL,c,b}'), bf_shared_contains_many('urls', '{NULL,c,d}'), bf_shared_add_many('urls', '{}');
SELECT bf_shared_add_many('urls', '[0:1][1:2]={{x,a},{NULL,x}}');
SELECT * FROM bf_shared_info('urls') \gset
SELECT :'kind', :'key_type', :capacity, :fpr, :layers, :estimated_keys, :keys_added, :'grows', :bytes = pg_relation_size('urls');
SELECT f @> 'a', f @> 'd', bf_add(f, 'd') @> 'd', f::bytea::bloomfilter = f FROM bf_shared_snapshot('urls') f;

BEGIN READ ONLY;
SELECT bf_shared_add('urls', 'z');
ROLLBACK;

-- An empty filter has no pages.
SELECT pg_relation_size(bf_create_shared('vast', 'uuid', 10000000000));
SELECT bf_shared_contains('vast', gen_random_uuid()), layers, keys_added, current_fpr, (bf_info(bf_shared_snapshot('vast'))).key_type
FROM bf_shared_info('vast');

-- Names
SELECT bf_create_shared(' Shared . "Odd ""name" ', 'int'), bf_create_shared('pg_temp.mine', 'int');
SELECT bf_shared_add('"Odd ""name"', 1), bf_shared_add('mine', 1), relpersistence FROM pg_class WHERE oid = 'mine'::regclass;
SELECT bf_create_shared('URLS', 'text', if_not_exists => true), bf_create_shared('other', 'text', if_not_exists => true);
CREATE TABLE plain (k int);
SELECT pg_temp.try(format('SELECT bf_create_shared(%s)', arguments)) FROM (VALUES
    ($$'urls', 'text'$$), ($$'plain', 'text', if_not_exists => true$$), ($$'nowhere.f', 'text'$$), ($$'a b', 'text'$$),
    ($$NULL, 'text'$$), ($$'f', NULL$$), ($$'f', 'text', NULL$$), ($$'f', 'json'$$), ($$'f', 'record'$$), ($$'f', 1$$),
    ($$'f', 'text', 0$$), ($$'f', 'text', 9223372036854775807$$), ($$'f', 'text', fpr => 1$$), ($$'f', 'text', fpr => 'NaN'$$),
    ($$'f', 'text', generations => 1$$), ($$'f', 'text', generations => 33$$), ($$'f', 'text', expire_after => '0'$$),
    ($$'f', 'text', expire_after => '-1 day'$$), ($$'f', 'text', expire_after => '101 years'$$)) v(arguments);

-- A name must lead back to its filter, and to no other.
SELECT pg_temp.try(format('SELECT f = %L::text::regclass FROM bf_create_shared(%1$L, ''int'', 10, if_not_exists => true) f', name))
FROM unnest(ARRAY[repeat('n', 63), repeat('n', 64), 'shared . "' || repeat('""', 63) || '"', quote_ident(repeat('é', 32)),
                  repeat('s', 64) || '.f', '2024', '-', '"2024"', 'shared.2025']) name;
SELECT pg_temp.try('SELECT ' || call) FROM (VALUES
    ($$bf_shared_add('plain', 1)$$), ($$bf_shared_contains(1, 1)$$), ($$bf_shared_add('urls', 1)$$),
    ($$bf_shared_add_many('urls', '{}'::int[])$$), ($$bf_shared_rotate('urls')$$)) v(call);

-- Keys meet as in values. The options are stored as text, which must stay as it is.
CREATE TYPE visit AS (who int, page text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
SELECT bf_create_shared('numbers', 'positive'), bf_create_shared('visits', 'visit', 5, 1e-9, '1 month 1.5 s', 3, false),
       bf_create_shared('blobs', 'bytea');
SELECT bf_shared_add('numbers', 7::int2), bf_shared_add('numbers', 7.0), bf_shared_add('numbers', ' 7'), bf_shared_add('numbers', 7.5);
SELECT bf_shared_add('visits', (1, 'a')::visit), bf_shared_add('visits', (1::int8, 'a')),
       bf_shared_add_many('visits', ARRAY[(1, 'a'), (1, NULL), (1, NULL)]::visit[]);
SELECT bf_shared_add('blobs', convert_to('\x41', 'UTF8')), bf_shared_contains('blobs', '\x41'), bf_shared_contains_many('blobs', ARRAY['B', '\x41', 'A']);
SELECT pg_temp.try($$SELECT bf_shared_add_many('numbers', ARRAY['8', 'eight'])$$), bf_shared_contains('numbers', 8);
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid IN ('numbers'::regclass, 'visits'::regclass) ORDER BY 1;
SELECT options.expire_after = given FROM unnest('{1 day 0.00001 s, 0.001 s, 10 s}'::interval[]) WITH ORDINALITY u(given, n),
     bf_shared_info(bf_create_shared('expiry' || n, 'int', expire_after => given)) options;
SELECT generations, expire_after = '31 days 1.5 s', grows FROM bf_shared_info('visits');
CREATE TYPE everything AS (a float4, b char, c bytea, d uuid, e bool, f date, g time, h timestamp, i timestamptz, j interval, k inet);
SELECT key_type FROM bf_shared_info(bf_create_shared('all_classes', 'everything'));

-- Temporary filters from here on: no other session's snapshot can keep their claims from being folded.
-- A batch answers as single adds do, and leaves the same bits.
SELECT bf_create_shared('pg_temp.singly', 'int', 30000, 0.5), bf_create_shared('pg_temp.batched', 'int', 30000, 0.5);
SELECT ARRAY(SELECT bf_shared_add('singly', i % 20000) FROM generate_series(1, 21000) i) =
       bf_shared_add_many('batched', ARRAY(SELECT i % 20000 FROM generate_series(1, 21000) i));
VACUUM singly, batched;
SELECT bf_shared_snapshot('singly') = bf_shared_snapshot('batched'), keys_added FROM bf_shared_info('batched');
SELECT trues(bf_shared_add_many('batched', array_fill(-1, ARRAY[5000]) || array_fill(-2, ARRAY[30]))),
       (bf_shared_add_many('batched', array_fill(-3, ARRAY[100])))[1:2];

-- It takes its capacity in one layer, and then grows and keeps the rate.
SELECT bf_create_shared('pg_temp.growing', 'int', 10000, 0.01);
SELECT trues(bf_shared_add_many('growing', keys(1, 10000))) AS first \gset
VACUUM growing;
SELECT layers, keys_added = :first FROM bf_shared_info('growing');
SELECT trues(bf_shared_add_many('growing', keys(1, 60000))) AS more \gset
SELECT cardinality(bf_screen(f, keys(1, 60000))), cardinality(bf_screen(f, keys(-20000, -1))) < 200 FROM bf_shared_snapshot('growing') f;
VACUUM growing;
SELECT layers, keys_added = :first + :more, keys_added > 59400, current_fpr < 0.01 FROM bf_shared_info('growing');
SELECT trues(bf_shared_contains_many('growing', keys(1, 60000))), trues(bf_shared_contains_many('growing', keys(-20000, -1))) < 200,
       cardinality(bf_screen(bf_shared_snapshot('growing'), keys(1, 60000)));

-- Or it refuses new keys, all of them, and still answers.
SELECT bf_create_shared('fixed', 'int', 100, 1e-6, grows => false), bf_create_shared('pg_temp.wide', 'int', 10000, 1e-6, grows => false);
SELECT trues(bf_shared_add_many('fixed', keys(1, 100))), trues(bf_shared_add_many('wide', keys(1, 10000)));
SELECT bf_shared_add('fixed', 101);
VACUUM wide;
SELECT pg_temp.try($$SELECT bf_shared_add_many('wide', keys(10001, 12000))$$);
SELECT DISTINCT pg_temp.try(format($$SELECT bf_shared_add('wide', %s)$$, -i)) FROM generate_series(1, 30) i;
SELECT bf_shared_add('fixed', 100), bf_shared_contains('fixed', 101), trues(bf_shared_add_many('wide', keys(1, 10000)));

-- Generations. A key lasts from its last add, and a probe does not renew it.
SELECT bf_create_shared('recent', 'text', generations => 3);
SELECT bf_shared_rotate('recent'), bf_shared_add_many('recent', '{once,again}');
SELECT bf_shared_rotate('recent'), bf_shared_add_many('recent', '{again,later}'), (bf_shared_info('recent')).keys_added;
SELECT i, bf_shared_rotate('recent'), bf_shared_contains_many('recent', '{once,again,later}'), (bf_shared_info('recent')).keys_added
FROM generate_series(1, 3) i;

-- Pages are used again, and cleared first.
SELECT bf_create_shared('pg_temp.cycling', 'int', 2400, generations => 2);
SELECT format($$SELECT trues(bf_shared_add_many('cycling', keys(%s, %s))) AS new, trues(bf_shared_contains_many('cycling', keys(1, 12000))) AS known$$,
              i * 2400 + 1, i * 2400 + 2400),
       'VACUUM cycling', $$SELECT pg_relation_size('cycling'), bf_shared_rotate('cycling')$$
FROM generate_series(0, 4) i \gexec
VACUUM FULL cycling;
SELECT trues(bf_shared_contains_many('cycling', keys(1, 12000))), pg_relation_size('cycling');

-- A full generation still renews the keys of an older one.
SELECT bf_create_shared('tight', 'int', 10, 1e-6, generations => 2, grows => false);
SELECT trues(bf_shared_add_many('tight', keys(1, 10))), bf_shared_rotate('tight'), trues(bf_shared_add_many('tight', keys(11, 20)));
SELECT trues(bf_shared_add_many('tight', keys(1, 5))), pg_temp.try($$SELECT bf_shared_add('tight', 21)$$), bf_shared_rotate('tight');
SELECT trues(bf_shared_contains_many('tight', keys(1, 10))), bf_shared_add('tight', 21);

-- Expiry needs nobody to write.
SELECT bf_create_shared('brief', 'int', expire_after => '30 ms'), bf_create_shared('lasting', 'int', expire_after => '1 hour');
SELECT bf_shared_add('brief', 1), bf_shared_add('lasting', 1), pg_sleep(0.04);
SELECT bf_shared_contains('brief', 1), bf_shared_snapshot('brief') @> 1, keys_added, generations, bf_shared_add('brief', 1),
       bf_shared_contains('lasting', 1)
FROM bf_shared_info('brief');

-- Privileges
CREATE ROLE regress_bf_sharer;
GRANT USAGE ON SCHEMA shared TO regress_bf_sharer;
CREATE FUNCTION may(privilege text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    allowed text;
BEGIN
    REVOKE ALL ON recent FROM regress_bf_sharer;
    EXECUTE format('GRANT %s ON recent TO regress_bf_sharer', privilege);
    SET ROLE regress_bf_sharer;
    SELECT string_agg(name, ' ') INTO allowed
    FROM (VALUES ('add', ', ''k'''), ('add_many', ', ''{k}'''), ('contains', ', ''k'''), ('contains_many', ', ''{k}'''),
                 ('info', ''), ('snapshot', ''), ('rotate', '')) v(name, rest)
    WHERE pg_temp.try(format('SELECT bf_shared_%s(''recent''%s)', name, rest)) NOT LIKE '42501%';
    allowed := concat_ws(' ', allowed, (SELECT string_agg('watch ' || filter, ' ') FROM bf_stat_shared));
    RESET ROLE;
    RETURN allowed;
END $$;
SELECT privilege, may(privilege) FROM unnest('{INSERT,SELECT,TRUNCATE,UPDATE}'::text[]) privilege;
ALTER TABLE recent ENABLE ROW LEVEL SECURITY;
SELECT may('ALL');
GRANT pg_monitor TO regress_bf_sharer;
SET ROLE regress_bf_sharer;
SELECT count(*) FROM bf_stat_shared WHERE filter = 'urls'::regclass;
SELECT bf_create_shared('not_mine', 'int');
RESET ROLE;

-- Advice. A sound filter gets none; following it ends it.
SELECT filter, layers, capacity, advice FROM bf_stat_shared WHERE advice IS NOT NULL ORDER BY capacity;
SELECT substring(advice FROM ': run (.*)') FROM bf_stat_shared WHERE advice IS NOT NULL ORDER BY capacity \gexec
SELECT count(advice) FROM bf_stat_shared;
SELECT trues(bf_shared_add_many('fixed', keys(1, 200))), pg_temp.try($$SELECT bf_shared_add('fixed', 201)$$);
SELECT s.bytes = i.bytes, s.layers = i.layers, abs(s.keys_added - i.keys_added) < 3000, abs(s.current_fpr / i.current_fpr - 1) < 0.2
FROM bf_stat_shared s, bf_shared_info(filter) i WHERE filter = 'growing'::regclass;

SET client_min_messages = warning;
DROP SCHEMA shared CASCADE;
DROP ROLE regress_bf_sharer;
