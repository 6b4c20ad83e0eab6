/* What the report counted, and for how long. */
#include "lab/import/replica/replica.h"

#include <math.h>
#include <strings.h>

static bool is_system_event(const struct report_event *event)
{
	const struct name_parts *parts = &event->parts;
	if (event->first->cgroup || text_equal(parts->body, "cpu-clock") || !strncasecmp(parts->body, "unc_", 4))
		return true;
	return parts->pmu && !name_is_core_pmu(parts->pmu) && !text_equal(parts->pmu, "msr");
}

/* What the heading has between quotes after `prefix`, or NULL. */
static const char *target_after(const struct replica *replica, const char *prefix)
{
	const char *rest = replica->report->target ? text_after(replica->report->target, prefix) : NULL;
	return rest ? pool_strndup(replica->pool, rest, strcspn(rest, "'")) : NULL;
}

void replica_choose_target(struct replica *replica)
{
	const struct pasted_report *report = replica->report;
	const struct pasted_command *command = &report->command;
	/* The rows of percore events name cores, though the run was by CPU. */
	const struct pasted_row *first = report->rows.at;
	replica->aggr_mode = first->aggr.kind == AGGR_CORE && !first->has_cpus ? AGGR_CPU : first->aggr.kind;

	const char *cpus = report->target ? target_after(replica, "'CPU(s) ") : command->cpus;
	struct error not_a_list;
	if (cpus && replica->aggr_mode == AGGR_GLOBAL &&
	    !cpuset_parse(replica->pool, cpus, &replica->chosen_cpus, &not_a_list))
		replica->chosen_cpus.n = 0;

	bool system_wide = report->target ? target_after(replica, "'system wide") != NULL : command->all_cpus;
	bool counts_cpus = cpus || system_wide || replica->aggr_mode != AGGR_GLOBAL;
	bool is_known = counts_cpus || report->target || command->pids || command->tids;
	vec_each (event, &replica->events)
		counts_cpus |= event->first->cgroup || (!is_known && is_system_event(event));

	const char *ids = target_after(replica, "process id '") ?: target_after(replica, "thread id '");
	if (!report->target)
		ids = command->pids ?: command->tids;
	/* A fixture gives a command's user and system time to the nanosecond, and a process's only as shares. */
	vec_each (event, &replica->events)
		if (replica->aggr_mode == AGGR_GLOBAL && word_in(event->parts.body, "user_time system_time"))
			ids = NULL;
	int id;
	if (replica->aggr_mode == AGGR_THREAD) {
		replica->target = TARGET_TASKS;
		replica->all_threads = system_wide;
	} else if (counts_cpus) {
		replica->target = TARGET_CPUS;
	} else if (ids && text_to_int(pool_strndup(replica->pool, ids, strcspn(ids, ",")), &id) && id > 0) {
		replica->target = TARGET_TASKS;
		replica->units.at->aggr.id = id;
	}
	if (replica->target == TARGET_TASKS && !replica->all_threads && !ids)
		notes_add(replica->notes, "guessed: the threads are all of one process");
	if (!is_known && !command->line)
		notes_add(replica->notes, "guessed: the report counts %s", counts_cpus ? "all CPUs" : "a command");
}

/* From the clock with the most digits and its "CPUs utilized", or 0. */
static uint64_t span_from_clocks(const struct replica *replica)
{
	long double most_utilized = 0, span_ns = 0;
	const struct period *period = replica->periods.at;
	for (const struct pasted_row *row = period->rows; row < period->rows + period->n_rows; row++) {
		uint64_t clock_ns;
		const struct report_event *event = replica_event_of(replica, row);
		if (event->parts.kind != NAME_CLOCK || !row->metrics.n || !replica_count_of(event, row, &clock_ns))
			continue;
		long double utilized = printed_value(&row->metrics.at->value);
		if (strstr(row->metrics.at->label, "utilized") && utilized > most_utilized) {
			most_utilized = utilized;
			span_ns = clock_ns / utilized;
		}
	}
	return span_ns < 0x1p62L ? (uint64_t)roundl(span_ns) : 0;
}

