#include "lab/reduce/reducer.h"

#include "backend/capture/log.h"
#include "engine/rows/reporter.h"
#include "lab/check/check.h"
#include "lab/import/import.h"
#include "lab/replay/replay.h"

#include <inttypes.h>

struct scribe {
	struct report_sink sink;
	struct pool *pool;
	struct testcase *testcase;
	const struct expected_row *focus;
	struct buffer text; /* the keys that the fixture gains */
	struct yaml_writer yaml;
	uint64_t period_ns, delay_ns;
	uint64_t shift_ns;         /* what is taken off the captured times */
	uint64_t start_ns, end_ns; /* of the report, in the fixture's time. An interval before it starts at 0 */
	bool has_earlier, is_done;
	uint64_t user_ns, system_ns;
};

static void write_event(struct yaml_writer *yaml, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	yaml_open_map(yaml, "event", YAML_FLOW);
	yaml_u64(yaml, "type", attr->type);
	yaml_printf(yaml, "config", "%#" PRIx64, (uint64_t)attr->config);
	if (attr->config1)
		yaml_printf(yaml, "config1", "%#" PRIx64, (uint64_t)attr->config1);
	if (attr->config2)
		yaml_printf(yaml, "config2", "%#" PRIx64, (uint64_t)attr->config2);
	yaml_close(yaml);
	if (attr->exclude_user != attr->exclude_kernel && event->modes_chosen)
		yaml_text(yaml, "mode", attr->exclude_kernel ? "user" : "kernel");
	yaml_text(yaml, "filter", event->filter);
}

static void write_failure(struct scribe *scribe, struct snapshot_span span, struct counter_pos pos,
			  const struct event_log *log)
{
	const struct counter_state *state = span_end(span, pos);
	struct yaml_writer *yaml = &scribe->yaml;
	bool failed_before = span_start_is_unknown(span, pos) && scribe->has_earlier;
	if (state->status != COUNTER_UNSUPPORTED && !failed_before && !state->unknown)
		return;
	yaml_open_map(yaml, "fail", YAML_FLOW);
	if (state->status == COUNTER_UNSUPPORTED) {
		yaml_text(yaml, "open", strerrorname_np(log->open_errno));
	} else {
		yaml_text(yaml, "read", log->read_errno > 0 ? strerrorname_np(log->read_errno) : "empty");
		yaml_seconds(yaml, "after", failed_before ? scribe->start_ns : scribe->end_ns);
		if (!state->unknown)
			yaml_seconds(yaml, "until", scribe->end_ns);
	}
	yaml_close(yaml);
}

static void write_target(struct scribe *scribe, const struct counter *counter)
{
	if (!cpu_is_any(counter->cpu))
		yaml_u64(&scribe->yaml, "cpu", (uint64_t)counter->cpu.number);
	else if (counter->target)
		yaml_printf(&scribe->yaml, "task", "%d", counter->target->tid);
	else
		yaml_text(&scribe->yaml, "task", "workload");
}

static void write_kind_time(struct scribe *scribe, const struct report_source *source, const struct counter *counter)
{
	struct yaml_writer *yaml = &scribe->yaml;
	const struct event *event = counter_event(source->set, counter);
	struct counter_pos pos = counter_pos_of(source->set, counter);
	yaml_open_map(yaml, NULL, YAML_FLOW);
	yaml_text(yaml, "event", "dummy");
	write_target(scribe, counter);
	yaml_open_list(yaml, "readings", YAML_FLOW);
	if (scribe->has_earlier)
		reading_write(yaml, scribe->start_ns, kind_time_reading(event, span_start(source->span, pos)));
	reading_write(yaml, scribe->end_ns, kind_time_reading(event, span_end(source->span, pos)));
	yaml_close(yaml);
	yaml_close(yaml);
}

static void write_counters(struct scribe *scribe, const struct report_source *source)
{
	struct yaml_writer *yaml = &scribe->yaml;
	const struct event *timed = kind_time_event(source->set);
	yaml_open_list(yaml, "counters", YAML_BLOCK);
	vec_each (counter, &source->set->counters) {
		const struct event *event = counter_event(source->set, counter);
		struct counter_pos pos = counter_pos_of(source->set, counter);
		const struct counter_state *state = span_end(source->span, pos);
		bool has_pmu = event->pmu || !event_is_core(event) || state->status != COUNTER_UNSUPPORTED;
		if (event->source != SOURCE_COUNTER || !counter_has_row(counter) || !has_pmu)
			continue;
		yaml_open_map(yaml, NULL, YAML_FLOW);
		write_event(yaml, event);
		write_target(scribe, counter);
		yaml_text(yaml, "cgroup", counter_cgroup(source->set, counter));
		yaml_open_list(yaml, "readings", YAML_FLOW);
		if (scribe->has_earlier)
			reading_write(yaml, scribe->start_ns, span_start(source->span, pos)->reading);
		reading_write(yaml, scribe->end_ns, state->reading);
		yaml_close(yaml);
		write_failure(scribe, source->span, pos, &source->set->logs[counter->event.pos]);
		yaml_close(yaml);
		if (event == timed && state->kind_time.enabled_ns)
			write_kind_time(scribe, source, counter);
	}
	yaml_close(yaml);
}

