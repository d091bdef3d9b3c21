\echo Use "ALTER EXTENSION bloomfilter UPDATE" to load this file. \quit

-- The declared key type

CREATE FUNCTION bloomfilter_typmod_in(cstring[])
    RETURNS integer AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_typmod_in(cstring[]) IS
    'input of a declared key type';

CREATE FUNCTION bloomfilter_typmod_out(integer)
    RETURNS cstring AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_typmod_out(integer) IS
    'output of a declared key type';

ALTER TYPE bloomfilter SET (TYPMOD_IN = bloomfilter_typmod_in, TYPMOD_OUT = bloomfilter_typmod_out);

CREATE FUNCTION bloomfilter_declare(bloomfilter, integer, boolean)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_declare(bloomfilter, integer, boolean) IS
    'gives a filter its declared key type, or checks it';

CREATE CAST (bloomfilter AS bloomfilter)
    WITH FUNCTION bloomfilter_declare(bloomfilter, integer, boolean) AS IMPLICIT;

CREATE OR REPLACE FUNCTION bloomfilter_in(cstring)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bloomfilter_declared_in'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE OR REPLACE FUNCTION bloomfilter_recv(internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bloomfilter_declared_recv'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- Order, by bytes

CREATE FUNCTION bloomfilter_lt(bloomfilter, bloomfilter)
    RETURNS boolean AS 'bytealt'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_lt(bloomfilter, bloomfilter) IS
    'implements <';

CREATE FUNCTION bloomfilter_le(bloomfilter, bloomfilter)
    RETURNS boolean AS 'byteale'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_le(bloomfilter, bloomfilter) IS
    'implements <=';

CREATE FUNCTION bloomfilter_gt(bloomfilter, bloomfilter)
    RETURNS boolean AS 'byteagt'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_gt(bloomfilter, bloomfilter) IS
    'implements >';

CREATE FUNCTION bloomfilter_ge(bloomfilter, bloomfilter)
    RETURNS boolean AS 'byteage'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_ge(bloomfilter, bloomfilter) IS
    'implements >=';

CREATE FUNCTION bloomfilter_cmp(bloomfilter, bloomfilter)
    RETURNS integer AS 'byteacmp'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_cmp(bloomfilter, bloomfilter) IS
    'order of the bytes';

CREATE OPERATOR < (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bloomfilter, bloomfilter) IS 'before, by bytes';

CREATE OPERATOR <= (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bloomfilter, bloomfilter) IS 'not after, by bytes';

CREATE OPERATOR > (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bloomfilter, bloomfilter) IS 'after, by bytes';

CREATE OPERATOR >= (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bloomfilter, bloomfilter) IS 'not before, by bytes';

CREATE OPERATOR CLASS bloomfilter_ops DEFAULT FOR TYPE bloomfilter USING btree AS
    OPERATOR 1 <,
    OPERATOR 2 <=,
    OPERATOR 3 =,
    OPERATOR 4 >=,
    OPERATOR 5 >,
    FUNCTION 1 bloomfilter_cmp(bloomfilter, bloomfilter);

-- ALTER OPERATOR can set MERGES only from PostgreSQL 17.
UPDATE pg_catalog.pg_operator SET oprcanmerge = true
WHERE oid OPERATOR(pg_catalog.=) '=(bloomfilter,bloomfilter)'::pg_catalog.regoperator::pg_catalog.oid;

-- Planning

CREATE FUNCTION bloomfilter_contains_sel(internal, oid, internal, integer)
    RETURNS float8 AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_contains_sel(internal, oid, internal, integer) IS
    'estimates the share of rows that pass a filter';

ALTER OPERATOR @> (bloomfilter, anycompatible) SET (RESTRICT = bloomfilter_contains_sel);
ALTER OPERATOR <@ (anycompatible, bloomfilter) SET (RESTRICT = bloomfilter_contains_sel);

