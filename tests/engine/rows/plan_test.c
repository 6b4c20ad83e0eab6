/* Placement and planning, where no command line can make them meet a failure: each read of the machine fails in turn.
 */
#include "engine/event/parse.h"
#include "engine/rows/reporter.h"
#include "engine/session/placement.h"
#include "engine/session/session.h"
#include "support/fake.h"

#include <errno.h>

#define FORMAT "format: {event: 'config:0-7'}"
#define SERVER "machine: {sockets: 2, cores: 2}\npmus: {cpu: {type: 4}, box: {type: 20, cpumask: '0,2', " FORMAT "}}"
#define HYBRID "machine: {sockets: 2}\npmus: {cpu_core: {type: 4, cpus: 0, " FORMAT "}, cpu_atom: {type: 10, cpus: 1}}"

static const struct layout {
	const char *name, *fixture, *events;
	const char *cpus; /* NULL for a task */
	struct aggregation aggregation;
	const char *rows; /* "place:metrics" for each */
	bool on_port, with_metric;
} layouts[] = {
	{ "CPUs stand in for those of the cpumask", SERVER, "box/event=1/", "1,3", { AGGR_CPU }, "CPU1:0 CPU3:0" },
	{ "a stand-in in another socket than the listed CPU",
	  "machine: {sockets: 2}\npmus: {box: {type: 20, cpumask: 0, " FORMAT "}}",
	  "box/event=1/",
	  "1",
	  { AGGR_CPU },
	  "CPU1:0" },
	{ "a port is counted on its die", SERVER, "box/event=1/", "0-3", { AGGR_CPU }, "CPU2:0", .on_port = true },
	{ "a task on both kinds of core",
	  HYBRID,
	  "cpu_core/branches/,cpu_atom/branches/",
	  NULL,
	  { AGGR_GLOBAL },
	  ":0 :0" },
	{ "a per-pkg event needs the dies",
	  "machine: {cores: 2}\npmus: {box: {type: 20, " FORMAT ", events: {reads: {terms: event=1, per-pkg: true}}}}",
	  "box/reads/",
	  "0-1",
	  { AGGR_GLOBAL },
	  ":0" },
	{ "percore on each thread",
	  "machine: {threads: 2}\npmus: {cpu: {type: 4, " FORMAT "}}",
	  "cpu/event=1,percore=1/",
	  "0-1",
	  { AGGR_CPU, .percore_show_thread = true },
	  "CPU0:0 CPU1:0" },
	{ "a metric looks for a percore input on a core that has none",
	  HYBRID,
	  "page-faults,cpu_core/event=1,percore=1/",
	  "0-1",
	  { AGGR_CPU },
	  "CPU0:1 CPU1:1 S0-D0-C0:0",
	  .with_metric = true },
};

static struct {
	struct file_ops ops;
	const struct file_ops *fake;
	int reads_left; /* the read that finds 0 here fails */
} failing;

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	return failing.reads_left-- ? failing.fake->read_file(backend, path, out) : -EIO;
}

static struct machine *machine_of(const char *fixture, int good_reads)
{
	struct backend *backend = test_fake(fixture);
	struct notes *notes = pool_one(test_pool(), struct notes);
	notes->pool = test_pool();
	failing = (__typeof__(failing)){ *backend->files, backend->files, good_reads };
	failing.ops.read_file = read_file;
	backend->files = &failing.ops;
	return machine_new(test_pool(), backend, notes);
}

static struct event_list *events_of(const char *fixture, const char *text)
{
	struct event_context context = { .machine = machine_of(fixture, -1) };
	struct event_list *list = pool_one(test_pool(), struct event_list);
	struct error err;
	list->pool = test_pool();
	assert_ok(events_parse(&context, text, list, &err), &err);
	return list;
}

/* With no counters yet. */
static struct counter_set *set_of(struct event_list *events)
{
	struct counter_set set = { events, pool_array(test_pool(), events->events.n, struct event_log) };
	return pool_copy(test_pool(), &set, 1, sizeof set);
}

static struct plan *place_and_plan(const struct layout *layout, struct event_list *events, int good_reads,
				   struct error *err)
{
	struct pool *pool = test_pool();
	struct machine *machine = machine_of(layout->fixture, good_reads);
	struct counter_set *set = set_of(events);
	assert_ok(!layout->cpus || cpuset_parse(pool, layout->cpus, &set->cpus, err), err);
	for (struct event_pos pos = { 0 }; pos.pos < events->events.n; pos.pos++) {
		cpuset cpus = { 0 };
		if (!layout->cpus)
			vec_add(pool, &cpus, ANY_CPU);
		else if (!placement_of(machine, pool, events, &events->events.at[pos.pos], &set->cpus, &cpus, err))
			return NULL;
		vec_each (cpu, &cpus)
			vec_add(pool, &set->counters, (struct counter){ .cpu = *cpu, .event = pos });
	}
	return plan_new(pool, machine, set, &layout->aggregation, NULL, err);
}

