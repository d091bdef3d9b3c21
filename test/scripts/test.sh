#!/usr/bin/env bash
# make test [TEST=names]: everything that needs only PostgreSQL, a compiler and Perl, or the named tests.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

for name in ${TEST:-}; do
	[ -n "$(TEST=$name chosen test/unit/*_test.c sql/*.sql test/isolation/specs/*.spec test/tap/*.pl)" ] ||
		die "there is no test \"$name\": name a file of sql, test/isolation/specs, test/tap or test/unit, without its ending"
done
need_postgres
need_packages perl libipc-run-perl locales
open_sandbox
install_extension

for name in $(chosen test/unit/*_test.c); do
	compile_with_core "test/unit/$name.c" cc
	suite "Unit tests: $name" "test/unit/$name"
done
run_installcheck
mapfile -t tap_tests < <(chosen test/tap/*.pl)
run_tap "${tap_tests[@]}"
summarize
