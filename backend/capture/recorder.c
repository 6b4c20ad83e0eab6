/* The recorder's steps: the waits and the workload. */
#include "backend/capture/recording.h"

#include <inttypes.h>

static void end_step(struct recorder *recorder)
{
	recorder->client->write(recorder->client, recorder->lines.data, recorder->lines.length);
	buffer_clear(&recorder->lines);
	recorder->step++;
	recorder->tick_length = 0;
}

static void put_deadline(struct recorder *recorder, uint64_t deadline_ns)
{
	if (deadline_ns == NO_DEADLINE) {
		buffer_put(&recorder->lines, " wait forever\n");
		return;
	}
	uint64_t period_ns = deadline_ns - recorder->origin_ns - recorder->deadline_ns;
	if (period_ns == recorder->period_ns)
		buffer_put(&recorder->lines, " wait\n");
	else
		buffer_printf(&recorder->lines, " wait %" PRId64 "\n", (int64_t)period_ns);
	recorder->period_ns = period_ns;
	recorder->deadline_ns += period_ns;
}

static void put_control(struct recorder *recorder, const struct wakeup *wakeup)
{
	/* A NUL ends a command as a newline does, and a word cannot hold it. */
	struct buffer *text = new_word(recorder);
	for (size_t i = 0; i < wakeup->control_length; i++)
		buffer_put_char(text, (char)(wakeup->control[i] ?: '\n'));
	log_put_word(&recorder->lines, buffer_text(text));
}

static void put_cgroup_change(struct recorder *recorder, const char *path)
{
	SCRATCH_POOL(scratch, recorder->pool);
	log_put_word(&recorder->lines, recorder->client->cgroup_at(recorder->client, scratch, path) ?: path);
}

static void put_wakeup(struct recorder *recorder, const struct wakeup *wakeup)
{
	struct buffer *lines = &recorder->lines;
	const struct workload_end *end = &wakeup->workload;
	buffer_printf(lines, " woke %s", wakeup_words[wakeup->cause]);
	if (wakeup->cause == WAKE_WORKLOAD_ENDED)
		buffer_printf(lines, " %d %d %" PRIu64 " %" PRIu64 " %" PRIu64, end->exit_code, end->signal,
			      end->times.user_ns, end->times.system_ns, end->peak_memory_bytes);
	else if (wakeup->cause == WAKE_SIGNAL)
		buffer_printf(lines, " %d %d", wakeup->signal, wakeup->signal_reached_workload);
	else if (wakeup->cause == WAKE_CONTROL)
		put_control(recorder, wakeup);
	else if (wakeup->cause == WAKE_CPU_CHANGED)
		buffer_printf(lines, " %d", wakeup->cpu.number);
	else if (wakeup->cause == WAKE_CGROUP_CHANGED)
		put_cgroup_change(recorder, wakeup->cgroup);
	buffer_put_char(lines, '\n');
}

/* With few counters, the words around the readings would be half of the log. So a step that is a tick, readings from
 * counter 1 on and a plain wait becomes one line. */
static void shorten_step(struct recorder *recorder)
{
	enum { LONGEST_STEP = 160 };
	const char *rest = text_after(buffer_text(&recorder->lines), " tick ");
	if (!rest || recorder->lines.length > LONGEST_STEP)
		return;
	struct buffer *line = new_word(recorder);
	size_t length = strcspn(rest, "\n");
	buffer_printf(line, " %c%.*s", SHORT_STEP, (int)length, rest);
	rest += length + 1;
	for (size_t id = 1; id == 1 || !text_equal(rest, " wait\n"); id++) {
		char *readings;
		if (strtoul(rest, &readings, 10) != id)
			return;
		buffer_put_char(line, id == 1 ? ' ' : ';');
		rest = readings + 1;
		for (length = 0; rest[length] != '\n'; length++)
			id += rest[length] == ',';
		buffer_add(line, rest, length);
		rest += length + 1;
	}
	buffer_clear(&recorder->lines);
	buffer_printf(&recorder->lines, "%s\n", buffer_text(line));
}

static int wait_for(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct recorder *recorder = recorder_of(backend);
	if (recorder->cpus_changed)
		recorder->client->cpus_changed(recorder->client);
	put_deadline(recorder, deadline_ns);
	shorten_step(recorder);
	recorder->client->has_waited = true;
	end_step(recorder);
	int rc = processes_call(recorder->inner, wait, deadline_ns, out);
	if (rc == 0)
		put_wakeup(recorder, out);
	recorder->woke_at_deadline = rc == 0 && out->cause == WAKE_DEADLINE;
	recorder->cpus_changed = rc == 0 && out->cause == WAKE_CPU_CHANGED;
	return rc;
}

static bool mark(struct backend *backend, enum run_mark which)
{
	struct recorder *recorder = recorder_of(backend);
	struct buffer *lines = &recorder->lines;
	if (!backend_mark(recorder->inner, which))
		return false;
	if (which == MARK_RUN) {
		buffer_put(lines, " run\n");
		end_step(recorder);
		recorder->is_done = false;
		recorder->n_opened = 0;
		recorder->held = 0;
	} else if (which == MARK_DONE) {
		buffer_put(lines, " done\n");
		recorder->is_done = true;
		recorder->client->has_whole_run = true;
	} else if (lines->length && recorder->tick_length == lines->length) {
		buffer_clear(lines);
		buffer_printf(lines, " tick %" PRIu64 "\n", recorder->clock_ns - recorder->deadline_ns);
	} else {
		buffer_put(lines, " read\n");
	}
	return true;
}

