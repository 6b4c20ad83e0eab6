/* The count of calls, and the wrappers for writing. */
#include "faults/inject.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_OUTPUT = 1 << 20 };

static struct {
	pid_t owner; /* 0 outside a run */
	struct fault fault;
	struct injection seen;
	bool disk_is_full; /* after half a write, the rest fails */
	FILE *real_stderr;
	size_t lengths[2];
} run;

static char streams[2][LONGEST_OUTPUT];

/* A child of vfork shares our memory, so only its id tells it from us. */
static bool in_run(void)
{
	return run.owner && run.owner == getpid();
}

static void leave_run(void)
{
	run.owner = 0;
}

UNWATCHED bool inject_strikes(enum fault_kind kind, const char *call, const char *detail)
{
	if (!run.owner || kind != run.fault.kind || run.fault.after_fixture)
		return false;
	if (++run.seen.calls == run.fault.call)
		snprintf(run.seen.failed, sizeof run.seen.failed, "%s(%s)", call, detail ?: "");
	return run.fault.call &&
	       (run.fault.for_good ? run.seen.calls >= run.fault.call : run.seen.calls == run.fault.call);
}

UNWATCHED void inject_count_blocks(int change)
{
	run.seen.blocks += change;
}

void inject_backend_made(void)
{
	run.fault.after_fixture = false;
}

static ssize_t capture(int fd, const void *bytes, size_t length)
{
	size_t *used = &run.lengths[fd - STDOUT_FILENO];
	if (length >= LONGEST_OUTPUT - *used)
		abort();
	memcpy(streams[fd - STDOUT_FILENO] + *used, bytes, length);
	*used += length;
	return (ssize_t)length;
}

const char *inject_written(int fd)
{
	streams[fd - STDOUT_FILENO][run.lengths[fd - STDOUT_FILENO]] = '\0';
	return streams[fd - STDOUT_FILENO];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
ssize_t __real_write(int fd, const void *bytes, size_t length);
int __real_rename(const char *from, const char *to);
int __real_isatty(int fd);

/* The streams are caught here and not by their descriptors, which stay free for a sanitizer's report. */
ssize_t __wrap_write(int fd, const void *bytes, size_t length)
{
	if (!in_run())
		return __real_write(fd, bytes, length);
	if (run.disk_is_full || inject_strikes(FAULT_WRITE, "write", NULL)) {
		run.seen.lost_a_message |= fd == STDERR_FILENO;
		run.disk_is_full = !run.disk_is_full && length > 1;
		length /= 2;
		errno = ENOSPC;
		if (!run.disk_is_full)
			return -1;
	}
	return fd == STDOUT_FILENO || fd == STDERR_FILENO ? capture(fd, bytes, length)
							  : __real_write(fd, bytes, length);
}

int __wrap_rename(const char *from, const char *to)
{
	if (!inject_strikes(FAULT_WRITE, "rename", to))
		return __real_rename(from, to);
	errno = ENOSPC;
	return -1;
}

int __wrap_isatty(int fd)
{
	return !run.owner && __real_isatty(fd);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static ssize_t write_stderr(void *cookie UNUSED, const char *bytes, size_t length)
{
	return capture(STDERR_FILENO, bytes, length);
}

void inject_begin(struct fault fault)
{
	static FILE *caught_stderr;
	if (!caught_stderr) {
		caught_stderr = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_stderr });
		setbuf(caught_stderr, NULL);
		pthread_atfork(NULL, NULL, leave_run);
	}
	run = (__typeof__(run)){ .owner = getpid(), .fault = fault, .real_stderr = stderr };
	stderr = caught_stderr;
}

struct injection inject_end(void)
{
	leave_run();
	stderr = run.real_stderr;
	return run.seen;
}
