-- Time and memory at :keys keys. Each build has a new connection, so that the peak is its own.
CREATE TABLE IF NOT EXISTS scale (keys bigint, method text, seconds float8, bytes bigint, peak_kb int, probe_ns float8, rate float8);
CREATE UNLOGGED TABLE many AS SELECT present(generate_series(1, :keys)) AS k;
VACUUM (FREEZE, ANALYZE) many;

CREATE OR REPLACE PROCEDURE build_at_scale(keys bigint, method text, build text, size text, probe text) LANGUAGE plpgsql AS $$
DECLARE
    seconds float8 := milliseconds(build) / 1000;
    peak_kb int := substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int
                   - substring(pg_read_file('/proc/self/status') FROM 'RssShmem:\s*(\d+)')::int;
    probes text := 'SELECT count(*) / 1e6 FROM absent_ids a WHERE ' || probe;
    bytes bigint;
    rate float8;
BEGIN
    RAISE INFO '% keys, %', keys, method;
    EXECUTE size INTO bytes;
    EXECUTE probes INTO rate;
    INSERT INTO scale VALUES (keys, method, seconds, bytes, peak_kb, milliseconds(probes), rate);
    DROP TABLE IF EXISTS built;
    DROP INDEX IF EXISTS many_index;
END $$;

\connect
CALL build_at_scale(:keys, '`bf_agg(k, n)`', format('CREATE UNLOGGED TABLE built AS SELECT bf_agg(k, %s) AS f FROM many', :keys),
                    'SELECT (bf_info(f)).bytes FROM built', '(TABLE built) @> k');
SELECT :keys <= 50000000 AS can_size_itself \gset
\if :can_size_itself
\connect
CALL build_at_scale(:keys, '`bf_agg(k)`', 'CREATE UNLOGGED TABLE built AS SELECT bf_agg(k) AS f FROM many',
                    'SELECT (bf_info(f)).bytes FROM built', '(TABLE built) @> k');
\endif
\connect
CALL build_at_scale(:keys, 'live filter', 'CREATE INDEX many_index ON many USING bloomfilter (k)',
                    $$SELECT pg_relation_size('many_index')$$, $$bf_index_contains('many_index', k)$$);
SELECT :keys <= 10000000 AS btree_is_quick \gset
\if :btree_is_quick
\connect
CALL build_at_scale(:keys, 'B-tree', 'CREATE INDEX many_index ON many (k)',
                    $$SELECT pg_relation_size('many_index')$$, '(SELECT true FROM many WHERE k = a.k)');
\endif
DROP TABLE many;
