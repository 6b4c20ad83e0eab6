/* fake.h: a small kernel that does what a fixture says, on a virtual clock. */
#pragma once

#include "backend/files.h"
#include "backend/loops.h"
#include "backend/processes.h"

struct fake_model;

/* Boots the model's machine at time 0. The model is borrowed and never changed, so it can serve many runs. */
struct backend *fake_backend_new(struct pool *pool, const struct fake_model *model);

/* The rest is for `pmulab exec` and for tests. `backend` must come from fake_backend_new(). */

/* Moves the clock on to that time, never back. What falls due on the way is reported by the next waits. */
void fake_advance(struct backend *backend, uint64_t time_ns);
/* When a wait with no deadline would end for the workload, the watched tasks or the timeline; UINT64_MAX for never. */
uint64_t fake_next_event_ns(struct backend *backend);

/* From here on, an entry's `command` is also looked for in "pmulab doctor --verify". */
struct loop_runner *fake_loop_runner(struct backend *backend);

/* As sched_setaffinity: the task leaves any CPU of its `runs_on` that is not in the set for the first that is. `tid` 0
 * is the caller, whose later workloads inherit the set. Returns 0, -ESRCH, or -EINVAL if no CPU in it is online. */
int fake_set_affinity(struct backend *backend, pid_t tid, const cpuset *cpus);
/* For a counter on pid 0 that stands for one of several real tasks. It competes only with that task's counters, and
 * follows this affinity, which is empty for all CPUs. */
void fake_bind_counter(struct backend *backend, struct handle handle, pid_t real_tid, const cpuset *affinity);
/* As sched_getcpu. The caller follows the `runs_on` of the workload that has no `command`. */
struct cpu fake_cpu_of_caller(struct backend *backend);

struct uncovered_event {
	const char *pmu;
	uint32_t type; /* as it was opened, like `config` */
	uint64_t config[4];
};

typedef VEC(struct uncovered_event) uncovered_events;

/* The hardware events opened so far that count 0 because no entry names them, and their PMU has no `other_rates`.
 * Each is there once, in the order of opening. */
const uncovered_events *fake_uncovered_events(struct backend *backend);

/* As list_folder(), but in readdir's order: a process's threads come in the order of their creation. */
int fake_read_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out);

struct fake_path {
	enum fake_path_kind { FAKE_ABSENT, FAKE_FILE, FAKE_FOLDER, FAKE_LINK } kind;
	const char *target;    /* of a link, as readlink gives it */
	const char *real_path; /* with no link among its folders */
};

/* What lies at an absolute path. With `follow` it is never a link. The strings are in `pool`. */
struct fake_path fake_describe_path(struct backend *backend, const char *path, bool follow, struct pool *pool);

/* The system call: a handle's `fd`, or -errno. `group_fd`, and `pid` with PERF_FLAG_PID_CGROUP, are handles' too.
 * E2BIG writes the kernel's size to attr->size. The fields for sampling are ignored. */
int fake_perf_event_open(struct backend *backend, struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			 unsigned long flags);
/* PERF_EVENT_IOC_ENABLE, DISABLE, RESET, ID and SET_FILTER. Returns 0 or -errno: -ENOTTY for any other request. */
int fake_ioctl(struct backend *backend, struct handle counter, unsigned long request, void *argument);
