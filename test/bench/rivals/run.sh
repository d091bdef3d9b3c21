# shellcheck shell=bash
# One look-up, by each filter and by each of PostgreSQL's indexes.
need_packages gnuplot-nox
run rivals/rivals
run rivals/report
gnuplot test/bench/rivals/charts.gnuplot
cp size.svg latency.svg rate.svg "${checkout:?}/docs/charts"
