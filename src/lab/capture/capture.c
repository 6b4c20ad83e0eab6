#include "lab/capture/capture.h"

#include "backend/capture/log.h"
#include "backend/capture/recorder.h"
#include "engine/machine/topology.h"
#include "lab/capture/internal.h"
#include "lab/replay/capture_playback.h"
#include "lab/replay/replay.h"

#include <errno.h>
#include <stdio.h>

/* What a replay says of a capture whose run did not end. Until there is a report, the case expects no more. */
#define CUT_SHORT "was cut short"

enum { DEEPEST_CACHE = 4 };

struct capture {
	struct pool *pool;
	const struct stat_settings *settings;
	const struct stat_context *context;
	struct backend *recorder;
	struct recorder_client client;
	struct anonymizer *anonymizer;
	struct machine *counted;  /* the job's */
	struct machine *surveyed; /* asks what other options would have */
	struct notes ignored_notes;

	struct capture_file file;
	int write_errno;
	struct report_sink sink, *next;

	struct buffer head;
	size_t case_start, status_at; /* in `head` */
	string_vec case_args;
	bool case_has_one_run; /* of several */
	int case_status;
	struct buffer rows;
	bool has_report, head_has_report;
};

static void make_head(struct capture *capture, const char *message)
{
	struct buffer *head = &capture->head;
	head->length = capture->case_start;
	if (capture->file.real_path)
		capture->status_at =
			capture_case_put(head, &capture->case_args, &capture->rows, message, capture->case_status);
	buffer_put(head, LOG_KEY ": |\n");
}

static void set_status(struct capture *capture, int status)
{
	char digits[sizeof "-2147483648"];
	snprintf(digits, sizeof digits, "%-3d", status);
	if (status != capture->case_status)
		capture->write_errno = -capture_file_patch(&capture->file, capture->status_at, digits);
	capture->case_status = status;
}

static void replace_case(struct capture *capture, const char *message)
{
	make_head(capture, message);
	int rc = capture_file_replace_head(&capture->file, &capture->head);
	if (rc < 0)
		notes_add(capture->context->notes,
			  "the case in %s lacks what the run printed: it cannot be rewritten (%s)",
			  capture->settings->capture, strerror(-rc));
}

/* The case follows the log, so that it passes wherever the run is killed. */
static void write_steps(struct recorder_client *client, const char *lines, size_t length)
{
	struct capture *capture = CONTAINER_OF(client, struct capture, client);
	if (!capture->write_errno && (capture->has_report || client->has_waited))
		capture->write_errno = -capture_file_start(&capture->file);
	if (!capture->write_errno)
		capture->write_errno = -capture_file_append(&capture->file, lines, length);
	if (capture->write_errno || !capture->file.real_path || capture->head_has_report)
		return;
	if (capture->has_report || client->has_whole_run)
		set_status(capture, 0);
	if (capture->has_report)
		replace_case(capture, NULL);
	capture->head_has_report = capture->has_report;
}

static const char *cgroup_at(struct recorder_client *client, struct pool *pool, const char *path)
{
	struct capture *capture = CONTAINER_OF(client, struct capture, client);
	const char *root = capture->counted ? capture->counted->cgroup_root : NULL;
	const char *below = root ? text_after(path, root) : NULL;
	return below && (!*below || *below == '/') ? anonymize_cgroup(capture->anonymizer, pool, below) : NULL;
}

static const char *thread_name(struct recorder_client *client, const char *name)
{
	return anonymize_thread(CONTAINER_OF(client, struct capture, client)->anonymizer, name);
}

/* Reads what any aggregation would, so that the log gets whatever the fixture's machine has otherwise. A fault is for
 * the replay that needs the file to report. */
static void survey_topology(struct recorder_client *client)
{
	struct machine *machine = CONTAINER_OF(client, struct capture, client)->surveyed;
	const cpuset *online, *present;
	struct location location;
	struct error unused;
	bool changed;
	if (!topology_refresh(machine, &changed, &unused) || !topology_online(machine, &online, &unused))
		return;
	topology_present(machine, &present, &unused);
	vec_each (cpu, online) {
		for (enum topology_level level = LEVEL_SOCKET; level <= LEVEL_NODE; level++)
			topology_locate(machine, *cpu, level, 0, &location, &unused);
		for (int cache = 1; cache <= DEEPEST_CACHE; cache++)
			topology_locate(machine, *cpu, LEVEL_CACHE, cache, &location, &unused);
	}
}

static bool fail_to_write(const struct capture *capture, struct error *err)
{
	error_set(err, capture->write_errno, "cannot write the capture %s", capture->settings->capture);
	return capture->file.head_length && error_hint(err, "what it holds up to there can be replayed");
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct capture *capture = CONTAINER_OF(sink, struct capture, sink);
	if (!capture->has_report)
		capture_case_put_rows(&capture->rows, report, capture->settings->metric_only, capture->anonymizer);
	capture->has_report = true;
	return capture->next->receive(capture->next, report, err) &&
	       (!capture->write_errno || fail_to_write(capture, err));
}

