-- The targets of the pre-screen that are measured within the server.
SET bench.area = 'prescreen';
SET plan_cache_mode = force_generic_plan;
CALL look_up('200 partitions, generic plan, from a long PL/pgSQL loop', 'at least 5', 'parts', 'misses', 200);
RESET plan_cache_mode;
\set nested 'SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SELECT count(*) FROM outer_keys JOIN %s USING (k)'
CALL duel('nested loop of 5,000 keys over those partitions', 'no filter', 'at least 5', format(:'nested', 'parts_bf'), format(:'nested', 'parts'), rounds => 7);
CALL look_up('a million rows, no B-tree, 1,000 look-ups', 'at least 50', 'heap', 'misses', 1000, 1);
CALL look_up('one hot table, from PL/pgSQL', 'at least 2', 'hot', 'misses', 20000);
CALL look_up('the same, present keys', 'at most 1.15', 'hot', 'hits', 20000);
CALL look_up('the same, by an index-only scan', 'at most 1.15', 'hot', 'hits', 20000, columns => 'k');
CALL look_up('the same table, half of the keys absent', 'at least', 'hot', 'mixed', 20000);
SELECT each_key('(SELECT misses[:5000] FROM samples)', $$EXECUTE 'SELECT * FROM hot WHERE k = $1' USING key$$) AS replanned \gset
CALL duel('a table with no filter, planned each time', 'pre-screening off', NULL, :'replanned', unscreened(:'replanned'), 5000);
DROP TABLE parts, parts_bf, heap, heap_bf;

-- For cold.sql.
CREATE INDEX ON ten_million (k);
CREATE INDEX ON ten_million USING bloomfilter (k);
