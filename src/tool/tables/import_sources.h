/* import_sources.h: each kind of source gives the files of a table folder, in memory. */
#pragma once

#include "base/text.h"
#include "tool/tables/import.h"

/* For all files together. Those of Linux 6.12 have 24 MB. */
enum { IMPORT_LIMIT = 512 << 20 };

struct table_file {
	const char *name; /* "x86/mapfile.csv" */
	const char *bytes;
	size_t size;
};

struct table_files {
	struct pool *pool;
	VEC(struct table_file) list;
	const char *origin; /* how messages name the folder that they came from */
};

bool tables_from_folder(const struct tables_import *import, struct table_files *files, struct error *err);
/* `scratch_folder` is an empty folder for the list of members. */
bool tables_from_tarball(const struct tables_import *import, const char *scratch_folder, struct table_files *files,
			 struct error *err);
bool tables_from_perf(const struct tables_import *import, struct table_files *files, struct error *err);

/* Says what a source can be. Returns false. */
bool tables_hint_sources(struct error *err);
