-- The longest single insert, while each index grows from empty.
SET bench.area = 'stalls';
CREATE FUNCTION longest_insert(rows int, value text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    longest bigint;
BEGIN
    -- RETURNING runs after each row's index entries are made.
    EXECUTE format('WITH stored AS (INSERT INTO stalling SELECT %s FROM generate_series(1, $1) i RETURNING nanoseconds() AS at)
                    SELECT max(gap) FROM (SELECT at - lag(at) OVER () AS gap FROM stored) gaps', value) INTO longest USING rows;
    RETURN longest / 1e6;
END $$;

CREATE UNLOGGED TABLE stalling (k bigint) WITH (autovacuum_enabled = off);
CREATE INDEX ON stalling USING bloomfilter (k) WITH (fpr = 1e-9);
SELECT longest_insert(4000000, 'present(i)') AS longest \gset
CALL record('live filter, 4 million keys at a rate of 1e-9', NULL, 'at most 100', 'ms', :longest, 1);
DROP TABLE stalling;

-- Each row has a page to itself, so the table reaches a second segment.
CREATE UNLOGGED TABLE stalling (k bigint[]) WITH (autovacuum_enabled = off, fillfactor = 10);
CREATE INDEX ON stalling USING bloommap (k) WITH (fpr = 1e-9);
SELECT longest_insert(70000, 'ARRAY(SELECT present(100 * i + j) FROM generate_series(1, 64) j)') AS longest \gset
CALL record('`bloommap`, 4.5 million entries at 1e-9, into a second segment', NULL, 'at most 100', 'ms', :longest, 1);
DROP TABLE stalling;
