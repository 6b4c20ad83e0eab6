/* snapshot.h: what all the counters of a set read at one moment. Rows are made from two snapshots. */
#pragma once

#include "engine/rows/counter_set.h"

enum counter_status {
	COUNTER_CLOSED, /* its CPU, thread or cgroup is not there, so its reading stands still */
	COUNTER_OPEN,
	COUNTER_UNSUPPORTED,
	COUNTER_GROUP_BROKEN, /* another member of its group is unsupported */
	COUNTER_FAILED,       /* it could not be opened during the run, or was closed after a failed read */
};

/* For a task's counter on a hybrid. Both times are cumulative, and come from the `dummy` events of
 * session/kind_time.c. */
struct kind_time {
	uint64_t on_kind_ns; /* for how long the task has run on the counter's kind of core */
	uint64_t enabled_ns; /* and on any kind; 0 if these times are not known */
};

struct counter_state {
	struct reading reading; /* cumulative since the start of the run */
	struct kind_time kind_time;
	/* `losses` changes whenever some counts are lost: a span over which it changes is partial. `breaks` changes
	 * when the counter is opened again after a failed read: a span over which it changes has no count, unless it
	 * begins with the run. */
	uint16_t losses, breaks;
	enum counter_status status : 8;
	bool unknown;  /* the read failed, and `reading` is the last good one */
	bool reopened; /* it was closed and opened again, as when its CPU comes back online */
};

/* All zeros is an empty one. */
struct snapshot {
	/* One for each counter. A counter that was added later counts as having read 0. */
	VEC(struct counter_state) states;
	uint64_t counted_ns; /* for how long any event has been enabled */
	VEC(uint64_t) on_ns; /* for how long each has been; empty if none was ever enabled without the others */
};

/* What one report covers. */
struct snapshot_span {
	const struct snapshot *from; /* NULL for the start of the run */
	const struct snapshot *to;
};

/* Reuses the memory of *copy, which must be from the same pool each time. */
void snapshot_copy(struct pool *pool, struct snapshot *copy, const struct snapshot *original);

static inline void counter_state_lose(struct counter_state *state)
{
	state->losses = (uint16_t)(state->losses % UINT16_MAX + 1); /* never 0 again */
}

/* Takes a good reading. If it is lower than the last, counts were lost, unless the event is a sensor's level. */
static inline void counter_state_update(struct counter_state *state, const struct event *event, struct reading reading)
{
	if (reading_fell(state->reading, reading) && !event->snapshot)
		counter_state_lose(state);
	state->reading = reading;
	state->unknown = false;
}

static inline const struct counter_state *span_start(struct snapshot_span span, struct counter_pos counter)
{
	static const struct counter_state zero;
	return span.from && counter.pos < span.from->states.n ? &span.from->states.at[counter.pos] : &zero;
}

static inline const struct counter_state *span_end(struct snapshot_span span, struct counter_pos counter)
{
	return &span.to->states.at[counter.pos];
}

/* Whether the counter's reading at the start of the span is of no use for subtracting. */
static inline bool span_start_is_unknown(struct snapshot_span span, struct counter_pos counter)
{
	const struct counter_state *start = span_start(span, counter);
	return span.from && (start->unknown || start->breaks != span_end(span, counter)->breaks);
}

uint64_t span_counted_ns(struct snapshot_span span);
/* Whether the event was enabled for only part of the time that others were. Ratios with it would then be wrong. */
bool span_is_out_of_step(struct snapshot_span span, struct event_pos event);
