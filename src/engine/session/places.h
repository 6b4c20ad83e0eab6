/* places.h: the places of a report, and the one that each CPU or thread belongs to. */
#pragma once

#include "engine/count/report.h"
#include "engine/machine/topology.h"
#include "engine/session/slot.h"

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
	uint32_t rank; /* the order of printing, once places_rank() has run */
};

struct aggr_map {
	struct pool *pool;
	struct machine *machine;
	const struct aggregation *aggregation;
	VEC(struct aggr_entry *) entries;
	struct map by_key;
};

struct aggr_map places_new(struct pool *pool, struct machine *machine, const struct aggregation *aggregation);

/* Each adds the place if it is new. */
bool places_of_cpu(struct aggr_map *aggrs, enum aggr_mode kind, struct cpu cpu, struct aggr_pos *pos,
		   struct error *err);
/* NULL stands for the threads that --follow-threads has not found. */
struct aggr_pos places_of_thread(struct aggr_map *aggrs, const struct subject *thread);
struct aggr_pos places_of_port(struct aggr_map *aggrs, const struct root_port *port);
struct aggr_pos places_whole(struct aggr_map *aggrs);

/* The place of one CPU, which must have been added. */
struct aggr_pos places_find_cpu(const struct aggr_map *aggrs, struct cpu cpu);

/* Returns the first place of the aggregation's own kind. There must be one. */
struct aggr_pos places_rank(struct aggr_map *aggrs);

static inline const struct aggr_entry *places_at(const struct aggr_map *aggrs, struct aggr_pos pos)
{
	return aggrs->entries.at[pos.pos];
}
