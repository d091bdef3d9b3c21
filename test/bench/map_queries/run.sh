# shellcheck shell=bash
# Lists, joins and repeated keys through a bloommap, against a B-tree. ROWS makes a trial run smaller.
size=(--set "rows=${ROWS:-2000000}")
run map/common
run map_queries/keys "${size[@]}"
run map_queries/traces "${size[@]}"
