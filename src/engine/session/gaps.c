/* Words the notes that say why counts are missing, partial or meaningless. */
#include "engine/session/internal.h"

#include "base/text.h"
#include "engine/count/tally.h"
#include "engine/event/event.h"
#include "engine/machine/machine.h"
#include "engine/session/refusal.h"

#include <errno.h>

enum { MOST_NAMES = 8 };

struct cause {
	const char *words;
	string_vec names;
};

struct explainer {
	struct pool *pool;
	struct session *session;
	struct gaps gaps;
	VEC(struct cause) causes;
	struct map causes_by_words, said;
};

static void add_cause(struct explainer *explainer, const char *name, const char *verdict, const char *reason)
{
	const char *words = pool_printf(explainer->pool, "%s: %s", verdict, reason);
	size_t pos = map_intern_text(&explainer->causes_by_words, words, explainer->causes.n);
	if (pos == explainer->causes.n)
		vec_add(explainer->pool, &explainer->causes, (struct cause){ .words = words });
	const char *both = pool_printf(explainer->pool, "%zu %s", pos, name);
	if (map_add_text(&explainer->said, both))
		vec_add(explainer->pool, &explainer->causes.at[pos].names, name);
}

static const char *idle_reason(const struct session *session, const struct event *event, const struct event_gaps *gaps)
{
	const struct session_config *config = &session->config;
	if (gaps->ran_elsewhere)
		return "the task did not run on this kind of core";
	if (event->cpus && config->target.kind != TARGET_CPUS)
		return "the task did not run on those CPUs while it was counted";
	if (event->attr.base.pinned && event_is_core(event))
		return "it is pinned and found no free counter, or the task did not run";
	if (config->starts_disabled && config->target.kind == TARGET_COMMAND)
		return "counting was switched off, or nothing ran while it was on; nor can a setuid program be counted";
	if (config->starts_disabled || gaps->out_of_step)
		return "counting was switched off, or nothing ran while it was on";
	if (event->cgroup || config->target.each_cgroup)
		return "no task of the cgroup ran there";
	if (config->target.kind == TARGET_CPUS)
		return "the counter was not enabled: its CPU was offline, or counting was switched off";
	return "the task was idle: it did not run while it was counted";
}

static const char *starved_reason(struct explainer *explainer, const struct event *event, const struct event_gaps *gaps)
{
	if (gaps->left_unscaled)
		return "the task did not run on this kind of core, or got no counter there";
	enum watchdog watchdog = event_is_core(event) ? watchdog_state(explainer->session->machine) : WATCHDOG_OFF;
	const char *advice = event->group.id ? "try smaller groups" : "count fewer events, or for longer";
	if (watchdog == WATCHDOG_ON_PMU)
		advice = "the NMI watchdog may hold one counter, which `sudo sysctl kernel.nmi_watchdog=0` frees";
	else if (watchdog == WATCHDOG_MAYBE_ON_PMU)
		advice = pool_printf(explainer->pool,
				     "%s; if this kernel's lockup watchdog uses the PMU, `sudo sysctl "
				     "kernel.nmi_watchdog=0` frees a counter",
				     advice);
	return pool_printf(explainer->pool, "%s was enabled but never got a turn on the PMU; %s",
			   event->group.id ? "its group" : "a counter", advice);
}

static const char *read_failure(struct explainer *explainer, int cause)
{
	if (cause == ENODATA)
		return "a read gave nothing, as it does when a pinned event has lost its counter";
	if (cause == EMSGSIZE)
		return "a read was cut short";
	if (cause == ESRCH)
		return "a task exited or a CPU went offline, and took its times with it";
	return pool_printf(explainer->pool, "a read failed (%s)", strerror(cause));
}

/* Faults are logged for the event on its own PMU, but gaps for the first of those that are merged with it. */
static void explain_faults(struct explainer *explainer, struct event_pos pos, const char *name, const char *verdict)
{
	const struct event_log *log = &explainer->session->set.logs[pos.pos];
	const struct event_gaps *gaps = &explainer->gaps.events[pos.pos];
	if (log->unsupported && !explainer->session->set.events->events.at[pos.pos].uncountable)
		add_cause(explainer, name, "not supported", refusal_reason(explainer->session, pos));
	if (log->group_broken)
		add_cause(explainer, name, "not counted",
			  "a group counts whole or not at all, and another member is not supported");
	if (log->read_errno)
		add_cause(explainer, name, verdict, read_failure(explainer, log->read_errno));
	if (log->late_errno)
		add_cause(explainer, name, verdict,
			  pool_printf(explainer->pool,
				      "it could not be opened on a CPU, thread or cgroup that came later (%s)%s",
				      strerror(log->late_errno),
				      explainer->session->config.repeats ? ", or in a later run" : ""));
	if (gaps->went_backwards)
		add_cause(explainer, name, verdict, "a counter went backwards");
	if (gaps->overflowed)
		add_cause(explainer, name, verdict, "a scaled count does not fit 64 bits");
	if (gaps->no_level)
		add_cause(explainer, name, verdict, "the sensor gave no valid level");
}

