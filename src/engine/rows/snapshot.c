#include "engine/rows/snapshot.h"

/* Two --control commands never come at the same instant. So an event still counts as enabled for a whole span if it
 * missed no more than this share of it. */
enum { TOLERATED_ONE_IN = 1000 };

void snapshot_copy(struct pool *pool, struct snapshot *copy, const struct snapshot *original)
{
	vec_assign(pool, &copy->states, &original->states);
	vec_assign(pool, &copy->on_ns, &original->on_ns);
	copy->counted_ns = original->counted_ns;
}

uint64_t span_counted_ns(struct snapshot_span span)
{
	return span.to->counted_ns - (span.from ? span.from->counted_ns : 0);
}

static uint64_t on_ns(const struct snapshot *snapshot, struct event_pos event)
{
	return !snapshot ? 0 : snapshot->on_ns.n ? snapshot->on_ns.at[event.pos] : snapshot->counted_ns;
}

bool span_is_out_of_step(struct snapshot_span span, struct event_pos event)
{
	uint64_t all_ns = span_counted_ns(span), own_ns = on_ns(span.to, event) - on_ns(span.from, event);
	return own_ns && all_ns - own_ns > all_ns / TOLERATED_ONE_IN;
}
