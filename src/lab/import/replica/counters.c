/* Works back from each printed count, running percentage and standard error to readings that give them. */
#include "lab/import/replica/replica.h"

#include "lab/check/check.h"

#include <math.h>

/* A running percentage of 0.01% needs about 10,000. */
enum { MOST_TRIES = 100000 };

/* The count and times that the readings of one row must add up to. */
struct goal {
	uint64_t count, enabled_ns, running_ns;
	uint64_t covered_ns; /* what scaling divides by: the running time, or on a hybrid that of all kinds of core */
	const struct printed *running_percent;
};

/* A row's count is split evenly over its CPUs, and the first CPU gets the remainder. */
struct split {
	struct reading first, others;
};

static uint64_t scaled(uint64_t value, uint64_t enabled_ns, uint64_t covered_ns)
{
	return covered_ns && covered_ns < enabled_ns ? (uint64_t)((uint128)value * enabled_ns / covered_ns) : value;
}

static uint64_t divide_up(uint128 dividend, uint64_t divisor)
{
	uint128 quotient = divisor ? (dividend + divisor - 1) / divisor : UINT64_MAX;
	return quotient > UINT64_MAX ? UINT64_MAX : (uint64_t)quotient;
}

static bool gives(const struct goal *whole, const struct goal *own, struct reading reading)
{
	long double enabled_ns = (long double)(whole->enabled_ns - own->enabled_ns) + reading.enabled_ns;
	return reading.enabled_ns >= reading.running_ns &&
	       scaled(reading.value, reading.enabled_ns, own->covered_ns) == own->count &&
	       printed_matches(whole->running_percent, 100.0L * whole->running_ns / enabled_ns);
}

/* Finds a reading that scales to the printed count. Scaling rounds down and so skips some counts: the enabled time is
 * moved as far as the printed running percentage allows.
 */
static bool solve(const struct goal *whole, const struct goal *own, struct reading *reading)
{
	*reading = (struct reading){ own->count, own->enabled_ns, own->running_ns };
	if (own->covered_ns >= own->enabled_ns || !own->count)
		return true;
	uint128 product = (uint128)own->count * own->covered_ns;
	uint64_t below = (uint64_t)(product / own->enabled_ns);
	for (reading->value = below ?: 1; reading->value <= below + 1 && below < UINT64_MAX - 1; reading->value++) {
		uint64_t least = divide_up(product, reading->value);
		uint64_t most = divide_up(product + own->covered_ns, reading->value) - 1;
		reading->enabled_ns = own->enabled_ns < least ? least : own->enabled_ns > most ? most : own->enabled_ns;
		if (gives(whole, own, *reading))
			return true;
	}
	/* With more than one count a nanosecond, not every raw count has a time that fits. */
	for (uint64_t step = 1; own->count >= own->covered_ns && step < MOST_TRIES; step++) {
		reading->enabled_ns = own->enabled_ns + step;
		reading->value = divide_up(product, reading->enabled_ns);
		if (gives(whole, own, *reading))
			return true;
	}
	return false;
}

static struct split split_over_cpus(const struct goal *goal, uint64_t n_cpus, bool no_scale)
{
	struct split split = { 0 };
	uint64_t n_others = n_cpus - 1;
	struct goal first = *goal;
	if (n_others && (goal->running_ns >= n_cpus || !goal->running_ns)) {
		struct reading *each = &split.others;
		*each = (struct reading){ goal->count / n_cpus, goal->enabled_ns / n_cpus, goal->running_ns / n_cpus };
		if (!no_scale && each->enabled_ns)
			each
				->value = (uint64_t)((uint128)each->value * each->running_ns / each->enabled_ns);
		first.count -=
			n_others * (no_scale ? each->value : scaled(each->value, each->enabled_ns, each->running_ns));
		first.enabled_ns -= n_others * each->enabled_ns;
		first.covered_ns = first.running_ns -= n_others * each->running_ns;
		first.enabled_ns = MAX(first.enabled_ns, first.running_ns);
	}
	if (no_scale)
		first.covered_ns = first.enabled_ns;
	if (solve(goal, &first, &split.first))
		return split;

