#!/usr/bin/env bash
# make deb: a package in dist/ for each server version that this system supports.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

has_apt || die "make deb needs Debian or Ubuntu"
need_packages build-essential debhelper libxxhash-dev postgresql-server-dev-all
open_sandbox
cp -RL "$checkout/debian" "$checkout/NOTICE" .
cp debian/control.in debian/control
quietly pg_buildext updatecontrol
quietly dpkg-buildpackage --build=binary --no-sign
mkdir -p "$checkout/dist"
cp -v "$sandbox"/*bloomfilter_*.deb "$checkout/dist"
