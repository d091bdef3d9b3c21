-- Sentences of 24 made-up words, drawn by Zipf's law from 20,000.
SET bench.area = 'prose';
SELECT setseed(0.5) \gset

CREATE FUNCTION word(rank int) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(substr('tnshrdlcmwfgypbv', 1 + least(number(rank, i, 16), number(rank, 20 + i, 16))::int, 1) ||
                      substr('eaoiu', 1 + number(rank, 10 + i, 5)::int, 1), '' ORDER BY i)
    FROM generate_series(1, 1 + log(5, rank)::int) i
$$;
CREATE TABLE ours WITH (autovacuum_enabled = off) AS
WITH words AS (SELECT rank, word(rank) FROM generate_series(1, 20000) rank),
     drawn AS MATERIALIZED (SELECT i, floor(20000 ^ random())::int AS rank FROM generate_series(0, :rows / 10 * 24 - 1) i)
SELECT i / 24 AS n, string_agg(word, ' ' ORDER BY i) AS message FROM drawn JOIN words USING (rank) GROUP BY 1;
CREATE TABLE theirs WITH (autovacuum_enabled = off) AS TABLE ours;
VACUUM ANALYZE ours, theirs;

CALL compare_indexes(NULL, NULL);
SELECT array_agg(word(15000 + k)) AS rare, array_agg(word(100 + k)) AS common,
       array_agg((SELECT substring(message FROM '^(?:\w+ ){3}\w+') FROM ours WHERE n = k)) AS phrases FROM generate_series(1, 10) k \gset
CALL compare_searches('a rare word', NULL, 'LIKE', :'rare');
CALL compare_searches('a common word', NULL, 'LIKE', :'common');
CALL compare_searches('a phrase of four words', NULL, 'LIKE', :'phrases');
