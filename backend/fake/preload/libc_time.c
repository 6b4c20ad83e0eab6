/* Entry points of the clock, which is faked only in perf and in programs given with --virtual. */
#include "backend/fake/preload/entry.h"
#include "backend/fake/preload/workload.h"

#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/time.h>

ENTRY(int, clock_gettime, clockid_t clock, struct timespec *out)
{
	RETURN_EITHER(VIRTUAL_CALL(virtual_time(clock, out)), REAL(clock_gettime)(clock, out));
}

ENTRY(int, gettimeofday, struct timeval *out, void *zone)
{
	struct timespec now = { 0 };
	if (!out || VIRTUAL_CALL(virtual_time(CLOCK_REALTIME, &now)) == NOT_OURS)
		return REAL(gettimeofday)(out, zone);
	*out = (struct timeval){ now.tv_sec, now.tv_nsec / 1000 };
	return 0;
}

ENTRY(time_t, time, time_t *out)
{
	struct timespec now = { 0 };
	if (VIRTUAL_CALL(virtual_time(CLOCK_REALTIME, &now)) == NOT_OURS)
		return REAL(time)(out);
	if (out)
		*out = now.tv_sec;
	return now.tv_sec;
}

ENTRY(int, nanosleep, const struct timespec *span, struct timespec *left)
{
	RETURN_EITHER(virtual_sleep(span, left), REAL(nanosleep)(span, left));
}

ENTRY(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *until, struct timespec *left)
{
	struct timespec now = { 0 }, span = *until;
	if (VIRTUAL_CALL(virtual_time(clock, &now)) == NOT_OURS)
		return REAL(clock_nanosleep)(clock, flags, until, left);
	if (flags & TIMER_ABSTIME) {
		bool borrow = until->tv_nsec < now.tv_nsec;
		span.tv_sec -= now.tv_sec + borrow;
		span.tv_nsec += borrow * (long)NS_PER_SECOND - now.tv_nsec;
		if (span.tv_sec < 0)
			return 0;
	}
	return (int)-virtual_sleep(&span, flags & TIMER_ABSTIME ? NULL : left);
}

ENTRY(int, usleep, unsigned microseconds)
{
	return entry_nanosleep(&(struct timespec){ microseconds / 1000000, microseconds % 1000000 * 1000L }, NULL);
}

ENTRY(unsigned, sleep, unsigned seconds)
{
	struct timespec left = { 0 };
	entry_nanosleep(&(struct timespec){ .tv_sec = seconds }, &left);
	return (unsigned)left.tv_sec;
}

/* For a wait on descriptors of which none is ready. One that the fixture would never end is left to the kernel. */
static long wait_in_vain(const struct timespec *span)
{
	long result = span && span->tv_sec == 0 && span->tv_nsec == 0 ? 0 : virtual_sleep(span, NULL);
	return result == -EDEADLK ? NOT_OURS : result;
}

ENTRY(int, ppoll, struct pollfd *fds, nfds_t n, const struct timespec *span, const sigset_t *mask)
{
	if (!guest_is_virtual())
		return REAL(ppoll)(fds, n, span, mask);
	int n_ready = REAL(ppoll)(fds, n, &(struct timespec){ 0 }, mask);
	if (n_ready != 0)
		return n_ready;
	sigset_t before;
	pthread_sigmask(SIG_SETMASK, mask, &before);
	long result = wait_in_vain(span);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	RETURN_EITHER(result, REAL(ppoll)(fds, n, span, mask));
}

ENTRY(int, poll, struct pollfd *fds, nfds_t n, int milliseconds)
{
	struct timespec span = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	return guest_is_virtual() ? entry_ppoll(fds, n, milliseconds < 0 ? NULL : &span, NULL)
				  : REAL(poll)(fds, n, milliseconds);
}

ENTRY(int, __poll_chk, struct pollfd *fds, nfds_t n, int milliseconds, size_t room)
{
	return n > room / sizeof *fds ? REAL(__poll_chk)(fds, n, milliseconds, room) : entry_poll(fds, n, milliseconds);
}

ENTRY(int, select, int n, fd_set *reading, fd_set *writing, fd_set *troubled, struct timeval *limit)
{
	if (!guest_is_virtual() || !limit)
		return REAL(select)(n, reading, writing, troubled, limit);
	int n_ready = REAL(select)(n, reading, writing, troubled, &(struct timeval){ 0 });
	if (n_ready != 0)
		return n_ready;
	struct timespec span = { limit->tv_sec + limit->tv_usec / 1000000, limit->tv_usec % 1000000 * 1000 };
	RETURN_EITHER(wait_in_vain(&span), REAL(select)(n, reading, writing, troubled, limit));
}
