/* Which calls a session makes on its counters, and in what order. */
#include "call_trace.h"

#define CPU_PMU "pmus: {cpu: {type: 4, format: {event: 'config:0-7'}}}\n"
#define TWO_CPUS "machine: {cores: 2}\n"
#define ONE_THREAD "tasks: [{pid: 100}]\n"
#define THREE_THREADS "tasks: [{pid: 100}, {pid: 100, tid: 101}, {pid: 100, tid: 102}]\n"
#define HYBRID                                                                     \
	"machine: {cores: 3}\n"                                                    \
	"pmus: {cpu_core: {type: 4, cpus: 0-1, format: &f {event: 'config:0-7'}}," \
	"       cpu_atom: {type: 10, cpus: 2, format: *f}}\n"
#define CS_FAILS(how) "counters: [{event: cs, fail: {" how "}}]\n"

#define CPUS .config.target.kind = TARGET_CPUS
#define SELF .config.target.kind = TARGET_SELF
#define THREAD .config.target = { TARGET_THREADS, .no_inherit = true }, .task = 100
#define PROCESS .config.target.kind = TARGET_PROCESSES, .task = 100
#define FOLLOWED .config.target = { TARGET_PROCESSES, .follow_threads = true }, .task = 100

#define TRY_GROUP(cause) "open faults@0 as leader; open cs@0 in faults@0: " cause "; close faults@0; "
#define OPEN_PAIR "open faults/100 as leader; open cs/100 in faults/100; "
#define CLOSE_PAIR "close cs/100; close faults/100; "
#define RACE "open faults/100 as leader; open cs/100 in faults/100: ECHILD; close faults/100; "

static const struct trace_case opening[] = {
	{ "a software event alone is no group", "", "faults", "open", "open faults@0", CPUS },
	{ "software events of each cgroup share a group", "cgroups: [a1, a2]\n", "faults,cs,migrations", "open",
	  "open faults@0 as leader; open migrations@0 in faults@0; open cs@0", CPUS, .cgroups = "a1,a2,a1" },
	{ "a software group that is too large is opened singly", CS_FAILS("open: E2BIG, times: 1"), "faults,cs", "open",
	  TRY_GROUP("E2BIG") "open faults@0; open cs@0", CPUS },
	{ "a software group that gives ENODEV is opened singly", CS_FAILS("open: ENODEV, times: 1"), "faults,cs",
	  "open", TRY_GROUP("ENODEV") "open faults@0; open cs@0", CPUS },
	{ "a member's lack of descriptors is not blamed on its group", CS_FAILS("open: EMFILE, times: 1"), "faults,cs",
	  "open", TRY_GROUP("EMFILE") "error cannot open cs on CPU 0", CPUS },
	{ "a leader's refusal is not blamed on its group", CS_FAILS("open: E2BIG, times: 1"), "cs,faults", "open",
	  "open cs@0 as leader: E2BIG; error cannot open cs on CPU 0", CPUS },
	{ "a thread's group is built three times before it is given up", ONE_THREAD CS_FAILS("open: ECHILD, times: 3"),
	  "faults,cs", "open", RACE RACE RACE "open faults/100; open cs/100", THREAD },
	{ "a thread's group may give ECHILD 99 times", ONE_THREAD CS_FAILS("read: ECHILD, times: 99"), "faults,cs",
	  "open", OPEN_PAIR "read faults/100: ECHILD x99; read faults/100", THREAD },
	{ "a thread's group that gives ECHILD 100 times is built again",
	  ONE_THREAD CS_FAILS("read: ECHILD, until: 0.0025"), "faults,cs", "open",
	  OPEN_PAIR "read faults/100: ECHILD x100; " CLOSE_PAIR OPEN_PAIR "read faults/100", THREAD,
	  .open_ns = 1000000 },
	{ "the group of a command that is held before its exec is not probed", ONE_THREAD, "faults,cs", "open",
	  OPEN_PAIR "open faults/100 as leader; open cs/100 in faults/100",
	  .config.target = { TARGET_COMMAND, .follow_threads = true }, .task = 100 },
	{ "the group of a command that starts disabled is probed", ONE_THREAD, "faults,cs", "open",
	  OPEN_PAIR "read faults/100; " OPEN_PAIR "read faults/100",
	  .config = { { TARGET_COMMAND, .follow_threads = true }, .starts_disabled = true }, .task = 100 },
	{ "an event that a later CPU refuses is closed on the earlier ones",
	  TWO_CPUS CPU_PMU "counters: [{event: r1, cpu: 1, fail: {open: ENOENT}}, {event: r2, fail: {open: ENOENT}}]\n",
	  "r1,cpu/event=2,cpu=1/", "open", "open r1@0; open r1@1: ENOENT; open r2@1: ENOENT; close r1@0", CPUS },
	{ "a process that keeps starting threads is listed three times",
	  "tasks: [{pid: 100}, {pid: 100, tid: 101, starts: 0.5}, {pid: 100, tid: 102, starts: 2.5},"
	  " {pid: 100, tid: 103, starts: 5.5}]\n",
	  "cs", "open, forget, enable", "enable cs/100; enable cs/101; enable cs/102", PROCESS,
	  .config.descriptor_limit = 1, .open_ns = NS_PER_SECOND },
	{ "a CPU that went offline between two runs is skipped", TWO_CPUS "timeline: [{at: 1, offline: 1}]\n", "cs",
	  "open, close, at 2e9, forget, open", "open cs@0; open cs@1: ENODEV", CPUS },
	{ "ENODEV in a later run on a CPU that is online is an error", CS_FAILS("open: ENODEV, after: 1"), "cs",
	  "open, close, at 2e9, forget, open", "open cs@0: ENODEV; error cannot open cs on CPU 0", CPUS },
	{ "another refusal on a CPU that went offline is an error",
	  "machine: {cores: 2, descriptors: {soft: 4, hard: 4}}\ntimeline: [{at: 1, offline: 1}]\n", "cs",
	  "open, close, at 2e9, forget, open", "open cs@0; open cs@1: EMFILE; error cannot open cs on CPU 1", CPUS },
	{ "a session may have as many counters as its limit", CPU_PMU, "r1,r2", "open", "open r1; open r2", SELF,
	  .config.most_counters = 2 },
	{ "a session may not have one counter more", CPU_PMU, "r1,r2,r3", "open",
	  "error the run needs at least 3 counters, past the limit of 2", SELF, .config.most_counters = 2 },
	/* 3 counters and 16 spare descriptors leave 2, then 3. */
	{ "dummy events take half of two free descriptors", THREE_THREADS, "cs", "open",
	  "open dummy/100; open cs/100; open cs/101; open cs/102", PROCESS, .config.descriptor_limit = 21 },
	{ "dummy events take two of three free descriptors", THREE_THREADS, "cs", "open",
	  "open dummy/100; open dummy/101; open cs/100; open cs/101; open cs/102", PROCESS,
	  .config.descriptor_limit = 22 },
};

