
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
