/* The real files that stand for counters. The kernel copies, passes on and closes them as it does any file, and a
 * counter lives until the last of its stand-ins has gone.
 *
 * A stand-in is a socket, on which a read that the filter has let pass waits for us: see copies.c. A socket cannot be
 * mapped, so just before an mmap the descriptor is replaced by a memfd, and just before a dup by a socket again. */
#include "lab/exec/supervisor/state.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* The inodes of sockets and memfds have 32 bits. */
static uint64_t key_of(const struct stat *status)
{
	return (uint64_t)status->st_dev << 32 ^ status->st_ino;
}

struct stand_in *stand_in_at(struct supervisor *supervisor, struct pool *pool, pid_t tid, int fd)
{
	struct stat status;
	if (!supervisor->stand_ins.n || stat(descriptor_path(pool, tid, fd), &status) < 0)
		return NULL;
	return table_find(&supervisor->stand_ins, key_of(&status));
}

static struct stand_in *add_stand_in(struct supervisor *supervisor, struct counter *counter, int fd)
{
	struct stat status;
	fstat(fd, &status);
	struct stand_in *stand_in = pool_make(supervisor->pool, (struct stand_in){ { -1 }, key_of(&status), counter });
	table_add(supervisor->pool, &supervisor->stand_ins, stand_in->key, stand_in);
	counter->n_stand_ins++;
	return stand_in;
}

static void remove_stand_in(struct supervisor *supervisor, struct stand_in *stand_in)
{
	table_remove(&supervisor->stand_ins, stand_in->key);
	stand_in->counter->n_stand_ins--;
	if (stand_in->peer.fd >= 0)
		close(stand_in->peer.fd);
	pool_release(stand_in);
}

static void on_last_close(struct supervisor *supervisor, struct watch *watch)
{
	struct stand_in *stand_in = CONTAINER_OF(watch, struct stand_in, peer);
	struct counter *counter = stand_in->counter;
	remove_stand_in(supervisor, stand_in);
	if (!counter->n_stand_ins)
		counter_close(supervisor, counter);
}

typedef int fd_giver(struct call *call, int fd, int number, bool close_on_exec);

static int give_socket(struct call *call, struct counter *counter, fd_giver *give, int number, bool close_on_exec)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;
	struct stand_in *stand_in = add_stand_in(call->supervisor, counter, ends[0]);
	stand_in->peer = (struct watch){ ends[1], on_last_close };
	int result =
		watch_add(call->supervisor, &stand_in->peer, EPOLLHUP) ?: give(call, ends[0], number, close_on_exec);
	close(ends[0]);
	if (result < 0)
		remove_stand_in(call->supervisor, stand_in);
	return result;
}

static bool is_open(struct call *call, int fd)
{
	struct stat status;
	return lstat(descriptor_path(call->pool, call->tid, fd), &status) == 0;
}

/* Goes on after the last one that was given, unless that has been closed. It may be past the caller's limit. */
static int free_high_fd(struct call *call, bool from_start)
{
	int fd = call->process->next_counter_fd;
	if (from_start || fd <= FIRST_COUNTER_FD || !is_open(call, fd - 1))
		fd = FIRST_COUNTER_FD;
	while (is_open(call, fd))
		fd++;
	call->process->next_counter_fd = fd + 1;
	return fd;
}

int answer_with_counter(struct call *call, struct counter *counter, bool close_on_exec)
{
	int fd = give_socket(call, counter, call_answer_with_fd, free_high_fd(call, false), close_on_exec);
	if (fd == -EBADF)
		fd = give_socket(call, counter, call_answer_with_fd, free_high_fd(call, true), close_on_exec);
	if (fd != -EBADF)
		return fd;
	/* All the high descriptors that its limit allows are taken. */
	note_copy(call->supervisor, counter);
	return give_socket(call, counter, call_answer_with_fd, -1, close_on_exec);
}

static bool closes_on_exec(struct call *call, int fd)
{
	const char *info = task_file(call->pool, call->tid, pool_printf(call->pool, "fdinfo/%d", fd)).data;
	const char *flags = strstr(info, "flags:");
	return flags && (strtol(flags + strlen("flags:"), NULL, 8) & O_CLOEXEC);
}

/* A memfd is deleted when its last descriptor and its last mapping have gone. */
static void on_unmapping(struct supervisor *supervisor, struct watch *watch)
{
	struct inotify_event event;
	while (read(watch->fd, &event, sizeof event) == sizeof event) {
		struct stand_in *stand_in = table_find(&supervisor->mapped, (uint64_t)event.wd);
		if (!stand_in)
			continue;
		table_remove(&supervisor->mapped, (uint64_t)event.wd);
		on_last_close(supervisor, &stand_in->peer);
	}
}

static int watch_for_deletion(struct call *call, int fd)
{
	struct supervisor *supervisor = call->supervisor;
	if (supervisor->unmappings.fd < 0) {
		supervisor->unmappings = (struct watch){ inotify_init1(IN_NONBLOCK | IN_CLOEXEC), on_unmapping };
		watch_add(supervisor, &supervisor->unmappings, EPOLLIN);
	}
	const char *path = descriptor_path(call->pool, supervisor->pid, fd);
	return (int)or_errno(inotify_add_watch(supervisor->unmappings.fd, path, IN_DELETE_SELF));
}

/* The page offers neither rdpmc nor an index, which tells a program to use read. */
static int fill_page(int fd, uint64_t length)
{
	uint64_t page_size = (uint64_t)getpagesize();
	struct perf_event_mmap_page page = { .cap_bit0_is_deprecated = 1,
					     .size = offsetof(struct perf_event_mmap_page, __reserved),
					     .data_offset = page_size,
					     .data_size = length > page_size ? length - page_size : 0 };
	if (pwrite(fd, &page, sizeof page, 0) < 0 || ftruncate(fd, (off_t)(page_size + page.data_size)) < 0)
		return -errno;
	return 0;
}

long answer_mmap(struct call *call)
{
	struct supervisor *supervisor = call->supervisor;
	int fd = (int)call->args[4];
	const struct stand_in *old = stand_in_at(supervisor, call->pool, call->tid, fd);
	if (!old)
		return NOT_OURS;
	int page = memfd_create("perf_event", MFD_CLOEXEC);
	if (page < 0)
		return -ENOMEM;
	int watch = fill_page(page, call->args[1]) ?: watch_for_deletion(call, page);
	bool replaced = watch >= 0 && call_give_fd(call, page, fd, closes_on_exec(call, fd)) >= 0;
	if (replaced)
		table_add(supervisor->pool, &supervisor->mapped, (uint64_t)watch,
			  add_stand_in(supervisor, old->counter, page));
	close(page);
	return replaced ? NOT_OURS : -ENOMEM;
}

long answer_dup(struct call *call)
{
	int fd = (int)call->args[0];
	const struct stand_in *old = stand_in_at(call->supervisor, call->pool, call->tid, fd);
	if (!old)
		return NOT_OURS;
	note_copy(call->supervisor, old->counter);
	int result =
		old->peer.fd >= 0 ? 0 : give_socket(call, old->counter, call_give_fd, fd, closes_on_exec(call, fd));
	return result < 0 ? result : NOT_OURS;
}

/* A read of a counter never fails with EAGAIN, so its socket must go on blocking until the reading is sent. */
long answer_set_nonblocking(struct call *call)
{
	return stand_in_at(call->supervisor, call->pool, call->tid, (int)call->args[0]) ? 0 : NOT_OURS;
}
