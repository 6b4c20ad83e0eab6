#include "tool/compare/compare.h"

#include "base/words.h"
#include "tool/compare/collector.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

/* Without -r. When to stop depends on the clock alone: stopping on what the samples show would bias the verdict. */
enum { LEAST_ROUNDS = 5, MOST_ROUNDS = 1000, ENOUGH_SECONDS = 3 };
/* With --max-time. It bounds the memory that the samples of a very short command take. */
enum { MOST_ADDED_ROUNDS = 100000 };

/* A command that is run. */
struct contender {
	size_t command; /* its position in the comparison */
	struct stat_settings settings;
	struct stat_job job;
	int failures, first_failure;
};

struct comparer {
	struct pool *pool;
	const struct compare_request *request;
	const struct stat_context *context;
	struct backend *backend; /* that runs the commands, and so has the clock */
	struct comparison *comparison;
	struct contender *contenders; /* one for each of the request's commands */
	struct collector collector;
	int rounds;
	uint64_t start_ns; /* of the first round after the warm-up */
	unsigned short random[3];
};

static bool needs_shell(const char *line)
{
	line += strspn(line, " \t");
	return strpbrk(line, "|&;<>()$`*?[~#\n") || line[strcspn(line, "= \t")] == '=';
}

static uint32_t runs_of_stored(const struct stored_command *command)
{
	size_t most = 0;
	vec_each (quantity, &command->quantities)
		most = MAX(most, quantity->samples.values.n);
	return (uint32_t)most;
}

/* Adds a command's baseline to the comparison. If the baseline counted a shell, the command is run in one too. */
static bool add_stored(struct comparer *comparer, struct compared_command *command, struct error *err)
{
	struct comparison *comparison = comparer->comparison;
	const struct stored_command *stored;
	if (!baseline_find(comparer->request->baseline, command->name, &stored, err))
		return false;
	command->reference = comparison->commands.n;
	command->through_shell = stored->through_shell || needs_shell(command->line);
	if (command->through_shell != stored->through_shell)
		notes_add(comparer->context->notes, "warning: '%s' needs a shell, which its baseline did not count",
			  command->name);
	comparison_add_command(comparer->pool, comparison,
			       (struct compared_command){ .name = command->name,
							  .line = stored->line,
							  .stored = stored,
							  .reference = command->reference,
							  .runs = runs_of_stored(stored) });
	return true;
}

static bool add_commands(struct comparer *comparer, struct error *err)
{
	const struct compare_request *request = comparer->request;
	bool through_shell = vec_any(line, &request->commands, needs_shell(*line));
	if (through_shell && !request->baseline)
		notes_add(comparer->context->notes,
			  "a command needs a shell, so each is run by sh -c, and the shell is counted too");
	for (size_t i = 0; i < request->commands.n; i++) {
		struct compared_command command = { .name = compare_name_of(request, i),
						    .line = request->commands.at[i],
						    .through_shell = through_shell };
		if (request->baseline && !add_stored(comparer, &command, err))
			return false;
		comparer->contenders[i].command = comparer->comparison->commands.n;
		comparison_add_command(comparer->pool, comparer->comparison, command);
	}
	return true;
}

static void add_options(struct pool *pool, const char *option, const string_vec *values, string_vec *words)
{
	vec_each (value, values) {
		vec_add(pool, words, option);
		vec_add(pool, words, *value);
	}
}

static bool prepare_job(struct comparer *comparer, size_t pos, struct error *err)
{
	const struct compare_request *request = comparer->request;
	struct contender *contender = &comparer->contenders[pos];
	const struct compared_command *command = &comparer->comparison->commands.at[contender->command];
	struct pool *pool = comparer->pool;
	string_vec words = { 0 };
	add_options(pool, "-e", &request->choice.events, &words);
	add_options(pool, "-M", &request->choice.metrics, &words);
	if (request->choice.exact)
		vec_add(pool, &words, "--exact");
	if (request->choice.regions)
		vec_add(pool, &words, "--regions");
	words_split(pool, command->through_shell ? "-- sh -c" : "--", &words, err);
	size_t before = words.n;
	if (command->through_shell)
		vec_add(pool, &words, command->line);
	else if (!words_split(pool, command->line, &words, err))
		return error_usage(err, "command %s: %s", command->label, err->what);
	if (words.n == before)
		return error_usage(err, "command %s is empty", command->label);
	if (!stat_settings_parse(pool, words.at, words.n, &contender->settings, err) ||
	    !stat_job_prepare(pool, &contender->settings, comparer->context, &contender->job, err))
		return false;
	struct run_request *run = &contender->job.request;
	run->silent_command = !request->show_output;
	run->wants_peak_memory = true;
	struct view merged = { { .hybrid_merge = true }, &comparer->collector.merged_sink };
	if (vec_any(event, &contender->job.events.events, event_is_hybrid(event)))
		vec_add(pool, &run->views, pool_make(pool, merged));
	run->pre_option = "--prepare";
	if (request->prepare.n)
		run->pre = request->prepare.at[pos % request->prepare.n];
	return true;
}

