/* The big.LITTLE guest: CPUs 0 and 1 have one PMU, and 2 and 3 another.
 * QEMU keeps one tally of instructions for all CPUs, so a count takes in a little of what the others run meanwhile. */
#include "vm/guest.h"

/* 20 million instructions on a little core and 40 million on the big ones. */
#define WANDERER "loop 20 0 2 3"

static const double million = 1e6, leeway = 0.02;

static const struct split {
	const char *name, *args;
	double millions[5]; /* of each row; ends with 0 */
} splits[] = {
	{ "each kind counts its own part", "-e " USER " " WANDERER, { 20, 40 } },
	{ "the kinds add up to the truth", "--hybrid-merge -e " USER " " WANDERER, { 60 } },
	{ "one kind alone is not scaled", "-e armv8_cortex_a53/inst_retired/u " WANDERER, { 20 } },
	{ "a group on each kind", "-e '{cycles:u," USER "}' " WANDERER, { 20, 20, 40, 40 } },
	{ "children on different kinds", "-e " USER " sh -c 'loop 20 1; loop 30 2; :'", { 20, 30 } },
	{ "the mean of repeats", "-r 2 -e " USER " " WANDERER, { 20, 40 } },
	{ "whole CPUs per cluster", "-a --per-cluster -e " USER " " WANDERER, { 20, 40 } },
	{ "whole CPUs merged", "-a --per-socket --hybrid-merge -e " USER " " WANDERER, { 60 } },
	{ "cores with one id stay apart", "-a --per-core -e " USER " loop 10 0 1 1 2 2 2 3", { 10, 20, 30, 10 } },
	{ "a CPU of each kind", "-C 0,3 -e " USER " loop 20 0 2 3 3", { 20, 40 } },
	{ "a cgroup", "-a -e " USER " -G job steps 'join job; exec " WANDERER "'", { 20, 40 } },
	{ "a CPU that leaves and returns",
	  "-C 3 -e " USER " steps 'loop 20 3; offline 3; online 3; loop 30 3'",
	  { 50 } },
};

static void rows_hold_the_truth(void **state)
{
	const struct split *split = *state;
	guest_shell("mkdir -p /sys/fs/cgroup/job");
	struct printed printed = guest_stat("%s", split->args);
	size_t n = 0;
	while (split->millions[n] > 0)
		n++;
	assert_int_equal(printed.rows.n, n);
	for (size_t i = 0; i < n; i++)
		assert_near(printed.rows.at[i].event, printed.rows.at[i].value, split->millions[i] * million, leeway);
}

static void a_capture_replays_both_kinds(void **state UNUSED)
{
	struct printed printed = guest_capture("big-little-task", "-e " USER " " WANDERER);
	assert_int_equal(printed.rows.n, 2);
	assert_near("little", printed.rows.at[0].value, 20 * million, leeway);
	assert_near("big", printed.rows.at[1].value, 40 * million, leeway);
}

static void multiplexed_kinds_add_up(void **state UNUSED)
{
	struct printed printed = guest_stat("--strict --hybrid-merge -e %s loop 100 0 2", repeated(USER, 12));
	assert_int_equal(printed.rows.n, 12);
	vec_each (row, &printed.rows) {
		assert_near("scaled and merged", row->value, 200 * million, leeway);
		assert_in_range(row->share, 40, 60);
	}
}

/* Twice as long on the big cores, where a rule that scales both kinds alike would be far off. */
static void each_kind_gets_its_own_count_while_multiplexed(void **state UNUSED)
{
	struct printed printed = guest_stat("--strict -e %s loop 200 0 2 3", repeated(USER, 12));
	assert_int_equal(printed.rows.n, 24);
	vec_each (row, &printed.rows)
		assert_near(row->event, row->value, (strstr(row->event, "a53") ? 200 : 400) * million, leeway);
}

static const struct event_set {
	const char *name, *args;
} event_sets[] = {
	{ "too many on both kinds", "-e " FOUR "," FOUR "," FOUR },
	{ "groups and a pinned event on both kinds", "-e '" USER "D,{" FOUR "},{" TWO "}," USER "'" },
};

static void the_fake_moves_a_task_as_the_kernel_does(void **state)
{
	const struct event_set *set = *state;
	assert_shares_as_on("pmulab: 1\n"
			    "machine: {arch: arm64, cores: 4}\n"
			    "pmus:\n"
			    "  armv8_cortex_a53: &pmu {type: 8, cpus: 0-1, driver: arm, general_counters: 6}\n"
			    "  armv8_cortex_a57: {<<: *pmu, type: 9, cpus: 2-3}\n"
			    "workload: {seconds: 0.6, runs_on: [{cpu: 0, seconds: 0.2}, {cpu: 2, seconds: 0.4}]}\n",
			    pool_printf(test_pool(), "%s loop 200 0 2 3", set->args));
}

/* Neither PMU has an event for branches, so four checks are skipped. */
static void doctor_finds_both_kinds_honest(void **state UNUSED)
{
	assert_doctor_verifies(11);
}

/* Here pmulab often waits for its turn between two reads, while the task runs on. */
static void intervals_are_not_scaled_for_the_time_between_reads(void **state UNUSED)
{
	struct printed printed = guest_stat("-I 10 --summary -e " USER " loop 25 0 2 1 3 0 2");
	double intervals = 0, summary = 0;
	vec_each (row, &printed.rows)
		*(row->interval > 0 ? &intervals : &summary) += row->value;
	assert_near("the summary", summary, 150 * million, leeway);
	assert_near("the intervals", intervals, summary, 0.001);
	assert_null(strstr(printed.notes, "never got a turn"));
}

static void a_kind_that_the_task_never_visits_spoils_nothing(void **state UNUSED)
{
	struct shell_result result =
		guest_shell("taskset -c 2 pmulab stat --strict --hybrid-merge -x, --log-fd 1 -e " USER " loop 20");
	assert_status(result, 0);
	assert_near("on big cores alone", strtod(result.out, NULL), 20 * million, leeway);
}

/* Bound to a CPU, perf's counters have no other kind of core to be misled by. */
static void each_cpu_counts_as_with_perf(void **state UNUSED)
{
	static const char *const args[] = { "-C 0 -e armv8_cortex_a53/inst_retired/u " WANDERER,
					    "-C 2-3 -e armv8_cortex_a57/inst_retired/u " WANDERER };
	array_each (each, args) {
		struct shell_result perf = guest_shell("perf stat -x, --log-fd 1 %s", *each);
		assert_status(perf, 0);
		assert_near("beside perf", guest_stat("%s", *each).rows.at[0].value, strtod(perf.out, NULL), leeway);
	}
}

void add_hybrid_tests(void)
{
	ADD_TABLE(rows_hold_the_truth, splits);
	ADD_TEST(a_capture_replays_both_kinds);
	ADD_TEST(multiplexed_kinds_add_up);
	ADD_TEST(each_kind_gets_its_own_count_while_multiplexed);
	ADD_TABLE(the_fake_moves_a_task_as_the_kernel_does, event_sets);
	ADD_TEST(doctor_finds_both_kinds_honest);
	ADD_TEST(intervals_are_not_scaled_for_the_time_between_reads);
	ADD_TEST(a_kind_that_the_task_never_visits_spoils_nothing);
	ADD_TEST(each_cpu_counts_as_with_perf);
}
