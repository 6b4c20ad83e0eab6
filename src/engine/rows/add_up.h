/* add_up.h: what add_up.c and hybrid.c share. */
#pragma once

#include "engine/rows/plan.h"

struct adder {
	struct plan *plan;
	struct snapshot_span span;
	struct gaps gaps;
};

/* Multiplies a multiplexed count by wanted_ns / running_ns. */
void adder_scale(const struct adder *adder, struct counter_pos pos, uint64_t running_ns, uint64_t wanted_ns);
void adder_add(const struct adder *adder, struct counter_pos pos, struct count count);
/* Scales and adds the counts of every hybrid set. */
void add_hybrids(const struct adder *adder);

static inline struct sum *sum_of(const struct adder *adder, struct counter_pos pos)
{
	return &adder->plan->sums.at[adder->plan->contributions[pos.pos].sum.pos];
}

static inline struct event_gaps *gaps_of(const struct adder *adder, struct counter_pos pos)
{
	return &adder->gaps.events[adder->plan->set->counters.at[pos.pos].event.pos];
}
