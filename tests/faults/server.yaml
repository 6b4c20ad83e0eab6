pmulab: 1
about: A small server with something of everything, for runs in which calls are made to fail.
machine: {sockets: 2, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu: {type: 4, format: {event: "config:0-7", umask: "config:8-15"}}
  uncore_imc_0:
    type: 14
    cpumask: 0,1
    format: {event: "config:0-7", umask: "config:8-15"}
    events:
      cas_count_read: {terms: "event=0x04,umask=0x03", scale: 6.103515625e-5, unit: MiB, per-pkg: true}
tracepoints: [sched:sched_switch]
tasks:
  - {pid: 100, comm: server, exits: 2, user: 0.5}
  - {pid: 100, tid: 101, comm: worker, exits: 2, user: 0.25}
cgroups: [web, db]
workload: {seconds: 2, user: 1, sys: 0.5}
counters:
  - {event: cycles, rate: 3000, running: 0.5}
  - {event: cycles, cpu: 1, rate: 5000}
  - {event: instructions, rate: 6000}
  - {event: page-faults, rate: 70}
  - {event: sched:sched_switch, rate: 9}
  - {event: uncore_imc_0/cas_count_read/, rate: 163840}
  - {event: rc0, rate: 4000}
  - {event: r3c, rate: 2000}
metrics:
  - {name: per_second, expr: "instructions / duration_time / #num_cpus_online"}
cases:
  - name: per socket
    args: -a --per-socket -e cycles true
    expect: [{at: S0, event: cycles, value: 6000}, {at: S1, event: cycles, value: 10000}]
