#!/bin/bash
# Runs perf's own shell tests of `perf stat`, in place, with pmulab linked as perf: 6.12's, then 7.3's in its dialect.
# A program that prints nothing passes most of them, so each is followed by a demand for rows.
set -u

fixture=$PWD/tests/conformance/perf_shell.yaml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ln -s "${PMULAB:?run make conformance}" "$work/perf"
cd "$work" || exit 1
export PATH=$work:$PATH PYTHON=python3 LC_ALL=C PERF_CONFIG=/dev/null
unset PMULAB_FIXTURE PMULAB_DIALECT
failed=0

# judge NAME COMMAND...: passes if the command does. Otherwise it shows the end of the last output.
judge() {
	if "${@:2}"; then
		echo "ok - $1"
	else
		echo "not ok - $1"
		tail -n 20 output | sed 's/^/# /'
		failed=1
	fi
}

# A test that skips itself exits 2, which is a failure here.
run_test() {
	"${PERF_SOURCE:?}/tests/shell/$1" >output 2>&1
	judge "$1${PMULAB_DIALECT:+ of $PMULAB_DIALECT}${PMULAB_FIXTURE:+ on a fixture}" [ $? = 0 ]
}

# demand NAME LEAST PATTERN: so many lines of the last output match.
demand() {
	judge "$1" [ "$(grep -cE -- "$3" output)" -ge "$2" ]
}

stat() {
	perf stat "$@" >output 2>&1
}

# output_tests LEAST_CASES: the tests that both versions have.
output_tests() {
	run_test stat.sh
	demand "the cases that need no PMU ran" "$1" '\[Success\]'

	run_test stat+csv_output.sh
	run_test stat+json_output.sh
	run_test stat+std_output.sh
	for mode in '' '-I 1000' "--per-thread -p $$" -a '-a -A --no-merge' '-a --per-'{core,cache,cluster,die,node,socket}; do
		read -ra options <<<"$mode"
		stat "${options[@]}" true
		demand "a text row with '$mode'" 1 '([0-9]|<not counted>) msec (cpu|task)-clock'
		stat "${options[@]}" -x @ true
		demand "a CSV row with '$mode'" 1 '([0-9]|<not counted>)@msec@(cpu|task)-clock[:u]*@'
		stat "${options[@]}" -j true
		demand "a JSON row with '$mode'" 1 '"counter-value" : "([0-9.]+|<not counted>)", "unit" : "msec"'
	done

	run_test stat+csv_summary.sh
	stat -e cpu-clock -x ' ' -I 100 --interval-count 1 --summary
	demand "a summary row" 1 '^ *summary [0-9.]+ msec cpu-clock'
	stat -e cpu-clock -x ' ' -I 100 --interval-count 1 --summary --no-csv-summary
	demand "a summary row without the word" 1 '^[0-9.]+ msec cpu-clock'
}

output_tests 4
run_test stat_all_pmu.sh

# A virtual machine may have no PMU events, and has no cycles to count.
export PMULAB_FIXTURE=$fixture

run_test stat.sh
demand "the cases for groups and --cputype ran too" 6 '\[Success\]'

PMULAB_TABLES=$work run_test stat_all_pmu.sh
demand "the fixture's 16 aliases were tried" 16 '^Testing '

run_test stat+shadow_stat.sh
stat -a --no-big-num -e cycles,instructions sleep 1
demand "the machine's IPC" 1 '^ +24000000000 +instructions +# +1\.50 +insn per cycle'
stat -a -A --no-big-num -e cycles,instructions sleep 1
demand "each CPU's IPC" 8 '^CPU[0-7] +3000000000 +instructions +# +1\.50 +insn per cycle'

run_test stat_all_metricgroups.sh
demand "the metric groups were tried" 100 '^Testing '
demand "a metric has its value" 1 '# +1\.50 +tma_info_thread_ipc'
awk '/^Testing /{ if (group) print group; group = $2 } /^ +[0-9]+ +[A-Za-z]/ && !/duration_time/{ group = "" }
	END { if (group) print group }' output >silent
mv silent output
judge "every metric group printed a count" [ ! -s output ]

export PMULAB_DIALECT=7.3 PERF_SOURCE=${PERF_7_3_SOURCE:?}
export PMULAB_TABLES=$PERF_SOURCE/pmu-events/arch
unset PMULAB_FIXTURE
output_tests 13
stat -a -x @ true
demand "7.3's default metrics" 4 '@[0-9.]+@(CPUs  CPUs_utilized|[a-z]+/sec  [a-z_]+_per_second)$'

# It tests nothing without several PMUs of one kind.
PMULAB_FIXTURE=skylake-x run_test stat+event_uniquifying.sh
demand "the memory controllers' events were tried" 12 '^Testing event uncore_imc/'

exit $failed
