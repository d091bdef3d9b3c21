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
		"$sandbox/pg-bloomfilter-1.1.0.tgz" $(locked pg drizzle-orm drizzle-kit)
}

from_git() {
	npm install --prefix "$sandbox/pnpm" --ignore-scripts pnpm@12
	install_and_run from-git "$sandbox/pnpm/node_modules/.bin/pnpm" add --store-dir "$sandbox/pnpm/store" \
		--allow-build="pg-bloomfilter@$url" "$url#path:clients/js" "$(locked pg)"
}

other_examples() {
	cd "$sandbox/from-package"
	prints_its_comments driver.js node driver.js
	node_modules/.bin/drizzle-kit generate --dialect=postgresql --schema=schema.js
	prints_its_comments queries.js node queries.js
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
stop_cluster
summarize
