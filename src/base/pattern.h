/* pattern.h: POSIX regular expressions that may be a stranger's. The C library can take hours, gigabytes or the whole
 * stack over a short one, so those that could are refused first. */
#pragma once

#include "base/pool.h"

#include <regex.h>

enum {
	PATTERN_LENGTH_LIMIT = 1024, /* with its repetitions written out */
	PATTERN_KNOT_LIMIT = 12,     /* groups, anchors in them, boundaries and repetitions of repetitions */
};

/* `flags` are regcomp's. The pool owns the result. NULL sets *err, whose words begin with the quoted pattern. */
const regex_t *pattern_compile(struct pool *pool, const char *pattern, int flags, struct error *err);
/* Whether it matches somewhere in `text`. `span` may be NULL. */
bool pattern_find(struct pool *pool, const regex_t *regex, const char *text, regmatch_t *span);
