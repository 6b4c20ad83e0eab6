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
/* Whether `word` is one of the words of `list`, which has spaces between them, in any letter case. */
bool word_in(const char *word, const char *list);
