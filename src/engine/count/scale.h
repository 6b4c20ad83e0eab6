/* scale.h: turns cumulative readings of one counter into one span's count. Subtract first, then scale. */
#pragma once

#include "engine/count/count.h"

/* What the counter did between two readings, not yet scaled. Invalid if any of the three numbers fell. */
struct count count_between(struct reading before, struct reading after);

/* A snapshot event's reading is a level: it is neither subtracted nor scaled. All ones means that there is none. */
struct count count_of_level(struct reading reading);

/* Estimates a multiplexed count for `wanted_ns`, of which `running_ns` were counted. These are normally its own enabled
 * and running times. Invalid if the estimate needs more than 64 bits. Any other count is returned as it is. */
struct count count_scale(struct count count, uint64_t running_ns, uint64_t wanted_ns);
