/* Entry points that take a descriptor, and syscall(). */
#include "backend/fake/preload/counters.h"
#include "backend/fake/preload/entry.h"
#include "backend/fake/preload/signals.h"
#include "backend/fake/preload/workload.h"

#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fills an array with the arguments after `last`. As in libc itself, those that were not given are harmless. */
#define TAKE_ARGUMENTS(array, last)                            \
	do {                                                   \
		va_list list_;                                 \
		va_start(list_, last);                         \
		array_each (word_, array)                      \
			*word_ = va_arg(list_, unsigned long); \
		va_end(list_);                                 \
	} while (0)

ENTRY(ssize_t, read, int fd, void *bytes, size_t size)
{
	RETURN_EITHER(DESCRIPTOR_CALL(fd, counter_read(fd, bytes, size)), REAL(read)(fd, bytes, size));
}

ENTRY(ssize_t, __read_chk, int fd, void *bytes, size_t size, size_t room)
{
	return size > room ? REAL(__read_chk)(fd, bytes, size, room) : entry_read(fd, bytes, size);
}

ENTRY(ssize_t, write, int fd, const void *bytes, size_t size)
{
	RETURN_EITHER(DESCRIPTOR_CALL(fd, workload_write(fd, size)), REAL(write)(fd, bytes, size));
}

ENTRY(int, ioctl, int fd, unsigned long request, ...)
{
	unsigned long argument[1];
	TAKE_ARGUMENTS(argument, request);
	RETURN_EITHER(DESCRIPTOR_CALL(fd, counter_ioctl(fd, request, (void *)*argument)),
		      REAL(ioctl)(fd, request, *argument));
}

ENTRY(int, close, int fd)
{
	(void)DESCRIPTOR_CALL(fd, descriptors_closed((unsigned)fd, (unsigned)fd));
	return REAL(close)(fd);
}

ENTRY(int, close_range, unsigned first, unsigned last, int flags)
{
	if (flags == 0)
		(void)GUEST_CALL(descriptors_closed(first, last));
	return REAL(close_range)(first, last, flags);
}

static int copied(int fd, int copy)
{
	if (copy >= 0 && (descriptor_may_be_ours(fd) || descriptor_may_be_ours(copy)))
		(void)GUEST_CALL(descriptor_copied(fd, copy));
	return copy;
}

ENTRY(int, dup, int fd)
{
	return copied(fd, REAL(dup)(fd));
}

ENTRY(int, dup2, int fd, int copy)
{
	return copied(fd, REAL(dup2)(fd, copy));
}

ENTRY(int, dup3, int fd, int copy, int flags)
{
	return copied(fd, REAL(dup3)(fd, copy, flags));
}

ENTRY(int, fcntl, int fd, int command, ...)
{
	unsigned long argument[1];
	TAKE_ARGUMENTS(argument, command);
	int result = REAL(fcntl)(fd, command, *argument);
	return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? copied(fd, result) : result;
}
ENTRY_ALIAS(fcntl, fcntl64);

ENTRY(int, prctl, int option, ...)
{
	unsigned long a[4];
	TAKE_ARGUMENTS(a, option);
	if (option == PR_TASK_PERF_EVENTS_ENABLE || option == PR_TASK_PERF_EVENTS_DISABLE)
		(void)GUEST_CALL(counters_switch(option == PR_TASK_PERF_EVENTS_ENABLE));
	return REAL(prctl)(option, a[0], a[1], a[2], a[3]);
}

static long fake_system_call(long number, const unsigned long a[6])
{
	int first = (int)a[0];
	switch (number) {
	case SYS_perf_event_open:
		return GUEST_CALL(
			counter_open((struct open_call){ (void *)a[0], (pid_t)a[1], (int)a[2], (int)a[3], a[4] }));
	case SYS_read:
		return DESCRIPTOR_CALL(first, counter_read(first, (void *)a[1], a[2]));
	case SYS_ioctl:
		return DESCRIPTOR_CALL(first, counter_ioctl(first, a[1], (void *)a[2]));
	case SYS_getcpu:
		return getcpu((unsigned *)a[0], (unsigned *)a[1]);
	case SYS_sched_setaffinity:
		return sched_setaffinity(first, a[1], (void *)a[2]) < 0 ? -errno : 0;
	case SYS_sched_getaffinity:
		return sched_getaffinity(first, a[1], (void *)a[2]) < 0 ? -errno : (long)a[1];
	case SYS_kill:
	case SYS_tkill:
	case SYS_rt_sigqueueinfo:
		return GUEST_CALL(signal_send(first, (int)a[1]));
	case SYS_tgkill:
	case SYS_rt_tgsigqueueinfo:
		return GUEST_CALL(signal_send(first, (int)a[2]));
	case SYS_pidfd_open:
		return GUEST_CALL(signal_send(first, 0)) == NOT_OURS ? NOT_OURS : -ENOSYS;
	case SYS_bpf:
		return guest_is_sealed() ? -EPERM : NOT_OURS;
	default:
		return NOT_OURS;
	}
}

ENTRY(long, syscall, long number, ...)
{
	unsigned long a[6];
	TAKE_ARGUMENTS(a, number);
	RETURN_EITHER(fake_system_call(number, a), REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]));
}

ENTRY(int, pidfd_open, pid_t pid, unsigned flags)
{
	return (int)entry_syscall(SYS_pidfd_open, pid, flags);
}
