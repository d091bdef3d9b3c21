#!/usr/bin/env bash
# make valgrind [TESTS=names]: the regression tests with the server under Valgrind.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

need_postgres
need_packages valgrind
open_sandbox
install_extension COPT=-DUSE_VALGRIND
create_cluster checked 'jit = off' 'autovacuum = off'

cat >"$sandbox/postgres" <<SCRIPT
#!/bin/sh
exec valgrind --quiet --suppressions=$PWD/test/valgrind.supp --log-file=$sandbox/valgrind.%p $bindir/postgres "\$@"
SCRIPT
chmod +x "$sandbox/postgres"
start_cluster -p "$sandbox/postgres"
as_user env RANDOM_QUERIES=150 make --silent installcheck PG_CONFIG="$PG_CONFIG" ISOLATION= ${TESTS:+"REGRESS=$TESTS"} ||
	die "$(cat regression.diffs "$sandbox"/valgrind.*)"
stop_cluster

reports=$(cat "$sandbox"/valgrind.*)
[ -z "$reports" ] || die "$reports"
echo "Valgrind found no errors."
