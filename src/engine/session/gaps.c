#include "engine/session/gaps.h"

#include "base/text.h"
#include "engine/count/tally.h"
#include "engine/event/blind.h"
#include "engine/machine/watchdog.h"
#include "engine/session/refusal.h"

#include <errno.h>

enum { MOST_NAMES = 8 };

struct cause {
	const char *words;
	string_vec names;
};

struct gaps {
	struct pool *pool;
	struct counters *counters;
	VEC(struct cause) causes;
	struct map causes_by_words, said;
};

static void blame(struct gaps *gaps, const char *name, const char *verdict, const char *reason)
{
	const char *words = pool_printf(gaps->pool, "%s: %s", verdict, reason);
	size_t pos = map_intern_text(&gaps->causes_by_words, words, gaps->causes.n);
	if (pos == gaps->causes.n)
		vec_add(gaps->pool, &gaps->causes, (struct cause){ .words = words });
	const char *both = pool_printf(gaps->pool, "%zu %s", pos, name);
	if (map_add(&gaps->said, both, strlen(both)))
		vec_add(gaps->pool, &gaps->causes.at[pos].names, name);
}

static const char *idle_reason(const struct counters *counters, const struct event *event, const struct event_log *log)
{
	const struct run_request *request = counters->request;
	if (log->ran_elsewhere)
		return "the task did not run on this kind of core";
	if (event->attr.base.pinned && event_is_core(event))
		return "it is pinned and found no free counter, or the task did not run";
	if (request->delay_ms && request->target.kind == TARGET_COMMAND)
		return "counting was switched off, or nothing ran while it was on; nor can a setuid program be counted";
	if (request->delay_ms || log->was_out_of_step)
		return "counting was switched off, or nothing ran while it was on";
	if (event->cgroup || request->target.each_cgroup)
		return "no task of the cgroup ran there";
	if (request->target.kind == TARGET_CPUS)
		return "the counter was not enabled: its CPU was offline, or counting was switched off";
	return "the task was idle: it did not run while it was counted";
}

static const char *starved_reason(struct gaps *gaps, const struct event *event, const struct event_log *log)
{
	if (log->left_unscaled)
		return "the task did not run on this kind of core, or got no counter there";
	enum watchdog watchdog = event_is_core(event) ? watchdog_state(gaps->counters->machine) : WATCHDOG_OFF;
	const char *advice = event->group.id ? "try smaller groups" : "count fewer events, or for longer";
	if (watchdog == WATCHDOG_ON_PMU)
		advice = "the NMI watchdog may hold one counter, which `sudo sysctl kernel.nmi_watchdog=0` frees";
	else if (watchdog == WATCHDOG_MAYBE_ON_PMU)
		advice = pool_printf(gaps->pool,
				     "%s; if this kernel's lockup watchdog uses the PMU, `sudo sysctl "
				     "kernel.nmi_watchdog=0` frees a counter",
				     advice);
	return pool_printf(gaps->pool, "%s was enabled but never got a turn on the PMU; %s",
			   event->group.id ? "its group" : "a counter", advice);
}

static const char *read_failure(struct gaps *gaps, int cause)
{
	if (cause == ENODATA)
		return "a read gave nothing, as it does when a pinned event has lost its counter";
	if (cause == EMSGSIZE)
		return "a read was cut short";
	if (cause == ESRCH)
		return "a task exited or a CPU went offline, and took its times with it";
	return pool_printf(gaps->pool, "a read failed (%s)", strerror(cause));
}

/* Faults are logged for the event on its own PMU, but gaps for the first of those that are merged with it. */
static void explain_faults(struct gaps *gaps, struct event_pos pos, const char *name, const char *verdict)
{
	const struct event_log *log = &gaps->counters->logs[pos.pos];
	if (log->unsupported)
		blame(gaps, name, "not supported", refusal_reason(gaps->counters, pos));
	if (log->group_broken)
		blame(gaps, name, "not counted",
		      "a group counts whole or not at all, and another member is not supported");
	if (log->read_errno)
		blame(gaps, name, verdict, read_failure(gaps, log->read_errno));
	if (log->late_errno)
		blame(gaps, name, verdict,
		      pool_printf(gaps->pool,
				  "it could not be opened on a CPU, thread or cgroup that came later (%s)%s",
				  strerror(log->late_errno),
				  gaps->counters->request->runs == 1 ? "" : ", or in a later run"));
	if (log->went_backwards)
		blame(gaps, name, verdict, "a counter went backwards");
	if (log->overflowed)
		blame(gaps, name, verdict, "a scaled count does not fit 64 bits");
	if (log->no_level)
		blame(gaps, name, verdict, "the sensor gave no valid level");
}

