#include "lab/replay/budget.h"

#include "engine/machine/cgroup.h"
#include "engine/metric/metric.h"
#include "tool/stat/job.h"

/* How much of other work makes a step. */
enum { ALLOCATIONS_PER_STEP = 4, BYTES_PER_STEP = 32, ROWS_PER_STEP = 8, ITEMS_PER_STEP = 32 };
enum { STEPS_PER_RUN = 16, COUNTERS_PER_STEP = 4 };

/* An error may end a run at its opens, or a series at its first runs. Those are not judged by what would follow. */
enum { OPENS_BETWEEN_LOOKS = 1 << 16, STEPS_BEFORE_JUDGING_RUNS = BUDGET_STEPS / 32 };

/* New threads and cgroups are looked for at least this often. */
#define LONGEST_LOOK_NS (200 * NS_PER_MS)

#define FOREVER UINT64_MAX

static size_t steps_taken(const struct budget *budget)
{
	return budget->steps + budget->meter.allocations / ALLOCATIONS_PER_STEP + budget->meter.items / ITEMS_PER_STEP +
	       budget->text_bytes / BYTES_PER_STEP;
}

static void hold_to_limits(struct budget *budget, uint128 steps, uint128 bytes, const char *basis)
{
	if (steps > BUDGET_STEPS)
		error_limit(budget->refusal, "the run passes the limit of %d steps, such as readings and intervals%s",
			    BUDGET_STEPS, basis);
	else if (bytes > BUDGET_BYTES)
		error_limit(budget->refusal, "the run passes the limit of %d MiB for its counters and rows%s",
			    BUDGET_BYTES >> 20, basis);
	else
		return;
	error_hint(budget->refusal, "use fewer intervals, runs or counters; `pmulab stat --fixture` has no such limit");
	longjmp(budget->past_limit, 1);
}

static void check_limits(struct pool_meter *meter)
{
	struct budget *budget = CONTAINER_OF(meter, struct budget, meter);
	hold_to_limits(budget, steps_taken(budget), meter->bytes, "");
}

static void check_nothing(struct pool_meter *meter UNUSED)
{
}

static void take_steps(struct budget *budget, size_t steps)
{
	budget->steps += steps;
	budget->meter.check(&budget->meter);
}

static size_t steps_of_rows(const struct budget *budget, size_t n_rows)
{
	return n_rows / ROWS_PER_STEP + n_rows * budget->metric_size_per_row / ITEMS_PER_STEP;
}

/* Foresight. Each figure is the least that it can be, so that no run is refused which would have fitted. */

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t whole_periods(uint64_t from_ns, uint64_t until_ns, uint64_t period_ns)
{
	if (until_ns == FOREVER)
		return UINT32_MAX;
	return until_ns > from_ns ? least((until_ns - from_ns) / period_ns, UINT32_MAX) : 0;
}

static uint64_t ns_of_ms(uint64_t ms)
{
	return ms && ms < FOREVER / NS_PER_MS ? ms * NS_PER_MS : FOREVER;
}

/* When the arguments end the first run. */
static uint64_t requested_end_ns(const struct run_request *request)
{
	return least(ns_of_ms((uint64_t)request->timeout_ms),
		     ns_of_ms((uint64_t)request->interval_ms * (uint64_t)request->interval_count));
}

static size_t steps_of_report(const struct budget *budget, const struct fake_outlook *outlook)
{
	const struct target *target = &budget->request->target;
	enum aggr_mode aggrs = budget->request->aggregation.kind;
	size_t n_rows = budget->last_rows;
	/* Until the first: a row may add up two kinds of core, or the eight threads of one. */
	if (!n_rows && (aggrs == AGGR_THREAD || aggrs == AGGR_CPU || aggrs == AGGR_CORE))
		n_rows = outlook->n_counters / (aggrs == AGGR_CORE ? 8 : 2);
	/* Some reports have a heading, and numbers differ in length. Idle threads may not be shown at all. */
	size_t text = least(budget->last_text[0], budget->last_text[1]) * 7 / 8;
	if (target->kind == TARGET_EVERY_THREAD || target->follow_threads)
		text = 0;
	return outlook->n_groups + steps_of_rows(budget, n_rows) + text / BYTES_PER_STEP;
}

