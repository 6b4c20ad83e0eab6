/* marks.h: what a reader must know about a number on the page, or about its absence. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

/* Marks add up with `|`, over units and over time. */
enum {
	MARK_VALUE = 1 << 0, /* there is a number */
	MARK_SCALED = 1 << 1,
	MARK_PARTIAL = 1 << 2,
	MARK_IDLE = 1 << 3,
	MARK_STARVED = 1 << 4,
	MARK_INVALID = 1 << 5,
	MARK_UNSUPPORTED = 1 << 6,
	MARK_DIVIDED_BY_ZERO = 1 << 7,
	MARK_NOT_A_NUMBER = 1 << 8,
	MARK_OFFLINE = 1 << 9, /* idle, but not a task or cgroup */
	MARKS_LIMIT = 1 << 10,
};

unsigned marks_of_count(const struct total *total);
unsigned marks_of_metric(const struct metric_value *metric);

/* "scaled", "partial" or "missing"; NULL if there is nothing to say. */
const char *marks_grade(unsigned marks);
/* The word for a reader: the grade, but "unscaled" where scaling was off. */
const char *marks_word(unsigned marks, bool unscaled);
/* Appends the reasons for the grade, as plain words that need no escaping. */
void marks_put_reasons(unsigned marks, bool unscaled, struct buffer *out);