static int hold_workload(struct backend *backend, const char *const *argv, pid_t *pid)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = processes_call(recorder->inner, hold_workload, argv, pid);
	recorder->held = rc < 0 ? 0 : *pid;
	buffer_printf(new_word(recorder), "%d", recorder->held);
	record_answer(recorder, "hold", "workload", rc, buffer_text(&recorder->word));
	return rc;
}

static int start_workload(struct backend *backend, const char *const *argv, bool silent)
{
	struct recorder *recorder = recorder_of(backend);
	return record_result(recorder, "start", "workload",
			     processes_call(recorder->inner, start_workload, argv, silent));
}

static int watch_task(struct backend *backend, pid_t id, bool whole_process)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = processes_call(recorder->inner, watch_task, id, whole_process);
	buffer_printf(new_word(recorder), "%d", id);
	return record_result(recorder, "watch", buffer_text(&recorder->word), rc);
}

static int open_control(struct backend *backend, const struct control_channel *channel)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = processes_call(recorder->inner, open_control, channel);
	if (rc > 0)
		record_answer(recorder, "control", "channel", 0, "");
	return rc;
}

static time_t date(struct backend *backend)
{
	return processes_call(recorder_of(backend)->twin, date);
}

/* What follows leaves nothing in the log. */

#define PASS_ON(type, table, operation, parameters, ...)                                    \
	static type operation parameters                                                    \
	{                                                                                   \
		return table##_call(recorder_of(backend)->inner, operation, ##__VA_ARGS__); \
	}

/* clang-format off */
PASS_ON(int, files, write_file, (struct backend *backend, const char *path, const char *text), path, text)
PASS_ON(int, files, watch_folder, (struct backend *backend, const char *path), path)
PASS_ON(int, files, watch_cgroup, (struct backend *backend, const char *path), path)
PASS_ON(bool, files, folders_changed, (struct backend *backend))
PASS_ON(int, files, identify_cpu, (struct backend *backend, struct cpu cpu, struct cpu_identity *out), cpu, out)
PASS_ON(uint64_t, processes, raise_descriptor_limit, (struct backend *backend))
PASS_ON(int, processes, catch_signals, (struct backend *backend))
PASS_ON(int, processes, watch_cpus, (struct backend *backend))
PASS_ON(int, processes, reply, (struct backend *backend, const void *bytes, size_t length), bytes, length)
PASS_ON(bool, processes, may_interrupt, (struct backend *backend))
PASS_ON(int, processes, signal_workload, (struct backend *backend, int signal), signal)
PASS_ON(int, processes, run_hook, (struct backend *backend, const char *command, bool silent, struct workload_end *out),
	command, silent, out)
PASS_ON(void, processes, sync_files, (struct backend *backend))
/* clang-format on */

static const struct file_ops file_ops = {
	.read_file = record_read_file,
	.write_file = write_file,
	.list_folder = record_list_folder,
	.watch_folder = watch_folder,
	.folders_changed = folders_changed,
	.watch_cgroup = watch_cgroup,
	.identify_cpu = identify_cpu,
};

static const struct process_ops process_ops = {
	.raise_descriptor_limit = raise_descriptor_limit,
	.date = date,
	.catch_signals = catch_signals,
	.watch_task = watch_task,
	.watch_cpus = watch_cpus,
	.open_control = open_control,
	.reply = reply,
	.wait = wait_for,
	.may_interrupt = may_interrupt,
	.hold_workload = hold_workload,
	.start_workload = start_workload,
	.signal_workload = signal_workload,
	.run_hook = run_hook,
	.sync_files = sync_files,
	.mark = mark,
};

struct backend *log_recorder_new(struct pool *pool, struct backend *inner, struct backend *twin,
				 struct recorder_client *client)
{
	struct recorder *recorder = pool_one(pool, struct recorder);
	*recorder = (struct recorder){
		.backend = { &file_ops, &recorder_counter_ops, &process_ops },
		.pool = pool,
		.inner = inner,
		.twin = twin,
		.client = client,
		.lines.pool = pool,
		.word.pool = pool,
		.copy.pool = pool,
		.processes.pool = pool,
		.step = 1,
		.origin_ns = counters_call(inner, now_ns),
		.answers = { .index.pool = pool, .key.pool = pool },
	};
	return &recorder->backend;
}

void log_recorder_give(struct backend *backend, const string_vec *words)
{
	struct buffer *lines = &recorder_of(backend)->lines;
	buffer_put(lines, " given");
	vec_each (word, words)
		log_put_word(lines, *word);
	buffer_put_char(lines, '\n');
}

void log_recorder_end(struct backend *backend)
{
	buffer_put(&recorder_of(backend)->lines, " end\n");
	end_step(recorder_of(backend));
}