COMMENT ON FUNCTION bloomfilter_contains_support(internal) IS
    'has a plan compute a filter once, and estimates the share of rows that pass it';
ALTER FUNCTION bloomfilter_contained(anycompatible, bloomfilter) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_screen(bloomfilter, anycompatiblearray) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_add(bloomfilter, anycompatible) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_add_all(bloomfilter, anycompatiblearray) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_remove(bloomfilter, anycompatible) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_union(bloomfilter, bloomfilter) SUPPORT bloomfilter_contains_support;
ALTER FUNCTION bf_intersect(bloomfilter, bloomfilter) SUPPORT bloomfilter_contains_support;

CREATE FUNCTION bloomfilter_once(bloomfilter)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bloomfilter_once(bloomfilter) IS
    'its argument, which a plan computes once';

CREATE FUNCTION bloomfilter_for_workers(bloomfilter, boolean)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_for_workers(bloomfilter, boolean) IS
    'fetches a filter from a temporary table for parallel workers';

-- An immutable call is folded into the plan, so the planner is given these for a large filter.

CREATE FUNCTION bloomfilter_create_later(bigint, float8, text)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bf_create'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_create_later(bigint, float8, text) IS
    'bf_create, run with the plan and not folded into it';

CREATE FUNCTION bloomfilter_create_later(bigint, integer)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bf_create_classic'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_create_later(bigint, integer) IS
    'bf_create_classic, run with the plan and not folded into it';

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

-- Shared filters

CREATE FUNCTION bloomfilter_shared_handler(internal)
    RETURNS table_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloomfilter_shared_handler(internal) IS
    'the bloomfilter_shared table access method';

CREATE ACCESS METHOD bloomfilter_shared TYPE TABLE HANDLER bloomfilter_shared_handler;
COMMENT ON ACCESS METHOD bloomfilter_shared IS 'a shared filter, as bf_create_shared makes it';

CREATE FUNCTION bf_create_shared(
    name text,
    key_type regtype,
    capacity bigint DEFAULT 100000,
    fpr float8 DEFAULT 0.01,
    expire_after interval DEFAULT NULL,
    generations integer DEFAULT NULL,
    grows boolean DEFAULT true,
    if_not_exists boolean DEFAULT false
)
    RETURNS regclass AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_create_shared(text, regtype, bigint, float8, interval, integer, boolean, boolean) IS
    'makes a durable filter that every connection can add to';

