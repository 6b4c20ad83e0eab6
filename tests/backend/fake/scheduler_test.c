/* For how long the fake's scheduler gives each group the hardware. */
#include "support/fake.h"

#include <errno.h>
#include <inttypes.h>

enum { TASK = 5, MOST_GROUPS = 12 };

#define PMU(keys)                                                                                          \
	"machine: {cores: 4}\npmus: {cpu: {type: 4, format: {event: 'config:0-7', umask: 'config:8-15'}, " \
	"generic: {cycles: event=0xc}, " keys "}}\n"
#define FOUR PMU("general_counters: 4, fixed_counters: [cycles]")
#define HYBRID(keys) \
	"machine: {cores: 4}\npmus: {big: {type: 4, cpus: 0-1" keys "}, small: {type: 9, cpus: 2-3" keys "}}\n"
#define STAYS "tasks: [{pid: 5}]\n"
#define MOVES "tasks: [{pid: 5, runs_on: [{cpu: 0, seconds: 0.003}, {cpu: 2, seconds: 0.001}]}]\n"

/* A group is written as its raw codes with commas between, then any of: `p` pinned, `x` exclusive, `s` on the PMU
 * `small`, `w` software, `t` for the task, and `@CPU`. Returns the leader, or -errno. */
static int open_group(struct backend *fake, const char *written)
{
	const char *flags = written + strspn(written, "0123456789abcdef,"), *at = strchr(flags, '@');
	bool on_task = strchr(flags, 't');
	int leader = -1, cpu = at ? (int)strtol(at + 1, NULL, 10) : -on_task;
	for (char *next = (char *)written; next < flags; next += *next == ',') {
		struct perf_event_attr attr = {
			.type = strchr(flags, 'w')   ? PERF_TYPE_SOFTWARE
				: strchr(flags, 's') ? 9
						     : PERF_TYPE_RAW,
			.size = sizeof attr,
			.config = strtoull(next, &next, 16),
			.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
			.pinned = leader < 0 && strchr(flags, 'p'),
			.exclusive = leader < 0 && strchr(flags, 'x'),
		};
		int fd = fake_perf_event_open(fake, &attr, on_task ? TASK : ANY_TASK, cpu, leader, 0);
		if (fd < 0)
			return fd;
		leader = leader < 0 ? fd : leader;
	}
	return leader;
}

/* The running time in ms, "empty" or the errno's name. */
static const char *running_time(struct backend *fake, int leader)
{
	uint64_t words[2];
	if (leader < 0)
		return strerrorname_np(-leader);
	if (counters_call(fake, read_counter, (struct handle){ leader }, words, sizeof words) != sizeof words)
		return "empty";
	return pool_printf(test_pool(), "%" PRIu64, words[1] / NS_PER_MS);
}

static const char *run_groups(struct backend *fake, const char *groups, uint64_t ms, uint64_t step_ms)
{
	string_vec written = text_split(test_pool(), groups, ' '), times = { 0 };
	int leaders[MOST_GROUPS];
	for (size_t i = 0; i < written.n; i++)
		leaders[i] = open_group(fake, written.at[i]);
	for (uint64_t now = step_ms; now < ms; now += step_ms)
		fake_advance(fake, now * NS_PER_MS);
	fake_advance(fake, ms * NS_PER_MS);
	for (size_t i = 0; i < written.n; i++)
		vec_add(test_pool(), &times, running_time(fake, leaders[i]));
	return text_join(test_pool(), times.at, times.n, " ");
}