	/* A small count. It is kept exact by not scaling it, and other CPUs, if there are any, keep the running
	 * percentage. */
	uint64_t own_ns = n_others ? 1 + (goal->running_ns - 1) % n_others : goal->covered_ns;
	split.first = (struct reading){ goal->count, own_ns, own_ns < goal->running_ns ? own_ns : goal->running_ns };
	if (n_others)
		split.others = (struct reading){ 0, (goal->enabled_ns - own_ns) / n_others,
						 (goal->running_ns - own_ns) / n_others };
	return split;
}

struct writer {
	const struct replica *replica;
	struct yaml_writer *yaml;
	size_t clock; /* the first clock event, or SIZE_MAX */
};

/* For a row with no run time: a task's counters are enabled while it runs, and a CPU's all the time. */
static uint64_t guess_enabled_ns(const struct writer *writer, const struct row_series *series, size_t period,
				 uint64_t n_cpus)
{
	const struct replica *replica = writer->replica;
	const struct row_series *clock =
		replica->target == TARGET_CPUS ? NULL : replica_series(replica, writer->clock, series->unit);
	uint64_t ns;
	if (clock && clock->rows[period] &&
	    replica_count_of(&replica->events.at[clock->event], clock->rows[period], &ns) && ns)
		return ns;
	return __builtin_mul_overflow(replica->periods.at[period].span_ns, n_cpus, &ns) ? INT64_MAX : ns;
}

static struct goal times_of(const struct writer *writer, const struct row_series *series, size_t period,
			    uint64_t n_cpus)
{
	const struct pasted_row *row = series ? series->rows[period] : NULL;
	struct goal goal = { 0 };
	if (!row || row->state == PASTED_NOT_SUPPORTED)
		return goal;
	goal.running_percent = &row->running_percent;
	long double running_percent =
		row->running_percent.text ? fminl(printed_value(&row->running_percent) / 100, 1) : 1;
	if (row->state == PASTED_NOT_COUNTED && running_percent == 1)
		return goal;
	goal.enabled_ns = guess_enabled_ns(writer, series, period, n_cpus);
	if (row->state == PASTED_NOT_COUNTED)
		return goal;
	running_percent = fmaxl(running_percent, printed_rounding(&row->running_percent) / 200);
	if (row->run_ns.digits && printed_in_units(&row->run_ns, 0, &goal.running_ns))
		goal.enabled_ns = (uint64_t)fminl(roundl(goal.running_ns / running_percent), 0x1.fp63L);
	else
		goal.running_ns = (uint64_t)fmaxl(roundl(goal.enabled_ns * running_percent), 1);
	goal.enabled_ns = MAX(goal.enabled_ns, goal.running_ns);
	goal.covered_ns = goal.running_ns;
	return goal;
}

/* A task's count on one kind of core is scaled by the running times of all kinds, and not at all if one is missing. */
static void cover_all_kinds(const struct writer *writer, const struct row_series *series, size_t period,
			    struct goal *goal)
{
	const struct replica *replica = writer->replica;
	const struct report_event *event = &replica->events.at[series->event];
	size_t n_kinds = 1;
	for (const struct report_event *other = event->counterpart; other != event; other = other->counterpart) {
		const struct row_series *its =
			replica_series(replica, (size_t)(other - replica->events.at), series->unit);
		goal->covered_ns += times_of(writer, its, period, 1).running_ns;
		n_kinds += other->first->state != PASTED_NOT_SUPPORTED;
	}
	if (n_kinds < replica->n_core_pmus)
		goal->covered_ns = goal->enabled_ns;
}

/* If one of n counts is n steps above the others, the standard error of their mean is one step. */
static uint64_t count_in_run(uint64_t mean, const struct printed *std_error, uint32_t runs, uint32_t run)
{
	long double gap = roundl(fminl(printed_value(std_error) / 100, 1) * mean * runs);
	if (runs == 1 || gap <= 0 || gap + mean >= 0x1p63L)
		return mean;
	return mean - (uint64_t)gap / runs + (run ? 0 : (uint64_t)gap);
}

