# shellcheck shell=bash
# Reading the views.
run watching/watching
