/* aggr_map.h: the aggregation units of a report, and the one that each CPU or thread belongs to. */
#pragma once

#include "engine/count/report.h"
#include "engine/machine/topology.h"
#include "engine/rows/counter_set.h"

struct aggr_pos {
	uint32_t pos; /* in `entries`; not the order of printing */
};

struct aggr_key {
	enum aggr_mode kind;
	struct location location;
};

struct aggr_entry {
	struct aggr_id aggr;
	struct aggr_key key;
	uint32_t rank; /* the order of printing, once aggr_map_rank() has run */
};

struct aggr_map {
	struct pool *pool;
	struct machine *machine;
	const struct aggregation *aggregation;
	VEC(struct aggr_entry *) entries;
	struct map by_key;
};

struct aggr_map aggr_map_new(struct pool *pool, struct machine *machine, const struct aggregation *aggregation);

/* Each adds the unit if it is new. */
bool aggr_map_of_cpu(struct aggr_map *aggrs, enum aggr_mode kind, struct cpu cpu, struct aggr_pos *pos,
		     struct error *err);
/* NULL stands for the threads that --follow-threads has not found. */
struct aggr_pos aggr_map_of_thread(struct aggr_map *aggrs, const struct target *thread);
struct aggr_pos aggr_map_of_port(struct aggr_map *aggrs, const struct root_port *port);
struct aggr_pos aggr_map_global(struct aggr_map *aggrs);

/* The unit of one CPU, which must have been added. */
struct aggr_pos aggr_map_find_cpu(const struct aggr_map *aggrs, struct cpu cpu);

/* Returns the first unit of the aggregation's own kind. There must be one. */
struct aggr_pos aggr_map_rank(struct aggr_map *aggrs);

static inline const struct aggr_entry *aggr_map_at(const struct aggr_map *aggrs, struct aggr_pos pos)
{
	return aggrs->entries.at[pos.pos];
}
