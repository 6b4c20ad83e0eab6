/* call_trace.h: runs a session on the fake kernel, and writes down each call on a counter.
 *
 * A counter is written as its event, then /TID for a thread, then @CPU. A call that fails is followed by its errno, and
 * one that is made several times in a row by their number: "open cs/100 in faults/100: EINVAL; read faults@1 x3". */
#pragma once

#include "backend/fake/fake.h"
#include "engine/event/parse.h"
#include "engine/session/session.h"
#include "support/fake.h"

struct trace_case {
	const char *name, *yaml, *events;
	/* With commas between: open, close, read, reopen, rescan, hotplug, enable [NAME], disable [NAME], at NS,
	 * and forget, which empties the trace. */
	const char *steps;
	const char *want;
	struct session_config config;
	pid_t task;          /* the process to attach to, or the command's */
	const char *cgroups; /* one for each event, with commas between */
	const char *filter;
	uint64_t open_ns; /* the time that each open takes */
};

struct tracer {
	struct counter_ops counters;
	const struct counter_ops *fake;
	const struct trace_case *row;
	bool shows_attributes;
	struct backend *backend;
	struct machine *machine;
	struct notes notes;
	struct event_list events;
	struct session *session;
	const char *labels[64]; /* by descriptor; NULL for a cgroup */
	string_vec calls;
};

static inline struct tracer *tracer_of(struct backend *backend)
{
	return CONTAINER_OF(backend->counters, struct tracer, counters);
}

static inline const char **label_of(struct tracer *tracer, struct handle handle)
{
	assert_in_range(handle.fd, 0, ARRAY_LENGTH(tracer->labels) - 1);
	return &tracer->labels[handle.fd];
}

static inline int trace_call(struct tracer *tracer, const char *verb, const char *label, int rc)
{
	const char *cause = rc < 0 ? text_concat(test_pool(), ": ", strerrorname_np(-rc)) : "";
	vec_add(test_pool(), &tracer->calls, pool_printf(test_pool(), "%s %s%s", verb, label, cause));
	return rc;
}

static inline const char *request_label(const struct counter_request *request)
{
	static const char *const software[] = { [PERF_COUNT_SW_PAGE_FAULTS] = "faults",
						[PERF_COUNT_SW_CONTEXT_SWITCHES] = "cs",
						[PERF_COUNT_SW_CPU_MIGRATIONS] = "migrations",
						[PERF_COUNT_SW_DUMMY] = "dummy" };
	const struct perf_event_attr *attr = &request->attr.base;
	struct buffer out = { .pool = test_pool() };
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < ARRAY_LENGTH(software) && software[attr->config])
		buffer_put(&out, software[attr->config]);
	else if (attr->type == PERF_TYPE_RAW)
		buffer_printf(&out, "r%llx", attr->config);
	else
		buffer_printf(&out, "%u:%llx", attr->type, attr->config);
	if (request->tid > 0)
		buffer_printf(&out, "/%d", request->tid);
	if (!cpu_is_any(request->cpu))
		buffer_printf(&out, "@%d", request->cpu.number);
	return buffer_text(&out);
}

/* -u, -k, -h and -G are the exclude bits. */
static inline void put_attributes(struct buffer *out, const struct counter_request *request)
{
	const struct perf_event_attr *attr = &request->attr.base;
	buffer_printf(out, "%s%s%s%s%s%s%s", attr->disabled ? " off" : "", attr->enable_on_exec ? " exec" : "",
		      attr->exclude_user ? " -u" : "", attr->exclude_kernel ? " -k" : "", attr->exclude_hv ? " -h" : "",
		      attr->exclude_guest ? " -G" : "", request->is_optional ? " optional" : "");
	if (attr->precise_ip)
		buffer_printf(out, " p%d", (int)attr->precise_ip);
	if (attr->config1)
		buffer_printf(out, " config1=%llx", attr->config1);
}

static inline int traced_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct tracer *tracer = tracer_of(backend);
	struct buffer text = { .pool = test_pool() };
	buffer_put(&text, request_label(request));
	if (request->attr.base.read_format & PERF_FORMAT_GROUP)
		buffer_put(&text, " as leader");
	if (handle_is_open(request->leader))
		buffer_printf(&text, " in %s", *label_of(tracer, request->leader));
	if (tracer->shows_attributes)
		put_attributes(&text, request);
	fake_advance(backend, counters_call(backend, now_ns) + tracer->row->open_ns);
	int rc = tracer->fake->open_counter(backend, request, out);
	if (rc == 0)
		*label_of(tracer, *out) = request_label(request);
	return trace_call(tracer, "open", buffer_text(&text), rc);
}

static inline int traced_enable(struct backend *backend, struct handle counter)
{
	struct tracer *tracer = tracer_of(backend);
	return trace_call(tracer, "enable", *label_of(tracer, counter), tracer->fake->enable(backend, counter));
}

