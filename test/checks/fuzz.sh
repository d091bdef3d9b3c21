#!/usr/bin/env bash
# A short run of each fuzzer.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

open_sandbox
suite "Fuzzing" env FUZZ_LIMIT=-runs=100000 make -C "$checkout" fuzz
summarize
