pmulab: 1
about: The metrics of the Default group stand under their headings, and their events have no rows.
machine: {cores: 2, cpuid: GenuineIntel-6-8F-4}
pmus:
  cpu:
    type: 4
    format: {event: "config:0-7", umask: "config:8-15", cmask: "config:24-31", inv: "config:23", edge: "config:18"}
    events:
      slots: "event=0x00,umask=0x4"
      topdown-retiring: "event=0x00,umask=0x80"
      topdown-bad-spec: "event=0x00,umask=0x81"
      topdown-fe-bound: "event=0x00,umask=0x82"
      topdown-be-bound: "event=0x00,umask=0x83"
      topdown-heavy-ops: "event=0x00,umask=0x84"
      topdown-br-mispredict: "event=0x00,umask=0x85"
      topdown-fetch-lat: "event=0x00,umask=0x86"
      topdown-mem-bound: "event=0x00,umask=0x87"
counters:
  - {event: cycles, rate: 2000}
  - {event: instructions, rate: 3000}
  - {event: cpu/slots/, rate: 10000, running: 0.5}
  - {event: cpu/topdown-retiring/, rate: 4000, running: 0.5}
  - {event: cpu/topdown-bad-spec/, rate: 1000, running: 0.5}
  - {event: cpu/topdown-fe-bound/, rate: 2000, running: 0.5}
  - {event: cpu/topdown-be-bound/, rate: 3000, running: 0.5}
cases:
  - name: text
    args: "true"
    output: |2+

       Performance counter stats for 'true':

                 1000.00 msec task-clock                       #    1.000 CPUs utilized
                       0      context-switches                 #    0.000 /sec
                       0      cpu-migrations                   #    0.000 /sec
                       0      page-faults                      #    0.000 /sec
                    2000      cycles                           #    0.000 GHz
                    3000      instructions                     #    1.50  insn per cycle
                       0      branches                         #    0.000 /sec
                       0      branch-misses
                              TopdownL1                 #     30.0 %  tma_backend_bound
                                                        #     10.0 %  tma_bad_speculation
                                                        #     20.0 %  tma_frontend_bound
                                                        #     40.0 %  tma_retiring
                              TopdownL2                 #      0.0 %  tma_branch_mispredicts
                                                        #     30.0 %  tma_core_bound
                                                        #     20.0 %  tma_fetch_bandwidth
                                                        #      0.0 %  tma_fetch_latency
                                                        #      0.0 %  tma_heavy_operations
                                                        #     40.0 %  tma_light_operations
                                                        #     10.0 %  tma_machine_clears
                                                        #      0.0 %  tma_memory_bound         (50.00%)

             1.000000000 seconds time elapsed

             0.000000000 seconds user
             0.000000000 seconds sys


  - name: CSV
    args: -x, true
    output: |
      1000.00,msec,task-clock,1000000000,100.00,1.000,CPUs utilized
      0,,context-switches,1000000000,100.00,0.000,/sec
      0,,cpu-migrations,1000000000,100.00,0.000,/sec
      0,,page-faults,1000000000,100.00,0.000,/sec
      2000,,cycles,1000000000,100.00,0.000,GHz
      3000,,instructions,1000000000,100.00,1.50,insn per cycle
      0,,branches,1000000000,100.00,0.000,/sec
      0,,branch-misses,1000000000,100.00,,
      ,500000000,50.00,,,,TopdownL1
      ,,,,,30.0,%  tma_backend_bound
      ,,,,,10.0,%  tma_bad_speculation
      ,,,,,20.0,%  tma_frontend_bound
      ,,,,,40.0,%  tma_retiring
      ,500000000,50.00,,,,TopdownL2
      ,,,,,0.0,%  tma_branch_mispredicts
      ,,,,,30.0,%  tma_core_bound
      ,,,,,20.0,%  tma_fetch_bandwidth
      ,,,,,0.0,%  tma_fetch_latency
      ,,,,,0.0,%  tma_heavy_operations
      ,,,,,40.0,%  tma_light_operations
      ,,,,,10.0,%  tma_machine_clears
      ,,,,,0.0,%  tma_memory_bound
