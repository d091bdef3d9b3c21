#!/usr/bin/env bash
# make bench: measures everything, then rewrites the tables and charts of docs/benchmarks.md.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

run() {
	echo "== $1"
	sql --set clock="$PWD/test/bench/nanoseconds.so" "${@:2}" <"test/bench/$1.sql"
}

# Microseconds for each transaction of a script, given pgbench's options.
pgbench_cost() {
	printf '%s\n' '\set k random(1, 4000000000000000000)' \
		'\set present 2 * random(1, 1000000)' '\set absent :present + 1' "$1" >pgbench.sql
	as_user pgbench --no-vacuum --file=pgbench.sql "${@:2}" | awk '/^tps/ { print 1e6 / $3 }'
}

# Takes area, work, baseline, goal, our statement, their statement, and pgbench's options.
pgbench_duel() {
	local ours=() theirs=()
	for _ in $(seq "${rounds:-101}"); do
		ours+=("$(pgbench_cost "$5" "${@:7}")")
		theirs+=("$(pgbench_cost "$6" "${@:7}")")
	done
	local IFS=,
	sql -c "SET bench.area = '$1'" -c "CALL record_median('$2', '$3', $4, 'µs', '{${ours[*]}}', '{${theirs[*]}}')"
}

# Takes a kind of plan, work, goal and the key's expression.
partition_duel() {
	rounds=15 PGOPTIONS="-c plan_cache_mode=force_$1_plan" pgbench_duel prescreen "$2" 'no filter' "'at least $3'" \
		"SELECT * FROM parts_bf WHERE k = $4" "SELECT * FROM parts WHERE k = $4" --protocol=prepared --time=1
}

measure_kernels() {
	echo "== kernels"
	as_user cc -O2 -ftree-vectorize -Isrc -o test/bench/kernels test/bench/kernels.c src/core/*.c -lm -lbloom
	test/bench/kernels >kernels.csv
	java -cp /usr/share/java/guava.jar test/bench/GuavaKernels.java >>kernels.csv
}

measure_in_sql() {
	run setup
	run type
	run kinds
	run words
	run index
	pgbench_duel index 'pgbench inserts, 4 clients, primary key' 'no filter' "'at least 0.9'" \
		'INSERT INTO filtered VALUES (:k)' 'INSERT INTO unfiltered VALUES (:k)' \
		--client=4 --jobs=2 --protocol=prepared --transactions=2500
	run prescreen_tables
	partition_duel generic '200 partitions, generic plan, from a client' 5 :absent
	partition_duel generic 'the same, a key that one partition holds' 4 :present
	partition_duel custom 'the same, custom plan, absent keys' 1 :absent
	run prescreen
	pgbench_duel prescreen 'one hot table, from a client, prepared' 'no filter' NULL \
		'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --protocol=prepared --transactions=5000
	pgbench_duel prescreen 'the same, planned each time' 'no filter' NULL \
		'SELECT * FROM hot_bf WHERE k = :k' 'SELECT * FROM hot WHERE k = :k' --transactions=3000
	stop_cluster
	start_cluster --options='-c shared_buffers=32MB'
	run cold
	stop_cluster
	start_cluster
	run rivals
	run growth
	for keys in 1000000 10000000 100000000; do
		run scale --set keys=$keys
	done
}

write_report() {
	run report
	gnuplot test/bench/charts.gnuplot
	cp size.svg latency.svg rate.svg "$checkout/docs/charts"
	printf '%s, %s cores, %s GB; %s; %s; %s.\n' "$(lscpu | sed -n 's/^Model name: *//p')" "$(nproc)" \
		"$(awk '/MemTotal/ { printf "%.0f", $2 / 2^20 }' /proc/meminfo)" "$("$PG_CONFIG" --version)" \
		"$(cc --version | head -n 1)" "$(date +%F)" >machine.md
	perl -0777 -i -pe 's{(<!-- (\w+) -->\n).*?(<!-- /\2 -->)}{$1 . `cat $2.md` . $3}gse' "$checkout/docs/benchmarks.md"
	echo "Wrote docs/benchmarks.md and docs/charts/."
}

need_postgres
need_packages libbloom-dev default-jdk-headless libguava-java gnuplot-nox wamerican-huge wspanish
open_sandbox
install_extension
compile_module test/bench/nanoseconds.c
create_cluster bench 'shared_buffers = 2GB' 'work_mem = 64MB' 'max_wal_size = 8GB' 'checkpoint_timeout = 1h' \
	'jit = off' 'autovacuum = off' 'max_parallel_workers_per_gather = 0' 'max_parallel_maintenance_workers = 0' \
	'client_min_messages = warning'
start_cluster
measure_kernels
measure_in_sql
write_report
