/* doctor.h: what this machine and this user can count, found by trying, and what would allow more. */
#pragma once

#include "engine/event/parse.h"

/* Appends the findings. What cannot be counted is a finding; only a machine that cannot be read is an error. */
bool doctor_examine(struct event_context *context, struct buffer *out, struct error *err);
