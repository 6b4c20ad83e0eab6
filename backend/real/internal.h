/* internal.h: the state of the real backend, and its operations by file. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"
#include "base/map.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

struct watched_task {
	pid_t id;
	int pidfd; /* -1 where the kernel has none for it: then /proc is polled */
};

struct watched_cgroup {
	char *path;
	ino_t inode; /* 0 while there is none */
};

struct real {
	struct backend backend;
	struct pool *pool;

	VEC(bool) is_ours; /* by descriptor */
	int unlisted_fd;   /* ours too, while is_ours grows */
	int unlisted_end;  /* likewise, the other end of a pipe */
	int signal_fd, timer_fd, uevent_fd, inotify_fd, command_fd, reply_fd;
	VEC(struct watched_task) watched;
	VEC(struct watched_cgroup) cgroups;
	struct map cgroups_by_path;
	size_t next_cgroup, cgroups_to_check;
	bool deadline_yielded; /* it was due at the last wake-up, which had another cause */

	/* What we were given, and what a workload gets back. */
	sigset_t given_mask;
	bool catches_signals, child_signal_was_ignored, descriptor_limit_was_raised;
	struct rlimit given_descriptor_limit;

	pid_t child;    /* 0 if there is none to reap */
	int release_fd; /* a held child waits here to hear whether it is to be silent */
	int exec_fd;    /* gives the errno of a failed exec, or closes */
	struct workload_end last_end;

	struct buffer scratch;
	struct buffer cpu_stat; /* /proc/stat, kept until the next wait or look at the clock */
};

static inline struct real *real_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct real, backend);
}

static inline uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

/* From a system call's result to 0 or -errno. */
static inline int real_status(long result)
{
	return result < 0 ? -errno : 0;
}

/* Takes the result of a call that makes a descriptor. Returns it, to be closed with the backend, or -errno. */
int real_adopt(struct real *real, long result);
/* Closes *fd if it is open, and sets it to -1. */
void real_close_fd(struct real *real, int *fd);

int real_read_file(struct backend *backend, const char *path, struct buffer *out);
/* The whole file, valid until the next one. NULL sets *rc. */
const char *real_read_text(struct real *real, const char *path, int *rc);
int real_write_file(struct backend *backend, const char *path, const char *text);
int real_list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out);
int real_watch_folder(struct backend *backend, const char *path);
bool real_folders_changed(struct backend *backend);

int real_watch_cgroup(struct backend *backend, const char *path);
/* Gives one change at a time. It makes no system call while none may be left. */
bool real_take_cgroup_change(struct real *real, bool inotify_is_ready, struct wakeup *out);

int real_identify_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out);

int real_map_counter(struct backend *backend, struct handle counter, const volatile struct perf_event_mmap_page **page);
uint64_t real_read_pmc(struct backend *backend, uint32_t index);
uint64_t real_read_time_stamp(struct backend *backend);

int real_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out);
bool real_task_is_alive(struct real *real, pid_t id);

uint64_t real_now_ns(struct backend *backend);
int real_catch_signals(struct backend *backend);
void real_release_signals(struct real *real);
/* Until the child ends or a signal comes. The other causes are left for real_wait(). */
int real_wait_for_signal(struct real *real, struct wakeup *out);
int real_watch_task(struct backend *backend, pid_t id, bool whole_process);
int real_watch_cpus(struct backend *backend);
int real_open_control(struct backend *backend, const struct control_channel *channel);
int real_reply(struct backend *backend, const void *bytes, size_t length);
int real_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out);

int real_hold_workload(struct backend *backend, const char *const *argv, pid_t *pid);
int real_start_workload(struct backend *backend, const char *const *argv, bool silent);
int real_signal_workload(struct backend *backend, int signal);
int real_run_hook(struct backend *backend, const char *command, bool silent, struct workload_end *out);
/* True once the workload has ended: then last_end says how. */
bool real_reap_workload(struct real *real, int wait_options);
void real_abandon_workload(struct real *real);
