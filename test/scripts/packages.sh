# shellcheck shell=bash
# Finds PostgreSQL and the other tools, and installs what is missing on Debian and Ubuntu.

die() {
	echo "error: $*" >&2
	exit 1
}

has_apt() {
	command -v apt-get >/dev/null
}

can_be_root() {
	[ "$(id -u)" = 0 ] || command -v sudo >/dev/null
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Checks run side by side and apt does not wait for itself, hence the flock.
update_package_lists() {
	[ -z "${lists_are_current:-}" ] && can_be_root || return 0
	as_root flock /etc/apt apt-get update -qq
	lists_are_current=yes
}

installed_version() {
	dpkg-query -W -f '${Status} ${Version}\n' "$1" 2>/dev/null | sed -n 's/.*ok installed //p' || true
}

# Takes Debian's names. Other systems are trusted to have the equivalents.
need_packages() {
	local package missing=()
	has_apt || return 0
	for package; do
		[ -n "$(installed_version "${package%=*}")" ] || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	can_be_root || die "ask an administrator to install: ${missing[*]}"

	echo "Installing ${missing[*]}"
	update_package_lists
	# By default, installing a server's headers would upgrade that server too, and restart it.
	as_root flock /etc/apt env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
		--option APT::Get::Upgrade-By-Source-Package=false "${missing[@]}" >/dev/null
}

has_server_and_headers() {
	command -v "$1" >/dev/null &&
		[ -x "$("$1" --bindir 2>/dev/null)/postgres" ] &&
		[ -f "$("$1" --includedir-server)/postgres.h" ]
}

# The newest supported server that is installed, or else the distribution's own.
debian_server_version() {
	local version
	for version in 18 17 16 15 14; do
		if [ -x "/usr/lib/postgresql/$version/bin/postgres" ]; then
			echo "$version"
			return
		fi
	done
	apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9][0-9]*\)$/\1/p'
}

# A library built with newer headers can need symbols that the server lacks. So this names the
# headers of the installed server's own minor release, while they are on offer.
debian_headers_package() {
	local package=postgresql-server-dev-$1 release
	release=$(installed_version "postgresql-$1")
	if [ -n "$release" ] && [[ $(apt-cache madison "$package") == *" $release "* ]]; then
		package+="=$release"
	fi
	echo "$package"
}

# Leaves PG_CONFIG naming an installation that the extension can be built against.
need_postgres() {
	local version missing=()
	PG_CONFIG=${PG_CONFIG:-pg_config}
	need_packages gcc make libc6-dev libxxhash-dev
	if [ "$PG_CONFIG" = pg_config ] && has_apt && ! has_server_and_headers pg_config; then
		update_package_lists
		version=$(debian_server_version)
		need_packages "postgresql-$version" "$(debian_headers_package "$version")"
		PG_CONFIG=/usr/lib/postgresql/$version/bin/pg_config
	fi

	has_server_and_headers "$PG_CONFIG" ||
		missing+=("a PostgreSQL server with its headers (postgresql-server and postgresql-server-devel; or set PG_CONFIG)")
	if ! command -v cc >/dev/null; then
		missing+=("a C compiler (gcc)")
	elif ! cc -E -include xxhash.h -x c /dev/null >/dev/null 2>&1; then
		missing+=("the headers of xxHash 0.8 or later (xxhash-devel)")
	fi
	[ ${#missing[@]} = 0 ] || die "please install:$(printf '\n  %s' "${missing[@]}")"
	PG_CONFIG=$(command -v "$PG_CONFIG")
}
