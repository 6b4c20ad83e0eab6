/* draft.h: a machine and its PMUs on their way into a fixture, which gets only what differs from the defaults. */
#pragma once

#include "backend/fake/write/yaml.h"

#include <limits.h>

enum {
	DRAFT_USUAL = INT_MIN, /* whatever the fixture's default is */
	DRAFT_ABSENT,          /* sysfs has no such file */
};

/* `l2` and `l3` are any numbers that are equal for the CPUs that share the cache. */
struct cpu_draft {
	struct cpu cpu;
	int socket, die, cluster, core, node, l2, l3;
	cpuset siblings;   /* empty if they are just the CPUs with the same socket, die and core */
	const char *cpuid; /* NULL if it is the machine's */
};

struct machine_draft {
	VEC(struct cpu_draft) cpus; /* those that are online, in rising order */
	cpuset offline;
	cpuset memory_nodes;      /* NUMA nodes with no CPU, which are written as CPUs are */
	const char *cpuid, *arch; /* or NULL */
	uint64_t tsc_hz;          /* or 0 */
	string_vec missing_files; /* what the fake would make up, and the machine does not have */
};

/* A file of a PMU's folder. */
struct draft_file {
	const char *name, *text;
};

typedef VEC(struct draft_file) draft_files;

struct alias_draft {
	const char *name, *terms;
	const char *scale, *unit; /* or NULL */
	bool per_package, snapshot;
};

struct pmu_draft {
	const char *name;
	uint32_t type;
	const char *cpus_key; /* "cpumask", "cpus" or NULL */
	cpuset cpus;
	const char *driver, *identifier, *alias; /* or NULL */
	draft_files formats, caps;
	VEC(struct alias_draft) aliases;
};

typedef VEC(struct pmu_draft) pmu_drafts;

/* Writes the key `machine` and leaves its mapping open, so that the caller may add keys, but not `files`, before
 * yaml_close(). It takes one line if the machine is regular and `style` allows that. */
void draft_open_machine(struct yaml_writer *yaml, const struct machine_draft *machine, enum yaml_style style);
/* Writes the key `pmus`, unless there are none. */
void draft_write_pmus(struct yaml_writer *yaml, const pmu_drafts *pmus);
