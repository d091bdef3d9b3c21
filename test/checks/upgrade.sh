#!/usr/bin/env bash
# pg_upgrade across major versions.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

upgrade_and_check() {
	local old_bindir=$1
	create_cluster new
	as_user pg_checksums --disable
	as_user pg_upgrade --old-bindir="$old_bindir" --old-datadir="$sandbox/old" --new-datadir="$PGDATA" --socketdir="$sandbox" --no-sync
	start_cluster
	for script in test/upgrade/*after.sql; do
		sql --file="$script"
	done
}

# Both servers come from one source: pg_upgrade cannot read a minor release made after its own.
need_postgres
open_sandbox
use_server 15
old_bindir=$bindir
create_cluster old
start_cluster
sql -c 'CREATE EXTENSION bloomfilter'
for script in test/upgrade/*before.sql; do
	quietly sql --file="$script"
done
stop_cluster
use_server 18
suite "pg_upgrade from 15 to 18" upgrade_and_check "$old_bindir"
summarize
