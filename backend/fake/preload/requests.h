/* requests.h: what a program may ask of the supervisor of `pmulab exec`, through prctl(PR_PMULAB, request, argument).
 * With no supervisor each fails with EINVAL. The numbers are private, but two builds may meet when one runs inside the
 * other, so add new ones at the end. */
#pragma once

#include "base/common.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/types.h>

#define PRELOAD_LIBRARY "libpmulab-preload.so"

enum { PR_PMULAB = 0x504d554c };

/* In the upper half of the descriptor that is given to openat, newfstatat or readlinkat, this says that the file is a
 * real one, so the call need not stop. The kernel reads only the lower half. */
enum { REAL_FILE_MARK = 0x5245414c };

enum supervisor_request {
	/* From an inner supervisor. Fills int[2] with the listener, and a pipe that brings its descendants' calls. */
	REQUEST_NEST,
	/* From the library as it is loaded. Gives 1 if the program is now on the virtual clock. */
	REQUEST_ARRIVE,

	/* The rest fail with EINVAL unless the program is on the virtual clock. */

	/* From pmulab itself, which leaves the virtual clock. Fills char[PATH_MAX] with the fixture's path. */
	REQUEST_FIXTURE,
	REQUEST_DEPART,     /* the program is exiting */
	REQUEST_TIME,       /* fills a struct virtual_time */
	REQUEST_SLEEP,      /* counts a uint64_t of ns down. Gives 0, or the signal that came first */
	REQUEST_QUIET_TIME, /* fills a uint64_t with the ns until the fixture's next event */
	REQUEST_PASS_TIME,  /* moves the clock on by the argument */
	REQUEST_FORK,       /* gives the pid of a pretended child, which is held before its exec */
	REQUEST_RELEASE,    /* lets that child go */
	REQUEST_REAP,       /* as wait4 with WNOHANG, on a struct reaping */
	REQUEST_HOOK,       /* as system() */
};

/* A time that never runs out. */
#define FOR_EVER UINT64_MAX

struct virtual_time {
	uint64_t since_boot_ns;
	time_t date;
};

struct reaping {
	pid_t pid;
	int status;
	struct rusage usage;
};

/* Returns the answer or -errno, and leaves errno alone. */
static inline long ask_supervisor(enum supervisor_request request, uintptr_t argument)
{
	int saved = errno;
	long result;
	do
		result = prctl(PR_PMULAB, (unsigned long)request, (unsigned long)argument, 0UL, 0UL);
	while (result < 0 && errno == EINTR);
	result = result < 0 ? -errno : result;
	errno = saved;
	return result;
}