static struct goal goal_of(const struct writer *writer, const struct row_series *series, size_t period, uint32_t run,
			   uint64_t n_cpus)
{
	const struct replica *replica = writer->replica;
	const struct report_event *event = &replica->events.at[series->event];
	const struct pasted_row *row = series->rows[period];
	struct goal goal = times_of(writer, series, period, n_cpus);
	/* With -a --per-thread a count of 0 is not printed. */
	if (!row && replica->all_threads)
		goal.covered_ns = goal.running_ns = goal.enabled_ns = guess_enabled_ns(writer, series, period, n_cpus);
	if (!row || !replica_count_of(event, row, &goal.count))
		return goal;
	if (event->counterpart)
		cover_all_kinds(writer, series, period, &goal);
	/* A clock counts its own run time, which has more digits. */
	if (event->parts.kind == NAME_CLOCK && clock_decimals(row) && row->run_ns.text &&
	    printed_matches(&row->value, (long double)goal.running_ns / NS_PER_MS))
		goal.count = goal.running_ns;
	goal.count = count_in_run(goal.count, &row->std_error, replica->runs, run);
	return goal;
}

static void open_entry(const struct writer *writer, const struct report_event *event, enum yaml_style style)
{
	struct yaml_writer *yaml = writer->yaml;
	yaml_open_map(yaml, NULL, style);
	yaml_text(yaml, "event", event->counter);
	if (!event->counter) {
		yaml_open_map(yaml, "event", YAML_FLOW);
		yaml_u64(yaml, "type", event->attr.type);
		yaml_printf(yaml, "config", "0x%llx", event->attr.config);
		if (event->attr.config1)
			yaml_printf(yaml, "config1", "0x%llx", event->attr.config1);
		if (event->attr.config2)
			yaml_printf(yaml, "config2", "0x%llx", event->attr.config2);
		yaml_close(yaml);
	}
	yaml_text(yaml, "mode", event->is_stand_in ? NULL : name_mode(&event->parts));
	yaml_text(yaml, "cgroup", event->first->cgroup);
}

static void open_series_entry(const struct writer *writer, const struct row_series *series, const cpuset *cpus,
			      enum yaml_style style)
{
	const struct replica *replica = writer->replica;
	open_entry(writer, &replica->events.at[series->event], style);
	if (replica->aggr_mode == AGGR_THREAD)
		yaml_printf(writer->yaml, "task", "%d", replica->units.at[series->unit].aggr.id);
	else if (replica->target == TARGET_CPUS && cpus->n < replica->machine.cpus.n)
		yaml_cpus(writer->yaml, "cpu", cpus);
}

static void write_readings(const struct writer *writer, const struct row_series *series, const cpuset *cpus,
			   const struct reading *steps, size_t n_steps)
{
	const struct replica *replica = writer->replica;
	struct yaml_writer *yaml = writer->yaml;
	open_series_entry(writer, series, cpus, n_steps > 1 ? YAML_BLOCK : YAML_FLOW);
	yaml_open_list(yaml, "readings", YAML_BLOCK);
	struct reading sum = { 0 };
	uint64_t time_ns = 0;
	for (size_t i = 0; i < n_steps; i++) {
		/* Each run opens its counters anew. */
		if (replica->runs > 1)
			sum = (struct reading){ 0 };
		time_ns = replica->interval_ms ? replica->periods.at[i].stamp_ns
					       : time_ns + replica_run_ns(replica, (uint32_t)i);
		sum.value += steps[i].value;
		sum.enabled_ns += steps[i].enabled_ns;
		sum.running_ns += steps[i].running_ns;
		reading_write(yaml, time_ns, sum);
	}
	yaml_close(yaml);
	yaml_close(yaml);
}

/* The CPUs of the series' aggregation unit on which its event is opened. */
static cpuset cpus_of(const struct replica *replica, struct pool *pool, const struct row_series *series)
{
	const struct report_event *event = &replica->events.at[series->event];
	const cpuset *all = &replica->units.at[series->unit].cpus;
	bool restricted = event->pmu != NO_PMU && replica->pmus.at[event->pmu].cpus_key;
	return restricted ? cpuset_intersect(pool, all, &replica->pmus.at[event->pmu].cpus) : *all;
}

static bool is_unsupported(const struct replica *replica, const struct row_series *series)
{
	for (size_t i = 0; i < replica->n_counted; i++)
		if (series->rows[i])
			return series->rows[i]->state == PASTED_NOT_SUPPORTED;
	return false;
}

