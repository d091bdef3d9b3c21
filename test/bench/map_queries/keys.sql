-- One table. Each column with a bloommap has a twin with a B-tree, whose name ends in _b.
SET bench.area = 'queries';
SELECT setseed(0.5) \gset

CREATE TABLE events WITH (autovacuum_enabled = off) AS
SELECT id, id AS id_b, owner, owner AS owner_b, team, team AS team_b, nullif(i % (:rows / 40), 7) AS rare_null, repeat('x', 75) AS pad
FROM generate_series(1, :rows) i, LATERAL (
    SELECT md5(i::text)::uuid AS id, abs(hashint4(i)) % (:rows / 20) AS owner, abs(hashint4(-i)) % (:rows / 40) AS team) keys;
CREATE INDEX ON events USING bloommap (id);
CREATE INDEX ON events USING bloommap (owner);
CREATE INDEX ON events USING bloommap (team);
CREATE INDEX ON events USING bloommap (rare_null);
CREATE INDEX ON events (id_b);
CREATE INDEX ON events (owner_b);
CREATE INDEX ON events (team_b);
CREATE TABLE owners (id int PRIMARY KEY);
CREATE TABLE owners_b (id int PRIMARY KEY);
INSERT INTO owners SELECT generate_series(0, :rows / 20);
INSERT INTO owners_b TABLE owners;
ALTER TABLE events ADD FOREIGN KEY (owner) REFERENCES owners ON DELETE CASCADE NOT VALID,
                   ADD FOREIGN KEY (owner_b) REFERENCES owners_b ON DELETE CASCADE NOT VALID;
INSERT INTO wanted SELECT n, array_agg(md5(ceil(random() * :rows)::text)::uuid) FROM unnest('{2000,20000,100000}'::int[]) n, generate_series(1, n) GROUP BY n;
VACUUM ANALYZE;
CHECKPOINT;

-- In the statement, %s stands for the ending of the names.
CREATE PROCEDURE twins(work text, goal text, statement text, operations int DEFAULT NULL, rounds int DEFAULT 11) LANGUAGE plpgsql AS $$
BEGIN
    CALL duel(work, 'a B-tree', goal, replace(statement, '%s', ''), replace(statement, '%s', '_b'), operations, rounds => rounds);
END $$;

-- Times the index and a sequential scan, and records the one that the planner picks against the faster.
CREATE PROCEDURE judge_plan(work text, query text) LANGUAGE plpgsql AS $$
DECLARE
    settings text[] := '{"SET LOCAL enable_seqscan = off;", "SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off;"}';
    names text[] := '{the index,a scan}';
    best float8[];
    plan json;
    picked int;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    picked := CASE WHEN plan::text ~ 'Index Name' THEN 1 ELSE 2 END;
    FOR i IN 1..2 LOOP
        best[i] := (SELECT min(milliseconds(settings[i] || query)) FROM generate_series(1, 3));
        COMMIT;
    END LOOP;
    SET LOCAL bench.area = 'plans';
    CALL record(work || ': ' || names[picked], names[array_position(best, least(best[1], best[2]))], 'at most 2', 'ms', best[picked], least(best[1], best[2]));
    COMMIT;
END $$;

CREATE FUNCTION generic_list(name text) RETURNS text LANGUAGE sql AS $f$
    SELECT replace($$DO $b$ DECLARE keys uuid[] := (SELECT ids FROM wanted WHERE name = '#'); BEGIN
                     PERFORM count(pad) FROM events WHERE id%s = ANY (keys); END $b$ $$, '#', name)
$f$;

CALL record('size, an integer on 20 scattered rows', 'a B-tree', NULL, 'MB', megabytes('events_owner_idx'), megabytes('events_owner_b_idx'));
SET plan_cache_mode = force_generic_plan;
CALL twins('`= ANY ($1)`, 2,000 keys', 'at most 4', generic_list('2000'));
CALL twins('`= ANY (ARRAY(SELECT ...))`, 2,000 keys', 'at most 4',
           $$SELECT count(pad) FROM events WHERE id%s = ANY (ARRAY(SELECT unnest(ids) FROM wanted WHERE name = '2000'))$$);
CALL twins('`= ANY ($1)`, 20,000 keys', NULL, generic_list('20000'), rounds => 7);
CALL duel('its time for a key', 'the same keys in ten lists', 'at most 1.5', format(generic_list('20000'), ''),
          $$DO $b$ DECLARE keys uuid[] := (SELECT ids FROM wanted WHERE name = '20000'); part uuid[]; BEGIN FOR i IN 0..9 LOOP
            part := keys[2000 * i + 1 : 2000 * i + 2000]; PERFORM count(pad) FROM events WHERE id = ANY (part); END LOOP; END $b$ $$, 20000, rounds => 7);
CALL twins('`u = md5($1::text)::uuid`', 'at most 2.5',
           each_key('ARRAY(SELECT generate_series(1, 1000) * 97)', 'PERFORM pad FROM events WHERE id%s = md5(key::text)::uuid'), 1000);
CALL twins('a key on 20 scattered rows', 'at most 3',
           each_key('ARRAY(SELECT generate_series(1, 300))', 'PERFORM count(pad) FROM events WHERE owner%s = key'), 300);
CALL twins('`EXISTS`, a key on 40 scattered rows', 'at most 3',
           each_key('ARRAY(SELECT generate_series(1, 1000))', 'answer := EXISTS (SELECT FROM events WHERE team%s = key)'), 1000);
RESET plan_cache_mode;
CALL record('`IS NULL` on 40 rows', NULL, 'at most 120', 'pages', pages('SELECT pad FROM events WHERE rare_null IS NULL'), 1);

SELECT format('CALL judge_plan(%L, %L)', 'a list of ' || figure(name::int) || ' constants', format('SELECT count(pad) FROM events WHERE id = ANY (%L)', ids))
FROM wanted ORDER BY name::int \gexec
CALL judge_plan('a key on 20 scattered rows', 'SELECT count(pad) FROM events WHERE owner = 5');
CALL judge_plan('`EXISTS`', 'SELECT EXISTS (SELECT FROM events WHERE team = 5)');
CALL judge_plan('`IS NULL`', 'SELECT count(pad) FROM events WHERE rare_null IS NULL');

-- Each round deletes other owners, and each side its own.
CREATE SEQUENCE doomed;
CALL twins('`ON DELETE CASCADE`, 20 scattered rows', 'at most 3',
           $$DELETE FROM owners%s WHERE id = ANY (ARRAY(SELECT nextval('doomed')::int FROM generate_series(1, 50)))$$, 50);
DROP TABLE events;
