# shellcheck shell=bash
# bloommap against a B-tree, BRIN, contrib bloom and GIN. ROWS makes a trial run smaller.
size=(--set "rows=${ROWS:-2000000}")
run map/common
run map/lookups "${size[@]}"
stop_cluster
start_cluster --options='-c shared_buffers=16MB'
run map/starved
stop_cluster
start_cluster
run map/inserts "${size[@]}"
run map/columns "${size[@]}"
