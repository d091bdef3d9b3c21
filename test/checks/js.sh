#!/usr/bin/env bash
# The JavaScript client: its linters, its tests in Node and Chromium, both ways to install it, and its README.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh
# shellcheck source=test/scripts/clients.sh
. test/scripts/clients.sh

run_tests() {
	cd clients/js
	node --import tsx --test --test-reporter=tap test/*.test.ts
}

# Names each package at the version that the tests use.
locked() {
	local name
	for name; do
		echo "$name@$(node -p "require('$sandbox/source/clients/js/package-lock.json').packages['node_modules/$name'].version")"
	done
}

# Takes a name for the directory, and the command that installs there.
install_and_run() {
	enter_examples js "$1"
	echo '{"type": "module"}' >package.json
	"${@:2}"
	test -f node_modules/pg-bloomfilter/dist/index.d.ts
	prints_its_comments example.js node example.js
}

from_package() {
	(cd clients/js && npm pack --pack-destination "$sandbox")
	# shellcheck disable=SC2046 # one word for each package
	install_and_run from-package npm install --ignore-scripts \
		"$sandbox/pg-bloomfilter-1.2.0.tgz" $(locked pg drizzle-orm drizzle-kit)
}

# This also tries the oldest pg that the package accepts.
from_git() {
	local oldest_pg
	oldest_pg=$(node -p 'require("./clients/js/package.json").peerDependencies.pg.slice(2)').0
	npm install --prefix "$sandbox/pnpm" --ignore-scripts pnpm@12
	install_and_run from-git "$sandbox/pnpm/node_modules/.bin/pnpm" add --store-dir "$sandbox/pnpm/store" \
		--allow-build="pg-bloomfilter@$url" "$url#path:clients/js" "pg@$oldest_pg"
	prints_its_comments driver.js node driver.js
}

other_examples() {
	cd "$sandbox/from-package"
	prints_its_comments driver.js node driver.js
	node_modules/.bin/drizzle-kit generate
	prints_its_comments queries.js node queries.js
}

# The first push makes the tables. The second must leave the indexes and the shared filter alone.
push_schema() {
	cd "$sandbox/from-package"
	sql -c 'CREATE DATABASE pushed'
	export PGDATABASE=pushed DATABASE_URL="postgresql:///pushed?host=$PGHOST"
	sql -c 'CREATE EXTENSION bloomfilter' -c "SELECT bf_create_shared('seen_urls', 'text')"
	node_modules/.bin/drizzle-kit push | grep 'Changes applied'
	node_modules/.bin/drizzle-kit push | grep 'No changes detected'
	test "$(sql -At -c "SELECT count(*), to_regclass('seen_urls') FROM bf_stat_indexes")" = '3|seen_urls'
}

need_postgres
need_packages git chromium
CHROMIUM=${CHROMIUM:-$(command -v chromium)} || die "please install Chromium, or set CHROMIUM"
export CHROMIUM
open_sandbox
install_extension
start_clients_cluster
url=$(git_url js)
need_js
suite "JavaScript: tsc, ESLint and Prettier" npm --prefix clients/js run lint
suite "JavaScript: tests in Node and Chromium" run_tests
suite "JavaScript: install from a package" from_package
suite "JavaScript: install from a git URL" from_git
suite "JavaScript: the README's other examples" other_examples
suite "JavaScript: drizzle-kit push of the README's schema" push_schema
stop_cluster
summarize
