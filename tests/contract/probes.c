/* Short words for what clauses do, and the search for CPUs and PMUs. All of it goes through the backend. */
#include "contract/contract.h"

#include <stdio.h>

struct counter_request event(uint32_t type, uint64_t config)
{
	struct counter_request request = { .tid = OWN_TASK, .cpu = ANY_CPU, .leader = NO_HANDLE, .cgroup = NO_HANDLE };
	request.attr.base.size = sizeof request.attr;
	request.attr.base.type = type;
	request.attr.base.config = config;
	request.attr.base.exclude_kernel = 1;
	return with_format(request, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
}

struct counter_request task_clock(void)
{
	return event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
}

struct counter_request cycles(void)
{
	return event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

struct counter_request on_cpu(struct counter_request request, struct cpu cpu)
{
	request.attr.base.exclude_kernel = 0;
	request.cpu = cpu;
	return on_task(request, ANY_TASK);
}

struct counter_request on_task(struct counter_request request, pid_t tid)
{
	request.tid = tid;
	return request;
}

struct counter_request led_by(struct counter_request request, struct handle leader)
{
	request.leader = leader;
	return request;
}

struct counter_request disabled(struct counter_request request)
{
	request.attr.base.disabled = 1;
	return request;
}

struct counter_request from_exec(struct counter_request request)
{
	request.attr.base.enable_on_exec = 1;
	return disabled(request);
}

struct counter_request with_format(struct counter_request request, uint64_t read_format)
{
	request.attr.base.read_format = read_format;
	return request;
}

int try_open(struct subject *subject, struct counter_request request)
{
	struct handle handle;
	int result = counters_call(subject->backend, open_counter, &request, &handle);
	if (!result)
		counters_call(subject->backend, close, handle);
	return -result;
}

struct handle must_open(struct subject *subject, struct counter_request request)
{
	struct handle handle;
	assert_int_equal(-counters_call(subject->backend, open_counter, &request, &handle), 0);
	return handle;
}

struct shown show(struct subject *subject, struct handle counter)
{
	struct shown shown;
	assert_int_equal(counters_call(subject->backend, read_counter, counter, &shown, sizeof shown), sizeof shown);
	return shown;
}

void pass_time(struct subject *subject, uint64_t milliseconds)
{
	struct wakeup wakeup;
	uint64_t deadline = counters_call(subject->backend, now_ns) + milliseconds * NS_PER_MS;
	assert_int_equal(processes_call(subject->backend, wait, deadline, &wakeup), 0);
	assert_int_equal(wakeup.cause, WAKE_DEADLINE);
	assert_true(counters_call(subject->backend, now_ns) >= deadline);
}

pid_t hold(struct subject *subject, const char *const *command)
{
	pid_t pid;
	assert_int_equal(processes_call(subject->backend, hold_workload, command, &pid), 0);
	/* Twice, since a task is marked as asleep a moment before it leaves its CPU. */
	for (int asleep = 0; asleep < 2; pass_time(subject, 2))
		asleep = strstr(file_text(subject, "/proc/%d/stat", pid), ") S ") ? asleep + 1 : 0;
	return pid;
}

struct workload_end wait_for_workload(struct subject *subject)
{
	struct wakeup wakeup;
	assert_int_equal(processes_call(subject->backend, wait, NO_DEADLINE, &wakeup), 0);
	assert_int_equal(wakeup.cause, WAKE_WORKLOAD_ENDED);
	return wakeup.workload;
}

struct workload_end run(struct subject *subject, const char *const *command)
{
	assert_int_equal(processes_call(subject->backend, start_workload, command, true), 0);
	return wait_for_workload(subject);
}

__attribute__((format(printf, 2, 0))) static const char *read_text(struct subject *subject, const char *path_format,
								   va_list arguments)
{
	char path[512];
	struct buffer text = { .pool = test_pool() };
	vsnprintf(path, sizeof path, path_format, arguments);
	return files_call(subject->backend, read_file, path, &text) ? NULL : text_trim(buffer_text(&text));
}

const char *file_text(struct subject *subject, const char *path_format, ...)
{
	va_list arguments;
	va_start(arguments, path_format);
	const char *text = read_text(subject, path_format, arguments);
	va_end(arguments);
	return text;
}

cpuset file_cpus(struct subject *subject, const char *path_format, ...)
{
	va_list arguments;
	va_start(arguments, path_format);
	const char *text = read_text(subject, path_format, arguments);
	va_end(arguments);
	cpuset cpus;
	struct error err;
	assert_ok(cpuset_parse(test_pool(), text ?: "", &cpus, &err), &err);
	return cpus;
}

struct cpu online_cpu(struct subject *subject, size_t place)
{
	cpuset online = file_cpus(subject, CPU_FOLDER "/online");
	if (place >= online.n)
		skip_for_want_of(subject, "more CPUs");
	return online.at[place];
}

bool arch_is(struct subject *subject, const char *arch)
{
	struct cpu_identity identity;
	assert_int_equal(files_call(subject->backend, identify_cpu, ANY_CPU, &identity), 0);
	return text_equal(identity.arch, arch);
}

struct found_pmu named_pmu(struct subject *subject, const char *name)
{
	const char *type = file_text(subject, PMU_FOLDER "/%s/type", name);
	if (!type)
		skip_for_want_of(subject, pool_printf(test_pool(), "the PMU %s", name));
	struct found_pmu pmu = { name, (uint32_t)strtoul(type, NULL, 10),
				 file_cpus(subject, PMU_FOLDER "/%s/cpumask", name) };
	if (!pmu.cpus.n)
		pmu.cpus = file_cpus(subject, PMU_FOLDER "/%s/cpus", name);
	return pmu;
}

static struct found_pmu find_pmu(struct subject *subject, bool (*fits)(struct subject *, const struct found_pmu *),
				 size_t place, const char *wanted)
{
	folder_listing names = { 0 };
	assert_int_equal(files_call(subject->backend, list_folder, PMU_FOLDER, test_pool(), &names), 0);
	vec_each (entry, &names) {
		struct found_pmu pmu = named_pmu(subject, entry->name);
		if (fits(subject, &pmu) && place-- == 0)
			return pmu;
	}
	skip_for_want_of(subject, wanted);
}

static bool is_core(struct subject *subject, const struct found_pmu *pmu)
{
	return text_equal(pmu->name, "cpu") || file_text(subject, PMU_FOLDER "/%s/cpus", pmu->name);
}

struct found_pmu core_pmu(struct subject *subject, size_t place)
{
	return find_pmu(subject, is_core, place, place ? "two kinds of core" : "a core PMU");
}

struct counter_request uncore_event(const struct found_pmu *pmu, struct cpu cpu)
{
	return on_cpu(event(pmu->type, 1), cpu);
}

static bool is_uncore(struct subject *subject, const struct found_pmu *pmu)
{
	return text_after(pmu->name, "uncore_") && pmu->cpus.n &&
	       !try_open(subject, uncore_event(pmu, pmu->cpus.at[0]));
}

struct found_pmu uncore_pmu(struct subject *subject, size_t place)
{
	return find_pmu(subject, is_uncore, place, place ? "two Intel uncore PMUs" : "an Intel uncore PMU");
}

struct cpu unlisted_cpu(struct subject *subject, const struct found_pmu *pmu)
{
	cpuset die = file_cpus(subject, CPU_FOLDER "/cpu%d/topology/die_cpus_list", vec_last(&pmu->cpus)->number);
	vec_each (cpu, &die)
		if (cpu->number && !cpuset_has(&pmu->cpus, *cpu))
			return *cpu;
	skip_for_want_of(subject, "a die with more CPUs");
}

const char *cgroup_root(struct subject *subject)
{
	string_vec mounts = text_split(test_pool(), file_text(subject, "/proc/mounts"), '\n');
	vec_each (mount, &mounts) {
		string_vec fields = text_split(test_pool(), *mount, ' ');
		if (fields.n > 2 && text_equal(fields.at[2], "cgroup2"))
			return fields.at[1];
	}
	skip_for_want_of(subject, "a cgroup2 mount");
}
