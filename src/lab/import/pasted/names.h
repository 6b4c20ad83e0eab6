/* names.h: what can be told from the name of an event, with no machine to ask. */
#pragma once

#include "base/text.h"

enum name_kind {
	NAME_SOFTWARE,   /* page-faults */
	NAME_CLOCK,      /* task-clock and cpu-clock */
	NAME_HARDWARE,   /* cycles, LLC-loads */
	NAME_RAW,        /* r01c2 */
	NAME_TIME,       /* duration_time, user_time and system_time */
	NAME_ALIAS,      /* a name that a PMU or a vendor gives */
	NAME_TERMS,      /* event=0x3c,umask=1 */
	NAME_TRACEPOINT, /* sched:sched_switch */
	NAME_OTHER,      /* a breakpoint, or a name of the user's own */
};

/* Of "cpu_core/cycles/u", "cycles:u" or "clockticks [uncore_cha_0]". */
struct name_parts {
	enum name_kind kind;
	const char *pmu;       /* or NULL */
	bool pmu_in_brackets;  /* as where PMUs are not merged */
	const char *body;      /* "cycles" */
	const char *modifiers; /* "u", or "" */
};

struct name_parts name_split(struct pool *pool, const char *name);
/* Whether a word of a text is likely to be an event, and not prose. */
bool name_looks_like_event(struct pool *pool, const char *word);
/* Whether every perf knows it. */
bool name_is_generic(const struct name_parts *parts);
bool name_is_core_pmu(const char *pmu);
/* "user" or "kernel" if the modifiers keep the event to that mode alone, else NULL. */
const char *name_mode(const struct name_parts *parts);
/* Whether `text` is not empty and has only these characters. */
bool is_made_of(const char *text, const char *letters);
/* Whether `word` is one of the words of `list`, which has spaces between them, in any letter case. */
bool word_in(const char *word, const char *list);

/* Each input is one of these. */
enum quantity {
	QUANTITY_NONE,
	QUANTITY_OWN, /* the count on whose row the metric stands */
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
	bool is_metric;    /* -M finds it by its label; the others come with their events */
	bool hides_inputs; /* perf counts its events in a group of their own, and prints only the first of each name */
};

/* `label` may start with a metric's unit. NULL if it is not known. */
const struct known_formula *formula_find(const char *label);
/* What an event counts, from the body of its name. */
enum quantity quantity_of(const char *body);
/* Whether some known label starts with these words. */
bool formula_starts_with(const char *words);
/* Whether the label of a ratio or a top-down metric is somewhere in the text. */
bool formula_is_mentioned(const char *text);
