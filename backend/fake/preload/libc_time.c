/* Entry points of the clock, which is faked only in perf and in programs given with --virtual. */
#include "backend/fake/preload/entry.h"

#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

/* The monotonic clocks start here, since a program may take 0 for "not set". */
#define UPTIME_NS (1000 * NS_PER_SECOND)

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

static bool is_valid(const struct timespec *span)
{
	return !span || (span->tv_sec >= 0 && span->tv_nsec >= 0 && span->tv_nsec < (long)NS_PER_SECOND);
}

static uint64_t ns_of(const struct timespec *span)
{
	uint128 ns = span ? (uint128)span->tv_sec * NS_PER_SECOND + (uint128)span->tv_nsec : FOR_EVER;
	return ns < FOR_EVER ? (uint64_t)ns : FOR_EVER;
}

/* NOT_OURS for a clock that measures the use of a CPU. */
static long virtual_time(clockid_t clock, struct timespec *out)
{
	struct virtual_time now = { 0 };
	if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ||
	    ask_virtual(REQUEST_TIME, (uintptr_t)&now) < 0)
		return NOT_OURS;
	*out = timespec_of(UPTIME_NS + now.since_boot_ns);
	if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
		out->tv_sec = now.date;
	return 0;
}

ENTRY(int, clock_gettime, clockid_t clock, struct timespec *out)
{
	RETURN_EITHER(virtual_time(clock, out), REAL(clock_gettime)(clock, out));
}

ENTRY(int, gettimeofday, struct timeval *out, void *zone)
{
	struct timespec now = { 0 };
	if (!out || virtual_time(CLOCK_REALTIME, &now) == NOT_OURS)
		return REAL(gettimeofday)(out, zone);
	*out = (struct timeval){ now.tv_sec, now.tv_nsec / 1000 };
	return 0;
}

ENTRY(time_t, time, time_t *out)
{
	struct timespec now = { 0 };
	if (virtual_time(CLOCK_REALTIME, &now) == NOT_OURS)
		return REAL(time)(out);
	if (out)
		*out = now.tv_sec;
	return now.tv_sec;
}

static long sleep_for(const struct timespec *span, struct timespec *left)
{
	if (!span || !is_valid(span))
		return NOT_OURS;
	uint64_t left_ns = ns_of(span);
	long result = virtual_sleep(&left_ns, false);
	if (result == -EINTR && left)
		*left = timespec_of(left_ns);
	return result;
}

ENTRY(int, nanosleep, const struct timespec *span, struct timespec *left)
{
	RETURN_EITHER(sleep_for(span, left), REAL(nanosleep)(span, left));
}

