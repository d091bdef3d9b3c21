# shellcheck shell=bash
# The same queries with and without a live filter.

# Takes a kind of plan, work, goal and the key's expression.
partition_duel() {
	rounds=15 PGOPTIONS="-c plan_cache_mode=force_$1_plan" pgbench_duel prescreen "$2" 'no filter' "'at least $3'" \
		"SELECT * FROM parts_bf WHERE k = $4" "SELECT * FROM parts WHERE k = $4" --protocol=prepared --time=1
}

run keys
run prescreen/tables
partition_duel generic '200 partitions, generic plan, from a client' 5 :absent
partition_duel generic 'the same, a key that one partition holds' 4 :present
partition_duel custom 'the same, custom plan, absent keys' 1 :absent
run prescreen/prescreen
pgbench_duel prescreen 'one hot table, from a client, prepared' 'no filter' NULL \
	'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --protocol=prepared --transactions=5000
pgbench_duel prescreen 'the same, planned each time' 'no filter' NULL \
	'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --transactions=3000
stop_cluster
start_cluster --options='-c shared_buffers=32MB'
run prescreen/cold
