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
    args: -a -A -e cycles -- true
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {at: CPU1, event: cpu_atom/cycles/, value: 2000}
      - {at: CPU0, event: cpu_core/cycles/, value: 8000}
capture: |
 given args -a -A -e cycles -- true
 run
 open 1 type=0,config=0x400000000,exclude_guest "cpu 0"
 open 2 type=0,config=0xa00000000,exclude_guest "cpu 1"
 now 0
 wait forever
 woke exit 0 0 0 0 0
 now 2000000000
 read
 1 6000 0 500000000
 2 500 0 1500000000
 done
 end
