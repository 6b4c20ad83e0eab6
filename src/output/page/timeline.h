/* timeline.h: many lines of values over one time axis, kept as the compact text that the page's script reads.
 *
 * A step of the axis is one interval, until the text or the axis grows too long. Then values are first kept to fewer
 * digits, and after that neighbouring steps are merged. A merged step keeps its extremes, and its mean weighted by
 * time, so a rate still adds up to its total.
 *
 * A line is a list of runs of equal samples, each of this form:
 *
 *   ["." steps skipped] ["!" new marks] change of code ["~" code - low code, high code - code] ["*" further steps]
 *
 * A value's code is its sign times its bits as a 32-bit float, less the lowest `dropped_bits`. A number is written in
 * the digits of base64url, five bits to a digit and the lowest first; 32 is added to all digits but the last. The
 * change of code has a sign, so 0, -1, 1, -2... are written as 0, 1, 2, 3... */
#pragma once

#include "base/vec.h"
#include "output/page/marks.h"

enum {
	MOST_STEPS = 32768,
	MOST_PRECISE_BYTES = 4 << 20, /* of all the lines of one timeline */
	MOST_BYTES = 32 << 20,
};

struct sample {
	double value, low, high;
	unsigned marks; /* without MARK_VALUE, there are only marks */
};

struct line_id {
	uint32_t index;
};

/* Some neighbouring intervals. */
struct time_step {
	uint64_t end_ns;
	uint64_t span_ns; /* for how long counting was on */
};

/* Start one as `{ .pool = pool }`. */
struct timeline {
	struct pool *pool;
	uint64_t start_ns, n_intervals;
	uint64_t interval_ns; /* the span of the latest */
	VEC(struct time_step) steps;
	VEC(struct line) lines;
	unsigned halvings; /* a step holds 2 to this power intervals */
	unsigned dropped_bits;
	size_t bytes;
	bool marks_used[MARKS_LIMIT];
};

/* With `zero_if_absent`, an interval in which the line gets no sample counts as 0. Otherwise it has no value. */
struct line_id timeline_add_line(struct timeline *timeline, bool zero_if_absent);
void timeline_begin_interval(struct timeline *timeline, uint64_t stamp_ns, uint64_t span_ns);
/* Gives a line its value and marks for the current interval. */
void timeline_add(struct timeline *timeline, struct line_id id, double value, unsigned marks);

/* Returns the whole of a line, to which nothing more can be added. */
const char *timeline_end_line(struct timeline *timeline, struct line_id id);
/* Calls `visit` for each step that has a sample, in a text from timeline_end_line(). */
void timeline_read(const char *text, unsigned dropped_bits,
		   void (*visit)(void *context, size_t step, struct sample sample), void *context);
