/* The player's waits, its files and its workload. */
#include "backend/capture/playing.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Above any real one: the process of a workload that the captured run did not hold. */
enum { UNHELD_PID = 1 << 30 };

int player_refuse(struct player *player, const char *format, ...)
{
	if (!player->has_refused)
		FORMAT_INTO(player->refusal.what, format);
	player->has_refused = true;
	return -ECANCELED;
}

int player_result(struct player *player, const char *call, const char *subject)
{
	const struct answer *answer = answers_find(&player->answers, call, subject);
	return answer ? -answer->cause : 0;
}

static int refuse_path(struct player *player, const char *path)
{
	const char *cgroup = text_after(path, LOG_CGROUP_ROOT), *task = text_after(path, "/proc/");
	if (task)
		return player_refuse(player, "%s %.*s was not captured",
				     text_ends_with(task, "/task") ? "process" : "thread", (int)strcspn(task, "/"),
				     task);
	if (cgroup)
		return player_refuse(player, "the cgroups below %s were not captured: a pattern needs them",
				     *cgroup ? cgroup : "/");
	return player_refuse(player, "the list of all processes was not captured");
}

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	struct player *player = player_of(backend);
	const struct answer *answer = answers_find(&player->answers, "file", path);
	if (!answer)
		return path_is_live(path) ? refuse_path(player, path) : files_call(player->twin, read_file, path, out);
	if (!answer->cause)
		buffer_printf(out, "%s\n", answer->text);
	return -answer->cause;
}

static int list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	struct player *player = player_of(backend);
	const struct answer *answer = answers_find(&player->answers, "folder", path);
	*out = (folder_listing){ 0 };
	if (!answer)
		return path_is_live(path) ? refuse_path(player, path)
					  : files_call(player->twin, list_folder, path, pool, out);
	for (char *names = pool_strdup(pool, answer->text); names;) {
		char *name = strsep(&names, "\n"), *slash = strchr(name, '/');
		if (slash)
			*slash = '\0';
		if (*name)
			vec_add(pool, out,
				(struct folder_entry){ name, slash != NULL,
						       slash ? strtoull(slash + 1, NULL, 10) : 0 });
	}
	vec_sort(out, text_compare);
	return -answer->cause;
}

/* A replay that wakes less often passes over the deadlines that are not its own. */
static bool concerns_replay(const struct player *player, uint64_t deadline_ns)
{
	const struct step *step = &player->step;
	switch (step->wakeup.cause) {
	case WAKE_DEADLINE:
		return step->deadline_ns >= deadline_ns ||
		       (step->has_round && step->times.n && step->times.at[0] >= deadline_ns);
	case WAKE_SIGNAL:
		return player->has_workload || step->is_done;
	default:
		return true;
	}
}

static int wait_for(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct player *player = player_of(backend);
	struct step *step = &player->step;
	/* One captured step may serve two deadlines of the replay's. */
	bool is_due = step->wakeup.cause == WAKE_DEADLINE && deadline_ns > player->woke_for_ns &&
		      deadline_ns <= step->deadline_ns && deadline_ns <= player->clock_ns;
	player->woke_for_ns = deadline_ns;
	while (!is_due && !player->has_refused) {
		if (step->ending != ENDS_WAITING || (step->is_done && !player->is_done) || player->stopped_early) {
			step->times_taken = step->times.n;
			*out = (struct wakeup){ .cause = WAKE_REPLAY_ENDED };
			return 0;
		}
		is_due = player_load_step(player) && concerns_replay(player, deadline_ns);
	}
	*out = step->wakeup;
	return player->has_refused ? -ECANCELED : 0;
}

static bool begin_run(struct player *player)
{
	const struct capture_log *log = player->reader.log;
	while (!player->has_refused && player->step.ending == ENDS_WAITING)
		player_load_step(player);
	if (player->has_refused)
		return false;
	if (player->step.ending == ENDS_LOG) {
		notes_add(player->notes, "the capture holds only %zu run%s", log->n_runs, log->n_runs == 1 ? "" : "s");
		return false;
	}
	player_begin_run(player);
	player->is_done = player->has_workload = player->stopped_early = false;
	player->held = 0;
	return player_load_step(player);
}

static bool mark(struct backend *backend, enum run_mark which)
{
	struct player *player = player_of(backend);
	if (which == MARK_RUN)
		return begin_run(player);
	if (which == MARK_DONE) {
		player->is_done = true;
		return true;
	}
	player->round = player->step.number;
	/* A run that ends at the very time of a reading takes no other. */
	if (!player->step.has_round && !(player->step.is_done && player->round_ns == player->clock_ns))
		player_refuse(player, "the capture holds no reading at %.3f seconds, where this run needs one",
			      (double)player->clock_ns / NS_PER_SECOND);
	return true;
}

