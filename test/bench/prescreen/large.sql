-- Scans long enough for the server to start workers and to compile.
SET bench.area = 'scans';
CREATE UNLOGGED TABLE wide AS SELECT 2 * i::bigint AS k, repeat('x', 64) AS payload FROM generate_series(1, 6000000) i;
CREATE TABLE wide_parts (day int, k bigint, payload text) PARTITION BY LIST (day);
SELECT format('CREATE UNLOGGED TABLE wide_%s PARTITION OF wide_parts FOR VALUES IN (%1$s)', day),
       format($$INSERT INTO wide_%s SELECT %1$s, 2 * (50 * i + %1$s), repeat('x', 64) FROM generate_series(1, 120000) i$$, day)
FROM generate_series(0, 49) day \gexec
CREATE UNLOGGED TABLE quarters AS SELECT i % 4 AS k, i AS amount FROM generate_series(1, 2000000) i;
CREATE INDEX ON quarters (k);
CREATE UNLOGGED TABLE listed AS SELECT i AS id, 2 * i AS k FROM generate_series(1, 100000) i;
CREATE UNIQUE INDEX ON listed (id);
SELECT format('CREATE INDEX ON %s USING bloomfilter (k)', name) FROM unnest('{wide,wide_parts,quarters}'::text[]) name \gexec
-- So tight that no false positive ends a long list early.
CREATE INDEX ON listed USING bloomfilter (k) WITH (fpr = 1e-6);
VACUUM (FREEZE, ANALYZE) wide, wide_parts, quarters, listed;
CHECKPOINT;

CREATE PROCEDURE on_and_off(work text, goal text, query text, rounds int DEFAULT 7) LANGUAGE plpgsql AS $$
BEGIN
    CALL duel(work, 'prescreen off', goal, query, unscreened(query), rounds => rounds);
END $$;
CALL on_and_off('6 million rows, no B-tree, absent key', 'at most 0.03', 'SELECT count(*) FROM wide WHERE k = 7');
CALL on_and_off('the same, present key', 'at most 1.1', 'SELECT count(*) FROM wide WHERE k = 8', 11);
CALL on_and_off('as many rows in 50 partitions, absent key', 'at most 0.05', 'SELECT count(*) FROM wide_parts WHERE k = 7');
CALL on_and_off('the same, a key that one partition holds', NULL, 'SELECT count(*) FROM wide_parts WHERE k = 1000');
CALL on_and_off('a key on a quarter of 2 million rows, with a B-tree: `count(*)`', 'at most 1.1', 'SELECT count(*) FROM quarters WHERE k = 1', 31);
CALL on_and_off('the same: `sum` of another column', 'at most 1.1', 'SELECT sum(amount) FROM quarters WHERE k = 1', 21);
SELECT format('SELECT count((SELECT k FROM listed WHERE id = i AND k IN (%s, %%s))) FROM generate_series(1, 10000) i',
              string_agg((2 * i + 1)::text, ', ')) AS rescans
FROM generate_series(1, 1999) i \gset
CALL on_and_off('`IN` of 2,000 constants in a subquery that runs 10,000 times, all absent', 'at most 1.25', format(:'rescans', 1), 31);
CALL on_and_off('the same, the last one present', 'at most 1.25', format(:'rescans', 2), 31);
DROP TABLE wide, wide_parts, quarters, listed;
