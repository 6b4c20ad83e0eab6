/* wording.h: what a finding is, in words, and whether it is a known difference from perf. */
#pragma once

#include "lab/fuzz/finding.h"

/* Such as "a wrong count, with an uncore event, several PMUs and -r". */
const char *signature_in_words(struct pool *pool, struct signature signature);
/* The first cell of the row of docs/reference/differences.md that may be all that is wrong, or NULL. */
const char *signature_known_difference(struct pool *pool, struct signature signature);

struct known_difference {
	const char *signature, *row;
};

/* It ends with an empty one. */
extern const struct known_difference known_differences[];
