/* placement.h: which events fit on the hardware counters of one CPU or uncore box. */
#pragma once

#include "backend/fake/model.h"

/* The hardware counters that an event can use. All zeros stands for an event that needs none. */
struct constraint {
	uint64_t fixed; /* the bit of its fixed counter, or 0 */
	enum { NEEDS_NO_COUNTER, ON_ANY_GENERAL, ON_LISTED_GENERAL } kind;
	uint64_t listed; /* a bit for each general counter */
};

/* Start one with only `pmu` set. To take events off again, put back an earlier copy of `taken`. */
struct placement {
	const struct model_pmu *pmu;
	struct taken_counters {
		uint64_t fixed;
		uint32_t n_general, n_listed;
		bool any, exclusive;
	} taken;
	uint64_t listed[MASK_BITS]; /* of each event that is ON_LISTED_GENERAL */
};

/* `event` has been through resolve_generic(). */
struct constraint constraint_of(const struct model_pmu *pmu, const struct event_numbers *event);
/* False if the event does not fit beside those that are there. `taken` must then be put back. */
bool placement_add(struct placement *placement, const struct constraint *constraint);
