-- What the parts of the demo share. They run in the order of their names, each on a new connection.
CREATE EXTENSION bloomfilter;

CREATE FUNCTION timed(query text, OUT result bigint, OUT ms numeric) LANGUAGE plpgsql AS $$
DECLARE
    start timestamptz := clock_timestamp();
BEGIN
    EXECUTE query INTO result;
    ms := round(1000 * extract(epoch FROM clock_timestamp() - start), 1);
END $$;
