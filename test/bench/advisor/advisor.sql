SET bench.area = 'estimates';
CREATE EXTENSION pg_trgm;
CREATE FUNCTION pick(i int, seed int, choices int) RETURNS int LANGUAGE sql IMMUTABLE
AS 'SELECT ((hashint4extended(i, seed) & 2147483647) % choices)::int';

-- B-trees are built half empty and without deduplication, so that every one is a candidate.
CREATE PROCEDURE estimate(work text, source text, definition text, condition text DEFAULT 'true') LANGUAGE plpgsql AS $$
DECLARE
    candidate record;
BEGIN
    EXECUTE format('CREATE INDEX old ON %s %s %s WHERE %s', source, definition,
                   CASE WHEN definition !~ 'gin' THEN 'WITH (fillfactor = 50, deduplicate_items = off)' END, condition);
    SELECT * INTO STRICT candidate FROM bf_map_candidates();
    EXECUTE replace(candidate.command, 'CREATE INDEX', 'CREATE INDEX new');
    CALL record(work, 'the built index', 'at most 1.25', 'kB', candidate.estimated_bytes / 1e3, pg_relation_size('new'::text) / 1e3);
    DROP INDEX old, new;
END $$;

CREATE UNLOGGED TABLE t AS
SELECT present(i) AS id, pick(i, 1, 50000) AS twenty, pick(i, 2, 25000) AS forty, pick(i, 3, 300) AS hundreds, pick(i, 4, 5) AS five,
       i / 20 AS adjacent, i / 8000 * 100 + i % 30 AS batched, floor(1e6::float8 ^ (pick(i, 5, 1000000) / 1e6::float8))::int AS skewed,
       CASE WHEN pick(i, 6, 100) = 0 THEN i END AS sparse, CASE WHEN i > 990000 THEN i END AS late, i
FROM generate_series(1, 1000000) i;
CALL estimate('unique', 't', '(id)');
CALL estimate('each key on 20 scattered rows', 't', '(twenty)');
CALL estimate('on 40', 't', '(forty)');
CALL estimate('300 keys', 't', '(hundreds)');
CALL estimate('5 keys', 't', '(five)');
CALL estimate('each key on 20 adjacent rows', 't', '(adjacent)');
CALL estimate('30 keys for each run of 8,000 rows', 't', '(batched)');
CALL estimate('skewed, by Zipf''s law', 't', '(skewed)');
CALL estimate('99% NULL', 't', '(sparse)');
CALL estimate('NULL but for the last 1%', 't', '(late)');
CALL estimate('two columns', 't', '(five, id)');
CALL estimate('an expression', 't', '((id % 200000))');
CALL estimate('partial, a scattered fifth', 't', '(id)', 'five = 0');
CALL estimate('partial, the last 2%', 't', '(id)', 'i > 980000');

CREATE UNLOGGED TABLE wide AS
SELECT ARRAY[md5(id::text)::uuid, md5(hundreds::text)::uuid] AS tags,
       jsonb_build_object('id', md5(id::text), 'state', five, 'user', jsonb_build_object('name', 'u' || twenty)) AS document,
       format('GET /orders/%s from user%s took %s ms', md5(id::text)::uuid, twenty, hundreds) AS line
FROM t WHERE i <= 200000;
CALL estimate('arrays', 'wide', 'USING gin (tags)');
CALL estimate('documents', 'wide', 'USING gin (document)');
CALL estimate('log lines, for `pg_trgm`', 'wide', 'USING gin (line gin_trgm_ops)');
DROP TABLE t, wide;

SET bench.area = 'time';
SELECT format('CREATE UNLOGGED TABLE t%s AS SELECT present(i) AS k FROM generate_series(1, 5000) i; CREATE INDEX ON t%1$s (k)', n)
FROM generate_series(1, 1000) n \gexec
CALL record('1,000 tables of 5,000 rows, each with an index', NULL, 'at most 5000', 'ms', milliseconds('SELECT count(*) FROM bf_map_candidates()'), 1);