struct capture *capture_new(struct pool *pool, const struct stat_settings *settings, struct stat_context *context)
{
	struct capture *capture = pool_one(pool, struct capture);
	*capture = (struct capture){
		.pool = pool,
		.settings = settings,
		.context = context,
		.client = { write_steps, cgroup_at, thread_name, survey_topology },
		.anonymizer = anonymizer_new(pool, settings),
		.ignored_notes.pool = pool,
		.sink = { receive },
		.head.pool = pool,
		.rows.pool = pool,
		.case_status = EXIT_TROUBLE,
	};
	struct backend *twin =
		capture_head_put_machine(&capture->head, context->backend,
					 "A run of pmulab stat, captured. `pmulab stat --fixture FILE` replays it.");
	context->backend = capture->recorder = log_recorder_new(pool, context->backend, twin, &capture->client);
	capture->surveyed = machine_new(pool, capture->recorder, &capture->ignored_notes);
	return capture;
}

static void give_args(struct capture *capture)
{
	struct pool *pool = capture->pool;
	const struct stat_settings *settings = capture->settings;
	string_vec args = anonymize_args(capture->anonymizer, pool), line = text_split(pool, "args", ' ');
	size_t n_command = !settings->command ? 0 : settings->anonymize ? 2 : settings->arguments.operands.n + 1;
	vec_append(pool, &line, &args);
	vec_assign(pool, &capture->case_args, &args);
	capture->case_args.n -= n_command;
	/* Several runs would each have a report with the names of the first. */
	capture->case_has_one_run = settings->runs == REPEAT_FOREVER || (settings->runs != 1 && settings->interval_ms);
	if (capture->case_has_one_run) {
		vec_add(pool, &capture->case_args, "--no-table");
		vec_add(pool, &capture->case_args, "--repeat=1");
	}
	for (size_t i = args.n - n_command; i < args.n; i++)
		vec_add(pool, &capture->case_args, args.at[i]);
	log_recorder_give(capture->recorder, &line);
	if (settings->anonymize)
		log_recorder_give(capture->recorder, &(string_vec){ (const char *[]){ "anonymous" }, 1 });
}

bool capture_open(struct capture *capture, struct stat_job *job, struct report_sink **sink, struct error *err)
{
	const char *path = capture->settings->capture;
	capture->counted = job->machine;
	capture->next = *sink;
	*sink = &capture->sink;
	give_args(capture);
	capture_tables_give(capture->recorder, job, capture->context);
	if (job->request.target.kind == TARGET_CPUS)
		survey_topology(&capture->client);
	int rc = capture_file_create(capture->pool, path, &capture->file);
	if (rc == -EWOULDBLOCK) {
		error_set(err, 0, "another run is writing the capture %s", path);
		return error_hint(err, "give each run a file of its own");
	}
	if (rc < 0)
		return error_set(err, -rc, "cannot create the capture %s", path);
	capture_head_put_metrics(&capture->head, &capture->context->own_metrics);
	capture->case_start = capture->head.length;
	make_head(capture, CUT_SHORT);
	capture->write_errno = -capture_file_begin(&capture->file, &capture->head);
	if (capture->write_errno)
		return fail_to_write(capture, err);
	if (!capture->file.real_path)
		notes_add(capture->context->notes, "the capture has no ready case, since %s is not a regular file",
			  path);
	return true;
}

/* The case lacks the files and hooks that a run can fail on, so only a replay tells how it ends. */
static void set_case_by_replay(struct capture *capture, const struct error *failure)
{
	SCRATCH_POOL(scratch, capture->pool);
	struct error unused;
	struct result result;
	struct replay_request request = { fixture_load(scratch, capture->file.real_path, &unused), capture->case_args };
	if (request.fixture && replay(scratch, &request, &result, &unused)) {
		set_status(capture, result.status);
		if (failure && !capture->has_report)
			replace_case(capture, strstr(result.messages, failure->what) ? failure->what : NULL);
	}
}

bool capture_close(struct capture *capture, int status, const struct error *failure, struct error *err)
{
	log_recorder_end(capture->recorder);
	if (capture->file.keeps_earlier) {
		notes_add(capture->context->notes,
			  "the run did not start, so %s is left as it was; remove it to capture the failure",
			  capture->settings->capture);
		return true;
	}
	if (!capture->write_errno && capture->file.real_path) {
		if (failure || capture->case_has_one_run)
			set_case_by_replay(capture, failure);
		else
			set_status(capture, status);
	}
	return !capture->write_errno || fail_to_write(capture, err);
}
