pmulab: 1
about: A core PMU with three counters, of which the NMI watchdog holds one.
machine: {nmi_watchdog: true}
pmus: {cpu: {type: 4, general_counters: 3, fixed_counters: [instructions], other_rates: [1000, 9000]}}
