#include "engine/session/switchboard.h"

/* Two commands never come at the same instant, so an event may miss this share of a span and still be in step. */
enum { TOLERATED_ONE_IN = 1000 };

static uint64_t stopwatch_read(const struct stopwatch *watch, uint64_t now_ns)
{
	return watch->total_ns + (watch->running ? now_ns - watch->since_ns : 0);
}

static void stopwatch_set(struct stopwatch *watch, bool running, uint64_t now_ns)
{
	*watch = (struct stopwatch){ stopwatch_read(watch, now_ns), now_ns, running, watch->lap_ns };
}

static uint64_t stopwatch_span(struct stopwatch *watch, uint64_t now_ns, bool lap)
{
	uint64_t total_ns = stopwatch_read(watch, now_ns), span_ns = lap ? total_ns - watch->lap_ns : total_ns;
	watch->lap_ns = total_ns;
	return span_ns;
}

struct switchboard switchboard_new(struct pool *pool, struct counters *counters)
{
	return (struct switchboard){ .counters = counters,
				     .each = pool_array(pool, counters->events->events.n, struct stopwatch) };
}

void switchboard_reset(struct switchboard *board)
{
	board->any = (struct stopwatch){ 0 };
	memset(board->each, 0, board->counters->events->events.n * sizeof *board->each);
}

bool switchboard_switch(struct switchboard *board, const char *name, bool on, uint64_t *now_ns, struct error *err)
{
	struct counters *counters = board->counters;
	bool found, any_on = !name && on;
	if (on)
		*now_ns = counters_call(counters->backend, now_ns);
	if (!counters_switch(counters, name, on, &found, err))
		return false;
	if (!on)
		*now_ns = counters_call(counters->backend, now_ns);
	if (!found) {
		listener_say(counters->request->listener, 0, "no event is named '%s'", name);
		return true;
	}
	for (size_t i = 0; i < counters->events->events.n; i++) {
		stopwatch_set(&board->each[i], counters->states[i].on, *now_ns);
		any_on |= counters->states[i].on;
	}
	stopwatch_set(&board->any, any_on, *now_ns);
	return true;
}

uint64_t switchboard_counted_ns(const struct switchboard *board, uint64_t now_ns)
{
	return stopwatch_read(&board->any, now_ns);
}

HOT uint64_t switchboard_span(struct switchboard *board, uint64_t now_ns, bool lap)
{
	const struct counters *counters = board->counters;
	uint64_t span_ns = stopwatch_span(&board->any, now_ns, lap);
	for (size_t i = 0; i < counters->events->events.n; i++) {
		uint64_t own_ns = stopwatch_span(&board->each[i], now_ns, lap);
		struct event_log *log = &counters->logs[i];
		log->out_of_step = own_ns && span_ns - own_ns > span_ns / TOLERATED_ONE_IN &&
				   counters->events->events.at[i].source != SOURCE_DURATION_TIME;
		log->was_out_of_step |= log->out_of_step;
	}
	return span_ns;
}
