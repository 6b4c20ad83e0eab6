#include "support/run.h"

static const struct scene {
	const char *name, *fixture, *findings[4];
} scenes[] = {
	{ "root on a server",
	  "machine: {cores: 4, nmi_watchdog: true, cpuid: GenuineIntel-6-55-4}\ntracepoints: [sched:a, sched:b]\n"
	  "pmus: {cpu: {type: 4, slots: 4}, uncore_imc_0: {type: 14, cpumask: 0}}",
	  { "yes whole CPUs\nyes cgroups\nyes hardware events: 4 in a group\n",
	    "no  every hardware counter: the NMI watchdog holds one\n      sudo sysctl kernel.nmi_watchdog=0\n",
	    "yes uncore events: uncore_imc_0\nyes tracepoints: 2\n", "no tables are installed\n      sudo apt" } },
	{ "a watchdog on arm64",
	  "machine: {arch: arm64, nmi_watchdog: true}\npmus: {armv8_pmuv3: {type: 8, cpus: 0}}",
	  { "no  every hardware counter: the lockup watchdog holds one, if this kernel's uses the PMU\n" } },
	{ "a user at level 2",
	  "machine: {privileged: false}\npmus: {cpu: {type: 4}, power: {type: 14, cpumask: 0}}",
	  { "yes your own tasks, in user mode\n",
	    "no  your own tasks, in kernel mode: perf_event_paranoid is 2\n      sudo sysctl "
	    "kernel.perf_event_paranoid=1\n",
	    "no  uncore events: perf_event_paranoid is 2\n      sudo sysctl kernel.perf_event_paranoid=0\n",
	    "64 or more in a group" } },
	{ "a user at Debian's level 3",
	  "machine: {privileged: false, paranoid: 3}\npmus: {cpu: {type: 4}}",
	  { "no  your own tasks, in user mode: perf_event_paranoid is 3\n      sudo sysctl "
	    "kernel.perf_event_paranoid=2\n",
	    "no  hardware events: perf_event_paranoid is 3" } },
	{ "a virtual machine",
	  "machine: {files: {/proc/mounts: ''}}",
	  { "no  hardware events: this machine has no core PMU", "no  uncore events: this machine has no",
	    "no  cgroups: no cgroup file system", "no  tracepoints" } },
	{ "a sandbox", "counters: [{event: cpu-clock, fail: {open: EPERM}}]", { "--cap-add=PERFMON" } },
	{ "no perf events", "counters: [{event: cpu-clock, fail: {open: ENOSYS}}]", { "CONFIG_PERF_EVENTS" } },
	{ "big.LITTLE",
	  "machine: {cores: 2}\npmus: {big: {type: 8, cpus: 0, slots: 6, driver: arm}, little: {type: 9, cpus: 1, "
	  "slots: 4, driver: arm}}",
	  { "yes hardware events of big: 6 in a group\nyes hardware events of little: 4 in a group\n" } },
};

static void finds(void **state)
{
	const struct scene *scene = *state;
	const char *path =
		test_write(test_folder(), "f.yaml", pool_printf(test_pool(), "pmulab: 1\n%s", scene->fixture));
	struct shell_result result = test_shell("unset PMULAB_TABLES; pmulab doctor --fixture %s", path);
	assert_status(result, 0);
	array_each (finding, scene->findings)
		assert_contains(result.out, *finding ?: "");
}

static void examines_this_machine(void **state UNUSED)
{
	test_need_own_counters();
	assert_contains(test_shell("pmulab doctor").out, "yes your own tasks, in user mode\n");
}

int main(void)
{
	ADD_TABLE(finds, scenes);
	ADD_TEST(examines_this_machine);
	return run_added_tests("doctor");
}
