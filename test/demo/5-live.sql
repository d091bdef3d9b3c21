-- A look-up of an absent key in a column that has no other index.
\echo
\echo '== The live filter'
\set lookup 'SELECT count(*) FROM candidates WHERE email = ''ann@example.com'''
SELECT ms AS scan_ms FROM timed(:'lookup') \gset
CREATE INDEX candidates_bf ON candidates USING bloomfilter (email);
SELECT ms AS filtered_ms FROM timed(:'lookup') \gset

\echo
\echo '  CREATE INDEX ON candidates USING bloomfilter (email);'
\echo ' ' :lookup;
\echo
\pset format unaligned
\pset tuples_only on
SELECT format('%-34s %s', label, figure) FROM (VALUES
    ('Size of the index', round(pg_relation_size('candidates_bf') / 1e6, 2) || ' MB'),
    ('An absent key, with it', :filtered_ms || ' ms'),
    ('Without it', :scan_ms || ' ms')) v(label, figure);
