/* listener.h: takes the lines that cannot wait for the notes: answers to control commands, and what -v adds. */
#pragma once

#include "base/common.h"

struct listener {
	void (*say)(struct listener *listener, const char *line);
	int verbosity;
	/* Is called when a run with intervals begins, since it may be long before the run ends; or NULL. */
	void (*say_notes)(struct listener *listener);
};

/* `listener` may be NULL. */
PRINTF_LIKE(3) void listener_say(struct listener *listener, int verbosity, const char *format, ...);
