#include "lab/peer/peer.h"

#include "api/setup/own_metrics.h"
#include "backend/fake/model.h"
#include "base/child.h"
#include "base/file.h"
#include "engine/event/select/metrics.h"
#include "lab/exec/exec.h"
#include "tool/options/settings.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static bool is_called(struct pool *pool, const struct metric_definition *metric, const char *name)
{
	string_vec groups = text_split(pool, metric->groups ?: "", ';');
	return vec_any(group, &groups, strcasecmp(*group, name) == 0) || strcasecmp(metric->name, name) == 0 ||
	       text_equal(name, "all");
}

/* The first name after a -M that means one of these metrics, or NULL. */
static const char *metric_among(struct pool *pool, const struct arguments *arguments, const metric_definitions *metrics)
{
	vec_each (use, &arguments->uses) {
		if (!use->value || !text_equal(use->spec->name, "metrics"))
			continue;
		string_vec names = text_split(pool, use->value, ',');
		vec_each (name, &names)
			vec_each (metric, metrics)
				if (is_called(pool, metric, *name))
					return *name;
	}
	return NULL;
}

bool peer_may_lack_metric(struct pool *pool, const struct fixture *fixture, string_vec args)
{
	static const char *const metric_options[] = { "metrics", "topdown", "transaction", "smi-cost" };
	struct arguments arguments = { 0 };
	metric_definitions built_in = { 0 };
	struct error err;
	options_parse(pool, &stat_spec, args.at, args.n, &arguments, &err);
	if (!fixture->model->identity.cpuid[0] &&
	    array_any(option, metric_options, options_last_use(&arguments, *option)))
		return true;
	builtin_add_metrics(pool, &built_in);
	return metric_among(pool, &arguments, &built_in) != NULL;
}

/* `perf stat record` writes a file and `perf stat report` reads one; three letters are enough for either. */
static bool is_subcommand_of_stat(const char *word)
{
	return strlen(word) > 2 && (text_after("record", word) || text_after("report", word));
}

/* A perf needs no option to print as it does. */
static bool is_dialect(const struct option_use *use)
{
	return text_equal(use->spec->name, "dialect");
}

static const char *objection_to(struct pool *pool, const struct fixture *fixture, const struct arguments *arguments)
{
	vec_each (use, &arguments->uses)
		if (use->spec->traits & OPTION_OURS && !is_dialect(use))
			return pool_printf(pool, "perf has no --%s", use->spec->name);
	metric_definitions own = { 0 };
	struct error err;
	const char *metric =
		own_metrics_load(pool, fixture, NULL, &own, &err) ? metric_among(pool, arguments, &own) : NULL;
	if (metric)
		return pool_printf(pool, "the metric %s is the fixture's own", metric);
	if (options_last_use(arguments, "iostat"))
		return "the table of --iostat cannot be read back";
	if (arguments->wants_help)
		return "perf would start its manual";
	if (arguments->operands.n && is_subcommand_of_stat(arguments->operands.at[0]))
		return pool_printf(pool, "perf would take '%s' for a subcommand", arguments->operands.at[0]);
	const char *command = text_join(pool, arguments->operands.at, arguments->operands.n, " ");
	vec_each (workload, &fixture->model->workloads)
		if (workload->exec_error &&
		    (workload->command ? strstr(command, workload->command) != NULL : fixture->model->workloads.n == 1))
			return "perf learns that a command cannot start from its own child, which the fixture replaces";
	if (vec_any(event, &fixture->model->interruptions, event->kind == TIMELINE_CONTROL))
		return "the fixture's control commands cannot be sent to perf";
	return NULL;
}

const char *peer_objection(struct pool *pool, const struct fixture *fixture, string_vec args)
{
	struct arguments arguments = { 0 };
	struct error err;
	if (!options_parse(pool, &stat_spec, args.at, args.n, &arguments, &err))
		return pool_printf(pool, "only options that pmulab knows are passed to perf: %s", err.what);
	return objection_to(pool, fixture, &arguments);
}

/* The options are written anew, in full: a prefix might mean another one to perf than the one that was let through. */
static bool add_stat_words(struct pool *pool, const struct fixture *fixture, string_vec args, string_vec *words,
			   struct error *err)
{
	struct arguments arguments = { 0 };
	if (!options_parse(pool, &stat_spec, args.at, args.n, &arguments, err))
		return false;
	vec_add(pool, words, "stat");
	vec_add(pool, words, pool_printf(pool, "--log-fd=%d", CHILD_REPORT_FD));
	vec_each (use, &arguments.uses) {
		if (use->spec->traits & OPTION_REACHES_OUT) {
			error_usage(err, "--%s is refused: perf may not run a program, or use a file or a descriptor",
				    use->spec->name);
			return error_hint(err, "leave it out");
		}
		if (!is_dialect(use))
			option_put_words(pool, use, words);
	}
	if (arguments.operands.n)
		vec_add(pool, words, "--");
	vec_append(pool, words, &arguments.operands);
	const char *objection = objection_to(pool, fixture, &arguments);
	return !objection || error_usage(err, "%s", objection);
}

