#!/bin/sh
# Usage: examples.sh PREFIX
# Builds the examples that are installed in PREFIX by pkg-config, in an empty folder, and runs them on a fixture.
# shellcheck disable=SC2046,SC2086 # flags are several words
set -eu

pmulab=$1/bin/pmulab
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1"/share/doc/pmulab/examples/* "$work"
cd "$work"
export PMULAB_FIXTURE=skylake-x
strict='-Wall -Wextra -Wconversion -pedantic -Werror'

# Usage: expect START COMMAND...
expect() {
	start=$1
	shift
	if "$@" >printed 2>&1 && grep -q "^$start" printed; then
		echo "ok - $*"
	else
		echo "not ok - $*: wanted $start" && cat printed && exit 1
	fi
}

cc -std=c99 $strict regions.c -o c $(pkg-config --cflags --libs pmulab)
cc -static regions.c -o static $(pkg-config --static --cflags --libs pmulab) 2>warnings
c++ -std=c++11 $strict guard.cpp -o c++ $(pkg-config --cflags --libs pmulab)
for program in ./c ./static ./c++ 'python3 regions.py'; do
	expect 'round/sort,3,' "$pmulab" stat --regions -x, -e cycles $program
	expect 'round/sort,3,' env PMULAB_EVENTS=cycles PMULAB_FORMAT=csv $program
done

cc $strict -DPMULAB_DISABLE regions.c -o disabled-c $(pkg-config --cflags pmulab)
c++ $strict -DPMULAB_DISABLE guard.cpp -o disabled-c++ $(pkg-config --cflags pmulab)
for program in ./disabled-c ./disabled-c++; do
	expect 'pmulab: no region was counted' "$pmulab" stat --regions -e cycles $program
done

for compiler in cc 'c++ -x c++'; do
	$compiler $strict counter_set.c -o counter_set $(pkg-config --cflags --libs pmulab)
	expect 'cycles: 2400000.00' ./counter_set cycles
done
