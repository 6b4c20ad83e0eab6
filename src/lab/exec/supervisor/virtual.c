/* The preload library's requests: the virtual clock, and the child that a program on it believes it has started.
 *
 * perf forks a child that waits for a byte on a pipe, opens counters on it, sends the byte, and learns of its end from
 * SIGCHLD or wait4. All that is played from the fixture's `workload`; nothing is started. */
#include "lab/exec/supervisor/state.h"

#include "backend/fake/preload/requests.h"

#include <signal.h>
#include <sys/wait.h>

/* With no command and no interval, perf sleeps second after second until a signal, which a fixture may never send. */
enum { MOST_IDLE_SLEEPS = 1000000, MOST_LONG_IDLE_SLEEPS = 10000 };

static uint64_t now_ns(struct call *call)
{
	return counters_call(call_kernel(call), now_ns);
}

/* The constructors of other libraries may have looked at the machine already, on the real clock. So it boots again. */
static long arrive(struct call *call)
{
	struct process *process = call->process;
	if (!process->program->wants_virtual)
		return 0;
	program_release(call->supervisor, process->program);
	process->program = program_new(call->supervisor, process->pid, real_time_ns());
	process->program->is_virtual = true;
	return 1;
}

static long hand_over_fixture(struct call *call, uint64_t address)
{
	const char *path = call->supervisor->settings.fixture_path;
	call->process->program->is_virtual = false;
	return call_write(call, address, path, strlen(path) + 1);
}

static long fork_child(struct call *call)
{
	struct program *program = call->process->program;
	if (program->child_state == CHILD_HELD || program->child_state == CHILD_RUNNING) {
		say(call->supervisor, "a program on the virtual clock can have one child at a time");
		return -EAGAIN;
	}
	cpuset cpus = affinity_of(call->process, call->tid);
	if (cpus.n || program->child_is_pinned)
		fake_set_affinity(call_kernel(call), OWN_TASK,
				  cpus.n ? &cpus : &call->supervisor->settings.fixture->model->present);
	program->child_is_pinned = cpus.n;
	int result = processes_call(call_kernel(call), hold_workload, program->command, &program->child_pid);
	if (result < 0)
		return result;
	program->child_state = CHILD_HELD;
	return program->child_pid;
}

static long release_child(struct call *call)
{
	struct program *program = call->process->program;
	if (program->child_state != CHILD_HELD)
		return 0;
	program->child_state = CHILD_RUNNING;
	if (processes_call(call_kernel(call), start_workload, program->command, false) < 0) {
		program->child_state = CHILD_ENDED;
		program->child_end = (struct workload_end){ .exit_code = EXIT_TROUBLE };
	}
	return 0;
}

long signal_pretended_child(struct call *call, pid_t pid, int signal)
{
	const struct program *program = call->process->program;
	if (program->child_state == CHILD_NONE || pid != program->child_pid)
		return NOT_OURS;
	if (signal == 0)
		return 0;
	release_child(call);
	return program->child_state == CHILD_RUNNING ? processes_call(call_kernel(call), signal_workload, signal) : 0;
}

static int wait_status(const struct workload_end *end)
{
	return end->signal ? end->signal : W_EXITCODE(end->exit_code, 0);
}

static struct timeval timeval_of(uint64_t ns)
{
	return (struct timeval){ (time_t)(ns / NS_PER_SECOND), (suseconds_t)(ns % NS_PER_SECOND / NS_PER_US) };
}

static long reap_child(struct call *call, uint64_t address)
{
	struct program *program = call->process->program;
	const struct workload_end *end = &program->child_end;
	struct reaping reaping;
	if (call_read(call, address, &reaping, sizeof reaping) < 0)
		return -EFAULT;
	if (program->child_state == CHILD_NONE || (reaping.pid > 0 && reaping.pid != program->child_pid))
		return -ECHILD;
	if (program->child_state != CHILD_ENDED)
		return 0;
	program->child_state = CHILD_NONE;
	reaping.status = wait_status(end);
	reaping.usage = (struct rusage){ .ru_utime = timeval_of(end->times.user_ns),
					 .ru_stime = timeval_of(end->times.system_ns),
					 .ru_maxrss = (long)(end->peak_memory_bytes / 1024) };
	return call_write(call, address, &reaping, sizeof reaping) ?: program->child_pid;
}

