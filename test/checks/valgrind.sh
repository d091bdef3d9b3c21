#!/usr/bin/env bash
# The regression tests under Valgrind, but for those with so many rows that each takes minutes there.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

open_sandbox
tests=$(chosen sql/*.sql | grep -vxE 'aggregate|index|map_candidates|map_random' | xargs)
suite "Valgrind" make -C "$checkout" valgrind TESTS="$tests"
summarize
