#!/usr/bin/env bash
# The tests on the other major versions, with our assertions compiled in.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
need_packages libipc-run-perl
open_sandbox
# conda-forge's servers come without the Perl test modules.
PERL5LIB=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
export PERL5LIB
system_version=$(server_version)
mapfile -t tap_tests < <(grep -l '^# On every version\.$' test/tap/*.pl | xargs basename -s .pl)
for version in 14 15 16 17 18; do
	[ "$version" != "$system_version" ] || continue
	use_server "$version"
	run_installcheck
	run_tap "${tap_tests[@]}"
done
summarize
