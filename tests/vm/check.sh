#!/bin/sh
# Usage: check.sh GUEST CACHE BUILD
# Runs the contract suite and the guest's own tests in it. Shows what failed and one total. The whole console, and
# the captures that the guest made, are left in BUILD/vm/GUEST-results.
set -eu

guest=$1
results=$3/vm/$guest-results
log=$results/console.log
rm -rf "$results"
mkdir -p "$results"

# The contract suite comes last, since it moves the uncore PMUs to other CPUs.
status=0
"$(dirname "$0")/boot.sh" "$guest" "$2" "$3" "
	guest_test $guest; own=\$?
	grep -H '' /captured/*.yaml
	contract_test && exit \$own" >"$log" 2>&1 || status=$?

awk -v guest="$guest" '
	/^Linux / { kernel = ", " $0 }
	/^\[ RUN      \]/ { running = 1; said = ""; next }
	{ said = said $0 "\n" }
	!running { next }
	/^\[       OK \]/ { passed++; running = 0 }
	/^\[  SKIPPED \]/ { skipped++; running = 0 }
	/^\[  FAILED  \]/ { failed++; running = 0; printf "%s", said }
	END { printf "%s%s: %d passed, %d failed, %d skipped\n", guest, kernel, passed, failed, skipped }
' "$log"
if [ $status != 0 ]; then
	grep -q '^DONE ' "$log" || tail -n 30 "$log"
	echo "$guest did not pass: see $log" >&2
	exit 1
fi

awk -F: -v to="$results/" 'sub(/^\/captured\//, "") { print substr($0, length($1) + 2) >(to $1) }' "$log"
if ! "$3/pmulab" check "$results"/*.yaml >"$results/replay.tap"; then
	cat "$results/replay.tap"
	echo "what $guest captured does not replay on this machine" >&2
	exit 1
fi
