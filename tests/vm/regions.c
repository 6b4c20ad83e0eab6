/* The region calls on the Arm guests, by system calls and in user space. programs/regions.c has the known answers. */
#include "vm/guest.h"

#include <stdio.h>

#define TWO_EVENTS "cycles:u,instructions:u"

static const struct way {
	const char *name;
	int user_access;
} ways[] = { { "regions, read by system calls", 0 }, { "regions, read in user space", 1 } };

static struct printed regions_of(int user_access, const char *events, const char *mode)
{
	assert_status(guest_shell("echo %d >/proc/sys/kernel/perf_user_access", user_access), 0);
	return guest_stat("--regions -e %s regions %s", events, mode);
}

static void nested_regions_count_the_truth(void **state)
{
	const struct way *way = *state;
	struct printed printed = regions_of(way->user_access, TWO_EVENTS, "nested");
	assert_int_equal(printed.rows.n, 6);
	for (size_t i = 0; i < 2; i++) {
		assert_true(printed.rows.at[i].value < 100000);
		assert_near("outer", printed.rows.at[2 + i].value, 100e6, 0.001);
		assert_near("inner", printed.rows.at[4 + i].value, 50e6, 0.001);
	}
}

static void multiplexed_regions_are_scaled(void **state)
{
	const struct way *way = *state;
	struct printed printed = regions_of(way->user_access, repeated("instructions:u", 12), "long");
	assert_int_equal(printed.rows.n, 12);
	vec_each (row, &printed.rows) {
		assert_near("scaled", row->value, 200e6, 0.01);
		assert_in_range(row->share, 40, 60);
	}
}

static double system_calls_of(int n_regions)
{
	return guest_stat("-e raw_syscalls:sys_enter env PMULAB_OUTPUT=/dev/null PMULAB_EVENTS=" TWO_EVENTS
			  " regions empty %d",
			  n_regions)
		.rows.at[0]
		.value;
}

static void an_empty_region_is_cheap_in_user_space(void **state UNUSED)
{
	struct printed printed = regions_of(1, TWO_EVENTS, "empty 10000");
	assert_int_equal(printed.rows.n, 4);
	printf("figure: an empty region counts %.0f instructions, and adds %.0f to the region around it\n",
	       printed.rows.at[3].value / 10000, printed.rows.at[1].value / 10000);
	assert_in_range(printed.rows.at[3].value / 10000, 1, 300);
	assert_int_equal(system_calls_of(10000), system_calls_of(1));
}

/* The page of the other kind's counter is not updated while the thread sleeps. */
static void each_kind_counts_its_own_part_across_sleeps(void **state)
{
	const struct way *way = *state;
	struct printed printed = regions_of(way->user_access, "instructions:u", "wander");
	assert_int_equal(printed.rows.n, 2);
	assert_near("little", printed.rows.at[0].value, 20e6, 0.02);
	assert_near("big", printed.rows.at[1].value, 40e6, 0.02);
}

void add_region_tests(void)
{
	ADD_TABLE(nested_regions_count_the_truth, ways);
	ADD_TABLE(multiplexed_regions_are_scaled, ways);
	ADD_TEST(an_empty_region_is_cheap_in_user_space);
}

void add_hybrid_region_tests(void)
{
	ADD_TABLE(each_kind_counts_its_own_part_across_sleeps, ways);
}
