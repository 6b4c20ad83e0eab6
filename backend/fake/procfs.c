/* /proc: tasks, mounts, and the kernel's settings. */
#include "backend/fake/view.h"

#include <inttypes.h>

enum { NS_PER_TICK = 10000000, ORDINARY_UID = 1000, OTHER_UID = 1001 };

/* A thread as /proc shows it, from the model or the workload's first. */
struct thread_facts {
	pid_t pid, tid;
	const char *comm;
	bool foreign, is_zombie;
	struct cpu_times times;
	uint64_t started;
};

static struct thread_facts facts_of_task(const struct kernel *kernel, const struct model_task *task)
{
	return (struct thread_facts){ .pid = task->pid == WORKLOAD_PID ? kernel->run->pid : task->pid,
				      .tid = task->tid,
				      .comm = task->comm,
				      .foreign = task->foreign,
				      .times = task_times(kernel, task),
				      .started = task_life(task, kernel->run).from };
}

static struct thread_facts facts_of_run(const struct kernel *kernel)
{
	const struct run *run = kernel->run;
	return (struct thread_facts){ .pid = run->pid,
				      .tid = run->pid,
				      .comm = run->comm,
				      .times = run_times(kernel),
				      .started = run->state == RUN_HELD ? kernel->now : run->life.from };
}

static bool is_alive(const struct kernel *kernel, const struct model_task *task)
{
	return span_has(task_life(task, live_run(kernel)), kernel->now);
}

static void describe_status(struct folder_view folder, struct thread_facts thread)
{
	struct buffer *out = view_open(folder, "status");
	if (!out)
		return;
	int uid = thread.foreign ? OTHER_UID : folder.lookup->kernel->model->privileged ? 0 : ORDINARY_UID;
	buffer_put(out, "Name:\t");
	for (const char *c = thread.comm; *c; c++)
		if (*c == '\n' || *c == '\\')
			buffer_put(out, *c == '\n' ? "\\n" : "\\\\");
		else
			buffer_put_char(out, *c);
	buffer_printf(out, "\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t1\nUid:\t%d\t%d\t%d\t%d\n",
		      thread.is_zombie ? "Z (zombie)" : "S (sleeping)", thread.pid, thread.tid, uid, uid, uid, uid);
}

/* Returns the thread's own folder. */
static struct folder_view describe_thread(struct folder_view parent, struct thread_facts thread)
{
	struct folder_view folder = view_folder(parent, view_numbered(parent, "", thread.tid));
	view_line(folder, "comm", "%s", thread.comm);
	view_line(folder, "cgroup", "0::/");
	describe_status(folder, thread);
	view_line(folder, "stat",
		  "%d (%s) %c 1 %d %d 0 -1 0 0 0 0 0 %" PRIu64 " %" PRIu64 " 0 0 20 0 1 0 %" PRIu64
		  " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0 0",
		  thread.tid, thread.comm, thread.is_zombie ? 'Z' : 'S', thread.pid, thread.pid,
		  thread.times.user_ns / NS_PER_TICK, thread.times.system_ns / NS_PER_TICK,
		  thread.started / NS_PER_TICK);
	return folder;
}

static void describe_task(struct folder_view tasks, const struct model_task *task)
{
	if (is_alive(tasks.lookup->kernel, task))
		describe_thread(tasks, facts_of_task(tasks.lookup->kernel, task));
}

/* `pid` is the process's id in the model. */
static void describe_process(struct folder_view proc, struct thread_facts shown, pid_t pid)
{
	const struct kernel *kernel = proc.lookup->kernel;
	struct folder_view tasks = view_folder(describe_thread(proc, shown), "task");
	if (!tasks.lookup)
		return;
	if (pid == WORKLOAD_PID)
		describe_thread(tasks, facts_of_run(kernel));
	pid_t tid;
	const struct model_task *sought = view_sought_number(tasks, "", &tid) ? model_task(kernel->model, tid) : NULL;
	if (sought && sought->pid == pid)
		describe_task(tasks, sought);
	const struct model_process *process = view_is_listed(tasks) ? model_process(kernel->model, pid) : NULL;
	if (process && pid == WORKLOAD_PID)
		for (size_t i = 0; i < process->n_threads; i++)
			describe_task(tasks, &process->threads[i]);
	else if (process)
		vec_each (index, &kernel->living_tasks.of[process - kernel->model->processes.at])
			describe_task(tasks, &kernel->model->tasks.at[*index]);
}

/* A process stays while any of its threads does. A thread's own folder can be opened, but is not listed. */
static void describe_id(struct folder_view proc, pid_t id)
{
	const struct kernel *kernel = proc.lookup->kernel;
	const struct model_process *process = id == WORKLOAD_PID ? NULL : model_process(kernel->model, id);
	const struct model_task *task = model_task(kernel->model, id);
	if (process && span_has(process->life, kernel->now)) {
		struct thread_facts facts = facts_of_task(kernel, task ?: process->threads);
		facts.tid = id;
		facts.is_zombie = task && !is_alive(kernel, task);
		describe_process(proc, facts, id);
	} else if (task && is_alive(kernel, task)) {
		describe_process(proc, facts_of_task(kernel, task), task->pid);
	} else if (live_run(kernel) && id == kernel->run->pid) {
		describe_process(proc, facts_of_run(kernel), WORKLOAD_PID);
	}
}

