/* verify.h: doctor --verify: holds the machine's counters to loops with known answers. */
#pragma once

#include "backend/loops.h"
#include "engine/event/parse.h"

/* Appends a line for each check, and a total. A miscount is no error: it sets *failed. */
bool doctor_verify(struct event_context *context, struct loop_runner *runner, struct buffer *out, bool *failed,
		   struct error *err);
