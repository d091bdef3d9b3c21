-- The first hits after a restart. Each side has keys of its own, so that neither reads a page for the other.
SET bench.area = 'cold';
CALL want('ours', 20, :rows);
CALL want('theirs', 20, :rows);

-- One other key loads the library and the catalogs.
SELECT count(*) FROM events WHERE id = random_id(1) UNION ALL SELECT count(*) FROM events WHERE btree_id = random_id(2) \g /dev/null
CALL duel('a hit, ' || figure(:rows) || ' rows', 'a B-tree', NULL, hits('events', 'id', 'ours'), hits('events', 'btree_id', 'theirs'), 20, rounds => 1);
