# shellcheck shell=bash
# shellcheck disable=SC2154 # sandbox.sh sets $sandbox
# What the checks and the benchmark of clients/ share. Call these in an open sandbox.

# Puts a Python with the client's dependencies, and any other packages named, first on PATH.
need_python() {
	need_conda python python python-xxhash mmh3 psycopg "$@"
	PATH=$sandbox/python/bin:$PATH
}

# Installs what clients/js locks, and compiles it.
need_js() {
	if ! node -e 'process.exit(+!process.features.require_module)' 2>/dev/null || ! command -v npm >/dev/null; then
		need_conda node nodejs
		PATH=$sandbox/node/bin:$PATH
	fi
	export npm_config_prefer_offline=true
	quietly npm --prefix clients/js ci --ignore-scripts
	quietly npm --prefix clients/js run prepare
}

start_clients_cluster() {
	create_cluster clients
	start_cluster
	sql -c 'CREATE EXTENSION bloomfilter' -f - <test/clients/setup.sql
}

# Prints the URL of a new repository that has one client's sources, where they are in this one.
git_url() {
	local git=(git -C "$sandbox/repository" -c user.name=test -c user.email=test@example.com)
	mkdir -p "$sandbox/repository/clients"
	cp -R "$sandbox/source/clients/"{.gitignore,"$1"} "$sandbox/repository/clients"
	{ "${git[@]}" init && "${git[@]}" add . && "${git[@]}" commit --no-gpg-sign --message=Clients; } >/dev/null 2>&1
	echo "git+file://$sandbox/repository"
}

# Continues in a new directory, with a file for each of a client's README examples. Each names itself in its first line.
enter_examples() {
	mkdir "$sandbox/$2"
	cd "$sandbox/$2" || return
	perl -0777 -MFile::Path=make_path -ne 'while (/^```(?:python|js)\n(?:#|\/\/) ((\S*\/)?\S+)\n(.*?)^```$/gms) {
		make_path($2 // "."); open my $file, ">", $1 or die $!; print $file $3 }' "$sandbox/source/clients/$1/README.md"
}

# Takes an example and the command that runs it. It must print what the comments beside its prints say.
prints_its_comments() {
	"${@:2}" >printed
	sed -nE 's@^ *(print|console\.log)\(.*(#|//) @@p' "$1" | diff - printed
}
