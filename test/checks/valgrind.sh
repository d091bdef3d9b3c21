#!/usr/bin/env bash
# The regression tests under Valgrind, but for slow ones that would take CI past its time.
# "make valgrind" runs them all, and so does the server with assertions.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

open_sandbox
slow='aggregate|hoist|index|map_candidates|map_random|prescreen_random|prescreen_traps|rates|scan_joins|scan_random|spill'
tests=$(chosen sql/*.sql | grep -vxE "$slow" | xargs)
suite "Valgrind" make -C "$checkout" valgrind TESTS="$tests"
summarize
