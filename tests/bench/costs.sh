#!/usr/bin/env bash
# Usage: costs.sh BUILD_FOLDER
# Holds pmulab's cost by counts, which a busy machine does not change: system calls, allocations and instructions.
# The cost of an interval or a row is a long run's less a short run's.
# shellcheck disable=SC2086,SC2317 # command lines are kept as words, and counters are called by name
set -euo pipefail

pmulab=$(realpath "$1")/pmulab
bench=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C PERF_CONFIG=absent PATH=/usr/bin:/bin
unset PMULAB_FIXTURE PMULAB_DIALECT
status=0

# hold WHAT COUNT MOST
hold() {
	if [ "$2" -le "$3" ]; then echo "cost: $1: $2, of at most $3"; else echo "cost: $1: $2 IS OVER $3" && status=1; fi
}

calls() { strace -o trace "$pmulab" "$@" 2>printed && grep -c '^[a-z]' trace; }
allocations() { valgrind "$pmulab" "$@" 2>&1 | sed -n 's/,//g; s/.*total heap usage: \([0-9]*\) allocs.*/\1/p'; }
instructions() { valgrind --tool=callgrind --callgrind-out-file=profile "$pmulab" "$@" 2>&1 | sed -n 's/.*Collected : //p'; }

# each_interval COUNTER ARGUMENT...
each_interval() {
	local short long
	short=$("$@" --interval-count 11)
	long=$("$@" --interval-count 31)
	echo $(((${long:?} - ${short:?} + 19) / 20))
}

cat >f.yaml <<'END'
pmulab: 1
machine: {sockets: 2, cores: 16}
pmus: {cpu: {type: 4}}
cgroups: [a, b]
tasks: [{pid: 100}, {pid: 100, tid: 101}]
counters:
  - {event: cycles, rate: 3e9, running: 0.5}
  - {event: instructions, rate: 4e9}
  - {event: page-faults, rate: 1e4}
END
events=cpu-clock,page-faults,cycles,instructions rows=$((32 * 4))
fake="--fixture f.yaml -I 1000 -o report -e $events"

hold 'system calls to count true' "$(calls stat -e task-clock,cs,page-faults true)" 70
# Arm the timer, wait, read the one group, see that the output has room, write.
hold 'system calls of an interval' "$(each_interval calls stat -t $$ -I 1 -e task-clock,cs,page-faults,minor-faults)" 5
for options in '-a -A' '-a -A -x,' '-a --per-core -j -M IPC' '-a --for-each-cgroup ^. --summary' '-p 100 --per-thread' \
	'-a -A --prometheus file' '-a --metric-only'; do
	hold "allocations of an interval with $options" "$(each_interval allocations stat $fake $options)" 0
done
for bound in '-B 3150' '-x, 2450' '-j 2650'; do
	format=${bound% *}
	hold "instructions of a row with $format, the fake's included" $(($(each_interval instructions stat $fake -a -A $format) / rows)) ${bound#* }
done

# on_machine CPUS THREADS CGROUPS EVENTS OPTION...
on_machine() {
	"$bench/machine.sh" "$1" "$2" "$3" >sized.yaml
	instructions stat --fixture sized.yaml -x, -o report -I 1000 --interval-count 3 -e "$(seq -s, -f 'r%g' "$4")" "${@:5}"
}

# tenfold WHAT SMALL LARGE OPTION...
tenfold() {
	local small large
	small=$(on_machine $2 "${@:4}")
	large=$(on_machine $3 "${@:4}")
	hold "instructions with ten times the $1, in percent" $((100 * ${large:?} / ${small:?})) 1100
}

tenfold CPUs '200 1 1 2' '2000 1 1 2' -a -A
tenfold events '4 1 1 64' '4 1 1 640' -a -A
tenfold threads '2 500 1 2' '2 5000 1 2' -p 100 --per-thread
tenfold cgroups '4 1 200 1' '4 1 2000 1' -a --for-each-cgroup ^g

# on_terminal ARGUMENT...: the instructions of pmulab on a terminal of 50 lines.
on_terminal() {
	TERM=xterm LINES=50 COLUMNS=120 script -qec \
		"valgrind --log-file=log --tool=callgrind --callgrind-out-file=profile ${pmulab@Q} $*" /dev/null </dev/null >screen
	sed -n 's/.*Collected : //p' log
}

"$bench/machine.sh" 2 1000 1 >sized.yaml
options='--fixture sized.yaml -p 100 --per-thread -I 1 -e task-clock,cs,cycles'
hold 'instructions of an interval of watch with 1,000 threads, in percent of stat' \
	$((100 * $(each_interval on_terminal watch $options) / $(each_interval on_terminal stat $options))) 130

# with_every_output KIND N OPTION...: threads and cgroups come ten a second and live for two, so N decides the run's length.
with_every_output() {
	"$bench/churn.sh" "$1" "$2" >sized.yaml
	local seconds=$(($2 / 10 + 4))
	[ "$1" != metrics ] || seconds=3
	instructions stat --fixture sized.yaml -o report -I 1000 --interval-count $seconds --summary --html page \
		--prometheus file --capture capture "${@:3}"
}

# tenfold_with_every_output KIND SMALL OPTION...
tenfold_with_every_output() {
	local small large
	small=$(with_every_output "$@")
	large=$(with_every_output "$1" $(($2 * 10)) "${@:3}")
	hold "instructions with ten times the $1, every output and ${*:3}, in percent" $((100 * ${large:?} / ${small:?})) 1200
}

tenfold_with_every_output threads 500 -p 100 --follow-threads -e cs
tenfold_with_every_output cgroups 500 -a --for-each-cgroup ^g -e cs
for options in '' --metric-only '--metric-only -j' '--metric-only -x, --explain'; do
	tenfold_with_every_output metrics 300 -a -M many $options
done
exit $status
