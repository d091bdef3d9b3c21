#!/usr/bin/env bash
# make test-all: the checks that need more than make test does.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

# Continues with conda-forge's build of the given major version, or else with the system's server.
use_server() {
	PATH=$system_path
	PG_CONFIG=$system_config
	if [ $# -gt 0 ]; then
		[ -d "$sandbox/pg$1" ] || need_conda "pg$1" "postgresql=$1" gcc_linux-64 sysroot_linux-64=2.17 xxhash
		PG_CONFIG=$sandbox/pg$1/bin/pg_config
	fi
	install_extension COPT=-Werror
}

test_other_versions() {
	local version
	for version in 14 15 16 17 18; do
		[ "$version" != "$system_version" ] || continue
		use_server "$version"
		run_installcheck
		run_tap replay growth workload loading
	done
}

upgrade_and_check() {
	local old_bindir=$1
	create_cluster new
	as_user pg_checksums --disable
	as_user pg_upgrade --old-bindir="$old_bindir" --old-datadir="$sandbox/old" --new-datadir="$PGDATA" --socketdir="$sandbox" --no-sync
	start_cluster
	sql --file=test/upgrade/after.sql
}

# Both servers come from one source: pg_upgrade cannot read a minor release made after its own.
test_upgrade() {
	local old_bindir
	use_server 15
	old_bindir=$bindir
	create_cluster old
	start_cluster
	sql --file=test/upgrade/before.sql
	stop_cluster
	use_server 18
	suite "pg_upgrade from 15 to 18" upgrade_and_check "$old_bindir"
}

test_other_processors() {
	local machine
	for machine in aarch64 s390x; do
		# xxHash is used as a header, so the host's copy serves.
		compile_with_core test/unit/core_test.c "$machine-linux-gnu-gcc" -static -idirafter /usr/include
		suite "The core on $machine" "qemu-$machine" test/unit/core_test
	done
	compile_with_core test/unit/core_test.c cc
	suite "The core on x86-64 without AVX2 or POPCNT" qemu-x86_64 -cpu core2duo test/unit/core_test
	compile_with_core test/unit/core_test.c cc -fsanitize=address,undefined -fno-sanitize-recover=all
	suite "The core under ASan and UBSan" test/unit/core_test
}

test_clients() {
	local port=$((20000 + RANDOM % 10000))
	use_server
	# JDBC cannot use a socket file, so this cluster asks for a password on the loopback address.
	create_cluster clients "listen_addresses = '127.0.0.1'" "port = $port"
	printf '%s\n' 'local all all trust' 'host all all 127.0.0.1/32 scram-sha-256' >"$PGDATA/pg_hba.conf"
	local -x PGPORT=$port PGPASSWORD
	PGPASSWORD=$(od -An -N16 -tx8 /dev/urandom | tr -d ' ')
	start_cluster
	sql -c "ALTER ROLE postgres PASSWORD '$PGPASSWORD'" -c 'CREATE EXTENSION bloomfilter'

	suite "psycopg 3" /usr/bin/python3 test/clients/psycopg_test.py
	suite "A client written from the format page" /usr/bin/python3 test/clients/format_test.py
	# shellcheck disable=SC2016 # the backticks are Markdown's
	sed -n '/^```java/,/^```$/{/^```/!p}' docs/guava.md >EmailGuard.java
	javac -encoding UTF-8 -cp /usr/share/java/guava.jar -d classes EmailGuard.java test/clients/JdbcTest.java
	suite "JDBC and Guava" java -ea -cp classes:/usr/share/java/guava.jar:/usr/share/java/postgresql.jar JdbcTest
	stop_cluster
}

share_planner_hook() {
	local other=$PWD/test/hook/other_hook.so loading output
	compile_module test/hook/other_hook.c
	create_cluster hooked
	start_cluster
	sql -c 'CREATE EXTENSION bloomfilter; CREATE TABLE t AS SELECT 1 AS k; CREATE INDEX ON t USING bloomfilter (k)'
	for loading in "LOAD '$other'; LOAD 'bloomfilter'" "LOAD 'bloomfilter'; LOAD '$other'"; do
		output=$(sql -c "$loading" -c 'EXPLAIN ANALYZE SELECT * FROM t WHERE k = 0' 2>&1)
		grep 'the other hook ran' <<<"$output"
		grep 'Scans Skipped: 1' <<<"$output"
	done
	stop_cluster
}

# Takes a way to install, and runs the README's example as the ordinary owner of an older database.
install_and_use() {
	PATH=$system_path
	copy_server
	create_cluster "installed_$1"
	start_cluster
	sql -c 'CREATE ROLE owner LOGIN' -c 'CREATE DATABASE shop OWNER owner'
	mkdir "$sandbox/$1"
	case $1 in
	archive) make -C "$checkout" dist && tar -xf "$checkout"/dist/*.tar.gz -C "$sandbox/$1" --strip-components=1 ;;
	clone) git clone "file://$checkout" "$sandbox/$1" ;;
	package) make -C "$checkout" deb && dpkg --extract "$checkout/dist/postgresql-$system_version"-*.deb "$sandbox/server" ;;
	esac
	[ "$1" = package ] || make -C "$sandbox/$1" -j"$(nproc)" install PG_CONFIG="$PG_CONFIG" DESTDIR="$sandbox/server"
	perl -0777 -ne 'print /^```sql\n(.*?)^```/ms' README.md | sql --username=owner --dbname=shop | grep 'Scans Skipped: 1'
	stop_cluster
}

need_postgres
need_packages git perl libipc-run-perl python3-psycopg default-jdk-headless libpostgresql-jdbc-java libguava-java qemu-user \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-s390x-linux-gnu libc6-dev-s390x-cross
system_config=$PG_CONFIG
system_path=$PATH
system_version=$("$PG_CONFIG" --version | grep -oE '[0-9]+' | head -n 1)
# conda-forge's servers come without the Perl test modules.
PERL5LIB=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
export PERL5LIB
open_sandbox

test_other_processors
test_clients
suite "Sharing the planner hook, loaded first or last" share_planner_hook
for way in archive clone package; do
	suite "Installing from the $way" install_and_use $way
done
test_other_versions
test_upgrade
PATH=$system_path
suite "Fuzzing" env FUZZ_LIMIT=-runs=100000 make -C "$checkout" fuzz
suite "Valgrind" make -C "$checkout" valgrind PG_CONFIG="$system_config"
summarize