static inline int traced_disable(struct backend *backend, struct handle counter)
{
	struct tracer *tracer = tracer_of(backend);
	return trace_call(tracer, "disable", *label_of(tracer, counter), tracer->fake->disable(backend, counter));
}

static inline int traced_filter(struct backend *backend, struct handle counter, const char *filter)
{
	struct tracer *tracer = tracer_of(backend);
	return trace_call(tracer, "filter", *label_of(tracer, counter),
			  tracer->fake->set_filter(backend, counter, filter));
}

static inline ssize_t traced_read(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	struct tracer *tracer = tracer_of(backend);
	return trace_call(tracer, "read", *label_of(tracer, counter),
			  (int)tracer->fake->read_counter(backend, counter, bytes, size));
}

static inline void traced_close(struct backend *backend, struct handle handle)
{
	struct tracer *tracer = tracer_of(backend);
	if (*label_of(tracer, handle))
		trace_call(tracer, "close", *label_of(tracer, handle), 0);
	*label_of(tracer, handle) = NULL;
	tracer->fake->close(backend, handle);
}

/* Makes the case's session, and opens nothing. */
static inline struct tracer *tracer_new(const struct trace_case *row)
{
	struct pool *pool = test_pool();
	struct backend *backend = test_fake(row->yaml);
	struct tracer *tracer = pool_one(pool, struct tracer);
	*tracer = (struct tracer){ *backend->counters, backend->counters,  row,
				   .backend = backend, .notes.pool = pool, .events.pool = pool };
	tracer->counters.open_counter = traced_open;
	tracer->counters.enable = traced_enable;
	tracer->counters.disable = traced_disable;
	tracer->counters.set_filter = traced_filter;
	tracer->counters.read_counter = traced_read;
	tracer->counters.close = traced_close;
	backend->counters = &tracer->counters;

	struct session_config config = row->config;
	struct error err;
	tracer->machine = machine_new(pool, backend, &tracer->notes);
	tracer->machine->counts_cpus = config.target.kind == TARGET_CPUS;
	struct event_context context = { tracer->machine };
	assert_ok(events_parse(&context, row->events, &tracer->events, &err), &err);
	assert_ok(!row->filter || events_set_filter(&tracer->events, row->filter, &err), &err);
	string_vec cgroups = text_items(pool, row->cgroups ?: "", ',');
	for (size_t i = 0; i < cgroups.n; i++)
		tracer->events.events.at[i].cgroup = cgroups.at[i];
	config.command_name = "work";
	if (config.target.kind == TARGET_PROCESSES || config.target.kind == TARGET_THREADS)
		vec_add(pool, &config.target.ids, row->task);
	tracer->session = session_new(pool, tracer->machine, &tracer->events, &config);
	tracer->calls.n = 0;
	return tracer;
}

static inline bool take_step(struct tracer *tracer, const char *step, struct error *err)
{
	struct session *session = tracer->session;
	uint64_t now_ns = counters_call(tracer->backend, now_ns);
	const char *name = strchr(step, ' ') ? strchr(step, ' ') + 1 : NULL;
	if (text_equal(step, "open"))
		return session_open(session, tracer->row->task, err);
	if (text_after(step, "enable") || text_after(step, "disable"))
		return session_enable(session, name, *step == 'e', &now_ns, err);
	if (text_equal(step, "rescan"))
		return session_rescan_targets(session, now_ns, err);
	if (text_equal(step, "hotplug"))
		return session_follow_hotplug(session, ANY_CPU, err);
	if (text_equal(step, "read"))
		session_read(session, now_ns);
	else if (text_equal(step, "reopen"))
		session_reopen_given_up(session);
	else if (text_equal(step, "close"))
		session_close(session);
	else if (text_equal(step, "forget"))
		tracer->calls.n = 0;
	else if (text_after(step, "at ") && name)
		fake_advance(tracer->backend, (uint64_t)strtod(name, NULL));
	else
		fail_with("there is no step '%s'", step);
	return true;
}

/* Takes the case's steps, and returns the trace. A step that fails adds its error. */
static inline const char *tracer_run(struct tracer *tracer)
{
	string_vec steps = text_items(test_pool(), tracer->row->steps, ',');
	vec_each (step, &steps) {
		struct error err;
		if (!take_step(tracer, *step, &err))
			trace_call(tracer, "error", err.what, 0);
	}
	struct buffer out = { .pool = test_pool() };
	for (size_t i = 0, n; i < tracer->calls.n; i += n) {
		for (n = 1; i + n < tracer->calls.n && text_equal(tracer->calls.at[i], tracer->calls.at[i + n]);)
			n++;
		buffer_printf(&out, "%s%s", i ? "; " : "", tracer->calls.at[i]);
		if (n > 1)
			buffer_printf(&out, " x%zu", n);
	}
	return buffer_text(&out);
}
