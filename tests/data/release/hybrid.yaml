pmulab: 1
about: The hybrid on which the samples in this folder were made.
machine: {cores: 2}
pmus:
  cpu_core: {type: 4, cpus: 0}
  cpu_atom: {type: 10, cpus: 1}
tasks: [{pid: 100, comm: server, exits: 2}]
workload: {seconds: 2}
counters:
  - {event: cpu_core/cycles/, rate: 4000, running: 0.75}
  - {event: cpu_atom/cycles/, rate: 1000, running: 0.25}
  - {event: cpu_core/instructions/, rate: 8000, running: 0.75}
  - {event: cpu_atom/instructions/, rate: 1500, running: 0.25}
