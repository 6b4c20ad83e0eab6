/* Counters: what was opened, and each reading as its difference from the one before. Also the clock. */
#include "backend/capture/recording.h"

#include <inttypes.h>

static struct recorded_handle *entry_of(struct recorder *recorder, struct handle handle)
{
	while (recorder->handles.n <= (size_t)handle.fd)
		vec_add(recorder->pool, &recorder->handles, (struct recorded_handle){ 0 });
	return &recorder->handles.at[handle.fd];
}

static int record_open_cgroup(struct backend *backend, const char *path, struct handle *out)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = counters_call(recorder->inner, open_cgroup, path, out);
	SCRATCH_POOL(scratch, recorder->pool);
	const char *cgroup = recorder->client->cgroup_at(recorder->client, scratch, path) ?: path;
	record_result(recorder, "cgroup", cgroup, rc);
	if (rc >= 0)
		*entry_of(recorder, *out) = (struct recorded_handle){ .cgroup = pool_strdup(recorder->pool, cgroup) };
	return rc;
}

static void put_request(struct recorder *recorder, const struct counter_request *request)
{
	const char *cgroup = handle_is_open(request->cgroup) ? entry_of(recorder, request->cgroup)->cgroup : NULL;
	name_event(new_word(recorder), &request->attr);
	log_put_word(&recorder->lines, buffer_text(&recorder->word));
	name_target(new_word(recorder), request->tid, recorder->held, request->cpu, cgroup);
	log_put_word(&recorder->lines, buffer_text(&recorder->word));
}

static int record_open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct recorder *recorder = recorder_of(backend);
	struct buffer *lines = &recorder->lines;
	record_thread(recorder, request->tid);
	int rc = counters_call(recorder->inner, open_counter, request, out);
	struct handle last = NO_HANDLE;
	size_t n_before = 0;
	for (struct handle at = request->leader; handle_is_open(at); at = entry_of(recorder, at)->next_member) {
		last = at;
		n_before++;
	}
	if (rc < 0) {
		buffer_put(lines, " refused");
		put_request(recorder, request);
		log_put_result(lines, -rc);
		buffer_printf(lines, " %zu\n", n_before);
		return rc;
	}
	*entry_of(recorder, *out) = (struct recorded_handle){
		.id = ++recorder->n_opened,
		.reads_group = request->attr.base.read_format & PERF_FORMAT_GROUP,
		.leader = request->leader,
		.next_member = NO_HANDLE,
		.last.clock_ns = recorder->clock_ns,
	};
	buffer_printf(lines, " open %zu", recorder->n_opened);
	put_request(recorder, request);
	if (n_before) {
		entry_of(recorder, last)->next_member = *out;
		buffer_printf(lines, " %zu", entry_of(recorder, request->leader)->id);
	}
	buffer_put_char(lines, '\n');
	return rc;
}

static int record_switch(struct recorder *recorder, const char *call, struct handle counter, int rc)
{
	buffer_printf(new_word(recorder), "%zu", entry_of(recorder, counter)->id);
	return record_result(recorder, call, buffer_text(&recorder->word), rc);
}

static int record_enable(struct backend *backend, struct handle counter)
{
	struct recorder *recorder = recorder_of(backend);
	return record_switch(recorder, "enable", counter, counters_call(recorder->inner, enable, counter));
}

static int record_disable(struct backend *backend, struct handle counter)
{
	struct recorder *recorder = recorder_of(backend);
	return record_switch(recorder, "disable", counter, counters_call(recorder->inner, disable, counter));
}

static int record_set_filter(struct backend *backend, struct handle counter, const char *filter)
{
	struct recorder *recorder = recorder_of(backend);
	int rc = counters_call(recorder->inner, set_filter, counter, filter);
	buffer_printf(&recorder->lines, " filter %zu", entry_of(recorder, counter)->id);
	log_put_word(&recorder->lines, filter);
	log_put_result(&recorder->lines, -rc);
	buffer_put_char(&recorder->lines, '\n');
	return rc;
}

/* Neighbours with the same times share a line. */
struct reading_line {
	size_t next_id; /* 0 while there is no line */
	int64_t surplus_ns, missed_ns;
};

static void end_line(struct buffer *lines, const struct reading_line *line)
{
	if (!line->next_id)
		return;
	if (line->surplus_ns || line->missed_ns)
		buffer_printf(lines, " %" PRId64, line->surplus_ns);
	if (line->missed_ns)
		buffer_printf(lines, " %" PRId64, line->missed_ns);
	buffer_put_char(lines, '\n');
}