static int hold_workload(struct backend *backend, const char *const *argv UNUSED, pid_t *pid)
{
	struct player *player = player_of(backend);
	const struct answer *answer = answers_find(&player->answers, "hold", "workload");
	if (!answer || !text_to_int(answer->text, pid))
		*pid = UNHELD_PID;
	player->held = *pid;
	return answer ? -answer->cause : 0;
}

static int start_workload(struct backend *backend, const char *const *argv UNUSED, bool silent UNUSED)
{
	player_of(backend)->has_workload = true;
	return player_result(player_of(backend), "start", "workload");
}

/* How a workload would have ended that the captured run let go on is not known. */
static int signal_workload(struct backend *backend, int signal UNUSED)
{
	struct player *player = player_of(backend);
	player->stopped_early |= player->step.wakeup.cause == WAKE_DEADLINE && !player->step.is_done;
	return 0;
}

static int watch_task(struct backend *backend, pid_t id, bool whole_process UNUSED)
{
	char subject[sizeof "-2147483648"];
	snprintf(subject, sizeof subject, "%d", id);
	return player_result(player_of(backend), "watch", subject);
}

static int open_control(struct backend *backend, const struct control_channel *channel UNUSED)
{
	return answers_find(&player_of(backend)->answers, "control", "channel") != NULL;
}

static int identify_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out)
{
	return files_call(player_of(backend)->twin, identify_cpu, cpu, out);
}

static time_t date(struct backend *backend)
{
	return processes_call(player_of(backend)->twin, date);
}

static uint64_t raise_descriptor_limit(struct backend *backend)
{
	return processes_call(player_of(backend)->twin, raise_descriptor_limit);
}

/* What follows has had its effect in the captured run, and has none now. */

static int write_file(struct backend *backend UNUSED, const char *path UNUSED, const char *text UNUSED)
{
	return 0;
}

static int watch_folder(struct backend *backend UNUSED, const char *path UNUSED)
{
	return 0;
}

static int run_hook(struct backend *backend UNUSED, const char *command UNUSED, bool silent UNUSED,
		    struct workload_end *out)
{
	*out = (struct workload_end){ 0 };
	return 0;
}

static const struct file_ops file_ops = {
	.read_file = read_file,
	.write_file = write_file,
	.list_folder = list_folder,
	.watch_folder = watch_folder,
	.folders_changed = backend_say_yes,
	.watch_cgroup = watch_folder,
	.identify_cpu = identify_cpu,
};

static const struct process_ops process_ops = {
	.raise_descriptor_limit = raise_descriptor_limit,
	.date = date,
	.catch_signals = backend_succeed,
	.watch_task = watch_task,
	.watch_cpus = backend_succeed,
	.open_control = open_control,
	.reply = backend_drop_reply,
	.wait = wait_for,
	.may_interrupt = backend_say_yes,
	.hold_workload = hold_workload,
	.start_workload = start_workload,
	.signal_workload = signal_workload,
	.run_hook = run_hook,
	.sync_files = backend_skip,
	.mark = mark,
};

struct backend *player_new(struct pool *pool, const struct capture_log *log, struct backend *twin,
			   struct player_guide *guide, struct notes *notes, struct error *err)
{
	if (!log->n_runs) {
		error_set(err, 0, "the capture %s was cut short before its first reading", log->path);
		error_hint(err, "with -I, a run that is killed leaves every interval up to then");
		return NULL;
	}
	if (log->cut_short)
		notes_add(notes, "the capture %s was cut short: the replay ends at its last whole reading", log->path);
	struct player *player = pool_one(pool, struct player);
	*player = (struct player){
		.backend = { &file_ops, &player_counter_ops, &process_ops },
		.pool = pool,
		.twin = twin,
		.guide = guide,
		.notes = notes,
		.key.pool = pool,
		.reader = log_reader_new(pool, log),
		.answers = { .index.pool = pool, .key.pool = pool },
		.free_handle = NO_HANDLE,
	};
	player_begin_run(player);
	if (player_load_step(player))
		return &player->backend;
	*err = player->refusal;
	return NULL;
}

const given_lines *player_given(struct backend *backend)
{
	return &player_of(backend)->given;
}

const struct error *player_refusal(struct backend *backend)
{
	return player_of(backend)->has_refused ? &player_of(backend)->refusal : NULL;
}
