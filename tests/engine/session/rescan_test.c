/* Threads and cgroups that come, go or change their names during a run. */
#include "spy.h"

#include "engine/session/internal.h"

#define COUNTING CORE_PMU "counters: [{event: cycles, rate: 1000}]\n"
#define THREADS "/proc/100/task"
#define FOLLOWED                                                   \
	{                                                          \
		TARGET_PROCESSES, IDS(100), .follow_threads = true \
	}
#define JOBS                                       \
	{                                          \
		TARGET_CPUS, .each_cgroup = "^job" \
	}

/* Whether a rescan at that time lists the threads. */
static bool lists_at(struct spy *spy, uint64_t ms)
{
	size_t before = spy_times_asked(spy, THREADS);
	spy_rescan(spy, ms);
	return spy_times_asked(spy, THREADS) > before;
}

static void threads_are_listed_after_a_birth_or_a_second(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "tasks: [{pid: 100}, {pid: 200, starts: 6.5}]", "cycles",
				    (struct session_config){ FOLLOWED });
	assert_true(lists_at(spy, 5000));
	assert_false(lists_at(spy, 5999));
	assert_true(lists_at(spy, 6000));
	assert_false(lists_at(spy, 6400));
	assert_true(lists_at(spy, 6600));
}

static void threads_are_always_listed_if_the_newest_id_is_unknown(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "tasks: [{pid: 100}]\nmachine: {files: {/proc/loadavg: null}}", "cycles",
				    (struct session_config){ FOLLOWED });
	assert_true(lists_at(spy, 100));
	assert_true(lists_at(spy, 200));
}

static void a_thread_given_by_id_may_exit(void **state UNUSED)
{
	struct spy *spy =
		spy_start(COUNTING "tasks: [{pid: 100, exits: 1}, {pid: 200}]", "cycles",
			  (struct session_config){ { TARGET_THREADS, IDS(100, 200), .follow_threads = true } });
	spy_rescan(spy, 2000);
	assert_string_equal(spy_targets(spy), "100(gone) 200");
}

static void a_command_may_have_ended_at_a_rescan(void **state UNUSED)
{
	const char *const argv[] = { "work", NULL };
	pid_t pid;
	struct spy *spy = spy_new(COUNTING, "cycles",
				  (struct session_config){ { TARGET_COMMAND, .follow_threads = true }, "work" });
	assert_int_equal(processes_call(spy->backend, hold_workload, argv, &pid), 0);
	assert_ok(session_open(spy->session, pid, &spy->err), &spy->err);
	spy->bad_path = pool_printf(test_pool(), "/proc/%d/task", pid);
	spy->bad_errno = ENOENT;
	spy_rescan(spy, 2000);
	assert_string_equal(spy_targets(spy), pool_printf(test_pool(), "%d(gone)", pid));
}

/* Names */

static void the_time_between_reads_of_a_name_doubles(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "tasks: [{pid: 100}]", "cycles",
				    (struct session_config){ FOLLOWED, .by_thread = true });
	struct buffer rescans = { .pool = test_pool() };
	for (unsigned rescan = 1; rescan <= 17; rescan++) {
		size_t before = spy_times_asked(spy, "/proc/100/comm");
		spy_rescan(spy, rescan);
		if (spy_times_asked(spy, "/proc/100/comm") > before)
			buffer_printf(&rescans, " %u", rescan);
	}
	assert_string_equal(buffer_text(&rescans), " 1 2 4 8 16");
}

static void a_thread_gets_its_new_name_whatever_the_others_do(void **state UNUSED)
{
	struct spy *spy = spy_start(
		COUNTING
		"tasks: [{pid: 100, comm: main}, {pid: 100, tid: 101, comm: brief, exits: 1}, {pid: 100, tid: 102}]",
		"cycles", (struct session_config){ FOLLOWED, .by_thread = true });
	const struct counter_set *set = session_set(spy->session);
	spy_rescan(spy, 2000);
	uint64_t version = set->version;
	assert_int_equal(files_call(spy->backend, write_file, "/proc/102/comm", "worker"), 0);
	spy_rescan(spy, 2100);
	assert_string_equal(set->targets.at[0]->name, "main");
	assert_string_equal(set->targets.at[1]->name, "brief");
	assert_string_equal(set->targets.at[2]->name, "worker");
	assert_true(set->version > version);
}

/* Running out of descriptors */

#define TWO_LATE_THREADS \
	COUNTING "tasks: [{pid: 100}, {pid: 100, tid: 101, starts: 1}, {pid: 100, tid: 102, starts: 1}]"

/* The thread of each open counter that is not inherited. */
static const char *open_threads(const struct spy *spy)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (opened, &spy->opened)
		if (handle_is_open(opened->handle) && !opened->request.attr.base.inherit)
			buffer_printf(&out, "%s%d", out.length ? " " : "", opened->request.tid);
	return buffer_text(&out);
}

static void a_thread_that_lacks_one_descriptor_gives_up_all(void **state UNUSED)
{
	struct spy *spy =
		spy_start(TWO_LATE_THREADS, "cycles,branches,instructions", (struct session_config){ FOLLOWED });
	spy->refused_open = spy->n_opens + 2;
	spy_rescan(spy, 1000);
	assert_string_equal(spy_targets(spy), "100 101(left out) 102");
	assert_string_equal(open_threads(spy), "100 100 100 102 102 102");
}