static void a_failed_read_is_an_error_and_never_another_layout(void **state)
{
	static const struct root_port port = { "0000:80", { .socket = 1 } };
	static const struct metric metric = { .n_inputs = 2 };
	static const struct origin inputs[] = { { 0 }, { 1 } };
	const struct layout *layout = *state;
	struct event_list *events = events_of(layout->fixture, layout->events);
	if (layout->on_port)
		events->events.at[0].port = &port;
	if (layout->with_metric)
		vec_add(test_pool(), &events->metrics, (struct metric_use){ &metric, inputs });

	struct plan *plan;
	struct error err;
	int good_reads = 0;
	for (; !(plan = place_and_plan(layout, events, good_reads, &err)); good_reads++)
		assert_int_equal(err.cause, EIO);
	assert_true(good_reads > 0 && failing.reads_left == 0);
	struct buffer rows = { .pool = test_pool() };
	vec_each (row, &plan->rows)
		buffer_printf(&rows, "%s%s:%u", rows.length ? " " : "", row->aggr->label, row->n_metrics);
	assert_string_equal(buffer_text(&rows), layout->rows);
}

/* The row of one counter that has read 7. */
static const struct row *only_row(struct event_list *events, enum aggr_mode mode)
{
	struct counter_set *set = set_of(events);
	struct snapshot now = { .counted_ns = NS_PER_SECOND };
	vec_add(test_pool(), &set->counters, (struct counter){ .cpu = ANY_CPU });
	vec_add(test_pool(), &now.states, (struct counter_state){ { 7, 7, 7 }, .status = COUNTER_OPEN });
	struct aggregation aggregation = { mode };
	struct reporter reporter = reporter_new(test_pool(), machine_of(SERVER, -1), set, &aggregation);
	struct report report;
	struct error err;
	assert_ok(reporter_rows(&reporter, (struct snapshot_span){ NULL, &now }, &report, &err), &err);
	assert_int_equal(report.n_rows, 1);
	return report.rows;
}

static void the_time_has_a_row_though_no_thread_has(void **state UNUSED)
{
	const struct row *row = only_row(events_of(SERVER, "duration_time"), AGGR_THREAD);
	assert_string_equal(row->aggr->label, "(other)-0");
	assert_int_equal(row->total->value, 7);
}

static void an_unlisted_event_without_a_metric_has_no_row(void **state UNUSED)
{
	struct event_list *events = events_of(SERVER, "cycles");
	for (int unlisted = 0; unlisted < 2; unlisted++) {
		events->events.at[0].unlisted = unlisted;
		assert_int_equal(only_row(events, AGGR_GLOBAL)->hidden, unlisted);
	}
}

static void a_report_fails_if_its_plan_does(void **state UNUSED)
{
	struct counter_set *set = set_of(events_of(SERVER, "cycles"));
	vec_add(test_pool(), &set->cpus, (struct cpu){ 0 });
	struct aggregation aggregation = { AGGR_SOCKET };
	struct reporter reporter = reporter_new(test_pool(), machine_of(SERVER, 0), set, &aggregation);
	struct snapshot now = { 0 };
	struct report report;
	struct error err;
	assert_false(reporter_rows(&reporter, (struct snapshot_span){ NULL, &now }, &report, &err));
	assert_int_equal(err.cause, EIO);
}

static void a_process_is_the_sum_of_its_inherited_counters(void **state UNUSED)
{
	struct counter_set *set = set_of(events_of(SERVER, "cycles"));
	struct target thread = { THREAD_TARGET, "main", 9, 9 };
	struct snapshot now = { .counted_ns = NS_PER_SECOND };
	vec_add(test_pool(), &set->counters, (struct counter){ &thread, ANY_CPU, .whole_family = true });
	vec_add(test_pool(), &now.states, (struct counter_state){ { 70, 7, 7 }, .status = COUNTER_OPEN });
	vec_add(test_pool(), &set->counters, (struct counter){ &thread, ANY_CPU });
	vec_add(test_pool(), &now.states, (struct counter_state){ { 5, 7, 7 }, .status = COUNTER_OPEN });
	struct aggregation aggregation = { AGGR_GLOBAL };
	struct reporter reporter = reporter_new(test_pool(), machine_of(SERVER, -1), set, &aggregation);
	struct report report;
	struct error err;
	assert_ok(reporter_rows(&reporter, (struct snapshot_span){ NULL, &now }, &report, &err), &err);
	assert_int_equal(report.rows->total->value, 70);
}

/* The kernel's messages about hotplug can be lost, and then we know only that some CPU has changed. */
static void only_the_offline_cpu_is_noted_after_lost_messages(void **state UNUSED)
{
	static const char fixture[] = "machine: {cores: 2, offline: 1}";
	struct machine *machine = machine_of(fixture, -1);
	struct session *session = session_new(test_pool(), machine, events_of(fixture, "cs"),
					      &(struct session_config){ .target.kind = TARGET_CPUS });
	struct error err;
	assert_ok(session_open(session, OWN_TASK, &err) && session_follow_hotplug(session, ANY_CPU, &err), &err);
	session_close(session);
	assert_int_equal(machine->notes->lines.n, 1);
	assert_contains(machine->notes->lines.at[0], "CPU 1 was offline");
}

int main(void)
{
	ADD_TABLE(a_failed_read_is_an_error_and_never_another_layout, layouts);
	ADD_TEST(the_time_has_a_row_though_no_thread_has);
	ADD_TEST(an_unlisted_event_without_a_metric_has_no_row);
	ADD_TEST(a_report_fails_if_its_plan_does);
	ADD_TEST(a_process_is_the_sum_of_its_inherited_counters);
	ADD_TEST(only_the_offline_cpu_is_noted_after_lost_messages);
	return run_added_tests("plan");
}
