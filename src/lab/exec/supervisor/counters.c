/* perf_event_open, the calls on its descriptors, and what real tasks do to their counters. */
#include "lab/exec/supervisor/files.h"

#include <sys/prctl.h>
#include <sys/uio.h>

enum { LONGEST_ATTR = 4096, LONGEST_READ = 32 * 1024 };

/* The arguments of perf_event_open. */
struct opening {
	union {
		struct perf_event_attr attr;
		char bytes[LONGEST_ATTR];
	};
	pid_t pid;
	int cpu, group_fd;
	unsigned long flags;
};

static struct counter *counter_at(struct call *call, int fd)
{
	const struct stand_in *stand_in = fd < 0 ? NULL : stand_in_at(call->supervisor, call->pool, call->tid, fd);
	return stand_in ? stand_in->counter : NULL;
}

static struct counter *counter_in(const struct table_entry *entry)
{
	return ((struct stand_in *)entry->object)->counter;
}

static struct backend *kernel_of_counter(struct supervisor *supervisor, const struct counter *counter)
{
	return program_kernel(supervisor, counter->program);
}

static struct backend *take_step(struct supervisor *supervisor, struct backend *kernel)
{
	fake_advance(kernel, time_plus(counters_call(kernel, now_ns), supervisor->settings.step_ns));
	return kernel;
}

void counter_close(struct supervisor *supervisor, struct counter *counter)
{
	counters_call(kernel_of_counter(supervisor, counter), close, counter->handle);
	program_release(supervisor, counter->program);
	supervisor->n_copied -= counter->was_copied;
	pool_release(counter);
}

static int open_in_cgroup(struct call *call, struct backend *kernel, struct opening *opening, int group)
{
	const char *folder = faked_descriptor_path(call, opening->pid);
	struct handle cgroup;
	if (!folder || counters_call(kernel, open_cgroup, folder, &cgroup) < 0)
		return -EBADF;
	int result = fake_perf_event_open(kernel, &opening->attr, cgroup.fd, opening->cpu, group, opening->flags);
	counters_call(kernel, close, cgroup);
	return result;
}

/* The fixture's workload stands for each real task. */
static void find_real_task(struct call *call, struct counter *counter, pid_t id)
{
	if (id != OWN_TASK && (id < 0 || task_is_faked(call, id)))
		return;
	counter->pid = id == OWN_TASK ? call->process->pid : real_pid_of(call->pool, id);
	counter->tid = counter->pid ? id ?: call->tid : 0;
	/* A program that counts its own children may leave before them. */
	counter->ends_with = counter->inherits && counter->pid == counter->opener ? 0 : counter->pid;
}

static void pin(struct supervisor *supervisor, const struct counter *counter, const struct process *process)
{
	cpuset cpus = process ? affinity_of(process, counter->tid) : (cpuset){ 0 };
	fake_bind_counter(kernel_of_counter(supervisor, counter), counter->handle, counter->tid, &cpus);
}

