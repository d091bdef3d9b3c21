#!/usr/bin/env bash
# make test-all [CHECK=name]: the scripts in test/checks, which need more than make test does.
set -euo pipefail

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# A check that dies before its summary counts as one failure.
run_check() {
	bash "test/checks/$1.sh" >"$2/$1" 2>&1 || grep -qE ' [1-9][0-9]* failed' "$2/$1" || echo '0 passed, 1 failed' >>"$2/$1"
	printf '== %s, %s s\n%s\n' "$1" "$SECONDS" "$(cat "$2/$1")"
}
export -f run_check

# In reverse order, which starts with the slow ones.
# shellcheck disable=SC2016,SC2086 # the inner shell expands its arguments; CHECK can be several words
printf '%s\n' ${CHECK:-$(basename -s .sh test/checks/*.sh | sort -r)} |
	xargs -P "$(nproc)" -I{} bash -c 'run_check "$1" "$2"' - {} "$logs"
for log in "$logs"/*; do
	tail -n 1 "$log" | grep -q ' 0 failed' || printf '== %s failed\n%s\n' "${log##*/}" "$(tail -n 12 "$log")"
done
grep -h '^SKIPPED: ' "$logs"/* || true
tail -qn 1 "$logs"/* | awk '{ passed += $1; failed += $3; skipped += $5 }
	END { print passed " passed, " failed " failed, " skipped " skipped"; exit failed > 0 }'
