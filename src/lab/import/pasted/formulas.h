/* formulas.h: the ratios and metrics whose meaning is well known, by the label that perf prints for them. */
#pragma once

#include "base/common.h"

/* Each input is one of these. */
enum quantity {
	QUANTITY_NONE,
	QUANTITY_OWN, /* the count on whose row the figure stands */
	QUANTITY_SECONDS,
	QUANTITY_CLOCK, /* in seconds */
	QUANTITY_CYCLES,
	QUANTITY_INSTRUCTIONS,
	QUANTITY_STALLS, /* the larger of the next two */
	QUANTITY_FRONTEND_STALLS,
	QUANTITY_BACKEND_STALLS,
	QUANTITY_BRANCHES,
	QUANTITY_BRANCH_MISSES,
	QUANTITY_CACHE_REFERENCES,
	QUANTITY_L1D_LOADS,
	QUANTITY_L1D_MISSES,
	QUANTITY_L1I_LOADS,
	QUANTITY_LLC_LOADS,
	QUANTITY_LLC_MISSES,
	QUANTITY_DTLB_LOADS,
	QUANTITY_ITLB_LOADS,
	QUANTITY_BYTES_READ,
	QUANTITY_BYTES_WRITTEN,
	N_QUANTITIES,
};

/* factor * (dividend + addend) / divisor */
struct known_formula {
	const char *label;
	double factor;
	enum quantity dividend, addend, divisor;
	bool is_metric; /* -M finds it by its label; the others come with their events */
};

/* `label` may start with a metric's unit. NULL if it is not known. */
const struct known_formula *formula_find(const char *label);
/* What an event counts, from the body of its name. */
enum quantity quantity_of(const char *body);
/* Whether some known label starts with these words. */
bool formula_starts_with(const char *words);
/* Whether the label of a ratio or a top-down metric is somewhere in the text. */
bool formula_is_mentioned(const char *text);

static inline bool formula_is_known(const char *label)
{
	return formula_find(label);
}
