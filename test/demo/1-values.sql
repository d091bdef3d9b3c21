-- Screens a million candidates against a million e-mail addresses.
\echo '== A filter value'
\echo Loading a million addresses, and a million candidates of which 1% are taken
CREATE TABLE users AS SELECT left(md5(i::text), 12) || '@example.com' AS email FROM generate_series(1, 1000000) i;
CREATE TABLE candidates AS SELECT left(md5(i::text), 12) || '@example.com' AS email FROM generate_series(990001, 1990000) i;
ALTER TABLE users ADD PRIMARY KEY (email);
CREATE TABLE filters (f bloomfilter);
VACUUM ANALYZE users, candidates, filters;

\set build 'INSERT INTO filters SELECT bf_agg(email) FROM users'
\set exact 'SELECT count(*) FROM candidates c WHERE EXISTS (SELECT FROM users WHERE email = c.email)'
\set screen 'bf_contains((SELECT f FROM filters), email)'
\echo
\echo ' ' :build;
\echo ' ' :exact
\echo '    AND' :screen;
\echo

SELECT ms AS build_ms FROM timed(:'build' || ' RETURNING 1') \gset
SELECT result AS taken, ms AS exact_ms FROM timed(:'exact') \gset
SELECT result AS found, ms AS screened_ms FROM timed(:'exact' || ' AND ' || :'screen') \gset
SELECT count(*) AS passed FROM candidates WHERE :screen \gset

\pset format unaligned
\pset tuples_only on
SELECT format('%-34s %s', label, figure) FROM (VALUES
    ('Size of the filter', (SELECT round(length(f::bytea) / 1e6, 2) || ' MB' FROM filters)),
    ('Size of the B-tree', round(pg_relation_size('users_pkey') / 1e6, 2) || ' MB'),
    ('False positives, planned for 1%', round(100.0 * (:passed - :taken) / (1000000 - :taken), 2) || '%'),
    ('Look-ups avoided', to_char(1000000 - :passed, 'FM999,999') || ' of 1,000,000'),
    ('Taken addresses found', format('%s with the filter, %s without', :found, :taken)),
    ('Building and storing the filter', :build_ms || ' ms'),
    ('Checking with the filter', :screened_ms || ' ms'),
    ('Checking without it', :exact_ms || ' ms')) v(label, figure);

CREATE PROCEDURE sign_up(address text) LANGUAGE sql AS $$
    INSERT INTO users VALUES (address);
    UPDATE filters SET f = bf_add(f, address);
$$;
\echo
\set ECHO queries
SELECT bf_contains(f, 'ann@example.com') FROM filters;
CALL sign_up('ann@example.com');
SELECT bf_contains(f, 'ann@example.com') FROM filters;
