#!/usr/bin/env bash
# make test: everything that needs only PostgreSQL, a compiler and Perl.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
need_packages perl libipc-run-perl
open_sandbox
install_extension
compile_with_core test/unit/damaged_values.c cc

for source in test/unit/*_test.c; do
	compile_with_core "$source" cc
	suite "Unit tests: $(basename "$source" _test.c)" "${source%.c}"
done
run_installcheck
mapfile -t tap_tests < <(basename -s .pl test/tap/*.pl)
run_tap "${tap_tests[@]}"
summarize
