#include "backend/fake/preload/workload.h"

#include "backend/fake/preload/descriptors.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The monotonic clocks start here, since a program may take 0 for "not set". */
#define UPTIME_NS (1000 * NS_PER_SECOND)

static struct {
	enum { CHILD_NONE, CHILD_HELD, CHILD_RUNNING, CHILD_ENDED } state;
	pid_t pid;
	struct workload_end end;
	VEC(int) pipes; /* the ends for writing of those made since the last fork */
} child;

/* With no command and no interval, perf sleeps second after second until a signal, which a fixture may never send. */
enum { MOST_IDLE_SLEEPS = 1000000 };
static unsigned idle_sleeps;

void workload_note_reading(void)
{
	idle_sleeps = 0;
}

static void stop_if_endless(void)
{
	if (child.state == CHILD_RUNNING || ++idle_sleeps < MOST_IDLE_SLEEPS ||
	    processes_call(guest_kernel(), may_interrupt))
		return;
	guest_say("nothing in the fixture would ever end this run: give %s a command, or a limit such as --timeout",
		  program_invocation_short_name);
	_exit(EXIT_TROUBLE);
}

long workload_note_pipe(const int ends[2])
{
	vec_add(guest_pool(), &child.pipes, ends[1]);
	return 0;
}

long workload_fork(void)
{
	if (child.state == CHILD_HELD || child.state == CHILD_RUNNING) {
		guest_say("a program on the virtual clock can have one child at a time");
		return -EAGAIN;
	}
	int result = processes_call(guest_kernel(), hold_workload, guest_command(), &child.pid);
	if (result < 0)
		return result;
	child.state = CHILD_HELD;
	vec_each (fd, &child.pipes)
		descriptor_adopt(*fd, DESCRIBES_START_PIPE);
	child.pipes.n = 0;
	return child.pid;
}

static void release_child(void)
{
	if (child.state != CHILD_HELD)
		return;
	child.state = CHILD_RUNNING;
	if (processes_call(guest_kernel(), start_workload, guest_command(), false) < 0) {
		child.state = CHILD_ENDED;
		child.end = (struct workload_end){ .exit_code = EXIT_TROUBLE };
	}
}

long workload_write(int fd, size_t size)
{
	if (!descriptor_find(fd, DESCRIBES_START_PIPE))
		return NOT_OURS;
	release_child();
	return (long)size;
}

long workload_signal(pid_t pid, int signal)
{
	if (child.state == CHILD_NONE || pid != child.pid)
		return NOT_OURS;
	if (signal == 0)
		return 0;
	release_child();
	return child.state == CHILD_RUNNING ? processes_call(guest_kernel(), signal_workload, signal) : 0;
}

static int wait_status(const struct workload_end *end)
{
	return end->signal ? end->signal : W_EXITCODE(end->exit_code, 0);
}

long workload_run_hook(const char *command)
{
	struct workload_end end = { 0 };
	int result = command ? processes_call(guest_kernel(), run_hook, command, false, &end) : 0;
	if (result < 0)
		return result;
	return command ? wait_status(&end) : 1;
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

static struct timeval timeval_of(uint64_t ns)
{
	return (struct timeval){ (time_t)(ns / NS_PER_SECOND), (suseconds_t)(ns % NS_PER_SECOND / NS_PER_US) };
}

long virtual_time(clockid_t clock, struct timespec *out)
{
	if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
		return NOT_OURS;
	struct backend *kernel = guest_kernel();
	*out = timespec_of(UPTIME_NS + counters_call(kernel, now_ns));
	if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
		out->tv_sec = processes_call(kernel, date);
	return 0;
}

/* Returns 0 at the deadline, or the signal that came before it. */
static long next_signal(uint64_t deadline_ns)
{
	release_child();
	stop_if_endless();
	for (;;) {
		struct wakeup wakeup;
		int result = processes_call(guest_kernel(), wait, deadline_ns, &wakeup);
		if (result < 0)
			return result;
		switch (wakeup.cause) {
		case WAKE_DEADLINE:
			return 0;
		case WAKE_WORKLOAD_ENDED:
			child.state = CHILD_ENDED;
			child.end = wakeup.workload;
			return SIGCHLD;
		case WAKE_SIGNAL:
			if (wakeup.signal_reached_workload)
				workload_signal(child.pid, wakeup.signal);
			return wakeup.signal;
		case WAKE_REPLAY_ENDED:
			return SIGINT;
		default:
			break;
		}
	}
}

/* Raises the signal, and tells whether a handler ran that would make a call fail with EINTR. */
static bool interrupt(int signal, bool restartable)
{
	struct sigaction action;
	sigset_t blocked;
	sigaction(signal, NULL, &action);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	raise(signal);
	return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && !sigismember(&blocked, signal) &&
	       !(restartable && (action.sa_flags & SA_RESTART));
}

static long read_clock(uint64_t *now_ns)
{
	*now_ns = counters_call(guest_kernel(), now_ns);
	return 0;
}

long virtual_sleep(const struct timespec *span, struct timespec *left)
{
	uint64_t now_ns = 0;
	if (VIRTUAL_CALL(read_clock(&now_ns)) == NOT_OURS)
		return NOT_OURS;
	if (span && (span->tv_sec < 0 || span->tv_nsec < 0 || span->tv_nsec >= (long)NS_PER_SECOND))
		return -EINVAL;
	uint128 end_ns = span ? now_ns + (uint128)span->tv_sec * NS_PER_SECOND + (uint128)span->tv_nsec : NO_DEADLINE;
	uint64_t deadline_ns = end_ns < NO_DEADLINE ? (uint64_t)end_ns : NO_DEADLINE;
	long signal;
	while ((signal = GUEST_CALL(next_signal(deadline_ns))) > 0)
		if (interrupt((int)signal, false))
			break;
	if (signal <= 0)
		return signal;
	(void)GUEST_CALL(read_clock(&now_ns));
	if (left)
		*left = timespec_of(deadline_ns > now_ns ? deadline_ns - now_ns : 0);
	return -EINTR;
}

/* As wait4 with WNOHANG. */
static long reap(pid_t pid, int *status, struct rusage *usage)
{
	if (child.state == CHILD_NONE || (pid > 0 && pid != child.pid))
		return -ECHILD;
	if (child.state != CHILD_ENDED)
		return 0;
	child.state = CHILD_NONE;
	if (status)
		*status = wait_status(&child.end);
	if (usage)
		*usage = (struct rusage){ .ru_utime = timeval_of(child.end.times.user_ns),
					  .ru_stime = timeval_of(child.end.times.system_ns),
					  .ru_maxrss = (long)(child.end.peak_memory_bytes / 1024) };
	return child.pid;
}

long workload_wait(pid_t pid, int *status, int options, struct rusage *usage)
{
	long result;
	while ((result = VIRTUAL_CALL(reap(pid, status, usage))) == 0 && !(options & WNOHANG)) {
		long signal = GUEST_CALL(next_signal(NO_DEADLINE));
		if (signal < 0)
			return signal;
		if (interrupt((int)signal, true) && signal != SIGCHLD)
			return -EINTR;
	}
	return result;
}