static const struct trace_case choosing_cpus[] = {
	{ "a group that X holds together counts only where its member with cpu= does", TWO_CPUS CPU_PMU,
	  "{cs,cpu/event=1,cpu=1/X}", "open", "open cs@1 as leader; open r1@1 in cs@1", CPUS },
	{ "a group that X holds together counts only on its member's kind of core", HYBRID, "{cs,cpu_atom/event=1/X}",
	  "open", "open cs@2 as leader; open 10:1@2 in cs@2", CPUS },
	{ "a group that cannot be enabled goes by its leader's name", CS_FAILS("enable: EIO"), "{cs,faults}",
	  "open, forget, enable", "enable cs@0: EIO; error cannot enable cs", CPUS },
	{ "a task's filter is set on each CPU of its cpu=", TWO_CPUS "tracepoints: {a:b: 1}\n", "a:b/cpu=0-1/", "open",
	  "open 2:1@0; open 2:1@1; filter 2:1@1; filter 2:1@0", SELF, .filter = "x == 1" },
	{ "when a later CPU of cpu= is refused, only what was opened is closed",
	  "machine: {cores: 3, descriptors: {soft: 5, hard: 5}}\n", "cs/cpu=0-2/", "open",
	  "open cs@0; open cs@1; open cs@2: EMFILE; close cs@0; close cs@1; error cannot open cs/cpu=0-2/", SELF },
};

static const struct trace_case switching[] = {
	{ "counters are read CPU by CPU", TWO_CPUS CPU_PMU, "r1,r2", "open, forget, read",
	  "read r1@0; read r2@0; read r1@1; read r2@1", CPUS },
	{ "a command's events are all on after its exec", CPU_PMU, "r1,r2", "open, forget, disable",
	  "disable r1; disable r2", .config.target.kind = TARGET_COMMAND },
	{ "only the leader is enabled, though an event between its members is missing", CS_FAILS("open: ENOENT"),
	  "faults,cs,migrations", "open, forget, enable", "enable faults@0", CPUS },
	{ "the next event leads if the first is missing", CS_FAILS("open: ENOENT"), "cs,faults,migrations",
	  "open, forget, enable", "enable faults@0", CPUS },
	{ "a leader's name switches its group and no other", CPU_PMU, "{r1,r2},{r3,r4},r5", "open, forget, enable r1",
	  "enable r1@0", CPUS, .config.switches_by_name = true },
	{ "a member's name switches its group and no other", CPU_PMU, "{r1,r2},{r3,r4},r5", "open, forget, enable r4",
	  "enable r3@0", CPUS, .config.switches_by_name = true },
	{ "the timer of a hybrid is enabled after its counter, and disabled before it",
	  HYBRID "tasks: [{pid: 100, runs_on: 0}]\n", "cpu_core/event=1/", "open, forget, enable, disable",
	  "enable r1/100; enable dummy/100@2; disable dummy/100@2; disable r1/100", THREAD },
	{ "the hold on a thread ends once its counters are enabled", ONE_THREAD, "cs", "open, forget, enable",
	  "enable cs/100; close dummy/100", PROCESS },
	{ "the hold on a thread stays if other events may be enabled later", ONE_THREAD, "cs", "open, forget, enable",
	  "enable cs/100", PROCESS, .config.switches_by_name = true },
};

