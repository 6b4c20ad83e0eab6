/* loops.h: small loops whose counts are known, for finding out whether a machine's counters are honest.
 * The real backend runs them, and the fake only counts what they would do. */
#pragma once

#include "base/cpuset.h"

enum loop_kind { INSTRUCTION_LOOP, PAGE_FAULT_LOOP, CPU_TIME_LOOP };

/* What one run of each does, in user mode. */
enum {
	LOOP_BRANCHES = 100000000,
	LOOP_INSTRUCTIONS = 4 * LOOP_BRANCHES,
	LOOP_PAGE_FAULTS = 10000,
	LOOP_CPU_TIME_NS = 100000000,
};

/* Each call acts on the calling thread, and returns 0 or -errno. */
struct loop_runner {
	cpuset cpus;               /* that the thread may move to; never empty */
	bool has_instruction_loop; /* it is written for x86-64 and arm64 */
	int (*move)(struct loop_runner *runner, struct cpu cpu);
	int (*run)(struct loop_runner *runner, enum loop_kind kind);
};
