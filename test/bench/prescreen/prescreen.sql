-- Short look-ups, measured within the server.
SET bench.area = 'partitions';
SET plan_cache_mode = force_generic_plan;
CALL look_up('generic plan, absent keys, from a long PL/pgSQL loop', 'at least 5', 'parts', 'misses', 200, 9);
RESET plan_cache_mode;
\set nested 'SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SELECT count(*) FROM outer_keys JOIN %s USING (k)'
CALL duel('nested loop of 5,000 absent keys', 'no filter', 'at least 5', format(:'nested', 'parts_bf'), format(:'nested', 'parts'), rounds => 5);

SET bench.area = 'prescreen';
CALL look_up('absent keys, from PL/pgSQL', 'at least 2', 'hot', 'misses', 20000);
CALL look_up('present keys', 'at most 1.35', 'hot', 'hits', 20000);
CALL look_up('the same, by an index-only scan', 'at most 1.35', 'hot', 'hits', 20000, columns => 'k');
CALL look_up('half of the keys absent', 'at least', 'hot', 'mixed', 20000);
SELECT each_key('(SELECT misses[:5000] FROM samples)', $$EXECUTE 'SELECT * FROM hot WHERE k = $1' USING key$$) AS replanned \gset
CALL duel('a table with no filter, planned each time', 'prescreen off', NULL, :'replanned', unscreened(:'replanned'), 5000);
DROP TABLE parts, parts_bf;

-- For cold.sql.
CREATE INDEX ON ten_million (k);
CREATE INDEX ON ten_million USING bloomfilter (k);
