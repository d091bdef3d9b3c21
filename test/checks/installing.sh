#!/usr/bin/env bash
# Each way to install.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

# Takes a way to install, and runs the README's example as the ordinary owner of an older database.
install_and_use() {
	copy_server
	create_cluster "installed_$1"
	start_cluster
	sql -c 'CREATE ROLE owner LOGIN' -c 'CREATE DATABASE shop OWNER owner'
	mkdir "$sandbox/$1"
	case $1 in
	archive) make -C "$checkout" dist && tar -xf "$checkout"/dist/*.tar.gz -C "$sandbox/$1" --strip-components=1 ;;
	clone) git clone "file://$checkout" "$sandbox/$1" ;;
	package) make -C "$checkout" deb && dpkg --extract "$checkout/dist/postgresql-$(server_version)"-*.deb "$sandbox/server" ;;
	esac
	[ "$1" = package ] || make -C "$sandbox/$1" -j"$(nproc)" install PG_CONFIG="$PG_CONFIG" DESTDIR="$sandbox/server"
	perl -0777 -ne 'print /^```sql\n(.*?)^```/ms' README.md | sql --username=owner --dbname=shop | grep 'Scans Skipped: 1'
	stop_cluster
}

need_postgres
need_packages git
open_sandbox
for way in archive clone package; do
	suite "Installing from the $way" install_and_use $way
done
summarize
