\set ECHO none
\i test/helpers.sql
\set ECHO all
-- Values that every later release must read, and must write again from the same calls.
CREATE EXTENSION citext;
CREATE TEMP TABLE golden (key_bytes text, stored text, filter_sql text, key_sql text);
\copy golden FROM 'test/data/golden.tsv' (FORMAT csv, DELIMITER E'\t', HEADER)

SELECT key_type, count(DISTINCT kind) AS kinds,
       string_agg(DISTINCT pg_temp.try(format('SELECT bf_contains(%L, %s)', f, key_sql)), ',') AS has_key,
       string_agg(DISTINCT pg_temp.try(format(CASE kind WHEN 'static' THEN 'SELECT %1$s = %3$L' ELSE 'SELECT bf_add(%s, %s) = %L' END,
                                              filter_sql, key_sql, f)), ',') AS same_bytes
FROM golden, CAST(decode(stored, 'hex') AS bloomfilter) f, bf_info(f)
GROUP BY 1 ORDER BY 1;
DROP EXTENSION citext;
