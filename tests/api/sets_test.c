/* Counter sets, through pmulab.h alone. */
#include "pmulab.h"
#include "support/run.h"

#include <errno.h>
#include <math.h>

#define CHURN "fixtures/regressions/counting/short-lived.yaml"

struct counting {
	pmulab_machine *machine;
	pmulab_set *set;
	pmulab_error *error;
};

static void close_counting(void *counting)
{
	pmulab_error_free(((struct counting *)counting)->error);
	pmulab_machine_close(((struct counting *)counting)->machine);
}

static struct counting *open_machine(const char *fixture)
{
	struct counting *counting = pool_one(test_pool(), struct counting);
	pool_defer(test_pool(), close_counting, counting);
	assert_int_equal(pmulab_machine_open(fixture, &counting->machine, NULL), 0);
	return counting;
}

static pmulab_snapshot *snapshot_after(struct counting *counting, uint64_t ns)
{
	pmulab_snapshot *snapshot = NULL;
	assert_int_equal(pmulab_machine_advance(counting->machine, ns), 0);
	assert_int_equal(pmulab_snapshot_take(counting->set, &snapshot, NULL), 0);
	return snapshot;
}

/* "label cgroup name=value unit state;" for each row, then the notes. */
static const char *describe(const pmulab_rows *rows)
{
	struct buffer text = { .pool = test_pool() };
	const pmulab_row *row;
	for (size_t i = 0; (row = pmulab_rows_get(rows, i)); i++)
		buffer_printf(&text, "%s%s %s=%.10g%s %d;", pmulab_row_label(row), pmulab_row_cgroup(row),
			      pmulab_row_name(row), pmulab_row_value(row), pmulab_row_unit(row), pmulab_row_state(row));
	for (size_t i = 0; pmulab_rows_note(rows, i); i++)
		buffer_put(&text, pmulab_rows_note(rows, i));
	return buffer_text(&text);
}

/* The rows are for the second second. */
static const struct count_case {
	const char *name, *fixture, *events, *metrics;
	enum pmulab_target target;
	const char *which, *aggregation;
	unsigned flags;
	const char *rows;
} count_cases[] = {
	{ "the thread", "tests/api/machine.yaml", "cycles,instructions",
	  .rows = " cycles=3000000000 0; instructions=6000000000 0; insn per cycle=2 0;" },
	{ "a metric", "tests/api/machine.yaml", "", "per_fault",
	  .rows = " cycles=3000000000 0; per_fault=3000 0; faults=1000000 0;" },
	{ "a missing count has its reason", "tests/api/machine.yaml", "bus-cycles",
	  .rows = " bus-cycles=nan 6;bus-cycles: not supported: this CPU or kernel has no such event" },
	{ "sockets", "skylake-x", "cycles", NULL, PMULAB_CPUS, "0,1,18", "Socket",
	  .rows = "S0 cycles=4800000000 0;S1 cycles=3000000000 0;" },
	{ "merged kinds of core", "rk3588", "cycles", .flags = PMULAB_MERGE_HYBRID, .rows = " cycles=2250000000 0;" },
	{ "a process's threads", CHURN, "faults", NULL, PMULAB_PROCESSES, " 100,", "thread",
	  .rows = "server-100 faults=1500 0;" },
	{ "a cgroup", CHURN, "faults", NULL, PMULAB_CGROUPS, "job/a", .rows = "job/a faults=1000 0;" },
	{ "cgroups that come are counted from the next snapshot", CHURN, "faults", NULL, PMULAB_CGROUPS, "^job/[bc]",
	  .rows = "job/b faults=500 0;" },
	{ "no option is advised", "skylake-x", "uncore_imc_0/cas_count_read/",
	  .rows = " uncore_imc_0/cas_count_read/=nanMiB 6;uncore_imc_0/cas_count_read/: not supported: its PMU counts "
		  "only whole CPUs, not tasks or cgroups" },
};

static void gives_the_rows(void **state)
{
	const struct count_case *wanted = *state;
	struct counting *counting = open_machine(wanted->fixture);
	pmulab_rows *rows;
	assert_int_equal(pmulab_set_open(counting->machine, wanted->events, wanted->metrics, wanted->target,
					 wanted->which, &counting->set, NULL),
			 0);
	pmulab_snapshot *from = snapshot_after(counting, NS_PER_SECOND), *to = snapshot_after(counting, NS_PER_SECOND);
	assert_int_equal(pmulab_rows_between(from, to, wanted->aggregation, wanted->flags, &rows, NULL), 0);
	pmulab_snapshot_free(from);
	pmulab_set_close(counting->set);
	assert_string_equal(describe(rows), wanted->rows);
	assert_int_equal(pmulab_rows_elapsed_ns(rows), NS_PER_SECOND);
	pmulab_rows_free(rows);
}