/* The longest that one CPU's or one thread's counter was enabled, or 0. */
static uint64_t span_from_run_times(const struct replica *replica)
{
	long double longest = 0;
	vec_each (row, &replica->report->rows) {
		const struct name_parts *parts = &replica_event_of(replica, row)->parts;
		bool may_be_merged = !name_is_generic(parts) && replica->target == TARGET_CPUS && replica->events.n > 1;
		if (row->run_ns.digits && row->running_percent.digits && !may_be_merged)
			longest = fmaxl(longest, printed_value(&row->run_ns) * 100 /
							 printed_value(&row->running_percent) / (row->cpus ?: 1));
	}
	return longest < 0x1p62L ? (uint64_t)roundl(longest) : 0;
}

static void choose_whole_span(struct replica *replica)
{
	struct period *period = replica->periods.at;
	const struct printed *elapsed = &replica->report->elapsed;
	if (period->span_ns && elapsed->digits &&
	    !printed_matches(elapsed, (long double)period->span_ns / NS_PER_SECOND))
		notes_add(replica->notes,
			  "the time elapsed is not duration_time; a replay has one clock, which follows duration_time");
	if (period->span_ns)
		return;
	const char *source = "from the CPUs utilized";
	period->span_ns = span_from_clocks(replica);
	if (!period->span_ns) {
		source = "from the counters' run times";
		period->span_ns = span_from_run_times(replica);
	}
	if (!period->span_ns) {
		source = "for want of any time in the report";
		period->span_ns = NS_PER_SECOND;
	}
	notes_add(replica->notes, "guessed: the run took %.9g s, %s", (double)period->span_ns / NS_PER_SECOND, source);
}

static void choose_intervals(struct replica *replica)
{
	replica->n_counted -= !vec_last(&replica->periods)->stamp_ns;
	if (!replica->report->command.interval_ms)
		notes_add(replica->notes, "guessed: the interval was -I %u", replica->interval_ms);
	struct period *first = replica->periods.at;
	if (!first->span_ns)
		first->span_ns = replica->interval_ms * NS_PER_MS;
	if (first->stamp_ns >= first->span_ns + replica->interval_ms * NS_PER_MS * 9 / 10) {
		replica->lead_in_ns = first->stamp_ns - first->span_ns;
		notes_add(replica->notes,
			  "the intervals before line %u are left out, so they replay as one with no counts",
			  first->rows->line);
	}
	for (size_t i = 1; i < replica->n_counted; i++)
		first[i].span_ns = first[i].stamp_ns - first[i - 1].stamp_ns;
}

bool replica_choose_times(struct replica *replica, struct error *err)
{
	const struct pasted_report *report = replica->report;
	replica->interval_ms = interval_ms_of(report, &replica->periods);
	replica->n_counted = replica->periods.n;
	replica->runs = 1;
	if (replica->interval_ms) {
		choose_intervals(replica);
		return true;
	}
	choose_whole_span(replica);
	bool has_std_errors = vec_any(row, &report->rows, row->std_error.text != NULL);
	if (!report->metric_only)
		replica->runs = report->runs ?: report->command.runs ?: 1;
	if (has_std_errors && replica->runs == 1) {
		replica->runs = 2;
		notes_add(replica->notes, "guessed: there were 2 runs; the report has spreads but does not say");
	}
	if (replica->runs * replica->all_series.n <= MOST_REPLICA_READINGS &&
	    replica->periods.at->span_ns <= INT64_MAX / replica->runs)
		return true;
	error_set(err, 0, "%s:%u: %u runs are too many or too long: the limit is %d readings and 292 years",
		  replica->name, report->line, replica->runs, MOST_REPLICA_READINGS);
	return error_hint(
		err, "write a smaller number of runs in the report's heading: the means and spreads stay as they are");
}

uint64_t replica_run_ns(const struct replica *replica, uint32_t run)
{
	uint64_t mean = replica->periods.at->span_ns, error = 0;
	if (replica->runs > 1 && replica->report->elapsed_error.text)
		printed_in_units(&replica->report->elapsed_error, 9, &error);
	if (error >= mean)
		return mean;
	/* If one of n values is n steps above the others, the standard error of their mean is one step. */
	return run ? mean - error : mean + error * (replica->runs - 1);
}
