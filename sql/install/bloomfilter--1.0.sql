\echo Use "CREATE EXTENSION bloomfilter" to load this file. \quit

-- The type

CREATE TYPE bloomfilter;

CREATE FUNCTION bloomfilter_in(cstring)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_in(cstring) IS
    'text input';

CREATE FUNCTION bloomfilter_out(bloomfilter)
    RETURNS cstring AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_out(bloomfilter) IS
    'text output';

CREATE FUNCTION bloomfilter_recv(internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_recv(internal) IS
    'binary input';

CREATE FUNCTION bloomfilter_send(bloomfilter)
    RETURNS bytea AS 'byteasend'
    LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_send(bloomfilter) IS
    'binary output';

-- Storage is uncompressed so that a probe can fetch one block of a stored value.
CREATE TYPE bloomfilter (
    INPUT = bloomfilter_in, OUTPUT = bloomfilter_out,
    RECEIVE = bloomfilter_recv, SEND = bloomfilter_send,
    INTERNALLENGTH = VARIABLE, STORAGE = external
);
COMMENT ON TYPE bloomfilter IS 'a set of keys that answers "certainly absent" or "maybe present"';

CREATE FUNCTION bloomfilter_from_bytea(bytea)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_from_bytea(bytea) IS
    'checks the bytes of a filter';

CREATE CAST (bytea AS bloomfilter) WITH FUNCTION bloomfilter_from_bytea(bytea);
CREATE CAST (bloomfilter AS bytea) WITHOUT FUNCTION;

-- Equality, by bytes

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
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES
);
COMMENT ON OPERATOR = (bloomfilter, bloomfilter) IS 'the same bytes';

CREATE OPERATOR <> (
    LEFTARG = bloomfilter, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bloomfilter, bloomfilter) IS 'different bytes';

CREATE OPERATOR CLASS bloomfilter_ops DEFAULT FOR TYPE bloomfilter USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 bloomfilter_hash(bloomfilter),
    FUNCTION 2 bloomfilter_hash_extended(bloomfilter, bigint);

-- Making and describing filters

CREATE FUNCTION bf_create(capacity bigint, fpr float8 DEFAULT 0.01, kind text DEFAULT 'blocked')
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_create(bigint, float8, text) IS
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
    fpr float8 DEFAULT 0.01,
    kind text DEFAULT 'blocked',
    OUT bits bigint,
    OUT hashes integer,
    OUT bytes bigint,
    OUT expected_fpr float8
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_plan(bigint, float8, text) IS
    'the shape, size and rate that bf_create would give';

CREATE FUNCTION bf_fpr(bits bigint, hashes integer, keys bigint)
    RETURNS float8 AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_fpr(bigint, integer, bigint) IS
    'the textbook false-positive rate';

CREATE FUNCTION bf_info(
    filter bloomfilter,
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
    OUT current_fpr float8
)
    AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_info(bloomfilter) IS
    'the parameters and state of a filter';

-- Adding and removing keys

CREATE FUNCTION bf_add(filter bloomfilter, key anycompatible)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bf_add(bloomfilter, anycompatible) IS
    'the filter with the key';

CREATE FUNCTION bf_add_all(filter bloomfilter, keys anycompatiblearray)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bf_add_all(bloomfilter, anycompatiblearray) IS
    'the filter with every key of the array';

CREATE FUNCTION bf_remove(filter bloomfilter, key anycompatible)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bf_remove(bloomfilter, anycompatible) IS
    'the counting filter without a key, which must have been added';

-- Probing

CREATE FUNCTION bloomfilter_contains_support(internal)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_contains_support(internal) IS
    'tells the planner that few keys pass a filter';

