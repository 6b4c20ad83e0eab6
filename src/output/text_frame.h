/* text_frame.h: what stands above and below the rows of the text report. Private to it. */
#pragma once

#include "output/format.h"

enum {
	COUNT_WIDTH = 18,
	CGROUP_WIDTH = 16,
	COMM_WIDTH = 16,
};

/* Appends a number in the locale's way, with spaces before it up to `width`. Returns how wide that came out. */
size_t text_put_number(struct writer *writer, double number, int decimals, size_t width, struct buffer *out);
/* Appends nothing for a spread of 0. */
void text_put_spread(struct writer *writer, double percent, struct buffer *out);

void text_begin(struct writer *writer, const struct report *report, struct buffer *out);
void text_end(struct writer *writer, const struct report *report, struct buffer *out);