static void write_targets(struct scribe *scribe, const struct report_source *source)
{
	struct yaml_writer *yaml = &scribe->yaml;
	struct map seen = { .pool = scribe->pool };
	yaml_open_list(yaml, "tasks", YAML_BLOCK);
	vec_each (target, &source->set->targets) {
		const struct target *thread = *target;
		if (thread->kind != THREAD_TARGET || thread->left_out ||
		    !map_add(&seen, &thread->tid, sizeof thread->tid))
			continue;
		yaml_open_map(yaml, NULL, YAML_FLOW);
		yaml_u64(yaml, "pid", (uint64_t)thread->pid);
		yaml_u64(yaml, "tid", (uint64_t)thread->tid);
		yaml_text(yaml, "comm", thread->name);
		yaml_close(yaml);
	}
	yaml_close(yaml);
	yaml_open_list(yaml, "cgroups", YAML_BLOCK);
	vec_each (counter, &source->set->counters) {
		const char *cgroup = counter_cgroup(source->set, counter);
		if (cgroup && cgroup[*cgroup == '/'] && map_add(&seen, cgroup, strlen(cgroup) + 1))
			yaml_text(yaml, NULL, cgroup);
	}
	yaml_close(yaml);
}

/* A capture brings the entries of the vendor's tables that it used. A fixture can hold those as aliases. */
static void add_alias(struct scribe *scribe, const struct event *event)
{
	static const struct tree_node no_keys = { TREE_MAPPING, .is_flow = true };
	struct pool *pool = scribe->pool;
	const struct perf_event_attr *attr = &event->attr.base;
	const char *name = pool_strndup(pool, event->name, strcspn(event->name, ":"));
	if (!event->pmu || event->named || !strchr(name, '.') || strchr(name, '/'))
		return;
	node_ref root = scribe->testcase->root, pmus = tree_get(root, "pmus"), pmu = tree_get(pmus, event->pmu->name);
	node_ref aliases = tree_get(pmu, "events") ?: &no_keys;
	const char *terms = pool_printf(pool, "config=%#" PRIx64 ",config1=%#" PRIx64, (uint64_t)attr->config,
					(uint64_t)attr->config1);
	node_ref alias = edit_set(pool, &no_keys, "terms", edit_scalar(pool, terms));
	if (event->scale != 1)
		alias = edit_set(pool, alias, "scale", edit_scalar(pool, pool_printf(pool, "%.17g", event->scale)));
	if (*event->unit)
		alias = edit_set(pool, alias, "unit", edit_scalar(pool, pool_strdup(pool, event->unit)));
	if (event->per_package)
		alias = edit_set(pool, alias, "per-pkg", edit_scalar(pool, "true"));
	pmu = edit_set(pool, pmu, "events", edit_set(pool, aliases, name, tree_get(aliases, name) ?: alias));
	scribe->testcase->root = edit_set(pool, root, "pmus", edit_set(pool, pmus, event->pmu->name, pmu));
}

static bool is_in_focus(const struct expected_row *focus, const struct report *report)
{
	if (focus->when == AT_STAMP)
		return report->kind == REPORT_INTERVAL && report->stamp_ns == focus->stamp_ns;
	return focus->when == AT_ANY_TIME || report->kind == REPORT_SUMMARY;
}

static bool receive(struct report_sink *sink, const struct report *report, UNUSED struct error *err)
{
	struct scribe *scribe = CONTAINER_OF(sink, struct scribe, sink);
	if (scribe->is_done || !is_in_focus(scribe->focus, report))
		return true;
	uint64_t began_ns = report->kind == REPORT_INTERVAL ? report->stamp_ns - report->span_ns : 0;
	scribe->is_done = true;
	scribe->has_earlier = began_ns && began_ns >= scribe->period_ns;
	/* The interval before it becomes the first, and deadlines stay on their grid. */
	scribe->shift_ns = scribe->has_earlier ? (began_ns / scribe->period_ns - 1) * scribe->period_ns : 0;
	scribe->start_ns = scribe->delay_ns + began_ns - scribe->shift_ns;
	scribe->end_ns = scribe->delay_ns + report->stamp_ns - scribe->shift_ns;
	scribe->user_ns = report->user_ns;
	scribe->system_ns = report->system_ns;
	write_targets(scribe, report->source);
	write_counters(scribe, report->source);
	vec_each (event, &report->source->set->events->events)
		add_alias(scribe, event);
	return true;
}

