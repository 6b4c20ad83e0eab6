#!/bin/sh
# Usage: installed.sh PREFIX PERF
# The pmulab in PREFIX counts a command, replays a ready machine by name, and runs PERF under `exec`.
set -eu

pmulab=$1/bin/pmulab
perf=$2
unset PMULAB_FIXTURE
export LC_ALL=C PERF_CONFIG=/dev/null
cd /

# Usage: expect WHAT PATTERN COMMAND...
expect() {
	what=$1 pattern=$2
	shift 2
	if output=$("$@" 2>&1) && echo "$output" | grep -Eq "$pattern"; then
		echo "ok - $what: $(echo "$output" | grep -E "$pattern")"
	else
		printf 'not ok - %s: wanted %s from %s\n%s\n' "$what" "$pattern" "$*" "$output"
		exit 1
	fi
}

# skylake-x has 36 CPUs in each socket, whose clocks run for the one second of its workload.
second_socket='^S1,36,36000.00,msec,cpu-clock,'
expect 'counts a command' '^[1-9][0-9]*,,page-faults' "$pmulab" stat -x, -e page-faults true
expect 'replays a ready machine' "$second_socket" "$pmulab" stat --fixture skylake-x -a --per-socket -x, -e cpu-clock true
expect 'runs perf' "$second_socket" \
	"$pmulab" exec --virtual "$(basename "$perf")" skylake-x -- "$perf" stat -a --per-socket -x, -e cpu-clock true
