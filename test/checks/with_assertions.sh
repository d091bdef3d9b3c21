#!/usr/bin/env bash
# The regression and isolation tests on a server built with --enable-cassert, whose standby
# compares each page that it replays with the primary's.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

# apt is given lists of its own, so the system's package sources stay as they are.
fetch_server_source() {
	local package=postgresql-$1 release
	local apt=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User="$(id -un)")

	mkdir -p lists/partial archives/partial
	# shellcheck disable=SC2016 # apt fills these in
	apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' "Origin: $(lsb_release -is)" |
		sort -u >sources.list
	quietly apt-get "${apt[@]}" update
	# A mirror can list a release whose files it does not have.
	for release in $(apt-cache "${apt[@]}" showsrc "$package" | sed -n 's/^Version: //p' | sort -rV); do
		apt-get "${apt[@]}" source --download-only "$package=$release" 2>/dev/null || continue
		tar -xf "${package}_${release%%-*}".orig.tar.* --strip-components=1
		return
	done
	die "no source of $package can be had"
}

build_server() {
	mkdir "$sandbox/cassert-source"
	cd "$sandbox/cassert-source"
	fetch_server_source "$(server_version)"
	quietly ./configure --prefix="$sandbox/cassert" --enable-cassert --with-icu --without-readline --without-zlib CFLAGS=-Og
	quietly make -j"$(nproc)" install
	for module in btree_gin citext pg_trgm; do
		quietly make -C "contrib/$module" install
	done
	cd "$sandbox/source"
}

start_standby() {
	quietly as_user pg_basebackup --pgdata="$standby" --write-recovery-conf --checkpoint=fast --no-sync
	# The primary's socket lies in its data directory, so the copy has its lock file.
	rm "$standby"/.s.PGSQL.*.lock "$standby/server.log"
	echo "unix_socket_directories = '$standby'" >>"$standby/postgresql.conf"
	PGDATA=$standby start_cluster
}

# A page that differs stops the standby, and then it cannot be asked.
standby_catches_up() {
	local end
	end=$(sql -Atc 'SELECT pg_current_wal_flush_lsn()')
	while [ "$(sql --host="$standby" -Atc "SELECT pg_last_wal_replay_lsn() >= '$end'")" = f ]; do
		sleep 0.2
	done
	sql --host="$standby" -c 'SELECT' || die "$(tail "$standby/server.log")"
}

need_postgres
need_packages bison flex bzip2 libicu-dev pkg-config lsb-release
open_sandbox
build_server
PG_CONFIG=$sandbox/cassert/bin/pg_config
install_extension COPT="-Werror -O2"

standby=$sandbox/standby
create_cluster checked 'max_prepared_transactions = 10' 'wal_consistency_checking = generic' 'wal_keep_size = 100GB'
start_cluster
start_standby
run_sql_tests
suite "The standby replays the same pages" standby_catches_up
summarize
