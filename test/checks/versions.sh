#!/usr/bin/env bash
# The tests on the other major versions, with our assertions compiled in.
# A line at the head of a TAP test says on which of them it runs.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
need_packages libipc-run-perl
open_sandbox
# conda-forge's servers come without the Perl test modules.
PERL5LIB=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
export PERL5LIB
system_version=$(server_version)
for version in 14 15 16 17 18; do
	[ "$version" != "$system_version" ] || continue
	use_server "$version"
	run_installcheck
	marks='On every version'
	[ "$version" != 18 ] || marks+='|On the newest version too'
	mapfile -t tap_tests < <(grep -lE "^# ($marks)\.$" test/tap/*.pl | xargs basename -s .pl)
	run_tap "${tap_tests[@]}"
done
summarize
