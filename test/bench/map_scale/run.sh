# shellcheck shell=bash
# bloommap against a B-tree on large tables. It needs 25 GB of disk. ROWS makes a trial run smaller.
rows=${ROWS:-100000000}

# Restarts the server with none of its files in memory.
empty_caches() {
	stop_cluster
	sync
	find "$PGDATA/base" -type f -size +1M -exec dd if={} iflag=nocache count=0 status=none \;
	start_cluster
}

run map/common
run map_scale/setup
run map_scale/scale --set first=1 --set "rows=$((rows / 5))"
empty_caches
run map_scale/cold --set "rows=$((rows / 5))"
run map_scale/scale --set "first=$((rows / 5 + 1))" --set "rows=$rows"
