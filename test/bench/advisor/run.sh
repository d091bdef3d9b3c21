# shellcheck shell=bash
# The estimates of bf_map_candidates() against the indexes that its commands build, and its time.
run advisor/advisor
