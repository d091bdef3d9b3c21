#!/usr/bin/env bash
# The regression tests under Valgrind.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

open_sandbox
suite "Valgrind" make -C "$checkout" valgrind
summarize
