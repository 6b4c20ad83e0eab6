/* refusal.h: why the kernel would not open a counter, and what to do about it. */
#pragma once

#include "engine/session/session.h"

/* Whether the errno says that this event cannot be counted here, so that the run can go on without it. */
bool refusal_is_unsupported(int cause);
bool refusal_is_forbidden(int cause);

/* Whether the event is a metric's, and was left out for want of permission. */
static inline bool event_was_forbidden(const struct event_log *log)
{
	return log->unsupported && refusal_is_forbidden(log->open_errno);
}

bool refusal_is_for_descriptors(int cause);

/* The level of perf_event_paranoid; if it cannot be read, the kernel's default. */
int refusal_paranoid_level(struct machine *machine);

/* Words a refusal that ends the run. Returns false. */
bool refusal_error(struct session *session, const struct counter *counter, int cause, struct error *err);
/* Why an event is not supported, to follow its name. */
const char *refusal_reason(struct session *session, struct event_pos pos);
