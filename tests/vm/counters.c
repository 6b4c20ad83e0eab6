/* The arm64 guest: one CPU, whose PMU has six counters and one for cycles. An instruction is a cycle. */
#include "vm/guest.h"

static const double million = 1e6, within_100 = 100 / 20e6, multiplexed = 0.005;

static const struct known_answer {
	const char *name, *args;
	size_t rows;
	double millions, share;
} answers[] = {
	{ "a loop", "-e " USER " loop 20", 1, 20, within_100 },
	{ "cycles", "-e cycles:u loop 20", 1, 20, within_100 },
	{ "other spellings", "-e r8:u,inst_retired:u,armv8_pmuv3/event=8,long/u loop 20", 3, 20, within_100 },
	{ "a group that fills the PMU",
	  "-e '{cycles,instructions,instructions,instructions,instructions,instructions,instructions}:u' loop 20", 7,
	  20, within_100 },
	{ "the mean of repeats", "-r 3 -e " USER " loop 20", 1, 20, within_100 },
	{ "both modes", "-e instructions loop 100", 1, 100, 0.01 },
	{ "the whole CPU", "-a -e " USER " loop 20", 1, 20, 0.001 },
	{ "a cgroup that never leaves the CPU", "-a -e " USER " -G / loop 20", 1, 20, 0.001 },
	{ "children", "-e " USER " sh -c 'loop 20; loop 30; :'", 1, 50, 0.002 },
};

/* The first field of each line. */
static void compare_with_perf(const struct printed *ours, const char *args, double share)
{
	struct shell_result perf = guest_shell("perf stat -x';' --log-fd 1 %s", args);
	assert_status(perf, 0);
	string_vec lines = text_split(test_pool(), perf.out, '\n');
	assert_int_equal(lines.n, ours->rows.n + 1);
	for (size_t i = 0; i < ours->rows.n; i++)
		assert_near("beside perf", ours->rows.at[i].value, strtod(lines.at[i], NULL), share);
}

static void counts_the_truth_as_perf_does(void **state)
{
	const struct known_answer *answer = *state;
	struct printed printed = guest_stat("--strict %s", answer->args);
	assert_int_equal(printed.rows.n, answer->rows);
	vec_each (row, &printed.rows) {
		assert_near(row->event, row->value, answer->millions * million, answer->share);
		assert_true(row->share == 100);
	}
	/* perf drops a count that comes with no time. */
	if (!strstr(answer->args, "-G"))
		compare_with_perf(&printed, answer->args, answer->share);
}

static void twelve_events_share_six_counters(void **state UNUSED)
{
	const char *args = "loop 200";
	/* A capture's case can tell only rows with different names apart. */
	for (int i = 12; i > 0; i--)
		args = pool_printf(test_pool(), "-e armv8_pmuv3/inst_retired,name=i%d/u %s", i, args);
	struct printed printed = guest_capture("arm64-multiplexed", args);
	assert_int_equal(printed.rows.n, 12);
	vec_each (row, &printed.rows) {
		assert_near("scaled", row->value, 200 * million, multiplexed);
		assert_in_range(row->share, 40, 60);
	}
	compare_with_perf(&printed, args, multiplexed);
}

static void no_scale_gives_what_the_counters_saw(void **state UNUSED)
{
	struct printed printed = guest_stat("--no-scale -e %s loop 100", repeated(USER, 12));
	double sum = 0;
	vec_each (row, &printed.rows)
		sum += row->value;
	assert_near("twelve unscaled counts", sum, 6 * 100 * million, multiplexed);
}

static void intervals_add_up(void **state UNUSED)
{
	struct printed printed = guest_stat("--strict -I 10 --summary -e " USER " loop 35");
	double sum = 0;
	vec_each (row, &printed.rows)
		sum += row->interval > 0 ? row->value : 0;
	assert_true(printed.rows.n >= 5);
	assert_near("intervals", sum, 35 * million, within_100);
	assert_int_equal(vec_last(&printed.rows)->value, sum);
}

static const struct target {
	const char *name, *args;
} targets[] = {
	{ "a group one too large, for a command", "" },
	{ "a group one too large, for a CPU", "-a" },
};

