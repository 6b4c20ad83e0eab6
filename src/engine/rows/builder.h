/* builder.h: what the steps of making a plan share. */
#pragma once

#include "engine/rows/plan.h"

struct builder {
	struct plan *plan;
	struct pool *scratch;
	struct event_pos *merged_into; /* for each event, the first of its series */
	struct map sums;               /* by struct sum_key */
	struct aggr_pos first_aggr;
};

struct sum_key {
	const struct target *cgroup;
	struct event_pos event;
	struct aggr_pos aggr;
};

/* The sum of a series in an aggregation unit, if there is one. Every unit shares that of duration_time. */
bool builder_find_sum(const struct builder *builder, struct sum_key key, struct sum_pos *pos);

/* Whether, with -A, the event is summed over the threads of each core. */
bool builder_is_percore(const struct builder *builder, const struct event *event);

bool builder_relate_counters(struct builder *builder, struct error *err);
void builder_bind_metrics(struct builder *builder);

static inline struct contribution *builder_contribution(const struct builder *builder, const struct counter *counter)
{
	return &builder->plan->contributions[counter_pos_of(builder->plan->set, counter).pos];
}
