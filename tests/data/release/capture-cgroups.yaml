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
    args: -C 0,1 -e cycles --for-each-cgroup '^.b' -- true
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {cgroup: db, event: cycles, value: 360}
capture: |
 given args -C 0,1 -e cycles --for-each-cgroup ^.b -- true
 run
 folder /sys/fs/cgroup ok "db/\nweb/"
 folder /sys/fs/cgroup/db ok
 folder /sys/fs/cgroup/web ok
 open 1 type=0,config=0,exclude_guest "cpu 0 cgroup /db"
 open 2 type=0,config=0,exclude_guest "cpu 1 cgroup /db"
 now 0
 wait 100000000
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke deadline
 now 100000000
 wait
 woke exit 0 0 1000000000 500000000 0
 now 100000000
 read
 1 180
 2 180
 done
 end
