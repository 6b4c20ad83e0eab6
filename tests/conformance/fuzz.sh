#!/bin/sh
# A short search must find faults that perf 6.12 is known for, and none in pmulab. Each finding must fail with that
# perf and pass with pmulab, also after `reduce`.
set -eu

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

fail() {
	echo "$1" >&2
	exit 1
}

status=0
"$PMULAB" fuzz --seed 1 --runs 200 --with "$PERF_6_12" -o "$folder/found" || status=$?
[ $status = 1 ] || fail "fuzz exits with $status, not 1"

for name in count-uncore-boxes-repeat count-uncore-boxes-twice count-uncore-subset count-repeat-places count-huge \
	count-task-hybrid cpus-hybrid-merge-places uncounted-places-cgroup-absent uncounted-perpkg-places; do
	[ -f "$folder/found/perf-$name.yaml" ] || fail "the fault perf-$name was not found"
done

for finding in "$folder"/found/*.yaml; do
	"$PMULAB" reduce "$finding" --with "$PERF_6_12" -o "$folder/small.yaml" 2>"$folder/said" || fail "$(cat "$folder/said")"
	for fixture in "$finding" "$folder/small.yaml"; do
		"$PMULAB" check "$fixture" >"$folder/said" || fail "pmulab fails $finding: $(cat "$folder/said")"
		if "$PMULAB" check --with "$PERF_6_12" "$fixture" >/dev/null; then
			fail "perf passes $finding, or what it was reduced to"
		fi
	done
done
