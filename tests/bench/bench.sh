#!/usr/bin/env bash
# Usage: bench.sh BUILD_FOLDER [PART...]
# Runs pmulab, perf 6.12 and 7.3, and the floor in turn on the same work, and prints a Markdown table of medians.
# It needs leave to count whole CPUs and to make cgroups, and a quiet machine.
# shellcheck disable=SC2086,SC2046 # command lines are kept as words
set -euo pipefail

top=$PWD
build=$(realpath "$1")
shift
pmulab=$build/pmulab perf=$PERF_6_12 new_perf=$PERF_7_3 floor=$build/tests/bench/floor
export LC_ALL=C
unset PMULAB_FIXTURE PMULAB_DIALECT
ulimit -Sn "$(ulimit -Hn)"

work=$(mktemp -d) farm='' cgroups=''
clean_up() {
	[ -z "$farm" ] || kill "$farm"
	[ -z "$cgroups" ] || rmdir "$cgroups"/*/ "$cgroups"
	rm -rf "$work"
}
trap clean_up EXIT
cd "$work"

three=task-clock,cs,page-faults
eight=$three,migrations,minor-faults,major-faults,alignment-faults,emulation-faults
sixty_four=$eight,$eight,$eight,$eight,$eight,$eight,$eight,$eight

stopwatch() { "$build/tests/bench/stopwatch" "$@" >runs; }

# Prints the median of the numbers on standard input, and half their interquartile range as a share of it.
median() {
	sort -g | awk '{ at[NR] = $1 } END { m = at[int((NR + 1) / 2)]
		print m, m ? 50 * (at[NR - int(NR / 4)] - at[1 + int(NR / 4)]) / m : 0 }'
}

# of COLUMN COMMAND: that column of the runs of one command.
wall=2 cpu=3 memory=4
of() { awk -v column="$1" -v command="$2" '$1 == command { print $column }' runs | median; }

# per_interval COMMAND INTERVALS: the CPU time of a long run, less that of the one-interval run that follows it.
per_interval() {
	awk -v command="$1" -v n="$2" '$1 == command { long = $3 } $1 == command + 1 { print (long - $3) / (n - 1) }' runs |
		median
}

# row WORK UNIT DIVISOR OURS PERF_6_12 [PERF_7_3 [FLOOR]]: each of the last four is a median and its spread.
row() {
	awk -v work="$1" -v unit="$2" -v divisor="$3" -v ours="$4" -v perfs="$5" -v new_perfs="${6:-}" -v floors="${7:-}" '
		function cell(pair, p) {
			if (!split(pair, p, " ")) return ""
			return sprintf(p[1] / divisor < 100 ? "%.3g%s" : "%.0f%s", p[1] / divisor, unit) (p[2] == "" ? "" : sprintf(" ±%.0f%%", p[2]))
		}
		function ratio(pair) { return pair + 0 > 0 ? sprintf("%.2g", ours / pair) : "" }
		BEGIN { printf "| %s | %s | %s | %s | %s | %s | %s | %s |\n", work, cell(ours), cell(perfs), cell(new_perfs), cell(floors),
			ratio(perfs), ratio(new_perfs), ratio(floors) }'
}

calls() { strace -o trace "$@" >printed 2>&1 && grep -c '^[a-z]' trace; }

start() {
	stopwatch 300 $pmulab stat -e $three true + $perf stat -e $three true + $new_perf stat -e $three true + $floor 3 true
	row "count \`true\`, 3 events: wall time" ' ms' 1000 "$(of $wall 0)" "$(of $wall 1)" "$(of $wall 2)" "$(of $wall 3)"
	row 'the same: peak memory' ' MiB' 1024 "$(of $memory 0)" "$(of $memory 1)" "$(of $memory 2)" "$(of $memory 3)"
	row 'the same: system calls' '' 1 "$(calls $pmulab stat -e $three true)" "$(calls $perf stat -e $three true)" \
		"$(calls $new_perf stat -e $three true)" "$(calls $floor 3 true)"
}

# intervals WORK ROUNDS MS COUNT OPTIONS EVENTS FLOOR_TARGET
intervals() {
	local stat="stat -x, -I $3 $5 --interval-count"
	stopwatch "$2" $pmulab $stat "$4" + $pmulab $stat 1 + $perf $stat "$4" + $perf $stat 1 + \
		$new_perf $stat "$4" + $new_perf $stat 1 + $floor "$6" -I "$3" "$4" $7 + $floor "$6" -I "$3" 1 $7
	row "$1: CPU per interval" ' us' 1 "$(per_interval 0 "$4")" "$(per_interval 2 "$4")" "$(per_interval 4 "$4")" \
		"$(per_interval 6 "$4")"
}

cpus() {
	intervals "\`-a -A -I 10 -o FILE\`, 64 events" 11 10 150 "-a -A -o report -e $sixty_four" 64 cpus
	intervals 'the same, on standard error' 11 10 150 "-a -A -e $sixty_four" 64 cpus
}

threads() {
	exec 3< <(exec "$build/tests/real/programs/churn" 5000 1 0 600000)
	farm=$!
	read -ru 3
	intervals "\`--per-thread -I 100\`, 5,000 threads" 9 100 40 "-p $farm --per-thread -o report -e $three" 3 "threads $farm"
	kill $farm
	farm=''
}

# Both write to a terminal, whose own cost is included.
watch() {
	exec 3< <(exec "$build/tests/real/programs/churn" 1000 1 0 600000)
	farm=$!
	read -ru 3
	cat >on-terminal <<-'END'
		TERM=xterm LINES=50 COLUMNS=120 exec script -qec "$*" /dev/null </dev/null
	END
	local on='sh on-terminal' options="-p $farm --per-thread -e $three -I 100 --interval-count"
	stopwatch 5 $on $pmulab watch $options 30 + $on $pmulab watch $options 1 + $on $pmulab stat $options 30 + \
		$on $pmulab stat $options 1
	printf '\n| CPU per interval, on a terminal | watch | stat -I | watch over stat |\n| --- | --- | --- | --- |\n'
	echo "$(per_interval 0 30) $(per_interval 2 30)" |
		awk '{ printf "| 1,000 threads, 3 events | %.0f us | %.0f us | %.2f |\n", $1, $3, $1 / $3 }'
	kill $farm
	farm=''
}

cgroups() {
	local root
	root=$(awk '$3 == "cgroup" && $4 ~ /perf_event/ { one = $2 } $3 == "cgroup2" { two = $2 } END { print one ? one : two }' /proc/mounts)
	mkdir "$root/pmulab-bench-$$"
	cgroups=$root/pmulab-bench-$$
	mkdir $(seq -f "$cgroups/%g" 200)
	intervals "\`--for-each-cgroup -I 20\`, 200 cgroups" 3 20 100 "-a -o report -e $three --for-each-cgroup ^pmulab-bench-$$/" 3 \
		"cgroups $cgroups"
}

lateness() {
	local stat='stat -x, -a -e cpu-clock -I 10 --interval-count 1000'
	late_us() {
		for _ in 1 2 3; do "$@" 2>&1 | tail -n 1; done | awk -F, '{ print ($1 < 1e6 ? $1 * 1e6 : $1 / 1e3) - 1e7 }' | median
	}
	row 'lateness after 1,000 intervals of 10 ms' ' ms' 1000 "$(late_us $pmulab $stat)" "$(late_us $perf $stat)" \
		"$(late_us $new_perf $stat)" "$(late_us $floor 1 -I 10 1000 cpus)"
}

# perf 7.3 refuses the file.
recording() {
	$perf stat record -o perf.data -a -A -I 1 --interval-count 2000 -e $sixty_four -x, 2>printed
	stopwatch 3 $pmulab stat -x, report -A -i perf.data + $perf stat -x, report -A -i perf.data
	row "report perf's recording of $(grep -c . printed) readings as CSV" ' ms' 1000 "$(of $wall 0)" "$(of $wall 1)"
}

# perf finds a vendor's event only on a machine with its PMU, so both are given one.
lookup() {
	local on="$pmulab exec --virtual ${perf##*/} skylake-x --" stat='stat -e mem_load_retired.l3_miss true'
	stopwatch 100 $on $pmulab $stat + $on $perf $stat + $pmulab exec --virtual $new_perf skylake-x -- $new_perf $stat
	row "count one vendor event, all under \`exec\`" ' ms' 1000 "$(of $cpu 0)" "$(of $cpu 1)" "$(of $cpu 2)"
}

