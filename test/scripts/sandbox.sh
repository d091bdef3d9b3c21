# shellcheck shell=bash
# A throw-away copy of the sources, of the server and of a cluster, in one temporary directory.
#
# PostgreSQL finds its extensions relative to its own executable. So a copy of the programs, with
# links to the rest, can take the extension while the real installation is left alone.

set -euo pipefail

# shellcheck source=test/scripts/packages.sh
. test/scripts/packages.sh

checkout=$PWD
system_path=$PATH
# shellcheck disable=SC2046 # one word for each variable
unset MAKEFLAGS MAKELEVEL DESTDIR $(compgen -e | grep '^PG[A-Z]')

# PostgreSQL refuses to run as root.
as_user() {
	if [ "$(id -u)" = 0 ]; then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env HOME="$sandbox" "$@"
	else
		"$@"
	fi
}

give_to_user() {
	[ "$(id -u)" != 0 ] || chown -R -h nobody "$@"
}

close_sandbox() {
	local pid_file
	for pid_file in "$sandbox"/*/postmaster.pid; do
		[ ! -f "$pid_file" ] || stop_cluster "$(dirname "$pid_file")" immediate
	done
	rm -rf "$sandbox"
}

# Continues in a copy of the checkout, so that nothing is built in the real one.
open_sandbox() {
	# Not TMPDIR: that may be too long for a socket's name, or closed to "nobody".
	sandbox=$(mktemp -d /tmp/bloomfilter.XXXXXX)
	trap close_sandbox EXIT
	trap 'exit 130' INT TERM
	mkdir "$sandbox/source"
	touch "$sandbox/opened"
	tar -c --exclude='*.[od]' --format=posix --exclude=node_modules Makefile bloomfilter.control README.md clients docs expected sql src test |
		tar -x -C "$sandbox/source"
	give_to_user "$sandbox"
	cd "$sandbox/source"
}

# Shows a command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || die "$* failed:"$'\n'"$output"
}

# Conda's programs ignore where they are. Their paths are patched in, with zeros to spare after each.
rewrite_conda_prefix() {
	OLD=${bindir#"$sandbox/server"} ROOT=$sandbox/server perl -0777 -i -pe '
		($prefix, $room) = ($ENV{OLD} =~ s{/bin$}{}r, length $ENV{ROOT});
		s/(?<=\0)(\Q$prefix\E[^\0]*)\0{$room}(?=\0)/$ENV{ROOT}$1/g' "$bindir"/*
}

# Where Debian's headers are of another minor release than its server, the copy takes theirs.
match_server_to_headers() {
	local version release
	has_apt && [[ $("$PG_CONFIG" --bindir) =~ ^/usr/lib/postgresql/([0-9]+)/bin$ ]] || return 0
	version=${BASH_REMATCH[1]}
	release=$(installed_version "postgresql-server-dev-$version")
	[ "$release" != "$(installed_version "postgresql-$version")" ] || return 0
	echo "The installed server does not match its headers: using a private copy of $release"
	(cd "$sandbox" && quietly apt-get download "postgresql-$version=$release")
	dpkg --extract "$sandbox/postgresql-$version"_*.deb "$sandbox/server"
}

# Makes a private copy of the server of PG_CONFIG, and puts it first on PATH.
copy_server() {
	local option directory
	bindir=$sandbox/server$("$PG_CONFIG" --bindir)
	mkdir -p "$bindir"
	for option in --sharedir --pkglibdir; do
		directory=$("$PG_CONFIG" $option)
		mkdir -p "$sandbox/server$directory"
		cp -Rsn "$directory"/* "$sandbox/server$directory"
		find "$sandbox/server$directory" -name 'bloomfilter*' -delete
	done
	for option in postgres initdb psql pgbench vacuumdb; do
		cp -f "$("$PG_CONFIG" --bindir)/$option" "$bindir"
	done
	cp -fL "$("$PG_CONFIG" --bindir)"/pg_* "$bindir"
	[[ $("$bindir/pg_config" --sharedir) == "$sandbox"/server/* ]] || rewrite_conda_prefix
	match_server_to_headers
	give_to_user "$sandbox/server"
	PATH=$bindir:$("$PG_CONFIG" --bindir):$PATH
}

# Objects are kept in .build/ of the checkout, apart for each server and set of options, so that
# make compiles only what has changed since. The lock is for checks that run side by side.
build_with_kept_objects() {
	local kept
	kept=$checkout/.build/$({ "$PG_CONFIG" --version --configure && echo "$*" && cat Makefile; } | cksum | tr -d ' ')
	mkdir -p "$kept"
	flock "$kept" cp -pR "$kept/." .
	give_to_user .
	quietly as_user make -j"$(nproc)" install PG_CONFIG="$PG_CONFIG" DESTDIR="$sandbox/server" "$@"

	# They are dated as of when the sources were copied, since those may have been edited meanwhile.
	find src -name '*.[od]' -exec touch --reference="$sandbox/opened" {} +
	find src -name '*.[od]' -exec flock "$kept" cp -p --parents --target-directory="$kept" {} +
}

# Builds the sources in the current directory into that copy. Arguments go to make.
install_extension() {
	built_against=$("$PG_CONFIG" --version)
	echo "Building against $built_against"
	copy_server
	quietly as_user make clean PG_CONFIG="$PG_CONFIG"
	build_with_kept_objects "$@"
}

# Takes the source of a helper for the server to load, and leaves the .so beside it.
compile_module() {
	as_user cc -O2 -shared -fPIC -I"$("$PG_CONFIG" --includedir-server)" -o "${1%.c}.so" "$1"
}

# Takes a name, then lines for postgresql.conf. The PG variables are left pointing at it.
create_cluster() {
	export PGDATA=$sandbox/$1 PGHOST=$sandbox/$1 PGUSER=postgres PGDATABASE=postgres
	shift
	quietly as_user initdb --no-sync --no-locale --encoding=UTF8 --auth=trust --username=postgres
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" 'fsync = off' "$@" \
		>>"$PGDATA/postgresql.conf"
}

start_cluster() {
	as_user pg_ctl start --silent --log="$PGDATA/server.log" "$@" || die "$(cat "$PGDATA/server.log")"
}

stop_cluster() {
	as_user pg_ctl stop --silent --pgdata="${1:-$PGDATA}" --mode="${2:-fast}"
}

sql() {
	as_user psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"
}

# Copies what explains a failure out of the sandbox.
keep_logs() {
	mkdir -p "$checkout/test-logs"
	cp -R "$@" "$checkout/test-logs" 2>/dev/null || true
	echo "The logs are in test-logs/."
}

# Takes a directory in the sandbox, then packages of conda-forge to install there.
need_conda() {
	command -v micromamba >/dev/null || die "please install micromamba, to fetch: ${*:2}"
	echo "Fetching ${*:2}"
	quietly flock "$(command -v micromamba)" micromamba create --yes --prefix "$sandbox/$1" --override-channels --channel conda-forge "${@:2}"
}

server_version() {
	"$PG_CONFIG" --version | grep -oE '[0-9]+' | head -n 1
}

# Continues with conda-forge's build of a major version, and our assertions compiled in.
use_server() {
	PATH=$system_path
	[ -d "$sandbox/pg$1" ] || need_conda "pg$1" "postgresql=$1" gcc_linux-64 sysroot_linux-64=2.17 xxhash
	PG_CONFIG=$sandbox/pg$1/bin/pg_config
	install_extension COPT='-Werror -DUSE_ASSERT_CHECKING'
}

# For drivers that cannot use a socket file: a cluster with the extension that asks for a password.
start_loopback_cluster() {
	PGPORT=$((20000 + RANDOM % 10000))
	PGPASSWORD=$(od -An -N16 -tx8 /dev/urandom | tr -d ' ')
	create_cluster loopback "listen_addresses = '127.0.0.1'" "port = $PGPORT"
	export PGPORT PGPASSWORD
	printf '%s\n' 'local all all trust' 'host all all 127.0.0.1/32 scram-sha-256' >"$PGDATA/pg_hba.conf"
	start_cluster
	sql -c "ALTER ROLE postgres PASSWORD '$PGPASSWORD'" -c 'CREATE EXTENSION bloomfilter'
}

# Arguments go to psql.
run_demo() {
	local part
	for part in test/demo/*.sql; do
		sql --file="$part" "$@"
	done
}
