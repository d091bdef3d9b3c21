#!/usr/bin/env bash
# make lint: the formatter, the linters and the compiler's warnings.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

need_postgres
need_packages clang-format clang-tidy shellcheck libbloom-dev libpq-dev
open_sandbox
cp "$checkout"/.clang-* .
mapfile -t sources < <(find src test -name '*.c')
mapfile -t headers < <(find src test -name '*.h')
includes=(-Isrc -isystem "$("$PG_CONFIG" --includedir-server)" -isystem "$("$PG_CONFIG" --includedir)")

clang-format --dry-run --Werror "${sources[@]}" "${headers[@]}"
printf '%s\n' "${sources[@]}" | quietly xargs -P "$(nproc)" -I{} \
	clang-tidy --quiet {} -- -std=gnu11 -D_GNU_SOURCE "${includes[@]}"
install_extension COPT='-Werror -Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers'
for source in $(printf '%s\n' "${sources[@]}" | grep ^test/); do
	cc -fsyntax-only -Wall -Werror "${includes[@]}" "$source"
done
# SC2119 and SC2120 object to calling a function without its optional arguments.
shellcheck --exclude=SC2119,SC2120 --external-sources test/scripts/*.sh test/checks/*.sh test/bench/*/*.sh "$checkout/.ci/run" "$checkout/debian/tests/demo"

need_conda ruff ruff
"$sandbox/ruff/bin/ruff" check --no-cache test
"$sandbox/ruff/bin/ruff" format --no-cache --check test
echo "The linters found nothing."
