pmulab: 1
about: The thread spends 30 ms on a 4 GHz core, then 10 ms on a 2 GHz core that has only two counters, and so on.
machine: {cores: 4}
pmus:
  cpu_core: {type: 4, cpus: 0-1, general_counters: 4, fixed_counters: [cycles]}
  cpu_atom: {type: 10, cpus: 2-3, general_counters: 2, fixed_counters: [cycles]}
workload: {runs_on: [{cpu: 0, seconds: 0.03}, {cpu: 3, seconds: 0.01}]}
counters:
  - {event: cpu_core/cycles/, rate: 4e9}
  - {event: cpu_atom/cycles/, rate: 2e9}
  - {event: cpu_atom/branches/, rate: 4e8}
