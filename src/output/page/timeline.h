/* timeline.h: values over time, in a bounded number of buckets. When they are full, neighbours are merged.
 * A bucket keeps its mean, weighted by time, so a rate still adds up to its total; and it keeps its extremes. */
#pragma once

#include "base/vec.h"

struct point {
	double sum, seconds; /* the mean is their quotient */
	double low, high;
	unsigned marks;
};

struct line_id {
	uint32_t index;
};

#define NO_LINE ((struct line_id){ UINT32_MAX })

static inline bool line_exists(struct line_id line)
{
	return line.index != UINT32_MAX;
}

/* Start one as `{ .pool = pool }`. */
struct timeline {
	struct pool *pool;
	uint32_t n_lines;
	uint64_t n_intervals;
	unsigned halvings; /* a bucket holds 2 to this power intervals */
	size_t n_buckets, most_buckets;
	uint64_t start_ns;
	uint64_t *end_ns;      /* of each bucket */
	struct point **points; /* for each bucket, one for each of `room` lines */
	uint32_t room;
};

static inline struct line_id timeline_add_line(struct timeline *timeline)
{
	return (struct line_id){ timeline->n_lines++ };
}

/* Allocates only if lines were added since the last interval. */
void timeline_begin_interval(struct timeline *timeline, uint64_t stamp_ns, uint64_t span_ns);
/* Adds to the current interval. With `seconds` 0 it adds only the marks. */
void timeline_add(struct timeline *timeline, struct line_id line, double value, double seconds, unsigned marks);
/* All zeros for a time before the line began. */
struct point timeline_point(const struct timeline *timeline, struct line_id line, size_t bucket);
