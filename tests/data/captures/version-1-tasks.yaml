# The lines of format version 1 that runs on tasks have. The counts are made up, and the expected values worked out by
# hand. It must replay in every later release: never change it.
pmulab: 1
cases:
  - name: as captured
    args: -p 7 -D -1 -r 2 -e sched:sched_switch --filter 'prev_pid == 7' -- command
    expect: [{event: sched:sched_switch, value: 15}]
  - name: the first run, by thread
    args: -p 7 -D -1 --per-thread -e sched:sched_switch --filter 'prev_pid == 7' -- command
    only: true
    expect: [{at: thread "é"-7, event: sched:sched_switch, value: 10}]
capture: |
 folder /sys/kernel/tracing/events ok "enable\nsched/"
 folder /sys/kernel/tracing/events/sched ok sched_switch/
 file /sys/kernel/tracing/events/sched/sched_switch/id ok 300
 given args -p 7 -D -1 -r 2 -e sched:sched_switch --filter "prev_pid == 7" -- command
 given anonymous
 control channel ok
 run
 folder /proc/7/task ok 7/
 file /proc/7/comm ok "thread \x22\xc3\xa9\x22"
 open 1 type=2,config=0x12c,inherit "task 7"
 filter 1 "prev_pid == 7" ok
 now 100
 wait forever
 woke control "enable\n"
 now 900
 wait forever
 woke exit 0 0 5000 6000 4096
 now 1000000
 read
 1 10 -1000
 done
 run
 open 1 type=2,config=0x12c,inherit "task 7"
 filter 1 "prev_pid == 7" ok
 now 100
 wait forever
 woke control "enable\n"
 now 900
 wait forever
 woke exit 0 0 5000 6000 4096
 now 1000000
 read
 1 20 -1000
 done
 end
