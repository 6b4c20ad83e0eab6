/* truth.h: the rows that a scenario must give. They are worked out from what its counters count and from the
 * counting rules, with none of the code that plans, scales or adds up a real run. */
#pragma once

#include "lab/fuzz/scenario.h"
#include "lab/replay/result.h"

/* A row has `cpus` only where a report shows it. Where the rules leave it open, it has no `state`, and its `running` is
 * NaN. After each report's events come GHz, instructions per cycle and the metric, where the rules settle them. */
struct result truth_of(struct pool *pool, const struct scenario *scenario);
