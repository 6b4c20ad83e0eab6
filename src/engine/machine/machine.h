/* machine.h: the machine as /sys and /proc describe it, read through the backend.
 * Each fact is read when it is first asked for, and then kept in the machine's pool. */
#pragma once

#include "backend/counters.h"
#include "backend/files.h"
#include "base/notes.h"

struct machine {
	struct pool *pool;
	struct backend *backend;
	struct notes *notes;
	struct buffer scratch;
	struct buffer path; /* of the latest read, for messages */
	/* What will be counted. Set these before any event is parsed. */
	bool counts_cpus;          /* whole CPUs, and not tasks */
	const cpuset *chosen_cpus; /* those of -C, or NULL for all */
	/* Each is NULL until its own file needs it. */
	struct topology *topology;
	struct pmu_cache *pmus;
	struct sensor_cache *sensors;
	const char *cgroup_root;
	const char *tracepoint_root;
};

struct machine *machine_new(struct pool *pool, struct backend *backend, struct notes *notes);

/* Reads a file, without its last newline. *text is valid until the next read. Returns 0 or -errno. */
PRINTF_LIKE(3) int machine_read(struct machine *machine, char **text, const char *path_format, ...);
/* Reads a file that holds one decimal number. Returns 0 or -errno; -EINVAL if it holds something else. */
PRINTF_LIKE(3) int machine_read_int(struct machine *machine, int *number, const char *path_format, ...);

/* For a file that may be absent, which sets *text to NULL. Any other failure is an error that names the file. */
PRINTF_LIKE(4)
bool machine_read_optional(struct machine *machine, char **text, struct error *err, const char *path_format, ...);
/* Lists a folder into `pool`. One that is absent is empty. */
PRINTF_LIKE(5)
bool machine_list(struct machine *machine, struct pool *pool, folder_listing *entries, struct error *err,
		  const char *path_format, ...);
/* Parses the text of the latest read as a CPU list. */
bool machine_parse_cpus(struct machine *machine, struct pool *pool, const char *text, cpuset *cpus, struct error *err);
/* Fails because the file of the latest read holds `text` where `wanted`, such as "a number", belongs. */
bool machine_bad_file(struct machine *machine, const char *text, const char *wanted, struct error *err);

/* Where a file system of this type is first mounted, with `option` unless that is NULL. *point is NULL if nowhere. */
bool machine_find_mount(struct machine *machine, const char *type, const char *option, const char **point,
			struct error *err);

/* task.c: the processes and threads of /proc. */

typedef VEC(pid_t) id_list;

/* Each appends ids in rising order, to a list in `pool`. Returns 0 or -errno; -ESRCH if the process is gone. */
int task_list_processes(struct machine *machine, struct pool *pool, id_list *pids);
int task_list_threads(struct machine *machine, pid_t pid, struct pool *pool, id_list *tids);

/* The thread's name, valid until the machine's next read. Returns 0 or -errno; -ESRCH if it is gone. */
int task_name(struct machine *machine, pid_t tid, const char **name);
/* The id most recently given to any task: while it stays the same, no task has been created. Returns 0 or -errno. */
int task_newest_id(struct machine *machine, pid_t *id);

/* tracepoint.c: the tracepoints of tracefs. */

struct tracepoint {
	const char *system, *name;
};

typedef VEC(struct tracepoint) tracepoint_list;

/* Appends the tracepoints that two globs match, sorted. If tracefs is not mounted, the error's cause is ENOENT. */
bool tracepoint_matching(struct machine *machine, const char *system, const char *name, struct pool *pool,
			 tracepoint_list *found, struct error *err);
/* The config that counts it. *countable is false for the few that only ftrace can use. */
bool tracepoint_id(struct machine *machine, struct tracepoint tracepoint, bool *countable, uint64_t *id,
		   struct error *err);

/* watchdog.c: whether the kernel's hard-lockup detector, which kernel.nmi_watchdog switches, takes a core counter. */

enum watchdog {
	WATCHDOG_OFF,
	WATCHDOG_ON_PMU, /* x86's, which a counter's overflow wakes */
	/* Elsewhere the same setting also switches detectors that use timers, or CPUs that watch each other. */
	WATCHDOG_MAYBE_ON_PMU,
};

enum watchdog watchdog_state(struct machine *machine);
