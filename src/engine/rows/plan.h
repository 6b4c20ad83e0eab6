/* plan.h: which row each counter feeds, and which rows each ratio and metric takes.
 *
 *   counter -> contribution -> sum -> row -> ratios and metrics
 *
 * All searching is done when the plan is made, so a report is a few passes over flat arrays. Merging PMUs, every
 * aggregation mode and percore are only different mappings from counter to sum. A plan changes neither its set nor a
 * snapshot, so several plans can share them. It is out of date once the set's version has changed. */
#pragma once

#include "engine/count/tally.h"
#include "engine/metric/ratio.h"
#include "engine/rows/aggr_map.h"
#include "engine/rows/snapshot.h"

struct sum_pos {
	uint32_t pos; /* in the plan's sums */
};

/* A range of an array. */
struct slice {
	uint32_t first, n;
};

/* How long one task ran on one kind of core, in the latest report. If that was not measured, `ns` is an estimate.
 * Ratios are still right then: all the counts of that kind are scaled to the same time, which cancels out. */
struct task_kind {
	uint64_t ns;
	bool is_known;
};

/* What one counter adds to its sum. */
struct contribution {
	struct sum_pos sum;
	bool has_sum;
	enum relation {
		UNRELATED,
		SAME_PACKAGE, /* a per-pkg event on the CPUs of one die: they all read the same hardware counter */
		SAME_TASK,    /* one event of one task on each kind of core of a hybrid: they share its enabled time */
	} relation : 8;

	uint32_t task_kind; /* for SAME_TASK, in the plan's task_kinds */

	/* These are for the latest report. */
	struct task_kind time_on_kind; /* worked out from this counter alone */
	bool duplicate;                /* another CPU was chosen to report its package */
	struct count count;
	uint64_t scaled_from_ns, scaled_to_ns; /* count = delta * to / from. `from` is 0 if it was not scaled */
};

/* Counters whose counts depend on each other: a per-pkg set or a hybrid set. */
struct related_set {
	enum relation relation;
	struct slice counters; /* in related_counters */
	bool all_kinds;        /* a hybrid set has a counter on every kind of core */
};

/* For a sum of tasks' counts on a hybrid: what its ratios and metrics need. They multiply the sum by scaled_alike /
 * counted, and a clock by on_kind_ns / enabled_ns. */
struct kind_tally {
	double counted, scaled_alike; /* the counts as they are shown, and each scaled to the time of its task_kind */
	double on_kind_ns, enabled_ns;
};

static inline void kind_tally_add(struct kind_tally *tally, struct kind_tally other, double sign)
{
	*tally = (struct kind_tally){ tally->counted + sign * other.counted,
				      tally->scaled_alike + sign * other.scaled_alike,
				      tally->on_kind_ns + sign * other.on_kind_ns,
				      tally->enabled_ns + sign * other.enabled_ns };
}

/* The counts of one series in one aggregation unit. Sums are numbered in the order of their first counters, so they
 * keep their positions from plan to plan while counters are only added. */
struct sum {
	struct tally tally;
	struct kind_tally kinds;
	uint64_t lost_kinds; /* where kinds of core are merged: a bit for each one whose count is unknown */
	double spread;       /* with -r: the standard error, as a percentage */
	const struct series *series;
	const struct target *cgroup; /* of --for-each-cgroup, or NULL */
	const struct target *thread; /* if its unit is one */
	struct event_pos event;      /* the first of those that it merges */
	struct aggr_pos aggr;
	enum unknown_rule unknown_rule;
	uint32_t cpus, sources;
	bool is_time, is_clock;
};

/* With --follow-threads, the row "(other)": the sum of the inherited counters, less the threads that have rows. */
struct remainder {
	struct sum_pos sum;
	struct slice parts; /* in operand_sums */
	struct total debt;  /* see tally_subtract() */
};

/* How to work out one ratio or metric. An operand is the sums that add up to one input; with none, it is missing. */
struct binding {
	const struct ratio *ratio; /* or NULL for a metric */
	const struct metric_use *metric;
	struct slice operands;
};

/* What was wrong with one event's rows, for the notes. They are flags, since an interval must not allocate. */
struct event_gaps {
	bool went_backwards, overflowed, no_level;
	bool ran_elsewhere; /* the task never came to this kind of core */
	bool left_unscaled; /* the task's time on this kind of core is not known */
	bool out_of_step;   /* see span_is_out_of_step() */
	bool was_idle;      /* in a row that was shown */
	/* The states of the counts in those of its rows that were unknown, and in those that were partial. */
	state_set missing_states, partial_states;
};

/* What was wrong in all reports so far. A report sets flags here, and never clears one. */
struct gaps {
	struct event_gaps *events;
	unsigned *metrics; /* for each metric use, a bit for each `enum metric_status` that it has had */
};

struct plan {
	struct pool *pool;
	struct machine *machine;
	const struct counter_set *set;
	struct aggregation aggregation;
	struct aggr_map aggrs;

	struct contribution *contributions; /* one for each counter */
	VEC(struct related_set) related_sets;
	VEC(struct counter_pos) related_counters;
	VEC(struct task_kind) task_kinds;
	VEC(struct sum) sums;
	VEC(struct remainder) remainders;
	bool *out_of_step; /* for each event, in the latest report */

	/* row_sums[i] is the sum of rows[i], and bindings[i] gives the value of metrics[i]. */
	VEC(struct row) rows;
	struct sum_pos *row_sums;
	struct metric_value *metrics;
	VEC(struct binding) bindings;
	VEC(struct slice) operands; /* in operand_sums */
	VEC(struct sum_pos) operand_sums;
	struct metric_input *inputs; /* room for those of any one metric */
	bool has_cgroups, has_hybrid_events;
};

/* `earlier` is the plan that this one replaces, or NULL. Returns NULL and sets *err if the topology cannot be read. */
struct plan *plan_new(struct pool *parent, struct machine *machine, const struct counter_set *set,
		      const struct aggregation *aggregation, const struct plan *earlier, struct error *err);

/* Turns each counter's two readings into a count, and adds the counts up. */
void plan_add_up(struct plan *plan, struct snapshot_span span, struct gaps gaps);
/* From the sums to the rows: hides those with nothing to show, and works out the ratios and metrics. */
void plan_finish_rows(struct plan *plan, uint64_t span_ns, struct gaps gaps);
/* Loads plan->inputs for one ratio or metric, and returns their number. */
size_t plan_load_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns);

static inline const struct event *plan_event(const struct plan *plan, struct event_pos pos)
{
	return &plan->set->events->events.at[pos.pos];
}

/* Declares `pos` as a pointer to the position of each counter of a related set in turn. */
#define related_each(pos, plan, related)                                                                \
	for (const struct counter_pos *(pos) = &(plan)->related_counters.at[(related)->counters.first], \
				      *end_ = (pos) + (related)->counters.n;                            \
	     (pos) < end_; (pos)++)
