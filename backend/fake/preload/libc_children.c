/* Entry points that make, signal and wait for processes. */
#include "backend/fake/preload/entry.h"
#include "backend/fake/preload/launch.h"
#include "backend/fake/preload/signals.h"
#include "backend/fake/preload/workload.h"

#include <signal.h>
#include <stdio.h>

ENTRY(int, pipe2, int ends[2], int flags)
{
	int result = REAL(pipe2)(ends, flags);
	if (result == 0)
		(void)VIRTUAL_CALL(workload_note_pipe(ends));
	return result;
}

ENTRY(int, pipe, int ends[2])
{
	return entry_pipe2(ends, 0);
}

ENTRY(pid_t, fork, void)
{
	RETURN_EITHER(VIRTUAL_CALL(workload_fork()), REAL(fork)());
}

ENTRY(pid_t, wait4, pid_t pid, int *status, int options, struct rusage *usage)
{
	long result = workload_wait(pid, status, options, usage);
	/* It may still be a real one, from posix_spawn. */
	RETURN_EITHER(result == -ECHILD ? NOT_OURS : result, REAL(wait4)(pid, status, options, usage));
}

ENTRY(pid_t, waitpid, pid_t pid, int *status, int options)
{
	return entry_wait4(pid, status, options, NULL);
}

ENTRY(pid_t, wait, int *status)
{
	return entry_wait4(-1, status, 0, NULL);
}

ENTRY(int, system, const char *command)
{
	if (!guest_is_virtual())
		launch_mend_environment();
	RETURN_EITHER(VIRTUAL_CALL(workload_run_hook(command)), REAL(system)(command));
}

ENTRY(FILE *, popen, const char *command, const char *mode)
{
	if (guest_is_sealed()) {
		guest_say("a case may not run programs: %s", command);
		errno = EPERM;
		return NULL;
	}
	launch_mend_environment();
	return REAL(popen)(command, mode);
}

ENTRY(void, sync, void)
{
	if (!guest_is_virtual())
		REAL(sync)();
}

ENTRY(int, kill, pid_t pid, int signal)
{
	RETURN_EITHER(GUEST_CALL(signal_send(pid, signal)), REAL(kill)(pid, signal));
}

ENTRY(int, killpg, pid_t group, int signal)
{
	RETURN_EITHER(GUEST_CALL(signal_send(group, signal)), REAL(killpg)(group, signal));
}

ENTRY(int, tgkill, pid_t pid, pid_t tid, int signal)
{
	RETURN_EITHER(GUEST_CALL(signal_send(pid, signal)), REAL(tgkill)(pid, tid, signal));
}

ENTRY(int, sigqueue, pid_t pid, int signal, union sigval value)
{
	RETURN_EITHER(GUEST_CALL(signal_send(pid, signal)), REAL(sigqueue)(pid, signal, value));
}