static void explain_meaning(struct explainer *explainer, struct event_pos pos, const char *name)
{
	const struct event *event = &explainer->session->set.events->events.at[pos.pos];
	const struct event_log *log = &explainer->session->set.logs[pos.pos];
	const struct event_gaps *gaps = &explainer->gaps.events[pos.pos];
	const struct perf_event_attr *attr = &event->attr.base;
	const struct session_config *config = &explainer->session->config;
	bool is_cpu_time = event_is_time(event) && !event_is_machine_wide(event);
	bool is_software = event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && !log->unsupported;
	bool is_clock = attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK;
	if (is_software && event_is_blind(event))
		add_cause(explainer, name, "always 0", "this happens only in kernel mode");
	if (is_software && is_clock && event->modes_chosen && (attr->exclude_kernel || attr->exclude_user))
		add_cause(explainer, name, "counts every mode",
			  "the clocks ignore :u and :k; user_time and system_time tell them apart");
	if (is_cpu_time && config->target.kind == TARGET_COMMAND && config->may_pause)
		add_cause(explainer, name, "the command's whole", "it goes on while counting is switched off");
	if (gaps->left_unscaled)
		add_cause(explainer, name, "not scaled",
			  "without the other kinds of core, time spent on them cannot be told from multiplexing, so "
			  "the count is partial");
	if (gaps->out_of_step)
		add_cause(explainer, name, "left out of ratios and metrics",
			  "it was switched off while other events counted");
}

static bool explain_event(struct explainer *explainer, struct event_pos pos, const struct event_gaps *series)
{
	const struct event *event = &explainer->session->set.events->events.at[pos.pos];
	const struct event_gaps *gaps = &explainer->gaps.events[pos.pos];
	const char *name = event_is_hybrid(event) ? event->unique_name : event->name;
	if (event_was_forbidden(&explainer->session->set.logs[pos.pos]))
		return explainer->session->metrics_left_out; /* which was noted when it was opened */
	const char *verdict = series->partial_states ? "partial" : "not counted";
	if (series->partial_states && series->missing_states)
		verdict = "partial or not counted";
	explain_faults(explainer, pos, name, verdict);
	if ((gaps->missing_states | gaps->partial_states) & STATE_BIT(COUNT_STARVED))
		add_cause(explainer, name, verdict, starved_reason(explainer, event, gaps));
	if (gaps->was_idle)
		add_cause(explainer, name, "not counted", idle_reason(explainer->session, event, gaps));
	explain_meaning(explainer, pos, name);
	return gaps->missing_states || gaps->partial_states || gaps->was_idle;
}

static void explain_metrics(struct explainer *explainer)
{
	static const char *const reasons[] = {
		[METRIC_INPUT_MISSING] = "an event that it needs has no count there",
		[METRIC_DIVIDED_BY_ZERO] = "it divides by zero there",
		[METRIC_NOT_A_NUMBER] = "its expression gives no number there",
	};
	const struct event_list *events = explainer->session->set.events;
	for (size_t i = 0; i < events->metrics.n; i++)
		for (unsigned gap = METRIC_INPUT_MISSING; gap < ARRAY_LENGTH(reasons); gap++)
			if (explainer->gaps.metrics[i] & 1U << gap)
				add_cause(explainer, events->metrics.at[i].metric->style.name, "no value in some rows",
					  reasons[gap]);
}

/* An event whose PMU covers none of the CPUs has no row. Say so, unless another PMU counts the same event. */
static bool explain_absent(struct explainer *explainer)
{
	const struct session *session = explainer->session;
	bool *has_counter = pool_array(explainer->pool, session->set.events->n_origins, bool), any = false;
	if (session->config.target.kind != TARGET_CPUS)
		return false;
	vec_each (group, &session->groups)
		vec_each (pos, &group->events)
			has_counter[session->set.events->events.at[pos->pos].origin.id] |=
				group->cpus.n || group_is_machine_wide(group);
	vec_each (event, &session->set.events->events) {
		if (!has_counter[event->origin.id])
			add_cause(explainer, event->name, "no row", "its PMU covers none of the chosen CPUs");
		any |= !has_counter[event->origin.id];
	}
	return any;
}

static void say(struct explainer *explainer, const struct cause *cause)
{
	size_t shown = MIN(cause->names.n, (size_t)MOST_NAMES);
	const char *more =
		shown < cause->names.n ? pool_printf(explainer->pool, " and %zu more", cause->names.n - shown) : "";
	notes_add(explainer->session->machine->notes, "%.700s%s: %s",
		  text_join(explainer->pool, cause->names.at, shown, ", "), more, cause->words);
}

bool session_explain_gaps(struct session *session, struct gaps gaps)
{
	const struct event_list *events = session->set.events;
	struct pool *pool = pool_new(session->pool);
	struct explainer explainer = {
		.gaps = gaps, .pool = pool, .session = session, .causes_by_words.pool = pool, .said.pool = pool
	};
	struct event_gaps *by_origin = pool_array(pool, events->n_origins, struct event_gaps);
	for (size_t i = 0; i < events->events.n; i++) {
		by_origin[events->events.at[i].origin.id].missing_states |= gaps.events[i].missing_states;
		by_origin[events->events.at[i].origin.id].partial_states |= gaps.events[i].partial_states;
	}
	bool incomplete = explain_absent(&explainer) || session->lacks_threads;
	for (struct event_pos pos = { 0 }; pos.pos < events->events.n; pos.pos++)
		incomplete |= explain_event(&explainer, pos, &by_origin[events->events.at[pos.pos].origin.id]);
	explain_metrics(&explainer);
	vec_each (cause, &explainer.causes)
		say(&explainer, cause);
	pool_free(pool);
	return incomplete;
}
