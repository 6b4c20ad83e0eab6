/* builder.h: what the steps of making a plan share. */
#pragma once

#include "engine/session/plan.h"

struct builder {
	struct plan *plan;
	struct pool *scratch;
	struct event_pos *merged_into; /* for each event, the first of its series */
	struct map sums;               /* by struct sum_key */
	struct aggr_pos first_place;
};

struct sum_key {
	const struct subject *cgroup;
	struct event_pos event;
	struct aggr_pos aggr;
};

/* The sum of a series at a place, if there is one. duration_time's holds for every place. */
bool builder_find_sum(const struct builder *builder, struct sum_key key, struct sum_pos *pos);

/* Whether, with -A, the event is summed over the threads of each core. */
bool builder_is_percore(const struct builder *builder, const struct event *event);

bool builder_link_kin(struct builder *builder, struct error *err);
void builder_bind_figures(struct builder *builder);
