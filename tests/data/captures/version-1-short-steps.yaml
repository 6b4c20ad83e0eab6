# A capture in format version 1, with steps on one line. The counts are made up, and the expected values worked out by
# hand. It must replay in every later release: never change it.
pmulab: 1
machine: {cores: 2}
cases:
  - name: as captured
    args: -a -A -I 1000 --interval-count 4 -e cpu-clock,cs
    expect:
      - {time: 2.0000005, at: CPU0, event: cs, value: 11}
      - {time: 2.0000005, at: CPU1, event: cs, value: 21}
      - {time: 3.02, at: CPU0, event: cpu-clock, value: 1020.00}
      - {time: 3.02, at: CPU1, event: cpu-clock, value: 1018.00}
      - {time: 3.02, at: CPU1, event: cs, value: 22}
  - {name: in total, args: -a -e cs, expect: [{event: cs, value: 132}]}
capture: |
 given args -a -A -I 1000 --interval-count 4 -e cpu-clock,cs
 run
 open 1 type=1,config=0 "cpu 0"
 open 2 type=1,config=0x3 "cpu 0" 1
 open 3 type=1,config=0 "cpu 1"
 open 4 type=1,config=0x3 "cpu 1" 3
 now 0
 wait 1000000000
 +500 ~0,10;~0,20
 +500 ~0,11;~0,21
 +20000000 ~500,12;~500,22 -2000000
 tick 500
 1 ~0,13
 3 ~0,23
 done
 end
