/* The x86 guest: 2 sockets of 2 dies of 2 cores of 2 threads, numbered in that order. Each socket is a node, each die
 * has an L3 and the uncore boxes, and each core an L2. */
#include "vm/guest.h"

/* CPU n marks (n + 1) squared times, so that a CPU in the wrong row shows. */
#define SQUARES "mark 0:1 1:4 2:9 3:16 4:25 5:36 6:49 7:64 8:81 9:100 10:121 11:144 12:169 13:196 14:225 15:256"
#define BOX "uncore_iio_0/event=1/"

struct layout {
	const char *name, *args, *rows;
};

static const struct layout modes[] = {
	{ "the whole machine", "-a", "=1496" },
	{ "a task on every CPU", "", "=1496" },
	{ "per CPU", "-a -A",
	  "0=1 1=4 2=9 3=16 4=25 5=36 6=49 7=64 8=81 9=100 10=121 11=144 12=169 13=196 14=225 15=256" },
	{ "per socket", "-a --per-socket", "S0/8=204 S1/8=1292" },
	{ "per node", "-a --per-node", "N0/8=204 N1/8=1292" },
	{ "per die", "-a --per-die", "S0-D0/4=30 S0-D1/4=174 S1-D2/4=446 S1-D3/4=846" },
	{ "per last cache", "-a --per-cache",
	  "S0-D0-L3-ID0/4=30 S0-D1-L3-ID4/4=174 S1-D2-L3-ID8/4=446 S1-D3-L3-ID12/4=846" },
	{ "per L2", "-a --per-cache=L2",
	  "S0-D0-L2-ID0/2=5 S0-D0-L2-ID2/2=25 S0-D1-L2-ID4/2=61 S0-D1-L2-ID6/2=113 "
	  "S1-D2-L2-ID8/2=181 S1-D2-L2-ID10/2=265 S1-D3-L2-ID12/2=365 S1-D3-L2-ID14/2=481" },
	{ "per cluster", "-a --per-cluster",
	  "S0-D0-CLS0/2=5 S0-D0-CLS2/2=25 S0-D1-CLS4/2=61 S0-D1-CLS6/2=113 "
	  "S1-D2-CLS8/2=181 S1-D2-CLS10/2=265 S1-D3-CLS12/2=365 S1-D3-CLS14/2=481" },
	{ "per core", "-a --per-core",
	  "S0-D0-C0/2=5 S0-D0-C1/2=25 S0-D1-C2/2=61 S0-D1-C3/2=113 "
	  "S1-D2-C0/2=181 S1-D2-C1/2=265 S1-D3-C2/2=365 S1-D3-C3/2=481" },
	{ "per socket, of some CPUs", "-C 1,6-7,15 --per-socket", "S0/3=117 S1/1=256" },
	{ "per core, of the second socket's CPUs alone", "-C 9,14-15 --per-core", "S1-D2-C0/1=100 S1-D3-C3/2=481" },
	{ "the mean of repeats", "-a --per-socket -r 2", "S0/8=204 S1/8=1292" },
};

static void rows_follow_the_topology(void **state)
{
	const struct layout *mode = *state;
	struct printed printed = guest_stat("--strict -e " MARKS " %s " SQUARES, mode->args);
	assert_rows(&printed, mode->rows);
}

static void each_thread_has_its_row(void **state UNUSED)
{
	/* Both are marking only once pmulab has begun, and its command opens their gates. */
	struct shell_result started = guest_shell("cd /tmp; mkfifo a b c; (read x <a; exec mark 3:5 12:7 >c) & echo -n "
						  "$!,; (read x <b; exec mark 8:30 >c) & echo $!");
	struct printed printed =
		guest_stat("-e " MARKS " --per-thread -p %s sh -c 'cd /tmp; for g in a b; do echo >$g; cat c; done'",
			   text_split(test_pool(), started.out, '\n').at[0]);
	assert_int_equal(printed.rows.n, 2);
	assert_int_equal(printed.rows.at[0].value, 12);
	assert_int_equal(printed.rows.at[1].value, 30);
}

/* Every count of these drivers is 0 under QEMU, so the rows and their CPUs show what was opened. */
static const struct layout uncore[] = {
	{ "a box counts on the CPUs of its cpumask", "-a -A -e " BOX, "0=0 4=0 8=0 12=0" },
	{ "a box per socket", "-a --per-socket -e " BOX, "S0/2=0 S1/2=0" },
	{ "a box per core has no row where it has no CPU", "-a --per-core -e " BOX,
	  "S0-D0-C0/1=0 S0-D1-C2/1=0 S1-D2-C0/1=0 S1-D3-C2/1=0" },
	{ "a box alone needs no -a", "-e " BOX, "=0" },
	{ "all the CPUs of a die open it once", "-A -C 4-7 -e " BOX, "4=0" },
	{ "CPUs outside the cpumask open it once for each die", "-A -C 1-3,13,15 -e " BOX, "1=0 13=0" },
	{ "a core's counter opens once for each core", "-A -C 1-4,15 -e cstate_core/c6-residency/",
	  "1=0 2=0 4=0 15=0" },
	{ "an alias of six boxes", "-a --per-node -e bw_in_port1", "N0/2=0 N1/2=0" },
	{ "a group of two PMUs and a software event",
	  "-a --per-socket -e '{" BOX ",uncore_irp_0/event=1/,emulation-faults}'",
	  "S0/2=0 S0/2=0 S0/8=0 S1/2=0 S1/2=0 S1/8=0" },
};

static void uncore_opens_each_counter_once(void **state)
{
	const struct layout *layout = *state;
	struct printed printed = guest_stat("--strict %s true", layout->args);
	assert_rows(&printed, layout->rows);
}

static void boxes_are_merged(void **state UNUSED)
{
	struct shell_result result = guest_shell(
		"pmulab stat --quiet -C 1-7 -e uncore_iio/event=1/ sh -c 'ls -l /proc/$PPID/fd | grep -c perf_event'");
	assert_status(result, 0);
	assert_string_equal(result.out, "12\n"); /* six boxes on each of two dies */
}

static void five_events_on_the_four_counters_of_a_box(void **state UNUSED)
{
	struct printed strict = guest_stat("-C 0 -e '{%s}' true", repeated(BOX, 5));
	assert_rows(&strict, "=- =- =- =- =-");
	assert_contains(strict.notes, "does not fit");

	struct printed weak = guest_stat("-C 0 -e '{%s}:W' sleep 0.3", repeated(BOX, 5));
	double shares = 0;
	vec_each (row, &weak.rows)
		shares += row->share;
	assert_near("five shares of four counters, in percent", shares, 400, 0.1);
}

void add_topology_tests(void)
{
	ADD_TABLE(rows_follow_the_topology, modes);
	ADD_TEST(each_thread_has_its_row);
	ADD_TABLE(uncore_opens_each_counter_once, uncore);
	ADD_TEST(boxes_are_merged);
	ADD_TEST(five_events_on_the_four_counters_of_a_box);
}
