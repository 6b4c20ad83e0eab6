/* listener.h: takes the lines that cannot wait for the notes: answers to control commands, and what -v adds. */
#pragma once

#include "base/common.h"

struct listener {
	void (*say)(struct listener *listener, const char *line);
	int verbosity;
};

/* `listener` may be NULL. */
PRINTF_LIKE(3) void listener_say(struct listener *listener, int verbosity, const char *format, ...);
