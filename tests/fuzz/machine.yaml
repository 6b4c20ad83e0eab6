pmulab: 1
about: A little of everything, for made-up command lines, events and expressions to run on.
machine: {sockets: 2, cores: 2, breakpoints: 2, tsc_hz: 2e9, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu_core: &core
    type: 4
    cpus: 0-2
    slots: 4
    driver: topdown
    format: {event: "config:0-7,32-35", umask: "config:8-15", edge: "config:18", ldlat: "config1:0-15"}
    events:
      slots: event=0,umask=4
      topdown-retiring: event=0,umask=0x80
      topdown-bad-spec: event=0,umask=0x81
      topdown-fe-bound: event=0,umask=0x82
      topdown-be-bound: event=0,umask=0x83
      mem-loads: event=0xcd,umask=1,ldlat=?
  cpu_atom: {<<: *core, type: 10, cpus: 3, driver: plain, events: {}}
  uncore_imc_0: &imc
    type: 14
    cpumask: 0,2
    format: {event: "config:0-7", umask: "config:8-15"}
    events:
      cas_count_read: {terms: "event=0x04,umask=0x03", scale: 6.103515625e-5, unit: MiB}
      level: {terms: event=5, per-pkg: true, snapshot: true}
  uncore_imc_1: {<<: *imc, type: 15}
tracepoints: [sched:sched_switch, sched:sched_wakeup]
tasks:
  - {pid: 100, comm: server}
  - {pid: 100, tid: 101, comm: "\e[2J,\"\n", exits: 0.5}
  - {pid: 100, tid: 102, starts: 0.25}
cgroups: [web/frontend, {path: web/job, created: 0.25, removed: 0.75}]
timeline:
  - {at: 0.5, control: "enable\n"}
  - {at: 0.75, offline: 1}
  - {at: 2, signal: INT}
counters:
  - {event: cycles, rate: 3e9, running: 0.5}
  - {event: instructions, rate: 4e9, noise: 0.1}
  - {event: branches, rate: 1e9, fail: {read: EIO, after: 0.6}}
  - {event: page-faults, rate: 100}
  - {event: uncore_imc_0/cas_count_read/, rate: 163840}
metrics:
  - {name: ipc, expr: instructions / cycles, group: own, threshold: ipc < 1}
  - {name: bandwidth, expr: 64 * uncore_imc@cas_count_read@ / duration_time, group: own, unit: B/s}
