#!/bin/sh
# PAPI, a client that we did not write, counts itself on a fixture. On the real clock only the ratio is fixed.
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
	"$PMULAB" exec --step 0.001 skylake-x -- papi_command_line PAPI_TOT_CYC | grep '^PAPI_TOT_CYC :[[:space:]]*2400000 '
	# As on an AMD host, which libpfm4 would ask.
	LIBPFM_FORCE_PMU=amd64_fam19h_zen3 "$PMULAB" exec skylake-x -- papi_command_line PAPI_TOT_CYC 2>&1 |
		grep 'no entry of the fixture covers them: cpu/config=0x76/'
fi
