/* Threads and cgroups that have gone leave the set, and come back for the total. */
#include "spy.h"

#define COUNTING CORE_PMU "counters: [{event: cycles, rate: 1000}]\n"
#define JOBS                                       \
	{                                          \
		TARGET_CPUS, .each_cgroup = "^job" \
	}

static void rescan_and_drop(struct spy *spy, uint64_t ms)
{
	spy_rescan(spy, ms);
	session_drop_gone(spy->session, true);
}

static void a_cgroup_can_be_dropped_and_restored_again_and_again(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "cgroups: [{path: job1, removed: 1}, job2]", "cycles",
				    (struct session_config){ JOBS });
	spy_rescan(spy, 2000);
	for (int i = 0; i < 2; i++) {
		session_drop_gone(spy->session, true);
		assert_string_equal(spy_targets(spy), "job2");
		assert_string_equal(spy_counts(spy, 2000), "job2@0=2000");
		session_restore_gone(spy->session);
		assert_string_equal(spy_targets(spy), "job1(gone) job2");
		assert_string_equal(spy_counts(spy, 2000), "job2@0=2000 job1@0=1000(closed)");
	}
}

/* A new version would cost a new plan in every interval. */
static void the_set_keeps_its_version_while_nothing_more_goes(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "cgroups: [{path: job1, removed: 1}, job2, {path: other, created: 3}]",
				    "cycles", (struct session_config){ JOBS });
	rescan_and_drop(spy, 2000);
	uint64_t version = session_set(spy->session)->version;
	rescan_and_drop(spy, 4000);
	assert_int_equal(session_set(spy->session)->version, version);
}

static void a_thread_that_has_gone_stays_for_its_inherited_counter(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "tasks: [{pid: 100}, {pid: 100, tid: 101, exits: 1}]", "cycles",
				    (struct session_config){ { TARGET_PROCESSES, IDS(100), .follow_threads = true } });
	rescan_and_drop(spy, 2000);
	assert_string_equal(spy_targets(spy), "100 101(gone)");
	assert_string_equal(spy_counts(spy, 2000), "100+=2000 100=2000 101+=1000");
}

/* The cgroup lives from 0 to 1, from 2 to 4 and from 5 on. */
#define THREE_LIVES \
	CORE_PMU "cgroups: [{path: job, removed: 1}, {path: job, created: 2, removed: 4}, {path: job, created: 5}]\n"

static const struct counter_state *total_of_three_lives(const char *yaml)
{
	struct spy *spy = spy_start(yaml, "cycles", (struct session_config){ JOBS });
	for (uint64_t ms = 500; ms <= 8000; ms += 500) {
		rescan_and_drop(spy, ms);
		spy_read(spy, ms);
	}
	session_restore_gone(spy->session);
	assert_string_equal(spy_targets(spy), "job");
	assert_int_equal(session_set(spy->session)->counters.n, 1);
	return session_snapshot(spy->session)->states.at;
}

static void the_lives_of_a_cgroup_add_up(void **state UNUSED)
{
	const struct counter_state *total =
		total_of_three_lives(THREE_LIVES "counters: [{event: cycles, rate: 1000, running: 0.5}]");
	assert_int_equal(total->reading.value, 3000);
	assert_int_equal(total->reading.enabled_ns, 6 * NS_PER_SECOND);
	assert_int_equal(total->reading.running_ns, 3 * NS_PER_SECOND);
	assert_int_equal(total->losses, 0);
}

static const struct loss_row {
	const char *name, *counter;
} loss_rows[] = {
	{ "an earlier life whose last read failed makes the total partial",
	  "fail: {read: EIO, after: 0.9, until: 1.1}" },
	{ "an earlier life that could not be opened makes the total partial",
	  "fail: {open: EIO, after: 1.9, until: 2.1}" },
	{ "an earlier life that went backwards makes the total partial", "readings: [[2.5, 9, 1, 1], [3, 5, 2, 2]]" },
	{ "a last life that went backwards makes the total partial", "readings: [[6, 9, 1, 1], [7, 5, 2, 2]]" },
};

static void a_loss_in_any_life_is_kept(void **state)
{
	const struct loss_row *row = *state;
	const char *yaml = pool_printf(test_pool(), THREE_LIVES "counters: [{event: cycles, %s}]", row->counter);
	assert_int_not_equal(total_of_three_lives(yaml)->losses, 0);
}

static void a_cgroup_that_went_twice_is_restored_once(void **state UNUSED)
{
	struct spy *spy = spy_start(THREE_LIVES, "cycles", (struct session_config){ JOBS });
	for (uint64_t ms = 1000; ms <= 4000; ms += 1000)
		rescan_and_drop(spy, ms);
	assert_string_equal(spy_targets(spy), "");
	session_restore_gone(spy->session);
	assert_string_equal(spy_targets(spy), "job(gone)");
}

int main(void)
{
	ADD_TEST(a_cgroup_can_be_dropped_and_restored_again_and_again);
	ADD_TEST(the_set_keeps_its_version_while_nothing_more_goes);
	ADD_TEST(a_thread_that_has_gone_stays_for_its_inherited_counter);
	ADD_TEST(the_lives_of_a_cgroup_add_up);
	ADD_TABLE(a_loss_in_any_life_is_kept, loss_rows);
	ADD_TEST(a_cgroup_that_went_twice_is_restored_once);
	return run_added_tests("archive");
}
