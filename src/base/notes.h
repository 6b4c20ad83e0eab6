/* notes.h: what the user should know beside the report: fallbacks, partial sums, hints. Start as `{ .pool = pool }`. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct notes {
	struct pool *pool;
	string_vec lines;
	struct map seen;
};

/* Adds one line, unless the same one is there. Whoever prints it makes it safe for a terminal. */
PRINTF_LIKE(2) void notes_add(struct notes *notes, const char *format, ...);
