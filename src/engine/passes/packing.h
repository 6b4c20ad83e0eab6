/* packing.h: packs sets into few bins, where sets in one bin share their common members. Pure.
 * What fits in a bin is not a matter of size, so the caller is asked. */
#pragma once

#include "base/vec.h"

typedef VEC(uint32_t) id_set; /* ascending */
typedef VEC(id_set) id_sets;

id_set id_set_union(struct pool *pool, const id_set *a, const id_set *b);

struct bin_rule {
	bool (*fits)(struct bin_rule *rule, const id_set *members);
};

/* There is at least one set. Sets bin_of[i] for each, and returns the number of bins. A set that fits nowhere gets a
 * bin of its own. */
size_t pack_sets(struct pool *pool, const id_sets *sets, struct bin_rule *rule, size_t *bin_of);
