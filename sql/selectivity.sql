\set ECHO none
\i test/helpers.sql
\set ECHO all
-- The planner's estimate of the rows that pass a filter.
SET default_statistics_target = 30;
CREATE TABLE facts WITH (autovacuum_enabled = off) AS
SELECT i AS id, i % 500 AS even, CASE WHEN i % 2 = 0 THEN 0 ELSE i END AS skewed, CASE WHEN i % 4 = 0 THEN i END AS sparse,
       ('n' || i % 10)::varchar AS word
FROM generate_series(1, 16000) i;
ANALYZE facts;
CREATE FUNCTION pg_temp.keys(first int, last int, fpr float8 DEFAULT 1e-4) RETURNS bloomfilter IMMUTABLE LANGUAGE sql
AS 'SELECT bf_agg(i, NULL, fpr) FROM generate_series(first, last) i';
CREATE FUNCTION pg_temp.stable_keys(last int) RETURNS bloomfilter STABLE LANGUAGE plpgsql AS 'BEGIN RETURN pg_temp.keys(1, last); END';

-- The estimate, which must not depend on the spelling.
CREATE FUNCTION pg_temp.estimate(filter text, key text, prefix text DEFAULT '', relation text DEFAULT 'facts') RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
    estimates int[] := ARRAY(
        SELECT DISTINCT pg_temp.plan(format('SELECT FROM %3$s WHERE %4$s ' || spelling, filter, key, relation, prefix), 'COSTS') -> 'Plan Rows'
        FROM unnest(ARRAY['bf_contains(%1$s, %2$s)', '%1$s @> %2$s', '%2$s <@ %1$s']) spelling);
BEGIN
    ASSERT cardinality(estimates) = 1, estimates;
    RETURN estimates[1];
END $$;
CREATE FUNCTION pg_temp.close(filter text, key text, prefix text, relation text DEFAULT 'facts') RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN estimate BETWEEN 0.6 * actual - 2 AND 1.6 * actual + 2 THEN 'yes' ELSE estimate || ' for ' || actual END
    FROM pg_temp.estimate(filter, key, prefix, relation) estimate,
         CAST(pg_temp.try(format('SELECT count(*) FROM %s WHERE %s %s @> %s', relation, prefix, filter, key)) AS int) actual
$$;

SELECT what, pg_temp.close(filter, key, '') AS plain, pg_temp.close(filter, key, 'NOT') AS negated
FROM (VALUES ('a few keys', 'pg_temp.keys(1, 20)', 'id'),
             ('half of the keys', 'pg_temp.keys(1, 8000)', 'id'),
             ('no keys', 'bf_create(10)', 'id'),
             ('repeated values', 'pg_temp.keys(1, 100)', 'even'),
             ('the common value', 'pg_temp.keys(0, 0)', 'skewed'),
             ('not the common value', 'pg_temp.keys(1, 1)', 'skewed'),
             ('NULLs', 'bf_add_all(bf_create(2000), ARRAY[4, 8, 12])', 'sparse'),
             ('text', $$bf_add_all(bf_create(9, 1e-6), '{n1,n2,n3,x,y,z}'::text[])$$, 'word'),
             ('an expression', 'pg_temp.keys(1, 4000)', '(id + 1)'),
             ('a stable function', 'pg_temp.stable_keys(4000)', 'id'),
             ('a subselect of a constant', '(SELECT pg_temp.keys(1, 4000))', 'id')) v(what, filter, key);

-- Many keys, none of them in the column: the histogram shows it.
SELECT pg_temp.estimate('pg_temp.keys(-16000, -1)', 'id') < 2000 AS disjoint;

-- A filter that is not known, a key that is parsed, and a key of the wrong class.
SELECT pg_temp.estimate('(SELECT bf_agg(id) FROM facts)', 'id') AS unknown,
       pg_temp.estimate('pg_temp.keys(1, 2)', 'word') > 0 AS parsed, pg_temp.estimate('pg_temp.keys(1, 2)', 'id::float8') > 0 AS mismatch;

-- Partitions share the keys.
CREATE TABLE parts (id int) PARTITION BY HASH (id);
SELECT format('CREATE TABLE parts_%s PARTITION OF parts FOR VALUES WITH (MODULUS 4, REMAINDER %1$s)', i) FROM generate_series(0, 3) i \gexec
INSERT INTO parts SELECT generate_series(1, 4000);
ANALYZE parts;
SELECT pg_temp.close('pg_temp.keys(1, 400)', 'id', '', 'parts') AS spread,
       pg_temp.close('pg_temp.keys(1, 100, 0.2)', 'id', '', 'parts') AS mostly_false_positives;

-- Who may not read the rows does not learn the common value from the estimate.
CREATE ROLE regress_estimator;
GRANT SELECT ON facts TO regress_estimator;
\set tells 'SELECT pg_temp.estimate(''pg_temp.keys(0, 0)'', ''skewed'') <> pg_temp.estimate(''pg_temp.keys(2, 2)'', ''skewed'') AS tells'
SET ROLE regress_estimator;
:tells;
RESET ROLE;
ALTER TABLE facts ENABLE ROW LEVEL SECURITY;
CREATE POLICY odd ON facts USING (id > 8000);
SET ROLE regress_estimator;
:tells;
RESET ROLE;

-- The live filter shares the support function, and anyone may borrow the estimator for an operator.
CREATE INDEX parts_bf ON parts_0 USING bloomfilter (id);
CREATE OPERATOR pg_temp.=== (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq, RESTRICT = bloomfilter_contains_sel);
SELECT pg_temp.plan($$SELECT FROM facts WHERE bf_index_contains('parts_bf', id)$$, 'COSTS') -> 'Plan Rows' AS live,
       pg_temp.plan('SELECT FROM facts WHERE 5 OPERATOR(pg_temp.===) id', 'COSTS') -> 'Plan Rows' AS borrowed;

DROP TABLE facts, parts;
DROP ROLE regress_estimator;
