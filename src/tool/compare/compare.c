#include "tool/compare/compare.h"

#include "base/words.h"
#include "engine/event/blind.h"
#include "output/number.h"
#include "tool/compare/statistics.h"

#include <signal.h>

/* Without -r. When to stop depends on the clock alone: stopping on what the samples show would bias the verdict. */
enum { LEAST_ROUNDS = 5, MOST_ROUNDS = 1000, ENOUGH_SECONDS = 3 };

struct contender {
	struct stat_settings settings;
	struct stat_job job;
	int failures, first_failure;
};

/* One value of one run. It becomes a sample unless the run was a warm-up or was interrupted. */
struct observation {
	size_t quantity;
	double value;
};

struct comparer {
	struct pool *pool;
	const struct compare_request *request;
	struct comparison *comparison;
	struct contender *contenders;
	struct report_sink sink;
	struct map quantities; /* by name, and by how often the report had that name before */
	VEC(int) last_report;  /* for each quantity, the last in which it was met */
	int reports;
	VEC(struct observation) observations;
	uint64_t span_ns;
	unsigned short random[3];
};

static struct quantity *quantity_for(struct comparer *comparer, const char *name, const char *unit, int decimals)
{
	struct pool *pool = comparer->pool;
	struct comparison *comparison = comparer->comparison;
	size_t pos;
	for (int repeats = 0;; repeats++) {
		char *key = pool_printf(pool, "%d %s", repeats, name);
		pos = map_intern_text(&comparer->quantities, key, comparison->quantities.n);
		pool_release(key);
		if (pos == comparison->quantities.n || comparer->last_report.at[pos] != comparer->reports)
			break;
	}
	if (pos == comparison->quantities.n) {
		vec_add(pool, &comparer->last_report, 0);
		vec_add(pool, &comparison->quantities,
			(struct quantity){ pool_strdup(pool, name), pool_strdup(pool, unit), decimals,
					   .of_command = pool_array(pool, comparison->commands.n, struct samples) });
	}
	comparer->last_report.at[pos] = comparer->reports;
	return &comparison->quantities.at[pos];
}

static void observe(struct comparer *comparer, const struct quantity *quantity, double value)
{
	size_t pos = (size_t)(quantity - comparer->comparison->quantities.at);
	vec_add(comparer->pool, &comparer->observations, (struct observation){ pos, value });
}

static void observe_metric(struct comparer *comparer, const struct row *row, const struct metric_value *metric)
{
	const struct metric_style *style = metric->style;
	/* A rate is a count over a time, and both of those are compared already. */
	if (style->kind == METRIC_RATE || (style->kind != METRIC_EXPRESSION && metric->status))
		return;
	char *name = style->kind == METRIC_EXPRESSION
			     ? pool_strdup(comparer->pool, style->name)
			     : pool_printf(comparer->pool, "%s: %s", row->series->name, style->name);
	const struct quantity *quantity =
		quantity_for(comparer, name, style->kind == METRIC_PERCENT ? "%" : style->unit, style->decimals + 1);
	pool_release(name);
	if (!metric->status && !metric->partial)
		observe(comparer, quantity, metric->value);
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct comparer *comparer = CONTAINER_OF(sink, struct comparer, sink);
	comparer->reports++;
	comparer->span_ns = report->span_ns;
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		const struct series *series = row->series;
		const struct total *total = row->total;
		struct quantity *quantity =
			quantity_for(comparer, series->name, series->unit, number_count_decimals(series) ?: 1);
		quantity->unsupported = total->state == COUNT_UNSUPPORTED;
		quantity->multiplexed |= total->state == COUNT_SCALED;
		if (total->state <= COUNT_IDLE && !total->partial)
			observe(comparer, quantity, (double)total->value * series->scale);
		for (uint32_t i = 0; i < row->n_metrics; i++)
			observe_metric(comparer, row, &row->metrics[i]);
	}
	return true;
}

static bool run_one(struct comparer *comparer, size_t command, bool keep, struct error *err)
{
	struct contender *contender = &comparer->contenders[command];
	struct comparison *comparison = comparer->comparison;
	struct outcome outcome;
	comparer->observations.n = 0;
	if (!stat_job_run(&contender->job, &comparer->sink, &outcome, err))
		return false;
	if (outcome.detached)
		comparer->observations.n = 0;
	observe(comparer, quantity_for(comparer, "wall-time", "msec", 3),
		(double)comparer->span_ns / (double)NS_PER_MS);
	observe(comparer, quantity_for(comparer, "peak-memory", "KiB", 0),
		(double)outcome.workload.peak_memory_bytes / 1024);
	if (outcome.interrupted)
		comparison->interrupted_status = outcome.status ?: 128 + SIGINT;
	if (outcome.interrupted || !keep)
		return true;
	if (outcome.status && !contender->failures++)
		contender->first_failure = outcome.status;
	vec_each (observation, &comparer->observations) {
		struct quantity *quantity = &comparison->quantities.at[observation->quantity];
		struct samples *samples = &quantity->of_command[command];
		quantity->may_be_negative |= observation->value < 0;
		vec_add(comparer->pool, &samples->values, observation->value);
		spread_add(&samples->spread, observation->value);
	}
	return true;
}

/* In a new order each time, so that neither drift nor what ran just before favours a command. */
static bool run_round(struct comparer *comparer, bool keep, struct error *err)
{
	size_t order[COMPARE_MOST_COMMANDS] = { 0 }, n = comparer->comparison->commands.n;
	for (size_t i = 0; i < n; i++) {
		size_t other = (size_t)(erand48(comparer->random) * (double)(i + 1));
		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < n && !comparer->comparison->interrupted_status; i++)
		if (!run_one(comparer, order[i], keep, err))
			return false;
	return true;
}

