# A capture in format version 1, with every kind of line that a run on CPUs has. The counts are made up, and the
# expected values worked out by hand. It must replay in every later release: never change it.
pmulab: 1
machine:
  sockets: 2
  cores: 1
  date: 2025-06-01 08:00:00
pmus:
  cpu: {type: 4, format: {event: "config:0-7"}}
cases:
  - name: as captured
    args: -a -A -I 1000 -e cpu-clock,cs,vendor.loads,bus-cycles -M twice
    exit: 130
    expect:
      - {time: 1.0000005, at: CPU0, event: cpu-clock, value: 1000.00}
      - {time: 1.0000005, at: CPU0, event: cs, value: 10}
      - {time: 1.0000005, at: CPU1, event: cs, value: 20}
      - {time: 1.0000005, at: CPU0, event: vendor.loads, value: 400, running: 25.00}
      - {time: 1.0000005, at: CPU1, event: vendor.loads, value: 300, running: 100.00}
      - {time: 1.0000005, at: CPU1, event: bus-cycles, value: not supported}
      - {time: 1.0000005, at: CPU1, metric: twice, value: 600}
      - {time: 2.0000005, at: CPU0, event: cs, value: 11}
      - {time: 2.0000005, at: CPU1, event: vendor.loads, value: not counted}
      - {time: 2.5, at: CPU0, event: cs, value: 12}
      - {time: 2.5, at: CPU1, event: cs, value: 2}
  - name: in total
    args: -a --per-socket -e cs
    exit: 130
    only: true
    expect:
      - {at: S0, event: cs, value: 33}
      - {at: S1, event: cs, value: 43}
  - {name: one CPU's time, args: -C 0 -e user_time, exit: 130, expect: [{event: user_time, value: 70000000}]}
capture: |
 given args -a -A -I 1000 -e cpu-clock,cs,vendor.loads,bus-cycles -M twice
 given metric name=twice "expr=2 * VENDOR.LOADS" scale=0
 given event name=VENDOR.LOADS terms=event=0xd0 unit= scale=1
 run
 open 1 type=1,config=0 "cpu 0"
 open 2 type=1,config=0x3 "cpu 0" 1
 open 3 type=4,config=0xd0,exclude_guest "cpu 0"
 refused type=0,config=0x6,exclude_guest "cpu 0" ENOENT 0
 open 4 type=1,config=0 "cpu 1"
 open 5 type=1,config=0x3 "cpu 1" 4
 open 6 type=4,config=0xd0,exclude_guest "cpu 1"
 now 1000
 times "cpu 0" ok "10000000 0"
 times "cpu 1" ok "20000000 0"
 wait 1000001000
 tick 500
 1 ~-7,10 -1500
 3 100 -1500 750000000
 4 ~0,20 -1500
 6 300 -1500
 wait 1000000000
 tick 500
 1 ~3,11
 3 100 0 500000000
 4 1000000000,21
 lost 6 EIO
 wait
 woke cpu 1
 file /sys/devices/system/cpu/online ok 0
 4 ~0,2 200000000
 6 50 200000000
 close 5
 close 4
 close 6
 wait 0
 woke signal 2 1
 times "cpu 0" ok "80000000 0"
 times "cpu 1" ok "50000000 0"
 now 499999500
 read
 1 ~0,12
 3 100
 done
 end
