pmulab: 1
about: A machine on which a program that counts itself runs two instructions in each cycle.
machine: {sockets: 2, cores: 4, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu:
    type: 4
    format: {event: "config:0-7", umask: "config:8-15"}
counters:
  - {event: cpu/event=0x3c/, task: workload, rate: 3000000000}
  - {event: cpu/event=0xc0/, task: workload, rate: 6000000000}
  - {event: cycles, task: workload, rate: 3000000000}
  - {event: instructions, task: workload, rate: 6000000000}
