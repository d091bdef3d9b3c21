# shellcheck shell=bash
# Runs test suites in the sandbox and counts their results.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

passed=0
failed=0
failures=
skipped=0
skips=

# Takes what did not run, and why.
skip() {
	skipped=$((skipped + 1))
	skips+="SKIPPED: $1${built_against:+, on $built_against}"$'\n'
}

# Takes a title and a command that prints TAP or pg_regress results, or simply succeeds or fails.
suite() {
	local title=$1 log=$sandbox/suite.log started=$SECONDS status good bad reasons reason
	shift
	printf '%-58s' "$title"
	# Not "|| status=$?", which would switch off -e inside the command.
	set +e
	(
		set -e
		"$@"
	) >"$log" 2>&1
	status=$?
	set -e
	good=$(grep -E '^ok |\.\.\. ok ' "$log" | grep -vci '# skip') || true
	bad=$(grep -cE '^not ok |\.\.\. FAILED' "$log") || true
	mapfile -t reasons < <(sed -En 's/^(ok .*|1\.\.0 )# skip *//Ip' "$log")
	if [ "$status" = 0 ] && [ "$bad" = 0 ]; then
		passed=$((passed + (good + ${#reasons[@]} > 0 ? good : 1)))
		echo "ok, $((SECONDS - started)) s"
		for reason in "${reasons[@]}"; do
			skip "$title: $reason"
		done
	else
		passed=$((passed + good))
		failed=$((failed + (bad > 0 ? bad : 1)))
		echo FAILED
		grep -vE '^ok |\.\.\. ok ' "$log" | tail -n 60 || true
		failures+="FAILED: $title${built_against:+, on $built_against}"$'\n'
		failures+=$(grep -m 3 -E '^not ok |\.\.\. FAILED|^# died: ' "$log" || tail -n 3 "$log")$'\n'
		head -n 100 regression.diffs output_iso/regression.diffs 2>/dev/null || true
		keep_logs results output_iso regression.diffs tmp_check/log "$sandbox"/*/server.log
	fi
}

# Names the skips and failures again, as the end of a long run is often all that is seen of it.
summarize() {
	printf '%s' "$skips" | uniq
	echo "$failures$passed passed, $failed failed, $skipped skipped"
	[ "$failed" = 0 ]
}

# Takes a program's source, then the compiler and its options.
compile_with_core() {
	local source=$1
	shift
	quietly as_user "$@" -O2 -ftree-vectorize -ffp-contract=off -Isrc -o "${source%.c}" "$source" src/core/*.c -lm
}

# Takes a title, REGRESS or ISOLATION, and the names of such tests. A cluster must be running.
run_pg_regress() {
	[ $# -gt 2 ] || return 0
	suite "$1" as_user make installcheck PG_CONFIG="$PG_CONFIG" REGRESS= ISOLATION= "$2=${*:3}"
}

# Takes a pattern of files. Prints the names of those that TEST asks for, or of all without it.
chosen() {
	local file name
	for file; do
		name=$(basename "${file%.*}")
		[[ -n ${TEST:-} && " $TEST " != *" $name "* ]] || echo "$name"
	done
}

# Runs the regression and isolation tests in the cluster that is running.
run_sql_tests() {
	local names
	mapfile -t names < <(chosen sql/*.sql)
	run_pg_regress "Regression tests" REGRESS "${names[@]}"
	mapfile -t names < <(chosen test/isolation/specs/*.spec)
	run_pg_regress "Isolation tests" ISOLATION "${names[@]}"
}

run_installcheck() {
	[ -n "$(chosen sql/*.sql test/isolation/specs/*.spec)" ] || return 0
	create_cluster "regress$RANDOM" 'max_prepared_transactions = 10'
	start_cluster
	run_sql_tests
	stop_cluster
}

# Takes the names of tests. PERL5LIB can lend another installation's modules to a server without.
run_tap() {
	local name tools
	tools=$(dirname "$("$PG_CONFIG" --pgxs)")/../test
	if ! perl -I"$tools/perl" -MIPC::Run -e 'exit !grep { -f "$_/PostgreSQL/Test/Cluster.pm" } @INC'; then
		[ -z "${CI:-}" ] || die "the TAP tests need IPC::Run and PostgreSQL's Perl test modules"
		for name; do
			skip "TAP: $name: it needs IPC::Run and PostgreSQL's Perl test modules"
		done
		return
	fi
	for name; do
		! grep -q damaged_values "test/tap/$name.pl" || compile_with_core test/unit/damaged_values.c cc
		as_user rm -rf tmp_check
		suite "TAP: $name" as_user env -u PGUSER -u PGDATA -u PGHOST TESTDIR="$PWD" PG_REGRESS="$tools/regress/pg_regress" \
			TESTDATADIR="$PWD/tmp_check" TESTLOGDIR="$PWD/tmp_check/log" TMPDIR="$sandbox" \
			perl -I"$tools/perl" -Itest/tap "test/tap/$name.pl"
	done
}
