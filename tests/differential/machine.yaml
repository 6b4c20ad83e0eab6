pmulab: 1
about: The machine that the tests of `pmulab exec` put other programs on.
machine: {sockets: 2, cores: 6, offline: 1, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu:
    type: 4
    format: {event: "config:0-7", umask: "config:8-15"}
  uncore_box:
    type: 14
    cpumask: 0,6
    format: {event: "config:0-7"}
    events: {ticks: event=1, tocks: event=2}
tasks:
  - {pid: 4000001, comm: worker}
  - {pid: 4000002, comm: gone, exits: 0.000000001}
cgroups: [db, web, web/frontend]
workload: {seconds: 2.5, user: 1.25, sys: 0.5, exit: 3}
counters:
  - {event: cycles, rate: 1000}
  - {event: cycles, task: workload, rate: 3000000000}
  - {event: cycles, task: 4000001, rate: 5000000000}
  - {event: cycles, cgroup: web, rate: 7000000000}
  - {event: instructions, task: workload, rate: 6000000000}
  - {event: uncore_box/ticks/, cpu: 0, rate: 100}
  - {event: uncore_box/ticks/, cpu: 6, rate: 200}