#define LATE_THREAD "tasks: [{pid: 100}, {pid: 100, tid: 101, starts: 1}]\n"

static const struct trace_case later[] = {
	/* The first thread has an inherited counter beside its own. */
	{ "inherited counters are enabled first and disabled last", LATE_THREAD, "cs",
	  "open, at 2e9, rescan, forget, enable, disable",
	  "enable cs/100 x2; enable cs/101; disable cs/100; disable cs/101; disable cs/100", FOLLOWED },
	{ "a thread that comes while counting is off stays off", LATE_THREAD, "cs", "open, at 2e9, forget, rescan",
	  "open cs/101", FOLLOWED },
	{ "a thread that has lost its rows gets no more counters",
	  CPU_PMU LATE_THREAD "counters: [{event: r1, task: 101, fail: {open: EMFILE}}]\n", "r1,r2",
	  "open, enable, at 2e9, forget, rescan", "open r1/101: EMFILE", FOLLOWED },
	{ "a member that cannot be opened again is tried until it can",
	  "counters: [{event: cs, fail: {read: EIO, until: 1}}, {event: cs, after: 1, fail: {open: EMFILE, until: "
	  "3}}]\n",
	  "faults,cs", "open, enable, read, forget, at 2e9, reopen, reopen, at 4e9, reopen, reopen",
	  "open cs@0: EMFILE x2; open cs@0; read cs@0; enable cs@0", CPUS },
	{ "a member is tried again though a later one came back",
	  "counters: [{event: cs, fail: {read: EIO, until: 1}}, {event: cs, after: 1, fail: {open: EMFILE, until: 3}},"
	  " {event: migrations, fail: {read: EIO, until: 1}}]\n",
	  "faults,cs,migrations", "open, enable, read, forget, at 2e9, reopen, at 4e9, reopen, reopen",
	  "open cs@0: EMFILE; open migrations@0; read migrations@0; enable migrations@0; "
	  "open cs@0; read cs@0; enable cs@0",
	  CPUS },
};

static void makes_the_calls(void **state)
{
	const struct trace_case *row = *state;
	assert_string_equal(tracer_run(tracer_new(row)), row->want);
}

static const struct counter_state *state_after(const struct trace_case *row, size_t counter)
{
	struct tracer *tracer = tracer_new(row);
	assert_null(strstr(tracer_run(tracer), "error"));
	assert_true(counter < session_snapshot(tracer->session)->states.n);
	return &session_snapshot(tracer->session)->states.at[counter];
}

#define BACK_ONLINE TWO_CPUS CPU_PMU "timeline: [{at: 1, offline: 1}, {at: 2, online: 1}]\n"
#define FOLLOW_HOTPLUG "at 1.5e9, hotplug, at 3e9, hotplug"

static void a_counter_is_reopened_only_if_it_had_been_enabled(void **state UNUSED)
{
	struct trace_case row = { .yaml = BACK_ONLINE "counters: [{event: r1, running: 0}]\n", .events = "r1", CPUS };
	row.steps = "open, " FOLLOW_HOTPLUG;
	assert_false(state_after(&row, 1)->reopened);
	row.steps = "open, enable, at 1, disable, " FOLLOW_HOTPLUG;
	assert_true(state_after(&row, 1)->reopened);
}

static void naming_duration_time_loses_none_of_it(void **state UNUSED)
{
	struct trace_case row = { .yaml = ONE_THREAD,
				  .events = "duration_time,cs",
				  .steps = "open, enable cs, at 1e9, rescan, enable duration_time, at 3e9, read",
				  FOLLOWED,
				  .config.switches_by_name = true };
	assert_int_equal(state_after(&row, 0)->reading.value, 3 * NS_PER_SECOND);
}

static void each_event_has_its_own_time_switched_on(void **state UNUSED)
{
	struct trace_case row = { .yaml = "",
				  .events = "cs,faults",
				  .steps = "open, enable cs, at 10, enable faults, at 30, read",
				  CPUS,
				  .config.switches_by_name = true };
	struct tracer *tracer = tracer_new(&row);
	const struct snapshot *now = session_snapshot(tracer->session);
	assert_int_equal(now->on_ns.n, 2);
	assert_int_equal(now->on_ns.at[0] + now->on_ns.at[1], 0);
	tracer_run(tracer);
	assert_int_equal(now->on_ns.at[0], 30);
	assert_int_equal(now->on_ns.at[1], 20);
}

int main(void)
{
	ADD_TABLE(makes_the_calls, opening);
	ADD_TABLE(makes_the_calls, choosing_cpus);
	ADD_TABLE(makes_the_calls, switching);
	ADD_TABLE(makes_the_calls, later);
	ADD_TEST(a_counter_is_reopened_only_if_it_had_been_enabled);
	ADD_TEST(naming_duration_time_loses_none_of_it);
	ADD_TEST(each_event_has_its_own_time_switched_on);
	return run_added_tests("session calls");
}
