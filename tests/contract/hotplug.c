/* CPUs that go offline and come back. */
#include "contract/contract.h"

#include <stdio.h>

static const char *switch_of(struct cpu cpu)
{
	return pool_printf(test_pool(), CPU_FOLDER "/cpu%d/online", cpu.number);
}

static void restore_cpu(void *switch_path)
{
	FILE *file = fopen(switch_path, "w");
	if (!file || fputs("1", file) < 0 || fclose(file))
		abort();
}

/* A real CPU comes back when the test ends, at the latest. */
static void unplug(struct subject *subject, struct cpu cpu)
{
	const char *path = switch_of(cpu);
	if (files_call(subject->backend, write_file, path, "0"))
		skip_for_want_of(subject, "CPU hotplug");
	if (subject->is_real)
		pool_defer(test_pool(), restore_cpu, (void *)path);
}

static void plug_in(struct subject *subject, struct cpu cpu)
{
	assert_int_equal(files_call(subject->backend, write_file, switch_of(cpu), "1"), 0);
}

static struct counter_request cpu_clock_on(struct cpu cpu)
{
	return on_cpu(event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), cpu);
}

static bool is_running(struct subject *subject, struct handle counter)
{
	uint64_t before = show(subject, counter).running;
	pass_time(subject, 20);
	return show(subject, counter).running > before;
}

static void offline_cpu_refuses_system_wide_but_not_a_task(struct subject *subject)
{
	struct counter_request bound = task_clock();
	bound.cpu = online_cpu(subject, 1);
	unplug(subject, bound.cpu);
	assert_int_equal(try_open(subject, cpu_clock_on(bound.cpu)), ENODEV);
	assert_int_equal(try_open(subject, bound), 0);
}

static void counter_freezes_for_good(struct subject *subject)
{
	struct cpu cpu = online_cpu(subject, 1);
	struct handle counter = must_open(subject, cpu_clock_on(cpu));
	assert_true(is_running(subject, counter));
	unplug(subject, cpu);
	uint64_t last = show(subject, counter).value;
	assert_false(is_running(subject, counter));
	plug_in(subject, cpu);
	assert_int_equal(counters_call(subject->backend, enable, counter), 0);
	assert_false(is_running(subject, counter));
	assert_int_equal(show(subject, counter).value, last);
	assert_true(is_running(subject, must_open(subject, cpu_clock_on(cpu))));
}

static void group_falls_apart(struct subject *subject)
{
	uint64_t words[3];
	struct cpu cpu = online_cpu(subject, 1);
	struct handle leader = must_open(subject, with_format(cpu_clock_on(cpu), PERF_FORMAT_GROUP));
	must_open(subject, led_by(cpu_clock_on(cpu), leader));
	assert_int_equal(counters_call(subject->backend, read_counter, leader, words, sizeof words), 3 * sizeof *words);
	unplug(subject, cpu);
	assert_int_equal(counters_call(subject->backend, read_counter, leader, words, sizeof words), 2 * sizeof *words);
	assert_int_equal(words[0], 1);
}

static void task_counter_goes_on(struct subject *subject)
{
	struct handle counter = must_open(subject, task_clock());
	struct cpu cpu = online_cpu(subject, 1);
	unplug(subject, cpu);
	plug_in(subject, cpu);
	assert_true(is_running(subject, counter));
}

static void uncore_opens_on_an_offline_cpu(struct subject *subject)
{
	struct found_pmu pmu = uncore_pmu(subject, 0);
	struct cpu cpu = unlisted_cpu(subject, &pmu);
	unplug(subject, cpu);
	assert_int_equal(try_open(subject, uncore_event(&pmu, cpu)), 0);
}

static void uncore_moves_on_and_is_enabled_by_the_move(struct subject *subject)
{
	struct found_pmu pmu = uncore_pmu(subject, 0);
	struct cpu holder = *vec_last(&pmu.cpus);
	unlisted_cpu(subject, &pmu);
	struct handle on = must_open(subject, uncore_event(&pmu, holder));
	struct handle off = must_open(subject, disabled(uncore_event(&pmu, holder)));
	unplug(subject, holder);
	assert_true(is_running(subject, on));
	assert_true(is_running(subject, off));
	plug_in(subject, holder);
	cpuset now = named_pmu(subject, pmu.name).cpus;
	assert_int_equal(now.n, pmu.cpus.n);
	assert_false(cpuset_has(&now, holder));
}

static void offline_cpu_leaves_the_topology(struct subject *subject)
{
	struct cpu first = online_cpu(subject, 0), cpu = online_cpu(subject, 1);
	unplug(subject, cpu);
	cpuset lists[] = { file_cpus(subject, CPU_FOLDER "/online"),
			   file_cpus(subject, CPU_FOLDER "/cpu%d/topology/package_cpus_list", first.number),
			   file_cpus(subject, "/sys/devices/system/node/node0/cpulist") };
	array_each (list, lists)
		assert_false(cpuset_has(list, cpu));
	cpuset present = file_cpus(subject, CPU_FOLDER "/present"), offline = file_cpus(subject, CPU_FOLDER "/offline");
	assert_true(cpuset_has(&present, cpu) && cpuset_has(&offline, cpu));
	assert_null(file_text(subject, CPU_FOLDER "/cpu%d/topology/core_id", cpu.number));
	assert_null(file_text(subject, CPU_FOLDER "/cpu%d/cache/index0/level", cpu.number));
}

static void cpus_of_a_core_pmu_drop_offline_cpus_only_on_x86(struct subject *subject)
{
	struct found_pmu pmu = core_pmu(subject, 1);
	struct cpu cpu = *vec_last(&pmu.cpus);
	unplug(subject, cpu);
	cpuset now = named_pmu(subject, pmu.name).cpus;
	assert_int_equal(cpuset_has(&now, cpu), !arch_is(subject, "x86"));
}

static void hotplug_ends_a_wait(struct subject *subject)
{
	struct wakeup wakeup;
	struct cpu cpu = online_cpu(subject, 1);
	assert_int_equal(processes_call(subject->backend, watch_cpus), 0);
	unplug(subject, cpu);
	assert_int_equal(processes_call(subject->backend, wait,
					counters_call(subject->backend, now_ns) + 10 * NS_PER_SECOND, &wakeup),
			 0);
	assert_int_equal(wakeup.cause, WAKE_CPU_CHANGED);
	assert_int_equal(wakeup.cpu.number, cpu.number);
}

const struct clause hotplug_clauses[] = {
	CLAUSE(offline_cpu_refuses_system_wide_but_not_a_task, DESTRUCTIVE),
	CLAUSE(counter_freezes_for_good, DESTRUCTIVE),
	CLAUSE(group_falls_apart, DESTRUCTIVE),
	CLAUSE(task_counter_goes_on, DESTRUCTIVE),
	CLAUSE(uncore_opens_on_an_offline_cpu, DESTRUCTIVE),
	CLAUSE(uncore_moves_on_and_is_enabled_by_the_move, DESTRUCTIVE),
	CLAUSE(offline_cpu_leaves_the_topology, DESTRUCTIVE),
	CLAUSE(cpus_of_a_core_pmu_drop_offline_cpus_only_on_x86, DESTRUCTIVE | ON_X86_HYBRID),
	{ "cpus_of_an_arm_pmu_keep_offline_cpus", cpus_of_a_core_pmu_drop_offline_cpus_only_on_x86,
	  DESTRUCTIVE | ON_ARM },
	CLAUSE(hotplug_ends_a_wait, DESTRUCTIVE),
	{ 0 },
};
