/* lines.h: undoes what mail, browsers and terminals do to a text: quote marks, colours, odd spaces, line ends. */
#pragma once

#include "base/vec.h"

struct pasted_line {
	uint32_t number; /* in the text as it was given, from 1 */
	size_t width;    /* before the quote marks were taken off */
	char *text;      /* spaces at both ends are kept */
};

typedef VEC(struct pasted_line) pasted_lines;

/* "<not counted>" and "<not supported>" come out as these, so that each is one word. */
#define NOT_COUNTED "<not_counted>"
#define NOT_SUPPORTED "<not_supported>"

#define REPORT_HEADING "Performance counter stats for"

/* Of those that are not empty. It stops at `most`. */
size_t lines_count(const char *text, size_t most);
pasted_lines lines_clean(struct pool *pool, const char *text);
