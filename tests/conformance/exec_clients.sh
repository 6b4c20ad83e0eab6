#!/bin/sh
# Clients that we did not write get the fixture's numbers under `exec`: both perfs, Python's ctypes, hwloc, and
# node_exporter, which is written in Go and listens on loopback only.
set -eu

work=$(mktemp -d)
server=
finish() {
	[ -z "$server" ] || kill "$server"
	wait
	rm -rf "$work"
}
trap finish EXIT
trap 'exit 1' INT TERM

# expect NAME WANTED GOT
expect() {
	[ "$2" = "$3" ] || { echo "not ok - $1: wanted '$2', got '$3'" >&2 && exit 1; }
	echo "ok - $1"
}

# skylake-x has 36 CPUs of 2.4 GHz in one socket, and 36 of 3 GHz in the other.
for perf in "$PERF_6_12" "$PERF_7_3"; do
	expect "${perf##*/}" 'S0,36,86400000000 S1,36,108000000000' "$(
		"$PMULAB" exec --virtual "$perf" skylake-x -- "$perf" stat -a --per-socket -x, -e cycles true 2>&1 |
			cut -d, -f1-3 | xargs
	)"
	expect "${perf##*/}, pinned to CPU 1" 2400000000 "$(
		"$PMULAB" exec --virtual "$perf" skylake-x -- taskset -c 1 "$perf" stat -x, -e cycles true 2>&1 | cut -d, -f1
	)"
done

expect ctypes 2400000 "$(
	"$PMULAB" exec --step 0.001 skylake-x -- python3 - <<-'END'
		import ctypes, platform, struct
		libc = ctypes.CDLL("libc.so.6")
		number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
		disabled_cycles = struct.pack("IIQQQQQ16x", 0, 64, 0, 0, 0, 0, 1)
		fd = libc.syscall(number, disabled_cycles, 0, -1, -1, ctypes.c_ulong(0))
		libc.ioctl(fd, 0x2400, 0)
		libc.ioctl(fd, 0x2401, 0)
		count = ctypes.c_uint64()
		libc.read(fd, ctypes.byref(count), 8)
		print(count.value)
	END
)"

expect 'hwloc, with no complaint' 72 "$("$PMULAB" exec skylake-x -- hwloc-calc --number-of pu all 2>&1)"

cat >"$work/machine.yaml" <<'END'
pmulab: 1
machine: {cores: 5, cpuid: GenuineIntel-6-55-4}
pmus: {cpu: {type: 4}}
counters:
  - {event: cycles, cpu: 3, readings: [[0.9, 3003, 1, 1]]}
  - {event: cycles, cpu: 4, readings: [[0.9, 4004, 1, 1]]}
END
exporter=$(scripts/fetch-prometheus.sh "$(dirname "$PERF_6_12")")/prometheus-node-exporter
"$PMULAB" exec --step 0.001 "$work/machine.yaml" -- "$exporter" --web.listen-address=127.0.0.1:0 \
	--collector.disable-defaults --collector.cpu --collector.perf --collector.perf.cpus=3,4 >"$work/log" 2>&1 &
server=$!
for _ in $(seq 300); do
	address=$(sed -n 's/.*msg="Listening on" .*address=\(127\.0\.0\.1:[0-9]*\).*/\1/p' "$work/log")
	[ -z "$address" ] || break
	sleep 0.2
done
# Each scrape moves the fixture's time on, until it has passed that of the readings.
for _ in $(seq 50); do
	curl -fsS --noproxy '*' "http://${address:?}/metrics" >"$work/metrics"
	! grep -q '^node_perf_cpucycles_total{cpu="3"} [1-9]' "$work/metrics" || break
done
curl -fsS --noproxy '*' "http://$address/metrics" >"$work/metrics"
expect "node_exporter's counters" '3003 4004' "$(awk '/^node_perf_cpucycles_total/ { print $2 }' "$work/metrics" | xargs)"
expect "node_exporter's CPUs" 5 "$(grep -c '^node_cpu_seconds_total.*idle' "$work/metrics")"
