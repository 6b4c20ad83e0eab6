#include "backend/fake/preload/signals.h"

#include "backend/fake/preload/paths.h"
#include "backend/fake/preload/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

long signal_send(pid_t target, int signal)
{
	pid_t id = target < -1 && target != INT_MIN ? -target : target;
	long result = workload_signal(id, signal);
	if (result != NOT_OURS || id <= 0 || task_is_own(id) || !task_is_faked(id))
		return result;
	return task_is_alive(id) ? 0 : -ESRCH;
}

/* The launcher's seccomp filter raises SIGSYS for a perf_event_open that went past the library. */
static void explain_trap(int signal, siginfo_t *info, void *context UNUSED)
{
	if (info->si_code <= 0 || info->si_syscall != SYS_perf_event_open) {
		raise(signal);
		return;
	}
	guest_say("%s calls perf_event_open without libc's syscall(), so the fixture cannot answer it",
		  program_invocation_short_name);
	_exit(EXIT_TROUBLE);
}

__attribute__((constructor)) static void catch_trap(void)
{
	struct sigaction action = { .sa_sigaction = explain_trap, .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND) };
	sigaction(SIGSYS, &action, NULL);
}
