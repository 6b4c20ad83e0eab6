/* Reaching into the task that made a call: its memory and its descriptors. */
#include "lab/exec/supervisor/state.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* A text may end just before memory that cannot be read, so it is fetched in aligned pieces, which cross no page. */
enum { TEXT_PIECE = 512, TASK_FILE_LIMIT = 64 << 20 };

static struct iovec remote(uint64_t address, size_t size)
{
	return (struct iovec){ (void *)address, size };
}

static int outcome(ssize_t copied, size_t size)
{
	return copied < 0 ? -errno : (size_t)copied < size ? -EFAULT : 0;
}

int memory_read(pid_t tid, uint64_t address, void *bytes, size_t size)
{
	struct iovec from = remote(address, size);
	return outcome(process_vm_readv(tid, &(struct iovec){ bytes, size }, 1, &from, 1, 0), size);
}

static int explained(struct call *call, int result)
{
	if (result == -EPERM || result == -ENOSYS)
		say_once(call->supervisor, "cannot read the memory of %s, so it sees the real machine's files",
			 call->process->program->name);
	return result;
}

int call_read(struct call *call, uint64_t address, void *bytes, size_t size)
{
	return explained(call, memory_read(call->tid, address, bytes, size));
}

int call_write(struct call *call, uint64_t address, const void *bytes, size_t size)
{
	struct iovec to = remote(address, size);
	ssize_t copied = process_vm_writev(call->tid, &(struct iovec){ (void *)bytes, size }, 1, &to, 1, 0);
	return explained(call, outcome(copied, size));
}

int call_read_text(struct call *call, uint64_t address, char text[PATH_MAX])
{
	for (size_t length = 0, size; length < PATH_MAX; length += size) {
		size = TEXT_PIECE - (address + length) % TEXT_PIECE;
		size = MIN(size, PATH_MAX - length);
		int result = call_read(call, address + length, text + length, size);
		if (result < 0 || memchr(text + length, '\0', size))
			return result;
	}
	return -ENAMETOOLONG;
}

static int add_fd(struct call *call, int fd, int number, bool close_on_exec, uint32_t flags)
{
	struct seccomp_notif_addfd request = { .id = call->id,
					       .flags = flags | (number < 0 ? 0 : (uint32_t)SECCOMP_ADDFD_FLAG_SETFD),
					       .srcfd = (uint32_t)fd,
					       .newfd = number < 0 ? 0 : (uint32_t)number,
					       .newfd_flags = close_on_exec ? O_CLOEXEC : 0 };
	return (int)or_errno(ioctl(call->supervisor->source.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request));
}

int call_give_fd(struct call *call, int fd, int number, bool close_on_exec)
{
	return add_fd(call, fd, number, close_on_exec, 0);
}

int call_answer_with_fd(struct call *call, int fd, int number, bool close_on_exec)
{
	return add_fd(call, fd, number, close_on_exec, SECCOMP_ADDFD_FLAG_SEND);
}

const char *descriptor_path(struct pool *pool, pid_t tid, int fd)
{
	return fd == AT_FDCWD ? pool_printf(pool, "/proc/%d/cwd", tid) : pool_printf(pool, "/proc/%d/fd/%d", tid, fd);
}

struct buffer task_file(struct pool *pool, pid_t tid, const char *name)
{
	struct buffer text = { .pool = pool };
	struct error ignored;
	file_read(pool_printf(pool, "/proc/%d/%s", tid, name), TASK_FILE_LIMIT, &text, &ignored);
	buffer_text(&text);
	return text;
}
