\echo Use "CREATE EXTENSION bloomfilter" to load this file. \quit

-- This script runs as a superuser, in a schema that an ordinary user may have filled with
-- look-alikes. So every name from the catalog is qualified, but for SQL's own keywords such as
-- bigint. The extension is relocatable and cannot qualify its own names: it uses them only with
-- arguments of exactly the declared types, which no look-alike can match better.
--
-- Functions named bf_* are for users. Those named bloomfilter_* and bloommap_* serve the type,
-- the operators, the views and the planner.

--
-- The type
--

CREATE TYPE bloomfilter;

CREATE FUNCTION bloomfilter_in(pg_catalog.cstring)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_in(pg_catalog.cstring) IS
    'text input';

CREATE FUNCTION bloomfilter_out(bloomfilter)
    RETURNS pg_catalog.cstring AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_out(bloomfilter) IS
    'text output';

CREATE FUNCTION bloomfilter_recv(pg_catalog.internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_recv(pg_catalog.internal) IS
    'binary input';

CREATE FUNCTION bloomfilter_send(bloomfilter)
    RETURNS pg_catalog.bytea AS 'byteasend'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_send(bloomfilter) IS
    'binary output';

CREATE FUNCTION bloomfilter_typmod_in(pg_catalog.cstring[])
    RETURNS integer AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_typmod_in(pg_catalog.cstring[]) IS
    'input of a declared key type';

CREATE FUNCTION bloomfilter_typmod_out(integer)
    RETURNS pg_catalog.cstring AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_typmod_out(integer) IS
    'output of a declared key type';

-- Storage is uncompressed so that a probe can fetch one block of a stored value.
CREATE TYPE bloomfilter (
    INPUT = bloomfilter_in, OUTPUT = bloomfilter_out,
    RECEIVE = bloomfilter_recv, SEND = bloomfilter_send,
    TYPMOD_IN = bloomfilter_typmod_in, TYPMOD_OUT = bloomfilter_typmod_out,
    INTERNALLENGTH = VARIABLE, STORAGE = external
);
COMMENT ON TYPE bloomfilter IS 'a set of keys that answers "certainly absent" or "maybe present"';

CREATE FUNCTION bloomfilter_from_bytea(pg_catalog.bytea)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_from_bytea(pg_catalog.bytea) IS
    'checks the bytes of a filter';

CREATE CAST (pg_catalog.bytea AS bloomfilter) WITH FUNCTION bloomfilter_from_bytea(pg_catalog.bytea);
CREATE CAST (bloomfilter AS pg_catalog.bytea) WITHOUT FUNCTION;

CREATE FUNCTION bloomfilter_declare(bloomfilter, integer, boolean)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_declare(bloomfilter, integer, boolean) IS
    'gives a filter its declared key type, or checks it';

CREATE CAST (bloomfilter AS bloomfilter)
    WITH FUNCTION bloomfilter_declare(bloomfilter, integer, boolean) AS IMPLICIT;

--
-- Planning
--

CREATE FUNCTION bloomfilter_contains_support(pg_catalog.internal)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_contains_support(pg_catalog.internal) IS
    'has a plan hold a filter once, and estimates the share of rows that pass it';

CREATE FUNCTION bloomfilter_contains_sel(
    pg_catalog.internal, pg_catalog.oid, pg_catalog.internal, integer
)
    RETURNS pg_catalog.float8 AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_contains_sel(
    pg_catalog.internal, pg_catalog.oid, pg_catalog.internal, integer
) IS
    'estimates the share of rows that pass a filter';

CREATE FUNCTION bloomfilter_for_workers(bloomfilter, boolean)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_for_workers(bloomfilter, boolean) IS
    'fetches a filter from a temporary table for parallel workers';

-- An immutable call is folded into the plan, so the planner is given these for a large filter.

CREATE FUNCTION bloomfilter_create_later(bigint, pg_catalog.float8, pg_catalog.text)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bf_create'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_create_later(bigint, pg_catalog.float8, pg_catalog.text) IS
    'bf_create, run with the plan and not folded into it';

CREATE FUNCTION bloomfilter_create_later(bigint, integer)
    RETURNS bloomfilter AS 'MODULE_PATHNAME', 'bf_create_classic'
    LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_create_later(bigint, integer) IS
    'bf_create_classic, run with the plan and not folded into it';

--
-- Making and describing filter values
--

CREATE FUNCTION bf_create(
    capacity bigint, fpr pg_catalog.float8 DEFAULT 0.01, kind pg_catalog.text DEFAULT 'blocked'
)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_create(bigint, pg_catalog.float8, pg_catalog.text) IS
    'an empty filter for this many keys at this false-positive rate';

CREATE FUNCTION bf_create()
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_create() IS
    'an empty scalable filter at a rate of 1%';

CREATE FUNCTION bf_create_classic(bits bigint, hashes integer)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_create_classic(bigint, integer) IS
    'an empty classic filter with this many bits and hashes';

CREATE FUNCTION bf_plan(
    capacity bigint,
    fpr pg_catalog.float8 DEFAULT 0.01,
    kind pg_catalog.text DEFAULT 'blocked',
    OUT bits bigint,
    OUT hashes integer,
    OUT bytes bigint,
    OUT expected_fpr pg_catalog.float8
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_plan(bigint, pg_catalog.float8, pg_catalog.text) IS
    'the shape, size and rate that bf_create would give';

CREATE FUNCTION bf_fpr(bits bigint, hashes integer, keys bigint)
    RETURNS pg_catalog.float8 AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_fpr(bigint, integer, bigint) IS
    'the textbook false-positive rate';

CREATE FUNCTION bf_info(
    filter bloomfilter,
    OUT kind pg_catalog.text,
    OUT key_type pg_catalog.text,
    OUT capacity bigint,
    OUT fpr pg_catalog.float8,
    OUT bits bigint,
    OUT hashes integer,
    OUT layers integer,
    OUT bytes bigint,
    OUT fill pg_catalog.float8,
    OUT estimated_keys bigint,
    OUT current_fpr pg_catalog.float8
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_info(bloomfilter) IS
    'the parameters and state of a filter';

--
-- Adding and removing keys
--

CREATE FUNCTION bf_add(filter bloomfilter, key pg_catalog.anycompatible)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_add(bloomfilter, pg_catalog.anycompatible) IS
    'the filter with the key';

CREATE FUNCTION bf_add_all(filter bloomfilter, keys pg_catalog.anycompatiblearray)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_add_all(bloomfilter, pg_catalog.anycompatiblearray) IS
    'the filter with every key of the array';

CREATE FUNCTION bf_remove(filter bloomfilter, key pg_catalog.anycompatible)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_remove(bloomfilter, pg_catalog.anycompatible) IS
    'the counting filter without a key, which must have been added';

--
-- Probing
--

CREATE FUNCTION bf_contains(filter bloomfilter, key pg_catalog.anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_contains(bloomfilter, pg_catalog.anycompatible) IS
    'false if the key is certainly absent, true if it may be present';

CREATE FUNCTION bloomfilter_contained(pg_catalog.anycompatible, bloomfilter)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bloomfilter_contained(pg_catalog.anycompatible, bloomfilter) IS
    'implements <@';

CREATE OPERATOR @> (
    LEFTARG = bloomfilter, RIGHTARG = pg_catalog.anycompatible, FUNCTION = bf_contains,
    COMMUTATOR = <@, RESTRICT = bloomfilter_contains_sel, JOIN = pg_catalog.contjoinsel
);
COMMENT ON OPERATOR @> (bloomfilter, pg_catalog.anycompatible) IS 'may contain';

CREATE OPERATOR <@ (
    LEFTARG = pg_catalog.anycompatible, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_contained,
    COMMUTATOR = @>, RESTRICT = bloomfilter_contains_sel, JOIN = pg_catalog.contjoinsel
);
COMMENT ON OPERATOR <@ (pg_catalog.anycompatible, bloomfilter) IS 'may be contained in';

CREATE FUNCTION bf_screen(filter bloomfilter, keys pg_catalog.anycompatiblearray)
    RETURNS pg_catalog.anycompatiblearray AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_screen(bloomfilter, pg_catalog.anycompatiblearray) IS
    'the keys that may be present, in order';

--
-- Combining
--

CREATE FUNCTION bf_union(a bloomfilter, b bloomfilter)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_union(bloomfilter, bloomfilter) IS
    'a filter with every key of either';

CREATE FUNCTION bf_intersect(a bloomfilter, b bloomfilter)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_intersect(bloomfilter, bloomfilter) IS
    'a filter with at least every key of both';

CREATE OPERATOR | (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bf_union
);
COMMENT ON OPERATOR | (bloomfilter, bloomfilter) IS 'union';

CREATE OPERATOR & (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bf_intersect
);
COMMENT ON OPERATOR & (bloomfilter, bloomfilter) IS 'intersection';

--
-- Aggregates
--

CREATE FUNCTION bloomfilter_agg_combine(pg_catalog.internal, pg_catalog.internal)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_combine(pg_catalog.internal, pg_catalog.internal) IS
    'combines states of bf_agg';

CREATE FUNCTION bloomfilter_agg_serialize(pg_catalog.internal)
    RETURNS pg_catalog.bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_serialize(pg_catalog.internal) IS
    'serializes the state of bf_agg';

CREATE FUNCTION bloomfilter_agg_deserialize(pg_catalog.bytea, pg_catalog.internal)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_deserialize(pg_catalog.bytea, pg_catalog.internal) IS
    'deserializes the state of bf_agg';

CREATE FUNCTION bloomfilter_agg_final(pg_catalog.internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_final(pg_catalog.internal) IS
    'final function of bf_agg';

CREATE FUNCTION bloomfilter_agg_transition(pg_catalog.internal, pg_catalog.anycompatible)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(pg_catalog.internal, pg_catalog.anycompatible) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key pg_catalog.anycompatible) (
    SFUNC = bloomfilter_agg_transition, STYPE = pg_catalog.internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(pg_catalog.anycompatible) IS
    'a filter of the keys, sized to fit them';

CREATE FUNCTION bloomfilter_agg_transition(pg_catalog.internal, pg_catalog.anycompatible, bigint)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(
    pg_catalog.internal, pg_catalog.anycompatible, bigint
) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key pg_catalog.anycompatible, capacity bigint) (
    SFUNC = bloomfilter_agg_transition, STYPE = pg_catalog.internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(pg_catalog.anycompatible, bigint) IS
    'a filter of the keys, with this capacity';

CREATE FUNCTION bloomfilter_agg_transition(
    pg_catalog.internal, pg_catalog.anycompatible, bigint, pg_catalog.float8
)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(
    pg_catalog.internal, pg_catalog.anycompatible, bigint, pg_catalog.float8
) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key pg_catalog.anycompatible, capacity bigint, fpr pg_catalog.float8) (
    SFUNC = bloomfilter_agg_transition, STYPE = pg_catalog.internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(pg_catalog.anycompatible, bigint, pg_catalog.float8) IS
    'a filter of the keys, with this capacity and rate';

CREATE FUNCTION bloomfilter_agg_transition(
    pg_catalog.internal, pg_catalog.anycompatible, bigint, pg_catalog.float8, pg_catalog.text
)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(
    pg_catalog.internal, pg_catalog.anycompatible, bigint, pg_catalog.float8, pg_catalog.text
) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(
    key pg_catalog.anycompatible, capacity bigint, fpr pg_catalog.float8, kind pg_catalog.text
) (
    SFUNC = bloomfilter_agg_transition, STYPE = pg_catalog.internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(pg_catalog.anycompatible, bigint, pg_catalog.float8, pg_catalog.text) IS
    'a filter of the keys, with this capacity, rate and kind';

CREATE FUNCTION bloomfilter_union_combine(pg_catalog.internal, pg_catalog.internal)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_combine(pg_catalog.internal, pg_catalog.internal) IS
    'combines states of bf_union_agg';

CREATE FUNCTION bloomfilter_union_serialize(pg_catalog.internal)
    RETURNS pg_catalog.bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_serialize(pg_catalog.internal) IS
    'serializes the state of bf_union_agg';

CREATE FUNCTION bloomfilter_union_deserialize(pg_catalog.bytea, pg_catalog.internal)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_deserialize(pg_catalog.bytea, pg_catalog.internal) IS
    'deserializes the state of bf_union_agg';

CREATE FUNCTION bloomfilter_union_final(pg_catalog.internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_final(pg_catalog.internal) IS
    'final function of bf_union_agg';

CREATE FUNCTION bloomfilter_union_transition(pg_catalog.internal, bloomfilter)
    RETURNS pg_catalog.internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_transition(pg_catalog.internal, bloomfilter) IS
    'transition function of bf_union_agg';

CREATE AGGREGATE bf_union_agg(filter bloomfilter) (
    SFUNC = bloomfilter_union_transition, STYPE = pg_catalog.internal, FINALFUNC = bloomfilter_union_final,
    COMBINEFUNC = bloomfilter_union_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_union_serialize, DESERIALFUNC = bloomfilter_union_deserialize
);
COMMENT ON AGGREGATE bf_union_agg(bloomfilter) IS
    'a filter with every key of any of the filters';

--
-- Comparing filter values, by their bytes
--

CREATE FUNCTION bloomfilter_eq(bloomfilter, bloomfilter)
    RETURNS boolean AS 'byteaeq'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_eq(bloomfilter, bloomfilter) IS
    'implements =';

CREATE FUNCTION bloomfilter_ne(bloomfilter, bloomfilter)
    RETURNS boolean AS 'byteane'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_ne(bloomfilter, bloomfilter) IS
    'implements <>';

CREATE FUNCTION bloomfilter_hash(bloomfilter)
    RETURNS integer AS 'hashvarlena'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_hash(bloomfilter) IS
    'hash of the bytes';

CREATE FUNCTION bloomfilter_hash_extended(bloomfilter, bigint)
    RETURNS bigint AS 'hashvarlenaextended'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_hash_extended(bloomfilter, bigint) IS
    'seeded hash of the bytes';

CREATE OPERATOR = (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bloomfilter, bloomfilter) IS 'the same bytes';

CREATE OPERATOR <> (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (bloomfilter, bloomfilter) IS 'different bytes';

CREATE OPERATOR CLASS bloomfilter_ops DEFAULT FOR TYPE bloomfilter USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 bloomfilter_hash(bloomfilter),
    FUNCTION 2 bloomfilter_hash_extended(bloomfilter, bigint);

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
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (bloomfilter, bloomfilter) IS 'before, by bytes';

CREATE OPERATOR <= (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (bloomfilter, bloomfilter) IS 'not after, by bytes';

CREATE OPERATOR > (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (bloomfilter, bloomfilter) IS 'after, by bytes';

CREATE OPERATOR >= (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (bloomfilter, bloomfilter) IS 'not before, by bytes';

CREATE OPERATOR CLASS bloomfilter_ops DEFAULT FOR TYPE bloomfilter USING btree AS
    OPERATOR 1 <,
    OPERATOR 2 <=,
    OPERATOR 3 =,
    OPERATOR 4 >=,
    OPERATOR 5 >,
    FUNCTION 1 bloomfilter_cmp(bloomfilter, bloomfilter);

--
-- Exchange with Guava and Parquet
--

CREATE FUNCTION bf_to_guava(filter bloomfilter)
    RETURNS pg_catalog.bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_to_guava(bloomfilter) IS
    'a classic filter as the bytes that Guava reads';

CREATE FUNCTION bf_from_guava(bytes pg_catalog.bytea, key_type pg_catalog.regtype)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_from_guava(pg_catalog.bytea, pg_catalog.regtype) IS
    'a classic filter from the bytes that Guava wrote';

CREATE FUNCTION bf_to_parquet(filter bloomfilter)
    RETURNS pg_catalog.bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_to_parquet(bloomfilter) IS
    'a parquet filter as the header and bitset that a Parquet file holds';

CREATE FUNCTION bf_from_parquet(bytes pg_catalog.bytea, key_type pg_catalog.regtype)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_from_parquet(pg_catalog.bytea, pg_catalog.regtype) IS
    'a parquet filter from the header and bitset that a Parquet file holds';

--
-- Shared filters
--

CREATE FUNCTION bloomfilter_shared_handler(pg_catalog.internal)
    RETURNS pg_catalog.table_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloomfilter_shared_handler(pg_catalog.internal) IS
    'the bloomfilter_shared table access method';

CREATE ACCESS METHOD bloomfilter_shared TYPE TABLE HANDLER bloomfilter_shared_handler;
COMMENT ON ACCESS METHOD bloomfilter_shared IS 'a shared filter, as bf_create_shared makes it';

CREATE FUNCTION bf_create_shared(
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
COMMENT ON FUNCTION bf_create_shared(
    pg_catalog.text, pg_catalog.regtype, bigint, pg_catalog.float8, interval, integer, boolean, boolean
) IS
    'makes a durable filter that every connection can add to';

CREATE FUNCTION bf_shared_add(filter pg_catalog.regclass, key pg_catalog.anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_add(pg_catalog.regclass, pg_catalog.anycompatible) IS
    'adds the key; true if it is certainly new, false if it was probably seen';

CREATE FUNCTION bf_shared_add_many(filter pg_catalog.regclass, keys pg_catalog.anycompatiblearray)
    RETURNS boolean[] AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_add_many(pg_catalog.regclass, pg_catalog.anycompatiblearray) IS
    'bf_shared_add for each key, in order';

CREATE FUNCTION bf_shared_rotate(filter pg_catalog.regclass)
    RETURNS pg_catalog.void AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION bf_shared_rotate(pg_catalog.regclass) IS
    'starts a generation, and forgets the oldest';

-- These are restricted to the leader because a worker cannot read a temporary filter.

CREATE FUNCTION bf_shared_contains(filter pg_catalog.regclass, key pg_catalog.anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_contains(pg_catalog.regclass, pg_catalog.anycompatible) IS
    'false if the key is certainly absent, true if it may be present';

CREATE FUNCTION bf_shared_contains_many(
    filter pg_catalog.regclass, keys pg_catalog.anycompatiblearray
)
    RETURNS boolean[] AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_contains_many(pg_catalog.regclass, pg_catalog.anycompatiblearray) IS
    'bf_shared_contains for each key';

CREATE FUNCTION bf_shared_info(
    filter pg_catalog.regclass,
    OUT kind pg_catalog.text,
    OUT key_type pg_catalog.text,
    OUT capacity bigint,
    OUT fpr pg_catalog.float8,
    OUT bits bigint,
    OUT hashes integer,
    OUT layers integer,
    OUT bytes bigint,
    OUT fill pg_catalog.float8,
    OUT estimated_keys bigint,
    OUT current_fpr pg_catalog.float8,
    OUT keys_added bigint,
    OUT generations integer,
    OUT expire_after interval,
    OUT grows boolean
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_info(pg_catalog.regclass) IS
    'the parameters and state of a shared filter';

CREATE FUNCTION bf_shared_snapshot(filter pg_catalog.regclass)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_shared_snapshot(pg_catalog.regclass) IS
    'the live contents of a shared filter as a scalable filter';

--
-- The live filter
--

CREATE FUNCTION bloomfilter_handler(pg_catalog.internal)
    RETURNS pg_catalog.index_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloomfilter_handler(pg_catalog.internal) IS
    'the bloomfilter index access method';

CREATE ACCESS METHOD bloomfilter TYPE INDEX HANDLER bloomfilter_handler;
COMMENT ON ACCESS METHOD bloomfilter IS 'one Bloom filter for the whole column';

-- One class serves every type; the index itself refuses those that cannot be keys.
CREATE OPERATOR CLASS bloomfilter_key_ops DEFAULT FOR TYPE pg_catalog.anyelement USING bloomfilter AS
    STORAGE pg_catalog.anyelement;

-- These are restricted to the leader because a worker cannot read a temporary index.

CREATE FUNCTION bf_index_contains(index pg_catalog.regclass, key pg_catalog.anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL RESTRICTED SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_index_contains(pg_catalog.regclass, pg_catalog.anycompatible) IS
    'false if no indexed row with this key is visible, true if one may be';

CREATE FUNCTION bf_index_info(
    index pg_catalog.regclass,
    OUT index pg_catalog.regclass,
    OUT kind pg_catalog.text,
    OUT key_type pg_catalog.text,
    OUT capacity bigint,
    OUT fpr pg_catalog.float8,
    OUT bits bigint,
    OUT hashes integer,
    OUT layers integer,
    OUT bytes bigint,
    OUT fill pg_catalog.float8,
    OUT estimated_keys bigint,
    OUT current_fpr pg_catalog.float8
)
    RETURNS SETOF pg_catalog.record AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION bf_index_info(pg_catalog.regclass) IS
    'the parameters and state of an index, or of each of its partitions';

CREATE FUNCTION bf_index_snapshot(index pg_catalog.regclass)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_index_snapshot(pg_catalog.regclass) IS
    'the current contents of an index as a scalable filter';

--
-- The bloommap index
--

CREATE FUNCTION bloommap_handler(pg_catalog.internal)
    RETURNS pg_catalog.index_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloommap_handler(pg_catalog.internal) IS
    'the bloommap index access method';

CREATE ACCESS METHOD bloommap TYPE INDEX HANDLER bloommap_handler;
COMMENT ON ACCESS METHOD bloommap IS 'Bloom filters that say on which pages a key may be';

-- A class names no functions: keys are hashed as the type's default hash class says.

CREATE OPERATOR CLASS aclitem_ops DEFAULT FOR TYPE pg_catalog.aclitem USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS bool_ops DEFAULT FOR TYPE boolean USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS bpchar_ops DEFAULT FOR TYPE pg_catalog.bpchar USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS bytea_ops DEFAULT FOR TYPE pg_catalog.bytea USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS char_ops DEFAULT FOR TYPE pg_catalog."char" USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS cid_ops DEFAULT FOR TYPE pg_catalog.cid USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS date_ops DEFAULT FOR TYPE pg_catalog.date USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS enum_ops DEFAULT FOR TYPE pg_catalog.anyenum USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS inet_ops DEFAULT FOR TYPE pg_catalog.inet USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS interval_ops DEFAULT FOR TYPE interval USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS macaddr_ops DEFAULT FOR TYPE pg_catalog.macaddr USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS macaddr8_ops DEFAULT FOR TYPE pg_catalog.macaddr8 USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS multirange_ops DEFAULT FOR TYPE pg_catalog.anymultirange USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS numeric_ops DEFAULT FOR TYPE numeric USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS oid_ops DEFAULT FOR TYPE pg_catalog.oid USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS oidvector_ops DEFAULT FOR TYPE pg_catalog.oidvector USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS pg_lsn_ops DEFAULT FOR TYPE pg_catalog.pg_lsn USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS range_ops DEFAULT FOR TYPE pg_catalog.anyrange USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS record_ops DEFAULT FOR TYPE pg_catalog.record USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS tid_ops DEFAULT FOR TYPE pg_catalog.tid USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS time_ops DEFAULT FOR TYPE time USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS timestamp_ops DEFAULT FOR TYPE timestamp USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS timestamptz_ops DEFAULT FOR TYPE pg_catalog.timestamptz USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS timetz_ops DEFAULT FOR TYPE pg_catalog.timetz USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS uuid_ops DEFAULT FOR TYPE pg_catalog.uuid USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS xid_ops DEFAULT FOR TYPE pg_catalog.xid USING bloommap AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS xid8_ops DEFAULT FOR TYPE pg_catalog.xid8 USING bloommap AS
    OPERATOR 1 pg_catalog.=;

CREATE OPERATOR FAMILY integer_ops USING bloommap;
CREATE OPERATOR CLASS int2_ops DEFAULT FOR TYPE pg_catalog.int2 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS int4_ops DEFAULT FOR TYPE pg_catalog.int4 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS int8_ops DEFAULT FOR TYPE pg_catalog.int8 USING bloommap FAMILY integer_ops AS
    OPERATOR 1 pg_catalog.=;
ALTER OPERATOR FAMILY integer_ops USING bloommap ADD
    OPERATOR 1 pg_catalog.= (pg_catalog.int2, pg_catalog.int4),
    OPERATOR 1 pg_catalog.= (pg_catalog.int2, pg_catalog.int8),
    OPERATOR 1 pg_catalog.= (pg_catalog.int4, pg_catalog.int2),
    OPERATOR 1 pg_catalog.= (pg_catalog.int4, pg_catalog.int8),
    OPERATOR 1 pg_catalog.= (pg_catalog.int8, pg_catalog.int2),
    OPERATOR 1 pg_catalog.= (pg_catalog.int8, pg_catalog.int4);

CREATE OPERATOR FAMILY float_ops USING bloommap;
CREATE OPERATOR CLASS float4_ops DEFAULT FOR TYPE pg_catalog.float4 USING bloommap FAMILY float_ops AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS float8_ops DEFAULT FOR TYPE pg_catalog.float8 USING bloommap FAMILY float_ops AS
    OPERATOR 1 pg_catalog.=;
ALTER OPERATOR FAMILY float_ops USING bloommap ADD
    OPERATOR 1 pg_catalog.= (pg_catalog.float4, pg_catalog.float8),
    OPERATOR 1 pg_catalog.= (pg_catalog.float8, pg_catalog.float4);

CREATE OPERATOR FAMILY text_ops USING bloommap;
CREATE OPERATOR CLASS text_ops DEFAULT FOR TYPE pg_catalog.text USING bloommap FAMILY text_ops AS
    OPERATOR 1 pg_catalog.=;
CREATE OPERATOR CLASS name_ops DEFAULT FOR TYPE pg_catalog.name USING bloommap FAMILY text_ops AS
    OPERATOR 1 pg_catalog.=;
ALTER OPERATOR FAMILY text_ops USING bloommap ADD
    OPERATOR 1 pg_catalog.= (pg_catalog.text, pg_catalog.name),
    OPERATOR 1 pg_catalog.= (pg_catalog.name, pg_catalog.text);

CREATE OPERATOR CLASS text_like_ops FOR TYPE pg_catalog.text USING bloommap AS
    OPERATOR 1 pg_catalog.=,
    OPERATOR 8 pg_catalog.~~,
    OPERATOR 9 pg_catalog.~~*,
    OPERATOR 10 pg_catalog.^@;

CREATE OPERATOR CLASS array_ops DEFAULT FOR TYPE pg_catalog.anyarray USING bloommap AS
    OPERATOR 1 pg_catalog.=,
    OPERATOR 2 pg_catalog.@>,
    OPERATOR 3 pg_catalog.&&,
    OPERATOR 4 pg_catalog.<@;

CREATE OPERATOR CLASS jsonb_ops DEFAULT FOR TYPE pg_catalog.jsonb USING bloommap AS
    OPERATOR 1 pg_catalog.=,
    OPERATOR 2 pg_catalog.@>,
    OPERATOR 5 pg_catalog.? (pg_catalog.jsonb, pg_catalog.text),
    OPERATOR 6 pg_catalog.?| (pg_catalog.jsonb, pg_catalog.text[]),
    OPERATOR 7 pg_catalog.?& (pg_catalog.jsonb, pg_catalog.text[]);

CREATE FUNCTION bf_map_info(
    index pg_catalog.regclass,
    OUT index pg_catalog.regclass,
    OUT fpr pg_catalog.float8,
    OUT segments integer,
    OUT bytes bigint,
    OUT estimated_entries bigint,
    OUT current_fpr pg_catalog.float8
)
    RETURNS SETOF pg_catalog.record AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION bf_map_info(pg_catalog.regclass) IS
    'the rate and state of a bloommap index, or of each of its partitions';

--
-- Views for monitoring
--

CREATE FUNCTION bloomfilter_shared_stat(
    filter pg_catalog.oid,
    OUT bytes bigint,
    OUT layers integer,
    OUT capacity bigint,
    OUT keys_added bigint,
    OUT current_fpr pg_catalog.float8,
    OUT advice pg_catalog.text
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_shared_stat(pg_catalog.oid) IS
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

CREATE FUNCTION bloomfilter_index_stat(
    index pg_catalog.regclass,
    OUT bytes bigint,
    OUT layers integer,
    OUT estimated_keys bigint,
    OUT live_rows bigint,
    OUT current_fpr pg_catalog.float8,
    OUT advice pg_catalog.text
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_index_stat(pg_catalog.regclass) IS
    'samples a live filter for bf_stat_indexes';

CREATE FUNCTION bloommap_stat(
    index pg_catalog.regclass,
    OUT bytes bigint,
    OUT layers integer,
    OUT estimated_keys bigint,
    OUT live_rows bigint,
    OUT current_fpr pg_catalog.float8,
    OUT advice pg_catalog.text
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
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

CREATE FUNCTION bloomfilter_probe_counts(
    index pg_catalog.regclass, OUT probes bigint, OUT absent bigint
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomfilter_probe_counts(pg_catalog.regclass) IS
    'how often an index was asked, and how often it said "absent"';

-- The functions check the caller's rights, and give NULL for an index that is not theirs to see.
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
COMMENT ON VIEW bf_stat_indexes IS 'the state and use of each bloomfilter and bloommap index, with advice';
GRANT SELECT ON bf_stat_indexes TO PUBLIC;
