/* Which CPUs, threads and cgroups a session counts when it opens, and what makes it refuse. */
#include "spy.h"

#define MACHINE                                              \
	"machine: {cores: 4}\ncgroups: [a, b, c]\n" CORE_PMU \
	"tasks: [{pid: 100}, {pid: 100, tid: 101}, {pid: 100, tid: 102}, {pid: 200}, {pid: 300}, {pid: 400}]\n"
#define ONLY_CPU(number) (&(const cpuset){ .at = &(struct cpu){ number }, .n = 1 })

/* `needed` is the number that the refusal gives, or 0 if the counters fit. What can be worked out in advance is refused
 * with its whole size, and the rest at the first counter too many. */
static const struct limit_row {
	const char *name, *events;
	struct target_spec target;
	size_t most, needed;
} limit_rows[] = {
	{ "the counters of CPUs may fill the limit", "cycles,branches", { TARGET_CPUS }, 8 },
	{ "the counters of CPUs add up over the events", "cycles,branches", { TARGET_CPUS }, 5, 8 },
	{ "the counters of cgroups may fill the limit",
	  "cycles,branches",
	  { TARGET_CPUS, .each_cgroup = "a,b,c" },
	  24 },
	{ "each cgroup needs every event on every CPU",
	  "cycles,branches",
	  { TARGET_CPUS, .each_cgroup = "a,b,c" },
	  9,
	  24 },
	{ "machine-wide events count against the limit", "duration_time,num_cpus", { TARGET_SELF }, 1, 2 },
	{ "each thread of a process needs every event", "cycles,branches", { TARGET_PROCESSES, IDS(100) }, 2, 6 },
	{ "duration_time is one counter for all threads", "cycles,duration_time", { TARGET_PROCESSES, IDS(100) }, 4 },
	{ "each process of the machine needs every event", "cycles,branches", { TARGET_EVERY_THREAD }, 2, 8 },
	{ "threads given by id count against the limit", "cycles", { TARGET_THREADS, IDS(100, 101) }, 1, 2 },
	{ "a followed thread needs room for its inherited counter",
	  "cycles",
	  { TARGET_PROCESSES, IDS(200, 300), .follow_threads = true },
	  2,
	  3 },
	{ "a followed thread needs room for its own counter",
	  "cycles",
	  { TARGET_PROCESSES, IDS(200, 300), .follow_threads = true },
	  3,
	  4 },
};

static void keeps_to_the_limit(void **state)
{
	const struct limit_row *row = *state;
	struct spy *spy =
		spy_new(MACHINE, row->events, (struct session_config){ row->target, .most_counters = row->most });
	if (!row->needed) {
		spy_open(spy);
		assert_int_equal(session_set(spy->session)->counters.n, row->most);
		return;
	}
	assert_false(session_open(spy->session, OWN_TASK, &spy->err));
	assert_string_equal(spy->err.what,
			    pool_printf(test_pool(), "the run needs at least %zu counters, past the limit of %zu",
					row->needed, row->most));
	assert_int_equal(spy->n_opens, 0);
}

#define CPU_FOLDER "/sys/devices/system/cpu"
#define UNCORE "machine: {cores: 2}\npmus: {box: {type: 14, cpumask: 0, format: {event: 'config:0-7'}}}\n"

static const struct refusal_row {
	const char *name, *yaml, *events;
	struct target_spec target;
	const char *what;
	const char *unreadable; /* this file gives EIO, which is then the cause */
} refusal_rows[] = {
	{ "an empty set of CPUs is refused",
	  MACHINE,
	  "cycles",
	  { TARGET_CPUS, &(const cpuset){ 0 } },
	  "no CPU is online" },
	{ "a missing process is refused with no errno",
	  MACHINE,
	  "cycles",
	  { TARGET_PROCESSES, IDS(7) },
	  "there is no process 7" },
	{ "a missing thread is refused with no errno",
	  MACHINE,
	  "cycles",
	  { TARGET_THREADS, IDS(7) },
	  "there is no thread 7" },
	{ "a pattern must match a cgroup at the start",
	  MACHINE,
	  "cycles",
	  { TARGET_CPUS, .each_cgroup = "^z" },
	  "no cgroup matches '^z'" },
	{ "a CPU that is not online is refused even if the present ones are unknown",
	  MACHINE,
	  "cycles",
	  { TARGET_CPUS, ONLY_CPU(9) },
	  "cannot read " CPU_FOLDER "/present",
	  CPU_FOLDER "/present" },
	{ "an uncore event is not placed without the topology",
	  UNCORE,
	  "box/event=1/",
	  { TARGET_CPUS, ONLY_CPU(1) },
	  "cannot read " CPU_FOLDER "/cpu1/topology/core_id",
	  CPU_FOLDER "/cpu1/topology/core_id" },
};