static const struct share_row {
	const char *name, *fixture, *groups;
	uint64_t ms;
	const char *want;
} share_rows[] = {
	{ "all fit", FOUR, "c 1 2 3 4", 24, "24 24 24 24 24" },
	{ "one too many", FOUR, "c 1 2 3 4 5", 24, "20 20 20 20 20 16" },
	{ "the same for a year", FOUR, "c 1 2 3 4 5", 24000000000,
	  "20000000000 20000000000 20000000000 20000000000 20000000000 16000000000" },
	{ "less than a rotation", FOUR, "1 2 3 4 5", 3, "3 3 3 3 0" },
	{ "a slower rotation", PMU("general_counters: 1, rotation: 0.01"), "1 2", 15, "10 5" },
	{ "a second cycles takes a general counter", FOUR, "c c 1,2,3,4", 12, "8 8 8" },
	{ "placing stops at the first that does not fit", FOUR, "1,2,3 4,5 6", 12, "8 4 8" },
	{ "each CPU has its own counters", FOUR, "1,2,3 4,5@1", 8, "8 8" },
	{ "software events take no turn", PMU("general_counters: 1"), "1 3w 2", 8, "4 8 4" },
	{ "a group too large for the PMU", FOUR, "1,2,3,4,5@1 c,1,2,3,4", 4, "EINVAL 4" },
	{ "pinned comes first", FOUR, "1,2 3,4 5p", 8, "4 4 8" },
	{ "pinned with no room", FOUR, "1,2,3p 4,5p 6", 8, "8 empty 8" },
	{ "exclusive is alone", FOUR, "1x 2", 8, "4 4" },
	{ "two want the same counter", PMU("general_counters: 4, only_on: {event=0x48: [2]}"), "148 248", 8, "4 4" },
	{ "one makes way for another", PMU("general_counters: 2, only_on: {event=1: 0-1, event=2: [0]}"), "1 2", 8,
	  "8 8" },
	{ "an event for no counter", PMU("general_counters: 2, only_on: {event=1: []}"), "1", 4, "EINVAL" },
	{ "the CPU's come before the task's", FOUR STAYS, "1,2t 3,4,5", 8, "0 8" },
	{ "a task has the counters where the CPU has no events", FOUR MOVES, "1,2t 3,4,5", 8, "2 8" },
	{ "a task's pinned comes before the CPU's flexible", FOUR MOVES, "1,2pt 3,4,5", 8, "8 2" },
	{ "each kind of core has its share", HYBRID(", general_counters: 1") MOVES, "1t 1st", 40, "30 10" },
	{ "a task's clock stands still on the other kind", HYBRID(", general_counters: 1") MOVES, "1st 2st", 24,
	  "4 2" },
	{ "a task's event that is bound to a CPU", FOUR MOVES, "1t@2 9wt@0 9wt@1", 40, "10 30 0" },
	{ "runs_on needs no scheduled PMU", HYBRID("") MOVES, "1t 1st 9wt@2", 40, "30 10 10" },
	{ "a task leaves a CPU that goes", FOUR MOVES "timeline: [{at: 0.02, offline: 2}]", "9wt@0", 40, "35" },
	{ "a scheduled hybrid answers the probe", HYBRID(", general_counters: 1") STAYS, "9wt@0 9wt@2", 8, "8 0" },
	{ "an older hybrid fixture does not", HYBRID("") STAYS, "9wt@0", 8, "EOPNOTSUPP" },
	{ "a ready machine with fewer counters",
	  "extends: xeon-gold-5415\npmus: {cpu: {general_counters: 2}}\nmachine: {nmi_watchdog: false}", "11 24 48", 12,
	  "8 8 8" },
	{ "a ready machine with no scheduler", "extends: xeon-gold-5415\npmus: {cpu: {general_counters: null}}",
	  "4a4 8a4", 8, "8 8" },
	{ "running is ignored", FOUR "counters: [{event: r1, running: 0.5}]", "1", 8, "8" },
};

static void shares_as_listed(void **state)
{
	const struct share_row *row = *state;
	assert_string_equal(run_groups(test_fake(row->fixture), row->groups, row->ms, row->ms), row->want);
	assert_string_equal(run_groups(test_fake(row->fixture), row->groups, row->ms, row->ms / 7 + 1), row->want);
}

struct ticking_list {
	int sizes[MOST_GROUPS], running[MOST_GROUPS];
	int n, first, clock;
};

/* Runs the list for one millisecond, and returns how many counters it leaves. */
static int tick(struct ticking_list *list, int free, int rotation_ms)
{
	int placed = 0;
	for (int at = list->first; placed < list->n && list->sizes[at] <= free; at = (at + 1) % list->n, placed++) {
		free -= list->sizes[at];
		list->running[at]++;
	}
	if (++list->clock % rotation_ms == 0 && placed < list->n)
		list->first = (list->first + 1) % list->n;
	return free;
}

static int between(unsigned *seed, int least, int most)
{
	return least + rand_r(seed) % (most - least + 1);
}

