#!/bin/sh
# Usage: regions.sh BUILD_FOLDER
# Runs empty regions of libpmulab and of PAPI in turn, and prints a Markdown table of medians.
set -eu

program=$(realpath "$1")/tests/bench/regions
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PMULAB_FIXTURE PMULAB_EVENTS PMULAB_METRICS
export LC_ALL=C

# The first counter of a task on an idle machine waits for the kernel to patch itself, so one is kept open throughout.
# shellcheck disable=SC2016 # the inner shell expands these
"${program%/tests/*}/pmulab" stat -o /dev/null -e task-clock,cs,page-faults sh -ec '
	for _ in $(seq 31); do
		"$0" reads 20000 >>reads
		PMULAB_EVENTS=task-clock,cs,page-faults "$0" pmulab 20000 >>ours
		PAPI_EVENTS=perf::TASK-CLOCK,perf::CONTEXT-SWITCHES,perf::PAGE-FAULTS "$0" papi 20000 >>papi
		"$0" pmulab 2000000 >>ours-off
		PAPI_EVENTS=NONE "$0" papi 2000000 >>papi-off
	done' "$program"

# Usage: median COLUMN FILE
median() { cut -d' ' -f"$1" "$2" | sort -g | sed -n 16p; }

# Usage: row WHAT UNIT DIVISOR OURS PAPI GOAL
row() {
	awk -v what="$1" -v unit="$2" -v by="$3" -v ours="$4" -v papi="$5" -v goal="$6" \
		'BEGIN { printf "| %s | %.3g %s | %.3g %s | %s |\n", what, ours / by, unit, papi / by, unit, goal }'
}

printf '\n| an empty region, three software events | pmulab | PAPI | goal |\n| --- | --- | --- | --- |\n'
row "CPU time, against two bare group reads of $(median 2 reads) ns" times "$(median 2 reads)" "$(median 2 ours)" \
	"$(median 2 papi)" 'at most 1.1 times'
row 'switched off' ns 1 "$(median 2 ours-off)" "$(median 2 papi-off)" "at most half of PAPI's"
row 'memory for each call' bytes 1 "$(median 3 ours)" "$(median 3 papi)" none
row 'first call' ms 1000000 "$(median 1 ours)" "$(median 1 papi)" "at most half of PAPI's"
