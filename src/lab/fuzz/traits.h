/* traits.h: the ways in which a scenario can differ from the plainest one. Shrinking takes them away one by one, and
 * those that a fault cannot do without tell it from others. */
#pragma once

#include "lab/fuzz/scenario.h"

/* A bit for each trait. */
typedef uint128 trait_set;

size_t traits_count(void);
/* One word, for a file's name. */
const char *trait_name(size_t trait);

/* Leaves out those that bear only on how simple a fixture looks, and not on what a fault is. */
trait_set traits_of(const struct scenario *scenario);
/* False, with the scenario unchanged, if it lacks the trait, or has nothing to count without it. */
bool trait_remove(struct scenario *scenario, size_t trait);
