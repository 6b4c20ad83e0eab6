#include "cli/cli.h"

#include "api/setup/own_metrics.h"
#include "backend/real/real.h"
#include "base/file.h"
#include "cli/exports.h"
#include "engine/event/tables/tables.h"
#include "lab/replay/capture_playback.h"
#include "tool/compare/compare.h"

#include <math.h>
#include <sys/stat.h>

struct settings {
	struct compare_request request;
	string_vec metric_files, fail_above, fail_below;
	const char *max_time, *baseline, *save_baseline, *export_bencher, *export_github, *html, *fixture;
	bool strict, json, markdown;
};

#define AT(field) offsetof(struct settings, field)
/* A prefix means one of these only if it fits no other option, so that --fail and --e keep their meanings. */
#define LATER OPTION_OURS

static const struct option_spec options[] = {
	OPTION_HEADING("What to count"),
	{ 'e', "event", OPTION_LIST, AT(request.choice.events), "EVENTS",
	  "compare these, in place of the baseline's or stat's default set" },
	{ 'M', "metrics", OPTION_LIST, AT(request.choice.metrics), "NAMES", "compare these metrics" },
	{ 0, "metric-file", OPTION_LIST, AT(metric_files), "FILE", "read metrics of your own", OPTION_READS_FILE },
	{ 0, "exact", OPTION_FLAG, AT(request.choice.exact), NULL,
	  "split each run into passes, so that no event is multiplexed", LATER },
	{ 0, "regions", OPTION_FLAG, AT(request.choice.regions), NULL,
	  "compare the regions that the commands mark with libpmulab", LATER },
	FIXTURE_OPTION(struct settings),

	OPTION_HEADING("Runs"),
	{ 'r', "repeat", OPTION_NUMBER, AT(request.runs), "RUNS",
	  "run each command this many times; by default for 3 seconds", 0, 2 },
	{ 0, "warmup", OPTION_NUMBER, AT(request.warmups), "N",
	  "uncounted runs of each command at the start; 1 by default" },
	{ 0, "setup", OPTION_TEXT, AT(request.setup), "COMMAND", "run this shell command once, before all runs",
	  LATER },
	{ 0, "prepare", OPTION_LIST, AT(request.prepare), "COMMAND",
	  "run this shell command before each run, uncounted", LATER },
	{ 0, "show-output", OPTION_FLAG, AT(request.show_output), NULL, "let the commands read and print" },

	OPTION_HEADING("Baselines"),
	{ 0, "save-baseline", OPTION_TEXT, AT(save_baseline), "FILE", "store the runs, to compare with later",
	  LATER | OPTION_REPLACES_FILE },
	{ 0, "baseline", OPTION_TEXT, AT(baseline), "FILE", "compare each command with the stored one of its name",
	  LATER },
	{ 0, "name", OPTION_LIST, AT(request.names), "NAME", "name the commands, in order", LATER },

	OPTION_HEADING("Gates"),
	{ 0, "fail-above", OPTION_LIST, AT(fail_above), "NAME=3%",
	  "exit 1 if the rise is certainly more than this percentage or amount" },
	{ 0, "fail-below", OPTION_LIST, AT(fail_below), "NAME=3%", "exit 1 if the drop is certainly more than this",
	  LATER },
	{ 0, "max-time", OPTION_TEXT, AT(max_time), "SECONDS",
	  "add rounds while a gate is inconclusive, up to this time", LATER },
	{ 0, "strict", OPTION_FLAG, AT(strict), NULL, "exit 255 if a gate is inconclusive", LATER },

	OPTION_HEADING("Output"),
	{ 'j', "json-output", OPTION_FLAG, AT(json), NULL, "print JSON, one object a line" },
	{ 0, "markdown", OPTION_FLAG, AT(markdown), NULL, "print Markdown" },
	{ 0, "html", OPTION_TEXT, AT(html), "FILE", "also draw the changes and the runs on one page",
	  LATER | OPTION_REPLACES_FILE },
	{ 0, "export-bencher", OPTION_TEXT, AT(export_bencher), "FILE", "write the means in Bencher Metric Format",
	  LATER | OPTION_REPLACES_FILE },
	{ 0, "export-github", OPTION_TEXT, AT(export_github), "FILE", "write the means for github-action-benchmark",
	  LATER | OPTION_REPLACES_FILE },
};

static const struct command_spec spec = {
	.name = "compare",
	.operands = "\"COMMAND A\" \"COMMAND B\"...",
	.summary = "Tell whether a change moved any counter.",
	.examples = "pmulab compare './old input' './new input'\n"
		    "pmulab compare -e instructions --save-baseline base.json ./app\n"
		    "pmulab compare --baseline base.json --fail-above instructions=2% ./app\n",
	OPTION_TABLE(options),
};

static bool writes_files(const struct settings *settings)
{
	return settings->save_baseline || settings->export_bencher || settings->export_github;
}

