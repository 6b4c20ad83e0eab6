/* Signals. One for a task of the fixture must not reach a real task that has the same id. */
#include "lab/exec/supervisor/state.h"

#include <signal.h>

static long send_signal(struct call *call, pid_t target, int signal)
{
	pid_t id = target < -1 && target != INT_MIN ? -target : target;
	long result = signal_pretended_child(call, id, signal);
	if (result != NOT_OURS || id <= 0 || id == call->process->pid || !task_is_faked(call, id))
		return result;
	return faked_task_is_alive(call, id) ? 0 : -ESRCH;
}

void supervisor_note_signal(struct supervisor *supervisor, pid_t pid)
{
	const struct process *process = table_find(&supervisor->processes, (uint64_t)pid);
	if (process && process->program->idle_sleeps)
		say_once(supervisor,
			 "%s got a real signal while its virtual clock was racing, so its times are too long; "
			 "drive it with --control, which makes it wait in real time",
			 process->program->name);
}

long answer_kill(struct call *call)
{
	pid_t target = (pid_t)call->args[0];
	if (target != call->process->pid && call->args[1])
		supervisor_note_signal(call->supervisor, target);
	return send_signal(call, target, (int)call->args[1]);
}

long answer_tgkill(struct call *call)
{
	return send_signal(call, (pid_t)call->args[0], (int)call->args[2]);
}

long answer_pidfd_open(struct call *call)
{
	return send_signal(call, (pid_t)call->args[0], 0) == NOT_OURS ? NOT_OURS : -ENOSYS;
}

/* A signal that comes before the supervisor has taken a call interrupts that call, even a stat() of an ordinary file.
 * Shells catch SIGCHLD without SA_RESTART and do not expect that, so the flag is set for them. */
long answer_child_action(struct call *call)
{
	struct {
		uint64_t handler, flags;
	} action;
	if (call->args[1] && call_read(call, call->args[1], &action, sizeof action) == 0 &&
	    action.handler > (uintptr_t)SIG_IGN && !(action.flags & SA_RESTART)) {
		action.flags |= SA_RESTART;
		call_write(call, call->args[1], &action, sizeof action);
	}
	return NOT_OURS;
}
