/* The errors and notes that say why a counter was refused, or why a count is missing or means little. */
#include "call_trace.h"

#include "support/run.h"

#define CPU_PMU "pmus: {cpu: {type: 4, format: {event: 'config:0-7', three: 'config3:0-7', four: 'config4:0-7'}}}\n"
#define FAILS(event, how) "counters: [{event: " event ", fail: {" how "}}]\n"
#define HYBRID "machine: {cores: 2}\npmus: {cpu_core: {type: 4, cpus: 0}, cpu_atom: {type: 10, cpus: 1}}\n"
#define PARANOID(level) "machine: {privileged: false, paranoid: " #level "}\n"

struct message_case {
	const char *name, *yaml, *args;
	const char *messages; /* all of them */
	int status;
};

#define DENIED(what) "cannot open " what ": Permission denied\n  "
#define NEEDS(level, what, needed)                                                                      \
	"perf_event_paranoid is " #level ", and " what " needs " #needed " or less: run with sudo, or " \
	"`sudo sysctl kernel.perf_event_paranoid=" #needed "`\n"
#define CONTAINER(level)                                                                                      \
	"perf_event_paranoid is " #level "; run with sudo, and in a container add CAP_PERFMON and a seccomp " \
	"profile that allows perf_event_open\n"
#define ANY_THREAD(bit) "pmus: {cpu: {type: 4, format: {event: 'config:0-7', any: 'config:" #bit "'}}}\n"
#define BOTH_THREADS NEEDS(3, "counting both threads of a core", 0)
#define ANYTHING NEEDS(3, "counting anything", 2)

static const struct message_case permissions[] = {
	{ "a raw event with the AnyThread bit needs level 0", PARANOID(3) ANY_THREAD(21), "-e r20003c:u true",
	  DENIED("r20003c:u") BOTH_THREADS, 255 },
	{ "an event without the AnyThread bit does not", PARANOID(3) ANY_THREAD(21), "-e cpu/event=0x3c/u true",
	  DENIED("cpu/event=0x3c/u") ANYTHING, 255 },
	{ "bit 21 means nothing on a PMU without AnyThread", PARANOID(3) CPU_PMU, "-e r20003c:u true",
	  DENIED("r20003c:u") ANYTHING, 255 },
	{ "bit 21 means nothing without a core PMU", PARANOID(3), "-e r20003c:u true", DENIED("r20003c:u") ANYTHING,
	  255 },
	{ "a generic event's number holds no AnyThread bit", PARANOID(3) ANY_THREAD(0), "-e instructions:u true",
	  DENIED("instructions:u") ANYTHING, 255 },
	{ "a software event's number holds no AnyThread bit", PARANOID(3) ANY_THREAD(1), "-e faults:u true",
	  DENIED("faults:u") ANYTHING, 255 },
	{ "one's own thread at level 3 needs a lower level", PARANOID(3) "tasks: [{pid: 100}]\n",
	  "-e faults:u -t 100 true", DENIED("faults:u for thread 100") ANYTHING, 255 },
	{ "a command that is refused at a level that allows it may be in a container", FAILS("faults", "open: EACCES"),
	  "-e faults:u true", DENIED("faults:u") CONTAINER(2), 255 },
	{ "threads that are forbidden or have exited leave nothing to watch",
	  "tasks: [{pid: 100}, {pid: 200}]\n"
	  "counters: [{event: faults, task: 100, fail: {open: EPERM}}, {event: faults, task: 200, fail: {open: "
	  "ESRCH}}]\n",
	  "-a --per-thread -e faults --timeout 100",
	  "threads that you may not watch are left out; with sudo they count\n"
	  "none of the threads may be watched: Permission denied\n  perf_event_paranoid is 2; run with sudo\n",
	  255 },
};

#define DOCTOR "`pmulab doctor` says what can be counted here, and -vv shows what was asked for\n"
#define TOO_OLD                                                                                                    \
	": Argument list too long\n  this kernel is too old for config3 or config4; leave out the terms that use " \
	"them\n"