static void group_is_refused_unless_weak(void **state)
{
	const struct target *target = *state;
	struct printed strict = guest_stat("%s -e '{%s}' loop 1", target->args, repeated(USER, 7));
	assert_rows(&strict, "=- =- =- =- =- =- =-");
	assert_contains(strict.notes, "does not fit");

	struct printed weak = guest_stat("--strict %s -e '{%s}:W' loop 100", target->args, repeated(USER, 7));
	vec_each (row, &weak.rows)
		assert_near("of a weak group", row->value, 100 * million, multiplexed);
}

static void counters_that_get_no_turn_say_so(void **state UNUSED)
{
	struct printed starved = guest_stat("-e '{%s}'," USER "D loop 20", repeated(USER, 6));
	assert_false(starved.rows.at[0].is_counted);
	assert_near("pinned", vec_last(&starved.rows)->value, 20 * million, within_100);
	assert_contains(starved.notes, "never got a turn");

	struct printed pinned = guest_stat("-e %s loop 1", repeated(USER "D", 7));
	assert_false(vec_last(&pinned.rows)->is_counted);
	assert_contains(pinned.notes, "pinned");
}

static const struct target event_sets[] = {
	{ "one event too many", "-e " SIX "," USER },
	{ "twice too many", "-e " SIX "," SIX },
	{ "cycles has a counter of its own", "-e cycles:u," SIX "," TWO },
	{ "a second cycles takes a general one", "-e cycles:u,cycles:u," SIX },
	{ "groups that never fit together", "-e '{" FOUR "},{" FOUR "},{" THREE "}'" },
	{ "a group holds up the events behind it", "-e '{" FOUR "},{" THREE "}," TWO "'" },
	{ "pinned events beside too many", "-e " USER "D," USER "D," SIX },
	{ "a pinned group beside groups", "-e '{" TWO "}:D,{" THREE "},{" TWO "},{" TWO "}'" },
	{ "a group that a pinned event starves", "-e '" USER "D,{" SIX "}," TWO "'" },
	{ "a weak group that is split", "-e '{" SIX "," TWO "}:W'" },
	{ "too many on the whole CPU", "-a -e '" FOUR ",{" THREE "}," TWO "'" },
};

static void the_fake_schedules_as_the_kernel_does(void **state)
{
	const struct target *set = *state;
	assert_shares_as_on(
		"pmulab: 1\n"
		"machine: {arch: arm64}\n"
		"pmus: {armv8_pmuv3: {type: 8, cpus: 0, driver: arm, general_counters: 6, fixed_counters: [cycles]}}\n"
		"workload: {seconds: 0.4}\n",
		pool_printf(test_pool(), "%s loop 400", set->args));
}

static void exact_counts_twelve_events_in_passes(void **state UNUSED)
{
	/* They must all differ, since equal events share a counter. QEMU counts one cycle for each instruction. */
	struct printed printed = guest_stat("--strict --exact -e instructions:u,cycles:u,r8:u,r11:u "
					    "-e instructions:uh,cycles:uh,r8:uh,r11:uh "
					    "-e instructions:uD,cycles:uD,r8:uD,r11:uD loop 20");
	assert_int_equal(printed.rows.n, 12);
	vec_each (row, &printed.rows) {
		assert_near("exact", row->value, 20 * million, within_100);
		assert_true(row->share == 100);
	}
}

/* The PMU has no event for branches, so two checks are skipped. */
static void doctor_finds_the_counters_honest(void **state UNUSED)
{
	assert_doctor_verifies(7);
}

void add_counter_tests(void)
{
	ADD_TABLE(counts_the_truth_as_perf_does, answers);
	ADD_TEST(twelve_events_share_six_counters);
	ADD_TEST(no_scale_gives_what_the_counters_saw);
	ADD_TEST(intervals_add_up);
	ADD_TABLE(group_is_refused_unless_weak, targets);
	ADD_TEST(counters_that_get_no_turn_say_so);
	ADD_TABLE(the_fake_schedules_as_the_kernel_does, event_sets);
	ADD_TEST(exact_counts_twelve_events_in_passes);
	ADD_TEST(doctor_finds_the_counters_honest);
}
