
-- Parquet

CREATE FUNCTION bf_to_parquet(filter bloomfilter)
    RETURNS bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_to_parquet(bloomfilter) IS
    'a parquet filter as the header and bitset that a Parquet file holds';

CREATE FUNCTION bf_from_parquet(bytes bytea, key_type regtype)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_from_parquet(bytea, regtype) IS
    'a parquet filter from the header and bitset that a Parquet file holds';
