/* spy.h: a session on a fake kernel that records what it is asked, and can refuse a call. It lives in test_pool(). */
#pragma once

#include "backend/fake/fake.h"
#include "engine/event/parse.h"
#include "engine/session/session.h"
#include "support/fake.h"

#include <errno.h>
#include <inttypes.h>

#define CORE_PMU "pmus: {cpu: {type: 4, format: {event: 'config:0-7'}}}\n"
#define IDS(...) .ids = { .at = (pid_t[]){ __VA_ARGS__ }, .n = sizeof((pid_t[]){ __VA_ARGS__ }) / sizeof(pid_t) }

struct opened {
	struct counter_request request;
	struct handle handle; /* NO_HANDLE once it is closed */
};

struct spy {
	struct file_ops files;
	struct counter_ops counters;
	struct backend fake; /* its own tables */
	struct backend *backend;
	struct notes notes;
	struct event_list events;
	struct session *session;
	struct error err;

	VEC(struct opened) opened;
	size_t n_opens, n_reads; /* of counters, whether or not they succeeded */
	string_vec paths;        /* of the files and folders that were asked for */

	size_t refused_open;      /* this open, counting from 1, gives EMFILE */
	uint64_t open_ends_at_ns; /* the clock moves on to this time during an open */
	const char *bad_path;     /* reading or listing it gives `bad_errno` */
	int bad_errno;
};

static inline struct spy *spy_of(const struct backend *backend)
{
	return (struct spy *)backend->files;
}

static inline int spy_on_path(struct spy *spy, const char *path)
{
	vec_add(test_pool(), &spy->paths, pool_strdup(test_pool(), path));
	return text_same(path, spy->bad_path) ? -spy->bad_errno : 0;
}

static inline int spy_read_file(struct backend *backend, const char *path, struct buffer *out)
{
	return spy_on_path(spy_of(backend), path) ?: spy_of(backend)->fake.files->read_file(backend, path, out);
}

static inline int spy_list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	return spy_on_path(spy_of(backend), path) ?: spy_of(backend)->fake.files->list_folder(backend, path, pool, out);
}

static inline int spy_open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct spy *spy = spy_of(backend);
	fake_advance(backend, spy->open_ends_at_ns);
	int rc =
		++spy->n_opens == spy->refused_open ? -EMFILE : spy->fake.counters->open_counter(backend, request, out);
	if (rc == 0)
		vec_add(test_pool(), &spy->opened, (struct opened){ *request, *out });
	return rc;
}

static inline ssize_t spy_read_counter(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	spy_of(backend)->n_reads++;
	return spy_of(backend)->fake.counters->read_counter(backend, counter, bytes, size);
}

static inline void spy_close(struct backend *backend, struct handle handle)
{
	vec_each (opened, &spy_of(backend)->opened)
		if (opened->handle.fd == handle.fd)
			opened->handle = NO_HANDLE;
	spy_of(backend)->fake.counters->close(backend, handle);
}

/* The session is not yet open. */
static inline struct spy *spy_new(const char *fixture_yaml, const char *events, struct session_config config)
{
	struct pool *pool = test_pool();
	struct backend *backend = test_fake(fixture_yaml);
	struct spy *spy = pool_one(pool, struct spy);
	*spy = (struct spy){ *backend->files, *backend->counters, *backend,
			     backend,         .notes.pool = pool, .events.pool = pool };
	spy->files.read_file = spy_read_file;
	spy->files.list_folder = spy_list_folder;
	spy->counters.open_counter = spy_open_counter;
	spy->counters.read_counter = spy_read_counter;
	spy->counters.close = spy_close;
	backend->files = &spy->files;
	backend->counters = &spy->counters;

	struct event_context context = { machine_new(pool, backend, &spy->notes) };
	context.machine->counts_cpus = config.target.kind == TARGET_CPUS;
	assert_ok(events_parse(&context, events, &spy->events, &spy->err), &spy->err);
	spy->session = session_new(pool, context.machine, &spy->events, &config);
	return spy;
}

