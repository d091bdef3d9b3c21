-- With shared_buffers at a quarter of the B-tree.
SET bench.area = 'lookups';
CALL duel('a hit, any row, `shared_buffers` of 16 MB', 'a B-tree', NULL,
          hits('events', 'id', 'many'), hits('events', 'btree_id', 'many'), 20000, rounds => 9);
