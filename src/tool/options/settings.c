#include "tool/options/settings.h"

#define AT(field) offsetof(struct stat_settings, field)

enum { SHORTEST_TIMEOUT_MS = 10 };

/* clang-format off */
static const struct option_spec options[] = {
#include "tool/options/counting_options.h"

	OPTION_HEADING("Time"),
	{ 'I', "interval-print", OPTION_NUMBER, AT(interval_ms), "MS", "print what has changed, this often" },
	{ 0, "interval-count", OPTION_NUMBER, AT(interval_count), "N", "stop after so many intervals" },
	{ 0, "summary", OPTION_FLAG, AT(summary), NULL, "print the whole run after the intervals" },
	{ 0, "timeout", OPTION_NUMBER, AT(timeout_ms), "MS", "stop after this long" },
	{ 'D', "delay", OPTION_NUMBER, AT(delay_ms), "MS", "start counting late; -1 waits for --control", 0, -1 },
	{ 0, "control", OPTION_TEXT, AT(control), "CHANNEL", "take commands from fd:IN[,OUT] or fifo:IN[,OUT]",
	  OPTION_REACHES_OUT },
	{ 'r', "repeat", OPTION_NUMBER, AT(runs), "N", "print the mean of N runs; 0 runs until stopped" },
	{ 0, "exact", OPTION_FLAG, AT(exact), NULL, "run the command several times, so that no event is multiplexed",
	  OPTION_OURS },
	{ 0, "regions", OPTION_FLAG, AT(regions), NULL, "report the regions that the command marks with libpmulab", OPTION_OURS },
	{ 0, "pre", OPTION_TEXT, AT(pre), "COMMAND", "run this before each run", OPTION_REACHES_OUT },
	{ 0, "post", OPTION_TEXT, AT(post), "COMMAND", "run this after each run", OPTION_REACHES_OUT },
	{ 'S', "sync", OPTION_FLAG, AT(sync), NULL, "flush the file systems before each run" },

	OPTION_HEADING("Output"),
	{ 'x', "field-separator", OPTION_TEXT, AT(separator), "SEP", "print CSV" },
	{ 'j', "json-output", OPTION_FLAG, AT(json), NULL, "print JSON, one object a line" },
	{ 0, "dialect", OPTION_TEXT, AT(dialect_name), "VERSION", "print as this perf does: 6.12, the default, or 7.3",
	  OPTION_OURS },
	{ 'o', "output", OPTION_TEXT, AT(output), "FILE", "write here, not to standard error", OPTION_REACHES_OUT },
	{ 0, "append", OPTION_FLAG, AT(append), NULL, "keep what the file holds" },
	{ 0, "log-fd", OPTION_NUMBER, AT(log_fd), "FD", "write to this descriptor", OPTION_REACHES_OUT },
	{ 'B', "big-num", OPTION_FLAG, AT(big_numbers), NULL, "use thousands separators (the default); --no-big-num does not" },
	{ 0, "table", OPTION_FLAG, AT(table), NULL, "list the time of each run of -r" },
	{ 0, "no-csv-summary", OPTION_FLAG, AT(no_csv_summary), NULL, "leave out the word `summary` in CSV" },
	{ 0, "interval-clear", OPTION_FLAG, AT(interval_clear), NULL, "clear the screen before each interval" },
	{ 0, "explain", OPTION_TEXT, AT(explain), "TEXT", "show how each number came about, or those that match",
	  OPTION_OURS | OPTION_OPTIONAL_ARGUMENT },
	{ 0, "html", OPTION_TEXT, AT(html), "FILE", "also draw the counts on one page",
	  OPTION_OURS | OPTION_REACHES_OUT | OPTION_REPLACES_FILE },
	{ 0, "prometheus", OPTION_TEXT, AT(prometheus), "FILE", "also write the counts to a file for node_exporter",
	  OPTION_OURS | OPTION_REACHES_OUT | OPTION_REPLACES_FILE },
	{ 0, "strict", OPTION_FLAG, AT(strict), NULL, "exit 255 if any count is missing or partial", OPTION_OURS },
	{ 'v', "verbose", OPTION_COUNTER, AT(verbosity), NULL, "show all notes and failed opens; -vv shows every open" },
	{ 0, "quiet", OPTION_FLAG, AT(quiet), NULL, "print no report and no notes" },

	OPTION_HEADING("Fixtures"),
	{ 0, "fixture", OPTION_TEXT, AT(fixture), "FILE", "count on a fixture or a ready machine, not on this one",
	  OPTION_OURS | OPTION_REACHES_OUT },
	{ 0, "capture", OPTION_TEXT, AT(capture), "FILE", "also write the run as a fixture that replays it",
	  OPTION_OURS | OPTION_REACHES_OUT },
	{ 0, "anonymize", OPTION_FLAG, AT(anonymize), NULL, "with --capture, hide the command and thread and cgroup names",
	  OPTION_OURS },

	{ 0, "bpf-counters", OPTION_FLAG, AT(bpf_counters) },
	{ 0, "bpf-attr-map", OPTION_TEXT, AT(bpf_attr_map), "PATH" },
	{ 'b', "bpf-prog", OPTION_TEXT, AT(bpf_program), "ID" },
	{ 0, "record-tpebs", OPTION_FLAG, AT(record_tpebs) },
	{ 0, "tpebs-mode", OPTION_TEXT, AT(tpebs_mode), "MODE", NULL, OPTION_SINCE_7_3 },
	/* We never move ourselves from CPU to CPU, so --no-affinity has nothing to switch off. */
	{ 0, "affinity", OPTION_FLAG, AT(affinity), NULL, NULL, OPTION_SINCE_7_3 },
};

