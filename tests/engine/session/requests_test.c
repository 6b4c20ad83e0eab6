/* What a session asks of the kernel, and what it asks next when it is refused. */
#include "call_trace.h"

#define CPU_PMU "pmus: {cpu: {type: 4, format: {event: 'config:0-7'}}}\n"
#define OTHER_PMU "pmus: {other: {type: 20, format: {event: 'config:0-7'}}}\n"
#define FAILS(event, how) "counters: [{event: " event ", fail: {open: " how "}}]\n"
#define USER_ACCESS(text) "machine: {files: {/proc/sys/kernel/perf_user_access: " text "}}\n" CPU_PMU

#define CPUS .config.target.kind = TARGET_CPUS
#define SELF .config.target.kind = TARGET_SELF
#define PAUSES .config.may_pause = true
#define IN_USER_SPACE .config.reads_in_user_space = true

static const struct trace_case attributes[] = {
	{ "a task's hardware group asks to be checked as if an exec enabled it", CPU_PMU, "{r1,r2}", "open",
	  "open r1 as leader off exec -G; open r2 in r1 -G", SELF },
	{ "an exec must not enable the group of a task that may be paused", CPU_PMU, "{r1,r2}", "open",
	  "open r1 as leader off -G; open r2 in r1 -G", SELF, PAUSES },
	{ "a CPU's hardware group is checked even if it may be paused", CPU_PMU, "{r1,r2}", "open",
	  "open r1@0 as leader off exec -G; open r2@0 in r1@0 -G", CPUS, PAUSES },
	{ "single events and software groups need no check", CPU_PMU, "r1,{cs,faults}", "open",
	  "open r1 off -G; open cs as leader off; open faults in cs", SELF },
	{ "a thread that is found later waits for no exec", "tasks: [{pid: 100}, {pid: 100, tid: 101, starts: 1}]\n",
	  "cs", "open, at 2e9, rescan", "open cs/100 off exec x2; open cs/101 off; enable cs/101",
	  .config.target = { TARGET_COMMAND, .follow_threads = true }, .task = 100 },
	{ "a dummy event starts disabled, and needs no privilege", CPU_PMU, "cpu/event=1,cpu=0/", "open",
	  "open r1@0 off -G; open dummy@0 off -k -h", SELF },
	{ "core events ask for user access where the kernel grants it", USER_ACCESS("1"),
	  "r1,cpu/config=2,config1=1/,cs", "open", "open r1 off -G config1=2; open r2 off -G config1=3; open cs off",
	  SELF, IN_USER_SPACE },
	{ "user access is not asked for where it is switched off", USER_ACCESS("0"), "r1", "open", "open r1 off -G",
	  SELF, IN_USER_SPACE },
	{ "user access is not asked for where there is no such setting", CPU_PMU, "r1", "open", "open r1 off -G", SELF,
	  IN_USER_SPACE },
	{ "user access is not asked for by a session that reads with system calls", USER_ACCESS("1"), "r1", "open",
	  "open r1 off -G", SELF },
};

