#!/bin/sh
# Usage: run.sh FUZZER FOLDER SECONDS [TARGET...]
# Fuzzes the targets, or all of them, side by side, each until it has had SECONDS of CPU time or finds a fault.
# Each has FOLDER/TARGET for its corpus, its log and what it finds.
set -eu

fuzzer=$1 top=$2 seconds=$3
shift 3
targets=$("$fuzzer" --list)
# shellcheck disable=SC2046 # a word for each name
[ $# -gt 0 ] || set -- $(echo "$targets" | cut -d ' ' -f 1)

longest_input() {
	echo "$targets" | awk -v name="$1" '$1 == name { print $2 }'
}

fuzz() {
	folder=$top/$1
	rm -rf "$folder/found"
	mkdir -p "$folder/corpus" "$folder/found"
	"$fuzzer" --target="$1" --folder="$folder" --seed --seconds="$seconds" -timeout=0 \
		-max_len="$(longest_input "$1")" -len_control=0 -rss_limit_mb=4096 -malloc_limit_mb=1024 \
		-print_final_stats=1 -artifact_prefix="$folder/found/" "$folder/corpus" >"$folder/log" 2>&1 ||
		echo "FAILED with status $?" >>"$folder/log"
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
		/^stat::number_of_executed_units/ { runs = $2 }
		/^SUMMARY/ { finding = "\n  " $0 }
		/^FAILED/ { failed = 1 }
		END {
			printf "%-14s %10d inputs, %s\n", name, runs, failed ? "FAILED" finding "\n  see " FILENAME : "no finding"
			exit failed
		}
	' "$top/$target/log" || status=1
done
exit $status
