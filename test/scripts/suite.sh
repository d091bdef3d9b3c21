# shellcheck shell=bash
# Runs test suites in the sandbox and counts their results.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

passed=0
failed=0
failures=
skipped=

# Takes a title and a command that prints TAP or pg_regress results, or simply succeeds or fails.
suite() {
	local title=$1 log=$sandbox/suite.log started=$SECONDS status good bad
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
	if [ "$status" = 0 ] && [ "$bad" = 0 ]; then
		passed=$((passed + (good > 0 ? good : 1)))
		echo "ok, $((SECONDS - started)) s"
		grep -i '^ok .*# skip' "$log" | sed 's/.*# /  /' | uniq || true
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

# Names the failures again, as the end of a long run is often all that is seen of it.
summarize() {
	echo "$failures$passed passed, $failed failed${skipped:+, but $skipped}"
	[ "$failed" = 0 ]
}

# Takes a program's source, then the compiler and its options.
compile_with_core() {
	local source=$1
	shift
	quietly as_user "$@" -O2 -ftree-vectorize -ffp-contract=off -Isrc -o "${source%.c}" "$source" src/core/*.c -lm
}

run_installcheck() {
	create_cluster "regress$RANDOM"
	start_cluster
	suite "Regression tests" as_user make installcheck PG_CONFIG="$PG_CONFIG" ISOLATION=
	suite "Isolation tests" as_user make installcheck PG_CONFIG="$PG_CONFIG" REGRESS=
	stop_cluster
}

# Takes the names of tests. PERL5LIB can lend another installation's modules to a server without.
run_tap() {
	local name tools
	tools=$(dirname "$("$PG_CONFIG" --pgxs)")/../test
	if ! perl -I"$tools/perl" -MIPC::Run -e 'exit !grep { -f "$_/PostgreSQL/Test/Cluster.pm" } @INC'; then
		skipped="NO CRASH TEST RAN: the TAP tests need IPC::Run and PostgreSQL's Perl test modules"
		[ -z "${CI:-}" ] || die "$skipped"
		return
	fi
	for name; do
		as_user rm -rf tmp_check
		suite "TAP: $name" as_user env -u PGUSER -u PGDATA -u PGHOST TESTDIR="$PWD" PG_REGRESS="$tools/regress/pg_regress" \
			TESTDATADIR="$PWD/tmp_check" TESTLOGDIR="$PWD/tmp_check/log" TMPDIR="$sandbox" \
			perl -I"$tools/perl" -Itest/tap "test/tap/$name.pl"
	done
}
