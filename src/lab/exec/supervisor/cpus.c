/* Affinity. A task is pinned to the fixture's CPUs only; the real kernel runs it wherever it likes. */
#include "lab/exec/supervisor/state.h"

#include <sched.h>

enum { MOST_MASK_BYTES = CPU_LIMIT / CHAR_BIT };

static struct thread_affinity *find_affinity(const struct process *process, pid_t tid)
{
	return vec_find(affinity, &process->affinities, affinity->tid == tid);
}

cpuset affinity_of(const struct process *process, pid_t tid)
{
	const struct thread_affinity *affinity = find_affinity(process, tid) ?: find_affinity(process, process->pid);
	return affinity ? affinity->cpus : (cpuset){ 0 };
}

/* Each thread that exists gets an entry of its own, so that only later ones follow a change of the main thread. */
static void store_affinity(struct call *call, struct process *process, pid_t tid, cpuset cpus)
{
	pid_vec tids = threads_of(call->pool, process->pid);
	__typeof__(process->affinities) fresh = { 0 };
	vec_each (thread, &tids) {
		cpuset own = *thread == tid ? cpus : affinity_of(process, *thread);
		vec_add(process->pool, &fresh,
			(struct thread_affinity){ *thread, cpuset_intersect(process->pool, &own, &own) });
	}
	vec_each (old, &process->affinities)
		pool_release(old->cpus.at);
	pool_release(process->affinities.at);
	process->affinities = fresh;
}

static cpuset read_cpus(struct call *call, const char *name)
{
	struct buffer text = { .pool = call->pool };
	struct error err;
	cpuset set = { 0 };
	files_call(call_kernel(call), read_file, text_concat(call->pool, "/sys/devices/system/cpu/", name), &text);
	cpuset_parse(call->pool, buffer_text(&text), &set, &err);
	return set;
}

/* Of a task outside the tree nothing is kept, and *process is NULL. */
static int find_task(struct call *call, pid_t *tid, struct process **process)
{
	*tid = *tid ?: call->tid;
	*process = *tid == call->tid ? call->process : NULL;
	if (*process)
		return 0;
	if (task_is_faked(call, *tid))
		return faked_task_is_alive(call, *tid) ? 0 : -ESRCH;
	if (descends_from(call->pool, *tid, call->supervisor->pid) && *tid != call->supervisor->pid)
		*process = process_of(call->supervisor, *tid);
	return *process || real_pid_of(call->pool, *tid) ? 0 : -ESRCH;
}

long answer_setaffinity(struct call *call)
{
	pid_t tid = (pid_t)call->args[0];
	size_t size = (unsigned)call->args[1] < MOST_MASK_BYTES ? (unsigned)call->args[1] : MOST_MASK_BYTES;
	cpu_set_t *mask = pool_alloc(call->pool, size + sizeof(long), 1);
	struct process *process = NULL;
	int result = call_read(call, call->args[2], mask, size) ?: find_task(call, &tid, &process);
	if (result < 0)
		return result;
	cpuset online = read_cpus(call, "online"), cpus = { 0 };
	vec_each (cpu, &online)
		if (CPU_ISSET_S((size_t)cpu->number, size + sizeof(long) - 1, mask))
			cpuset_add(call->pool, &cpus, *cpu);
	if (!cpus.n)
		return -EINVAL;
	if (!process) {
		fake_set_affinity(call_kernel(call), tid, &cpus);
		return 0;
	}
	store_affinity(call, process, tid, cpus.n == online.n ? (cpuset){ 0 } : cpus);
	counters_follow_affinity(call->supervisor, process, tid);
	return 0;
}

static cpuset usable_cpus(struct call *call, const struct process *process, pid_t tid)
{
	cpuset online = read_cpus(call, "online"), allowed = process ? affinity_of(process, tid) : (cpuset){ 0 };
	cpuset both = cpuset_intersect(call->pool, &online, &allowed);
	return both.n ? both : online;
}

long answer_getaffinity(struct call *call)
{
	pid_t tid = (pid_t)call->args[0];
	struct process *process;
	cpuset possible = read_cpus(call, "possible");
	size_t room = (unsigned)call->args[1];
	size_t size = CPU_ALLOC_SIZE(possible.n ? (size_t)vec_last(&possible)->number + 1 : 1);
	if (room < size || room % sizeof(long))
		return -EINVAL;
	int result = find_task(call, &tid, &process);
	if (result < 0)
		return result;
	cpu_set_t *mask = pool_alloc(call->pool, size, 1);
	cpuset cpus = usable_cpus(call, process, tid);
	vec_each (cpu, &cpus)
		CPU_SET_S((size_t)cpu->number, size, mask);
	return call_write(call, call->args[2], mask, size) ?: (long)size;
}

long answer_getcpu(struct call *call)
{
	cpuset cpus = usable_cpus(call, call->process, call->tid);
	struct cpu cpu = fake_cpu_of_caller(call_kernel(call));
	if (cpus.n && !cpuset_has(&cpus, cpu))
		cpu = cpus.at[0];
	const struct model_cpu *known = model_cpu(call->supervisor->settings.fixture->model, cpu);
	int answers[] = { cpu.number, known && known->id[SHARE_NODE] != NO_ID ? known->id[SHARE_NODE] : 0 };
	for (size_t i = 0; i < ARRAY_LENGTH(answers); i++)
		if (call->args[i] && call_write(call, call->args[i], &answers[i], sizeof *answers) < 0)
			return -EFAULT;
	return 0;
}
