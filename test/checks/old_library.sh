#!/usr/bin/env bash
# A connection that still has the library of 1.1, while the files and the catalog move on.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

release=c7660da

install_release() {
	mkdir "$sandbox/release"
	git -C "$checkout" archive "$release" Makefile bloomfilter.control sql src | tar -x -C "$sandbox/release"
	give_to_user "$sandbox/release"
	copy_server
	quietly as_user make -C "$sandbox/release" -j"$(nproc)" install PG_CONFIG="$PG_CONFIG" DESTDIR="$sandbox/server"
}

need_postgres
need_packages git
open_sandbox
if git -C "$checkout" cat-file -e "$release" 2>/dev/null; then
	install_extension
	install_release
	create_cluster old 'autovacuum = off'
	start_cluster
	suite "A connection with the library of 1.1" sql --file=test/upgrade/old_library.sql \
		--set install="make --silent install PG_CONFIG=$PG_CONFIG DESTDIR=$sandbox/server"
else
	skip "the library of 1.1: this checkout lacks its commit"
fi
summarize