static bool check_commands(const struct settings *settings, struct error *err)
{
	const struct compare_request *request = &settings->request;
	size_t n = request->commands.n, least = settings->baseline || writes_files(settings) ? 1 : 2;
	if (n < least || n > COMPARE_MOST_COMMANDS) {
		error_usage(err, "compare takes from %zu to %d commands, and got %zu", least, COMPARE_MOST_COMMANDS, n);
		return error_hint(err, "quote each as one word: pmulab compare 'ls -l' 'ls -lR'; one is enough with "
				       "--baseline or --save-baseline");
	}
	if (request->names.n > n)
		return error_usage(err, "--name was given %zu times, which is more than there are commands",
				   request->names.n);
	if (request->prepare.n > 1 && request->prepare.n != n)
		return error_usage(err, "give --prepare once for all commands, or once for each");
	vec_each (name, &request->names)
		if (!**name)
			return error_usage(err, "--name takes a name that is not empty");
	for (size_t i = 0; writes_files(settings) && i < n; i++)
		for (size_t j = 0; j < i; j++)
			if (text_equal(compare_name_of(request, i), compare_name_of(request, j))) {
				error_usage(err, "two commands are named '%s'", compare_name_of(request, i));
				return error_hint(err, "baselines and exports go by name; --name gives each its own");
			}
	return true;
}

static bool read_gates(struct invocation *invocation, struct settings *settings, struct error *err)
{
	struct compare_request *request = &settings->request;
	vec_each (text, &settings->fail_above)
		if (!gate_parse(invocation->pool, HIGHER, *text, &request->gates, err))
			return false;
	vec_each (text, &settings->fail_below)
		if (!gate_parse(invocation->pool, LOWER, *text, &request->gates, err))
			return false;
	if (request->gates.n && request->commands.n == 1 && !settings->baseline)
		return error_usage(err, "a gate needs a second command, or --baseline, to compare with");
	if (!settings->max_time)
		return true;
	char *end;
	request->max_seconds = strtod(settings->max_time, &end);
	if (*end || !isfinite(request->max_seconds) || request->max_seconds <= 0)
		return error_usage(err, "--max-time takes a number of seconds above 0, not '%s'", settings->max_time);
	if (!request->gates.n)
		notes_add(&invocation->notes, "--max-time adds no rounds without --fail-above or --fail-below");
	return true;
}

/* Whether --save-baseline replaces the file of --baseline. No other output may also be an input. */
static bool renews_baseline(const struct settings *settings)
{
	struct stat old, new;
	return settings->baseline && settings->save_baseline && !stat(settings->baseline, &old) &&
	       !stat(settings->save_baseline, &new) && old.st_dev == new.st_dev &&old.st_ino == new.st_ino;
}

static bool read_settings(struct invocation *invocation, struct settings *settings, struct error *err)
{
	*settings = (struct settings){ .request = { invocation->arguments.operands, .warmups = 1,
						    .show_progress = cli_progress } };
	if (!cli_store_options(invocation, settings, err) ||
	    (!renews_baseline(settings) && !cli_use_file(invocation, FILE_READ, "--baseline", settings->baseline, err)))
		return false;
	if (settings->json && settings->markdown)
		return error_usage(err, "-j cannot be used with --markdown");
	return check_commands(settings, err) && read_gates(invocation, settings, err);
}

struct session {
	struct invocation *invocation;
	struct settings settings;
	struct machine_identity machine;
	struct baseline baseline;
	struct comparison comparison;
	enum gate_result worst;
	const struct fixture *fixture; /* or NULL */
	time_t date;
};

static bool load_baseline(struct session *session, struct backend *backend, struct error *err)
{
	struct invocation *invocation = session->invocation;
	struct settings *settings = &session->settings;
	if ((settings->baseline || settings->save_baseline) &&
	    !machine_identify(machine_new(invocation->pool, backend, &invocation->notes), &session->machine, err))
		return false;
	if (!settings->baseline)
		return true;
	if (!baseline_load(invocation->pool, settings->baseline, &session->baseline, err))
		return false;
	baseline_check_machine(&session->baseline, &session->machine, &invocation->notes);
	settings->request.baseline = &session->baseline;
	settings->request.choice = baseline_complete_choice(&session->baseline, settings->request.choice);
	return true;
}

/* A baseline may have switched either option on. */
static bool check_regions(const struct settings *settings, struct error *err)
{
	const struct counter_choice *choice = &settings->request.choice;
	if (choice->regions && choice->exact)
		return error_usage(err, "--regions cannot be used with --exact");
	if (!choice->regions || !settings->fixture)
		return true;
	error_usage(err, "--regions cannot be used with --fixture, which runs no command");
	return error_hint(err, "set PMULAB_FIXTURE instead: the commands then count their regions on that fixture");
}

