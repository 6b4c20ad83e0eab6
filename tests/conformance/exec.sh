#!/bin/sh
# perf 6.12 and 7.3 on the fake kernel are the independent check on both the fake and pmulab. Each must pass every case
# that names no fault of its version, and 6.12 must show the faults that it is known for.
set -eu

tap=$(mktemp)
trap 'rm -f "$tap"' EXIT

fail() {
	echo "$1" >&2
	exit 1
}

for perf in "$PERF_7_3" "$PERF_6_12"; do
	if ! "$PMULAB" check --with "$perf" fixtures >"$tap"; then
		awk '/^(not )?ok / { failed = /^not ok / && !/ # TODO / } failed' "$tap"
		fail "${perf##*/} fails cases that name no fault of its version"
	fi
	tail -n 1 "$tap"
done
if grep 'regressions/perf-6\.12/.*# SKIP' "$tap"; then
	fail "a case that was taken from perf 6.12 was skipped"
fi

uncore=fixtures/regressions/perf-6.12/uncore-per-socket.yaml
"$PMULAB" exec --virtual "$PERF_6_12" $uncore -- "$PERF_6_12" stat -a -r 2 -e uncore_imc/cas_count_read/ true 2>&1 |
	grep ' 26\.65 MiB ' || fail "with -r, perf 6.12 does not show the first PMU alone"
"$PMULAB" diff --with "$PERF_6_12" $uncore -- -a -r 2 -e uncore_imc/cas_count_read/ true |
	grep -A 1 '^  perf:   26\.65$' | grep '^  pmulab: 161\.21$' || fail "diff does not show that fault"
