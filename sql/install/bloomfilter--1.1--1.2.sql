\echo Use "ALTER EXTENSION bloomfilter UPDATE" to load this file. \quit

-- The head of bloomfilter--1.2.sql says why names are written as they are.

--
-- The type
--

CREATE OR REPLACE FUNCTION bloomfilter_in(pg_catalog.cstring)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE OR REPLACE FUNCTION bloomfilter_recv(pg_catalog.internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION bloomfilter_contains_support(pg_catalog.internal) IS
    'has a plan hold a filter once, and estimates the share of rows that pass it';

DROP FUNCTION bloomfilter_once(bloomfilter);

--
-- Shared filters
--

CREATE OR REPLACE FUNCTION bf_create_shared(
    name pg_catalog.text,
    key_type pg_catalog.regtype,
    capacity bigint DEFAULT 100000,
    fpr pg_catalog.float8 DEFAULT 1e-6,
    expire_after interval DEFAULT NULL,
    generations integer DEFAULT NULL,
    grows boolean DEFAULT true,
    if_not_exists boolean DEFAULT false
)
    RETURNS pg_catalog.regclass AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE PARALLEL UNSAFE;

-- Release 1.1 left these at zero, which wraparound monitors take for the greatest age. A filter
-- would get them at its next add or VACUUM, but an idle one has neither.
UPDATE pg_catalog.pg_class
SET relfrozenxid = datfrozenxid, relminmxid = datminmxid
FROM pg_catalog.pg_am method, pg_catalog.pg_database
WHERE method.oid OPERATOR(pg_catalog.=) relam
  AND amname OPERATOR(pg_catalog.=) 'bloomfilter_shared'::pg_catalog.name
  AND datname OPERATOR(pg_catalog.=) pg_catalog.current_database()
  AND relkind OPERATOR(pg_catalog.=) 'r'
  AND relpersistence OPERATOR(pg_catalog.<>) 't'
  AND relfrozenxid OPERATOR(pg_catalog.=) '0'::pg_catalog.xid;

--
-- The bloommap index
--

COMMENT ON FUNCTION bf_map_info(pg_catalog.regclass) IS
    'the rate and state of a bloommap index, or of each of its partitions';
COMMENT ON FUNCTION bloommap_stat(pg_catalog.regclass) IS
    'samples a bloommap index for bf_stat_indexes';

CREATE FUNCTION bf_map_candidates(
    OUT index pg_catalog.regclass, OUT table_name pg_catalog.regclass, OUT method pg_catalog.text,
    OUT bytes bigint, OUT estimated_bytes bigint, OUT scans bigint,
    OUT loses pg_catalog.text, OUT command pg_catalog.text
)
    RETURNS SETOF pg_catalog.record AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE PARALLEL UNSAFE ROWS 100;
COMMENT ON FUNCTION bf_map_candidates() IS
    'the indexes that a bloommap could replace at half the size or less';

--
-- Views for monitoring
--

CREATE FUNCTION bloomfilter_probe_counts(
    index pg_catalog.regclass, OUT probes bigint, OUT absent bigint
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_probe_counts(pg_catalog.regclass) IS
    'how often an index was asked, and how often it said "absent"';

-- As first released, this view could bind to a user's functions and operators. Replacing it
-- evaluates none of them, and keeps the grants and the views that are built on it.
CREATE OR REPLACE VIEW bf_stat_indexes AS
SELECT index, table_name, method, bytes, layers, estimated_keys, live_rows, current_fpr, probes, absent,
       CASE WHEN method OPERATOR(pg_catalog.=) 'bloomfilter'::pg_catalog.text
                 AND all_probes OPERATOR(pg_catalog.>=) 10000::numeric
                 AND (all_absent OPERATOR(pg_catalog.*) 20::numeric) OPERATOR(pg_catalog.<) all_probes
            THEN pg_catalog.format('Only %s of %s probes spared a scan: run DROP INDEX %s;', all_absent, all_probes,
                                   (pg_catalog.pg_identify_object('pg_catalog.pg_class'::pg_catalog.regclass, root, 0)).identity)
            ELSE advice
       END AS advice
FROM (
    -- A partition's index cannot be dropped alone, so those of one parent are judged together.
    SELECT *, pg_catalog.sum(probes) OVER (PARTITION BY root) AS all_probes,
           pg_catalog.sum(absent) OVER (PARTITION BY root) AS all_absent
    FROM (
        SELECT c.oid::pg_catalog.regclass AS index, indrelid::pg_catalog.regclass AS table_name,
               amname::pg_catalog.text AS method,
               coalesce(pg_catalog.pg_partition_root(c.oid::pg_catalog.regclass),
                        c.oid::pg_catalog.regclass)::pg_catalog.oid AS root,
               probes, absent
        FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_index ON indexrelid OPERATOR(pg_catalog.=) c.oid
        JOIN pg_catalog.pg_am am ON am.oid OPERATOR(pg_catalog.=) relam
        CROSS JOIN bloomfilter_probe_counts(c.oid::pg_catalog.regclass)
        WHERE relkind OPERATOR(pg_catalog.=) 'i'
          AND amname OPERATOR(pg_catalog.=) ANY ('{bloomfilter,bloommap}'::pg_catalog.name[])
    ) counted
) indexes, LATERAL (
    SELECT * FROM bloomfilter_index_stat(index) WHERE method OPERATOR(pg_catalog.=) 'bloomfilter'::pg_catalog.text
    UNION ALL
    SELECT * FROM bloommap_stat(index) WHERE method OPERATOR(pg_catalog.=) 'bloommap'::pg_catalog.text
) sampled
WHERE bytes IS NOT NULL;

-- Substrings for bloommap

CREATE OPERATOR CLASS text_like_ops FOR TYPE pg_catalog.text USING bloommap AS
    OPERATOR 1 pg_catalog.=,
    OPERATOR 8 pg_catalog.~~,
    OPERATOR 9 pg_catalog.~~*,
    OPERATOR 10 pg_catalog.^@;