/* Of the run at hand. While things stay as they are each interval costs the same, and whatever happens, a wait. */
static uint128 steps_to_come(const struct budget *budget, const struct fake_outlook *outlook, uint64_t now_ns)
{
	const struct run_request *request = budget->request;
	const struct target *target = &request->target;
	uint64_t end_ns = least(least(outlook->end_ns, outlook->interruption_ns), requested_end_ns(request));
	/* Tasks are watched only from the first wait on, and a run that nothing would end is an error of its own. */
	if (!request->command && !budget->n_waits)
		end_ns = end_ns == FOREVER ? 0 : least(end_ns, outlook->change_ns);
	if (request->delay_ms > 0)
		now_ns += ns_of_ms((uint64_t)request->delay_ms);
	uint64_t period_ns = ns_of_ms((uint64_t)request->interval_ms);
	uint128 steps = budget->n_waits <= 1 && outlook->change_ns == FOREVER ? steps_of_report(budget, outlook) : 0;
	if (period_ns != FOREVER)
		steps = (uint128)(1 + steps_of_report(budget, outlook)) *
			whole_periods(now_ns, least(end_ns, outlook->change_ns), period_ns + outlook->late_ns);
	if (target->follow_threads || (target->each_cgroup && cgroup_is_pattern(target->each_cgroup)))
		period_ns = least(period_ns, LONGEST_LOOK_NS);
	uint64_t n_waits = period_ns == FOREVER ? 0 : whole_periods(now_ns, end_ns, period_ns + outlook->late_ns);
	return steps > n_waits ? steps : n_waits;
}

static uint64_t runs_to_come(const struct budget *budget, const struct fake_outlook *outlook, uint64_t now_ns)
{
	int runs = budget->request->runs;
	size_t n_begun = budget->n_runs ?: 1;
	if (runs == 1 || !budget->request->command || steps_taken(budget) < STEPS_BEFORE_JUDGING_RUNS ||
	    budget->was_interrupted)
		return 0;
	/* -r 0 with nothing to end it is an error of its own. */
	if (outlook->interruption_ns == FOREVER)
		return runs == REPEAT_FOREVER ? 0 : (size_t)runs - n_begun;
	if (!budget->n_runs)
		return 0;
	/* Runs differ in length, so only half of those count that would fit at the pace so far. */
	uint64_t pace_ns = least(outlook->end_ns, FOREVER / 4) / n_begun;
	uint64_t n = whole_periods(now_ns, outlook->interruption_ns, 2 * pace_ns + 1);
	return runs == REPEAT_FOREVER ? n : least(n, (size_t)runs - n_begun);
}

static void foresee(struct budget *budget, bool may_count_on)
{
	if (!budget->request)
		return;
	struct fake_outlook outlook = fake_look_ahead(budget->fake, budget->request->command);
	uint64_t now_ns = counters_call(budget->fake, now_ns);
	uint128 n_runs = runs_to_come(budget, &outlook, now_ns);
	uint128 steps = steps_taken(budget) + n_runs * STEPS_PER_RUN;
	if (may_count_on)
		steps += steps_to_come(budget, &outlook, now_ns);
	uint128 bytes = budget->meter.bytes;
	if (outlook.change_ns == FOREVER) {
		steps += n_runs * (outlook.n_counters + outlook.n_counters / ALLOCATIONS_PER_STEP + outlook.n_groups);
		bytes += n_runs * outlook.n_counters * outlook.counter_bytes;
	}
	hold_to_limits(budget, steps, bytes, ", going by what is still to come");
}

/* The fake, metered. */

static struct budget *budget_of(struct backend *backend)
{
	return CONTAINER_OF(backend->counters, struct budget, metered_counters);
}

static const struct backend *charged(struct backend *backend, size_t steps)
{
	take_steps(budget_of(backend), steps);
	return &budget_of(backend)->fake_ops;
}

static int metered_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct budget *budget = budget_of(backend);
	if (++budget->n_opens % OPENS_BETWEEN_LOOKS == 0 && !budget->n_waits)
		foresee(budget, true);
	return charged(backend, 1)->counters->open_counter(backend, request, out);
}

