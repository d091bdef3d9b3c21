#!/usr/bin/env bash
# make test: everything that needs only PostgreSQL, a compiler and Perl.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
need_packages perl libipc-run-perl
open_sandbox
install_extension
compile_with_core test/unit/core_test.c cc
compile_with_core test/unit/damaged_values.c cc

suite "Unit and property tests of the core" test/unit/core_test
run_installcheck
mapfile -t tap_tests < <(basename -s .pl test/tap/*.pl)
run_tap "${tap_tests[@]}"
summarize
