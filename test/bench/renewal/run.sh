# shellcheck shell=bash
# What VACUUM's renewal gains and costs, and what inserts and look-ups pay for it against release 1.1.
run map/common
run renewal/sizes
run renewal/vacuum

# That release comes from the repository's history. Its library serves a database of its own.
released=c7660da
if git -C "${checkout:?}" cat-file -e "$released" 2>/dev/null; then
	mkdir released
	git -C "$checkout" archive "$released" | tar -x -C released
	quietly make -C released -j"$(nproc)" PG_CONFIG="$PG_CONFIG"
	sql -c 'CREATE DATABASE released' -c 'CREATE DATABASE today'
	for database in released today; do
		run setup --dbname="$database"
	done
	sql --dbname=released -c "DROP EXTENSION bloomfilter; CREATE EXTENSION bloomfilter VERSION '1.1'" \
		-c "UPDATE pg_proc SET probin = '$PWD/released/bloomfilter' WHERE probin = '\$libdir/bloomfilter'"
	for database in released today; do
		run renewal/traffic --dbname="$database"
	done

	for work in $(sql -At --dbname=today -c 'SELECT n FROM work ORDER BY n'); do
		ours='' theirs=''
		for _ in $(seq 15); do
			ours+=,$(sql -At --dbname=today -c "SELECT microseconds($work)")
			theirs+=,$(sql -At --dbname=released -c "SELECT microseconds($work)")
		done
		sql -c "SET bench.area = 'traffic'" -c "CALL record_median('$(sql -At --dbname=today -c "SELECT name FROM work WHERE n = $work")',
			'release 1.1', 'at most 1.1', 'µs', '{${ours#,}}', '{${theirs#,}}')"
	done
else
	echo "Release 1.1 is not in this checkout's history, so its table stays as it is."
fi
