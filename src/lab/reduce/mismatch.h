/* mismatch.h: the worst way in which two results differ, beyond the rounding of what was printed. */
#pragma once

#include "lab/replay/result.h"

/* From worst to least. */
enum symptom {
	WRONG_STATUS,
	LINE_UNREAD,
	ROW_MISSING,
	ROW_SURPLUS,
	NUMBER_MISSING,
	NUMBER_SURPLUS,
	WRONG_TIME,
	WRONG_COUNT,
	WRONG_CPUS,
	WRONG_RUNNING,
	WRONG_SPREAD,
	WRONG_STATE,
	WRONG_FIGURE,
	NO_SYMPTOM,
};

extern const struct symptom_names {
	const char *name;  /* one word, for a file's name */
	const char *words; /* for a message */
} symptoms[NO_SYMPTOM];

struct mismatch {
	enum symptom symptom;
	const struct result_row *wanted, *got; /* either may be NULL */
};

enum comparison {
	COMPARE_COUNTS,  /* event rows alone */
	COMPARE_PRINTED, /* `got` was read back from the report that `wanted` was printed as */
	COMPARE_PEERS,   /* both were read from reports. A metric that a case cannot select is ignored */
};

/* `cpus` and `state` are compared where both sides have them, and `running` unless the wanted one is NaN. */
struct mismatch mismatch_find(struct pool *pool, const struct result *wanted, const struct result *got,
			      enum comparison comparison);
