/* pmu.h: the PMUs of /sys/bus/event_source/devices. */
#pragma once

#include "machine/machine.h"

struct pmu {
	const char *name;
	uint32_t type;
	enum pmu_kind {
		PMU_CORE,   /* "cpu", or one with a `cpus` file */
		PMU_UNCORE, /* has a `cpumask`: counts only system-wide, one counter for each CPU listed */
		PMU_OTHER,  /* counts on any CPU and for any task: software, tracepoint, msr */
	} kind;
	bool has_cpus; /* it covers only `cpus`, which may be empty */
	cpuset cpus;   /* its `cpus` or `cpumask` file */
	bool hybrid;   /* one of several core PMUs */
	struct pmu_details *details;
};

typedef VEC(const struct pmu *) pmu_list;

/* The core PMUs, in order of name: none in many virtual machines, several on a hybrid. The list is the machine's. */
bool pmu_cores(struct machine *machine, const pmu_list **cores, struct error *err);
/* Reads the `cpus` and `cpumask` files of the PMUs loaded so far again, after a CPU has come or gone. */
bool pmu_refresh_cpus(struct machine *machine, struct error *err);