#define NO_SUCH_EVENT "not supported: this CPU or kernel has no such event\n"
#define OPEN_FAULTS(result)                                                                                  \
	"open faults: type 1, config 0x2, config1 0, config2 0, config3 0, precise 0, pid -1, cpu 0, group " \
	"-1: " result "\n"

static const struct message_case refusals[] = {
	{ "the descriptors that are needed leave out times and unsupported events",
	  "machine: {cores: 4, descriptors: {soft: 6, hard: 6}}\n", "-a -e cycles,duration_time,cs,faults true",
	  "cannot open faults on CPU 1: Too many open files\n  8 counters are needed, each a descriptor, and the hard "
	  "limit "
	  "is 6; raise it with `ulimit -n 20` as root, or count less\n",
	  255 },
	{ "config3 needs a newer kernel", "machine: {attr_size: 128}\n" CPU_PMU, "-e cpu/three=1/ true",
	  "cannot open cpu/three=1/" TOO_OLD, 255 },
	{ "config4 needs a newer kernel", "machine: {attr_size: 136}\n" CPU_PMU, "-e cpu/four=1/ true",
	  "cannot open cpu/four=1/" TOO_OLD, 255 },
	{ "E2BIG without those terms does not blame the kernel's age", FAILS("cs", "open: E2BIG"), "-e cs true",
	  "cannot open cs: Argument list too long\n  " DOCTOR, 255 },
	{ "ENODEV on a CPU suggests that it went offline", FAILS("cs", "open: ENODEV"), "-a -e cs true",
	  "cannot open cs on CPU 0: No such device\n  the CPU may have gone offline; try again, or leave it out with "
	  "-C\n",
	  255 },
	{ "a thread that exits before its counters open is an error",
	  "tasks: [{pid: 100}]\n" FAILS("cs", "open: ESRCH"), "-t 100 -e cs true",
	  "thread 100 has exited\n  `ps -eL` lists the processes and their threads\n", 255 },
	{ "an unsupported leader is an error", CPU_PMU FAILS("r1", "open: ENOENT"), "-e {r1,r2} true",
	  "r1 is not supported, and it leads a group\n  this CPU or kernel has no such event\n", 255 },
	{ "the last event that is left of a group does not lead it", CPU_PMU FAILS("r1", "open: ENOENT"),
	  "-e {system_tsc_freq,r1} true", "system_tsc_freq: this machine does not tell it\nr1: " NO_SUCH_EVENT },
	{ "ENOSYS means that there are no perf events", FAILS("cs", "open: ENOSYS"), "-e cs,faults true",
	  "cs: not supported: this kernel, or the sandbox around us, has no perf events\n" },
	{ "ENXIO means that an event is not supported", FAILS("cs", "open: ENXIO"), "-e cs,faults true",
	  "cs: not supported: the kernel refuses it, or one of its modifiers (No such device or address)\n" },
	{ "a missing software event is not blamed on a cgroup", FAILS("cs", "open: ENOENT"), "-e cs,faults true",
	  "cs: " NO_SUCH_EVENT },
	{ "a missing core event is not blamed on its cgroup", CPU_PMU "cgroups: [web]\n" FAILS("r1", "open: ENOENT"),
	  "-a -e r1,cs -G web true", "r1: " NO_SUCH_EVENT },
	{ "a cgroup has no user time", "cgroups: [web]\n", "-a -e user_time,duration_time,cs -G web true",
	  "user_time: not supported: the kernel keeps this time for CPUs and tasks, not for cgroups\n" },
	{ "-v does not show an open that succeeds", "", "-v -a -e faults true", "" },
	{ "-vv shows an open that succeeds", "", "-vv -a -e faults true", OPEN_FAULTS("ok") },
	{ "-v shows an open that fails", FAILS("faults", "open: EIO"), "-v -a -e faults true",
	  OPEN_FAULTS("Input/output error") "cannot open faults on CPU 0: Input/output error\n  " DOCTOR, 255 },
};