CREATE FUNCTION bf_shared_add(filter regclass, key anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_add(regclass, anycompatible) IS
    'adds the key; true if it is certainly new, false if it was probably seen';

CREATE FUNCTION bf_shared_add_many(filter regclass, keys anycompatiblearray)
    RETURNS boolean[] AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_add_many(regclass, anycompatiblearray) IS
    'bf_shared_add for each key, in order';

CREATE FUNCTION bf_shared_rotate(filter regclass)
    RETURNS void AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_rotate(regclass) IS
    'starts a generation, and forgets the oldest';

-- These are restricted to the leader because a worker cannot read a temporary filter.

CREATE FUNCTION bf_shared_contains(filter regclass, key anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_contains(regclass, anycompatible) IS
    'false if the key is certainly absent, true if it may be present';

CREATE FUNCTION bf_shared_contains_many(filter regclass, keys anycompatiblearray)
    RETURNS boolean[] AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_contains_many(regclass, anycompatiblearray) IS
    'bf_shared_contains for each key';

CREATE FUNCTION bf_shared_info(
    filter regclass,
    OUT kind text,
    OUT key_type text,
    OUT capacity bigint,
    OUT fpr float8,
    OUT bits bigint,
    OUT hashes integer,
    OUT layers integer,
    OUT bytes bigint,
    OUT fill float8,
    OUT estimated_keys bigint,
    OUT current_fpr float8,
    OUT keys_added bigint,
    OUT generations integer,
    OUT expire_after interval,
    OUT grows boolean
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_info(regclass) IS
    'the parameters and state of a shared filter';

CREATE FUNCTION bf_shared_snapshot(filter regclass)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_snapshot(regclass) IS
    'the live contents of a shared filter as a scalable filter';

CREATE FUNCTION bloomfilter_shared_stat(
    filter oid,
    OUT bytes bigint,
    OUT layers integer,
    OUT capacity bigint,
    OUT keys_added bigint,
    OUT current_fpr float8,
    OUT advice text
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_shared_stat(oid) IS
    'a row of bf_stat_shared, or nulls if the caller may not see it';

-- OFFSET keeps the planner from calling the function for every relation in the database.
CREATE VIEW bf_stat_shared AS
SELECT filters.oid::pg_catalog.regclass AS filter, stat.*
FROM (SELECT class.oid
      FROM pg_catalog.pg_class class
      JOIN pg_catalog.pg_am method ON method.oid OPERATOR(pg_catalog.=) class.relam
      WHERE method.amname OPERATOR(pg_catalog.=) 'bloomfilter_shared'::pg_catalog.name
      OFFSET 0) filters,
     bloomfilter_shared_stat(filters.oid) stat
WHERE stat.bytes IS NOT NULL;
COMMENT ON VIEW bf_stat_shared IS 'the state of each shared filter, from a sample of its pages';
GRANT SELECT ON bf_stat_shared TO PUBLIC;

-- The locating index

CREATE FUNCTION bloommap_handler(internal)
    RETURNS index_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloommap_handler(internal) IS
    'the bloommap index access method';

CREATE ACCESS METHOD bloommap TYPE INDEX HANDLER bloommap_handler;
COMMENT ON ACCESS METHOD bloommap IS 'Bloom filters that say on which pages a key may be';

-- A class names no functions: keys are hashed as the type's default hash class says.

CREATE OPERATOR CLASS aclitem_ops DEFAULT FOR TYPE aclitem USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS bool_ops DEFAULT FOR TYPE boolean USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS bpchar_ops DEFAULT FOR TYPE bpchar USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS bytea_ops DEFAULT FOR TYPE bytea USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS char_ops DEFAULT FOR TYPE "char" USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS cid_ops DEFAULT FOR TYPE cid USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS date_ops DEFAULT FOR TYPE date USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS enum_ops DEFAULT FOR TYPE anyenum USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS inet_ops DEFAULT FOR TYPE inet USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS interval_ops DEFAULT FOR TYPE interval USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS macaddr_ops DEFAULT FOR TYPE macaddr USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS macaddr8_ops DEFAULT FOR TYPE macaddr8 USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS multirange_ops DEFAULT FOR TYPE anymultirange USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS numeric_ops DEFAULT FOR TYPE numeric USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS oid_ops DEFAULT FOR TYPE oid USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS oidvector_ops DEFAULT FOR TYPE oidvector USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS pg_lsn_ops DEFAULT FOR TYPE pg_lsn USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS range_ops DEFAULT FOR TYPE anyrange USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS record_ops DEFAULT FOR TYPE record USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS tid_ops DEFAULT FOR TYPE tid USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS time_ops DEFAULT FOR TYPE time USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS timestamp_ops DEFAULT FOR TYPE timestamp USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS timestamptz_ops DEFAULT FOR TYPE timestamptz USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS timetz_ops DEFAULT FOR TYPE timetz USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS uuid_ops DEFAULT FOR TYPE uuid USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS xid_ops DEFAULT FOR TYPE xid USING bloommap AS OPERATOR 1 =;
CREATE OPERATOR CLASS xid8_ops DEFAULT FOR TYPE xid8 USING bloommap AS OPERATOR 1 =;

CREATE OPERATOR FAMILY integer_ops USING bloommap;
CREATE OPERATOR CLASS int2_ops DEFAULT FOR TYPE int2 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 =;
CREATE OPERATOR CLASS int4_ops DEFAULT FOR TYPE int4 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 =;
CREATE OPERATOR CLASS int8_ops DEFAULT FOR TYPE int8 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 =;
ALTER OPERATOR FAMILY integer_ops USING bloommap ADD
    OPERATOR 1 = (int2, int4), OPERATOR 1 = (int2, int8),
    OPERATOR 1 = (int4, int2), OPERATOR 1 = (int4, int8),
    OPERATOR 1 = (int8, int2), OPERATOR 1 = (int8, int4);

CREATE OPERATOR FAMILY float_ops USING bloommap;
CREATE OPERATOR CLASS float4_ops DEFAULT FOR TYPE float4 USING bloommap FAMILY float_ops AS
    OPERATOR 1 =;
CREATE OPERATOR CLASS float8_ops DEFAULT FOR TYPE float8 USING bloommap FAMILY float_ops AS
    OPERATOR 1 =;
ALTER OPERATOR FAMILY float_ops USING bloommap ADD
    OPERATOR 1 = (float4, float8),
    OPERATOR 1 = (float8, float4);

CREATE OPERATOR FAMILY text_ops USING bloommap;
CREATE OPERATOR CLASS text_ops DEFAULT FOR TYPE text USING bloommap FAMILY text_ops AS
    OPERATOR 1 =;
CREATE OPERATOR CLASS name_ops DEFAULT FOR TYPE name USING bloommap FAMILY text_ops AS
    OPERATOR 1 =;
ALTER OPERATOR FAMILY text_ops USING bloommap ADD
    OPERATOR 1 = (text, name),
    OPERATOR 1 = (name, text);

CREATE OPERATOR CLASS array_ops DEFAULT FOR TYPE anyarray USING bloommap AS
    OPERATOR 1 =, OPERATOR 2 @>, OPERATOR 3 &&, OPERATOR 4 <@;

CREATE OPERATOR CLASS jsonb_ops DEFAULT FOR TYPE jsonb USING bloommap AS
    OPERATOR 1 =, OPERATOR 2 @>,
    OPERATOR 5 ? (jsonb, text), OPERATOR 6 ?| (jsonb, text[]), OPERATOR 7 ?& (jsonb, text[]);

CREATE FUNCTION bf_map_info(
    index regclass,
    OUT index regclass,
    OUT fpr float8,
    OUT segments integer,
    OUT bytes bigint,
    OUT estimated_entries bigint,
    OUT current_fpr float8
)
    RETURNS SETOF record AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION bf_map_info(regclass) IS
    'the rate and state of a locating index, or of each of its partitions';

CREATE FUNCTION bloommap_stat(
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
COMMENT ON FUNCTION bloommap_stat(regclass) IS
    'samples a locating index for bf_stat_indexes';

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
               pg_catalog.pg_stat_get_mod_since_analyze(c.oid) AS probes,
               pg_catalog.pg_stat_get_tuples_hot_updated(c.oid) AS absent
        FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_index ON indexrelid OPERATOR(pg_catalog.=) c.oid
        JOIN pg_catalog.pg_am am ON am.oid OPERATOR(pg_catalog.=) relam
        WHERE relkind OPERATOR(pg_catalog.=) 'i'
          AND amname OPERATOR(pg_catalog.=) ANY ('{bloomfilter,bloommap}'::pg_catalog.name[])
    ) counted
) indexes, LATERAL (
    SELECT * FROM bloomfilter_index_stat(index) WHERE method OPERATOR(pg_catalog.=) 'bloomfilter'::pg_catalog.text
    UNION ALL
    SELECT * FROM bloommap_stat(index) WHERE method OPERATOR(pg_catalog.=) 'bloommap'::pg_catalog.text
) sampled
WHERE bytes IS NOT NULL;
COMMENT ON VIEW bf_stat_indexes IS 'the state and use of each bloomfilter and bloommap index, with advice';
GRANT SELECT ON bf_stat_indexes TO PUBLIC;
