/* diff.h: the rows in which two reports of one run differ. */
#pragma once

#include "lab/result.h"

struct difference {
	const struct result_row *ours, *theirs; /* one is NULL if only the other has the row */
	size_t interval;                        /* counted from 1; 0 outside the intervals */
};

typedef VEC(struct difference) differences;

/* Rows are paired by interval, place, cgroup and name, and those alike in order. Both results must have their rows
 * from peer_read_rows(), so that they are equally precise. In our order, then the rows that only they have. */
differences diff_rows(struct pool *pool, const struct result *ours, const struct result *theirs);

/* Appends the row's interval, place, cgroup and name on one line, then each side on one. */
void diff_put(struct buffer *out, const struct difference *difference);