/* Whatever perf prints outside its report is a message, and so is a failure to start it. */
static bool exec_peer(const void *plan, struct error *err)
{
	dup2(STDERR_FILENO, STDOUT_FILENO);
	int status;
	if (exec_run(plan, _exit, &status, err))
		_exit(status);
	dprintf(STDERR_FILENO, SUPERVISOR_SIGNATURE "%s%s%s%s%s\n", err->what, err->cause ? ": " : "",
		err->cause ? strerror(err->cause) : "", *err->hint ? "; " : "", err->hint);
	_exit(EXIT_TROUBLE);
}

static struct result result_of(struct pool *pool, const struct child_request *request, struct child_result *child)
{
	if (child->cut_short)
		buffer_printf(&child->errors, "perf was ended at the limit of %g seconds or %zu MiB of output\n",
			      request->milliseconds / 1000.0, request->most_bytes >> 20);
	else if (child->signal)
		buffer_printf(&child->errors, "perf died of SIG%s\n", sigabbrev_np(child->signal) ?: "?");
	return (struct result){ .status = child->status,
				.output = child->cut_short ? "" : pool_strdup(pool, buffer_text(&child->report)),
				.messages = pool_strdup(pool, buffer_text(&child->errors)) };
}

/* A wrapper may not pass --log-fd on, and its perf then reports on standard error. */
static void read_rows_among_messages(struct pool *pool, string_vec args, struct result *result)
{
	struct result other = { .status = result->status, .output = result->messages, .messages = result->messages };
	peer_read_rows(pool, args, &other);
	if (other.rows.n)
		*result = other;
}

bool peer_run(struct pool *pool, const struct peer *peer, const struct fixture *fixture, string_vec args,
	      struct result *result, struct error *err)
{
	static const char *const variables[] = { "LC_ALL=C", "PERF_CONFIG=/dev/null", "PERF_CONFIG_NOSYSTEM=1" };
	SCRATCH_POOL(scratch, pool);
	struct exec_request request = { { fixture, .virtual_names = peer->virtual_names, .peer = true },
					peer->library };
	struct exec_plan plan;
	struct child_request run = { peer->program, exec_peer, &plan, PEER_MOST_BYTES,
				     peer->milliseconds ?: PEER_MILLISECONDS };
	struct child_result child;
	array_each (variable, variables)
		vec_add(scratch, &request.variables, *variable);
	vec_add(scratch, &request.words, peer->program);
	if (!add_stat_words(scratch, fixture, args, &request.words, err) ||
	    !exec_prepare(scratch, &request, &plan, err) || !child_run(scratch, &run, &child, err))
		return false;
	*result = result_of(pool, &run, &child);
	peer_read_rows(pool, args, result);
	peer_align_rows(pool, peer, result);
	if (!*result->output && !child.cut_short)
		read_rows_among_messages(pool, args, result);
	return true;
}

static const struct fixture *trial_fixture(struct pool *pool, struct error *err)
{
	static const char text[] = "pmulab: 1\n";
	const char *path;
	if (!file_make_scratch(pool, &path, err) || !file_replace(path, text, strlen(text), err))
		return NULL;
	return fixture_load(pool, path, err);
}

static bool exec_version(const void *program, struct error *err)
{
	execlp(program, program, "version", NULL);
	return error_set(err, errno, "cannot run %s", (const char *)program);
}

static bool ask_version(struct pool *pool, struct peer *peer, struct error *err)
{
	struct child_request request = { peer->program, exec_version, peer->program, PEER_MOST_BYTES,
					 PEER_MILLISECONDS };
	struct child_result child;
	if (!child_run(pool, &request, &child, err))
		return false;
	perf_version_read(text_after(buffer_text(&child.output), "perf version ") ?: "", &peer->version);
	return true;
}

static void pass_on_warnings(struct pool *pool, const char *messages, struct notes *notes)
{
	string_vec lines = text_split(pool, messages, '\n');
	vec_each (line, &lines)
		if (text_after(*line, SUPERVISOR_SIGNATURE))
			notes_add(notes, "%s", text_after(*line, SUPERVISOR_SIGNATURE));
}

bool peer_verify(struct pool *pool, struct peer *peer, struct notes *notes, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	const struct fixture *fixture = trial_fixture(scratch, err);
	string_vec args = text_split(scratch, "-e page-faults true", ' ');
	struct result result;
	if (!fixture || !peer_run(scratch, peer, fixture, args, &result, err))
		return false;
	pass_on_warnings(scratch, result.messages, notes);
	if (result.rows.n)
		return ask_version(scratch, peer, err);
	const char *said = text_trim(pool_strdup(scratch, result.messages));
	error_set(err, 0, "%s does not work as perf: `stat -e page-faults true` gave no rows, and status %d",
		  peer->program, result.status);
	return *said ? error_hint(err, "it said: %.*s", (int)strcspn(said, "\n"), said)
		     : error_hint(err, "give the path of a perf, or of a script that starts one");
}