topdown() {
	sed 's/^machine: {cores: 2,/machine: {sockets: 2, cores: 64,/' "$top/fixtures/regressions/metrics/vendor-sapphirerapids.yaml" >256.yaml
	local stat='stat -a --per-core -x, -M TopdownL2 -I 1000 --interval-count 20'
	stopwatch 5 env PMULAB_FIXTURE=256.yaml $pmulab $stat + $pmulab exec --virtual ${perf##*/} 256.yaml -- $perf $stat + \
		$pmulab exec --virtual $new_perf 256.yaml -- $new_perf $stat
	row "top-down level 2 per core, 256 fake CPUs, 20 intervals" ' ms' 1000 "$(of $cpu 0)" "$(of $cpu 1)" "$(of $cpu 2)"
}

# tenfold WORK OPTIONS SMALL_MACHINE LARGE_MACHINE [SMALL_OPTIONS LARGE_OPTIONS]
tenfold() {
	"$top/tests/bench/machine.sh" $3 >small.yaml
	"$top/tests/bench/machine.sh" $4 >large.yaml
	local stat="$pmulab stat -x, -o /dev/null -I 1000 --interval-count 10 $2"
	stopwatch 5 $stat --fixture small.yaml ${5:-} + $stat --fixture large.yaml ${6:-}
	echo "$(of $cpu 0) $(of $cpu 1) $(of $memory 0) $(of $memory 1)" |
		awk -v work="$1" '{ printf "| %s | %.0f ms | %.1f | %.0f MiB | %.1f |\n", work, $3 / 1000, $3 / $1, $7 / 1024, $7 / $5 }'
}

scaling() {
	raw() { seq -s, -f 'r%g' "$1"; }
	printf '\n| on the fake, 10 intervals | CPU time | times that of a tenth | peak memory | times that of a tenth |\n| --- | --- | --- | --- | --- |\n'
	tenfold '4,096 CPUs, with 64 events' "-a -A -e $(raw 64)" '410 1 1' '4096 1 1'
	tenfold '640 events, on 256 CPUs' '-a -A' '256 1 1' '256 1 1' "-e $(raw 64)" "-e $(raw 640)"
	tenfold '50,000 threads' "-p 100 --per-thread -e $three" '2 5000 1' '2 50000 1'
	tenfold '2,000 cgroups, on 256 CPUs' '-a --for-each-cgroup ^g -e cycles' '256 1 200' '256 1 2000'
	tenfold '10,000 intervals, on 256 CPUs' '-a -A -e cycles' '256 1 1' '256 1 1' '--interval-count 1000' '--interval-count 10000'
	stopwatch 5 env -u PMULAB_TABLES $pmulab check "$top/fixtures"
	echo "$(grep -c '^ok' printed) $(of $wall 0)" | awk '{ printf "\ncheck: %d cases, %.0f a second\n", $1, $1 / $2 * 1e6 }'
}

# The fake works out multiplexing for each cycle of the rotation, not for each tick.
virtual_time() {
	cat >multiplexed.yaml <<-END
		pmulab: 1
		machine: {sockets: 2, cores: 128}
		pmus: {cpu: {type: 4, general_counters: 4, other_rates: [1e6, 1e9]}}
		workload: [{command: second, seconds: 1}, {command: hour, seconds: 3600}]
	END
	local stat
	stat="$pmulab stat --fixture multiplexed.yaml -x, -o /dev/null -a -e $(seq -s, -f 'r%g' 40)"
	stopwatch 21 $stat second + $stat hour
	printf '\n| on the fake | one second | one hour | hour over second |\n| --- | --- | --- | --- |\n'
	echo "$(of $cpu 0) $(of $cpu 1)" |
		awk '{ printf "| 40 multiplexed events on 256 CPUs: CPU time | %.1f ms | %.1f ms | %.2f |\n", $1 / 1000, $3 / 1000, $3 / $1 }'
}

# What `exec` costs a program that has nothing to do with counters. It makes six builds, so it runs only when named.
supervisor() {
	# shellcheck disable=SC2016 # the script expands these
	printf '%s\n' '#!/bin/sh' 'rm -rf "$2"; exec env -u MAKEFLAGS make -s -j2 -C "$1" BUILD="$2"' >build.sh
	stopwatch 3 sh build.sh "$top" "$work/build" + $pmulab exec skylake-x -- sh build.sh "$top" "$work/build"
	printf '\n| work | alone | under exec | ratio |\n| --- | --- | --- | --- |\n'
	echo "$(of $wall 0) $(of $wall 1)" |
		awk '{ printf "| make -j2 of this project: wall time | %.1f s | %.1f s | %.2f |\n", $1 / 1e6, $3 / 1e6, $3 / $1 }'
}

printf '| work | pmulab | perf 6.12 | perf 7.3 | floor | share of 6.12 | share of 7.3 | times the floor |\n| --- | --- | --- | --- | --- | --- | --- | --- |\n'
[ $# -gt 0 ] || set -- start cpus threads cgroups lateness recording lookup topdown scaling virtual_time watch
for part; do
	$part
done
