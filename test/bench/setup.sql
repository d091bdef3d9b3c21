-- The benchmark's data, and the routines that measure and record.
CREATE EXTENSION bloomfilter;
CREATE FUNCTION nanoseconds() RETURNS bigint LANGUAGE c AS :'clock';

-- A goal of "at most" bounds ours / theirs; "at least" bounds theirs / ours.
CREATE TABLE targets (
    n serial, area text, work text, against text, bound text, goal numeric, unit text, ours float8, theirs float8,
    ratio float8 GENERATED ALWAYS AS (CASE bound WHEN 'at least' THEN theirs / ours ELSE ours / theirs END) STORED);

CREATE PROCEDURE record(work text, against text, goal text, unit text, ours float8, theirs float8) LANGUAGE plpgsql AS $$
DECLARE
    ratio float8;
BEGIN
    INSERT INTO targets (area, work, against, bound, goal, unit, ours, theirs)
    VALUES (current_setting('bench.area'), work, against, substring(goal FROM '^at \w+'), substring(goal FROM '[\d.]+$')::numeric,
            unit, ours, theirs)
    RETURNING targets.ratio INTO ratio;
    RAISE INFO '%: % and % %, ratio % (%)', work, round(ours::numeric, 2), round(theirs::numeric, 2), unit, round(ratio::numeric, 3), goal;
END $$;

CREATE PROCEDURE record_median(work text, against text, goal text, unit text, ours float8[], theirs float8[]) LANGUAGE plpgsql AS $$
DECLARE
    round int := (SELECT i FROM generate_subscripts(ours, 1) i ORDER BY ours[i] / theirs[i] OFFSET cardinality(ours) / 2 LIMIT 1);
BEGIN
    CALL record(work, against, goal, unit, ours[round], theirs[round]);
END $$;

CREATE FUNCTION milliseconds(statement text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    start bigint := nanoseconds();
BEGIN
    EXECUTE statement;
    RETURN (nanoseconds() - start) / 1e6;
END $$;

-- Runs two statements by turns. Records the round with the median ratio, which holds up best on a busy machine.
CREATE PROCEDURE duel(work text, against text, goal text, ours text, theirs text,
                      operations int DEFAULT NULL, reset text DEFAULT '', rounds int DEFAULT 31) LANGUAGE plpgsql AS $$
DECLARE
    our_times float8[];
    their_times float8[];
    scale float8 := coalesce(1000.0 / operations, 1);
BEGIN
    FOR round IN 1..rounds LOOP
        EXECUTE reset;
        COMMIT;
        our_times[round] := milliseconds(ours) * scale;
        COMMIT;
        their_times[round] := milliseconds(theirs) * scale;
        COMMIT;
    END LOOP;
    CALL record_median(work, against, goal, CASE WHEN operations IS NULL THEN 'ms' ELSE 'µs' END, our_times, their_times);
END $$;

-- A PL/pgSQL block that runs the body for each key of an array.
CREATE FUNCTION each_key(keys text, body text, declarations text DEFAULT '') RETURNS text LANGUAGE sql AS $f$
    SELECT format('DO $$ DECLARE key bigint; answer bool; %s BEGIN FOREACH key IN ARRAY %s LOOP %s; END LOOP; END $$',
                  declarations, keys, body)
$f$;

CREATE FUNCTION unscreened(statement text) RETURNS text LANGUAGE sql
AS $$ SELECT 'SET LOCAL bloomfilter.enable_prescreen = off; ' || statement $$;

-- Distinct keys in random order. Those that are present are even.
CREATE FUNCTION present(i bigint) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT hashint8extended(i, 0) & -2';
CREATE FUNCTION absent(i bigint) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT hashint8extended(i, 1) | 1';

CREATE TABLE ids AS SELECT present(i) AS k FROM generate_series(1, 1000000) i;
CREATE TABLE absent_ids AS SELECT absent(i) AS k FROM generate_series(1, 1000000) i;
CREATE TABLE emails AS SELECT 'user' || abs(k % 10000000000) || '@example.com' AS k FROM ids;
CREATE TABLE absent_emails AS SELECT 'user' || abs(k % 10000000000) || '@example.com' AS k FROM absent_ids;
CREATE TABLE ten_million AS SELECT present(i) AS k FROM generate_series(1, 10000000) i;
CREATE TABLE samples AS
SELECT array_agg(present(i)) AS hits, array_agg(absent(i)) AS misses,
       array_agg(CASE i % 2 WHEN 0 THEN present(i) ELSE absent(i) END) AS mixed
FROM generate_series(1, 100000) i;
CREATE INDEX ids_btree ON ids (k);
VACUUM (FREEZE, ANALYZE);
CHECKPOINT;
