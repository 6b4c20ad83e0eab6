pmulab: 1
about: Two sockets of two cores, for the tests of recordings. version-1.data and version-1.pipe were recorded on it.
machine: {sockets: 2, cores: 2}
pmus:
  cpu: {type: 4}
  uncore_box_0: &box
    type: 14
    cpumask: 0,2
    format: {event: "config:0-7"}
    events:
      ticks: {terms: event=1, scale: 0.5, unit: MiB}
      joules: {terms: event=2, per-pkg: true}
      level: {terms: event=3, snapshot: true}
  uncore_box_1: {<<: *box, type: 15}
cgroups: [web, {path: web2, created: 1.5}]
tasks:
  - {pid: 100, comm: server}
  - {pid: 100, tid: 101, comm: worker}
workload: {seconds: 2.5, user: 1.5, sys: 0.25}
counters:
  - {event: cycles, rate: 1000}
  - {event: cycles, cpu: 3, rate: 4000, running: 0.5}
  - {event: cycles, task: 101, rate: 3000}
  - {event: instructions, rate: 2000}
  - {event: branches, fail: {open: ENOENT}}
  - {event: uncore_box_0/ticks/, rate: 100}
  - {event: uncore_box_1/ticks/, cpu: 2, rate: 40}
metrics:
  - {name: per_second, expr: cycles / duration_time if cycles > 0 else -1, unit: Hz, threshold: per_second > 3000}