static inline void spy_open(struct spy *spy)
{
	assert_ok(session_open(spy->session, OWN_TASK, &spy->err), &spy->err);
}

static inline void spy_enable(struct spy *spy, bool on)
{
	uint64_t now_ns;
	assert_ok(session_enable(spy->session, NULL, on, &now_ns, &spy->err), &spy->err);
}

/* A session that counts from time 0. */
static inline struct spy *spy_start(const char *fixture_yaml, const char *events, struct session_config config)
{
	struct spy *spy = spy_new(fixture_yaml, events, config);
	spy_open(spy);
	spy_enable(spy, true);
	return spy;
}

/* Moves the clock on, and returns the time in nanoseconds. */
static inline uint64_t spy_advance(struct spy *spy, uint64_t ms)
{
	fake_advance(spy->backend, ms * NS_PER_MS);
	return ms * NS_PER_MS;
}

static inline void spy_rescan(struct spy *spy, uint64_t ms)
{
	assert_ok(session_rescan_targets(spy->session, spy_advance(spy, ms), &spy->err), &spy->err);
}

static inline const struct counter_state *spy_read(struct spy *spy, uint64_t ms)
{
	session_read(spy->session, spy_advance(spy, ms));
	return session_snapshot(spy->session)->states.at;
}

static inline size_t spy_times_asked(const struct spy *spy, const char *path)
{
	size_t n = 0;
	vec_each (asked, &spy->paths)
		n += text_equal(*asked, path);
	return n;
}

static inline void spy_put_target(struct buffer *out, const struct target *target)
{
	if (target->kind == CGROUP_TARGET)
		buffer_put(out, target->name);
	else
		buffer_printf(out, "%d", target->tid);
}

/* The threads or cgroups of the set: "100 101(gone) 102(left out)". */
static inline const char *spy_targets(const struct spy *spy)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (target, &session_set(spy->session)->targets) {
		buffer_put(&out, out.length ? " " : "");
		spy_put_target(&out, *target);
		buffer_put(&out, (*target)->gone ? "(gone)" : (*target)->left_out ? "(left out)" : "");
	}
	return buffer_text(&out);
}

/* Reads at that time. Each counter is its target, "+" if it also counts descendants, "@CPU", "=value", and a word for
 * anything amiss: "web@0=1000 web@1=500(closed)". */
static inline const char *spy_counts(struct spy *spy, uint64_t ms)
{
	const struct counter_state *state = spy_read(spy, ms);
	struct buffer out = { .pool = test_pool() };
	vec_each (counter, &session_set(spy->session)->counters) {
		buffer_put(&out, out.length ? " " : "");
		if (counter->target)
			spy_put_target(&out, counter->target);
		buffer_put(&out, counter->whole_family ? "+" : "");
		if (!cpu_is_any(counter->cpu))
			buffer_printf(&out, "@%d", counter->cpu.number);
		buffer_printf(&out, "=%" PRIu64 "%s%s%s%s", state->reading.value,
			      state->status == COUNTER_CLOSED ? "(closed)" : "",
			      state->status == COUNTER_FAILED ? "(failed)" : "", state->unknown ? "(unknown)" : "",
			      state->losses ? "(partial)" : "");
		state++;
	}
	return buffer_text(&out);
}

/* The `dummy` events that are open. Each is its thread, "+" if it is inherited, and "@CPU": "100 100+@2". */
static inline const char *spy_dummies(const struct spy *spy)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (opened, &spy->opened) {
		const struct counter_request *request = &opened->request;
		const struct perf_event_attr *attr = &request->attr.base;
		if (!handle_is_open(opened->handle) || attr->type != PERF_TYPE_SOFTWARE ||
		    attr->config != PERF_COUNT_SW_DUMMY)
			continue;
		buffer_printf(&out, "%s%d%s", out.length ? " " : "", request->tid, attr->inherit ? "+" : "");
		if (!cpu_is_any(request->cpu))
			buffer_printf(&out, "@%d", request->cpu.number);
	}
	return buffer_text(&out);
}

static inline const char *spy_notes(const struct spy *spy)
{
	return test_notes(&spy->notes);
}
