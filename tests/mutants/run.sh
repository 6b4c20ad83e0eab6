#!/bin/sh
# Usage: run.sh PATCH...
# Applies each patch in turn to a copy of the source. Fails unless every one applies, compiles, and makes a test fail.
set -u

top=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM HUP
log=$scratch/log
mkdir "$scratch/tree"
tar -c --exclude=./build --exclude=./.git . | tar -x -C "$scratch/tree" && cd "$scratch/tree" || exit 1

build() {
	MAKEFLAGS='' make -s -j"$(nproc)" BUILD=build CFLAGS=-O0 "$@" >"$log" 2>&1
}

# A bug that makes a run endless is caught as well.
fixtures_pass() {
	timeout 120 build/pmulab check fixtures >"$log" 2>&1
}

apply() {
	patch -p1 --force --no-backup-if-mismatch --reject-file=- "$@" <"$top/$mutant" >"$log" 2>&1
}

give_up() {
	grep -v '^ok \|^CC \|^LD ' "$log" | tail -n 40
	echo "mutants: $1"
	exit 1
}

# Takes the patch out again. The file's own text is put back, since a patch with no context may fit twice in reverse.
restore() {
	sed -n 's|^+++ b/||p' "$top/$mutant" | while read -r file; do
		cp "$file.orig" "$file"
		rm "$file.orig"
	done
}

report() {
	printf '%-14s %s%s\n' "$1" "$(basename "$mutant" .patch)" "${2:+  ($2)}"
	case $1 in
	caught) caught=$((caught + 1)) ;;
	esac
}

first_failure() {
	sed -n 's/^not ok [0-9]* - //p; s/^\[  FAILED  \] //p' "$log" | head -n 1
}

build build/pmulab build/machines || give_up "the source does not compile"
fixtures_pass || give_up "the fixtures fail with no bug planted"
caught=0
elusive=
for mutant; do
	if ! apply --dry-run; then
		report "DOES NOT APPLY"
		continue
	fi
	apply --backup
	if ! build build/pmulab; then
		report "DOES NOT BUILD"
	elif fixtures_pass; then
		elusive="$elusive $mutant"
	else
		report caught "$(first_failure)"
	fi
	restore
done

# The whole suite takes a hundred times as long, so it is only for those that the fixtures missed.
[ -z "$elusive" ] || build test || give_up "the tests fail with no bug planted"
for mutant in $elusive; do
	apply --backup
	if ! build all test-programs; then
		report "DOES NOT BUILD"
	elif build test; then
		report SURVIVED
	else
		report caught "$(first_failure)"
	fi
	restore
done
echo "$caught of $# planted bugs were caught"
[ "$caught" -eq $# ] && [ $# -gt 0 ]
