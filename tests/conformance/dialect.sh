#!/bin/bash
# With --dialect 7.3, the report on the ready machines is that of perf 7.3 under exec, byte for byte, but for the
# differences in docs/reference/output.md. Each filter below takes out one of those.
# shellcheck disable=SC2317 # the filters are called by name
set -u

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C PERF_CONFIG=/dev/null PMULAB_TABLES=${PERF_7_3_SOURCE:?run make conformance}/pmu-events/arch
failed=0 compared=0

# The vendor's metrics come in another order, so only their names and values are kept.
vendor_metrics_sorted() {
	sed -E '/Topdown.*(metricgroup|,)|metricgroup|,Topdown/d' >"$work/all"
	grep -v tma_ "$work/all"
	grep -oE -- '-?[0-9.]+(,| |", "metric-unit" : ")%  tma_[a-z_]+' "$work/all" | sort
}

# perf opens unsupported events' partners too, so it multiplexes more.
without_running_times() {
	sed -E 's/ *\([0-9.]+%\)$//; s/ +$//; s/,[0-9]+,[0-9]+\.[0-9]{2},/,/; s/"event-runtime" : [0-9]+, "pcnt-running" : [0-9.]+//'
}

# On a hybrid, perf divides one kind's count by the clock of all CPUs.
without_frequencies() {
	grep -v _frequency
}

# compare MACHINE FILTER OPTION...
compare() {
	local format
	for format in --no-big-num '-x,' -j; do
		"$PMULAB" exec --virtual "$PERF_7_3" "$1" -- "$PERF_7_3" stat --log-fd 3 $format "${@:3}" true 3>&1 >/dev/null 2>&1 |
			vendor_metrics_sorted | $2 >"$work/perf"
		"$PMULAB" stat --fixture "$1" --dialect 7.3 --log-fd 3 $format "${@:3}" true 3>&1 2>/dev/null |
			vendor_metrics_sorted | $2 >"$work/ours"
		compared=$((compared + 1))
		if ! grep -q insn_per_cycle "$work/ours" || ! diff "$work/perf" "$work/ours" >"$work/diff"; then
			echo "not ok - $1 $format ${*:3}"
			head -n 8 "$work/diff" | sed 's/^/# /'
			failed=1
		fi
	done
}

on_hybrid() { without_running_times | without_frequencies; }

# Left out: vm-no-pmu, where perf fails on its tables; core-i5-12400, where it counts on the absent kind of core; and
# apple-m1, where it adds the modifier H to names.
for detail in '' -d -ddd; do
	for machine in skylake-x amd-epyc neoverse; do compare $machine cat -a $detail; done
	for machine in sapphire-rapids ampere-altra; do compare $machine without_running_times -a $detail; done
	for machine in alder-lake big-little rk3588; do compare $machine on_hybrid -a $detail; done
done
# These lack some cache events. perf then loses the counts and metrics of the events beside them.
for detail in '' -d; do
	for machine in xeon-gold-6140 xeon-gold-5415 epyc-72f3; do compare $machine without_running_times -a $detail; done
done
for machine in core-i7-12700h core-ultra-9-285h; do compare $machine on_hybrid -a; done
for mode in -A --per-{core,cache,cluster,die,socket,node} '--per-socket -I 500' '--per-socket -r 2'; do
	read -ra options <<<"$mode"
	for machine in skylake-x amd-epyc neoverse; do compare $machine cat -a "${options[@]}"; done
done

echo "$compared reports were compared"
exit $failed