static const struct refusal {
	const char *name, *events;
	enum pmulab_target target;
	const char *which, *aggregation, *message, *hint;
} refusals[] = {
	{ "a misspelt event", "cycels", .message = "cycels", .hint = "did you mean 'cycles'" },
	{ "a CPU that is not there", "cycles", PMULAB_CPUS, "99", .message = "this machine has no CPU 99" },
	{ "a process that is no number", "cycles", PMULAB_PROCESSES, "ls", .message = "'ls' is not a process id" },
	{ "no process", "cycles", PMULAB_PROCESSES, .message = "at least one" },
	{ "no cgroup", "cycles", PMULAB_CGROUPS, .message = "at least one" },
	{ "another thread", "cycles", PMULAB_THIS_THREAD, "7", .message = "takes no '7'" },
	{ "an unknown target", "cycles", 4, .message = "4 is not" },
	{ "an unknown aggregation", "cycles", .aggregation = "port", .message = "no aggregation 'port'",
	  .hint = "socket" },
	{ "a thread has no sockets", "cycles", .aggregation = "socket", .message = "need a set of CPUs" },
};

static void refuses(void **state)
{
	const struct refusal *wanted = *state;
	struct counting *counting = open_machine("skylake-x");
	pmulab_rows *rows;
	int rc = pmulab_set_open(counting->machine, wanted->events, NULL, wanted->target, wanted->which, &counting->set,
				 &counting->error);
	if (wanted->aggregation)
		rc = pmulab_rows_between(NULL, snapshot_after(counting, 1), wanted->aggregation, 0, &rows,
					 &counting->error);
	assert_int_equal(rc, -EINVAL);
	assert_non_null(strstr(pmulab_error_message(counting->error), wanted->message));
	assert_true(wanted->hint ? !!strstr(pmulab_error_hint(counting->error), wanted->hint)
				 : !*pmulab_error_hint(counting->error));
}

static void spans_nest_and_snapshots_are_reused(void **state UNUSED)
{
	struct counting *counting = open_machine("skylake-x");
	pmulab_rows *rows;
	uint64_t count;
	assert_int_equal(pmulab_set_open(counting->machine, "cycles,instructions", NULL, PMULAB_THIS_THREAD, NULL,
					 &counting->set, NULL),
			 0);
	pmulab_snapshot *first = snapshot_after(counting, NS_PER_MS), *second = snapshot_after(counting, NS_PER_MS),
			*same = first;
	assert_int_equal(pmulab_rows_between(NULL, first, NULL, 0, &rows, NULL), 0);
	assert_int_equal(pmulab_row_count(pmulab_rows_get(rows, 0), &count), 0);
	assert_int_equal(count, 2400000);
	assert_true(pmulab_row_running(pmulab_rows_get(rows, 0)) == 100);
	assert_true(pmulab_row_is_metric(pmulab_rows_get(rows, 2)));
	assert_int_equal(pmulab_row_count(pmulab_rows_get(rows, 2), &count), -ENODATA);
	assert_true(isnan(pmulab_row_value(pmulab_rows_get(rows, 3))));
	assert_int_equal(pmulab_rows_between(second, first, NULL, 0, &rows, NULL), -EINVAL);
	assert_int_equal(pmulab_snapshot_take(counting->set, &same, NULL), 0);
	assert_ptr_equal(same, first);
	assert_int_equal(pmulab_rows_between(second, first, NULL, 0, &rows, NULL), 0);
	assert_int_equal(pmulab_row_state(pmulab_rows_get(rows, 0)), PMULAB_IDLE);
}

static void a_missing_fixture_and_null_handles(void **state UNUSED)
{
	pmulab_machine *machine;
	pmulab_error *error;
	assert_int_equal(pmulab_machine_open("none", &machine, &error), -ENOENT);
	assert_null(machine);
	assert_string_equal(pmulab_error_message(error), "cannot read the fixture none: No such file or directory");
	pmulab_error_free(error);
	assert_int_equal(pmulab_set_open(NULL, NULL, NULL, PMULAB_CPUS, NULL, NULL, NULL), -EINVAL);
	assert_int_equal(pmulab_snapshot_take(NULL, NULL, NULL), -EINVAL);
	assert_int_equal(pmulab_rows_between(NULL, NULL, NULL, 0, NULL, NULL), -EINVAL);
	assert_int_equal(pmulab_machine_advance(open_machine("skylake-x")->machine, UINT64_MAX), -ERANGE);
}

static void the_default_events_on_the_real_kernel(void **state UNUSED)
{
	test_need_own_counters();
	struct counting *counting = open_machine("");
	pmulab_snapshot *now = NULL;
	pmulab_rows *rows;
	assert_int_equal(pmulab_machine_advance(counting->machine, 1), -ENOTSUP);
	assert_int_equal(pmulab_set_open(counting->machine, NULL, NULL, PMULAB_THIS_THREAD, NULL, &counting->set, NULL),
			 0);
	assert_int_equal(pmulab_snapshot_take(counting->set, &now, NULL), 0);
	assert_int_equal(pmulab_rows_between(NULL, now, NULL, 0, &rows, NULL), 0);
	assert_string_equal(pmulab_row_unit(pmulab_rows_get(rows, 0)), "msec");
	assert_true(pmulab_row_value(pmulab_rows_get(rows, 0)) > 0);
}

int main(void)
{
	ADD_TABLE(gives_the_rows, count_cases);
	ADD_TABLE(refuses, refusals);
	ADD_TEST(spans_nest_and_snapshots_are_reused);
	ADD_TEST(a_missing_fixture_and_null_handles);
	ADD_TEST(the_default_events_on_the_real_kernel);
	return run_added_tests("sets");
}
