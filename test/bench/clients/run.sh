# shellcheck shell=bash
# A probe in the application against a prepared query over a socket.

# shellcheck source=test/scripts/clients.sh
. test/scripts/clients.sh
need_python
need_js
run clients/filters

{
	PYTHONPATH=clients/python python test/bench/clients/probes.py
	cp test/bench/clients/probes.js clients/js
	node clients/js/probes.js
} | sql -c '\copy rounds FROM pstdin'
run clients/report
