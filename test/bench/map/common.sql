-- What the benchmarks of bloommap share. Rival indexes lie on twin columns of one table.

CREATE FUNCTION random_id(i bigint) RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT encode(int8send(hashint8extended(i, 0)) || int8send(i), 'hex')::uuid $$;

-- Sets of keys to look up, as arrays. Without the index, a plan that may not scan would be costly enough for JIT.
CREATE TABLE wanted (name text PRIMARY KEY, ids uuid[]);
CREATE PROCEDURE want(name text, count int, among bigint) LANGUAGE sql AS $$
    INSERT INTO wanted SELECT name, array_agg(random_id(1 + floor(random() * among)::bigint)) FROM generate_series(1, count)
$$;

-- A PL/pgSQL block that fetches the row of each key.
CREATE FUNCTION hits(relation text, key_column text, name text) RETURNS text LANGUAGE sql AS $f$
    SELECT format($q$DO $$ DECLARE key uuid; BEGIN FOREACH key IN ARRAY (SELECT ids FROM wanted WHERE name = %L) LOOP
                         PERFORM pad FROM %s WHERE %s = key; ASSERT FOUND; END LOOP; END $$ $q$, name, relation, key_column)
$f$;

-- Index and heap pages together. The planner must pick an index of its own accord.
CREATE FUNCTION pages(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
    ASSERT plan::text ~ 'Index Name', 'no index was used for ' || query;
    RETURN (plan #>> '{0,Plan,Shared Hit Blocks}')::int + (plan #>> '{0,Plan,Shared Read Blocks}')::int;
END $$;

CREATE FUNCTION pages_of_hit(relation text, key_column text, name text) RETURNS float8 LANGUAGE sql AS $$
    SELECT avg(pages(format('SELECT pad FROM %s WHERE %s = %L', relation, key_column, id)))
    FROM wanted, unnest(ids[1:500]) id WHERE wanted.name = pages_of_hit.name
$$;

CREATE FUNCTION megabytes(relation regclass) RETURNS float8 LANGUAGE sql AS 'SELECT pg_relation_size(relation) / 1e6';
