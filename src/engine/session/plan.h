/* plan.h: which row each slot feeds, and which rows each ratio and metric takes. All searching is done here, once,
 * so that a report is a few passes over flat arrays. When a CPU, thread or cgroup comes or goes, a new plan is made.
 *
 *   slot -> sum -> row -> figures
 *
 * Merging PMUs, every aggregation mode and percore are only different mappings from slot to sum. */
#pragma once

#include "engine/count/tally.h"
#include "engine/metric/ratio.h"
#include "engine/session/places.h"

struct plan_request {
	struct machine *machine;
	const struct event_list *events;
	struct event_log *logs; /* one for each event */
	slot_list *slots;       /* may grow only if a new plan follows */
	const cpuset *cpus;     /* every CPU that has been counted; empty if tasks are */
	const subject_list *subjects;
	struct aggregation aggregation;
	bool hide_zeros; /* -a --per-thread */
	bool no_scale;
};

/* The counts of one series in one place. Sums are numbered in the order of their first slots, so they keep their
 * positions from plan to plan while slots are only added. */
struct sum {
	struct tally tally;
	double spread;
	const struct series *series;
	const struct subject *cgroup; /* of --for-each-cgroup, or NULL */
	const struct subject *thread; /* if its place is one */
	struct event_pos event;       /* the first of those that it merges */
	struct aggr_pos aggr;
	enum unknown_rule unknown_rule;
	uint32_t cpus, sources;
	/* What its event says, kept here so that a report need not fetch that. */
	bool is_time, is_unlisted;
	bool is_scaled_in_ratios; /* a ratio takes counts as they are shown, but clocks in nanoseconds */
};

struct span_of {
	uint32_t first, n;
};

/* Slots of one kinship. */
struct kin {
	struct span_of slots; /* in kin_slots */
	bool all_kinds;       /* KIN_HYBRID: every kind of core is among them */
	uint64_t covered_ns;  /* KIN_HYBRID, for the report at hand: their running time; 0 if it is not all known */
};

/* With --follow-threads: the sum of whole families, less those of the threads that have rows. */
struct remainder {
	struct sum_pos sum;
	struct span_of parts; /* in operand_sums */
	struct total debt;
};

/* How to work out one figure. An operand is the sums that add up to one input; with none, the input is missing. */
struct binding {
	const struct ratio *ratio; /* or NULL for a metric */
	const struct metric_use *metric;
	struct span_of operands;
};

struct plan {
	struct plan_request request;
	struct pool *pool;
	struct aggr_map aggrs;
	VEC(struct sum) sums;
	VEC(struct kin) kins;
	VEC(struct slot_pos) kin_slots;
	VEC(struct remainder) remainders;

	/* Rows and row_sums go side by side, and so do figures and bindings. */
	VEC(struct row) rows;
	struct sum_pos *row_sums;
	struct metric_value *metrics;
	VEC(struct binding) bindings;
	VEC(struct span_of) operands; /* in operand_sums */
	VEC(struct sum_pos) operand_sums;
	struct metric_input *inputs; /* room for those of any one figure */
	bool has_cgroups;
};

/* Sets each slot's `sum`, `kinship` and `is_snapshot`. `earlier` is the plan that it replaces, or NULL. NULL sets *err.
 */
struct plan *plan_new(struct pool *parent, const struct plan_request *request, const struct plan *earlier,
		      struct error *err);
void plan_free(struct plan *plan);

enum plan_span {
	LAST_INTERVAL, /* from each slot's `before` to its `after` */
	WHOLE_RUN,
};

/* Turns each slot's readings into a count, and adds the counts up. */
void plan_add_up(struct plan *plan, enum plan_span span);
/* From the sums to the rows: hides those with nothing to show, works out the figures, and logs the gaps.
 * `metric_gaps` has one set of `enum figure_gap` bits for each metric use. */
void plan_finish_rows(struct plan *plan, uint64_t span_ns, unsigned *metric_gaps);
/* Loads plan->inputs for one figure, and returns their number. */
size_t plan_load_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns);

static inline const struct event *plan_event(const struct plan *plan, struct event_pos pos)
{
	return &plan->request.events->events.at[pos.pos];
}

static inline bool slot_has_row(const struct slot *slot)
{
	return !slot->subject || !slot->subject->left_out;
}