/* The run now ends with a command that exits at the report's time, with no wake-up before then. */
static void write_ending(struct scribe *scribe, int status)
{
	struct yaml_writer *yaml = &scribe->yaml;
	yaml_open_map(yaml, "workload", YAML_FLOW);
	yaml_seconds(yaml, "seconds", scribe->end_ns);
	if (scribe->user_ns || scribe->system_ns) {
		yaml_seconds(yaml, "user", scribe->user_ns);
		yaml_seconds(yaml, "sys", scribe->system_ns);
	}
	if (status)
		yaml_u64(yaml, "exit", (uint64_t)status);
	yaml_close(yaml);
	yaml_open_list(yaml, "wakes", YAML_FLOW);
	if (scribe->delay_ns)
		yaml_seconds(yaml, NULL, scribe->delay_ns);
	if (scribe->has_earlier)
		yaml_seconds(yaml, NULL, scribe->start_ns);
	if (scribe->period_ns)
		yaml_seconds(yaml, NULL, scribe->end_ns);
	yaml_close(yaml);
}

static void rewrite_case(const struct scribe *scribe)
{
	struct pool *pool = scribe->pool;
	struct testcase *testcase = scribe->testcase;
	struct fixture_case before = testcase->wanted;
	testcase_set_option(pool, testcase, "interval-count", NULL);
	testcase_set_option(pool, testcase, "timeout", NULL);
	struct arguments arguments = testcase_arguments(pool, testcase);
	bool has_target = options_last_use(&arguments, "all-cpus") || options_last_use(&arguments, "cpu") ||
			  options_last_use(&arguments, "pid") || options_last_use(&arguments, "tid");
	if (!arguments.operands.n && !has_target)
		vec_add(pool, &testcase->wanted.args, "-a");
	if (!arguments.operands.n)
		vec_add(pool, &testcase->wanted.args, "true");
	testcase->wanted.expect = (__typeof__(before.expect)){ 0 };
	testcase->wanted.only = false;
	testcase->wanted.output = NULL;
	vec_each (row, &before.expect)
		if (row->when == scribe->focus->when && row->stamp_ns == scribe->focus->stamp_ns)
			vec_add(pool, &testcase->wanted.expect, *row)->stamp_ns -= scribe->shift_ns;
}

bool transcribe(struct pool *pool, const struct fixture *capture, string_vec table_folders, struct testcase *testcase,
		struct error *err)
{
	struct scribe scribe = { { receive },
				 pool,
				 testcase,
				 testcase->wanted.expect.at,
				 { .pool = pool },
				 { &scribe.text },
				 testcase_option_ns(pool, testcase, "interval-print"),
				 testcase_option_ns(pool, testcase, "delay") };
	struct pool *scratch = pool_new(pool);
	struct replay_request request = check_request(scratch, capture, &testcase->wanted, table_folders);
	struct result result;
	request.also = &scribe.sink;
	if (testcase->wanted.expect.n && !replay(scratch, &request, &result, err))
		return false;
	pool_free(scratch);
	if (!scribe.is_done) {
		error_set(err, 0, "a capture is reduced to one report, and case '%s' names none that it has",
			  testcase->wanted.name);
		return error_hint(err,
				  "give it a row under `expect`, with the `time` of an interval that was captured");
	}
	write_ending(&scribe, result.status);
	node_ref added = tree_parse(pool, capture->path, scribe.text.data, scribe.text.length, err);
	if (!added)
		return false;
	node_ref root = edit_set(pool, testcase->root, LOG_KEY, NULL);
	tree_each_pair (pair, added) {
		node_ref value = pair[1]->items.n ? pair[1] : NULL;
		if (text_equal(pair[0]->text, "wakes"))
			root = edit_set(
				pool, root, "machine",
				edit_set(pool, tree_get(root, "machine") ?: edit_emptied(pool, added), "wakes", value));
		else
			root = edit_set(pool, root, pair[0]->text, value);
	}
	testcase->root = root;
	rewrite_case(&scribe);
	return true;
}
