#!/bin/sh
# Usage: churn.sh threads|cgroups|metrics N
# Prints a fixture with N short-lived threads of process 100, N short-lived cgroups, or N metrics in the group `many`.
set -eu

printf 'pmulab: 1\nmachine: {cores: 2}\npmus: {cpu: {type: 4}}\ncounters: [{event: cs, rate: 1000}]\n'
case $1 in
threads) echo 'tasks:' && echo '- {pid: 100}' ;;
cgroups) echo 'cgroups:' && echo '- g' ;;
metrics) echo 'metrics:' ;;
esac
seq 0 $(($2 - 1)) | awk -v kind="$1" '
	{ born = int($1 / 10) ".5"; dead = born + 2 }
	kind == "threads" { print "- {pid: 100, tid: " 1000 + $1 ", starts: " born ", exits: " dead "}" }
	kind == "cgroups" { print "- {path: g" $1 ", created: " born ", removed: " dead "}" }
	kind == "metrics" { print "- {name: m" $1 ", group: many, expr: " ($1 % 2 ? "instructions / r" $1 : "cs / cycles") "}" }'