CREATE FUNCTION bf_contains(filter bloomfilter, key anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_contains(bloomfilter, anycompatible) IS
    'false if the key is certainly absent, true if it may be present';

CREATE FUNCTION bloomfilter_contained(anycompatible, bloomfilter)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_contained(anycompatible, bloomfilter) IS
    'implements <@';

CREATE OPERATOR @> (
    LEFTARG = bloomfilter, RIGHTARG = anycompatible, FUNCTION = bf_contains,
    COMMUTATOR = <@, RESTRICT = contsel, JOIN = contjoinsel
);
COMMENT ON OPERATOR @> (bloomfilter, anycompatible) IS 'may contain';

CREATE OPERATOR <@ (
    LEFTARG = anycompatible, RIGHTARG = bloomfilter, FUNCTION = bloomfilter_contained,
    COMMUTATOR = @>, RESTRICT = contsel, JOIN = contjoinsel
);
COMMENT ON OPERATOR <@ (anycompatible, bloomfilter) IS 'may be contained in';

CREATE FUNCTION bf_screen(filter bloomfilter, keys anycompatiblearray)
    RETURNS anycompatiblearray AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_screen(bloomfilter, anycompatiblearray) IS
    'the keys that may be present, in order';

-- Combining

CREATE FUNCTION bf_union(a bloomfilter, b bloomfilter)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bf_union(bloomfilter, bloomfilter) IS
    'a filter with every key of either';

CREATE FUNCTION bf_intersect(a bloomfilter, b bloomfilter)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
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

-- Guava

CREATE FUNCTION bf_to_guava(filter bloomfilter)
    RETURNS bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_to_guava(bloomfilter) IS
    'a classic filter as the bytes that Guava reads';

CREATE FUNCTION bf_from_guava(bytes bytea, key_type regtype)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bf_from_guava(bytea, regtype) IS
    'a classic filter from the bytes that Guava wrote';

-- Aggregates

CREATE FUNCTION bloomfilter_agg_combine(internal, internal)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_combine(internal, internal) IS
    'combines states of bf_agg';

CREATE FUNCTION bloomfilter_agg_serialize(internal)
    RETURNS bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_serialize(internal) IS
    'serializes the state of bf_agg';

CREATE FUNCTION bloomfilter_agg_deserialize(bytea, internal)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_deserialize(bytea, internal) IS
    'deserializes the state of bf_agg';

CREATE FUNCTION bloomfilter_agg_final(internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_final(internal) IS
    'final function of bf_agg';

CREATE FUNCTION bloomfilter_agg_transition(internal, anycompatible)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(internal, anycompatible) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key anycompatible) (
    SFUNC = bloomfilter_agg_transition, STYPE = internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(anycompatible) IS
    'a filter of the keys, sized to fit them';

CREATE FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key anycompatible, capacity bigint) (
    SFUNC = bloomfilter_agg_transition, STYPE = internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(anycompatible, bigint) IS
    'a filter of the keys, with this capacity';

CREATE FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint, float8)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint, float8) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key anycompatible, capacity bigint, fpr float8) (
    SFUNC = bloomfilter_agg_transition, STYPE = internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(anycompatible, bigint, float8) IS
    'a filter of the keys, with this capacity and rate';

CREATE FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint, float8, text)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_agg_transition(internal, anycompatible, bigint, float8, text) IS
    'transition function of bf_agg';

CREATE AGGREGATE bf_agg(key anycompatible, capacity bigint, fpr float8, kind text) (
    SFUNC = bloomfilter_agg_transition, STYPE = internal, FINALFUNC = bloomfilter_agg_final,
    COMBINEFUNC = bloomfilter_agg_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_agg_serialize, DESERIALFUNC = bloomfilter_agg_deserialize
);
COMMENT ON AGGREGATE bf_agg(anycompatible, bigint, float8, text) IS
    'a filter of the keys, with this capacity, rate and kind';

CREATE FUNCTION bloomfilter_union_combine(internal, internal)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_combine(internal, internal) IS
    'combines states of bf_union_agg';

CREATE FUNCTION bloomfilter_union_serialize(internal)
    RETURNS bytea AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_serialize(internal) IS
    'serializes the state of bf_union_agg';

CREATE FUNCTION bloomfilter_union_deserialize(bytea, internal)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_deserialize(bytea, internal) IS
    'deserializes the state of bf_union_agg';

CREATE FUNCTION bloomfilter_union_final(internal)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_final(internal) IS
    'final function of bf_union_agg';

CREATE FUNCTION bloomfilter_union_transition(internal, bloomfilter)
    RETURNS internal AS 'MODULE_PATHNAME'
    LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloomfilter_union_transition(internal, bloomfilter) IS
    'transition function of bf_union_agg';

CREATE AGGREGATE bf_union_agg(filter bloomfilter) (
    SFUNC = bloomfilter_union_transition, STYPE = internal, FINALFUNC = bloomfilter_union_final,
    COMBINEFUNC = bloomfilter_union_combine, PARALLEL = SAFE,
    SERIALFUNC = bloomfilter_union_serialize, DESERIALFUNC = bloomfilter_union_deserialize
);
COMMENT ON AGGREGATE bf_union_agg(bloomfilter) IS
    'a filter with every key of any of the filters';

-- The live filter

CREATE FUNCTION bloomfilter_handler(internal)
    RETURNS index_am_handler AS 'MODULE_PATHNAME'
    LANGUAGE c STRICT;
COMMENT ON FUNCTION bloomfilter_handler(internal) IS
    'the bloomfilter index access method';

CREATE ACCESS METHOD bloomfilter TYPE INDEX HANDLER bloomfilter_handler;
COMMENT ON ACCESS METHOD bloomfilter IS 'one Bloom filter for the whole column';

-- One class serves every type; the index itself refuses those that cannot be keys.
CREATE OPERATOR CLASS bloomfilter_key_ops DEFAULT FOR TYPE anyelement USING bloomfilter AS
    STORAGE anyelement;

-- These are restricted to the leader because a worker cannot read a temporary index.

CREATE FUNCTION bf_index_contains(index regclass, key anycompatible)
    RETURNS boolean AS 'MODULE_PATHNAME'
    LANGUAGE c STABLE STRICT PARALLEL RESTRICTED SUPPORT bloomfilter_contains_support;
COMMENT ON FUNCTION bf_index_contains(regclass, anycompatible) IS
    'false if no indexed row with this key is visible, true if one may be';

CREATE FUNCTION bf_index_info(
    index regclass,
    OUT index regclass,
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
    OUT current_fpr float8
)
    RETURNS SETOF record AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION bf_index_info(regclass) IS
    'the parameters and state of an index, or of each of its partitions';

CREATE FUNCTION bf_index_snapshot(index regclass)
    RETURNS bloomfilter AS 'MODULE_PATHNAME'
    LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bf_index_snapshot(regclass) IS
    'the current contents of an index as a scalable filter';
