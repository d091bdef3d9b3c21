#!/usr/bin/env bash
# HypoPG's indexes exist only in the planner, so a screened scan must not look them up.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

explain_hypothetical() {
	local scans columns plan
	create_cluster hypothetical
	start_cluster
	sql -c 'CREATE EXTENSION bloomfilter; CREATE EXTENSION hypopg' \
		-c 'CREATE TABLE t AS SELECT 2 * i AS k, i AS j FROM generate_series(1, 10000) i' \
		-c 'CREATE INDEX ON t USING bloomfilter (k)' -c 'VACUUM ANALYZE t'
	local index="SELECT hypopg_create_index('CREATE INDEX ON t (k)')"

	while read -r scans columns plan; do
		# Any cost is then high enough for the filter to be asked before the plan starts.
		sql -c "$index" -c "SET enable_indexscan = $scans; SET jit_above_cost = 0" \
			-c "EXPLAIN SELECT $columns FROM t WHERE k = 1" | grep -A 4 'Bloom Prescreen' | grep "$plan \"\?<[0-9]*>btree"
	done <<-END
		on j Index Scan using
		on k Index Only Scan using
		off j Bitmap Index Scan on
	END

	# A plan that runs has no hypothetical index.
	sql -c "$index" -c 'EXPLAIN ANALYZE SELECT j FROM t WHERE k = 1' | grep 'Scans Skipped: 1'
	stop_cluster
}

need_postgres
need_packages "postgresql-$(server_version)-hypopg"
open_sandbox
install_extension
suite "EXPLAIN with a hypothetical index" explain_hypothetical
summarize
