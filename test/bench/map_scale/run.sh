# shellcheck shell=bash
# bloommap against a B-tree on large tables. It needs 25 GB of disk. ROWS makes a trial run smaller.
run map/common
run map_scale/scale --set "rows=${ROWS:-100000000}"
