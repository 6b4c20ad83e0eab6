/* import.h: installs vendor tables from a kernel source folder, a tarball of one, or a perf binary. */
#pragma once

#include "backend/files.h"
#include "base/notes.h"

struct tables_import {
	const char *source;      /* a path, or the name of a perf on PATH */
	const char *destination; /* a folder, which is replaced whole */
	struct cpu_identity cpu; /* a perf lists the tables of one CPU only: this one */
	struct notes *notes;

	/* What was installed. */
	size_t n_models, n_events, n_metrics;
	bool replaced;
};

/* Installs only tables that load. A failure leaves the old ones. */
bool tables_import(struct pool *pool, struct tables_import *import, struct error *err);
