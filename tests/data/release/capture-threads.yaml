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
    args: -p 100 --follow-threads -I 1000 -e cycles,instructions
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {time: 1, at: server-100, event: cycles, value: 3000}
      - {time: 1, at: worker-101, event: cycles, value: 700}
      - {time: 1, at: late-102, event: cycles, value: 1500}
      - {time: 1, at: (other)-0, event: cycles, value: 0}
      - {time: 1, at: server-100, event: instructions, value: 6000}
      - {time: 1, at: server-100, metric: insn per cycle, value: 2.00}
      - {time: 1, at: worker-101, event: instructions, value: 6000}
      - {time: 1, at: worker-101, metric: insn per cycle, value: 8.57}
      - {time: 1, at: late-102, event: instructions, value: 3000}
      - {time: 1, at: late-102, metric: insn per cycle, value: 2.00}
      - {time: 1, at: (other)-0, event: instructions, value: 0}
capture: |
 given args -p 100 --follow-threads -I 1000 -e cycles,instructions
 run
 folder /proc/100/task ok "100/\n101/"
 file /proc/100/comm ok server
 file /proc/101/comm ok worker
 open 1 type=0,config=0,inherit,exclude_guest "task 100"
 open 2 type=0,config=0,exclude_guest "task 100"
 open 3 type=0,config=0x1,inherit,exclude_guest "task 100"
 open 4 type=0,config=0x1,exclude_guest "task 100"
 open 5 type=0,config=0,inherit,exclude_guest "task 101"
 open 6 type=0,config=0,exclude_guest "task 101"
 open 7 type=0,config=0x1,inherit,exclude_guest "task 101"
 open 8 type=0,config=0x1,exclude_guest "task 101"
 now 0
 wait 20000000
 woke deadline
 now 20000000
 file /proc/loadavg ok " 101"
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 file /proc/loadavg ok " 102"
 folder /proc/100/task ok "100/\n101/\n102/"
 file /proc/102/comm ok late
 open 9 type=0,config=0,exclude_guest "task 102"
 open 10 type=0,config=0x1,exclude_guest "task 102"
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 tick 0
 2 1500 0 500000000
 4 6000
 6 700
 8 6000
 9 750 0 250000000
 10 3000
 1 2250 500000000 750000000
 3 9000 500000000
 5 700
 7 6000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke deadline
 now 20000000
 wait
 woke tasks-gone
 now 20000000
 read
 2 1500 0 500000000
 4 6000
 6 700
 8 6000
 9 750 -500000000 250000000
 10 3000 -500000000
 1 2250 500000000 750000000
 3 9000 500000000
 5 700
 7 6000
 done
 end
