/* count.h: from two cumulative readings of a counter to a count, and from counts to a row's total.
 * Pure: no I/O, no allocation. Scale before adding, since each CPU multiplexes on its own. */
#pragma once

#include "base/common.h"

struct reading {
	uint64_t value, enabled_ns, running_ns;
};

static inline bool reading_fell(struct reading before, struct reading after)
{
	return after.value < before.value || after.enabled_ns < before.enabled_ns ||
	       after.running_ns < before.running_ns;
}

/* From best to worst. */
enum count_state {
	COUNT_EXACT,       /* ran whenever it was enabled */
	COUNT_SCALED,      /* missed some of the time: value * enabled / running, rounded down, unless scaling is off */
	COUNT_IDLE,        /* never enabled, like a sleeping task: adds 0, spoils no sum */
	COUNT_STARVED,     /* enabled but never ran: unknown, which is not 0 */
	COUNT_INVALID,     /* went backwards, could not be read, or its estimate needs more than 64 bits */
	COUNT_UNSUPPORTED, /* could not be opened */
};

static inline bool count_has_value(enum count_state state)
{
	return state <= COUNT_SCALED;
}

/* "exact", "scaled", "idle", "starved", "invalid" or "unsupported". */
const char *count_state_name(enum count_state state);

/* One counter over one span. `value` is 0 unless the state has one. */
struct count {
	enum count_state state;
	uint64_t value, enabled_ns, running_ns;
};

/* The counts of one row, added up. `value` is 0 unless the state has one. */
struct total {
	uint128 value, enabled_ns, running_ns;
	enum count_state state;
	bool partial; /* it has a value, but some of what belongs in it is unknown */
};
