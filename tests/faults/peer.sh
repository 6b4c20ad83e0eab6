#!/bin/sh
# Stands in for the perf of `pmulab diff`: whatever it is asked, it prints one wrong row to the descriptor of --log-fd.
printf " Performance counter stats for 'true':\n\n 5      cycles\n" >"/dev/fd/${2#--log-fd=}"