static const struct option_spec watch_options[] = {
#include "tool/options/counting_options.h" /* NOLINT(readability-duplicate-include) */

	OPTION_HEADING("Time"),
	{ 'I', "interval-print", OPTION_NUMBER, AT(interval_ms), "MS", "refresh this often; by default every second" },
	{ 0, "interval-count", OPTION_NUMBER, AT(interval_count), "N", "stop after so many refreshes" },

	OPTION_HEADING("Fixtures"),
	{ 0, "fixture", OPTION_TEXT, AT(fixture), "FILE", "count on a fixture or a ready machine, not on this one",
	  OPTION_OURS | OPTION_REACHES_OUT },
};
/* clang-format on */

const struct command_spec stat_spec = {
	.name = "stat",
	.operands = "[COMMAND [ARG...]]",
	.summary = "Count events of a command, of running tasks, or of whole CPUs.",
	.examples = "pmulab stat -e task-clock,cycles,instructions -- make\n"
		    "pmulab stat -a --per-socket -M DRAM_BW_Use -I 1000\n"
		    "pmulab stat --fixture xeon-gold-6140 -a --per-socket -e cycles true\n",
	OPTION_TABLE(options),
	.operand_ends_options = true,
};

const struct command_spec watch_spec = {
	.name = "watch",
	.operands = "[COMMAND [ARG...]]",
	.summary = "Show the rates of each core, thread or cgroup on a full screen, as top does.",
	.examples = "pmulab watch -e cycles,instructions\n"
		    "pmulab watch -a --per-thread -e task-clock,page-faults\n"
		    "pmulab watch --fixture skylake-x --per-socket -e cycles,instructions\n",
	OPTION_TABLE(watch_options),
	.operand_ends_options = true,
};