static void explain_meaning(struct gaps *gaps, const struct event *event, const struct event_log *log, const char *name)
{
	const struct perf_event_attr *attr = &event->attr.base;
	const struct run_request *request = gaps->counters->request;
	bool is_cpu_time = event->source != SOURCE_COUNTER && event->source != SOURCE_DURATION_TIME;
	bool is_software = event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && !log->unsupported;
	bool is_clock = attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK;
	if (is_software && event_is_blind(event))
		blame(gaps, name, "always 0", "this happens only in kernel mode");
	if (is_software && is_clock && event->modes_chosen && (attr->exclude_kernel || attr->exclude_user))
		blame(gaps, name, "counts every mode",
		      "the clocks ignore :u and :k; user_time and system_time tell them apart");
	if (is_cpu_time && request->target.kind == TARGET_COMMAND &&
	    (request->delay_ms || request->control.kind != CONTROL_NONE))
		blame(gaps, name, "the command's whole", "it goes on while counting is switched off");
	if (log->left_unscaled)
		blame(gaps, name, "not scaled",
		      "without the other kinds of core, time spent on them cannot be told from multiplexing");
	if (log->was_out_of_step)
		blame(gaps, name, "left out of ratios and metrics", "it was switched off while other events counted");
}

static bool explain_event(struct gaps *gaps, struct event_pos pos, const struct event_log *series_log)
{
	const struct event *event = &gaps->counters->events->events.at[pos.pos];
	const struct event_log *log = &gaps->counters->logs[pos.pos];
	const char *name = event_is_hybrid(event) ? event->unique_name : event->name;
	const char *verdict = series_log->partial_states ? "partial" : "not counted";
	if (series_log->partial_states && series_log->missing_states)
		verdict = "partial or not counted";
	explain_faults(gaps, pos, name, verdict);
	if ((log->missing_states | log->partial_states) & STATE_BIT(COUNT_STARVED))
		blame(gaps, name, verdict, starved_reason(gaps, event, log));
	if (log->was_idle)
		blame(gaps, name, "not counted", idle_reason(gaps->counters, event, log));
	explain_meaning(gaps, event, log, name);
	return log->missing_states || log->partial_states || log->was_idle;
}

static void explain_metrics(struct gaps *gaps, const unsigned *metric_gaps)
{
	static const char *const reasons[] = {
		[METRIC_INPUT_MISSING] = "an event that it needs has no count there",
		[METRIC_DIVIDED_BY_ZERO] = "it divides by zero there",
		[METRIC_NOT_A_NUMBER] = "its expression gives no number there",
	};
	const struct event_list *events = gaps->counters->events;
	for (size_t i = 0; i < events->metrics.n; i++)
		for (unsigned gap = METRIC_INPUT_MISSING; gap < ARRAY_LENGTH(reasons); gap++)
			if (metric_gaps[i] & 1U << gap)
				blame(gaps, events->metrics.at[i].metric->style.name, "no value in some rows",
				      reasons[gap]);
}

/* One that was left with no CPU has no row at all, which needs saying unless another PMU stands in for it. */
static bool explain_absent(struct gaps *gaps)
{
	const struct counters *counters = gaps->counters;
	bool *has_slot = pool_array(gaps->pool, counters->events->n_origins, bool), any = false;
	if (counters->request->target.kind != TARGET_CPUS)
		return false;
	vec_each (batch, &counters->batches)
		vec_each (pos, &batch->events)
			has_slot[counters->events->events.at[pos->pos].origin.id] |=
				batch->cpus.n || batch->anchor->source == SOURCE_DURATION_TIME;
	vec_each (event, &counters->events->events) {
		if (!has_slot[event->origin.id])
			blame(gaps, event->name, "no row", "its PMU covers none of the chosen CPUs");
		any |= !has_slot[event->origin.id];
	}
	return any;
}

static void say(struct gaps *gaps, const struct cause *cause)
{
	size_t shown = cause->names.n < MOST_NAMES ? cause->names.n : MOST_NAMES;
	const char *more =
		shown < cause->names.n ? pool_printf(gaps->pool, " and %zu more", cause->names.n - shown) : "";
	notes_add(gaps->counters->machine->notes, "%.700s%s: %s", text_join(gaps->pool, cause->names.at, shown, ", "),
		  more, cause->words);
}

bool gaps_explain(struct counters *counters, const unsigned *metric_gaps)
{
	const struct event_list *events = counters->events;
	struct pool *pool = pool_new(counters->pool);
	struct gaps gaps = { .pool = pool, .counters = counters, .causes_by_words.pool = pool, .said.pool = pool };
	struct event_log *by_origin = pool_array(pool, events->n_origins, struct event_log);
	for (size_t i = 0; i < events->events.n; i++) {
		by_origin[events->events.at[i].origin.id].missing_states |= counters->logs[i].missing_states;
		by_origin[events->events.at[i].origin.id].partial_states |= counters->logs[i].partial_states;
	}
	bool incomplete = explain_absent(&gaps);
	for (struct event_pos pos = { 0 }; pos.pos < events->events.n; pos.pos++)
		incomplete |= explain_event(&gaps, pos, &by_origin[events->events.at[pos.pos].origin.id]);
	explain_metrics(&gaps, metric_gaps);
	vec_each (cause, &gaps.causes)
		say(&gaps, cause);
	pool_free(pool);
	return incomplete;
}
