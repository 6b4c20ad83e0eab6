#!/bin/sh
# Imports the sysfs trees of real machines, and the pasted reports beside them.
# PMULAB_MACHINES is the folder with the trees and expected.tsv, which has the rows of each mode as hwloc counts them.
set -eu

if [ ! -f "$PMULAB_MACHINES/expected.tsv" ]; then
	echo "no expected.tsv in $PMULAB_MACHINES: name the folder with make conformance MACHINES=FOLDER" >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

expect() {
	if [ "$2" = "$3" ]; then
		echo "ok: $1: $3"
	else
		echo "FAILED: $1: $3, not $2"
		failures=$((failures + 1))
	fi
}

passes() {
	if "$PMULAB" check "$1" >"$work/check" 2>&1; then echo passes; else cat "$work/check"; fi
}

# Each CPU's clock counts 1000 msec, so the rows must add up to 1000 for each CPU.
check_mode() {
	"$PMULAB" stat --fixture "$work/$machine.yaml" -a "$1" -x ';' -e cpu-clock -o "$work/rows" true 2>"$work/notes"
	rows=$(grep -c ';msec;' "$work/rows")
	sum=$(awk -F ';' '{ for (i = 2; i <= NF; i++) if ($i == "msec") sum += $(i - 1) } END { print sum / 1000 }' "$work/rows")
	[ "$2" = - ] || expect "$machine $1 rows" "$2" "$rows"
	expect "$machine $1 adds up to CPUs" "$cpus" "$sum"
}

while read -r machine cpus cores sockets nodes || [ -n "$machine" ]; do
	[ "$machine" != machine ] || continue
	mkdir "$work/$machine"
	tar -xf "$PMULAB_MACHINES/$machine.tar.xz" -C "$work/$machine"
	"$PMULAB" import "$work/$machine" -o "$work/$machine.yaml" >"$work/said" 2>&1 || cat "$work/said"
	expect "$machine case" passes "$(passes "$work/$machine.yaml")"
	check_mode -A "$cpus"
	check_mode --per-core "$cores"
	check_mode --per-socket "$sockets"
	check_mode --per-node "$nodes"
	for mode in --per-die --per-cluster --per-cache; do
		check_mode $mode -
	done
done <"$PMULAB_MACHINES/expected.tsv"

# The second argument is "place right printed" for each figure that import must name.
check_sample() {
	"$PMULAB" import "$PMULAB_MACHINES/../pasted/$1" -o "$work/sample.yaml" >"$work/said" 2>&1 || cat "$work/said"
	expect "$1 case" passes "$(passes "$work/sample.yaml")"
	expect "$1 left out" 0 "$(grep -c 'left out' "$work/said" || true)"
	expect "$1 findings" "$2" "$(sed -n 's/.* on \(S[0-9]\) .* should be \(.*\), not /\1 \2 /p; /does not follow/p' "$work/said" | xargs)"
}

check_sample mail-per-socket.txt "S0 0.06 0.12 S1 0.06 0.00"
check_sample issue-decimal-comma.txt ""
check_sample per-socket-intervals.csv ""
check_sample per-thread.jsonl ""

[ "$failures" = 0 ]
