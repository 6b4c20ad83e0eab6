pmulab: 1
about: A Skylake-X with the PMUs that its metrics use, for perf's shell tests. It runs 1.5 instructions in a cycle.
machine: {sockets: 2, cores: 2, threads: 2, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu:
    type: 4
    format:
      {event: "config:0-7", umask: "config:8-15", edge: "config:18", any: "config:21", inv: "config:23",
       cmask: "config:24-31", in_tx: "config:32", in_tx_cp: "config:33", offcore_rsp: "config1:0-63",
       ldlat: "config1:0-15", frontend: "config1:0-23"}
    events:
      cycles-t: "event=0x3c,in_tx=1"
      cycles-ct: "event=0x3c,in_tx=1,in_tx_cp=1"
      tx-start: "event=0xc9,umask=0x1"
      el-start: "event=0xc8,umask=0x1"
  msr:
    type: 10
    format: {event: "config:0-63"}
    events: {tsc: "event=0", aperf: "event=1", smi: "event=4"}
  power:
    type: 11
    cpumask: 0,2
    format: {event: "config:0-7"}
    events: {energy-pkg: "event=2", energy-ram: "event=3"}
  cstate_core:
    type: 12
    cpumask: 0-3
    format: {event: "config:0-63"}
    events: {c3-residency: "event=1", c6-residency: "event=2", c7-residency: "event=3"}
  cstate_pkg:
    type: 13
    cpumask: 0,2
    format: {event: "config:0-63"}
    events: {c2-residency: "event=0", c3-residency: "event=1", c6-residency: "event=2", c7-residency: "event=3"}
  uncore_imc_0: {type: 14, cpumask: "0,2", format: &box {event: "config:0-7", umask: "config:8-15", thresh: "config:24-31"}}
  uncore_upi_0: {type: 15, cpumask: "0,2", format: *box}
  uncore_cha_0:
    type: 16
    cpumask: 0,2
    format: {event: "config:0-7", umask: "config:8-15", thresh: "config:24-31", filter: "config1:0-63"}
  uncore_iio_0:
    type: 17
    cpumask: 0,2
    format: {event: "config:0-7", umask: "config:8-15", ch_mask: "config:36-43", fc_mask: "config:44-46"}
counters:
  - {event: cycles, rate: 2000000000}
  - {event: instructions, rate: 3000000000}
  - {event: cpu/event=0x3c/, rate: 2000000000}
  - {event: cpu/event=0xc0/, rate: 3000000000}
