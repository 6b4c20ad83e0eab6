#!/bin/sh
# Usage: machine.sh CPUS THREADS CGROUPS
# Prints a fixture of that size. The threads are those of process 100.
set -eu

printf 'pmulab: 1\nmachine: {sockets: 2, cores: %d}\npmus: {cpu: {type: 4}}\ncounters: [{event: cycles, rate: 3e9}]\n' $(($1 / 2))
echo 'tasks:' && seq -f '- {pid: 100, tid: %g}' 100 $((99 + $2))
echo 'cgroups:' && seq -f '- g%g' "$3"