static bool run_one(struct comparer *comparer, struct contender *contender, bool keep, struct error *err)
{
	struct outcome outcome;
	collector_begin_run(&comparer->collector, &contender->job.events);
	if (!stat_job_run(&contender->job, &comparer->collector.sink, &outcome, err))
		return err->cause == ENOENT && text_after(err->what, "cannot run") &&
		       error_hint(err, "check its name and PATH, and quote each command with its arguments: 'ls -l'");
	collector_end_run(&comparer->collector, !outcome.detached, outcome.workload.peak_memory_bytes);
	if (outcome.interrupted)
		comparer->comparison->interrupted_status = outcome.status ?: 128 + SIGINT;
	if (outcome.interrupted || !keep)
		return true;
	collector_keep_run(&comparer->collector, contender->command);
	if (outcome.status && !contender->failures++)
		contender->first_failure = outcome.status;
	comparer->comparison->failed_runs += outcome.status != 0;
	return true;
}

/* `rounds` is 0 while it is not known. */
static void show_progress(const struct comparer *comparer, const char *stage, int round, int rounds)
{
	char line[80];
	snprintf(line, sizeof line, rounds ? "%s %d of %d" : "%s %d", stage, round, rounds);
	if (comparer->request->show_progress)
		comparer->request->show_progress(line);
}

/* The order is new each time, so that neither drift nor what ran just before favours a command. */
static bool run_round(struct comparer *comparer, bool keep, struct error *err)
{
	size_t order[COMPARE_MOST_COMMANDS] = { 0 }, n = comparer->request->commands.n;
	for (size_t i = 0; i < n; i++) {
		size_t other = (size_t)(erand48(comparer->random) * (double)(i + 1));
		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < n && !comparer->comparison->interrupted_status; i++)
		if (!run_one(comparer, &comparer->contenders[order[i]], keep, err))
			return false;
	return true;
}

static double seconds_so_far(const struct comparer *comparer)
{
	return (double)(counters_call(comparer->backend, now_ns) - comparer->start_ns) / (double)NS_PER_SECOND;
}

static bool warm_up(struct comparer *comparer, struct error *err)
{
	int warmups = comparer->request->warmups;
	for (int i = 1; i <= warmups && !comparer->comparison->interrupted_status; i++) {
		show_progress(comparer, "warm-up", i, warmups);
		if (!run_round(comparer, false, err))
			return false;
	}
	return true;
}

static bool has_enough(const struct comparer *comparer)
{
	const struct compare_request *request = comparer->request;
	double enough = request->max_seconds > 0 ? MIN(request->max_seconds, ENOUGH_SECONDS) : ENOUGH_SECONDS;
	if (request->runs)
		return comparer->rounds == request->runs;
	return comparer->rounds == MOST_ROUNDS ||
	       (comparer->rounds >= LEAST_ROUNDS && seconds_so_far(comparer) >= enough);
}

static bool run_rounds(struct comparer *comparer, struct error *err)
{
	const struct compare_request *request = comparer->request;
	comparer->start_ns = counters_call(comparer->backend, now_ns);
	while (!comparer->comparison->interrupted_status && !has_enough(comparer)) {
		/* A gate's name is checked as soon as a run has shown what there is, not after all of them. */
		if (comparer->rounds == 1 &&
		    !gates_check_names(comparer->pool, &request->gates, comparer->comparison, err))
			return false;
		show_progress(comparer, "round", ++comparer->rounds, request->runs);
		if (!run_round(comparer, true, err))
			return false;
	}
	return true;
}

static bool may_add_round(const struct comparer *comparer)
{
	return !comparer->comparison->interrupted_status && comparer->rounds < MOST_ADDED_ROUNDS &&
	       seconds_so_far(comparer) < comparer->request->max_seconds;
}

/* A gate that cannot be judged needs no more rounds. The caller's own gates_judge() reports it. */
static bool some_gate_is_inconclusive(struct comparer *comparer)
{
	enum gate_result worst;
	struct error unreported;
	return gates_judge(comparer->pool, &comparer->request->gates, comparer->comparison, &worst, &unreported) &&
	       vec_any(judgement, &comparer->comparison->judgements, judgement->result == GATE_INCONCLUSIVE);
}

