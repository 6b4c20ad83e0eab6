/* state.h: what the supervisor knows, and what its parts call in each other. Calls fail with -errno. */
#pragma once

#include "backend/fake/model.h"
#include "lab/exec/supervisor/supervisor.h"
#include "lab/exec/supervisor/table.h"

#include <errno.h>
#include <linux/seccomp.h>

_Static_assert(sizeof(long) == 8, "libc's structs are taken for the kernel's, which needs a 64-bit system");

enum {
	/* Counters get descriptors from here up, so that the filter can let reads of lower ones pass. */
	FIRST_COUNTER_FD = 128,
	/* The upper half of each position in a faked folder, by which the filter knows a seek to one. */
	FOLDER_POSITION_TAG = 0x504d554c,
	THREAD_CACHE_SIZE = 256,
};

/* What a process runs from one exec to the next. Its forks share it. Each has a boot of the fixture to itself. */
struct program {
	struct pool *pool;
	size_t n_users; /* processes and counters */
	const char *name;
	const char *const *command; /* the words after "--", or all: the best guess at the command that it will start */
	struct backend *kernel;     /* NULL until it is needed */
	uint64_t born_ns;
	bool wants_virtual; /* by its name */
	bool is_virtual;    /* and the preload library has arrived in it */
	bool is_sealed;     /* it may neither write files nor run programs */
	pid_t last_exit;    /* the last counted command whose exit has moved the stepped clock */

	/* On the virtual clock: */
	enum { CHILD_NONE, CHILD_HELD, CHILD_RUNNING, CHILD_ENDED } child_state;
	pid_t child_pid;
	bool child_is_pinned;
	struct workload_end child_end;
	unsigned idle_sleeps; /* since it last read a counter */
};

/* A descriptor in the supervisor's epoll set. */
struct watch {
	int fd;
	void (*on_ready)(struct supervisor *supervisor, struct watch *watch);
};

struct thread_affinity {
	pid_t tid;
	cpuset cpus; /* empty for all */
};

/* The random bytes that the kernel gives each new program. They tell whether an exec has succeeded. */
struct exec_attempt {
	pid_t tid; /* 0 if there is none */
	uint64_t time_ns, address, random[2];
};

/* A real process of the tree. */
struct process {
	struct pool *pool;
	struct watch exit; /* its pidfd */
	pid_t pid;
	struct program *program;
	struct exec_attempt exec;
	VEC(struct thread_affinity) affinities; /* a thread that has none follows the main thread */
	int next_counter_fd;
	int feed;       /* if it is an inner supervisor, the pipe to it; else -1 */
	pid_t answerer; /* the inner supervisor that its calls go to, or 0 */
};

struct counter {
	struct program *program; /* whose kernel has it */
	struct handle handle;
	size_t n_stand_ins;
	pid_t opener;
	pid_t tid, pid;  /* the real task that it counts, or 0 */
	pid_t ends_with; /* the real process at whose exit it stops, or 0 */
	bool inherits, waits_for_exec, was_started_by_exec;
	bool has_ended;  /* its task has exited, so nothing enables it again */
	bool was_copied; /* it may be at a descriptor that the filter lets pass */
};

/* The real file behind a counter's descriptor: a socket, or once it has been mapped a memfd. */
struct stand_in {
	struct watch peer; /* the socket's other end, which hangs up when the last copy is closed; -1 for a memfd */
	uint64_t key;
	struct counter *counter;
};

struct supervisor {
	struct pool *pool;
	struct supervision settings;
	struct call_source source;
	pid_t pid;
	int epoll_fd;
	uint64_t last_task_exit_ns; /* among the fixture's tasks */

	bool has_met_program;
	object_table processes; /* by pid */
	struct {
		pid_t tid, pid;
	} thread_cache[THREAD_CACHE_SIZE];

	object_table stand_ins; /* by device and inode */
	object_table mapped;    /* the stand-ins that are memfds, by inotify's watch descriptor */
	struct watch unmappings;
	size_t n_copied; /* counters with `was_copied` */
	uint64_t scan_interval_ns, next_scan_ns;
	struct map scanned; /* the entries of /proc that have been looked at */

	struct map path_index;
	string_vec paths; /* faked ones that have been met; the position is the inode number */

	struct map said, program_names, uncovered_index;
	string_vec uncovered;
};

/* A system call that waits for its answer. */
struct call {
	struct supervisor *supervisor;
	struct pool *pool; /* freed after the answer */
	struct process *process;
	pid_t tid;
	uint64_t id;
	uint64_t args[6];
};

/* In place of a result: */
#define NOT_OURS LONG_MIN       /* the real kernel is to answer */
#define ANSWERED (LONG_MIN + 1) /* the answer has been given */

