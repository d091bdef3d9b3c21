-- The targets of the index.
SET bench.area = 'index';

-- The goals are set for bigint.
CREATE PROCEDURE compare_indexes(source text, label text, has_goals bool) LANGUAGE plpgsql AS $$
DECLARE
    options text;
    load text := 'INSERT INTO %s SELECT k FROM ' || source;
    work text;
BEGIN
    EXECUTE format('CREATE TABLE ours AS TABLE %s; CREATE TABLE theirs AS TABLE %1$s', source);
    CALL duel('build, ' || label, 'a B-tree', CASE WHEN has_goals THEN 'at most 0.5' END,
              'CREATE INDEX our_index ON ours USING bloomfilter (k)', 'CREATE INDEX their_index ON theirs (k)',
              reset => 'DROP INDEX IF EXISTS our_index, their_index', rounds => 5);
    CALL record('size, ' || label, 'a B-tree', CASE WHEN has_goals THEN 'at most 0.089' END, 'MB',
                pg_relation_size('our_index') / 1e6, pg_relation_size('their_index') / 1e6);

    FOREACH options IN ARRAY ARRAY[''] || CASE WHEN has_goals THEN ARRAY['WITH (capacity = 1000000)'] END LOOP
        work := label || CASE options WHEN '' THEN ', growing from empty' ELSE ', `capacity` given' END;
        EXECUTE 'TRUNCATE ours; DROP INDEX our_index; CREATE INDEX our_index ON ours USING bloomfilter (k) ' || options;
        CALL duel('bulk insert, ' || work, 'a B-tree', CASE WHEN has_goals THEN 'at most 0.6' END,
                  format(load, 'ours'), format(load, 'theirs'), reset => 'TRUNCATE ours, theirs', rounds => 3);
    END LOOP;
    DROP TABLE ours, theirs;
END $$;
CALL compare_indexes('ids', '`bigint`', true);
CALL compare_indexes('emails', 'e-mails', false);

CREATE INDEX ids_bf ON ids USING bloomfilter (k);
CALL duel('`bf_index_contains` in PL/pgSQL', 'a B-tree `EXISTS`', 'at most 0.125',
          each_key('(SELECT misses FROM samples)', $$answer := bf_index_contains('ids_bf', key)$$),
          unscreened(each_key('(SELECT misses FROM samples)', 'answer := EXISTS (SELECT FROM ids WHERE k = key)')), 100000, rounds => 9);
DROP INDEX ids_bf;

-- For pgbench.
CREATE TABLE unfiltered AS TABLE ids;
CREATE TABLE filtered AS TABLE ids;
ALTER TABLE unfiltered ADD PRIMARY KEY (k);
ALTER TABLE filtered ADD PRIMARY KEY (k);
CREATE INDEX ON filtered USING bloomfilter (k);
CHECKPOINT;