static bool refuse_pairs(const struct stat_settings *s, struct error *err)
{
	bool by_thread = (s->aggr[AGGR_THREAD] || s->follow_threads) && !s->aggr[AGGR_CPU];
	bool has_cgroup = stat_was_given(s, "cgroup");
	const struct {
		bool applies;
		const char *what, *hint;
	} refusals[] = {
		{ s->bpf_program, "-b (--bpf-prog) is not supported", "counting a BPF program needs perf itself" },
		{ s->record_tpebs, "--record-tpebs is not supported", "it samples, which needs perf itself" },
		{ s->tpebs_mode, "--tpebs-mode is not supported", "it is for sampling, which needs perf itself" },
		{ s->all_user && s->all_kernel, "--all-user cannot be used with --all-kernel",
		  "give neither to count both" },
		{ s->separator && s->big_numbers && stat_was_given(s, "big-num"), "-B cannot be used with -x",
		  "CSV has no thousands separators" },
		{ s->separator && s->json && s->dialect->refuses_csv_with_json, "-x cannot be used with -j",
		  "choose one format" },
		{ s->separator && !*s->separator, "-x needs a separator that is not empty", "try -x, or -x '\\t'" },
		{ s->output && s->log_fd, "-o cannot be used with --log-fd", "the report goes to one place" },
		{ s->interval_clear && (s->output || s->log_fd), "--interval-clear cannot be used with -o or --log-fd",
		  "it clears a screen" },
		{ s->anonymize && !s->capture, "--anonymize needs --capture", "it changes only the capture's file" },
		{ s->table && s->runs < 2, "--table needs -r", "give -r 2 or more" },
		{ s->interval_count && !s->interval_ms, "--interval-count needs -I", "say how long an interval is" },
		{ s->timeout_ms && s->timeout_ms < SHORTEST_TIMEOUT_MS, "--timeout must be at least 10 ms", "" },
		{ s->timeout_ms && s->interval_ms, "--timeout cannot be used with -I", "use --interval-count" },
		{ s->metric_only && s->runs > 1, "--metric-only cannot be used with -r", "" },
		{ s->metric_only && by_thread, "--metric-only cannot be used with --per-thread", "" },
		{ s->regions && !s->command, "--regions needs a command",
		  "the command counts its own regions, with libpmulab" },
		{ s->regions && s->fixture, "--regions cannot be used with --fixture, which runs no command",
		  "set PMULAB_FIXTURE instead: the command then counts its regions on that fixture" },
		{ s->regions && (s->pids || s->tids || s->all_cpus || s->cpus || has_cgroup || s->each_cgroup ||
				 s->iostat || s->no_inherit || s->follow_threads),
		  "--regions cannot be used with another target",
		  "it counts the threads of the command and of its children" },
		{ s->regions && (s->interval_ms || s->runs != 1 || s->delay_ms || s->control || s->exact),
		  "--regions cannot be used with -I, -r, -D, --control or --exact",
		  "`pmulab compare --regions` repeats a command" },
		{ s->regions && (s->capture || s->explain), "--regions cannot be used with --capture or --explain",
		  "the command reads the counters, not pmulab" },
		{ s->exact && !s->command, "--exact needs a command", "it runs the command once for each pass" },
		{ s->exact && (s->interval_ms || s->control), "--exact cannot be used with -I or --control",
		  "the counts are known only after the last pass" },
		{ s->exact && s->capture, "--exact cannot be used with --capture",
		  "`stat record --exact` keeps the counts" },
		{ s->exact && (s->pids || s->tids || by_thread || s->each_cgroup),
		  "--exact cannot be used with -p, -t, --per-thread, --follow-threads or --for-each-cgroup",
		  "it counts a command, or CPUs while a command runs" },
		{ has_cgroup && s->each_cgroup, "-G cannot be used with --for-each-cgroup", "" },
		{ by_thread && (has_cgroup || s->each_cgroup), "--per-thread cannot be used with cgroups",
		  "a cgroup is counted CPU by CPU" },
		{ s->follow_threads && s->runs > 1 && !s->pids && !s->all_cpus && s->command,
		  "--follow-threads cannot be used with -r on a command", "each run's threads are new ones" },
		{ s->follow_threads && (s->no_inherit || s->aggr[AGGR_CPU] || (s->tids && !s->pids)),
		  "--follow-threads cannot be used with -i, -t or -A", "give it a command, -p or -a" },
	};
	array_each (refusal, refusals) {
		if (refusal->applies) {
			error_usage(err, "%s", refusal->what);
			err->kind = s->all_user && s->all_kernel ? ERROR_OTHER : ERROR_OPTIONS_CONFLICT;
			return error_hint(err, "%s", refusal->hint);
		}
	}
	return true;
}

bool stat_settings_read(struct pool *pool, const struct arguments *arguments, struct stat_settings *settings,
			struct error *err)
{
	*settings = (struct stat_settings){
		.arguments = *arguments, .scale = true, .runs = 1, .big_numbers = true, .dialect = default_dialect
	};
	const struct dialect *dialect =
		options_store(pool, arguments, settings, err) ? dialect_named(settings->dialect_name, err) : NULL;
	if (!dialect)
		return false;
	settings->dialect = dialect;
	const string_vec *words = &arguments->operands;
	if (words->n)
		settings->command =
			memcpy(pool_array(pool, words->n + 1, const char *), words->at, words->n * sizeof *words->at);
	if (text_same(settings->separator, "\\t"))
		settings->separator = "\t";
	if (text_same(settings->output, "-"))
		settings->output = NULL;
	const struct option_use *repeat = options_last_use(arguments, "repeat");
	if (repeat && repeat->negated)
		settings->runs = 1;
	if (!stat_was_given(settings, "metric-only"))
		settings->metric_only = settings->topdown || settings->smi_cost || settings->iostat;
	return refuse_pairs(settings, err);
}

bool stat_settings_parse(struct pool *pool, const char *const *words, size_t n_words, struct stat_settings *settings,
			 struct error *err)
{
	struct arguments arguments = { 0 };
	return options_parse(pool, &stat_spec, words, n_words, &arguments, err) &&
	       stat_settings_read(pool, &arguments, settings, err);
}
