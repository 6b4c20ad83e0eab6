/* printer.h: where stat's report goes, and how its notes keep out of the way. */
#pragma once

#include "cli/cli.h"
#include "tool/stat/job.h"
#include "tool/stat/render.h"

struct printer {
	struct report_sink sink; /* writes each report in one call */
	struct listener listener;
	struct invocation *invocation;
	const char *destination; /* for messages */
	int fd;
	struct renderer renderer;
	struct buffer text;
};

/* Reads perf's configuration file into *settings, where it would matter, and decides whether notes are shown. */
bool printer_init(struct printer *printer, struct invocation *invocation, struct stat_settings *settings,
		  struct error *err);
/* Opens the destination, and writes its header. The style keeps its colour only on a terminal. Call it last, so that a
 * usage error empties no file. `backend` is NULL for a recording: with no workload to stop, signals may end us. */
bool printer_open(struct printer *printer, const struct stat_settings *settings, struct output_style style,
		  struct backend *backend, struct error *err);
