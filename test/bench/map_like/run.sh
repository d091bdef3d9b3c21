# shellcheck shell=bash
# Substrings through a bloommap, against pg_trgm's GIN index. ROWS makes a trial run smaller.
size=(--set "rows=${ROWS:-500000}")
run map/common
run map_like/logs "${size[@]}"
run map_like/prose "${size[@]}"
