/* topology.h: which CPUs there are, and which socket, die, cluster, cache, core and node each belongs to. */
#pragma once

#include "engine/count/aggr.h"
#include "engine/machine/machine.h"

/* The sets belong to the machine. */
bool topology_online(struct machine *machine, const cpuset **cpus, struct error *err);
bool topology_present(struct machine *machine, const cpuset **cpus, struct error *err);
/* Reads the online CPUs again; the set that topology_online() gave is updated in place. Allocates only if they
 * changed. A CPU that has been located keeps its location while it is offline. */
bool topology_refresh(struct machine *machine, bool *changed, struct error *err);

/* Where a CPU is at one level. Two CPUs share a socket, core and so on exactly when their locations are equal. Fields
 * that the level does not use are 0. An id that sysfs does not give is what perf shows for it. */
struct location {
	int socket;      /* every level but the node */
	int die;         /* every level below the socket */
	int cache_level; /* LEVEL_CACHE */
	/* The cluster's, core's or node's id; for a cache, the lowest online CPU that shares it.
	 * Where different cores of one die have the same id, that die's cores are renumbered, with a note. */
	int id;
};

/* `cpu` is online, or was located while it was. `cache_level` is for LEVEL_CACHE, where 0 means the last level.
 * Reads only the files that the level needs. */
bool topology_locate(struct machine *machine, struct cpu cpu, enum topology_level level, int cache_level,
		     struct location *location, struct error *err);