#define METRICS CPU_PMU "metrics: [{name: one, expr: r1 / r2}, {name: two, expr: r3}]\n"
#define LEFT_OUT "left out: metric one needs r1, which you may not count; " CONTAINER(2)
#define STRICT                                                                                                        \
	"--strict: some counts are missing or partial\n  the notes say why; with CSV or JSON on standard error they " \
	"need -v\n"

static const struct message_case forbidden_metrics[] = {
	{ "a metric is left out for its first event, and --strict fails", METRICS FAILS("r1", "open: EPERM"),
	  "--strict -M one,two true", LEFT_OUT STRICT, 255 },
	{ "the first event alone keeps the run going", METRICS FAILS("r1", "open: EPERM"), "-e cs -M one true",
	  LEFT_OUT },
	{ "an event that opened on one CPU shows that the target is allowed",
	  "machine: {cores: 2}\n" METRICS
	  "counters: [{event: r1, fail: {open: EPERM}}, {event: cs, cpu: 1, fail: {open: ENOENT}}]\n",
	  "-a -e cs -M one true", LEFT_OUT "cs: " NO_SUCH_EVENT },
};

#define IDLE "counters: [{event: cs, enabled: 0}]\n"
#define DELAYED "Events disabled\nEvents enabled\n"
#define SWITCHED_OFF DELAYED "cs: not counted: counting was switched off, or nothing ran while it was on"
#define EVERY_MODE ": counts every mode: the clocks ignore :u and :k; user_time and system_time tell them apart\n"
#define TIMES "-e user_time,system_time,duration_time,cs"
#define NO_ROW ": no row: its PMU covers none of the chosen CPUs\n"
#define NOTHING_READ "not counted: a read gave nothing, as it does when a pinned event has lost its counter\n"

static const struct message_case gaps[] = {
	{ "a delayed command that is idle may be setuid", IDLE, "-D 100 -e cs true",
	  SWITCHED_OFF "; nor can a setuid program be counted\n" },
	{ "a delayed thread that is idle may have been switched off", "tasks: [{pid: 100}]\n" IDLE,
	  "-D 100 -t 100 -e cs true", SWITCHED_OFF "\n" },
	{ "an idle cgroup of -G had no task", "cgroups: [web]\n" IDLE, "-a -e cs -G web true",
	  "cs: not counted: no task of the cgroup ran there\n" },
	{ "an idle cgroup of --for-each-cgroup had no task", "cgroups: [web]\n" IDLE,
	  "-a -e cs --for-each-cgroup web true", "cs: not counted: no task of the cgroup ran there\n" },
	{ "only what happens in the kernel is always 0 in user mode", "", "-e cs:u,faults:u,migrations:k true",
	  "cs:u: always 0: this happens only in kernel mode\n" },
	{ "only the clocks ignore a mode", CPU_PMU,
	  "-e cpu-clock:u,task-clock:k,task-clock:uk,task-clock,cycles:u,duration_time:u true",
	  "cpu-clock:u, task-clock:k" EVERY_MODE },
	{ "a clock that fell back to user mode still counts every mode", PARANOID(2), "-e task-clock true",
	  "only user mode is counted (:u), since perf_event_paranoid is 2; `sudo sysctl kernel.perf_event_paranoid=1` "
	  "allows kernel mode\ntask-clock:u" EVERY_MODE },
	{ "an unsupported event is not said to be always 0", FAILS("cs", "open: ENOENT"), "-e cs:u,faults true",
	  "cs:u: " NO_SUCH_EVENT },
	{ "a delay does not apply to a command's CPU times", "", "-D 100 " TIMES " true",
	  DELAYED "user_time, system_time: the command's whole: it goes on while counting is switched off\n" },
	{ "a command's CPU times need no note without a delay", "", TIMES " true", "" },
	{ "a delay applies to the times of CPUs", "", "-a -D 100 " TIMES " true", DELAYED },
	{ "an event has a row if its first PMU covers a chosen CPU", HYBRID, "--strict -C 0 -e cycles true", "" },
	{ "an event has a row if its last PMU covers a chosen CPU", HYBRID, "--strict -C 1 -e cycles true", "" },
	{ "an event without a row makes --strict fail", HYBRID, "--strict -C 0 -e cpu_atom/cycles/,cs true",
	  "cpu_atom/cycles/" NO_ROW STRICT, 255 },
	{ "a note names eight events and counts the rest", "", "-e r1,r2,r3,r4,r5,r6,r7,r8,r9,r10,cs true",
	  "r1, r2, r3, r4, r5, r6, r7, r8 and 2 more: not supported: this machine has no hardware PMU; a virtual "
	  "machine "
	  "has one only if its host passes it through\n" },
	{ "an empty read of an event with cpu= is no count of 0", FAILS("cs", "read: empty"), "-e cs/cpu=0/ true",
	  "cs/cpu=0/: " NOTHING_READ },
};

