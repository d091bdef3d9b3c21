-- Each recipe against the plain SQL that it replaces.
SET bench.area = 'choosing';

-- Runs a statement and undoes it, so that every round has the same rows.
CREATE FUNCTION undone(statement text) RETURNS text LANGUAGE sql AS $f$
    SELECT format('DO $do$ BEGIN %s; RAISE no_data_found; EXCEPTION WHEN no_data_found THEN END $do$', statement)
$f$;

CREATE TABLE plain_spans AS TABLE spans;
CREATE INDEX spans_tree ON plain_spans (trace_id);
CREATE TABLE addresses AS SELECT 'user' || absent(generate_series(1, 100000)) || '@example.com' AS wanted;
INSERT INTO staged SELECT id(generate_series(2990001, 3190000));
VACUUM ANALYZE;
CHECKPOINT;

CALL duel('Import: dropping the known rows', 'a join', 'at most 0.5', undone('CALL drop_known_rows()'),
          undone('DELETE FROM staged WHERE EXISTS (SELECT FROM events WHERE id = staged.id)'), rounds => 5);
CALL duel('Import: that, and loading the rest', 'the join, then `INSERT`', 'at most 1',
          undone('CALL drop_known_rows(); CALL load_new_rows()'),
          undone('DELETE FROM staged WHERE EXISTS (SELECT FROM events WHERE id = staged.id); INSERT INTO events TABLE staged'), rounds => 3);
CALL duel('Import: the same', '`ON CONFLICT DO NOTHING` alone', 'at most 1.5',
          undone('CALL drop_known_rows(); CALL load_new_rows()'),
          undone('INSERT INTO events TABLE staged ON CONFLICT DO NOTHING'), rounds => 3);

CALL duel('Sign-up: 100,000 free addresses in one statement', 'the unique index', 'at most 1',
          'SELECT count(*) FROM addresses WHERE is_taken(wanted)',
          'SELECT count(*) FROM addresses WHERE EXISTS (SELECT FROM accounts WHERE email = wanted)', rounds => 5);

CALL record('Cache guard: building the filter', NULL, 'at most 1000', 'ms', milliseconds('SELECT product_guard()'), 1);

CREATE TABLE delivery_ids (id uuid PRIMARY KEY, received timestamptz DEFAULT now());
CREATE FUNCTION receive_plainly(id uuid, payload jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO delivery_ids VALUES (id) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        INSERT INTO inbox VALUES (payload);
    END IF;
    RETURN FOUND;
END $$;
INSERT INTO delivery_ids SELECT id(generate_series(1, 900000));
SELECT FROM bf_shared_add_many('deliveries', ARRAY(SELECT id(generate_series(1, 900000))));
VACUUM deliveries, delivery_ids;
CREATE SEQUENCE batches;
CREATE TABLE batch (id uuid);
CALL duel('Webhooks: a delivery, in a loop', 'a table of ids', 'at most 1',
          $$SELECT count(receive(id, '{}')) FROM batch$$, $$SELECT count(receive_plainly(id, '{}')) FROM batch$$, 10000,
          $$TRUNCATE batch; INSERT INTO batch SELECT id(-nextval('batches')) FROM generate_series(1, 10000)$$, rounds => 9);
VACUUM deliveries, delivery_ids;
SELECT pg_total_relation_size('deliveries') / 1e6 AS ours, pg_total_relation_size('delivery_ids') / 1e6 AS theirs \gset
CALL record('Webhooks: size', 'a table of ids', 'at most 1', 'MB', :ours, :theirs);

CALL record('Large index: size', 'a B-tree', 'at most 0.5', 'MB', pg_relation_size('spans_map') / 1e6, pg_relation_size('spans_tree') / 1e6);
CALL duel('Large index: a look-up', 'a B-tree', 'at most 3',
          each_key('ARRAY(SELECT generate_series(1, 2000))', 'PERFORM detail FROM spans WHERE trace_id = id(key)'),
          each_key('ARRAY(SELECT generate_series(1, 2000))', 'PERFORM detail FROM plain_spans WHERE trace_id = id(key)'), 2000, rounds => 9);

\set join 'SELECT sum(amount) FROM sales JOIN stores USING (store_id) WHERE region = 1'
CALL duel('Slow join: one that keeps a twentieth of the rows', 'no join filter', 'at most 0.7',
          'SET LOCAL bloomfilter.enable_join_filter = on; ' || :'join', :'join', rounds => 9);
