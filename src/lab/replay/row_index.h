/* row_index.h: finds rows by their time, aggregation unit, cgroup and name. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* A member that is left out is NULL or 0, and equals only another that is left out. */
struct row_key {
	uint64_t time; /* a time stamp or an interval's number, as the caller likes */
	const char *aggr, *cgroup, *name;
	const char *beside; /* the event on whose line a ratio stands */
	bool is_metric, any_time;
};

typedef VEC(uint32_t) row_positions;

struct row_index {
	struct map map;
	VEC(row_positions) lists;
	struct buffer key;
};

struct row_index row_index_new(struct pool *pool);
/* The positions under a key, which is added if it is new. The pointer is good until the next key is added. */
row_positions *row_index_list(struct row_index *index, struct row_key key);
/* The same, or NULL if the key was never added. */
row_positions *row_index_find(struct row_index *index, struct row_key key);
void row_index_add(struct row_index *index, struct row_key key, size_t position);
