pmulab: 1
about: A hybrid on which a thread, a cgroup and a CPU come and go while commands arrive.
machine: {cores: 2}
pmus:
  cpu_core: {type: 4, cpus: 0}
  cpu_atom: {type: 10, cpus: 1}
tasks:
  - {pid: 100, comm: server, exits: 0.1}
  - {pid: 100, tid: 101, comm: worker, starts: 0.03, exits: 0.07}
cgroups: [web, {path: web/job, created: 0.15, removed: 0.35}]
workload: {seconds: 0.5}
timeline:
  - {at: 0.2, control: "ping\n"}
  - {at: 0.41, offline: 1}
  - {at: 0.45, online: 1}
counters:
  - {event: cpu_core/cycles/, rate: 4000000}
  - {event: cpu_core/cycles/, task: 100-101, rate: 4000000, running: 0.25}
  - {event: cpu_atom/cycles/, rate: 1000000}
  - {event: cpu_atom/cycles/, task: 100-101, rate: 1000000, running: 0.25}
  - {event: page-faults, rate: 7000}