static void refuses_to_open(void **state)
{
	const struct refusal_row *row = *state;
	struct spy *spy = spy_new(row->yaml, row->events, (struct session_config){ row->target });
	spy->bad_path = row->unreadable;
	spy->bad_errno = EIO;
	assert_false(session_open(spy->session, OWN_TASK, &spy->err));
	assert_string_equal(spy->err.what, row->what);
	assert_int_equal(spy->err.cause, row->unreadable ? EIO : 0);
}

static void a_process_has_one_counter_of_user_time(void **state UNUSED)
{
	struct spy *spy =
		spy_start(MACHINE, "user_time", (struct session_config){ { TARGET_PROCESSES, IDS(100, 200) } });
	assert_string_equal(spy_counts(spy, 0), "100=0 200=0");
}

static void names_are_not_read_unless_they_are_wanted(void **state UNUSED)
{
	struct spy *spy = spy_start(MACHINE, "cycles", (struct session_config){ { TARGET_PROCESSES, IDS(200) } });
	assert_null(session_set(spy->session)->targets.at[0]->name);
	assert_int_equal(spy_times_asked(spy, "/proc/200/comm"), 0);
}

/* CPUs that come online */

#define LATE_CPU                                                                                             \
	"machine: {cores: 2, offline: 1}\ntimeline: [{at: 1, online: 1}]\ncounters: [{event: cycles, rate: " \
	"1000}]\ncgroups: [a]\n"

static void a_new_cpu_gets_counters_and_a_note(void **state UNUSED)
{
	struct spy *spy =
		spy_start(LATE_CPU CORE_PMU, "duration_time,cycles", (struct session_config){ { TARGET_CPUS } });
	spy_advance(spy, 1000);
	assert_ok(session_follow_hotplug(spy->session, (struct cpu){ 1 }, &spy->err), &spy->err);
	assert_string_equal(spy_counts(spy, 3000), "@0=3000 =3000000000 @1=2000");
	assert_string_equal(spy_notes(spy), "CPU 1 was offline for part of the run");
}

static void a_new_cpu_gets_no_counter_of_another_kind_of_core(void **state UNUSED)
{
	struct spy *spy = spy_start(LATE_CPU "pmus: {cpu_core: {type: 4, cpus: 0}, cpu_atom: {type: 8, cpus: 1}}\n",
				    "cpu_core/cycles/", (struct session_config){ { TARGET_CPUS } });
	spy_advance(spy, 1000);
	assert_ok(session_follow_hotplug(spy->session, (struct cpu){ 1 }, &spy->err), &spy->err);
	assert_string_equal(spy_counts(spy, 3000), "@0=3000");
}

#define NO_ROOM "the run needs at least 2 counters, past the limit of 1"

static const struct hotplug_row {
	const char *name;
	struct cpu cpu;
	struct session_config config;
	const char *what, *unreadable;
} hotplug_rows[] = {
	{ "a new CPU past the limit is an error", { 1 }, { { TARGET_CPUS }, .most_counters = 1 }, NO_ROOM },
	{ "a new CPU past the limit is an error for cgroups",
	  { 1 },
	  { { TARGET_CPUS, .each_cgroup = "a" }, .most_counters = 1 },
	  NO_ROOM },
	{ "a new CPU past the limit is an error when any may have changed",
	  { -1 },
	  { { TARGET_CPUS }, .most_counters = 1 },
	  NO_ROOM },
	{ "a new CPU's topology must be readable",
	  { 1 },
	  { { TARGET_CPUS } },
	  "cannot read " CPU_FOLDER "/cpu1/topology/core_id",
	  CPU_FOLDER "/cpu1/topology/core_id" },
	{ "the present CPUs must be readable when any may have changed",
	  { -1 },
	  { { TARGET_CPUS } },
	  "cannot read " CPU_FOLDER "/present",
	  CPU_FOLDER "/present" },
};

static void fails_to_follow_hotplug(void **state)
{
	const struct hotplug_row *row = *state;
	struct spy *spy = spy_start(LATE_CPU CORE_PMU, "cycles", row->config);
	spy->bad_path = row->unreadable;
	spy->bad_errno = EIO;
	spy_advance(spy, 1000);
	assert_false(session_follow_hotplug(spy->session, row->cpu, &spy->err));
	assert_string_equal(spy->err.what, row->what);
}

int main(void)
{
	ADD_TABLE(keeps_to_the_limit, limit_rows);
	ADD_TABLE(refuses_to_open, refusal_rows);
	ADD_TEST(a_process_has_one_counter_of_user_time);
	ADD_TEST(names_are_not_read_unless_they_are_wanted);
	ADD_TEST(a_new_cpu_gets_counters_and_a_note);
	ADD_TEST(a_new_cpu_gets_no_counter_of_another_kind_of_core);
	ADD_TABLE(fails_to_follow_hotplug, hotplug_rows);
	return run_added_tests("targets");
}
