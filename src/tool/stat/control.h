/* control.h: the commands of --control, as they come in pieces from a pipe. Pure. */
#pragma once

#include "base/buffer.h"

struct control_command {
	enum control_verb {
		CONTROL_ENABLE,
		CONTROL_DISABLE,
		CONTROL_PING,
		CONTROL_EVLIST,
		CONTROL_STOP,
		CONTROL_SNAPSHOT, /* for perf record; it means nothing to a count */
		CONTROL_UNKNOWN,
	} verb;
	const char *argument; /* NULL if there is none; of an unknown command, all of it */
};

/* Start one as `{ .pending.pool = pool }`. */
struct control_reader {
	struct buffer pending;
	size_t taken;
};

/* `may_go_on` says that the read filled its buffer. Otherwise the last command needs no newline. */
void control_feed(struct control_reader *reader, const char *bytes, size_t length, bool may_go_on);
/* False when there is no whole command left. The argument is valid until the next control_feed(). */
bool control_next(struct control_reader *reader, struct control_command *command);

/* The answer to every command: five bytes, with the NUL. */
#define CONTROL_ACK "ack\n"
