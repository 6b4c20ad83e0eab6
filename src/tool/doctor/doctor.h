/* doctor.h: what this machine and this user can count, found by trying, and what would allow more. */
#pragma once

#include "backend/loops.h"
#include "engine/event/parse.h"

/* Appends the findings. What cannot be counted is a finding; only a machine that cannot be read is an error. */
bool doctor_examine(struct event_context *context, struct buffer *out, struct error *err);

/* verify.c: doctor --verify: holds the machine's counters to loops with known answers. */

/* Appends a line for each check, and a total. A miscount is no error: it sets *failed. */
bool doctor_verify(struct event_context *context, struct loop_runner *runner, struct buffer *out, bool *failed,
		   struct error *err);
