/* aggr.h: the aggregation modes, and the units (sockets, cores, threads...) that their rows stand for.
 * A new mode needs a constant here, a row in aggr.c, and an option in tool/options/counting_options.h. */
#pragma once

#include "base/cpuset.h"

#include <sys/types.h>

/* If several modes are asked for, the later one in this list is used, as in perf. */
enum aggr_mode {
	AGGR_GLOBAL,
	AGGR_NODE,
	AGGR_SOCKET,
	AGGR_DIE,
	AGGR_CLUSTER,
	AGGR_CACHE,
	AGGR_CORE,
	AGGR_THREAD,
	AGGR_CPU,
	AGGR_PORT, /* a PCIe root port */
	N_AGGR_MODES,
};

enum topology_level { LEVEL_SOCKET, LEVEL_DIE, LEVEL_CLUSTER, LEVEL_CACHE, LEVEL_CORE, LEVEL_NODE };

struct aggr_spec {
	const char *name;   /* the column's heading and the JSON key; "" for AGGR_GLOBAL */
	const char *option; /* the long option that chooses it, without dashes; NULL for AGGR_GLOBAL */
	/* How a unit of CPUs is labelled. %s is the socket, %d the die, %l the cache level and %i the unit's own id. */
	const char *label;
	unsigned text_width;
	/* Its number in recordings, which must never change or be used again. */
	unsigned recorded_as;
	/* Whether a unit is the CPUs that share a `level` of the topology. Such a unit's rows are printed together, and
	 * say how many CPUs they cover. */
	bool by_topology;
	enum topology_level level;
};

extern const struct aggr_spec aggr_specs[N_AGGR_MODES];

/* A path of regions, in the threads of one aggregation unit. */
struct region_id {
	const char *path, *name; /* "outer/inner", "inner" */
	uint32_t depth;          /* 0 for the outermost */
	uint64_t calls;
	const struct aggr_id *within; /* the global unit, or a thread */
};

/* One aggregation unit: where a row's counts come from. */
struct aggr_id {
	enum aggr_mode kind;
	const char *label; /* "", "CPU18", "S1-D0-C3", "worker-101" */
	struct cpu cpu;    /* its first chosen CPU; ANY_CPU for the global unit and for a thread */
	const char *comm;  /* a thread's name, else NULL */
	pid_t tid;
	uint32_t arrival;      /* tells a thread from an earlier one with the same id */
	int socket, die, core; /* of `cpu`, if the aggregation has `with_geometry`; else 0 */
	const struct region_id
		*region; /* or NULL. The label is then its path, and after a space the thread if it has one */
};

/* How counts are added up into rows. */
struct aggregation {
	enum aggr_mode kind;
	int cache_level; /* 0 for the last */
	bool hybrid_merge;
	/* Whether each PMU of an event has rows of its own. By default that is so only with AGGR_CPU. */
	enum { PMUS_BY_MODE, PMUS_MERGED, PMUS_APART } pmu_rows;
	bool percore_show_thread;
	bool with_geometry;
	bool hide_zeros;       /* as -a --per-thread does */
	bool hide_zero_events; /* --hide-zero-events, which keeps the events that are not supported */
	bool no_scale;
	bool no_ratios;
	bool counts_counters; /* a row's `cpus` is the number of its counters */
};