static void put_reading(struct recorder *recorder, struct recorded_handle *counter, struct logged_reading now,
			struct reading_line *line)
{
	struct buffer *lines = &recorder->lines;
	uint64_t counted = now.value - counter->last.value, enabled_ns = now.enabled_ns - counter->last.enabled_ns;
	struct reading_line own = { counter->id + 1, (int64_t)(enabled_ns - (now.clock_ns - counter->last.clock_ns)),
				    (int64_t)(enabled_ns - (now.running_ns - counter->last.running_ns)) };
	if (line->next_id == counter->id && line->surplus_ns == own.surplus_ns && line->missed_ns == own.missed_ns) {
		buffer_put_char(lines, ',');
	} else {
		end_line(lines, line);
		buffer_printf(lines, " %zu ", counter->id);
	}
	/* A clock counts nearly its enabled time. */
	uint64_t distance = counted > enabled_ns ? counted - enabled_ns : enabled_ns - counted;
	if (distance < counted / 1000)
		buffer_printf(lines, "~%" PRId64, (int64_t)(counted - enabled_ns));
	else
		buffer_printf(lines, "%" PRId64, (int64_t)counted);
	*line = own;
	counter->last = now;
	counter->lost = 0;
}

/* A read may be tried thousands of times. */
static void put_loss(struct recorder *recorder, struct recorded_handle *counter, int cause)
{
	if (counter->lost == cause && counter->lost_in_step == recorder->step)
		return;
	counter->lost = cause;
	counter->lost_in_step = recorder->step;
	buffer_printf(&recorder->lines, " lost %zu", counter->id);
	log_put_result(&recorder->lines, cause);
	buffer_put_char(&recorder->lines, '\n');
}

static ssize_t record_read_counter(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	enum { ENABLED = 1, RUNNING, N_HEAD };
	struct recorder *recorder = recorder_of(backend);
	ssize_t got = counters_call(recorder->inner, read_counter, counter, bytes, size);
	const uint64_t *words = bytes;
	bool is_group = entry_of(recorder, counter)->reads_group;
	size_t n_words = got > 0 ? (size_t)got / sizeof *words : 0;
	bool is_whole = is_group ? n_words > N_HEAD && words[0] == n_words - N_HEAD : n_words == N_HEAD;
	struct reading_line line = { 0 };
	for (size_t i = 0; handle_is_open(counter) && (!i || (is_group && (!is_whole || i < words[0]))); i++) {
		struct recorded_handle *entry = entry_of(recorder, counter);
		if (is_whole)
			put_reading(recorder, entry,
				    (struct logged_reading){ words[is_group ? N_HEAD + i : 0], words[ENABLED],
							     words[RUNNING], recorder->clock_ns },
				    &line);
		else
			put_loss(recorder, entry, got < 0 ? (int)-got : got ? LOG_READ_SHORT : LOG_READ_EMPTY);
		counter = entry->next_member;
	}
	end_line(&recorder->lines, &line);
	return got;
}

static void record_close(struct backend *backend, struct handle handle)
{
	struct recorder *recorder = recorder_of(backend);
	struct recorded_handle *entry = entry_of(recorder, handle);
	counters_call(recorder->inner, close, handle);
	if (entry->cgroup) {
		pool_release(entry->cgroup);
		entry->cgroup = NULL;
		return;
	}
	for (struct handle at = entry->leader; handle_is_open(at); at = entry_of(recorder, at)->next_member)
		if (entry_of(recorder, at)->next_member.fd == handle.fd)
			entry_of(recorder, at)->next_member = entry->next_member;
	if (!recorder->is_done)
		buffer_printf(&recorder->lines, " close %zu\n", entry->id);
}

static uint64_t now_ns(struct backend *backend)
{
	struct recorder *recorder = recorder_of(backend);
	uint64_t now = counters_call(recorder->inner, now_ns);
	bool may_be_tick = recorder->woke_at_deadline && recorder->lines.length == strlen(" woke deadline\n");
	buffer_printf(&recorder->lines, " now %" PRIu64 "\n", now - recorder->origin_ns - recorder->clock_ns);
	recorder->clock_ns = now - recorder->origin_ns;
	recorder->tick_length = may_be_tick ? recorder->lines.length : 0;
	recorder->woke_at_deadline = false;
	return now;
}

const struct counter_ops recorder_counter_ops = {
	.open_cgroup = record_open_cgroup,
	.open_counter = record_open_counter,
	.enable = record_enable,
	.disable = record_disable,
	.set_filter = record_set_filter,
	.read_counter = record_read_counter,
	.close = record_close,
	.read_times = record_read_times,
	.now_ns = now_ns,
};
