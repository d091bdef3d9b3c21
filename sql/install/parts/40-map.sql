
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
