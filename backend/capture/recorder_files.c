/* Answers that are looked up by name: files, folders, times, and calls that seldom fail. Each is logged when it differs
 * from what a replay would know by then. */
#include "backend/capture/recording.h"

#include <inttypes.h>
#include <stdio.h>

static void put_answer(struct recorder *recorder, const char *call, const char *subject, const struct answer *answer)
{
	struct buffer *lines = &recorder->lines;
	buffer_printf(lines, " %s", call);
	log_put_word(lines, subject);
	log_put_result(lines, answer->cause);
	if (*answer->text)
		log_put_word(lines, answer->text);
	buffer_put_char(lines, '\n');
}

/* A replay has one answer for a whole step: the first. */
void record_answer(struct recorder *recorder, const char *call, const char *subject, int rc, const char *text)
{
	struct answer *answer = answers_get(&recorder->answers, call, subject);
	int cause = rc < 0 ? -rc : 0;
	bool is_known = answer->text && answer->cause == cause && text_equal(answer->text, text);
	if (answer->step != recorder->step && !is_known) {
		answer_set(&recorder->answers, answer, cause, text);
		put_answer(recorder, call, subject, answer);
	}
	answer->step = recorder->step;
}

int record_result(struct recorder *recorder, const char *call, const char *subject, int rc)
{
	if (rc < 0 || answers_find(&recorder->answers, call, subject))
		record_answer(recorder, call, subject, rc, "");
	return rc;
}

static bool asks_twin(struct recorder *recorder, const char *call, const char *path)
{
	return !path_is_live(path) && !answers_find(&recorder->answers, call, path);
}

static void assume(struct recorder *recorder, const char *call, const char *path, int rc, const char *text)
{
	answer_set(&recorder->answers, answers_get(&recorder->answers, call, path), rc < 0 ? -rc : 0, text);
}

/* Other mounts tell of users and hosts, and nothing reads them. */
static const char *needed_mounts(struct pool *pool, const char *mounts)
{
	struct buffer kept = { .pool = pool };
	string_vec lines = text_split(pool, mounts, '\n');
	buffer_put(&kept, "cgroup2 " LOG_CGROUP_ROOT " cgroup2 rw");
	vec_each (line, &lines) {
		string_vec fields = text_split(pool, *line, ' ');
		if (fields.n > 2 && text_equal(fields.at[2], "tracefs"))
			buffer_printf(&kept, "\ntracefs %s tracefs rw", fields.at[1]);
	}
	return buffer_text(&kept);
}

/* What the log keeps of a file: no more than a replay needs, and not its last newline. */
static const char *kept_text(struct recorder *recorder, struct pool *pool, const char *path, const char *bytes,
			     size_t length)
{
	char *text = pool_strndup(pool, bytes, length);
	if (text_ends_with(text, "\n"))
		text[strlen(text) - 1] = '\0';
	if (text_equal(path, "/proc/mounts"))
		return needed_mounts(pool, text);
	if (text_equal(path, "/proc/loadavg"))
		return strrchr(text, ' ') ?: "";
	if (path_is_live(path))
		return text_ends_with(path, "/comm") ? recorder->client->thread_name(recorder->client, text) : "";
	bool is_hardware = text_after(path, "/sys/") && !text_after(path, "/sys/firmware/");
	bool is_setting =
		text_after(path, "/proc/sys/kernel/perf_") || text_equal(path, "/proc/sys/kernel/nmi_watchdog");
	return is_hardware || is_setting ? text : "";
}

int record_read_file(struct backend *backend, const char *path, struct buffer *out)
{
	struct recorder *recorder = recorder_of(backend);
	struct buffer *copy = &recorder->copy;
	size_t start = out->length;
	int rc = files_call(recorder->inner, read_file, path, out);
	SCRATCH_POOL(scratch, recorder->pool);
	if (asks_twin(recorder, "file", path)) {
		buffer_clear(copy);
		int twins = files_call(recorder->twin, read_file, path, copy);
		assume(recorder, "file", path, twins,
		       twins < 0 ? "" : kept_text(recorder, scratch, path, buffer_text(copy), copy->length));
	}
	record_answer(recorder, "file", path, rc,
		      rc < 0 ? "" : kept_text(recorder, scratch, path, buffer_text(out) + start, out->length - start));
	return rc;
}

void record_thread(struct recorder *recorder, pid_t tid)
{
	char path[sizeof "/proc/-2147483648/comm"];
	snprintf(path, sizeof path, "/proc/%d/comm", tid);
	if (tid > 0 && tid != recorder->held && !answers_find(&recorder->answers, "file", path))
		record_read_file(&recorder->backend, path, new_word(recorder));
}