ENTRY(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *until, struct timespec *left)
{
	struct timespec now = { 0 };
	if (!until || !is_valid(until) || virtual_time(clock, &now) == NOT_OURS)
		return REAL(clock_nanosleep)(clock, flags, until, left);
	if (!(flags & TIMER_ABSTIME))
		return (int)-sleep_for(until, left);
	if (ns_of(until) <= ns_of(&now))
		return 0;
	struct timespec span = timespec_of(ns_of(until) - ns_of(&now));
	return (int)-sleep_for(&span, NULL);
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

/* The arguments of poll or of select. */
struct waiting {
	long (*wait_really)(const struct waiting *waiting, const struct timespec *span, const sigset_t *mask);
	bool has_descriptors;
	struct pollfd *fds;
	nfds_t n;
	fd_set *sets[3];
};

/* When a wait last ended, on the real clock. The work since then counts towards the next. */
static _Atomic uint64_t woke_ns;

static uint64_t real_now_ns(void)
{
	struct timespec now;
	REAL(clock_gettime)(CLOCK_MONOTONIC, &now);
	return ns_of(&now);
}

/* Waits for up to *span_ns, but only until the fixture's next event, and sets *span_ns to that limit. If the wait ends
 * sooner, the virtual clock is moved on by as long as it took. */
static long wait_in_real_time(const struct waiting *waiting, uint64_t *span_ns)
{
	/* A signal must find the program in the wait, and not in the request before it. */
	sigset_t all, mask;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	uint64_t quiet_ns = FOR_EVER;
	ask_virtual(REQUEST_QUIET_TIME, (uintptr_t)&quiet_ns);
	*span_ns = quiet_ns < *span_ns ? quiet_ns : *span_ns;
	struct timespec span = timespec_of(*span_ns);
	long result = waiting->wait_really(waiting, *span_ns == FOR_EVER ? NULL : &span, &mask);
	uint64_t passed_ns = real_now_ns() - woke_ns;
	if (result != 0)
		ask_virtual(REQUEST_PASS_TIME, passed_ns < *span_ns ? passed_ns : *span_ns);
	woke_ns += passed_ns;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return result;
}

/* A program that has to wait for a descriptor is driven from outside, as perf is by --control. The driver lives in real
 * time, so from then on these waits take real time too. Until then a descriptor that is ready costs no time. */
static long wait_virtually(const struct waiting *waiting, uint64_t left_ns)
{
	static _Atomic bool is_driven;
	bool looks_first = waiting->has_descriptors && (!is_driven || left_ns == 0);
	long result = looks_first ? waiting->wait_really(waiting, &(struct timespec){ 0 }, NULL) : 0;
	if (!is_driven && (result != 0 || !woke_ns))
		woke_ns = real_now_ns();
	while (result == 0 && left_ns > 0) {
		uint64_t span_ns = left_ns;
		is_driven |= waiting->has_descriptors;
		result = is_driven ? wait_in_real_time(waiting, &span_ns) : 0;
		left_ns -= left_ns == FOR_EVER && span_ns != FOR_EVER ? 0 : span_ns;
		result = result ?: virtual_sleep(&span_ns, false);
	}
	/* A wait that the fixture would never end is left to the kernel. */
	return result == -EDEADLK ? NOT_OURS : result;
}

ENTRY(int, ppoll, struct pollfd *fds, nfds_t n, const struct timespec *span, const sigset_t *mask);

static long poll_really(const struct waiting *waiting, const struct timespec *span, const sigset_t *mask)
{
	int result = REAL(ppoll)(waiting->fds, waiting->n, span, mask);
	return result < 0 ? -errno : result;
}

int entry_ppoll(struct pollfd *fds, nfds_t n, const struct timespec *span, const sigset_t *mask)
{
	if (!clock_is_virtual() || !is_valid(span))
		return REAL(ppoll)(fds, n, span, mask);
	struct waiting waiting = { poll_really, .fds = fds, .n = n };
	for (nfds_t i = 0; i < n; i++) {
		waiting.has_descriptors |= fds[i].fd >= 0;
		fds[i].revents = 0;
	}
	sigset_t before;
	pthread_sigmask(SIG_SETMASK, mask, &before);
	long result = wait_virtually(&waiting, ns_of(span));
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	RETURN_EITHER(result, REAL(ppoll)(fds, n, span, mask));
}

ENTRY(int, poll, struct pollfd *fds, nfds_t n, int milliseconds)
{
	struct timespec span = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	return clock_is_virtual() ? entry_ppoll(fds, n, milliseconds < 0 ? NULL : &span, NULL)
				  : REAL(poll)(fds, n, milliseconds);
}

ENTRY(int, __poll_chk, struct pollfd *fds, nfds_t n, int milliseconds, size_t room)
{
	return n > room / sizeof *fds ? REAL(__poll_chk)(fds, n, milliseconds, room) : entry_poll(fds, n, milliseconds);
}

/* The caller's sets are changed only when a descriptor is ready, since they may be needed for another round. */
static long select_really(const struct waiting *waiting, const struct timespec *span, const sigset_t *mask)
{
	fd_set sets[ARRAY_LENGTH(waiting->sets)] = { 0 };
	for (size_t i = 0; i < ARRAY_LENGTH(sets); i++)
		if (waiting->sets[i])
			sets[i] = *waiting->sets[i];
	int result = pselect((int)waiting->n, &sets[0], &sets[1], &sets[2], span, mask);
	for (size_t i = 0; result > 0 && i < ARRAY_LENGTH(sets); i++)
		if (waiting->sets[i])
			*waiting->sets[i] = sets[i];
	return result < 0 ? -errno : result;
}

ENTRY(int, select, int n, fd_set *reading, fd_set *writing, fd_set *troubled, struct timeval *limit)
{
	if (!clock_is_virtual() || n < 0 || n > FD_SETSIZE || (limit && (limit->tv_sec < 0 || limit->tv_usec < 0)))
		return REAL(select)(n, reading, writing, troubled, limit);
	struct waiting waiting = { select_really, n > 0, .n = (nfds_t)n, .sets = { reading, writing, troubled } };
	uint64_t span_ns = limit ? ns_of(&(struct timespec){ limit->tv_sec, limit->tv_usec * 1000 }) : FOR_EVER;
	long result = wait_virtually(&waiting, span_ns);
	array_each (set, waiting.sets)
		if (*set && result == 0)
			FD_ZERO(*set);
	RETURN_EITHER(result, REAL(select)(n, reading, writing, troubled, limit));
}
