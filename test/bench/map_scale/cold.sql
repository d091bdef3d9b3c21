-- The first hits after a restart. Each side has keys of its own, so that neither reads a page for the other.
SET bench.area = 'cold';
CALL want('ours', 20, :rows);
CALL want('theirs', 20, :rows);
CALL duel('a hit, ' || figure(:rows) || ' rows', 'a B-tree', NULL, hits('events', 'id', 'ours'), hits('events', 'btree_id', 'theirs'), 20, rounds => 1);