/* The last field is the id of the newest task. */
static void put_loadavg(const struct kernel *kernel, struct buffer *out)
{
	const struct run *run = kernel->run;
	pid_t newest = run ? run->pid : 1;
	uint64_t latest = !run ? 0 : run->life.from == NEVER ? kernel->now : run->life.from;
	size_t alive = 1 + kernel->living_tasks.n;
	const struct model_process *workload = model_process(kernel->model, WORKLOAD_PID);
	for (size_t i = 0; workload && i < workload->n_threads; i++) {
		uint64_t born = task_life(&workload->threads[i], run).from;
		alive += is_alive(kernel, &workload->threads[i]);
		if (born <= kernel->now && born >= latest) {
			latest = born;
			newest = workload->threads[i].tid;
		}
	}
	const struct model_task *other = kernel->newest_task;
	if (other && (COMPARE(other->life.from, latest) ?: COMPARE(other->tid, newest)) > 0)
		newest = other->tid;
	buffer_printf(out, "0.00 0.00 0.00 1/%zu %d\n", alive, newest);
}

static void put_cpu_times(struct buffer *out, struct cpu_times times, uint64_t total)
{
	uint64_t busy = times.user_ns + times.system_ns;
	buffer_printf(out, " %" PRIu64 " 0 %" PRIu64 " %" PRIu64 " 0 0 0 0 0 0\n", times.user_ns / NS_PER_TICK,
		      times.system_ns / NS_PER_TICK, (total > busy ? total - busy : 0) / NS_PER_TICK);
}

static void put_stat(const struct kernel *kernel, struct buffer *out)
{
	buffer_put(out, "cpu ");
	put_cpu_times(out, cpu_times_of(kernel, first_online_cpu(kernel, NULL)), kernel->now * kernel->model->cpus.n);
	vec_each (cpu, &kernel->model->cpus)
		if (cpu_is_online(kernel, cpu)) {
			buffer_printf(out, "cpu%d", cpu->cpu.number);
			put_cpu_times(out, cpu_times_of(kernel, cpu->cpu), kernel->now);
		}
	buffer_printf(out, "btime %lld\n", (long long)kernel->model->date);
}

static const char *pmu_flags(const struct fake_model *model)
{
	if (!model->core_pmus.n)
		return " hypervisor";
	return is_amd(model) ? " aperfmperf perfctr_core" : " aperfmperf arch_perfmon";
}

static void put_cpuinfo(const struct kernel *kernel, struct buffer *out)
{
	const struct cpu_identity *identity = &kernel->model->identity;
	vec_each (cpu, &kernel->model->cpus) {
		if (!cpu_is_online(kernel, cpu))
			continue;
		string_vec id = text_split(out->pool, cpu->cpuid ?: identity->cpuid, '-');
		buffer_printf(out, "processor\t: %d\n", cpu->cpu.number);
		if (text_equal(identity->arch, "x86") && id.n >= 3)
			buffer_printf(out, "vendor_id\t: %s\ncpu family\t: %s\nmodel\t\t: %lu\nstepping\t: %lu\n",
				      id.at[0], id.at[1], strtoul(id.at[2], NULL, 16),
				      id.n > 3 ? strtoul(id.at[3], NULL, 16) : 0);
		buffer_put(out, "model name\t: pmulab fixture\n");
		if (cpu->id[SHARE_SOCKET] != NO_ID && cpu->id[SHARE_CORE] != NO_ID)
			buffer_printf(out, "physical id\t: %d\ncore id\t\t: %d\n", cpu->id[SHARE_SOCKET],
				      cpu->id[SHARE_CORE]);
		if (text_equal(identity->arch, "x86"))
			buffer_printf(out,
				      "flags\t\t: fpu tsc msr cx8 apic cmov mmx fxsr sse sse2%s syscall nx rdtscp lm "
				      "constant_tsc nonstop_tsc cpuid%s\n",
				      cpu->first[SHARE_CORE]->next[SHARE_CORE] ? " ht" : "", pmu_flags(kernel->model));
		else if (text_equal(identity->arch, "arm64"))
			buffer_put(out, "Features\t: fp asimd evtstrm crc32 atomics cpuid\n");
		buffer_put_char(out, '\n');
	}
}

static void put_mounts(const struct kernel *kernel, struct buffer *out)
{
	buffer_put(out, "sysfs /sys sysfs rw,nosuid,nodev,noexec,relatime 0 0\n"
			"proc /proc proc rw,nosuid,nodev,noexec,relatime 0 0\n"
			"cgroup2 " CGROUP_MOUNT " cgroup2 rw,nosuid,nodev,noexec,relatime 0 0\n");
	if (kernel->model->tracepoints.n)
		buffer_put(out, "tracefs " TRACEFS_MOUNT " tracefs rw,nosuid,nodev,noexec,relatime 0 0\n");
}

void describe_procfs(struct folder_view proc)
{
	static const struct {
		const char *name;
		void (*put)(const struct kernel *kernel, struct buffer *out);
	} files[] = {
		{ "cpuinfo", put_cpuinfo }, { "loadavg", put_loadavg }, { "mounts", put_mounts }, { "stat", put_stat }
	};
	if (!proc.lookup)
		return;
	const struct kernel *kernel = proc.lookup->kernel;
	array_each (file, files) {
		struct buffer *out = view_open(proc, file->name);
		if (out)
			file->put(kernel, out);
	}
	struct folder_view settings = view_folder(view_folder(proc, "sys"), "kernel");
	view_line(settings, "perf_event_paranoid", "%d", kernel->paranoid);
	view_line(settings, "nmi_watchdog", "%d", kernel->nmi_watchdog);
	pid_t id;
	if (view_sought_number(proc, "", &id))
		describe_id(proc, id);
	if (!view_is_listed(proc))
		return;
	vec_each (process, &kernel->model->processes)
		describe_id(proc, process->pid);
	if (live_run(kernel))
		describe_id(proc, kernel->run->pid);
}
