#!/bin/sh
# Usage: report.sh BUILD_FOLDER
# Gathers the counts that the tests left there, writes coverage/html, prints lcov's summary, and holds the floors.
set -eu
build=$1
info=coverage/pmulab.info

lcov -q --config-file coverage/lcovrc --capture --base-directory . --directory "$build" --output-file "$info.parts" \
	--include "$PWD/src/*" --include "$PWD/backend/*"
# A source file that was compiled twice has two records, until they are merged.
lcov -q --config-file coverage/lcovrc --add-tracefile "$info.parts" --output-file "$info"
rm "$info.parts"
genhtml -q --config-file coverage/lcovrc --title pmulab --output-directory coverage/html "$info" >/dev/null
lcov --config-file coverage/lcovrc --summary "$info"

grep -v '^#' coverage/floors | {
	status=0
	while read -r folders lines branches; do
		awk -F: -v top="$PWD/" -v folders="$folders" -v lines="$lines" -v branches="$branches" '
			$1 == "SF" { inside = substr($0, length("SF:" top) + 1) ~ "^(" folders ")/" }
			inside && $1 == "DA" { all_lines++; hit_lines += $2 !~ /,0(,|$)/ }
			inside && $1 == "BRDA" { all_branches++; hit_branches += $2 !~ /,(0|-)$/ }
			END {
				printf "%s: %.1f%% of lines (floor %s), %.1f%% of branches (floor %s)\n", folders,
					100 * hit_lines / all_lines, lines, 100 * hit_branches / all_branches, branches
				exit 100 * hit_lines < lines * all_lines || 100 * hit_branches < branches * all_branches
			}
		' "$info" || status=1
	done
	exit $status
}
