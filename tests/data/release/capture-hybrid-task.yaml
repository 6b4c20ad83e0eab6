pmulab: 1
about: A run of pmulab stat, captured. `pmulab stat --fixture FILE ARGS` replays it.
machine:
  cores: 2
  date: 2025-01-01 00:00:00
pmus:
  cpu_atom: {type: 10, cpus: 1}
  cpu_core: {type: 4, cpus: 0}
cases:
  - name: as captured
    args: -p 100 -e cycles,instructions
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {event: cpu_atom/cycles/, value: 500}
      - {event: cpu_core/cycles/, value: 6000}
      - {event: cpu_atom/instructions/, value: 750}
      - {event: cpu_core/instructions/, value: 12000}
capture: |
 given args -p 100 -e cycles,instructions
 run
 folder /proc/100/task ok 100/
 file /proc/100/comm ok server
 open 1 type=0,config=0xa00000000,inherit,exclude_guest "task 100"
 open 2 type=0,config=0x400000000,inherit,exclude_guest "task 100"
 open 3 type=0,config=0xa00000001,inherit,exclude_guest "task 100"
 open 4 type=0,config=0x400000001,inherit,exclude_guest "task 100"
 now 0
 wait forever
 woke tasks-gone
 now 2000000000
 read
 1 500 0 1500000000
 2 6000 0 500000000
 3 750 0 1500000000
 4 12000 0 500000000
 done
 end