static void giving_up_a_thread_leaves_the_later_ones_open(void **state UNUSED)
{
	struct spy *spy = spy_start(TWO_LATE_THREADS, "cycles", (struct session_config){ FOLLOWED });
	spy_rescan(spy, 1000);
	session_give_up(spy->session, vec_last(&spy->session->instances) - 1, EMFILE);
	assert_string_equal(open_threads(spy), "100 102");
}

static void each_listing_that_lacks_a_descriptor_gives_up_the_newest_late_thread(void **state UNUSED)
{
	struct spy *spy = spy_start(TWO_LATE_THREADS, "cycles,branches", (struct session_config){ FOLLOWED });
	spy_rescan(spy, 1000);
	spy->bad_path = THREADS;
	spy->bad_errno = EMFILE;
	spy_rescan(spy, 2000);
	assert_string_equal(open_threads(spy), "100 100 101 101");
	spy_rescan(spy, 2010);
	assert_string_equal(open_threads(spy), "100 100");
	spy_rescan(spy, 2020);
	assert_string_equal(open_threads(spy), "100 100");
	assert_string_equal(spy_targets(spy), "100 101(left out) 102(left out)");

	spy->bad_path = NULL;
	assert_true(lists_at(spy, 2030));
	assert_false(lists_at(spy, 2040));
}

static void a_listing_that_lacks_a_descriptor_gives_up_even_the_only_cgroup(void **state UNUSED)
{
	struct spy *spy = spy_start(
		COUNTING "cgroups: [{path: job1, removed: 1}, {path: job2, created: 1}, {path: job3, created: 2}]",
		"cycles", (struct session_config){ JOBS });
	spy_rescan(spy, 1000);
	session_drop_gone(spy->session, false);
	spy->bad_path = "/sys/fs/cgroup";
	spy->bad_errno = EMFILE;
	spy_rescan(spy, 2000);
	assert_string_equal(spy_counts(spy, 2000), "job2@0=0(failed)");
	/* Now nothing is left to give up. */
	spy_rescan(spy, 3000);
	assert_string_equal(spy_counts(spy, 3000), "job2@0=0(failed)");
}

/* Cgroups */

static void a_late_cgroup_past_the_limit_is_an_error(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "cgroups: [job1, {path: job2, created: 1}, {path: job3, created: 2}]",
				    "cycles", (struct session_config){ JOBS, .most_counters = 2 });
	spy_rescan(spy, 1000);
	assert_false(session_rescan_targets(spy->session, spy_advance(spy, 2000), &spy->err));
	assert_string_equal(spy->err.what, "the run needs at least 3 counters, past the limit of 2");
}

static void a_cgroup_that_is_made_anew_between_rescans_is_counted_again(void **state UNUSED)
{
	struct spy *spy = spy_start(COUNTING "cgroups: [{path: job, removed: 1}, {path: job, created: 1.5}]", "cycles",
				    (struct session_config){ JOBS });
	spy_rescan(spy, 2000);
	assert_string_equal(spy_counts(spy, 5000), "job@0=4000");
}

#define ANEW " was made anew during the run; its first moments may be missing"

static const struct named_row {
	const char *name, *cgroups;
	uint64_t ms; /* when the session hears of the change */
	const char *note;
	uint64_t count;
} named_rows[] = {
	{ "a named cgroup that is made anew is counted again", "a,job", 2000, "the cgroup job" ANEW, 4000 },
	{ "a named cgroup that is away is not said to be back", "a,job", 1200,
	  "the cgroup job was removed during the run", 1000 },
	{ "a note names one of eight cgroups", "a,b,c,d,e,f,g,job", 2000, "the cgroup job" ANEW, 4000 },
	{ "nine cgroups share their notes", "a,b,c,d,e,f,g,h,job", 2000, "a cgroup" ANEW, 4000 },
};

static void follows_a_named_cgroup(void **state)
{
	const struct named_row *row = *state;
	struct spy *spy = spy_start(
		COUNTING "cgroups: [a, b, c, d, e, f, g, h, {path: job, removed: 1}, {path: job, created: 1.5}]",
		"cycles", (struct session_config){ { TARGET_CPUS, .each_cgroup = row->cgroups } });
	spy_advance(spy, row->ms);
	session_follow_cgroup(spy->session, "/sys/fs/cgroup/job");
	assert_string_equal(spy_notes(spy), row->note);
	assert_int_equal(spy_read(spy, 5000)[session_set(spy->session)->counters.n - 1].reading.value, row->count);
}

int main(void)
{
	ADD_TEST(threads_are_listed_after_a_birth_or_a_second);
	ADD_TEST(threads_are_always_listed_if_the_newest_id_is_unknown);
	ADD_TEST(a_thread_given_by_id_may_exit);
	ADD_TEST(a_command_may_have_ended_at_a_rescan);
	ADD_TEST(the_time_between_reads_of_a_name_doubles);
	ADD_TEST(a_thread_gets_its_new_name_whatever_the_others_do);
	ADD_TEST(a_thread_that_lacks_one_descriptor_gives_up_all);
	ADD_TEST(giving_up_a_thread_leaves_the_later_ones_open);
	ADD_TEST(each_listing_that_lacks_a_descriptor_gives_up_the_newest_late_thread);
	ADD_TEST(a_listing_that_lacks_a_descriptor_gives_up_even_the_only_cgroup);
	ADD_TEST(a_late_cgroup_past_the_limit_is_an_error);
	ADD_TEST(a_cgroup_that_is_made_anew_between_rescans_is_counted_again);
	ADD_TABLE(follows_a_named_cgroup, named_rows);
	return run_added_tests("rescan");
}
