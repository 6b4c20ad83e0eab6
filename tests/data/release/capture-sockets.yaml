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
    args: -a --per-socket -I 1000 -e cycles,uncore_imc/cas_count_read/ -M thread_ipc -- true
    exit: 0  
    expect: # what the run printed first; put the right value in place of a wrong one
      - {time: 1, at: S0, event: cycles, value: 26000}
      - {time: 1, at: S0, event: uncore_imc/cas_count_read/, value: 10.00}
      - {time: 1, at: S0, event: INST_RETIRED.ANY, value: 32000}
      - {time: 1, at: S0, metric: thread_ipc, value: 2.00}
      - {time: 1, at: S0, event: CPU_CLK_UNHALTED.THREAD, value: 16000}
      - {time: 1, at: S1, event: cycles, value: 24000}
      - {time: 1, at: S1, event: uncore_imc/cas_count_read/, value: 10.00}
      - {time: 1, at: S1, event: INST_RETIRED.ANY, value: 32000}
      - {time: 1, at: S1, metric: thread_ipc, value: 2.00}
      - {time: 1, at: S1, event: CPU_CLK_UNHALTED.THREAD, value: 16000}
capture: |
 given args -a --per-socket -I 1000 -e cycles,uncore_imc/cas_count_read/ -M thread_ipc -- true
 given metric name=thread_ipc "expr=INST_RETIRED.ANY / CPU_CLK_UNHALTED.THREAD" groups=Summary scale=0 "threshold=thread_ipc < 0.5"
 given event name=INST_RETIRED.ANY terms=event=0xc0 unit= scale=1
 given event name=CPU_CLK_UNHALTED.THREAD terms=event=0x3c unit= scale=1
 run
 open 1 type=0,config=0,exclude_guest "cpu 0"
 open 2 type=14,config=0x304 "cpu 0"
 open 3 type=4,config=0xc0,exclude_guest "cpu 0"
 open 4 type=4,config=0x3c,exclude_guest "cpu 0" 3
 open 5 type=0,config=0,exclude_guest "cpu 1"
 open 6 type=4,config=0xc0,exclude_guest "cpu 1"
 open 7 type=4,config=0x3c,exclude_guest "cpu 1" 6
 open 8 type=0,config=0,exclude_guest "cpu 2"
 open 9 type=4,config=0xc0,exclude_guest "cpu 2"
 open 10 type=4,config=0x3c,exclude_guest "cpu 2" 9
 open 11 type=0,config=0,exclude_guest "cpu 3"
 open 12 type=4,config=0xc0,exclude_guest "cpu 3"
 open 13 type=4,config=0x3c,exclude_guest "cpu 3" 12
 open 14 type=0,config=0,exclude_guest "cpu 4"
 open 15 type=14,config=0x304 "cpu 4"
 open 16 type=4,config=0xc0,exclude_guest "cpu 4"
 open 17 type=4,config=0x3c,exclude_guest "cpu 4" 16
 open 18 type=0,config=0,exclude_guest "cpu 5"
 open 19 type=4,config=0xc0,exclude_guest "cpu 5"
 open 20 type=4,config=0x3c,exclude_guest "cpu 5" 19
 open 21 type=0,config=0,exclude_guest "cpu 6"
 open 22 type=4,config=0xc0,exclude_guest "cpu 6"
 open 23 type=4,config=0x3c,exclude_guest "cpu 6" 22
 open 24 type=0,config=0,exclude_guest "cpu 7"
 open 25 type=4,config=0xc0,exclude_guest "cpu 7"
 open 26 type=4,config=0x3c,exclude_guest "cpu 7" 25
 open 27 type=0,config=0,exclude_guest "cpu 8"
 open 28 type=4,config=0xc0,exclude_guest "cpu 8"
 open 29 type=4,config=0x3c,exclude_guest "cpu 8" 28
 open 30 type=0,config=0,exclude_guest "cpu 9"
 open 31 type=4,config=0xc0,exclude_guest "cpu 9"
 open 32 type=4,config=0x3c,exclude_guest "cpu 9" 31
 open 33 type=0,config=0,exclude_guest "cpu 10"
 open 34 type=4,config=0xc0,exclude_guest "cpu 10"
 open 35 type=4,config=0x3c,exclude_guest "cpu 10" 34
 open 36 type=0,config=0,exclude_guest "cpu 11"
 open 37 type=4,config=0xc0,exclude_guest "cpu 11"
 open 38 type=4,config=0x3c,exclude_guest "cpu 11" 37
 open 39 type=0,config=0,exclude_guest "cpu 12"
 open 40 type=4,config=0xc0,exclude_guest "cpu 12"
 open 41 type=4,config=0x3c,exclude_guest "cpu 12" 40
 open 42 type=0,config=0,exclude_guest "cpu 13"
 open 43 type=4,config=0xc0,exclude_guest "cpu 13"
 open 44 type=4,config=0x3c,exclude_guest "cpu 13" 43
 open 45 type=0,config=0,exclude_guest "cpu 14"
 open 46 type=4,config=0xc0,exclude_guest "cpu 14"
 open 47 type=4,config=0x3c,exclude_guest "cpu 14" 46
 open 48 type=0,config=0,exclude_guest "cpu 15"
 open 49 type=4,config=0xc0,exclude_guest "cpu 15"
 open 50 type=4,config=0x3c,exclude_guest "cpu 15" 49
 now 0
 wait 1000000000
 tick 0
 1 1500 0 500000000
 2 163840
 3 4000,2000
 5 5000
 6 4000,2000
 8 1500 0 500000000
 9 4000,2000
 11 1500 0 500000000
 12 4000,2000
 14 1500 0 500000000
 15 163840
 16 4000,2000
 18 1500 0 500000000
 19 4000,2000
 21 1500 0 500000000
 22 4000,2000
 24 1500 0 500000000
 25 4000,2000
 27 1500 0 500000000
 28 4000,2000
 30 1500 0 500000000
 31 4000,2000
 33 1500 0 500000000
 34 4000,2000
 36 1500 0 500000000
 37 4000,2000
 39 1500 0 500000000
 40 4000,2000
 42 1500 0 500000000
 43 4000,2000
 45 1500 0 500000000
 46 4000,2000
 48 1500 0 500000000
 49 4000,2000
 wait
 woke exit 0 0 1000000000 500000000 0
 now 1000000000
 read
 1 1500 0 500000000
 2 163840
 3 4000,2000
 5 5000
 6 4000,2000
 8 1500 0 500000000
 9 4000,2000
 11 1500 0 500000000
 12 4000,2000
 14 1500 0 500000000
 15 163840
 16 4000,2000
 18 1500 0 500000000
 19 4000,2000
 21 1500 0 500000000
 22 4000,2000
 24 1500 0 500000000
 25 4000,2000
 27 1500 0 500000000
 28 4000,2000
 30 1500 0 500000000
 31 4000,2000
 33 1500 0 500000000
 34 4000,2000
 36 1500 0 500000000
 37 4000,2000
 39 1500 0 500000000
 40 4000,2000
 42 1500 0 500000000
 43 4000,2000
 45 1500 0 500000000
 46 4000,2000
 48 1500 0 500000000
 49 4000,2000
 done
 end