/* The fake skips whole cycles. This goes through every millisecond, with groups on CPU 0 and on a task that moves
 * between CPU 0, another of its kind and one of the other kind. */
static void agrees_with_counting_each_tick(void **state UNUSED)
{
	for (unsigned trial = 0, seed = 1; trial < 300; trial += test_stride()) {
		int counters = between(&seed, 1, 4), rotation = between(&seed, 1, 5), ms = between(&seed, 1, 3000);
		int stays[] = { between(&seed, 1, 9), between(&seed, 1, 9), between(&seed, 1, 9) };
		struct ticking_list lists[] = { { .n = between(&seed, 0, 4) }, { .n = between(&seed, 1, 6) } };
		string_vec groups = { 0 }, want = { 0 };
		array_each (list, lists)
			for (int i = 0; i < list->n; i++) {
				list->sizes[i] = between(&seed, 1, counters);
				vec_add(test_pool(), &groups,
					pool_printf(test_pool(), "%.*s%s", 2 * list->sizes[i] - 1, "1,2,3,4",
						    list == lists ? "" : "t"));
			}
		for (int now = 0; now < ms; now++) {
			int free = tick(&lists[0], counters, rotation), age = now % (stays[0] + stays[1] + stays[2]);
			if (age < stays[0] + stays[1])
				tick(&lists[1], age < stays[0] ? free : counters, rotation);
		}
		array_each (list, lists)
			for (int i = 0; i < list->n; i++)
				vec_add(test_pool(), &want, pool_printf(test_pool(), "%d", list->running[i]));
		struct backend *fake = test_fake(pool_printf(
			test_pool(),
			HYBRID(", general_counters: %d, rotation: %de-3") "tasks: [{pid: 5, runs_on: [{cpu: 0, "
									  "seconds: "
									  "%de-3}, {cpu: 1, seconds: %de-3}, {cpu: 2, "
									  "seconds: %de-3}]}]",
			counters, rotation, counters, rotation, stays[0], stays[1], stays[2]));
		assert_string_equal(run_groups(fake, text_join(test_pool(), groups.at, groups.n, " "), ms,
					       between(&seed, 1, 2 * ms)),
				    text_join(test_pool(), want.at, want.n, " "));
	}
}

static void pinned_group_is_tried_again_when_enabled(void **state UNUSED)
{
	struct backend *fake = test_fake(PMU("general_counters: 1"));
	struct handle first = { open_group(fake, "1p") }, second = { open_group(fake, "2p") };
	fake_advance(fake, 10 * NS_PER_MS);
	counters_call(fake, close, first);
	fake_advance(fake, 20 * NS_PER_MS);
	assert_string_equal(running_time(fake, second.fd), "empty");
	assert_int_equal(counters_call(fake, enable, second), 0);
	fake_advance(fake, 30 * NS_PER_MS);
	assert_string_equal(running_time(fake, second.fd), "10");
}

static void affinity_overrides_runs_on(void **state UNUSED)
{
	struct backend *fake = test_fake(HYBRID("") MOVES);
	cpuset small = { 0 }, absent = { 0 };
	cpuset_add(test_pool(), &small, (struct cpu){ 3 });
	cpuset_add(test_pool(), &absent, (struct cpu){ 9 });
	assert_int_equal(fake_set_affinity(fake, TASK, &absent), -EINVAL);
	assert_int_equal(fake_set_affinity(fake, TASK + 1, &small), -ESRCH);
	assert_int_equal(fake_set_affinity(fake, TASK, &small), 0);
	assert_string_equal(run_groups(fake, "1t 1st 9wt@3", 8, 8), "0 8 8");
	assert_int_equal(fake_cpu_of_caller(fake).number, 0);
	assert_int_equal(fake_set_affinity(fake, OWN_TASK, &small), 0);
	assert_int_equal(fake_cpu_of_caller(fake).number, 3);
}

int main(void)
{
	ADD_TABLE(shares_as_listed, share_rows);
	ADD_TEST(agrees_with_counting_each_tick);
	ADD_TEST(pinned_group_is_tried_again_when_enabled);
	ADD_TEST(affinity_overrides_runs_on);
	return run_added_tests("fake scheduler");
}
