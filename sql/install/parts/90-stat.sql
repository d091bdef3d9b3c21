
-- Watching the indexes

CREATE FUNCTION bloomfilter_index_stat(
    index regclass,
    OUT bytes bigint,
    OUT layers integer,
    OUT estimated_keys bigint,
    OUT live_rows bigint,
    OUT current_fpr float8,
    OUT advice text
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_index_stat(regclass) IS
    'samples a live filter for bf_stat_indexes';

-- The functions check the caller's rights, and give NULL for an index that is not theirs to see.
-- src/store/counts.h says why probes and absent answers are in these two counters.
CREATE VIEW bf_stat_indexes AS
SELECT index, table_name, method, bytes, layers, estimated_keys, live_rows, current_fpr, probes, absent,
       CASE WHEN method = 'bloomfilter' AND all_probes >= 10000 AND all_absent * 20 < all_probes
            THEN format('Only %s of %s probes spared a scan: run DROP INDEX %s;',
                        all_absent, all_probes, (pg_identify_object('pg_class'::regclass, root, 0)).identity)
            ELSE advice
       END AS advice
FROM (
    -- A partition's index cannot be dropped alone, so those of one parent are judged together.
    SELECT *, sum(probes) OVER (PARTITION BY root) AS all_probes, sum(absent) OVER (PARTITION BY root) AS all_absent
    FROM (
        SELECT c.oid::regclass AS index, indrelid::regclass AS table_name, amname::text AS method,
               coalesce(pg_partition_root(c.oid::regclass), c.oid::regclass)::oid AS root,
               pg_stat_get_mod_since_analyze(c.oid) AS probes, pg_stat_get_tuples_hot_updated(c.oid) AS absent
        FROM pg_class c JOIN pg_index ON indexrelid = c.oid JOIN pg_am am ON am.oid = relam
        WHERE relkind = 'i' AND amname IN ('bloomfilter', 'bloommap')
    ) counted
) indexes, LATERAL (
    SELECT * FROM bloomfilter_index_stat(index) WHERE method = 'bloomfilter'
    UNION ALL
    SELECT * FROM bloommap_stat(index) WHERE method = 'bloommap'
) sampled
WHERE bytes IS NOT NULL;
COMMENT ON VIEW bf_stat_indexes IS 'the state and use of each bloomfilter and bloommap index, with advice';
GRANT SELECT ON bf_stat_indexes TO PUBLIC;