/* Each look at the gates is another chance of a false alarm. So the rounds double from one look to the next, which
 * keeps the looks few, and each look asks for more confidence. */
static bool add_rounds_until_decided(struct comparer *comparer, struct error *err)
{
	for (int look = 1;; look++) {
		comparer->comparison->gate_confidence = confidence_of_look(look);
		if (!some_gate_is_inconclusive(comparer) || !may_add_round(comparer))
			return true;
		for (int next_look = 2 * comparer->rounds; comparer->rounds < next_look && may_add_round(comparer);) {
			show_progress(comparer, "a gate is not decided: round", ++comparer->rounds, next_look);
			if (!run_round(comparer, true, err))
				return false;
		}
	}
}

static void warn_of_runs(const struct comparer *comparer, const struct contender *contender)
{
	const char *label = comparer->comparison->commands.at[contender->command].label;
	struct notes *notes = comparer->context->notes;
	string_vec names = { 0 };
	VEC(double) sorted = { 0 };
	if (contender->failures)
		notes_add(notes, "%d runs of %s failed, the first with status %d; --show-output shows what they print",
			  contender->failures, label, contender->first_failure);
	vec_each (quantity, &comparer->comparison->quantities) {
		vec_assign(comparer->pool, &sorted, &quantity->of_command[contender->command].values);
		if (count_outliers(sorted.at, sorted.n))
			vec_add(comparer->pool, &names, quantity->name);
	}
	if (names.n)
		notes_add(notes, "%s has outliers in %.600s; they widen the intervals, and a quieter machine has fewer",
			  label, text_join(comparer->pool, names.at, names.n, ", "));
}

/* A region is not entered in every run, so its rows may have fewer samples. */
static void warn_of_missing_counts(const struct comparer *comparer, size_t pos)
{
	const struct compared_command *command = &comparer->comparison->commands.at[pos];
	vec_each (quantity, &comparer->comparison->quantities) {
		uint32_t counted = quantity->of_command[pos].spread.n;
		if (quantity->is_event && !quantity->region && counted && counted < command->runs)
			notes_add(comparer->context->notes,
				  "warning: %s was counted in only %u of the %u runs of %s, and its mean is of those",
				  quantity->name, counted, command->runs, command->label);
	}
}

static void warn_of_multiplexing(const struct comparer *comparer)
{
	string_vec names = { 0 };
	vec_each (quantity, &comparer->comparison->quantities) {
		bool multiplexed = false;
		for (size_t i = 0; i < comparer->comparison->commands.n; i++)
			multiplexed |= quantity->of_command[i].multiplexed;
		if (multiplexed)
			vec_add(comparer->pool, &names, quantity->name);
	}
	if (names.n)
		notes_add(comparer->context->notes,
			  "%.600s: multiplexed, so the counts are estimates; compare fewer events, or give --exact",
			  text_join(comparer->pool, names.at, names.n, ", "));
}

bool compare_run(struct pool *pool, const struct compare_request *request, const struct stat_context *context,
		 struct comparison *comparison, struct error *err)
{
	size_t n_commands = request->commands.n;
	struct backend *backend = request->choice.regions ? context->real_backend : context->backend;
	uint64_t seed = counters_call(backend, now_ns);
	*comparison = (struct comparison){ .gate_confidence = USUAL_CONFIDENCE };
	struct comparer comparer = {
		.pool = pool,
		.request = request,
		.context = context,
		.backend = backend,
		.comparison = comparison,
		.contenders = pool_array(pool, n_commands, struct contender),
		.collector = collector_new(pool, comparison),
		.random = { 0x330e, (unsigned short)seed, (unsigned short)(seed >> 16) },
	};
	if (!add_commands(&comparer, err))
		return false;
	for (size_t i = 0; i < n_commands; i++)
		if (!prepare_job(&comparer, i, err))
			return false;
	if (!run_hook(backend, "--setup", request->setup, !request->show_output, err) || !warm_up(&comparer, err) ||
	    !run_rounds(&comparer, err) || (request->max_seconds > 0 && !add_rounds_until_decided(&comparer, err)))
		return false;
	for (size_t i = 0; i < n_commands; i++)
		warn_of_runs(&comparer, &comparer.contenders[i]);
	for (size_t i = 0; i < comparison->commands.n; i++)
		warn_of_missing_counts(&comparer, i);
	warn_of_multiplexing(&comparer);
	if (comparison->interrupted_status)
		notes_add(context->notes, "interrupted: the table is of the runs so far");
	return true;
}
