#!/bin/sh
# Debian's promtool accepts the file, and its node_exporter and Prometheus, on loopback, give the fixture's rates.
set -eu

fixture=fixtures/regressions/output/reports.yaml
events=cpu-clock,cycles,cycles,instructions,cache-misses,uncore_imc/cas_count_read/
work=$(mktemp -d)
started=

finish() {
	for pid in $started; do kill "$pid" 2>/dev/null || true; done
	wait
	rm -rf "$work"
}
trap finish EXIT
trap 'exit 1' INT TERM

fail() {
	echo "not ok - $1" >&2
	tail -n 5 "$work"/*.log >&2 || true
	exit 1
}

tools=$(scripts/fetch-prometheus.sh "$(dirname "$PERF_6_12")")
PATH=$tools:$PATH

lints() {
	rm -f "$work/lint"
	"$PMULAB" stat --quiet --prometheus "$work/lint" "$@"
	grep -q '^pmulab_events_total{' "$work/lint" || fail "no samples with $*"
	promtool check metrics <"$work/lint" || fail "promtool refuses the file of $*"
	echo "ok - promtool accepts $*"
}

lints --fixture $fixture -a -A -e $events -I 1000 --interval-count 2
lints --fixture fixtures/regressions/output/names.yaml -p 100 --per-thread -e faults -I 1000 --interval-count 1
lints --fixture fixtures/regressions/perf-6.12/cgroups.yaml -a -e cycles,instructions --for-each-cgroup web,db true
lints --fixture fixtures/regressions/perf-6.12/per-package-and-snapshot.yaml \
	-a --per-socket -e cs,pkg/energy/,thermal/temperature/ -I 1000 --interval-count 2

eventually() {
	for _ in $(seq 300); do
		if "$@"; then return; fi
		sleep 0.2
	done
	fail "gave up waiting for: $*"
}

# Each server takes a free port and logs it.
find_address() {
	address=$(sed -n 's/.*msg="Listening on" .*address=\(127\.0\.0\.1:[0-9]*\).*/\1/p' "$work/$1.log")
	[ -n "$address" ]
}

mkdir "$work/textfiles"
prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults --collector.textfile \
	--collector.textfile.directory="$work/textfiles" >"$work/exporter.log" 2>&1 &
started="$started $!"
eventually find_address exporter

cat >"$work/prometheus.yml" <<END
scrape_configs:
  - {job_name: node, scrape_interval: 1s, static_configs: [{targets: ["$address"]}]}
END
prometheus --web.listen-address=127.0.0.1:0 --config.file="$work/prometheus.yml" \
	--storage.tsdb.path="$work/data" >"$work/prometheus.log" 2>&1 &
started="$started $!"
eventually find_address prometheus

query() {
	curl -sf --noproxy '*' "http://$address/api/v1/query" --data-urlencode "query=$1" |
		jq -r '[.data.result[].value[1]] | join(" ")'
}

holds() {
	[ -n "$(query "$1")" ]
}

gives() {
	got=$(query "$1")
	[ "$got" = "$2" ] || fail "$1 gives '$got', not '$2'"
	echo "ok - $1 gives '$2'"
}

# The fixture's clock runs as fast as it can, so the file is replaced many times during each scrape.
# Its rates are fixed for each second of cpu-clock, not of the wall clock.
eventually holds 'up == 1'
"$PMULAB" stat --fixture $fixture --quiet -a --per-socket -e $events -I 1000 --interval-count 100000000 \
	--prometheus "$work/textfiles/pmulab.prom" 2>"$work/pmulab.log" &
started="$started $!"
eventually holds 'count_over_time(pmulab_event_seconds_total[1m]) >= 4'

per_cpu_second='/ on(place) irate(pmulab_event_seconds_total{event="cpu-clock"}[1m])'
gives "sort(round(irate(pmulab_events_total{event=\"cycles\",copy=\"\"}[1m]) $per_cpu_second))" '2000000000 3000000000'
# 2,500 MiB a second, and 16 CPUs in the socket.
gives "round(16 * irate(pmulab_event_bytes_total{place=\"S1\"}[1m]) $per_cpu_second)" 2621440000
gives 'pmulab_metric{metric="GHz",place="S1",copy=""}' 3
gives 'count({event="cache-misses"} or {event="instructions",place="S0"})' ''
gives 'sum(resets(pmulab_events_total[1m]))' 0
gives 'max_over_time(node_textfile_scrape_error[1m])' 0
