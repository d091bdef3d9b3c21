# shellcheck shell=bash
# Building and probing values in SQL.
need_packages wamerican-huge wspanish
run keys
run type/type
run type/passing
run type/words
