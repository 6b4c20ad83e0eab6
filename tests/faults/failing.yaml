pmulab: 1
about: A case that is wrong on purpose, for reduce to shrink.
machine: {cores: 2}
counters: [{event: cs, rate: 5}]
cases:
  - {name: wrong, args: -a -A -e cs true, expect: [{at: CPU1, event: cs, value: 6}]}
