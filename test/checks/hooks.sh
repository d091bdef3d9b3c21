#!/usr/bin/env bash
# Another extension that uses the same planner hook.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

share_planner_hook() {
	local other=$PWD/test/hook/other_hook.so loading output
	compile_module test/hook/other_hook.c
	create_cluster hooked
	start_cluster
	sql -c 'CREATE EXTENSION bloomfilter; CREATE TABLE t AS SELECT 1 AS k; CREATE INDEX ON t USING bloomfilter (k)'
	for loading in "LOAD '$other'; LOAD 'bloomfilter'" "LOAD 'bloomfilter'; LOAD '$other'"; do
		output=$(sql -c "$loading" -c 'EXPLAIN ANALYZE SELECT * FROM t WHERE k = 0' 2>&1)
		grep 'the other hook ran' <<<"$output"
		grep 'Scans Skipped: 1' <<<"$output"
	done
	stop_cluster
}

need_postgres
open_sandbox
install_extension
suite "Sharing the planner hook, loaded first or last" share_planner_hook
summarize
