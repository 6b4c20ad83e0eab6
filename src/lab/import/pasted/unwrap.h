/* unwrap.h: joins the pieces of lines that a mail program or a narrow terminal has wrapped. */
#pragma once

#include "lab/import/pasted/lines.h"

struct unwrapper {
	struct pool *pool;
	const pasted_lines *lines;
	size_t width; /* of the terminal that broke them, or 0 */
	size_t next;
};

struct unwrapper unwrapper_new(struct pool *pool, const pasted_lines *lines);
/* False after the last. A joined line keeps the number of its first piece. */
bool unwrapper_next(struct unwrapper *unwrapper, struct pasted_line *line);
