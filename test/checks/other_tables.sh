#!/usr/bin/env bash
# Tables of another access method than the heap.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
open_sandbox
install_extension
compile_module test/hook/other_heap.c
create_cluster other
start_cluster
suite "Tables that are not heaps" sql --set module="$PWD/test/hook/other_heap.so" --file=test/hook/other_heap.sql
summarize
