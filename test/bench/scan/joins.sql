-- The same joins with and without their filters.
SET bench.area = 'joins';
LOAD 'bloomfilter';

CREATE PROCEDURE compare(work text, goal text, query text, workers int DEFAULT 0, rounds int DEFAULT 5) LANGUAGE plpgsql AS $$
BEGIN
    CALL duel(work, 'no filter', goal, joined(true, workers, query), joined(false, workers, query), rounds => rounds);
END $$;

\set small 'SELECT sum(amount) FROM fact JOIN small USING (a) WHERE percent < '
\set large 'SELECT sum(amount), max(name) FROM fact JOIN large USING (d) WHERE percent < '
SELECT :'small' || 1 AS small_1, :'small' || 10 AS small_10, :'small' || 50 AS small_50, :'small' || 100 AS small_100,
       :'large' || 1 AS large_1, :'large' || 10 AS large_10, :'large' || 100 AS large_100 \gset

CALL compare('small dimension, 1%', 'at most 0.5', :'small_1');
CALL compare('small dimension, 10%', 'at most 0.5', :'small_10');
CALL compare('small dimension, 10%, parallel', 'at most 0.5', :'small_10', 2);
CALL compare('small dimension, 50%', NULL, :'small_50');
CALL compare('small dimension, every row', 'at most 1.15', :'small_100');
CALL compare('large dimension, 1%', 'at most 0.5', :'large_1');
CALL compare('large dimension, 10%', 'at most 0.5', :'large_10');
CALL compare('large dimension, 10%, parallel', 'at most 0.5', :'large_10', 2);
CALL compare('large dimension, every row', 'at most 1.15', :'large_100', rounds => 3);
CALL compare('small dimension, 10%, text key', 'at most 0.6', 'SELECT sum(amount) FROM worded JOIN small USING (word) WHERE percent < 10');
CALL compare('three dimensions, 20% each', 'at most 0.35',
             'SELECT sum(amount) FROM fact f JOIN small x ON x.a = f.a JOIN small y ON y.a = f.b JOIN small z ON z.a = f.c
              WHERE x.percent < 20 AND y.percent < 20 AND z.percent < 20');

CREATE FUNCTION temporary_megabytes(filtered bool, query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE joined(filtered, 0, 'EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ' || query) INTO plan;
    RETURN (plan -> 0 -> 'Plan' ->> 'Temp Written Blocks')::float8 * current_setting('block_size')::int / 1e6;
END $$;
CALL record('large dimension, 10%: temporary files', 'no filter', 'at most 0.2', 'MB',
            temporary_megabytes(true, :'large_10'), temporary_megabytes(false, :'large_10'));

-- The first two are too small to get a filter. The third just gets one, and has no use for it.
CREATE TABLE tiny AS SELECT a % 20 AS a FROM small LIMIT 100;
CREATE TABLE short AS SELECT a % 20 AS a FROM small LIMIT 1000;
CREATE TABLE longer AS SELECT a % 20 AS a FROM small LIMIT 2000;
CREATE TABLE twenty AS SELECT generate_series(0, 19) AS a;
VACUUM ANALYZE tiny, short, longer, twenty;
CREATE PROCEDURE compare_short(work text, goal text, fact text) LANGUAGE plpgsql AS $p$
DECLARE
    block text := format('DO $$ BEGIN FOR i IN 1..100 LOOP EXECUTE %L; END LOOP; END $$', format('SELECT count(*) FROM %s JOIN twenty USING (a)', fact));
BEGIN
    CALL duel(work, 'no filter', goal, joined(true, 2, block), joined(false, 2, block), 100, rounds => 41);
END $p$;
CALL compare_short('100 rows with 20, every row, planning included', 'at most 1.05', 'tiny');
CALL compare_short('1,000 rows with 20, every row, planning included', 'at most 1.05', 'short');
CALL compare_short('2,000 rows with 20, every row, planning included', NULL, 'longer');

CALL compare('small dimension, 10%, never vacuumed, 5% of the rows dead', NULL, 'SELECT sum(amount) FROM unvacuumed JOIN small USING (a) WHERE percent < 10');
