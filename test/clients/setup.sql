-- What the tests of clients/python and clients/js expect in their database.
CREATE EXTENSION citext;
CREATE FUNCTION is_filter(data bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN data::bloomfilter IS NOT NULL;
EXCEPTION WHEN invalid_binary_representation THEN
    RETURN false;
END $$;
