#!/usr/bin/env bash
# make bench [GROUP=name]: runs test/bench/<group>/run.sh, and rewrites the tables of docs/benchmarks/<group>.md.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

run() {
	echo "== $1"
	sql -At --set clock="$PWD/test/bench/nanoseconds.so" "${@:2}" <"test/bench/$1.sql"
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

# Puts each <name>.md here between the marks <!-- name --> and <!-- /name --> of a page.
publish() {
	sql -At <<<"SELECT format('SELECT target_table(%L) \\g %s.md', area, area) FROM targets GROUP BY area" | sql -At
	printf '%s, %s cores, %s GB; %s; %s; %s.\n' "$(lscpu | sed -n 's/^Model name: *//p')" "$(nproc)" \
		"$(awk '/MemTotal/ { printf "%.0f", $2 / 2^20 }' /proc/meminfo)" "$("$PG_CONFIG" --version)" \
		"$(cc --version | head -n 1)" "$(date +%F)" >machine.md
	perl -0777 -i -pe 's{(<!-- (\w+) -->\n)(.*?)(<!-- /\2 -->)}{$1 . (-f "$2.md" ? `cat $2.md` : $3) . $4}gse' "$checkout/$1"
	echo "Wrote $1."
}

# Each group has a new cluster, with every setting at its default.
measure_group() {
	[ -f "test/bench/$1/run.sh" ] || die "there is no group \"$1\"; the groups are: ${groups[*]}"
	create_cluster "$1" 'fsync = on' 'client_min_messages = warning'
	start_cluster
	run setup
	# shellcheck source=/dev/null
	. "test/bench/$1/run.sh"
	publish "docs/benchmarks/$1.md"
	stop_cluster
	rm -rf "$PGDATA"
}

need_postgres
open_sandbox
install_extension
compile_module test/bench/nanoseconds.c
mapfile -t groups < <(dirname test/bench/*/run.sh | xargs -n 1 basename)
for group in ${GROUP:-${groups[*]}}; do
	measure_group "$group"
done
