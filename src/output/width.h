/* width.h: names and numbers in columns of text. Widths are in characters, and nothing is ever cut to fit. */
#pragma once

#include "output/writer.h"

/* How wide `name` is once it is safe for a terminal. */
size_t width_of_name(const char *name, struct buffer *scratch);
/* Appends a user's name, safe for a terminal, and spaces up to `width`. */
void width_put_name(struct buffer *out, const char *name, size_t width);

/* How wide what was appended since `start` is. */
size_t width_since(const struct buffer *out, size_t start);
/* Puts spaces before what was appended since `start`, which is `used` wide, so that it fills `width`. */
void width_align_right(struct buffer *out, size_t start, size_t used, size_t width);

static inline void width_fill(struct buffer *out, size_t used, size_t width)
{
	if (used < width)
		buffer_fill(out, ' ', width - used);
}

/* Writes the number appended since `start` again in a locale's way, its digits in groups only if `grouped`.
 * Returns its width. */
size_t width_localize(struct buffer *out, size_t start, const struct number_style *style, bool grouped,
		      struct buffer *scratch);
