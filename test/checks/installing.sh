#!/usr/bin/env bash
# Each way to install.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

# Takes a way to install, and runs the README's example and the demo as an ordinary owner.
install_and_use() {
	copy_server
	create_cluster "installed_$1"
	start_cluster
	sql -c 'CREATE ROLE owner LOGIN' -c 'CREATE DATABASE shop OWNER owner' -c 'CREATE DATABASE demo OWNER owner'
	mkdir "$sandbox/$1"
	case $1 in
	archive) make -C "$checkout" dist && tar -xf "$checkout/dist/bloomfilter-$release.tar.gz" -C "$sandbox/$1" --strip-components=1 ;;
	clone) git clone "file://$checkout" "$sandbox/$1" ;;
	package) make -C "$checkout" deb && dpkg --extract "$checkout/dist/postgresql-$(server_version)-bloomfilter_$release"_*.deb "$sandbox/server" ;;
	esac
	[ "$1" = package ] || make -C "$sandbox/$1" -j"$(nproc)" install PG_CONFIG="$PG_CONFIG" DESTDIR="$sandbox/server"
	perl -0777 -ne 'print /^```sql\n(.*?)^```/ms' README.md | sql -At --username=owner --dbname=shop | paste -s | grep -P '^1000\tf\tt$'
	[ "$1" = clone ] || run_demo --username=owner --dbname=demo
	stop_cluster
}

need_postgres
need_packages git
release=$(sed -n 's/^VERSION = //p' Makefile)
open_sandbox
for way in archive clone package; do
	suite "Installing from the $way" install_and_use $way
done
summarize
