-- The same tables and statements for this library and that of release 1.1.
CREATE TABLE mapped WITH (autovacuum_enabled = off) AS SELECT present(i) AS k, repeat('x', 77) AS pad FROM generate_series(1, 500000) i;
CREATE TABLE filtered WITH (autovacuum_enabled = off) AS TABLE mapped;
CREATE INDEX ON mapped USING bloommap (k);
CREATE INDEX filtered_bf ON filtered USING bloomfilter (k);
VACUUM ANALYZE mapped, filtered;
CREATE SEQUENCE next_key START 500001 CACHE 1000;

-- Each statement does 20,000 of its kind. Look-ups come first, while both indexes have one layer.
CREATE TABLE work (n serial, name text, statement text);
INSERT INTO work (name, statement) VALUES
    ('`bloommap`, a hit', each_key('ARRAY(SELECT present(25 * i) FROM generate_series(1, 20000) i)', 'PERFORM pad FROM mapped WHERE k = key')),
    ('`bloommap`, a miss', each_key('ARRAY(SELECT absent(i) FROM generate_series(1, 20000) i)', 'PERFORM pad FROM mapped WHERE k = key')),
    ('live filter, a probe', $$SELECT count(*) FROM generate_series(1, 20000) i WHERE bf_index_contains('filtered_bf', absent(i))$$),
    ('`bloommap`, an inserted row', $$INSERT INTO mapped SELECT present(nextval('next_key')), repeat('x', 77) FROM generate_series(1, 20000)$$),
    ('live filter, an inserted row', $$INSERT INTO filtered SELECT present(nextval('next_key')), repeat('x', 77) FROM generate_series(1, 20000)$$);

-- A first run loads the library and the caches of the new connection.
CREATE FUNCTION microseconds(n int) RETURNS float8 LANGUAGE sql AS $$
    SELECT milliseconds(replace(statement, '20000', '10')) FROM work WHERE n = $1;
    SELECT milliseconds(statement) / 20 FROM work WHERE n = $1;
$$;
