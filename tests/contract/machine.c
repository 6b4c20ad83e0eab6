/* sysfs, procfs, and the life of a workload. */
#include "contract/contract.h"

#include <signal.h>

static folder_listing list(struct subject *subject, const char *path)
{
	folder_listing listing = { 0 };
	assert_int_equal(files_call(subject->backend, list_folder, path, test_pool(), &listing), 0);
	for (size_t i = 1; i < listing.n; i++)
		assert_true(strcmp(listing.at[i - 1].name, listing.at[i].name) < 0);
	return listing;
}

static void wrong_kinds_of_path(struct subject *subject)
{
	struct buffer text = { .pool = test_pool() };
	folder_listing listing = { 0 };
	assert_int_equal(files_call(subject->backend, read_file, CPU_FOLDER "/nothing", &text), -ENOENT);
	assert_int_equal(files_call(subject->backend, read_file, CPU_FOLDER, &text), -EISDIR);
	assert_int_equal(files_call(subject->backend, list_folder, CPU_FOLDER "/nothing", test_pool(), &listing),
			 -ENOENT);
	assert_int_equal(files_call(subject->backend, list_folder, CPU_FOLDER "/online", test_pool(), &listing),
			 -ENOTDIR);
}

static void pmus_are_links_to_their_folders(struct subject *subject)
{
	folder_listing pmus = list(subject, PMU_FOLDER);
	vec_each (pmu, &pmus)
		assert_false(pmu->is_folder);
	assert_string_equal(file_text(subject, PMU_FOLDER "/software/type"), "1");
	assert_string_equal(file_text(subject, "/sys/devices/software/type"), "1");
	folder_listing software = list(subject, PMU_FOLDER "/software");
	vec_each (entry, &software)
		assert_false(text_equal(entry->name, "format") || text_equal(entry->name, "events"));
}

static void formats_and_aliases_are_plain_text(struct subject *subject)
{
	named_pmu(subject, "msr");
	assert_string_equal(file_text(subject, PMU_FOLDER "/msr/format/event"), "config:0-63");
	assert_string_equal(file_text(subject, PMU_FOLDER "/msr/events/tsc"), "event=0x00");
	assert_null(file_text(subject, PMU_FOLDER "/msr/cpumask"));
}

static void a_core_lies_within_its_package(struct subject *subject)
{
	cpuset online = file_cpus(subject, CPU_FOLDER "/online"), possible = file_cpus(subject, CPU_FOLDER "/possible");
	assert_true(online.n > 0);
	vec_each (cpu, &online) {
		cpuset core = file_cpus(subject, CPU_FOLDER "/cpu%d/topology/core_cpus_list", cpu->number);
		cpuset threads = file_cpus(subject, CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu->number);
		cpuset package = file_cpus(subject, CPU_FOLDER "/cpu%d/topology/package_cpus_list", cpu->number);
		assert_true(cpuset_has(&possible, *cpu) && cpuset_has(&core, *cpu) && cpuset_equal(&core, &threads));
		assert_int_equal(cpuset_intersect(test_pool(), &core, &package).n, core.n);
		assert_non_null(file_text(subject, CPU_FOLDER "/cpu%d/topology/physical_package_id", cpu->number));
	}
}

static void a_cpu_links_to_the_node_that_lists_it(struct subject *subject)
{
	struct cpu cpu = online_cpu(subject, 0);
	folder_listing entries = list(subject, pool_printf(test_pool(), CPU_FOLDER "/cpu%d", cpu.number));
	vec_each (entry, &entries)
		if (text_after(entry->name, "node")) {
			cpuset cpus = file_cpus(subject, CPU_FOLDER "/cpu%d/%s/cpulist", cpu.number, entry->name);
			assert_false(entry->is_folder);
			assert_true(cpuset_has(&cpus, cpu));
			return;
		}
	skip_for_want_of(subject, "a kernel with NUMA");
}

static void workload_is_in_proc_until_it_is_reaped(struct subject *subject)
{
	pid_t pid = hold(subject, sleeping_command);
	assert_int_equal(processes_call(subject->backend, start_workload, sleeping_command, true), 0);
	assert_contains(file_text(subject, "/proc/%d/status", pid), pool_printf(test_pool(), "Tgid:\t%d\n", pid));
	assert_non_null(file_text(subject, "/proc/%d/task/%d/comm", pid, pid));
	assert_int_equal(list(subject, pool_printf(test_pool(), "/proc/%d/task", pid)).n, 1);
	assert_int_equal(processes_call(subject->backend, signal_workload, SIGTERM), 0);
	assert_int_equal(wait_for_workload(subject).signal, SIGTERM);
	assert_null(file_text(subject, "/proc/%d/comm", pid));
	assert_int_equal(processes_call(subject->backend, signal_workload, SIGTERM), -ESRCH);
}

static void one_workload_runs_at_a_time(struct subject *subject)
{
	assert_int_equal(processes_call(subject->backend, start_workload, sleeping_command, true), 0);
	assert_int_equal(processes_call(subject->backend, start_workload, busy_command, true), -EBUSY);
}

static void exit_status_of_workload_and_hook(struct subject *subject)
{
	struct workload_end end = run(subject, failing_command);
	assert_true(end.exit_code == 7 && end.signal == 0);
	assert_int_equal(processes_call(subject->backend, run_hook, "exit 7", false, &end), 0);
	assert_int_equal(end.exit_code, 7);
	assert_int_equal(processes_call(subject->backend, run_hook, "true", false, &end), 0);
	assert_int_equal(end.exit_code, 0);
}

static void watched_task_that_is_gone_ends_the_first_wait(struct subject *subject)
{
	struct wakeup wakeup;
	assert_int_equal(processes_call(subject->backend, watch_task, 4194304 + 1, true), 0);
	assert_int_equal(processes_call(subject->backend, wait,
					counters_call(subject->backend, now_ns) + 10 * NS_PER_SECOND, &wakeup),
			 0);
	assert_int_equal(wakeup.cause, WAKE_TASKS_GONE);
	pass_time(subject, 1);
}

static void times_of_what_is_not_there(struct subject *subject)
{
	struct cpu_times times;
	assert_int_equal(counters_call(subject->backend, read_times,
				       (struct time_owner){ TIMES_OF_THREAD, .tid = 4194304 + 1 }, &times),
			 -ESRCH);
	assert_int_equal(counters_call(subject->backend, read_times,
				       (struct time_owner){ TIMES_OF_CPU, .cpu = { 60000 } }, &times),
			 -ENODEV);
}

const struct clause machine_clauses[] = {
	CLAUSE(wrong_kinds_of_path),
	CLAUSE(pmus_are_links_to_their_folders),
	CLAUSE(formats_and_aliases_are_plain_text),
	CLAUSE(a_core_lies_within_its_package),
	CLAUSE(a_cpu_links_to_the_node_that_lists_it),
	CLAUSE(workload_is_in_proc_until_it_is_reaped),
	CLAUSE(one_workload_runs_at_a_time),
	CLAUSE(exit_status_of_workload_and_hook),
	CLAUSE(watched_task_that_is_gone_ends_the_first_wait),
	CLAUSE(times_of_what_is_not_there),
	{ 0 },
};