static void says_as_listed(void **state)
{
	const struct message_case *row = *state;
	struct result result = test_stat(row->yaml, row->args);
	assert_string_equal(result.messages, row->messages);
	assert_int_equal(result.status, row->status);
}

static const char *explain(struct tracer *tracer, struct event_gaps *events)
{
	session_explain_gaps(tracer->session, (struct gaps){ events });
	return test_notes(&tracer->notes);
}

#define BOXES "pmus: {uncore_box_0: {type: 20, cpumask: 0}, uncore_box_1: {type: 21, cpumask: 0}}\n"

static void the_library_is_not_advised_to_use_an_option(void **state UNUSED)
{
	struct trace_case row = { .yaml = BOXES "tasks: [{pid: 100}]\n",
				  .events = "uncore_box_0/config=1/",
				  .steps = "open",
				  .config = { { TARGET_THREADS }, .has_no_options = true },
				  .task = 100 };
	struct tracer *tracer = tracer_new(&row);
	tracer_run(tracer);
	assert_string_equal(
		explain(tracer, (struct event_gaps[1]){ 0 }),
		"uncore_box_0/config=1/: not supported: its PMU counts only whole CPUs, not tasks or cgroups");
}

static void a_fault_on_one_box_gets_the_verdict_of_the_merged_rows(void **state UNUSED)
{
	struct trace_case row = {
		.yaml = BOXES, .events = "uncore_box/config=1/", .steps = "open", .config.target.kind = TARGET_CPUS
	};
	struct event_gaps boxes[] = {
		{ .missing_states = STATE_BIT(COUNT_INVALID), .partial_states = STATE_BIT(COUNT_INVALID) },
		{ .went_backwards = true },
	};
	struct tracer *tracer = tracer_new(&row);
	tracer_run(tracer);
	assert_string_equal(explain(tracer, boxes),
			    "uncore_box/config=1/: partial or not counted: a counter went backwards");
}

/* A region's thread is given the events of metrics, but not the metrics. */
static void a_forbidden_event_is_no_error_where_its_metric_is_unknown(void **state UNUSED)
{
	struct trace_case row = {
		.yaml = FAILS("cs", "open: EPERM"), .events = "cs", .steps = "open", .config.target.kind = TARGET_SELF
	};
	struct tracer *tracer = tracer_new(&row);
	tracer->events.events.at[0].for_metric = true;
	assert_string_equal(tracer_run(tracer), "open cs: EPERM");
}

int main(void)
{
	ADD_TABLE(says_as_listed, permissions);
	ADD_TABLE(says_as_listed, refusals);
	ADD_TABLE(says_as_listed, forbidden_metrics);
	ADD_TABLE(says_as_listed, gaps);
	ADD_TEST(the_library_is_not_advised_to_use_an_option);
	ADD_TEST(a_fault_on_one_box_gets_the_verdict_of_the_merged_rows);
	ADD_TEST(a_forbidden_event_is_no_error_where_its_metric_is_unknown);
	return run_added_tests("session messages");
}
