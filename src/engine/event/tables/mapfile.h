/* mapfile.h: an architecture's mapfile.csv, which says what folder holds the tables of a CPU. */
#pragma once

#include "base/notes.h"

#define MAPFILE_NAME "mapfile.csv"

struct mapfile_row {
	const char *pattern;
	const char *model; /* a folder below the architecture's */
	size_t line;
};

typedef VEC(struct mapfile_row) mapfile_rows;

/* Appends the rows in order; the first that matches a CPU is used. One that is broken is noted and left out. */
bool mapfile_read(struct pool *pool, const char *path, struct notes *notes, mapfile_rows *rows, struct error *err);
