/* The `dummy` events that measure a task's time on each kind of core. */
#include "spy.h"

#include "engine/session/internal.h"

/* cpu_atom has the most CPUs, so only CPUs 0 and 1 need dummies. */
#define HYBRID                                                                                              \
	"machine: {cores: 5}\npmus: {cpu_core: {type: 4, cpus: 0-1}, cpu_atom: {type: 8, cpus: 2-4}}\n"     \
	"tasks:\n"                                                                                          \
	"- {pid: 100, runs_on: [{cpu: 0, seconds: 0.1}, {cpu: 1, seconds: 0.2}, {cpu: 3, seconds: 0.7}]}\n" \
	"- {pid: 100, tid: 101, runs_on: 4}\n"
#define PROCESS                                                \
	{                                                      \
		TARGET_PROCESSES, IDS(100), .no_inherit = true \
	}
#define THREAD                                               \
	{                                                    \
		TARGET_THREADS, IDS(100), .no_inherit = true \
	}

static const struct timer_row {
	const char *name, *events;
	struct session_config config;
	const char *dummies;
} timer_rows[] = {
	{ "each thread has one timer for all its events",
	  "task-clock,cycles,branches",
	  { PROCESS },
	  "100@0 100@1 101@0 101@1" },
	{ "inherited counters have a timer of their own",
	  "cycles",
	  { { TARGET_THREADS, IDS(100), .follow_threads = true } },
	  "100+@0 100+@1 100@0 100@1" },
	{ "software events need no timer", "task-clock", { PROCESS }, "" },
	{ "whole CPUs need no timer", "cycles", { { TARGET_CPUS } }, "" },
	/* 4 counters and 16 spare descriptors leave 6, of which dummies may take half. */
	{ "a timer has all its descriptors or none", "cycles", { PROCESS, .descriptor_limit = 26 }, "100@0 100@1" },
};

static void opens_timers_in_each_run(void **state)
{
	const struct timer_row *row = *state;
	struct spy *spy = spy_new(HYBRID, row->events, row->config);
	for (int run = 0; run < 2; run++) {
		spy_open(spy);
		assert_string_equal(spy_dummies(spy), row->dummies);
		session_close(spy->session);
		assert_string_equal(spy_dummies(spy), "");
	}
	assert_int_equal(spy->n_opens, spy->opened.n);
}

static void assert_times(const struct counter_state *state, uint64_t on_kind_ms, uint64_t enabled_ms)
{
	assert_int_equal(state->kind_time.on_kind_ns, on_kind_ms * NS_PER_MS);
	assert_int_equal(state->kind_time.enabled_ns, enabled_ms * NS_PER_MS);
}

static void each_counter_gets_its_threads_time_on_its_kind(void **state UNUSED)
{
	struct spy *spy =
		spy_start(HYBRID, "cpu_core/cycles/,{cpu_atom/cycles/,faults}", (struct session_config){ PROCESS });
	const struct counter_state *states = spy_read(spy, 1000);
	assert_times(&states[0], 300, 1000);
	assert_times(&states[1], 700, 1000);
	assert_times(&states[2], 0, 0);
	assert_times(&states[3], 0, 1000);
	assert_times(&states[4], 1000, 1000);
	assert_times(&states[5], 0, 0);
}

static void the_times_are_unknown_after_a_failed_read(void **state UNUSED)
{
	struct spy *spy = spy_start(HYBRID "counters: [{event: dummy, fail: {read: EIO, after: 1.5}}]",
				    "cpu_core/cycles/", (struct session_config){ THREAD });
	assert_times(spy_read(spy, 1000), 300, 1000);
	assert_times(spy_read(spy, 2000), 0, 0);
	uint64_t enabled_ns, on_kind_ns[2];
	assert_false(kind_timer_times(spy->session, spy->session->instances.at[0].timer, &enabled_ns, on_kind_ns));
}

int main(void)
{
	ADD_TABLE(opens_timers_in_each_run, timer_rows);
	ADD_TEST(each_counter_gets_its_threads_time_on_its_kind);
	ADD_TEST(the_times_are_unknown_after_a_failed_read);
	return run_added_tests("kind_time");
}
