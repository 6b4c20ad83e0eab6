/* ratio.h: the ratios that perf stat shows beside an event without being asked. */
#pragma once

#include "engine/metric/metric.h"

/* What an event is, as far as ratios care. */
enum role {
	ROLE_OTHER,
	ROLE_CLOCK,
	ROLE_CYCLES,
	ROLE_INSTRUCTIONS,
	ROLE_FRONTEND_STALLS,
	ROLE_BACKEND_STALLS,
	ROLE_BRANCHES,
	ROLE_BRANCH_MISSES,
	ROLE_CACHE_REFERENCES,
	ROLE_CACHE_MISSES,
	ROLE_L1D_LOADS,
	ROLE_L1D_MISSES,
	ROLE_L1I_LOADS,
	ROLE_L1I_MISSES,
	ROLE_LLC_LOADS,
	ROLE_LLC_MISSES,
	ROLE_DTLB_LOADS,
	ROLE_DTLB_MISSES,
	ROLE_ITLB_LOADS,
	ROLE_ITLB_MISSES,
	N_ROLES,
};

/* From a perf_event_attr's type and config. */
enum role role_of(uint32_t type, uint64_t config);

enum { MOST_PARTNERS = 2 };

struct ratio {
	struct metric_style style;
	enum ratio_form {
		OWN_OVER_PARTNER,
		OWN_OVER_ELAPSED,       /* it has no partner */
		LARGER_PARTNER_OVER_OWN /* either partner will do */
	} form;
	enum role partners[MOST_PARTNERS]; /* ROLE_OTHER where there is none */
	double factor;
	bool not_of_zero;  /* there is nothing to show if the numerator is 0 */
	bool keeps_column; /* --metric-only has a column for it even with no partner */
};

/* The ratios of an event, in the order of printing. Ends with NULL. */
const struct ratio *const *ratios_of(enum role role);

/* `inputs` holds the event's own count times its scale (a clock's in nanoseconds), then those of the partners that were
 * found, or for OWN_OVER_ELAPSED the elapsed nanoseconds. Sets every field of *metric. */
void ratio_evaluate(const struct ratio *ratio, const struct metric_input *inputs, size_t n_inputs,
		    struct metric_value *metric);
/* Appends the formula that ratio_evaluate() used for a metric that has a value: with the inputs' names, or if those are
 * NULL with their values. */
void ratio_put_expression(const struct ratio *ratio, const struct metric_input *inputs, size_t n_inputs,
			  const struct metric_value *metric, const char *const *names, struct buffer *out);
