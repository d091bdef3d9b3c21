# shellcheck shell=bash
# Filtered scans against a bare scan, and joins with a filter against the same without.

# Takes the setting of join filters. Prints the milliseconds of one join that reads from the disk.
cold_join() {
	stop_cluster
	sync
	find "$PGDATA/base" -type f -size +1M -exec dd if={} iflag=nocache count=0 status=none ';'
	start_cluster
	sql -At -c "LOAD 'bloomfilter'" -c "SELECT milliseconds(joined($1, 0, 'SELECT sum(amount) FROM fact JOIN small USING (a) WHERE percent < 10'))"
}

cold_duel() {
	local ours=() theirs=()
	for _ in 1 2 3; do
		ours+=("$(cold_join true)")
		theirs+=("$(cold_join false)")
	done
	local IFS=,
	sql -c "SET bench.area = 'joins'" \
		-c "CALL record_median('small dimension, 10%, no page in memory', 'no filter', NULL, 'ms', '{${ours[*]}}', '{${theirs[*]}}')"
}

run scan/tables
run scan/filtered
run scan/joins
cold_duel
