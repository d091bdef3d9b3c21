-- The routines that measure, record and report.
CREATE EXTENSION bloomfilter;
CREATE FUNCTION nanoseconds() RETURNS bigint LANGUAGE c AS :'clock';

-- A goal of "at most" bounds ours / theirs; "at least" bounds theirs / ours. With nothing to be
-- against, "theirs" is 1 and the goal bounds the figure itself. Goals are printed, but not published.
CREATE TABLE targets (
    n serial, area text, work text, against text, bound text, unit text, ours float8, theirs float8,
    ratio float8 GENERATED ALWAYS AS (CASE bound WHEN 'at least' THEN theirs / ours ELSE ours / theirs END) STORED);

CREATE PROCEDURE record(work text, against text, goal text, unit text, ours float8, theirs float8) LANGUAGE plpgsql AS $$
DECLARE
    ratio float8;
BEGIN
    INSERT INTO targets (area, work, against, bound, unit, ours, theirs)
    VALUES (current_setting('bench.area'), work, against, substring(goal FROM '^at \w+'), unit, ours, theirs)
    RETURNING targets.ratio INTO ratio;
    RAISE INFO '%: % and % %, ratio % (%)%', work, figure(ours), figure(theirs), unit, figure(ratio), goal,
               CASE WHEN sign(ratio - substring(goal FROM '[\d.]+$')::float8) = CASE WHEN goal ~ 'least' THEN -1 ELSE 1 END
                    THEN ' MISSED' ELSE '' END;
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

-- Three significant digits, or all that come before the point.
CREATE FUNCTION figure(x float8) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN abs(x) >= 100 OR x = 0 THEN to_char(x, 'FM999,999,999,990')
                ELSE round(x::numeric, 2 - floor(log(abs(x) * 1.0005))::int)::text END
$$;

-- A query's rows as a Markdown table, headed by its column names.
CREATE FUNCTION markdown(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    cells json;
    first bool := true;
BEGIN
    FOR cells IN EXECUTE format('SELECT row_to_json(r) FROM (%s) r', query) LOOP
        IF first THEN
            RETURN NEXT (SELECT '| ' || string_agg(key, ' | ') || E' |\n|' || string_agg('---|', '') FROM json_each(cells));
            first := false;
        END IF;
        RETURN NEXT (SELECT '| ' || string_agg(coalesce(CASE json_typeof(value) WHEN 'number' THEN figure(value::text::float8)
                                                             ELSE value #>> '{}' END, ''), ' | ') || ' |' FROM json_each(cells));
    END LOOP;
END $$;

CREATE FUNCTION target_table(area text) RETURNS SETOF text LANGUAGE sql AS $f$
    SELECT markdown(format($$
        SELECT work, against, figure(ours) || ' ' || unit AS ours,
               CASE WHEN against IS NOT NULL THEN figure(theirs) || ' ' || unit END AS theirs,
               CASE WHEN against IS NOT NULL THEN figure(ratio) || CASE bound WHEN 'at least' THEN '× as good' ELSE '× the cost' END END AS ratio
        FROM targets WHERE area = %L ORDER BY n$$, area))
$f$;

CREATE FUNCTION wal_megabytes(statement text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    start pg_lsn := pg_current_wal_insert_lsn();
BEGIN
    EXECUTE statement;
    RETURN (pg_current_wal_insert_lsn() - start) / 1e6;
END $$;
