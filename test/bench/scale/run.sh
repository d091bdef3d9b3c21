# shellcheck shell=bash
# Time and memory of a build, up to a hundred million keys.
run keys
for keys in 10000000 100000000; do
	run scale/scale --set keys=$keys
done
run scale/report
