#!/usr/bin/env bash
# make demo: the extension at work in a throw-away cluster.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

need_postgres
open_sandbox
install_extension
create_cluster demo
start_cluster
run_demo
