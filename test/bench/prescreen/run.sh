# shellcheck shell=bash
# The same queries with and without a live filter.

# Takes a kind of plan, the words for a key, and its expression.
partition_duel() {
	rounds=5 PGOPTIONS="-c plan_cache_mode=force_$1_plan" pgbench_duel partitions "$1 plan, $2" 'no filter' "'at least'" \
		"SELECT * FROM parts_bf WHERE k = $3" "SELECT * FROM parts WHERE k = $3" --protocol=prepared --time=1
}

run prescreen/large
run keys
run prescreen/tables
for plan in generic custom; do
	partition_duel $plan 'absent key' :absent
	partition_duel $plan 'a key that one partition holds' :present
	partition_duel $plan 'a key that every partition holds' ':present * 0'
done
run prescreen/prescreen
rounds=15 pgbench_duel prescreen 'absent keys from a client, prepared' 'no filter' NULL \
	'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --protocol=prepared --transactions=3000
rounds=15 pgbench_duel prescreen 'the same, planned each time' 'no filter' NULL \
	'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --transactions=2000
stop_cluster
start_cluster --options='-c shared_buffers=32MB'
run prescreen/cold
