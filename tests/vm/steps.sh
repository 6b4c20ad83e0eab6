#!/bin/busybox sh
# shellcheck shell=dash
# Usage: steps LINE
# A workload for pmulab, its parent: runs the shell line with these functions. They wait for pmulab itself and not for
# the clock, so that a slow host changes no count.
set -e

settle() {
	until read -r _ _ state _ <"/proc/$PPID/stat" && [ "$state" = S ]; do sleep 0.01; done
}

# The kernel has sent its uevent, and so woken pmulab, by the time that the write returns.
switch_cpus() {
	value=$1
	shift
	for cpu; do echo "$value" >"/sys/devices/system/cpu/cpu$cpu/online"; done
	settle
}

offline() { switch_cpus 0 "$@"; }
online() { switch_cpus 1 "$@"; }

count_descriptors() {
	set -- "/proc/$PPID/fd/"*
	descriptors=$#
}

# Returns once pmulab has opened counters for it.
new_cgroup() {
	settle
	count_descriptors
	wanted=$((descriptors + $(nproc)))
	mkdir "/sys/fs/cgroup/$1"
	while count_descriptors && [ $descriptors -lt "$wanted" ]; do sleep 0.02; done
	settle
}

join() {
	echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"
}

# Returns once an interval that began after the call has been printed to the file $REPORT.
whole_interval() {
	for _ in 1 2; do
		settle
		size=$(wc -c <"$REPORT")
		while [ "$(wc -c <"$REPORT")" = "$size" ]; do sleep 0.02; done
	done
}

eval "$1"