/* Returns the descriptor, with which the call has been answered. */
static int open_counter(struct call *call, struct opening *opening)
{
	struct supervisor *supervisor = call->supervisor;
	const struct counter *leader = counter_at(call, opening->group_fd);
	if (opening->group_fd != -1 && !leader)
		return -EBADF;
	struct counter draft = { leader ? leader->program : call->process->program, .opener = call->process->pid,
				 .inherits = opening->attr.inherit, .waits_for_exec = opening->attr.enable_on_exec };
	struct backend *kernel = kernel_of_counter(supervisor, &draft);
	int group = leader ? leader->handle.fd : -1;
	if (opening->flags & PERF_FLAG_PID_CGROUP) {
		draft.handle.fd = open_in_cgroup(call, kernel, opening, group);
	} else {
		find_real_task(call, &draft, opening->pid);
		draft.handle.fd = fake_perf_event_open(kernel, &opening->attr, draft.pid ? OWN_TASK : opening->pid,
						       opening->cpu, group, opening->flags);
	}
	if (draft.handle.fd < 0)
		return draft.handle.fd;
	struct counter *counter = pool_copy(supervisor->pool, &draft, 1, sizeof draft);
	counter->program->n_users++;
	bool is_in_tree = counter->pid == counter->opener ||
			  (counter->pid != supervisor->pid && descends_from(call->pool, counter->pid, supervisor->pid));
	const struct process *counted = is_in_tree ? process_of(supervisor, counter->pid) : NULL;
	if (counter->pid)
		pin(supervisor, counter, counted);
	/* The exec of a task outside the tree is out of sight, so it is taken to come at once. */
	if (counter->pid && !counted && counter->waits_for_exec)
		counters_call(kernel, enable, counter->handle);
	int fd = answer_with_counter(call, counter, opening->flags & PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		counter_close(supervisor, counter);
	return fd;
}

static void put_fields(struct buffer *out, const struct perf_event_attr *attr)
{
	const struct {
		const char *name;
		uint64_t value;
		bool is_number;
	} fields[] = {
		{ "config1", attr->config1, true },
		{ "config2", attr->config2, true },
		{ "sample_period", attr->sample_period, true },
		{ "read_format", attr->read_format, true },
		{ "disabled", attr->disabled },
		{ "inherit", attr->inherit },
		{ "pinned", attr->pinned },
		{ "exclusive", attr->exclusive },
		{ "exclude_user", attr->exclude_user },
		{ "exclude_kernel", attr->exclude_kernel },
		{ "exclude_hv", attr->exclude_hv },
		{ "exclude_idle", attr->exclude_idle },
		{ "exclude_host", attr->exclude_host },
		{ "exclude_guest", attr->exclude_guest },
		{ "enable_on_exec", attr->enable_on_exec },
	};
	array_each (field, fields)
		if (field->value && field->is_number)
			buffer_printf(out, ", %s=0x%jx", field->name, (uintmax_t)field->value);
		else if (field->value)
			buffer_printf(out, ", %s", field->name);
}

static void trace(struct call *call, const struct opening *opening, int result)
{
	const struct perf_event_attr *attr = &opening->attr;
	struct buffer line = { .pool = call->pool };
	buffer_printf(&line, "perf_event_open({type=%u, config=0x%llx", attr->type, (unsigned long long)attr->config);
	put_fields(&line, attr);
	buffer_printf(&line, "}, pid=%d, cpu=%d, group_fd=%d, flags=0x%lx) = ", opening->pid, opening->cpu,
		      opening->group_fd, opening->flags);
	if (result < 0)
		buffer_printf(&line, "-1 %s", strerrorname_np(-result));
	else
		buffer_printf(&line, "%d", result);
	say(call->supervisor, "%s", buffer_text(&line));
}

static int read_attr(struct call *call, struct opening *opening)
{
	int result = call_read(call, call->args[0], opening->bytes, PERF_ATTR_SIZE_VER0);
	size_t size = opening->attr.size;
	if (result == 0 && size > PERF_ATTR_SIZE_VER0 && size <= LONGEST_ATTR)
		result = call_read(call, call->args[0], opening->bytes, size);
	return result;
}

long answer_perf_event_open(struct call *call)
{
	const struct program *program = call->process->program;
	struct opening opening = {
		.bytes = "", (pid_t)call->args[1], (int)call->args[2], (int)call->args[3], call->args[4]
	};
	int result = read_attr(call, &opening);
	if (result < 0)
		return result;
	if (program->wants_virtual && !program->is_virtual)
		say_once(call->supervisor,
			 "%s stays on the real clock: the virtual one needs LD_PRELOAD, and so a dynamically linked "
			 "program",
			 program->name);
	if (opening.attr.sample_period)
		say_once(call->supervisor, "sampling is refused: a fixture has counts, but no samples");
	result = opening.attr.sample_period ? -EOPNOTSUPP : open_counter(call, &opening);
	if (result == -E2BIG)
		call_write(call, call->args[0] + offsetof(struct perf_event_attr, size), &opening.attr.size,
			   sizeof opening.attr.size);
	if (call->supervisor->settings.trace)
		trace(call, &opening, result);
	return result < 0 ? result : ANSWERED;
}

ssize_t counter_read(struct supervisor *supervisor, struct counter *counter, struct pool *pool, size_t size,
		     void **bytes)
{
	size = size < LONGEST_READ ? size : LONGEST_READ;
	*bytes = pool_resize(pool, NULL, size + 1, 1);
	counter->program->idle_sleeps = 0;
	struct backend *kernel = take_step(supervisor, kernel_of_counter(supervisor, counter));
	return counters_call(kernel, read_counter, counter->handle, *bytes, size);
}

static long read_into(struct call *call, struct counter *counter, uint64_t address, size_t size)
{
	void *bytes;
	ssize_t length = counter_read(call->supervisor, counter, call->pool, size, &bytes);
	return length <= 0 ? length : call_write(call, address, bytes, (size_t)length) ?: length;
}

long answer_read(struct call *call)
{
	struct counter *counter = counter_at(call, (int)call->args[0]);
	return counter ? read_into(call, counter, call->args[1], call->args[2]) : NOT_OURS;
}

/* As in Linux, each buffer gets a whole reading, until one is not filled. */
long answer_readv(struct call *call)
{
	struct counter *counter = counter_at(call, (int)call->args[0]);
	if (!counter || call->args[2] > IOV_MAX)
		return NOT_OURS;
	long total = 0;
	for (size_t i = 0; i < call->args[2]; i++) {
		struct iovec part;
		long length = call_read(call, call->args[1] + i * sizeof part, &part, sizeof part);
		if (length == 0 && part.iov_len)
			length = read_into(call, counter, (uintptr_t)part.iov_base, part.iov_len);
		if (length < 0)
			return total ?: length;
		total += length;
		if ((size_t)length < part.iov_len)
			break;
	}
	return total;
}

long answer_ioctl(struct call *call)
{
	const struct counter *counter = counter_at(call, (int)call->args[0]);
	if (!counter)
		return NOT_OURS;
	struct backend *kernel = take_step(call->supervisor, kernel_of_counter(call->supervisor, counter));
	unsigned request = (unsigned)call->args[1];
	uint64_t argument = call->args[2], id;
	char filter[PATH_MAX];
	if (request == PERF_EVENT_IOC_ENABLE && counter->has_ended)
		return 0;
	if (request == PERF_EVENT_IOC_ID)
		return fake_ioctl(kernel, counter->handle, request, &id) ?: call_write(call, argument, &id, sizeof id);
	if (request == PERF_EVENT_IOC_SET_FILTER)
		return call_read_text(call, argument, filter) ?: fake_ioctl(kernel, counter->handle, request, filter);
	return fake_ioctl(kernel, counter->handle, request, (void *)argument);
}

/* prctl switches all the counters that the caller has opened. */
long answer_switch_counters(struct call *call)
{
	bool on = (int)call->args[0] == PR_TASK_PERF_EVENTS_ENABLE;
	take_step(call->supervisor, call_kernel(call));
	vec_each (entry, &call->supervisor->stand_ins) {
		const struct counter *counter = counter_in(entry);
		if (counter->opener == call->process->pid && !counter->has_ended)
			fake_ioctl(kernel_of_counter(call->supervisor, counter), counter->handle,
				   on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, NULL);
	}
	return 0;
}

/* An inherited counter follows the last of its processes to be pinned. */
void counters_follow_affinity(struct supervisor *supervisor, const struct process *process, pid_t tid)
{
	vec_each (entry, &supervisor->stand_ins) {
		const struct counter *counter = counter_in(entry);
		if (counter->tid == tid || (counter->ends_with == tid && counter->pid != tid))
			pin(supervisor, counter, process);
	}
}

void counters_meet_exec(struct call *call)
{
	pid_t pid = call->process->pid, examined = 0;
	bool descends = false;
	vec_each (entry, &call->supervisor->stand_ins) {
		struct counter *counter = counter_in(entry);
		if (!counter->pid || !counter->waits_for_exec)
			continue;
		if (counter->pid != examined)
			descends = descends_from(call->pool, pid, examined = counter->pid);
		if (counter->pid != pid && !(counter->inherits && descends))
			continue;
		if (counter->program->is_virtual)
			say_once(call->supervisor,
				 "%s counts a real child while its virtual clock stands still: only fork() starts the "
				 "fixture's workload",
				 counter->program->name);
		counters_call(kernel_of_counter(call->supervisor, counter), enable, counter->handle);
		counter->was_started_by_exec = true;
		if (counter->pid == pid)
			counter->waits_for_exec = false;
		if (!counter->ends_with && counter->pid != pid) {
			counter->ends_with = pid;
			pin(call->supervisor, counter, call->process);
		}
	}
}

/* An inherited counter goes on, since the thread may have started others. */
long answer_thread_exit(struct call *call)
{
	vec_each (entry, &call->supervisor->stand_ins) {
		struct counter *counter = counter_in(entry);
		if (counter->tid != call->tid || counter->inherits)
			continue;
		counters_call(kernel_of_counter(call->supervisor, counter), disable, counter->handle);
		counter->has_ended = true;
	}
	return NOT_OURS;
}

void counters_meet_exit(struct supervisor *supervisor, pid_t pid)
{
	vec_each (entry, &supervisor->stand_ins) {
		struct counter *counter = counter_in(entry);
		if (counter->ends_with != pid)
			continue;
		struct backend *kernel = kernel_of_counter(supervisor, counter);
		/* The exit stands for the ioctl that disables. With no step, a counted command would take no time. */
		if (counter->was_started_by_exec && counter->program->last_exit != pid) {
			counter->program->last_exit = pid;
			take_step(supervisor, kernel);
		}
		counters_call(kernel, disable, counter->handle);
		counter->has_ended = counter->pid == pid;
		counter->ends_with = 0;
	}
}
