/* event_name.h: a name for an event that a program opened by its numbers. */
#pragma once

#include "backend/fake/fake.h"

/* As perf would take it: cpu/bus-cycles/ or cpu/config=0x76/. */
const char *uncovered_event_name(struct pool *pool, const struct uncovered_event *event);
