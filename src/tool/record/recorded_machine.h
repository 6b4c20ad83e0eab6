/* recorded_machine.h: the machine of a recording, served as /sys so that a plan can be made for it. */
#pragma once

#include "engine/machine/pmu.h"

enum { RECORDED_CACHE_LEVELS = 4 };

struct recorded_cpu {
	int number;
	int socket, die, cluster, core, node;
	int caches[RECORDED_CACHE_LEVELS]; /* from L1 up: the lowest CPU that shares it, or -1 */
	const char *siblings;              /* a CPU list; NULL if the ids tell the cores apart */
};

struct recorded_machine {
	struct backend backend; /* has only read_file and list_folder */
	struct pool *pool;
	VEC(struct recorded_cpu *) by_number; /* with NULL for those not recorded */
	const pmu_list *pmus;
};

/* `pmus` is looked at when it is needed. */
void recorded_machine_init(struct recorded_machine *machine, struct pool *pool, const pmu_list *pmus);
/* Adds the CPU, with nothing known of it, if it is new. Its number is below CPU_LIMIT. */
struct recorded_cpu *recorded_machine_cpu(struct recorded_machine *machine, struct cpu cpu);
/* NULL if it was not recorded. */
const struct recorded_cpu *recorded_machine_find(const struct recorded_machine *machine, struct cpu cpu);

/* Records the topology of one CPU of a live machine. */
bool recorded_cpu_survey(struct machine *machine, struct cpu cpu, struct recorded_cpu *recorded, struct error *err);
