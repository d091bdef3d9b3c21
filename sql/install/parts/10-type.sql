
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
