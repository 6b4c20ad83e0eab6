/* The vtable, the descriptors, and the calls on counters. */
#include "backend/real/real.h"

#include "backend/real/internal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int real_adopt(struct real *real, long result)
{
	if (result < 0)
		return -errno;
	int fd = real->unlisted_fd = (int)result;
	while (real->is_ours.n <= (size_t)fd)
		vec_add(real->pool, &real->is_ours, false);
	real->is_ours.at[fd] = true;
	real->unlisted_fd = -1;
	return fd;
}

void real_close_fd(struct real *real, int *fd)
{
	if (*fd >= 0 && (size_t)*fd < real->is_ours.n && real->is_ours.at[*fd]) {
		real->is_ours.at[*fd] = false;
		close(*fd);
	}
	*fd = -1;
}

static int adopt_handle(struct backend *backend, long result, struct handle *out)
{
	int fd = real_adopt(real_of(backend), result);
	*out = fd < 0 ? NO_HANDLE : (struct handle){ fd };
	return fd < 0 ? fd : 0;
}

static int open_cgroup(struct backend *backend, const char *path, struct handle *out)
{
	return adopt_handle(backend, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), out);
}

static int open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	union counter_attr attr = request->attr; /* the kernel writes its own size back on E2BIG */
	bool in_cgroup = handle_is_open(request->cgroup);
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	long fd = syscall(SYS_perf_event_open, &attr, in_cgroup ? request->cgroup.fd : request->tid,
			  request->cpu.number, request->leader.fd, flags);
	return adopt_handle(backend, fd, out);
}

static int enable(struct backend *backend UNUSED, struct handle counter)
{
	return real_status(ioctl(counter.fd, PERF_EVENT_IOC_ENABLE, 0));
}

static int disable(struct backend *backend UNUSED, struct handle counter)
{
	return real_status(ioctl(counter.fd, PERF_EVENT_IOC_DISABLE, 0));
}

static int set_filter(struct backend *backend UNUSED, struct handle counter, const char *filter)
{
	return real_status(ioctl(counter.fd, PERF_EVENT_IOC_SET_FILTER, filter));
}

/* The region calls come here unguarded. read() would let their thread be cancelled, and errno is their caller's. */
static ssize_t read_counter(struct backend *backend UNUSED, struct handle counter, void *bytes, size_t size)
{
	int given_errno = errno;
	ssize_t got = syscall(SYS_read, counter.fd, bytes, size);
	if (got < 0) {
		got = -errno;
		errno = given_errno;
	}
	return got;
}

static void close_handle(struct backend *backend, struct handle handle)
{
	real_close_fd(real_of(backend), &handle.fd);
}

static uint64_t raise_descriptor_limit(struct backend *backend)
{
	struct real *real = real_of(backend);
	struct rlimit *given = &real->given_descriptor_limit;
	if (!real->descriptor_limit_was_raised && getrlimit(RLIMIT_NOFILE, given) == 0 &&
	    given->rlim_cur < given->rlim_max)
		real->descriptor_limit_was_raised =
			setrlimit(RLIMIT_NOFILE, &(struct rlimit){ given->rlim_max, given->rlim_max }) == 0;
	return real->descriptor_limit_was_raised ? given->rlim_max : given->rlim_cur;
}

static time_t date(struct backend *backend UNUSED)
{
	return time(NULL);
}

static void sync_files(struct backend *backend UNUSED)
{
	sync();
}

static const struct file_ops file_ops = {
	.read_file = real_read_file,
	.write_file = real_write_file,
	.list_folder = real_list_folder,
	.watch_folder = real_watch_folder,
	.folders_changed = real_folders_changed,
	.watch_cgroup = real_watch_cgroup,
	.identify_cpu = real_identify_cpu,
};

static const struct counter_ops counter_ops = {
	.open_cgroup = open_cgroup,
	.open_counter = open_counter,
	.enable = enable,
	.disable = disable,
	.set_filter = set_filter,
	.read_counter = read_counter,
	.close = close_handle,
	.read_times = real_read_times,
	.now_ns = real_now_ns,
	.map_counter = real_map_counter,
	.read_pmc = real_read_pmc,
	.read_time_stamp = real_read_time_stamp,
};

static const struct process_ops process_ops = {
	.raise_descriptor_limit = raise_descriptor_limit,
	.date = date,
	.catch_signals = real_catch_signals,
	.watch_task = real_watch_task,
	.watch_cpus = real_watch_cpus,
	.open_control = real_open_control,
	.reply = real_reply,
	.wait = real_wait,
	.may_interrupt = backend_say_yes,
	.hold_workload = real_hold_workload,
	.start_workload = real_start_workload,
	.signal_workload = real_signal_workload,
	.run_hook = real_run_hook,
	.sync_files = sync_files,
};

static void shut_down(void *backend)
{
	struct real *real = backend;
	real_abandon_workload(real);
	real_release_signals(real);
	for (int fd = (int)real->is_ours.n; fd-- > 0;)
		real_close_fd(real, &(int){ fd });
	if (real->unlisted_fd >= 0)
		close(real->unlisted_fd);
	if (real->unlisted_end >= 0)
		close(real->unlisted_end);
	if (real->descriptor_limit_was_raised)
		setrlimit(RLIMIT_NOFILE, &real->given_descriptor_limit);
}

struct backend *real_backend_new(struct pool *pool)
{
	struct real *real = pool_one(pool, struct real);
	/* What it allocates later must outlive shut_down(), so that goes into a pool that is older. */
	struct pool *own = pool_new(pool);
	*real = (struct real){
		.backend = { &file_ops, &counter_ops, &process_ops },
		.pool = own,
		.unlisted_fd = -1,
		.unlisted_end = -1,
		.signal_fd = -1,
		.timer_fd = -1,
		.uevent_fd = -1,
		.inotify_fd = -1,
		.command_fd = -1,
		.reply_fd = -1,
		.release_fd = -1,
		.exec_fd = -1,
		.cgroups_by_path.pool = own,
		.scratch.pool = own,
		.cpu_stat.pool = own,
	};
	pool_defer(pool, shut_down, real);
	return &real->backend;
}
