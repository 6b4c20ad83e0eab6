#!/bin/sh
# Usage: run-tests.sh PMULAB TEST_PROGRAM...
# Runs the cmocka programs, then every fixture. Shows what failed or was skipped, and one total.
# TEST_WRAPPER, such as valgrind and its options, is put before each program.
set -u

pmulab=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
unset PMULAB_FIXTURE

# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "${TEST_JOBS:-$(nproc)}" -I{} sh -c '
	log=$1/$(echo "$2" | tr / _).log
	${TEST_WRAPPER:-} "$2" >"$log" 2>&1 </dev/null || echo "[  BROKEN  ] $2 exited with status $?" >>"$log"
' sh "$logs" {}
# shellcheck disable=SC2086 # the wrapper is several words
${TEST_WRAPPER:-} "$pmulab" check fixtures >"$logs/fixtures.log" 2>&1 ||
	echo "[  BROKEN  ] check exited with status $?" >>"$logs/fixtures.log"

awk '
	/^\[       OK \]/ { passed++; next }
	/^ok .*# SKIP/ { skipped++; print; next }
	/^ok / { passed++; next }
	/^\[ RUN      \]/ { running = 1; next }
	/^\[==========\]|^\[  PASSED  \]|^1\.\.|^# [0-9]+ passed/ { running = 0; next }
	/^$/ { next }
	/^\[  SKIPPED \]/ { if (!running) next; skipped++ }
	/^\[  FAILED  \]/ { if (!running) next; failed++ }
	/^not ok / { failed++ }
	/^\[  BROKEN  \]/ { broken++ }
	{ print }
	END {
		printf "%d passed, %d failed, %d skipped\n", passed, failed ? failed : broken, skipped
		exit failed || broken || !passed
	}
' "$logs"/*.log