/* The first CPU's count goes back, but not below 0. If it is 0 so far, the counter does not run instead. */
static struct split going_back(const struct pasted_row *row, uint64_t so_far, uint64_t span_ns)
{
	uint64_t back = so_far < row->went_back_by ? so_far : row->went_back_by;
	return (struct split){ { -back, span_ns, back ? span_ns : 0 }, { 0, span_ns, span_ns } };
}

static void write_series(const struct writer *writer, struct pool *pool, const struct row_series *series)
{
	const struct replica *replica = writer->replica;
	cpuset cpus = cpus_of(replica, pool, series);
	if (replica->target == TARGET_CPUS && !cpus.n)
		return;
	if (is_unsupported(replica, series)) {
		open_series_entry(writer, series, &cpus, YAML_FLOW);
		yaml_open_map(writer->yaml, "fail", YAML_FLOW);
		yaml_text(writer->yaml, "open", "ENOENT");
		yaml_close(writer->yaml);
		yaml_close(writer->yaml);
		return;
	}
	size_t n_steps = replica->runs * replica->n_counted, n_cpus = cpus.n ?: 1;
	struct reading *first = pool_array(pool, n_steps, struct reading),
		       *others = pool_array(pool, n_steps, struct reading);
	uint64_t so_far = 0;
	for (size_t i = 0; i < n_steps; i++) {
		struct goal goal = goal_of(writer, series, i / replica->runs, (uint32_t)(i % replica->runs), n_cpus);
		struct split split = split_over_cpus(&goal, n_cpus, replica->report->command.no_scale);
		const struct pasted_row *row = series->rows[i / replica->runs];
		if (row && row->went_back_by)
			split = going_back(row, so_far, replica->periods.at[i / replica->runs].span_ns);
		so_far = replica->runs == 1 ? so_far + split.first.value : 0;
		first[i] = split.first;
		others[i] = split.others;
	}
	if (n_cpus == 1 || !memcmp(first, others, n_steps * sizeof *first)) {
		write_readings(writer, series, &cpus, first, n_steps);
		return;
	}
	write_readings(writer, series, &(cpuset){ cpus.at, 1, 1 }, first, n_steps);
	write_readings(writer, series, &(cpuset){ cpus.at + 1, n_cpus - 1, n_cpus - 1 }, others, n_steps);
}

/* Disables the event where the report has no row. A more general entry, or a clock, would count there. */
static void write_baseline(const struct writer *writer, const struct report_event *event)
{
	const struct replica *replica = writer->replica;
	bool has_own_cpus = event->pmu != NO_PMU && replica->pmus.at[event->pmu].cpus_key;
	if (event->n_series == replica->units.n || (has_own_cpus && replica->target == TARGET_CPUS))
		return;
	open_entry(writer, event, YAML_FLOW);
	yaml_u64(writer->yaml, replica->all_threads ? "rate" : "enabled", 0);
	yaml_close(writer->yaml);
}

struct ranked_series {
	int rank;
	const struct row_series *series;
};

/* The last matching entry applies, so entries for one mode or one cgroup are sorted last. */
static int by_rank(const void *a, const void *b)
{
	const struct ranked_series *x = a, *y = b;
	return COMPARE(x->rank, y->rank) ?: COMPARE(x->series->event, y->series->event) ?: COMPARE(x->series, y->series);
}

void replica_write_counters(const struct replica *replica, struct yaml_writer *yaml)
{
	struct writer writer = { replica, yaml, SIZE_MAX };
	for (size_t i = replica->events.n; i-- > 0;)
		if (replica->events.at[i].parts.kind == NAME_CLOCK)
			writer.clock = i;
	VEC(struct ranked_series) order = { 0 };
	vec_each (series, &replica->all_series) {
		const struct report_event *event = &replica->events.at[series->event];
		if (event->has_counters)
			vec_add(replica->pool, &order,
				(struct ranked_series){ 2 * !!event->first->cgroup + !!name_mode(&event->parts),
							series });
	}
	if (!order.n)
		return;
	vec_sort(&order, by_rank);
	yaml_open_list(yaml, "counters", YAML_BLOCK);
	vec_each (item, &order) {
		if (item == order.at || item[-1].series->event != item->series->event)
			write_baseline(&writer, &replica->events.at[item->series->event]);
		SCRATCH_POOL(scratch, replica->pool);
		write_series(&writer, scratch, item->series);
	}
	yaml_close(yaml);
}
