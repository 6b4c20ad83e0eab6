/* What a run says and shows in its rarer corners. */
#include "support/run.h"

#define CORE "pmus: {cpu: {type: 4}}\n"
#define HYBRID "machine: {cores: 2}\npmus: {cpu_core: {type: 4, cpus: 0}, cpu_atom: {type: 10, cpus: 1}}\n"
#define COMES_BACK "machine: {cores: 2}\ntimeline: [{at: 0.25, offline: 1}, {at: 0.5, online: 1}]\n" CORE
#define WATCHED(arch) "machine: {arch: " arch ", nmi_watchdog: true}\ncounters: [{event: cycles, running: 0}]\n" CORE

static const struct corner {
	const char *name, *fixture, *args;
	int status;
	const char *message, *output; /* parts of each, or NULL */
	const char *unsaid;           /* no message has this; or NULL */
} corners[] = {
	{ "a kernel that allows nothing", "machine: {paranoid: 3, privileged: false}\n" CORE, "-e cycles true", 255,
	  "counting anything needs 2 or less" },
	{ "what stops the retry in user mode is named",
	  "machine: {privileged: false}\n" CORE "counters: [{event: cycles, mode: user, fail: {open: EBUSY}}]",
	  "-e cycles true", 255, "another program has its PMU to itself" },
	{ "a thread is not taken for forbidden when descriptors run out at its retry",
	  "machine: {privileged: false, descriptors: {soft: 4, hard: 4}}\ntasks: [{pid: 9}]",
	  "-a --per-thread -e faults,cs true", 255, "raise it with `ulimit -n" },
	{ "a kernel without perf events", CORE "counters: [{event: cycles, fail: {open: ENOSYS}}]", "-e cycles true", 0,
	  "has no perf events", "<not supported>" },
	{ "a cgroup in which nothing can be counted", "cgroups: [web]\ncounters: [{event: cs, fail: {open: ENOENT}}]",
	  "-a -e cs -G web true", 0, "does not count in this cgroup" },
	{ "a group cannot span cgroups", "cgroups: [web, db]", "-a -e '{cs,faults}' -G web,db true", 0,
	  "faults: not supported: a group's events must be in one cgroup" },
	{ "a named cgroup that is gone when a CPU comes back is no failure, and of many none is named",
	  COMES_BACK "cgroups: [a, b, c, d, e, f, g, h, {path: i, removed: 0.4}]",
	  "-a --strict -e cs --for-each-cgroup a,b,c,d,e,f,g,h,i true", 0, "a cgroup was removed during the run" },
	{ ":P takes the precision that the kernel gives",
	  CORE "counters: [{event: cycles, rate: 9, fail: {open: EOPNOTSUPP, times: 2}}]", "-vv -x, -e cycles:P true",
	  0, "precise 1", "9,,cycles:P" },
	{ "a member that is not supported does not lead a shared read",
	  "tasks: [{pid: 9, exits: 1}]\ncounters: [{event: cs, fail: {open: ENOENT}}, {event: faults, rate: 5}]",
	  "-p 9 -x, -e cs,faults,migrations", 0, "cs: not supported", "5,,faults" },
	{ "a command's time is its whole, whatever the delay", "workload: {user: 0.5}", "-D 500 -x, -e user_time true",
	  0, "user_time: the command's whole", "500000000,ns,user_time" },
	{ "a CPU's time goes on when it is back", COMES_BACK "workload: {user: 0.5}", "-a -x, -e user_time true", 0,
	  "CPU 1 was offline", "500000000,ns,user_time" },
	{ "a CPU that is gone again at once keeps what it had",
	  COMES_BACK "counters: [{event: cycles, rate: 100, fail: {open: ENODEV, after: 0.4}}]",
	  "-a -A -x, -e cycles true", 0, NULL, "CPU1,25,,cycles" },
	{ "a task that never came to the only kind of core asked for",
	  HYBRID "counters: [{event: cpu_atom/cycles/, running: 0}]", "-e cpu_atom/cycles/ true", 0,
	  "did not run on this kind of core, or got no counter there", "<not counted>" },
	{ "on x86 the watchdog is the first suspect", WATCHED("x86"), "-e cycles true", 0,
	  "on the PMU; the NMI watchdog may hold one counter" },
	{ "on arm64 the watchdog need not use the PMU", WATCHED("arm64"), "-e cycles true", 0,
	  "on the PMU; count fewer events, or for longer; if this kernel's lockup watchdog uses the PMU" },
	{ "an unsupported event that is alone in its group leads nothing",
	  CORE "counters: [{event: cycles, fail: {open: ENOENT}}]", "-e '{cycles},cs' true", 0, "has no such event",
	  "<not supported>" },
	{ "an invalid event with no group is not blamed on one",
	  CORE "counters: [{event: cycles, fail: {open: EINVAL}}]", "-e cycles true", 0,
	  "the kernel refuses it, or one of its modifiers" },
	{ "an unknown member is not blamed on its group's size",
	  CORE "counters: [{event: cycles, fail: {open: ENOENT}}]", "-e '{instructions,cycles}' true", 0,
	  "cycles: not supported: this CPU or kernel has no such event" },
	{ "not every refusal on a CPU is blamed on hotplug", CORE "counters: [{event: cycles, fail: {open: ENOMEM}}]",
	  "-a -e cycles true", 255, "`pmulab doctor` says", .unsaid = "offline" },
	{ "a group that no read succeeds on is opened singly",
	  "tasks: [{pid: 9, exits: 1}]\ncounters: [{event: faults, rate: 5, fail: {read: ECHILD, until: 0.5}}]",
	  "-p 9 -vv -x, -e cs,faults", 0,
	  "config 0x2, config1 0, config2 0, config3 0, precise 0, inherit, pid 9, cpu -1, group -1", "5,,faults" },
	{ "--strict fails on an event with no row, wherever it stands", HYBRID,
	  "--strict -C 0 -e cpu_atom/cycles/,cs true", 255, "its PMU covers none of the chosen CPUs" },
	{ "a delay does apply to a counter", "", "-D 500 -e cs true", .unsaid = "the command's whole" },
	{ "with no delay a command's time needs no note", "", "-e user_time true", .unsaid = "the command's whole" },
	{ "a cgroup that gets no descriptors keeps its row",
	  "machine: {descriptors: {soft: 7, hard: 7}}\ncgroups: [a, {path: ab, created: 0.5}]",
	  "-a -x, -e cs,faults --for-each-cgroup ^a true", 0, "came later", "<not counted>,,cs,ab", "(other)" },
	{ "an event that a newer Arm kernel refuses is not replaced",
	  "machine: {arch: arm64, cores: 2}\npmus:\n"
	  "  armv8_big: {type: 8, cpus: 0, driver: arm, generic: {cache-misses: null}, format: {event: 'config:0-15'}, "
	  "events: {l1d_cache_refill: event=0x3}}\n"
	  "  armv8_little: {type: 9, cpus: 1, driver: arm}",
	  "-x, -e cache-misses true", 0, NULL, "<not supported>,,armv8_big/cache-misses/" },
	{ "a pass in which the reference never ran is warned of",
	  "pmus: {cpu: {type: 4, slots: 2}}\ncounters: [{event: instructions, rate: 100}, {event: instructions, run: "
	  "2, running: 0}]",
	  "--exact -e r1,r2,r3 true", 0, "they counted from 0 to 100 of instructions" },
	{ "with the watchdog off, a weak group may take every counter", "pmus: {cpu: {type: 4, general_counters: 2}}",
	  "-x, -e '{r1,r2}:W,r3' true", 0, NULL, ",r1,500000000,50.00" },
	{ "a metric's gap is noted though a later row has a value",
	  "machine: {cores: 2}\ncounters: [{event: cs, cpu: 1, rate: 5}]\nmetrics: [{name: m, expr: 1 / cs}]",
	  "-a -A -M m true", 0, "it divides by zero there" },
	{ "a task that multiplexes for a millisecond needs no timer",
	  HYBRID "workload: {seconds: 0.001}\ncounters: [{event: cycles, rate: 8e6, running: 0.25}]",
	  "-x, -e cycles true", 0, NULL, "4000,,cpu_core/cycles/" },
	{ "kinds of core that miss one nanosecond between them are scaled",
	  HYBRID "counters: [{event: cpu_core/cycles/, readings: [[1, 9990, 1000, 499]]}, {event: cpu_atom/cycles/, "
		 "readings: [[1, 1, 1000, 500]]}]",
	  "-x, -e cycles true", 0, NULL, "10000,,cpu_core/cycles/" },
	{ "--exact keeps a group together behind an event that is not supported",
	  "pmus: {cpu: {type: 4, general_counters: 3, generic: {bus-cycles: null}}}\n"
	  "counters: [{event: r2, run: 1, rate: 10}, {event: r2, run: 2, rate: 20}, {event: r3, run: 1, rate: 10}, "
	  "{event: r3, run: 2, rate: 20}]\n",
	  "--exact -x, -e 'bus-cycles,r1,{r2,r3},r4' true", 0, NULL, "10,,r2,1000000000,100.00,,\n10,,r3" },
	{ "only the clocks ignore the modes", "", "-e faults:u true", .unsaid = "counts every mode" },
	{ "no CPU is online", "machine: {files: {/sys/devices/system/cpu/online: ''}}", "-a -e cs true", 255,
	  "online" },
	{ "--explain names a tracepoint's PMU", "tracepoints: [sched:sched_switch]",
	  "--explain -e sched:sched_switch true", 0, NULL, "tracepoint" },
	{ "--explain tells a hybrid's shares from multiplexing",
	  HYBRID "counters: [{event: cycles, rate: 8, running: 0.5}]", "--explain -e cycles true", 0, NULL,
	  "the other kinds of core cover the rest of its time" },
	{ "--explain says why a metric has no value",
	  CORE "counters: [{event: cycles, running: 0}]\nmetrics: [{name: twice, expr: 2 * cycles}]",
	  "--explain -M twice true", 0, NULL, "an input has no count" },
};

static void says_and_shows(void **state)
{
	const struct corner *corner = *state;
	struct result result = test_stat(corner->fixture, corner->args);
	if (result.status != corner->status)
		fail_with("status %d:\n%s", result.status, result.messages);
	assert_contains(result.messages, corner->message ?: "");
	assert_contains(result.output, corner->output ?: "");
	if (corner->unsaid && strstr(result.messages, corner->unsaid))
		fail_with("'%s' is in:\n%s", corner->unsaid, result.messages);
}

int main(void)
{
	ADD_TABLE(says_and_shows, corners);
	return run_added_tests("run");
}
