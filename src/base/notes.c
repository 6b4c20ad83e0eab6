#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

void notes_add(struct notes *notes, const char *format, ...)
{
	char line[1024];
	FORMAT_INTO(line, format);
	notes->seen.pool = notes->pool;
	if (map_add_text(&notes->seen, line))
		vec_add(notes->pool, &notes->lines, pool_strdup(notes->pool, line));
}
