/* processes.h: the backend's table for what concerns a whole process: the workload, hooks, signals, limits, and
 * waiting. The engine never uses it, so that it can run inside someone else's program. */
#pragma once

#include "backend/counters.h"

#include <time.h>

struct workload_end {
	int exit_code; /* if `signal` is 0 */
	int signal;
	struct cpu_times times; /* with those of the children that it waited for */
	uint64_t peak_memory_bytes;
};

/* Where the commands of --control come from, and where the replies go. */
struct control_channel {
	enum { CONTROL_NONE, CONTROL_DESCRIPTORS, CONTROL_FIFOS } kind;
	int command_fd, reply_fd;              /* reply_fd may be -1 */
	const char *command_fifo, *reply_fifo; /* reply_fifo may be NULL */
};

#define NO_DEADLINE UINT64_MAX

/* Why a wait ended. Of several causes at one instant, the deadline comes last. */
struct wakeup {
	enum wakeup_cause {
		WAKE_DEADLINE,
		WAKE_WORKLOAD_ENDED, /* and it has been reaped */
		WAKE_TASKS_GONE,     /* the last of the watched tasks has exited; comes once */
		WAKE_SIGNAL,         /* SIGINT, SIGTERM or SIGHUP */
		WAKE_CONTROL,        /* bytes came on the control channel */
		WAKE_CPU_CHANGED,    /* a CPU went offline or came online, after watch_cpus() */
		WAKE_REPLAY_ENDED,   /* a recording holds nothing later: time stands still from here on */
		WAKE_CGROUP_CHANGED, /* one that watch_cgroup() was given has been removed, made, or both */
	} cause;
	struct workload_end workload;
	int signal;
	bool signal_reached_workload; /* the terminal sent it to the whole process group */
	struct cpu cpu;               /* the one that changed; ANY_CPU if several may have */
	const char *cgroup;           /* its path, until the next wait */
	char control[512];
	size_t control_length;
};

/* Points of a measurement that a recording needs and a kernel does not. */
enum run_mark {
	MARK_RUN,  /* a run is about to begin */
	MARK_READ, /* every open counter is about to be read, for the time that now_ns() gave last */
	MARK_DONE, /* the run has had its last reading */
};

struct process_ops {
	/* Raises the soft limit on descriptors to the hard one, which it returns. A workload keeps the old limit. */
	uint64_t (*raise_descriptor_limit)(struct backend *backend);
	time_t (*date)(struct backend *backend);
	/* From here on SIGINT, SIGTERM and SIGHUP are wake-ups, and a closed pipe is EPIPE. */
	int (*catch_signals)(struct backend *backend);
	/* Adds a process, or one thread, to those that WAKE_TASKS_GONE waits for. */
	int (*watch_task)(struct backend *backend, pid_t id, bool whole_process);
	/* Asks for WAKE_CPU_CHANGED. */
	int (*watch_cpus)(struct backend *backend);
	/* Returns 1 if commands may come, else 0. A fixture can hold commands even with CONTROL_NONE. */
	int (*open_control)(struct backend *backend, const struct control_channel *channel);
	int (*reply)(struct backend *backend, const void *bytes, size_t length);
	/* Waits until now_ns() reaches the deadline, or for another cause. -EDEADLK if none can ever come. */
	int (*wait)(struct backend *backend, uint64_t deadline_ns, struct wakeup *out);
	/* Whether anything but a deadline or the workload's end is still to come. Only a fixture can say no. */
	bool (*may_interrupt)(struct backend *backend);

	/* Optional before start_workload(): makes its process, held before exec, so that counters can be opened on it.
	 */
	int (*hold_workload)(struct backend *backend, const char *const *argv, pid_t *pid);
	/* Returns once exec has succeeded, or with its errno. One workload runs at a time. `argv` ends with NULL.
	 * With `silent`, its standard input, output and error are /dev/null. */
	int (*start_workload)(struct backend *backend, const char *const *argv, bool silent);
	int (*signal_workload)(struct backend *backend, int signal);
	/* Runs a shell command to its end, for --pre and --post. A signal is passed on, and counts as its end. */
	int (*run_hook)(struct backend *backend, const char *command, bool silent, struct workload_end *out);
	void (*sync_files)(struct backend *backend);

	/* May be NULL: call backend_mark(). False only for MARK_RUN, when a recording holds no further run. */
	bool (*mark)(struct backend *backend, enum run_mark mark);
};

#define processes_call(backend, operation, ...) ((backend)->processes->operation(backend, ##__VA_ARGS__))

static inline bool backend_mark(struct backend *backend, enum run_mark mark)
{
	return !backend->processes->mark || processes_call(backend, mark, mark);
}

/* Operations for a backend that has nothing to do, or to find out. */

static inline int backend_succeed(struct backend *backend UNUSED)
{
	return 0;
}

static inline bool backend_say_yes(struct backend *backend UNUSED)
{
	return true;
}

static inline void backend_skip(struct backend *backend UNUSED)
{
}

static inline int backend_drop_reply(struct backend *backend UNUSED, const void *bytes UNUSED, size_t length UNUSED)
{
	return 0;
}
