/* switchboard.h: switches counting on and off, and keeps the time for which it has been on. */
#pragma once

#include "engine/session/counters.h"

struct stopwatch {
	uint64_t total_ns, since_ns;
	bool running;
	uint64_t lap_ns; /* its time when the last interval ended */
};

struct switchboard {
	struct counters *counters;
	struct stopwatch any; /* runs while some event is on */
	struct stopwatch *each;
};

struct switchboard switchboard_new(struct pool *pool, struct counters *counters);
/* For a new run. */
void switchboard_reset(struct switchboard *board);

/* `name` is NULL for all. *now_ns gets the time of the switch: before counting starts, or after it stops, so that no
 * counter runs for longer than the span. */
bool switchboard_switch(struct switchboard *board, const char *name, bool on, uint64_t *now_ns, struct error *err);

uint64_t switchboard_counted_ns(const struct switchboard *board, uint64_t now_ns);
/* The time counted in the whole run, or since the last lap. Logs the events that were off for part of it. */
uint64_t switchboard_span(struct switchboard *board, uint64_t now_ns, bool lap);
