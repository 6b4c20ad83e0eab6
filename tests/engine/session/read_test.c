/* Reading counters, times and levels into the snapshot. */
#include "spy.h"

static const struct read_row {
	const char *name, *events, *fail;
	const char *counts;
	size_t n_reads;
} read_rows[] = {
	{ "a counter takes one read", "cycles", "", "@0=1000", 1 },
	{ "a group takes one read", "{cycles,branches}", "", "@0=1000 @0=200", 1 },
	{ "an interrupted read is tried again", "cycles", "fail: {read: EINTR, times: 2}", "@0=1000", 3 },
	{ "a read that fails otherwise is not tried again", "cycles", "fail: {read: EIO, times: 1}", "@0=0(unknown)",
	  1 },
	{ "a read is tried 20,000 times while a child exits", "cycles", "fail: {read: ECHILD, times: 20000}",
	  "@0=0(unknown)", 20000 },
	{ "a group's read that lacks a value gives none", "{cycles,branches}", "fail: {read: short}",
	  "@0=0(unknown) @0=0(unknown)", 1 },
};

static void reads_as_listed(void **state)
{
	const struct read_row *row = *state;
	const char *yaml = pool_printf(
		test_pool(), CORE_PMU "counters: [{event: cycles, rate: 1000, %s}, {event: branches, rate: 200}]",
		row->fail);
	struct spy *spy = spy_start(yaml, row->events, (struct session_config){ { TARGET_CPUS } });
	assert_string_equal(spy_counts(spy, 1000), row->counts);
	assert_int_equal(spy->n_reads, row->n_reads);
}

/* Each spends half its time in user mode. Counting is disabled after one second, and read after two. */
static const struct time_row {
	const char *name;
	struct target_spec target;
	uint64_t user_ms;
} time_rows[] = {
	{ "a thread's user_time stands still while it is disabled", { TARGET_THREADS, IDS(100) }, 500 },
	{ "a CPU's user_time stands still while it is disabled", { TARGET_CPUS }, 500 },
	{ "a command's user_time goes on while it is disabled", { TARGET_COMMAND }, 1000 },
};

static void reads_user_time_after_a_pause(void **state)
{
	const struct time_row *row = *state;
	const char *const argv[] = { "work", NULL };
	const char *yaml = row->target.ids.n ? "tasks: [{pid: 100, user: 0.5}]" : "workload: {seconds: 4, user: 2}";
	struct spy *spy =
		spy_start(yaml, "user_time", (struct session_config){ row->target, "work", .may_pause = true });
	assert_int_equal(processes_call(spy->backend, start_workload, argv, false), 0);
	spy_advance(spy, 1000);
	spy_enable(spy, false);
	assert_int_equal(spy_read(spy, 2000)->reading.value, row->user_ms * NS_PER_MS);
}

static void a_level_has_a_value_before_anything_is_enabled(void **state UNUSED)
{
	struct spy *spy = spy_new("machine: {cores: 3}", "num_cpus", (struct session_config){ { TARGET_CPUS } });
	spy_open(spy);
	struct reading reading = spy_read(spy, 1000)->reading;
	assert_int_equal(reading.value, 3);
	assert_true(reading.enabled_ns > 0); /* or it would be taken for idle */
	assert_int_equal(reading.running_ns, reading.enabled_ns);
}

static void a_time_that_can_still_be_read_loses_nothing_when_its_target_goes(void **state UNUSED)
{
	struct spy *spy = spy_start("cgroups: [{path: job, removed: 1}]", "duration_time",
				    (struct session_config){ { TARGET_CPUS, .each_cgroup = "^job" } });
	spy_rescan(spy, 1000);
	assert_string_equal(spy_counts(spy, 2000), "job=1000000000(closed)");
	assert_int_equal(session_set(spy->session)->logs[0].read_errno, 0);
}

int main(void)
{
	ADD_TABLE(reads_as_listed, read_rows);
	ADD_TABLE(reads_user_time_after_a_pause, time_rows);
	ADD_TEST(a_level_has_a_value_before_anything_is_enabled);
	ADD_TEST(a_time_that_can_still_be_read_loses_nothing_when_its_target_goes);
	return run_added_tests("read");
}
