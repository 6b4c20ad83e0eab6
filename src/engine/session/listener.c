#include "engine/session/listener.h"

#include <stdarg.h>
#include <stdio.h>

void listener_say(struct listener *listener, int verbosity, const char *format, ...)
{
	if (!listener || listener->verbosity < verbosity)
		return;
	char line[1024];
	va_list args;
	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
	listener->say(listener, line);
}
