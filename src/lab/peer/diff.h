/* diff.h: the rows in which two reports of one run differ. */
#pragma once

#include "lab/replay/replay.h"

struct difference {
	const struct result_row *ours, *theirs; /* one is NULL if only the other has the row */
	size_t interval;                        /* counted from 1; 0 outside the intervals */
	const char *event;                      /* the event that a built-in ratio stands beside, or NULL */
	const char *explanation;                /* lines; NULL until diff_explain() finds some */
};

typedef VEC(struct difference) differences;

/* Rows are paired by interval, aggregation unit, cgroup and name, and those with one key in order. Both results must
 * have their rows from peer_read_rows(), so that they are equally precise. The differences come in our order, followed
 * by the rows that only they have. */
differences diff_rows(struct pool *pool, const struct result *ours, const struct result *theirs);

/* Runs the request again, and tells how our side of each difference came about. An event and the metrics beside it have
 * one explanation, which goes to the last of them. */
bool diff_explain(struct pool *pool, struct replay_request request, differences *found, struct error *err);

/* Appends the row's name, place, cgroup and interval on one line, each side on one, and the explanation. */
void diff_put(struct buffer *out, const struct difference *difference);
