# shellcheck shell=bash
# The live filter against a B-tree.
run keys
run index/index
rounds=15 pgbench_duel index 'pgbench inserts, 4 clients, primary key' 'no filter' "'at least 0.9'" \
	'INSERT INTO filtered VALUES (:k)' 'INSERT INTO unfiltered VALUES (:k)' \
	--client=4 --jobs=2 --protocol=prepared --transactions=500
run index/wal
run index/growth
run index/stalls