static bool print_table(const struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;
	struct buffer table = { .pool = session->invocation->pool };
	enum table_format format = settings->json ? TABLE_JSON : settings->markdown ? TABLE_MARKDOWN : TABLE_TEXT;
	compare_put_table(&session->comparison, format, &table);
	return cli_print(&table, err);
}

static bool write_page(struct session *session, struct error *err)
{
	struct buffer page = { .pool = session->invocation->pool };
	if (!session->settings.html)
		return true;
	struct html_about about = exports_about(session->invocation, session->fixture, session->date);
	compare_put_page(&session->comparison, &about, &page);
	return file_replace(session->settings.html, page.data, page.length, err);
}

static bool write_exports(const struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;
	struct buffer bencher = { .pool = session->invocation->pool }, github = bencher;
	if (settings->export_bencher) {
		export_put_bencher(&session->comparison, &session->invocation->notes, &bencher);
		if (!file_replace(settings->export_bencher, bencher.data, bencher.length, err))
			return false;
	}
	if (!settings->export_github)
		return true;
	export_put_github(&session->comparison, &github);
	return file_replace(settings->export_github, github.data, github.length, err);
}

static bool counted_some_event(const struct comparison *comparison)
{
	vec_each (quantity, &comparison->quantities)
		for (size_t i = 0; quantity->is_event && i < comparison->commands.n; i++)
			if (!comparison->commands.at[i].stored && quantity->of_command[i].spread.n)
				return true;
	return false;
}

static bool save_baseline(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;
	struct invocation *invocation = session->invocation;
	const char *path = settings->save_baseline;
	if (!path)
		return true;
	if (session->comparison.failed_runs)
		return error_set(err, 0, "%s is not written: runs that failed make no baseline", path);
	if (!counted_some_event(&session->comparison)) {
		error_set(err, 0, "%s is not written: none of the events was counted", path);
		return error_hint(err, "`pmulab doctor` says what can be counted here; page-faults needs no PMU");
	}
	struct baseline baseline =
		baseline_of(invocation->pool, &session->comparison, session->machine, settings->request.choice);
	if (renews_baseline(settings)) {
		if (session->worst > GATE_PASSED) {
			notes_add(&invocation->notes, "%s is left as it was, because a gate did not pass", path);
			return true;
		}
		baseline_keep_others(invocation->pool, &baseline, &session->baseline, &invocation->notes);
	}
	return baseline_save(invocation->pool, &baseline, path, err);
}

/* The table is printed even if a gate cannot be judged, since it shows why. */
static bool conclude(struct session *session, struct error *err)
{
	struct invocation *invocation = session->invocation;
	struct comparison *comparison = &session->comparison;
	struct error later;
	if (comparison->interrupted_status) {
		comparison->judgements.n = 0;
		if (writes_files(&session->settings))
			notes_add(&invocation->notes, "no baseline or export is written");
		invocation->status = comparison->interrupted_status;
		return print_table(session, err) && write_page(session, err);
	}
	bool ok = gates_judge(invocation->pool, &session->settings.request.gates, comparison, &session->worst, err);
	ok &= print_table(session, ok ? err : &later);
	vec_each (judgement, &comparison->judgements)
		if (judgement->reason)
			notes_add(&invocation->notes, "%s", judgement->reason);
	ok &= write_page(session, ok ? err : &later);
	if (!ok || !write_exports(session, err) || !save_baseline(session, err))
		return false;
	invocation->status = session->worst == GATE_FAILED;
	if (session->worst != GATE_INCONCLUSIVE || !session->settings.strict)
		return true;
	error_set(err, 0, "--strict: a gate is inconclusive");
	return error_hint(err, "more runs narrow the interval: raise -r or --max-time%s",
			  session->settings.baseline ? ", and save the baseline with more runs too" : "");
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct session session = { invocation };
	struct settings *settings = &session.settings;
	struct chosen_backend chosen;
	if (!read_settings(invocation, settings, err) ||
	    !cli_choose_backend(invocation, settings->fixture, &chosen, err) ||
	    !fixture_has_model(chosen.fixture, "pmulab compare", err) ||
	    !load_baseline(&session, chosen.backend, err) || !check_regions(settings, err))
		return false;
	session.fixture = chosen.fixture;
	session.date = processes_call(chosen.backend, date);
	struct stat_context context = { chosen.backend, &invocation->notes, .table_folders = tables_folders(pool) };
	context.real_backend =
		settings->request.choice.regions && chosen.fixture ? real_backend_new(pool) : chosen.backend;
	bool ok = own_metrics_load(pool, chosen.fixture, &settings->metric_files, &context.own_metrics, err) &&
		  compare_run(pool, &settings->request, &context, &session.comparison, err);
	cli_progress("");
	return ok && conclude(&session, err);
}

const struct subcommand compare_subcommand = { &spec, run };
