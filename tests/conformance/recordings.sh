#!/bin/sh
# perf 7.3 reads our recordings without a warning, and we read its own. The events are the real kernel's.
set -eu

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# On an Intel host with no PMU, perf's default events include top-down ones, and it refuses to run without them.
export PERF_CPUID=AuthenticAMD-25-11-1

fail() {
	echo "$1" >&2
	exit 1
}

faults() {
	awk '/ page-faults/ { print $1 }' "$1"
}

for options in '-e page-faults' '-e page-faults,duration_time' '-I 50 -e page-faults' ''; do
	# shellcheck disable=SC2086 # the options are several words
	"$PMULAB" stat record --quiet -o ours.data $options -- sleep 0.1
	"$PERF_7_3" stat report -i ours.data >said 2>&1 || fail "perf cannot read ours, with '$options': $(cat said)"
	if grep -i 'warning\|error\|skip' said || [ -z "$(faults said)" ]; then
		fail "perf warns about ours or shows no count, with '$options'"
	fi
done

for options in '-e page-faults' '-e page-faults,duration_time' ''; do
	# shellcheck disable=SC2086 # the options are several words
	LC_ALL=C "$PERF_7_3" stat record -o theirs.data $options -- true >live 2>&1 ||
		fail "perf cannot record, with '$options': $(cat live)"
	LC_ALL=C "$PMULAB" stat report -i theirs.data >said 2>&1 || fail "we cannot read perf's, with '$options': $(cat said)"
	if [ -z "$(faults live)" ] || [ "$(faults live)" != "$(faults said)" ]; then
		fail "we read other counts than perf printed, with '$options'"
	fi
done
grep -q '[0-9] *duration_time' said || fail "duration_time has no count"
