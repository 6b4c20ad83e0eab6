#!/bin/sh
# PAPI, a client that we did not write, counts itself on a fixture. Its clock is real, so only the ratio is fixed.
set -eu

two_per_cycle() {
	"$PMULAB" exec tests/conformance/papi.yaml -- papi_command_line "$1" "$2" |
		awk -v cycles="$1" -v instructions="$2" '
			$2 == ":" { count[$1] = $3 }
			END {
				print cycles, count[cycles], instructions, count[instructions]
				exit !(count[cycles] > 0 && count[instructions] == 2 * count[cycles])
			}'
}

two_per_cycle perf::CYCLES perf::INSTRUCTIONS
if [ "$(uname -m)" = x86_64 ]; then
	export LIBPFM_FORCE_PMU=skx
	two_per_cycle PAPI_TOT_CYC PAPI_TOT_INS
fi
