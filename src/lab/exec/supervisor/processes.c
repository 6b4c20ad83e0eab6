/* The real processes of the tree. A fork does not stop, so each is met at its first call, and takes after its parent.
 */
#include "lab/exec/supervisor/state.h"

#include "base/folder.h"

#include <elf.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

struct lineage {
	pid_t pid, parent; /* 0 if the task has gone */
};

static pid_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);
	return found ? (pid_t)strtol(found + strlen(label), NULL, 10) : 0;
}

static struct lineage lineage_of(struct pool *pool, pid_t tid)
{
	SCRATCH_POOL(scratch, pool);
	const char *status = task_file(scratch, tid, "status").data;
	return (struct lineage){ number_after(status, "\nTgid:"), number_after(status, "\nPPid:") };
}

pid_t real_pid_of(struct pool *pool, pid_t tid)
{
	return lineage_of(pool, tid).pid;
}

bool descends_from(struct pool *pool, pid_t tid, pid_t ancestor)
{
	while (tid > 0 && tid != ancestor) {
		struct lineage lineage = lineage_of(pool, tid);
		tid = lineage.pid == ancestor ? ancestor : lineage.parent;
	}
	return tid > 0;
}

pid_vec threads_of(struct pool *pool, pid_t pid)
{
	pid_vec tids = { 0 };
	string_vec names;
	pid_t tid;
	folder_list(pool, pool_printf(pool, "/proc/%d/task", pid), &names);
	vec_each (name, &names)
		if (text_to_int(*name, &tid))
			vec_add(pool, &tids, tid);
	return tids;
}

static void forget_process(struct supervisor *supervisor, struct watch *watch)
{
	struct process *process = CONTAINER_OF(watch, struct process, exit);
	counters_meet_exit(supervisor, process->pid);
	table_remove(&supervisor->processes, (uint64_t)process->pid);
	program_release(supervisor, process->program);
	close(process->exit.fd);
	if (process->feed >= 0)
		close(process->feed);
	pool_free(process->pool);
}

static void take_after(struct process *process, const struct process *parent)
{
	process->program = parent->program;
	process->program->n_users++;
	process->answerer = parent->feed >= 0 ? parent->pid : parent->answerer;
	cpuset cpus = affinity_of(parent, parent->pid);
	if (cpus.n)
		vec_add(process->pool, &process->affinities,
			(struct thread_affinity){ process->pid, cpuset_intersect(process->pool, &cpus, &cpus) });
}

static struct process *add_process(struct supervisor *supervisor, struct lineage lineage)
{
	bool has_parent = lineage.parent != supervisor->pid && lineage.parent > 1;
	const struct process *parent = has_parent ? process_of(supervisor, lineage.parent) : NULL;
	struct pool *pool = pool_new(supervisor->pool);
	struct process *process = pool_one(pool, struct process);
	int pidfd = (int)syscall(SYS_pidfd_open, lineage.pid, 0);
	*process = (struct process){ pool, { pidfd, forget_process }, lineage.pid, .feed = -1 };
	if (pidfd < 0 || watch_add(supervisor, &process->exit, EPOLLIN) < 0) {
		if (errno != ESRCH)
			say_once(supervisor, "cannot follow a new process: %s", strerror(errno));
		if (pidfd >= 0)
			close(pidfd);
		pool_free(pool);
		return NULL;
	}
	if (parent)
		take_after(process, parent);
	else
		process->program = program_new(supervisor, process->pid, real_time_ns());
	table_add(supervisor->pool, &supervisor->processes, (uint64_t)process->pid, process);
	return process;
}

static struct process *find_or_add(struct supervisor *supervisor, pid_t tid)
{
	struct process *process = table_find(&supervisor->processes, (uint64_t)tid);
	if (process)
		return process;
	__auto_type cached = &supervisor->thread_cache[tid % THREAD_CACHE_SIZE];
	if (cached->tid == tid && tgkill(cached->pid, tid, 0) == 0)
		process = table_find(&supervisor->processes, (uint64_t)cached->pid);
	if (process)
		return process;
	struct lineage lineage = lineage_of(supervisor->pool, tid);
	if (!lineage.pid)
		return NULL;
	cached->tid = tid;
	cached->pid = lineage.pid;
	return table_find(&supervisor->processes, (uint64_t)lineage.pid) ?: add_process(supervisor, lineage);
}

/* The supervisor sees an exec begin, but not end. So it looks at the next call whether the memory is still the same. */
static void settle_exec(struct supervisor *supervisor, struct process *process, pid_t tid)
{
	struct exec_attempt *exec = &process->exec;
	uint64_t random[2] = { 0 };
	bool succeeded = memory_read(tid, exec->address, random, sizeof random) < 0 ||
			 memcmp(random, exec->random, sizeof random) != 0;
	if (succeeded) {
		program_release(supervisor, process->program);
		process->program = program_new(supervisor, process->pid, exec->time_ns);
	}
	if (succeeded || tid == exec->tid)
		exec->tid = 0;
}

struct process *process_of(struct supervisor *supervisor, pid_t tid)
{
	struct process *process = find_or_add(supervisor, tid);
	if (process && process->exec.tid)
		settle_exec(supervisor, process, tid);
	return process;
}

static long begin_exec(struct call *call, uint64_t path_address)
{
	if (call->process->program->is_sealed) {
		char path[PATH_MAX] = "";
		call_read_text(call, path_address, path);
		say_once(call->supervisor, "a case may not run programs: %.*s", PATH_MAX - 1, path);
		return -EPERM;
	}
	struct exec_attempt *exec = &call->process->exec;
	*exec = (struct exec_attempt){ call->tid, real_time_ns() };
	struct buffer vector = task_file(call->pool, call->tid, "auxv");
	Elf64_auxv_t entry;
	for (size_t at = 0; at + sizeof entry <= vector.length; at += sizeof entry) {
		memcpy(&entry, vector.data + at, sizeof entry);
		if (entry.a_type == AT_RANDOM)
			exec->address = entry.a_un.a_val;
	}
	memory_read(call->tid, exec->address, exec->random, sizeof exec->random);
	counters_meet_exec(call);
	return NOT_OURS;
}

long answer_execve(struct call *call)
{
	return begin_exec(call, call->args[0]);
}

long answer_execveat(struct call *call)
{
	return begin_exec(call, call->args[1]);
}

bool faked_task_is_alive(struct call *call, pid_t id)
{
	const char *folder = pool_printf(call->pool, "/proc/%d", id);
	return fake_describe_path(call_kernel(call), folder, true, call->pool).kind != FAKE_ABSENT;
}

/* A program on the virtual clock sees no real task but its own, and the fixture's come first: a result must not
 * depend on the pid that it happens to get. */
bool task_is_faked(struct call *call, pid_t id)
{
	const struct fake_model *model = call->supervisor->settings.fixture->model;
	if (call->process->program->is_virtual)
		return faked_task_is_alive(call, id) || !descends_from(call->pool, id, call->process->pid);
	return (model_task(model, id) || model_process(model, id)) &&
	       !descends_from(call->pool, id, call->supervisor->pid);
}
