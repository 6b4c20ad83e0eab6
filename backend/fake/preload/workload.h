/* workload.h: the virtual clock, and the child that a program on it believes it has started.
 *
 * perf forks a child that waits for a byte on a pipe, opens counters on it, sends the byte, and learns of its end from
 * SIGCHLD or wait4. All that is played here from the fixture's `workload`; nothing is started. Calls fail with -errno.
 */
#pragma once

#include "backend/fake/preload/guest.h"

#include <sys/resource.h>

/* GUEST_CALL in a program on the virtual clock. */
#define VIRTUAL_CALL(call) (guest_is_virtual() ? GUEST_CALL(call) : NOT_OURS)

/* These need the lock. */
long workload_note_pipe(const int ends[2]);
/* A program that sleeps a million times with no child and no reading of a counter is ended, as it would never end. */
void workload_note_reading(void);
long workload_fork(void);
/* NOT_OURS unless `fd` is a pipe to the child. */
long workload_write(int fd, size_t size);
/* NOT_OURS unless `pid` is the child's. */
long workload_signal(pid_t pid, int signal);
/* As system(). */
long workload_run_hook(const char *command);
/* NOT_OURS for a clock that measures the use of a CPU. */
long virtual_time(clockid_t clock, struct timespec *out);

/* These raise signals, so they are called without the lock. They give NOT_OURS unless the clock is virtual. */
long workload_wait(pid_t pid, int *status, int options, struct rusage *usage);
/* Sleeps for `span`, or with NULL for ever: -EDEADLK if nothing in the fixture would end that.
 * After -EINTR, *left, unless NULL, has the rest. */
long virtual_sleep(const struct timespec *span, struct timespec *left);