/* One name a line, and a slash after a folder's. In a cgroup only the folders matter, with their serials. */
static const char *kept_listing(struct recorder *recorder, struct pool *pool, const char *path, bool is_cgroup,
				const folder_listing *entries)
{
	struct recorder_client *client = recorder->client;
	struct buffer text = { .pool = pool };
	vec_each (entry, entries) {
		const char *name = entry->name;
		if (is_cgroup ? !entry->is_folder : text_equal(name, "uevent"))
			continue;
		if (is_cgroup)
			name = basename(client->cgroup_at(client, pool, pool_printf(pool, "%s/%s", path, name)));
		buffer_printf(&text, "%s%s%s", text.length ? "\n" : "", name, entry->is_folder ? "/" : "");
		if (is_cgroup && entry->serial)
			buffer_printf(&text, "%" PRIu64, entry->serial);
	}
	return buffer_text(&text);
}

static void note_process(struct recorder *recorder, const char *path, const folder_listing *entries)
{
	if (!text_after(path, "/proc/") || !text_ends_with(path, "/task"))
		return;
	size_t pid = strtoul(path + strlen("/proc/"), NULL, 10);
	pid_t tid;
	vec_each (entry, entries)
		if (text_to_int(entry->name, &tid))
			map_intern(&recorder->processes, &tid, sizeof tid, pid);
}

int record_list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = files_call(recorder->inner, list_folder, path, pool, out);
	SCRATCH_POOL(scratch, recorder->pool);
	if (rc >= 0)
		note_process(recorder, path, out);
	const char *cgroup = recorder->client->cgroup_at(recorder->client, scratch, path);
	const char *logged = cgroup ? pool_printf(scratch, LOG_CGROUP_ROOT "%s", cgroup) : path;
	if (asks_twin(recorder, "folder", logged)) {
		folder_listing copy = { 0 };
		int twins = files_call(recorder->twin, list_folder, path, scratch, &copy);
		assume(recorder, "folder", path, twins, kept_listing(recorder, scratch, path, false, &copy));
	}
	record_answer(recorder, "folder", logged, rc, rc < 0 ? "" : kept_listing(recorder, scratch, path, cgroup, out));
	return rc;
}

/* Always logged, since a replay must know that they are of this step. They are taken once a step, as it will. */
static int take_times(struct recorder *recorder, struct time_owner owner, struct cpu_times *out)
{
	if (owner.kind == TIMES_OF_THREAD)
		record_thread(recorder, owner.tid);
	name_time_owner(new_word(recorder), owner);
	struct answer *answer = answers_get(&recorder->answers, "times", buffer_text(&recorder->word));
	if (answer->step != recorder->step) {
		char text[sizeof "18446744073709551615 18446744073709551615"] = "";
		int rc = counters_call(recorder->inner, read_times, owner, out);
		if (rc == 0)
			snprintf(text, sizeof text, "%" PRIu64 " %" PRIu64, out->user_ns, out->system_ns);
		answer_set(&recorder->answers, answer, -rc, text);
		answer->step = recorder->step;
		put_answer(recorder, "times", buffer_text(&recorder->word), answer);
	}
	return answer_times(answer, out);
}

static void take_times_of_threads(struct recorder *recorder, pid_t pid)
{
	char path[sizeof "/proc/-2147483648/task"];
	snprintf(path, sizeof path, "/proc/%d/task", pid);
	const struct answer *listing = answers_find(&recorder->answers, "folder", path);
	struct cpu_times unused;
	for (const char *name = listing ? listing->text : NULL; name && *name; name = strchr(name + 1, '\n'))
		take_times(recorder, (struct time_owner){ TIMES_OF_THREAD, (pid_t)strtol(name, NULL, 10), ANY_CPU },
			   &unused);
}

/* A process's times are not the sum of its threads', and a replay may ask for either. */
int record_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out)
{
	struct recorder *recorder = recorder_of(backend);
	struct cpu_times unused;
	int rc = take_times(recorder, owner, out);
	size_t pid = map_find(&recorder->processes, &owner.tid, sizeof owner.tid);
	if (owner.kind == TIMES_OF_PROCESS)
		take_times_of_threads(recorder, owner.tid);
	else if (owner.kind == TIMES_OF_THREAD && pid != MAP_ABSENT)
		take_times(recorder, (struct time_owner){ TIMES_OF_PROCESS, (pid_t)pid, ANY_CPU }, &unused);
	return rc;
}
