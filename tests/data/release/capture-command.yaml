pmulab: 1
about: A run of pmulab stat, captured. `pmulab stat --fixture FILE ARGS` replays it.
machine:
  sockets: 2
  dies: 2
  cores: 2
  threads: 2
  cpuid: GenuineIntel-6-55-4
  date: 2025-01-01 00:00:00
pmus:
  cpu:
    type: 4
    format: {event: "config:0-7", umask: "config:8-15"}
  uncore_imc_0:
    type: 14
    cpumask: 0,4
    format: {event: "config:0-7", umask: "config:8-15"}
    events:
      cas_count_read: {terms: "event=0x04,umask=0x03", scale: 6.103515625e-5, unit: MiB, per-pkg: true}
metrics:
  - name: per_second
    expr: "instructions / duration_time / #num_cpus_online"
cases:
  - name: as captured
    args: -- true
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {event: task-clock, value: 2000.00}
      - {metric: CPUs utilized, value: 1.000}
      - {event: context-switches, value: 0}
      - {event: cpu-migrations, value: 0}
      - {event: page-faults, value: 0}
      - {event: cycles, value: 6000}
      - {metric: GHz, value: 0.000}
      - {event: instructions, value: 12000}
      - {metric: insn per cycle, value: 2.00}
      - {event: branches, value: 0}
      - {event: branch-misses, value: 0}
capture: |
 given args -- true
 run
 open 1 type=1,config=0x1,inherit workload
 open 2 type=1,config=0x3,inherit workload 1
 open 3 type=1,config=0x4,inherit workload 1
 open 4 type=1,config=0x2,inherit workload 1
 open 5 type=0,config=0,inherit,exclude_guest workload
 open 6 type=0,config=0x1,inherit,exclude_guest workload
 open 7 type=0,config=0x4,inherit,exclude_guest workload
 open 8 type=0,config=0x5,inherit,exclude_guest workload
 now 0
 wait forever
 woke exit 0 0 1000000000 500000000 0
 now 2000000000
 read
 1 ~0,0,0,0
 5 3000 0 1000000000
 6 12000
 7 0
 8 0
 done
 end
