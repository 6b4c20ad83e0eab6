/* Attaching to threads that may be starting other threads at that moment. */
#include "spy.h"

#define TASKS CORE_PMU "cgroups: [a]\ntasks: [{pid: 100}, {pid: 100, tid: 101}, {pid: 100, tid: 102}]\n"
#define PROCESS TARGET_PROCESSES, IDS(100)

/* `held` lists the threads that have an event which is not inherited, from the opening until the enabling. */
static const struct hold_row {
	const char *name, *events;
	struct session_config config;
	const char *held;
} hold_rows[] = {
	{ "each thread is held once", "duration_time,cycles,branches", { { PROCESS } }, "100 101 102" },
	{ "threads given by id are held", "cycles", { { TARGET_THREADS, IDS(101) } }, "101" },
	{ "no thread is held if nothing is inherited", "cycles", { { PROCESS, .no_inherit = true } }, "" },
	{ "followed threads have counters of their own to hold them",
	  "cycles",
	  { { PROCESS, .follow_threads = true } },
	  "" },
	{ "no thread is held for its times alone", "user_time", { { PROCESS } }, "" },
	{ "a cgroup is not held", "cycles", { { TARGET_CPUS, .each_cgroup = "a" } }, "" },
	/* 3 counters and 16 spare descriptors leave 4, of which dummies may take half. */
	{ "holds take half of the descriptors that are left",
	  "cycles",
	  { { PROCESS }, .descriptor_limit = 23 },
	  "100 101" },
};

static void holds_threads_in_each_run(void **state)
{
	const struct hold_row *row = *state;
	struct spy *spy = spy_new(TASKS, row->events, row->config);
	for (int run = 0; run < 2; run++) {
		spy_open(spy);
		assert_string_equal(spy_dummies(spy), row->held);
		spy_enable(spy, true);
		assert_string_equal(spy_dummies(spy), "");
		session_close(spy->session);
	}
	assert_int_equal(spy->n_opens, spy->opened.n);
}

static void a_hold_that_is_refused_is_done_without(void **state UNUSED)
{
	struct spy *spy = spy_new(TASKS, "cycles", (struct session_config){ { PROCESS } });
	spy->refused_open = 2;
	spy_open(spy);
	assert_string_equal(spy_dummies(spy), "100 102");
}

static void threads_that_are_gone_or_forbidden_are_not_held_in_a_later_run(void **state UNUSED)
{
	struct spy *spy = spy_start(
		CORE_PMU
		"machine: {privileged: false}\ntasks: [{pid: 100, exits: 1}, {pid: 200, owner: other}, {pid: 300}]",
		"cycles:u", (struct session_config){ { TARGET_EVERY_THREAD }, .repeats = true });
	session_close(spy->session);
	spy_advance(spy, 2000);
	spy->n_opens = 0;
	spy_open(spy);
	assert_string_equal(spy_targets(spy), "100(gone) 200(left out) 300");
	assert_string_equal(spy_dummies(spy), "300");
	assert_int_equal(spy->n_opens, 2);
}

/* Thread 101 is born, and process 200 exits, after the first listing but before the first counter is open. */
static const struct newcomer_row {
	const char *name;
	struct target_spec target;
	const char *counts;
} newcomer_rows[] = {
	{ "a thread that is born while we attach gets its own counter", { PROCESS }, "100=1000 101=1000" },
	{ "a thread that is born while we attach is not wanted without inheritance",
	  { PROCESS, .no_inherit = true },
	  "100=1000" },
	{ "a process may exit while we attach",
	  { TARGET_PROCESSES, IDS(100, 200) },
	  "100=1000 200=0(closed) 101=1000" },
	{ "the whole machine's threads are listed only once", { TARGET_EVERY_THREAD }, "100=1000 200=0(closed)" },
};

static void finds_newcomers(void **state)
{
	const struct newcomer_row *row = *state;
	struct spy *spy =
		spy_new(CORE_PMU "counters: [{event: cycles, rate: 1000}]\n"
				 "tasks: [{pid: 100}, {pid: 100, tid: 101, starts: 0.5}, {pid: 200, exits: 0.5}]",
			"cycles", (struct session_config){ row->target });
	spy->open_ends_at_ns = NS_PER_SECOND;
	spy_open(spy);
	spy_enable(spy, true);
	assert_string_equal(spy_counts(spy, 2000), row->counts);
}

static void a_quiet_process_is_opened_once(void **state UNUSED)
{
	struct spy *spy = spy_start(TASKS, "cycles", (struct session_config){ { PROCESS } });
	assert_int_equal(spy->n_opens, 6); /* a hold and a counter for each thread */
}

int main(void)
{
	ADD_TABLE(holds_threads_in_each_run, hold_rows);
	ADD_TEST(a_hold_that_is_refused_is_done_without);
	ADD_TEST(threads_that_are_gone_or_forbidden_are_not_held_in_a_later_run);
	ADD_TABLE(finds_newcomers, newcomer_rows);
	ADD_TEST(a_quiet_process_is_opened_once);
	return run_added_tests("attach");
}