static long run_hook(struct call *call, uint64_t address)
{
	char command[PATH_MAX] = "";
	struct workload_end end = { 0 };
	call_read_text(call, address, command);
	command[PATH_MAX - 1] = '\0';
	return processes_call(call_kernel(call), run_hook, command, false, &end) ?: wait_status(&end);
}

/* Returns 0 at the deadline, or the signal that came before it. */
static long next_signal(struct call *call, uint64_t deadline_ns)
{
	struct program *program = call->process->program;
	for (;;) {
		struct wakeup wakeup;
		int result = processes_call(call_kernel(call), wait, deadline_ns, &wakeup);
		if (result < 0)
			return result;
		switch (wakeup.cause) {
		case WAKE_DEADLINE:
			return 0;
		case WAKE_WORKLOAD_ENDED:
			program->child_state = CHILD_ENDED;
			program->child_end = wakeup.workload;
			return SIGCHLD;
		case WAKE_SIGNAL:
			if (wakeup.signal_reached_workload)
				signal_pretended_child(call, program->child_pid, wakeup.signal);
			return wakeup.signal;
		default:
			break;
		}
	}
}

/* A program that watches a task of the fixture may be waiting for its exit. */
static bool is_endless(struct call *call, uint64_t span_ns)
{
	struct program *program = call->process->program;
	if (program->child_state == CHILD_RUNNING)
		return false;
	bool is_long = span_ns >= NS_PER_SECOND && now_ns(call) > call->supervisor->last_task_exit_ns;
	return ++program->idle_sleeps >= (is_long ? MOST_LONG_IDLE_SLEEPS : MOST_IDLE_SLEEPS) &&
	       !processes_call(call_kernel(call), may_interrupt);
}

/* -ECANCELED tells the library to end the program. */
static long sleep_for(struct call *call, uint64_t address)
{
	struct program *program = call->process->program;
	uint64_t span_ns;
	if (call_read(call, address, &span_ns, sizeof span_ns) < 0)
		return -EFAULT;
	release_child(call);
	if (is_endless(call, span_ns)) {
		say(call->supervisor,
		    "nothing in the fixture would ever end this run: give %s a command, or a limit such as --timeout",
		    program->name);
		return -ECANCELED;
	}
	uint64_t deadline_ns = time_plus(now_ns(call), span_ns);
	long signal = next_signal(call, deadline_ns);
	if (signal > 0 && span_ns != FOR_EVER) {
		span_ns = deadline_ns > now_ns(call) ? deadline_ns - now_ns(call) : 0;
		call_write(call, address, &span_ns, sizeof span_ns);
	}
	return signal;
}

/* It is asked before a wait in real time, during which the program is not racing. */
static long tell_quiet_time(struct call *call, uint64_t address)
{
	release_child(call);
	call->process->program->idle_sleeps = 0;
	uint64_t next_ns = fake_next_event_ns(call_kernel(call));
	uint64_t quiet_ns = next_ns == NEVER ? FOR_EVER : next_ns - now_ns(call);
	return call_write(call, address, &quiet_ns, sizeof quiet_ns);
}

static long answer_on_virtual_clock(struct call *call, uint64_t request, uint64_t argument)
{
	switch (request) {
	case REQUEST_FIXTURE:
		return hand_over_fixture(call, argument);
	case REQUEST_DEPART:
		/* What runs now is the runtime's own business, such as writing coverage data. */
		call->process->program->is_sealed = false;
		return 0;
	case REQUEST_TIME: {
		struct virtual_time time = { now_ns(call), processes_call(call_kernel(call), date) };
		return call_write(call, argument, &time, sizeof time);
	}
	case REQUEST_SLEEP:
		return sleep_for(call, argument);
	case REQUEST_QUIET_TIME:
		return tell_quiet_time(call, argument);
	case REQUEST_PASS_TIME:
		fake_advance(call_kernel(call), time_plus(now_ns(call), argument));
		return 0;
	case REQUEST_FORK:
		return fork_child(call);
	case REQUEST_RELEASE:
		return release_child(call);
	case REQUEST_REAP:
		return reap_child(call, argument);
	case REQUEST_HOOK:
		return run_hook(call, argument);
	default:
		return -EINVAL;
	}
}

long answer_request(struct call *call)
{
	uint64_t request = call->args[1];
	if (request == REQUEST_NEST)
		return answer_nesting(call);
	if (request == REQUEST_ARRIVE)
		return arrive(call);
	return call->process->program->is_virtual ? answer_on_virtual_clock(call, request, call->args[2]) : -EINVAL;
}
