/* backend.h: the seam. One vtable stands where the kernel stands, and nothing above it knows which kernel answers.
 *
 * A call that can fail returns -errno, as the kernel would; the caller, who knows the event and the CPU, words the
 * error. A backend belongs to the pool that it was made in: freeing that closes its handles and ends its workload. */
#pragma once

#include "base/buffer.h"
#include "base/cpuset.h"

#include <linux/perf_event.h>
#include <sys/types.h>
#include <time.h>

/* An open counter or cgroup. */
struct handle {
	int fd;
};

#define NO_HANDLE ((struct handle){ -1 })

static inline bool handle_is_open(struct handle handle)
{
	return handle.fd >= 0;
}

/* A perf_event_attr of 136 bytes, whatever the age of the headers: before Linux 6.3 they lack config3. */
union counter_attr {
	struct {
		uint8_t before_config3[128];
		uint64_t config3;
	};
	/* An initializer clears only the member that it names, so this one must reach to the end too. */
	struct {
		struct perf_event_attr base;
		uint8_t after_base[sizeof(struct perf_event_attr) < 136 ? 136 - sizeof(struct perf_event_attr) : 0];
	};
};

enum {
	ANY_TASK = -1, /* whatever runs on the CPU */
	OWN_TASK = 0,  /* ourselves: with inherit and enable_on_exec, a workload that is started later */
};

/* The arguments of perf_event_open. */
struct counter_request {
	union counter_attr attr;
	pid_t tid;
	struct cpu cpu;
	struct handle leader; /* or NO_HANDLE */
	struct handle cgroup; /* or NO_HANDLE; needs ANY_TASK */
};

struct folder_entry {
	const char *name;
	bool is_folder;  /* a real one: a link to a folder is not */
	uint64_t serial; /* tells a folder from an earlier one of the same name; 0 if none can have been */
};

typedef VEC(struct folder_entry) folder_listing;

struct cpu_identity {
	char arch[16];   /* as the vendor tables' folders are named: x86, arm64, powerpc, s390, riscv */
	char cpuid[128]; /* GenuineIntel-6-55-4, a MIDR, a PVR...; "" if unknown */
	uint64_t tsc_hz; /* 0 if unknown */
};

struct cpu_times {
	uint64_t user_ns, system_ns;
};

/* Whose user and system time is asked for. */
struct time_owner {
	enum { TIMES_OF_WORKLOAD, TIMES_OF_THREAD, TIMES_OF_PROCESS, TIMES_OF_CPU } kind;
	pid_t tid; /* or the process's id */
	struct cpu cpu;
};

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

struct backend;

struct backend_ops {
	/* Appends a file of /sys or /proc to *out. */
	int (*read_file)(struct backend *backend, const char *path, struct buffer *out);
	/* Sets a file of /sys, such as freeze_on_smi. */
	int (*write_file)(struct backend *backend, const char *path, const char *text);
	/* Lists a folder of /sys or /proc into `pool`, in strcmp order, without "." and "..". */
	int (*list_folder)(struct backend *backend, const char *path, struct pool *pool, folder_listing *out);
	/* Has folders_changed() report folders that are made or removed in this cgroup folder. */
	int (*watch_folder)(struct backend *backend, const char *path);
	/* Whether a watched folder may have gained or lost one since the last call. */
	bool (*folders_changed)(struct backend *backend);
	/* Identifies `cpu`, or with ANY_CPU the machine's first. */
	int (*identify_cpu)(struct backend *backend, struct cpu cpu, struct cpu_identity *out);

	/* `path` is the cgroup's folder, mount point included. */
	int (*open_cgroup)(struct backend *backend, const char *path, struct handle *out);
	int (*open_counter)(struct backend *backend, const struct counter_request *request, struct handle *out);
	/* Switches this counter alone: a member counts while it and its leader are both enabled. */
	int (*enable)(struct backend *backend, struct handle counter);
	int (*disable)(struct backend *backend, struct handle counter);
	int (*set_filter)(struct backend *backend, struct handle counter, const char *filter);
	/* As read(2), in the layout of the counter's read_format. */
	ssize_t (*read_counter)(struct backend *backend, struct handle counter, void *bytes, size_t size);
	void (*close)(struct backend *backend, struct handle handle);
	/* Raises the soft limit on descriptors to the hard one, which it returns. A workload keeps the old limit. */
	uint64_t (*raise_descriptor_limit)(struct backend *backend);
	/* Since the owner came to be. The workload's stand still once it has ended. */
	int (*read_times)(struct backend *backend, struct time_owner owner, struct cpu_times *out);

	/* A monotonic clock. */
	uint64_t (*now_ns)(struct backend *backend);
	time_t (*date)(struct backend *backend);
	/* From here on SIGINT, SIGTERM and SIGHUP are wake-ups, and a closed pipe is EPIPE. */
	int (*catch_signals)(struct backend *backend);
	/* Adds a process, or one thread, to those that WAKE_TASKS_GONE waits for. */
	int (*watch_task)(struct backend *backend, pid_t id, bool whole_process);
	/* Asks for WAKE_CPU_CHANGED. */
	int (*watch_cpus)(struct backend *backend);
	/* Asks for WAKE_CGROUP_CHANGED when the folder is no longer the one that it is now. May be NULL: a fixture's
	 * cgroups cannot come back, and a recording holds its wake-ups. */
	int (*watch_cgroup)(struct backend *backend, const char *path);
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
	int (*run_hook)(struct backend *backend, const char *command, struct workload_end *out);
	void (*sync_files)(struct backend *backend);

	/* May be NULL: call backend_mark(). False only for MARK_RUN, when a recording holds no further run. */
	bool (*mark)(struct backend *backend, enum run_mark mark);
};

/* The head of each backend's own struct. */
struct backend {
	const struct backend_ops *ops;
};

/* backend_call(backend, enable, handle) is backend->ops->enable(backend, handle). */
#define backend_call(backend, operation, ...) ((backend)->ops->operation(backend, ##__VA_ARGS__))

static inline bool backend_mark(struct backend *backend, enum run_mark mark)
{
	return !backend->ops->mark || backend->ops->mark(backend, mark);
}
