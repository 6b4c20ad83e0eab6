pmulab: 1
about: The server on which the samples in this folder were made.
machine: {sockets: 2, dies: 2, cores: 2, threads: 2, cpuid: GenuineIntel-6-55-4}
pmus:
  cpu: {type: 4, format: {event: "config:0-7", umask: "config:8-15"}}
  uncore_imc_0:
    type: 14
    cpumask: 0,4
    format: {event: "config:0-7", umask: "config:8-15"}
    events:
      cas_count_read: {terms: "event=0x04,umask=0x03", scale: 6.103515625e-5, unit: MiB, per-pkg: true}
tasks:
  - {pid: 100, comm: server, exits: 2, user: 0.5}
  - {pid: 100, tid: 101, comm: worker, exits: 2, user: 0.25}
  - {pid: 100, tid: 102, comm: late, starts: 0.5, exits: 1.5}
cgroups: [web, db]
workload: {seconds: 2, user: 1, sys: 0.5}
counters:
  - {event: cycles, rate: 3000, running: 0.5}
  - {event: cycles, cpu: 1, rate: 5000}
  - {event: cycles, task: 101, rate: 700}
  - {event: cycles, cgroup: db, rate: 90}
  - {event: instructions, rate: 6000}
  - {event: uncore_imc_0/cas_count_read/, rate: 163840}
  - {event: rc0, rate: 4000}
  - {event: r3c, rate: 2000}
metrics:
  - {name: per_second, expr: "instructions / duration_time / #num_cpus_online"}
