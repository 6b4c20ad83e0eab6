#include "backend/fake/preload/counters.h"

#include "backend/fake/preload/paths.h"
#include "backend/fake/preload/settings.h"
#include "backend/fake/preload/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static void close_counter(void *counter)
{
	counters_call(guest_kernel(), close, *(struct handle *)counter);
}

/* A real task is one that the program started, or itself: the fixture's workload stands for each. */
static bool is_real_task(pid_t id)
{
	return id == OWN_TASK || (id > 0 && !task_is_faked(id) && (kill(id, 0) == 0 || errno == EPERM));
}

/* Returns the kernel's handle. */
static int open_in_kernel(struct open_call call)
{
	struct backend *kernel = guest_kernel();
	const struct description *leader = descriptor_find(call.group_fd, DESCRIBES_COUNTER);
	if (call.group_fd != -1 && !leader)
		return -EBADF;
	int group = leader ? leader->counter.fd : -1;
	if (call.flags & PERF_FLAG_PID_CGROUP) {
		const struct description *folder = descriptor_find(call.pid, DESCRIBES_FOLDER);
		struct handle cgroup;
		if (!folder || counters_call(kernel, open_cgroup, folder->path, &cgroup) < 0)
			return -EBADF;
		int result = fake_perf_event_open(kernel, call.attr, cgroup.fd, call.cpu, group, call.flags);
		counters_call(kernel, close, cgroup);
		return result;
	}
	bool is_real = is_real_task(call.pid);
	int result =
		fake_perf_event_open(kernel, call.attr, is_real ? OWN_TASK : call.pid, call.cpu, group, call.flags);
	/* The exec of a real child is out of this process's sight, so it is taken to come at once. */
	if (result >= 0 && is_real && !guest_is_virtual() && call.attr->enable_on_exec &&
	    (call.pid != OWN_TASK || call.attr->inherit))
		counters_call(kernel, enable, (struct handle){ result });
	return result;
}

/* The descriptor is a socket that is never connected. Like a counter with no ring buffer, it polls as hung up; and it
 * refuses mmap, so that a program which would use rdpmc falls back on read. */
static long open_descriptor(struct open_call call)
{
	if (call.attr->sample_period != 0) {
		static bool told;
		if (!told)
			guest_say("sampling is refused: a fixture has counts, but no samples");
		told = true;
		return -EOPNOTSUPP;
	}
	int fd = socket(AF_UNIX, SOCK_STREAM | (call.flags & PERF_FLAG_FD_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
	if (fd < 0)
		return -errno;
	int result = open_in_kernel(call);
	if (result < 0) {
		close(fd);
		return result;
	}
	struct description *description = descriptor_adopt(fd, DESCRIBES_COUNTER);
	description->counter.fd = result;
	pool_defer(description->pool, close_counter, &description->counter);
	return fd;
}

static void put_flags(struct buffer *out, const struct perf_event_attr *attr)
{
	const struct {
		const char *name;
		bool set;
	} flags[] = {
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
	array_each (flag, flags)
		if (flag->set)
			buffer_printf(out, ", %s", flag->name);
}

static void put_number(struct buffer *out, const char *name, uint64_t number)
{
	if (number)
		buffer_printf(out, ", %s=0x%jx", name, (uintmax_t)number);
}

static void trace(struct open_call call, long result)
{
	const struct perf_event_attr *attr = call.attr;
	struct buffer line = { .pool = pool_new(guest_pool()) };
	buffer_printf(&line, "perf_event_open({type=%u, config=0x%llx", attr->type, (unsigned long long)attr->config);
	put_number(&line, "config1", attr->config1);
	put_number(&line, "config2", attr->size >= PERF_ATTR_SIZE_VER1 ? attr->config2 : 0);
	put_number(&line, "sample_period", attr->sample_period);
	put_number(&line, "read_format", attr->read_format);
	put_flags(&line, attr);
	buffer_printf(&line, "}, pid=%d, cpu=%d, group_fd=%d, flags=0x%lx) = ", call.pid, call.cpu, call.group_fd,
		      call.flags);
	if (result < 0)
		buffer_printf(&line, "-1 %s", strerrorname_np((int)-result));
	else
		buffer_printf(&line, "%ld", result);
	guest_say("%s", buffer_text(&line));
	pool_free(line.pool);
}

long counter_open(struct open_call call)
{
	if (!call.attr)
		return -EFAULT;
	long result = open_descriptor(call);
	if (guest_setting(SETTING_TRACE))
		trace(call, result);
	return result;
}

long counter_read(int fd, void *bytes, size_t size)
{
	const struct description *found = descriptor_find(fd, DESCRIBES_COUNTER);
	if (!found)
		return NOT_OURS;
	workload_note_reading();
	return counters_call(guest_kernel(), read_counter, found->counter, bytes, size);
}

long counter_ioctl(int fd, unsigned long request, void *argument)
{
	const struct description *found = descriptor_find(fd, DESCRIBES_COUNTER);
	if (!found || request == FIOCLEX || request == FIONCLEX || request == FIONBIO)
		return NOT_OURS;
	return fake_ioctl(guest_kernel(), found->counter, (unsigned)request, argument);
}

long counters_switch(bool on)
{
	for (int fd = 0; fd < descriptors_end(); fd++)
		counter_ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, NULL);
	return 0;
}