static bool needs_shell(const char *line)
{
	line += strspn(line, " \t");
	return strpbrk(line, "|&;<>()$`*?[~#\n") || line[strcspn(line, "= \t")] == '=';
}

static bool prepare(struct comparer *comparer, const struct stat_context *context, struct error *err)
{
	const struct compare_request *request = comparer->request;
	struct pool *pool = comparer->pool;
	bool through_shell = false;
	vec_each (line, &request->commands)
		through_shell |= needs_shell(*line);
	if (through_shell)
		notes_add(context->notes,
			  "a command needs a shell, so each is run by sh -c, and the shell is counted too");
	for (size_t i = 0; i < request->commands.n; i++) {
		struct contender *contender = &comparer->contenders[i];
		string_vec words = { 0 };
		vec_each (option, &request->stat_options)
			vec_add(pool, &words, *option);
		vec_add(pool, &words, "--");
		if (through_shell)
			words_split(pool, "sh -c", &words, err);
		size_t before = words.n;
		if (through_shell)
			vec_add(pool, &words, request->commands.at[i]);
		else if (!words_split(pool, request->commands.at[i], &words, err))
			return error_usage(err, "command %c: %s", command_label(i), err->what);
		if (words.n == before)
			return error_usage(err, "command %c is empty", command_label(i));
		if (!stat_settings_parse(pool, words.at, words.n, &contender->settings, err) ||
		    !stat_job_prepare(pool, &contender->settings, context, &contender->job, err))
			return false;
		contender->job.request.silent_command = !request->show_output;
		contender->job.request.wants_peak_memory = true;
	}
	return true;
}

static void warn(struct comparer *comparer, struct notes *notes)
{
	struct comparison *comparison = comparer->comparison;
	for (size_t i = 0; i < comparison->commands.n; i++) {
		const struct contender *contender = &comparer->contenders[i];
		string_vec names = { 0 };
		comparison->failed_runs += contender->failures;
		if (contender->failures)
			notes_add(notes,
				  "%d runs of %c failed, the first with status %d; --show-output shows what they print",
				  contender->failures, command_label(i), contender->first_failure);
		vec_each (quantity, &comparison->quantities)
			if (count_outliers(quantity->of_command[i].values.at, quantity->of_command[i].values.n))
				vec_add(comparer->pool, &names, quantity->name);
		if (names.n)
			notes_add(
				notes,
				"%c has outliers in %.600s; they widen the intervals, and a quieter machine has fewer",
				command_label(i), text_join(comparer->pool, names.at, names.n, ", "));
	}
	string_vec names = { 0 };
	vec_each (quantity, &comparison->quantities)
		if (quantity->multiplexed)
			vec_add(comparer->pool, &names, quantity->name);
	if (names.n)
		notes_add(notes, "%.600s: multiplexed, so the counts are estimates; compare fewer events at a time",
			  text_join(comparer->pool, names.at, names.n, ", "));
	if (comparison->interrupted_status)
		notes_add(notes, "interrupted: the table is of the runs so far");
}

/* After the runs, since only they tell which events fall back to user mode. */
static void mark_blind(struct comparer *comparer)
{
	vec_each (event, &comparer->contenders[0].job.events.events)
		if (event_is_blind(event))
			vec_each (quantity, &comparer->comparison->quantities)
				quantity->is_blind |= text_equal(quantity->name, event->name);
}

static bool has_enough(const struct comparer *comparer, uint64_t elapsed_ns)
{
	int rounds = comparer->comparison->rounds;
	if (comparer->request->runs)
		return rounds == comparer->request->runs;
	return rounds == MOST_ROUNDS || (rounds >= LEAST_ROUNDS && elapsed_ns >= ENOUGH_SECONDS * NS_PER_SECOND);
}

bool compare_run(struct pool *pool, const struct compare_request *request, const struct stat_context *context,
		 struct comparison *comparison, struct error *err)
{
	struct backend *backend = context->backend;
	uint64_t seed = counters_call(backend, now_ns);
	struct comparer comparer = {
		.pool = pool,
		.request = request,
		.comparison = comparison,
		.contenders = pool_array(pool, request->commands.n, struct contender),
		.sink = { receive },
		.quantities.pool = pool,
		.random = { 0x330e, (unsigned short)seed, (unsigned short)(seed >> 16) },
	};
	*comparison = (struct comparison){ .commands = request->commands };
	if (!prepare(&comparer, context, err))
		return false;
	for (int i = 0; i < request->warmups && !comparison->interrupted_status; i++)
		if (!run_round(&comparer, false, err))
			return false;
	uint64_t start_ns = counters_call(backend, now_ns);
	while (!comparison->interrupted_status && !has_enough(&comparer, counters_call(backend, now_ns) - start_ns)) {
		comparison->rounds++;
		if (request->before_round &&
		    !request->before_round(request->context, comparison->rounds, request->runs, err))
			return false;
		if (!run_round(&comparer, true, err))
			return false;
	}
	mark_blind(&comparer);
	warn(&comparer, context->notes);
	return true;
}

const struct quantity *comparison_find(const struct comparison *comparison, const char *name)
{
	const struct quantity *fallen_back = NULL;
	vec_each (quantity, &comparison->quantities) {
		const char *rest = text_after(quantity->name, name);
		if (rest && !*rest)
			return quantity;
		if (rest && !fallen_back && text_equal(rest, text_ends_with(name, "/") ? "u" : ":u"))
			fallen_back = quantity;
	}
	return fallen_back;
}
