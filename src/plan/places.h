/* places.h: the places of a report, and the one that each CPU or thread belongs to. */
#pragma once

#include "machine/topology.h"
#include "plan/slot.h"
#include "report/report.h"

struct aggregation {
	enum place_kind kind;
	int cache_level; /* 0 for the last */
	bool hybrid_merge;
	bool percore_show_thread;
	bool with_geometry; /* fill in each place's socket, die and core */
};

struct place_pos {
	uint32_t pos; /* in `entries`; not the order of printing */
};

struct place_key {
	enum place_kind kind;
	struct location location;
};

struct place_entry {
	struct place place;
	struct place_key key;
	uint32_t rank; /* the order of printing, once places_rank() has run */
};

struct places {
	struct pool *pool;
	struct machine *machine;
	const struct aggregation *aggregation;
	VEC(struct place_entry *) entries;
	struct map by_key;
};

struct places places_new(struct pool *pool, struct machine *machine, const struct aggregation *aggregation);

/* Each adds the place if it is new. */
bool places_of_cpu(struct places *places, enum place_kind kind, struct cpu cpu, struct place_pos *pos,
		   struct error *err);
/* NULL stands for the threads that --follow-threads has not found. */
struct place_pos places_of_thread(struct places *places, const struct subject *thread);
struct place_pos places_of_port(struct places *places, const struct root_port *port);
struct place_pos places_whole(struct places *places);

/* The place of one CPU, which must have been added. */
struct place_pos places_find_cpu(const struct places *places, struct cpu cpu);

/* Returns the first place of the aggregation's own kind. There must be one. */
struct place_pos places_rank(struct places *places);

static inline const struct place_entry *places_at(const struct places *places, struct place_pos pos)
{
	return places->entries.at[pos.pos];
}

/* Whether all the rows of a place are printed together, or all those of an event. */
bool place_kind_leads(enum place_kind kind);
