pmulab: 1
about: Four counters, and events that cannot be read or go backwards.
pmus:
  cpu: {type: 4, general_counters: 4, fixed_counters: [cycles, instructions], generic: {bus-cycles: null}}
workload: {user: 0.75, sys: 0.25}
counters:
  - {event: cycles, rate: 3e9}
  - {event: instructions, rate: 6e9}
  - {event: page-faults, rate: 1e6}
  - {event: r1, rate: 1e9}
  - {event: r8, rate: 8e9}
  - {event: r20, rate: 1e9, fail: {read: EIO, after: 0.0015, until: 0.0025}}
  - {event: r21, readings: [[0.001, 9, 1000, 1000], [0.002, 5, 2000, 2000]]}
  - {event: r22, fail: {open: EBUSY}}
metrics:
  - {name: per_fault, expr: cycles / faults}
