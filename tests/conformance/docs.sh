#!/bin/sh
# The documents' examples again, with perf 6.12 as `perf`.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ln -s "$PERF_6_12" "$work/perf"
status=0
env -u PMULAB_TABLES PATH="$work:$PATH" "$(dirname "$PMULAB")/tests/docs/examples_test" >"$work/log" 2>&1 || status=$?
grep -v '^\[ RUN\|^\[       OK' "$work/log"
! grep -q 'it needs perf' "$work/log" && exit $status
