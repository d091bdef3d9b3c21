-- Many columns against contrib bloom, and documents against GIN.
SET bench.area = 'columns';
CREATE EXTENSION bloom;
CREATE FUNCTION number() RETURNS int LANGUAGE sql AS 'SELECT (random() * 1e6)::int';
CREATE UNLOGGED TABLE ours AS
SELECT number() AS a, number() AS b, number() AS c, number() AS d, number() AS e, number() AS f FROM generate_series(1, :rows * 3 / 2);
CREATE UNLOGGED TABLE theirs AS TABLE ours;
CREATE INDEX our_index ON ours USING bloommap (a, b, c, d, e, f);
CREATE INDEX their_index ON theirs USING bloom (a, b, c, d, e, f);
VACUUM ANALYZE ours, theirs;
CREATE TABLE pairs AS SELECT b, e FROM ours ORDER BY random() LIMIT 20;

-- A PL/pgSQL block that finds a row for each row "s" of the samples.
CREATE FUNCTION each_sample(samples text, query text) RETURNS text LANGUAGE sql AS $f$
    SELECT format('DO $$ DECLARE s record; BEGIN SET LOCAL enable_seqscan = off;
                   FOR s IN TABLE %s LOOP PERFORM * FROM %s; ASSERT FOUND; END LOOP; END $$', samples, query)
$f$;
CALL duel('two of six integer columns, a hit', 'contrib `bloom`', 'at most 0.02', each_sample('pairs', 'ours WHERE b = s.b AND e = s.e'),
          each_sample('pairs', 'theirs WHERE b = s.b AND e = s.e'), 20, rounds => 9);
CALL record('its size', 'contrib `bloom`', 'at most 1.5', 'MB', megabytes('our_index'), megabytes('their_index'));
DROP TABLE ours, theirs;

CREATE TABLE documents AS
SELECT jsonb_build_object('trace', random_id(i), 'span', random_id(-i), 'order', i, 'user', number(), 'items', ARRAY[number(), number()]) AS body
FROM generate_series(1, :rows / 10) i;
CREATE TABLE traces AS SELECT jsonb_build_object('trace', body -> 'trace') AS part FROM documents ORDER BY random() LIMIT 1000;
CREATE TABLE ours (body jsonb) WITH (autovacuum_enabled = off);
CREATE TABLE theirs (body jsonb) WITH (autovacuum_enabled = off);
CREATE INDEX our_index ON ours USING bloommap (body);

CREATE PROCEDURE compare_documents(class text, count int) LANGUAGE plpgsql AS $$
DECLARE
    rival text := format('GIN, `%s`', class);
BEGIN
    EXECUTE format('CREATE INDEX their_index ON theirs USING gin (body %s)', class);
    CALL duel('`jsonb`, inserts', rival, 'at most 0.5', 'INSERT INTO ours TABLE documents', 'INSERT INTO theirs TABLE documents',
              count, reset => 'TRUNCATE ours, theirs', rounds => 3);
    PERFORM gin_clean_pending_list('their_index');
    CALL record('size, grown', rival, 'at most 0.25', 'MB', megabytes('our_index'), megabytes('their_index'));
    REINDEX INDEX our_index;
    REINDEX INDEX their_index;
    ANALYZE ours, theirs;
    CALL record('size, built', rival, 'at most 0.25', 'MB', megabytes('our_index'), megabytes('their_index'));
    CALL duel('a hit by `@>`', rival, NULL, each_sample('traces', 'ours WHERE body @> s.part'),
              each_sample('traces', 'theirs WHERE body @> s.part'), 1000, rounds => 9);
    DROP INDEX their_index;
END $$;
CALL compare_documents('jsonb_ops', :rows / 10);
CALL compare_documents('jsonb_path_ops', :rows / 10);
