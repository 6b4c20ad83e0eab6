#!/bin/sh
# Usage: run.sh FUZZER FOLDER SECONDS [TARGET...]
# Fuzzes the targets, or all of them, side by side. Each has FOLDER/TARGET for its corpus, its log and what it finds.
set -eu

fuzzer=$1 top=$2 seconds=$3
shift 3
targets=$("$fuzzer" --list)
# shellcheck disable=SC2046 # a word for each name
[ $# -gt 0 ] || set -- $(echo "$targets" | cut -d ' ' -f 1)

longest_input() {
	echo "$targets" | awk -v name="$1" '$1 == name { print $2 }'
}

# libFuzzer stops at a finding, so it is started again until the time is up.
fuzz() {
	folder=$top/$1 end=$(($(date +%s) + seconds)) seed=--seed tries=0
	rm -rf "$folder/found" "$folder/log"
	mkdir -p "$folder/corpus" "$folder/found"
	while left=$((end - $(date +%s))) && [ $left -gt 0 ] && [ $((tries += 1)) -le 20 ]; do
		"$fuzzer" --target="$1" --folder="$folder" ${seed:+"$seed"} -max_total_time=$left -timeout=0 \
			-max_len="$(longest_input "$1")" -len_control=0 -rss_limit_mb=4096 -malloc_limit_mb=1024 \
			-print_final_stats=1 -artifact_prefix="$folder/found/" "$folder/corpus" >>"$folder/log" 2>&1 ||
			echo "FAILED with status $?" >>"$folder/log"
		seed=
	done
}

for target; do
	[ -n "$(longest_input "$target")" ] || { echo "no fuzz target is named $target" >&2 && exit 2; }
done
for target; do
	fuzz "$target" &
done
wait

status=0
for target; do
	awk -v name="$target" '
		/^stat::number_of_executed_units/ { runs += $2 }
		/^SUMMARY/ && !seen[$0]++ { findings = findings "\n  " $0 }
		/^FAILED/ { failures++ }
		END {
			printf "%-14s %10d runs, %d failed%s\n", name, runs, failures, findings
			if (failures) print "  see " FILENAME
			exit failures > 0
		}
	' "$top/$target/log" || status=1
done
exit $status
