#!/usr/bin/env bash
# Another extension that uses the same planner and executor hooks.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

# Takes the statements that load both libraries, a query, and what its plan must show.
both_run() {
	local output hook
	output=$(sql -c "$1" -c 'SET bloomfilter.enable_join_filter = on' -c "EXPLAIN ANALYZE $2" 2>&1)
	for hook in set_rel_pathlist create_upper_paths planner ExecutorStart; do
		grep "the other ${hook}_hook ran" <<<"$output"
	done
	grep "$3" <<<"$output"
}

share_hooks() {
	local other=$PWD/test/hook/other_hook.so loading
	compile_module test/hook/other_hook.c
	create_cluster hooked
	start_cluster
	sql -c 'CREATE EXTENSION bloomfilter; CREATE TABLE t AS SELECT 1 AS k; CREATE INDEX ON t USING bloomfilter (k);
		CREATE TABLE fact AS SELECT generate_series(1, 2000) AS k; CREATE TABLE filters AS SELECT bf_agg(k) AS f FROM t; ANALYZE'
	for loading in "LOAD '$other'; LOAD 'bloomfilter'" "LOAD 'bloomfilter'; LOAD '$other'"; do
		both_run "$loading" 'SELECT * FROM t WHERE k = 0' 'Scans Skipped: 1'
		both_run "$loading" 'SELECT * FROM filters JOIN fact ON f @> k' 'Rows Removed by Bloom Filter: 19'
		both_run "$loading; SET enable_nestloop = off" 'SELECT * FROM fact JOIN t USING (k)' 'Rows Removed by Bloom Filter: 19'
	done
	stop_cluster
}

need_postgres
open_sandbox
install_extension
suite "Sharing the hooks, loaded first or last" share_hooks
summarize
