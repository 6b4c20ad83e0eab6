/* CPUs of the x86 guest that leave and return while they are counted. */
#include "vm/guest.h"

#define BOX "uncore_iio_0/event=1/"

static const struct outage {
	const char *name, *before, *args, *steps, *rows;
} outages[] = {
	{ "a CPU is counted again when it returns", "", "-a --per-socket -e " MARKS,
	  "mark 9:1 10:20; offline 9; mark 10:300; online 9; mark 9:4000", "S0/8=0 S1/8=4321" },
	{ "a CPU that stays away spoils no row", "", "-a --per-socket -e " MARKS, "mark 9:1; offline 9; mark 10:20",
	  "S0/8=0 S1/8=21" },
	{ "a group falls apart and is made again", "", "-C 2-3 -A -e '{" MARKS "," MARKS "}'",
	  "mark 3:1; offline 3; mark 2:20; online 3; mark 3:300", "2=20 3=301 2=20 3=301" },
	{ "a CPU leaves twice", "", "-C 5 -e " MARKS,
	  "mark 5:1; offline 5; online 5; mark 5:20; offline 5; online 5; mark 5:300", "=321" },
	{ "a CPU that was offline at the start joins its row", "offline 14 15", "-a --per-die -e " MARKS,
	  "mark 13:1; online 15; mark 15:20", "S0-D0/4=0 S0-D1/4=0 S1-D2/4=0 S1-D3/3=21" },
	{ "a cgroup is counted on a CPU that returns", "mkdir /sys/fs/cgroup/plugged", "-a -e " MARKS " -G plugged",
	  "mark 6:7000; join plugged; mark 6:1; offline 6; online 6; mark 6:20", "plugged=21" },
	{ "a task is counted on a CPU that returns", "", "-e " MARKS, "mark 6:1; offline 6; online 6; mark 6:20",
	  "=21" },
};

static void bring_all_back(void *unused UNUSED)
{
	guest_shell("for cpu in /sys/devices/system/cpu/cpu*/online; do echo 1 >$cpu; done");
}

static void counts_are_whole(void **state)
{
	const struct outage *outage = *state;
	pool_defer(test_pool(), bring_all_back, NULL);
	struct shell_result before = guest_shell("steps '%s'", outage->before);
	assert_status(before, 0);
	struct printed printed = guest_stat("--strict %s steps '%s'", outage->args, outage->steps);
	assert_rows(&printed, outage->rows);
}

static void a_capture_replays_the_outage(void **state UNUSED)
{
	pool_defer(test_pool(), bring_all_back, NULL);
	struct printed printed =
		guest_capture("x86-hotplug", "-a --per-die -e " MARKS "," BOX " steps '"
					     "mark 0:5 9:1; offline 9; mark 10:20; online 9; mark 9:300'");
	assert_rows(&printed, "S0-D0/4=5 S0-D0/1=0 S0-D1/4=0 S0-D1/1=0 S1-D2/4=321 S1-D2/1=0 S1-D3/4=0 S1-D3/1=0");
}

static void no_interval_is_spoiled(void **state UNUSED)
{
	pool_defer(test_pool(), bring_all_back, NULL);
	struct printed printed = guest_stat("--strict -I 100 --summary -C 8-11 --per-socket -e '{" MARKS ",cs}' steps '"
					    "mark 11:1; whole_interval; offline 11; mark 10:20; whole_interval; "
					    "online 11; mark 11:300; whole_interval'");
	double intervals = 0, summary = 0;
	vec_each (row, &printed.rows) {
		if (!row->is_counted || row->share < 100)
			fail_with("a row is spoiled:\n%s%s", printed.text, printed.notes);
		if (text_equal(row->event, MARKS))
			*(row->interval > 0 ? &intervals : &summary) += row->value;
	}
	assert_int_equal(intervals, 321);
	assert_int_equal(summary, 321);
	assert_contains(printed.notes, "CPU 11 was offline");
}

/* How long the box of the second die ran, as a share of how long that of the first did. */
static double share_of_second_die(const char *steps)
{
	pool_defer(test_pool(), bring_all_back, NULL);
	struct printed printed = guest_stat("--strict -a --per-die -e " BOX " steps '%s'", steps);
	assert_int_equal(printed.rows.n, 4);
	return printed.rows.at[1].running_ns / printed.rows.at[0].running_ns;
}

/* The driver moves the counter. Opening it again would double it, and giving it up would halve it. */
static void a_box_outlives_its_cpu(void **state UNUSED)
{
	double share = share_of_second_die("offline 4 5 6; online 4 5 6; offline 7; online 7; sleep 1");
	assert_near("a box's time through hotplug, in percent", 100 * share, 100, 0.25);
}

static void a_box_runs_once_when_its_die_returns(void **state UNUSED)
{
	pool_defer(test_pool(), bring_all_back, NULL);
	struct printed printed =
		guest_stat("-I 100 -A -C 4-7 -e " BOX " steps 'offline 4 5 6 7; online 7 6 5 4; whole_interval'");
	int running = 0;
	vec_each (row, &printed.rows)
		running += row->interval == vec_last(&printed.rows)->interval && row->running_ns > 0;
	if (running != 1)
		fail_with("%d counters ran in the last interval:\n%s", running, printed.text);
}

void add_hotplug_tests(void)
{
	ADD_TEST(a_capture_replays_the_outage);
	ADD_TABLE(counts_are_whole, outages);
	ADD_TEST(no_interval_is_spoiled);
	ADD_TEST(a_box_outlives_its_cpu);
	ADD_TEST(a_box_runs_once_when_its_die_returns);
}