typedef long call_handler(struct call *call);

static inline long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

/* supervisor.c */
uint64_t real_time_ns(void);
int watch_add(struct supervisor *supervisor, struct watch *watch, uint32_t events);
/* Writes one line to standard error. With `once`, not if the same line has been written before. */
PRINTF_LIKE(3) void supervisor_say(struct supervisor *supervisor, bool once, const char *format, ...);
#define say(supervisor, ...) supervisor_say(supervisor, false, __VA_ARGS__)
#define say_once(supervisor, ...) supervisor_say(supervisor, true, __VA_ARGS__)
call_handler answer_nesting;

/* filter.c */
/* NULL for a call of another architecture. */
call_handler *handler_of(const struct seccomp_data *data);

/* call.c */
/* These return 0 or -errno. */
int memory_read(pid_t tid, uint64_t address, void *bytes, size_t size);
int call_read(struct call *call, uint64_t address, void *bytes, size_t size);
int call_write(struct call *call, uint64_t address, const void *bytes, size_t size);
int call_read_text(struct call *call, uint64_t address, char text[PATH_MAX]);
/* Gives the caller a copy of `fd`, at `number` or with -1 at the lowest free one. Returns that number. */
int call_give_fd(struct call *call, int fd, int number, bool close_on_exec);
/* The same, and the number is the call's answer. */
int call_answer_with_fd(struct call *call, int fd, int number, bool close_on_exec);
/* The path by which the supervisor reaches a task's descriptor. */
const char *descriptor_path(struct pool *pool, pid_t tid, int fd);
/* The text of /proc/TID/NAME, which is empty if it cannot be read. */
struct buffer task_file(struct pool *pool, pid_t tid, const char *name);

/* processes.c */
/* NULL if the task has gone. It must be one of the tree. */
struct process *process_of(struct supervisor *supervisor, pid_t tid);
/* The process that a real task belongs to, or 0. */
pid_t real_pid_of(struct pool *pool, pid_t tid);
/* Whether the task belongs to that process, or to a descendant of it. */
bool descends_from(struct pool *pool, pid_t tid, pid_t ancestor);

typedef VEC(pid_t) pid_vec;
pid_vec threads_of(struct pool *pool, pid_t pid);
/* Whether the id means one of the fixture's tasks to the caller, and not a real one. */
bool task_is_faked(struct call *call, pid_t id);
bool faked_task_is_alive(struct call *call, pid_t id);
call_handler answer_execve, answer_execveat;

/* programs.c */
/* For what the process is running now. */
struct program *program_new(struct supervisor *supervisor, pid_t pid, uint64_t born_ns);
void program_release(struct supervisor *supervisor, struct program *program);
/* Its clock is up to date. */
struct backend *program_kernel(struct supervisor *supervisor, struct program *program);
struct backend *call_kernel(struct call *call);

/* signals.c */
call_handler answer_kill, answer_tgkill, answer_pidfd_open, answer_child_action;

/* virtual.c */
call_handler answer_request;
/* NOT_OURS unless `pid` is the pretended child's. */
long signal_pretended_child(struct call *call, pid_t pid, int signal);

/* cpus.c */
/* Empty for all CPUs. */
cpuset affinity_of(const struct process *process, pid_t tid);
call_handler answer_getaffinity, answer_setaffinity, answer_getcpu;

/* counters.c */
call_handler answer_perf_event_open, answer_read, answer_readv, answer_ioctl, answer_switch_counters,
	answer_thread_exit;
/* As read(2), into memory of `pool`. */
ssize_t counter_read(struct supervisor *supervisor, struct counter *counter, struct pool *pool, size_t size,
		     void **bytes);
void counter_close(struct supervisor *supervisor, struct counter *counter);
void counters_follow_affinity(struct supervisor *supervisor, const struct process *process, pid_t tid);
void counters_meet_exec(struct call *call);
void counters_meet_exit(struct supervisor *supervisor, pid_t pid);

/* stand_ins.c */
/* NULL unless that descriptor of the task is a counter. */
struct stand_in *stand_in_at(struct supervisor *supervisor, struct pool *pool, pid_t tid, int fd);
/* Answers the call with a new descriptor for the counter, and returns its number. */
int answer_with_counter(struct call *call, struct counter *counter, bool close_on_exec);
call_handler answer_mmap, answer_dup, answer_set_nonblocking;

/* copies.c */
void note_copy(struct supervisor *supervisor, struct counter *counter);
/* Answers the reads of counters that the filter has let pass, if it is time to look for them. */
void serve_copies(struct supervisor *supervisor);