static const struct trace_case fallbacks[] = {
	{ "the precision that :P finds on one CPU is used on the next",
	  "machine: {cores: 2}\n" CPU_PMU FAILS("r1", "EOPNOTSUPP, times: 2"), "r1:PH", "open",
	  "open r1@0 off -G p3: EOPNOTSUPP; open r1@0 off -G p2: EOPNOTSUPP; open r1@0 off -G p1; open r1@1 off -G p1",
	  CPUS },
	{ "a precision that was chosen is not lowered", CPU_PMU FAILS("r1", "EOPNOTSUPP"), "r1:ppH", "open",
	  "open r1 off -G p2: EOPNOTSUPP", SELF },
	{ "exclude_guest is dropped once, and for all CPUs",
	  "machine: {cores: 2}\n" CPU_PMU FAILS("r1", "EINVAL, times: 1"), "r1", "open",
	  "open r1@0 off -G: EINVAL; open r1@0 off; open r1@1 off", CPUS },
	{ "exclude_guest is not put back", CPU_PMU FAILS("r1", "EOPNOTSUPP, times: 2"), "r1", "open",
	  "open r1 off -G: EOPNOTSUPP; open r1 off: EOPNOTSUPP", SELF },
	{ "an unknown event is asked for once", CPU_PMU FAILS("r1", "ENOENT"), "r1", "open", "open r1 off -G: ENOENT",
	  SELF },
	{ "only a core PMU is offered exclude_guest", FAILS("cs", "EOPNOTSUPP"), "cs", "open",
	  "open cs off: EOPNOTSUPP", SELF },
	{ "any PMU that takes it falls back to user mode", "machine: {privileged: false}\n" OTHER_PMU, "other/event=1/",
	  "open", "open 20:1 off: EACCES; open 20:1 off -k -h", SELF },
	{ "modes that were chosen do not fall back", "machine: {privileged: false}\n", "cs:uk", "open",
	  "open cs off -h: EACCES; error cannot open cs:uk", SELF },
	{ "user mode is not tried where kernel mode is allowed", "machine: {paranoid: 1}\n" FAILS("cs", "EACCES"), "cs",
	  "open", "open cs off: EACCES; error cannot open cs", SELF },
};

/* The PMUs have types 8 and 9, which a generic event has in the upper half of its config. */
#define ARM(kernel, events)                                                                                           \
	"machine: {cores: 2, arch: arm64, kernel: '" kernel "'}\n"                                                    \
	"pmus: {armv8_a: &pmu {type: 8, cpus: 0, driver: arm, format: {event: 'config:0-15'}, events: {" events "}}," \
	"       armv8_b: {<<: *pmu, type: 9, cpus: 1}}\n"
#define NO_PMU_TYPES "open 0:800000000 off -G optional: ENOENT"

static const struct trace_case older_arm[] = {
	{ "an older Arm counts a task's branches by the alias that it has", ARM("6.1", "pc_write_retired: event=0xc"),
	  "armv8_a/branches/", "open",
	  "open 0:800000004 off -G: ENOENT; " NO_PMU_TYPES
	  "; open 8:c off -G optional; open dummy@1 off -k -h optional: EOPNOTSUPP",
	  SELF },
	{ "an older Arm counts a task's cache event by its alias", ARM("6.1", "l1d_cache: event=4"),
	  "armv8_a/L1-dcache-loads/", "open",
	  "open 3:800000000 off -G: ENOENT; " NO_PMU_TYPES
	  "; open 8:4 off -G optional; open dummy@1 off -k -h optional: EOPNOTSUPP",
	  SELF },
	{ "an older Arm cannot count a task's event that has no alias", ARM("6.1", "l1d_cache: event=4"),
	  "armv8_a/branches/", "open", "open 0:800000004 off -G: ENOENT; " NO_PMU_TYPES, SELF },
	{ "only ENOENT suggests an older Arm", ARM("6.12", "") FAILS("armv8_a/branches/", "EINVAL"),
	  "armv8_a/branches/H", "open", "open 0:800000004 off -G: EINVAL", SELF },
	{ "an event that has opened once gets no substitute",
	  ARM("6.12", "") FAILS("armv8_a/branches/", "ENOENT, after: 1"), "armv8_a/branches/",
	  "open, close, at 2e9, forget, open", "open 0:800000004@0 off -G: ENOENT", CPUS },
};

static void asks_as_listed(void **state)
{
	const struct trace_case *row = *state;
	struct tracer *tracer = tracer_new(row);
	tracer->shows_attributes = true;
	assert_string_equal(tracer_run(tracer), row->want);
}

int main(void)
{
	ADD_TABLE(asks_as_listed, attributes);
	ADD_TABLE(asks_as_listed, fallbacks);
	ADD_TABLE(asks_as_listed, older_arm);
	return run_added_tests("session requests");
}