static ssize_t metered_read(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	return charged(backend, 1)->counters->read_counter(backend, counter, bytes, size);
}

/* A control command or a CPU's change has the program go through all its counters. */
static size_t steps_of_sweep(const struct budget *budget)
{
	return budget->n_first_opens / COUNTERS_PER_STEP;
}

static int metered_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct budget *budget = budget_of(backend);
	if (!budget->n_waits++)
		budget->n_first_opens = budget->n_opens;
	/* A look goes through the whole fixture, so they come ever more seldom. The third knows two reports. */
	if (budget->n_waits == 3 || __builtin_popcountl(budget->n_waits) == 1)
		foresee(budget, budget->n_waits == 1 || deadline_ns != NO_DEADLINE);
	int rc = charged(backend, 1)->processes->wait(backend, deadline_ns, out);
	budget->was_interrupted |= rc == 0 && (out->cause == WAKE_SIGNAL || out->cause == WAKE_CONTROL);
	if (rc == 0 && out->cause == WAKE_CPU_CHANGED)
		take_steps(budget, steps_of_sweep(budget));
	return rc;
}

static int metered_reply(struct backend *backend, const void *bytes, size_t length)
{
	return charged(backend, steps_of_sweep(budget_of(backend)))->processes->reply(backend, bytes, length);
}

static int metered_start(struct backend *backend, const char *const *argv, bool silent)
{
	budget_of(backend)->n_runs++;
	return charged(backend, STEPS_PER_RUN)->processes->start_workload(backend, argv, silent);
}

static int metered_watch_folder(struct backend *backend, const char *path)
{
	budget_of(backend)->n_watched++;
	return charged(backend, 1)->files->watch_folder(backend, path);
}

static bool metered_folders_changed(struct backend *backend)
{
	return charged(backend, budget_of(backend)->n_watched / ITEMS_PER_STEP)->files->folders_changed(backend);
}

struct backend *budget_fake_new(struct pool *pool, struct budget *budget, const struct fake_model *model)
{
	struct backend *backend = budget->fake = fake_backend_new(pool, model);
	budget->fake_ops = *backend;
	budget->metered_files = *backend->files;
	budget->metered_counters = *backend->counters;
	budget->metered_processes = *backend->processes;
	budget->metered_counters.open_counter = metered_open;
	budget->metered_counters.read_counter = metered_read;
	budget->metered_processes.wait = metered_wait;
	budget->metered_processes.reply = metered_reply;
	budget->metered_processes.start_workload = metered_start;
	budget->metered_files.watch_folder = metered_watch_folder;
	budget->metered_files.folders_changed = metered_folders_changed;
	*backend = (struct backend){ &budget->metered_files, &budget->metered_counters, &budget->metered_processes };
	return backend;
}

void budget_start(struct budget *budget, struct pool *pool, struct error *refusal)
{
	*budget = (struct budget){ .refusal = refusal, .meter.check = check_limits };
	pool_set_meter(pool, &budget->meter);
}

void budget_stop(struct budget *budget)
{
	budget->meter.check = check_nothing;
}

void budget_hold_job(struct budget *budget, struct stat_job *job, bool runs_on_fake)
{
	size_t size = 0;
	vec_each (use, &job->events.metrics)
		size += metric_size(use->metric);
	budget->metric_size_per_row = size / (job->events.events.n ?: 1);
	budget->request = runs_on_fake ? &job->request : NULL;
	job->request.most_counters = BUDGET_COUNTERS;
}

void budget_take_rows(struct budget *budget, size_t n_rows)
{
	budget->last_rows = n_rows;
	take_steps(budget, steps_of_rows(budget, n_rows));
}

void budget_take_text(struct budget *budget, size_t bytes)
{
	budget->text_bytes += bytes;
	take_steps(budget, 0);
}

void budget_take_report_text(struct budget *budget, size_t bytes)
{
	budget->last_text[1] = budget->last_text[0];
	budget->last_text[0] = bytes;
	budget_take_text(budget, bytes);
}
