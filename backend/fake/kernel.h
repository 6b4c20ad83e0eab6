/* kernel.h: the state of one boot of the fake kernel, and what its parts call in each other. Times are in ns. */
#pragma once

#include "backend/fake/placement.h"

#include <errno.h>

#define CGROUP_MOUNT "/sys/fs/cgroup"
#define TRACEFS_MOUNT "/sys/kernel/tracing"

/* The handles below this are the caller's standard streams. */
enum { FIRST_HANDLE = 3 };

/* One run of the workload. */
struct run {
	pid_t pid;
	uint64_t number;     /* counted from 1 */
	uint64_t repeat;     /* the same, among the runs of this command line */
	const char *command; /* its words, with spaces between */
	const char *comm;
	uint64_t last_id; /* of the counters that were open when it was forked */
	const struct model_workload *plan;
	cpuset affinity; /* empty for all CPUs */
	enum { RUN_HELD, RUN_STARTED, RUN_REAPED } state;
	struct span life;        /* both NEVER while it is held */
	uint64_t full_duration;  /* if no signal comes */
	struct workload_end end; /* with the times of the full duration */
};

/* What one task, or one CPU, gives to a counter. An inherited counter has a part for each later child too. */
struct counter_part {
	const struct model_entry *entry; /* or NULL */
	const struct model_task *task;   /* NULL for a CPU and for the workload's first thread */
	uint64_t on_time;                /* up to the counter's `settled`, since the entry was chosen */
	uint64_t scheduled_time; /* how much of `on_time` the scheduler has followed; `running` applies to the rest */
	uint64_t placed_time;    /* how much of that it was running */
	struct counter_reading banked; /* under the entries of earlier runs */
	uint64_t zero;                 /* the value at the last reset */
	double factor;                 /* this run's noise */

	/* Of a leader on a scheduled PMU: */
	uint64_t rank;                              /* orders the groups of a list */
	uint64_t rotation_clock, rotation_clock_at; /* its list's time since the last tick, and when that was */
	bool in_error;                              /* it is pinned and found no counter */
};

struct counter {
	union counter_attr attr;
	uint64_t id;
	const struct model_pmu *pmu;
	struct event_numbers code; /* after resolve_generic() */
	struct constraint constraint;
	uint64_t other_rate;   /* for when no entry covers it */
	size_t events[2];      /* the two ways in which an entry can name it: from `event_index`, or MAP_ABSENT */
	enum target_kind kind; /* never TARGET_ALL */
	bool on_caller;        /* opened on pid 0 */
	struct cpu cpu;        /* where the kernel put it */
	struct cpu entry_cpu;  /* whose entry it follows */
	struct cpu *holder;    /* of an uncore counter: its entry in the cpumask */
	const struct model_cgroup *cgroup;
	const struct span *cgroup_life; /* the one in which the cgroup was opened */
	const struct run *run;          /* that it counts, or NULL */
	char *filter;
	pid_t real_tid; /* from fake_bind_counter(), like `affinity`; else 0 */
	cpuset affinity;

	struct counter *leader, *next_member;
	struct counter *previous_member;   /* the leader's is the last of its group */
	const struct model_pmu *group_pmu; /* of a leader: that of the hardware events in its group, or its own */
	uint32_t group_size;               /* of a leader */
	bool enabled;
	bool starved;  /* of a leader: its group never gets the hardware */
	bool orphaned; /* a top-down metric that has lost its leader */
	uint64_t opened, settled, frozen;
	uint64_t failures; /* calls that its entry has made fail */
	struct counter_part own;
	/* First those that have exited, then those that have started, then the rest by their start. The workload's
	 * threads live again in each run, so they always count as started. */
	VEC(struct counter_part) children;
	size_t n_exited, n_started;    /* the second includes the first */
	struct counter_reading exited; /* what the first have left */
};

/* A free one has neither. */
struct descriptor {
	struct counter *counter;
	const struct model_cgroup *cgroup;
	const struct span *cgroup_life;
};

struct watched_cgroup {
	const char *path;
	const struct model_cgroup *cgroup;
	const struct span *life; /* as last reported, or NULL */
};

typedef VEC(size_t) index_vec;

/* The threads of each process, or the children of each cgroup, that exist now. All go by their index in the model. */
struct living {
	index_vec *of;  /* by parent, in no order */
	size_t *places; /* by member: its place there plus 1, or 0 */
	size_t n;
};

struct kernel {
	struct backend backend;
	struct pool *pool;
	const struct fake_model *model;
	uint64_t now;
	int paranoid;
	bool nmi_watchdog;

	bool *online;         /* as the model's `cpus` */
	struct cpu **holders; /* by PMU, then as its cpumask: the CPU that reads the counter now, or ANY_CPU */
	size_t next_hotplug;
	bool watching_cpus;
	VEC(struct cpu) changed_cpus; /* since watch_cpus() */
	size_t next_changed_cpu;

	VEC(struct descriptor) descriptors;
	VEC(int) free_handles;
	uint64_t descriptor_limit, last_id;
	uint64_t *open_failures; /* by entry */
	struct map breakpoint_index;
	VEC(uint64_t) breakpoints_used;

	VEC(struct user_page *) user_pages;
	uint64_t pmc_reads;

	uncovered_events uncovered;
	struct map uncovered_index;

	bool places_tasks;                 /* as the model's, or an affinity has been set */
	cpuset affinity, *task_affinities; /* the caller's, and as the model's `tasks` or NULL; empty for all CPUs */
	uint64_t last_rank;
	size_t next_phase_change;

	const char *own_command; /* of a caller that stands for the workload, or NULL */
	struct run *run;         /* the latest, or NULL */
	struct cpu_times earlier_runs;
	struct map command_index; /* counts the runs of each command */
	bool watching;
	uint64_t watched_until;
	size_t next_interruption;

	struct map written_index; /* by path */
	string_vec written;
	bool *watched_folders; /* as the model's `cgroups` */
	VEC(struct watched_cgroup) watched_cgroups;
	bool folders_changed; /* a watched one has, since that was last asked */

	struct living living_tasks, living_cgroups; /* without the workload's threads */
	const struct model_task *newest_task;       /* of all that have started, or NULL */
	size_t next_life_change;
};

static inline struct kernel *kernel_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct kernel, backend);
}

/* Whether the caller lacks a permission that is withheld from this perf_event_paranoid level up. */
static inline bool is_denied(const struct kernel *kernel, int paranoid_from)
{
	return !kernel->model->privileged && kernel->paranoid >= paranoid_from;
}

/* Whether any entry is about the counter's event, on whatever CPU or task. */
static inline bool is_named_by_entry(const struct counter *counter)
{
	return counter->events[0] != MAP_ABSENT || counter->events[1] != MAP_ABSENT;
}

/* cpus.c */
void cpus_boot(struct kernel *kernel);
bool cpu_is_online(const struct kernel *kernel, const struct model_cpu *cpu);
/* Of the PMU's `cpus`, or with NULL of the machine. ANY_CPU if there is none. */
struct cpu first_online_cpu(const struct kernel *kernel, const struct model_pmu *pmu);
/* The entry of an uncore PMU's cpumask whose domain has this CPU, or NULL. */
struct cpu *uncore_holder(const struct kernel *kernel, const struct model_pmu *pmu, const struct model_cpu *cpu);
/* The CPU that the fixture lists for that entry. */
struct cpu listed_holder(const struct kernel *kernel, const struct model_pmu *pmu, const struct cpu *holder);
int set_cpu_online(struct kernel *kernel, const struct model_cpu *cpu, bool online);

/* living.c */
void living_boot(struct kernel *kernel);
/* Call it when the clock has moved. */
void living_update(struct kernel *kernel);

/* route.c */
/* All that decides which CPU a task is on. */
struct itinerary {
	const struct route *route;
	uint64_t start;
	cpuset affinity;
};

/* With no task, that of the run's first thread; with no run either, the caller's. */
struct itinerary itinerary_of(const struct kernel *kernel, const struct model_task *task, const struct run *run);
/* The task's CPU at that time. *leaves gets the time of its next move. */
struct cpu itinerary_cpu(const struct kernel *kernel, const struct itinerary *itinerary, uint64_t time,
			 uint64_t *leaves);
/* How much of the span the task spends on CPUs where the leader's group can count. */
uint64_t itinerary_time_on(const struct kernel *kernel, const struct itinerary *itinerary, const struct counter *leader,
			   struct span span);

/* scheduler.c */
/* Books `scheduled_time` and `placed_time` for a span in which no call is made and no CPU comes or goes. */
void schedule(struct kernel *kernel, struct span span);

/* open.c */
struct descriptor *find_descriptor(const struct kernel *kernel, int fd);
int fake_open_counter(struct backend *backend, const struct counter_request *request, struct handle *out);
int fake_open_cgroup(struct backend *backend, const char *path, struct handle *out);
void fake_close(struct backend *backend, struct handle handle);

/* pmu_rules.c */
/* Finds the counter's PMU, which may refuse it or move it to another CPU. `leader` may be NULL. */
int pmu_accept(struct kernel *kernel, struct counter *counter, const struct counter *leader);
/* Whether the counter may join the group, which then may never run. */
int pmu_accept_member(const struct counter *counter, const struct counter *leader);
bool group_starves(const struct kernel *kernel, const struct counter *leader);
bool is_topdown_metric(const struct counter *counter);
/* Whether it is the `dummy` event by which a program learns a task's time on one CPU, on a hybrid machine whose PMUs
 * are not scheduled. Such a fixture says that time only through `runs_on` or an affinity. */
bool is_cpu_probe(const struct kernel *kernel, const struct counter *counter);

/* counter.c */
/* Index 0 is its own part. The children that have not exited follow. */
struct counter_part *part_at(struct counter *counter, size_t index);
/* How many of those there are, and how many have started by that time. */
size_t n_parts(const struct counter *counter);
size_t n_parts_by(struct counter *counter, uint64_t time);
/* When there is something for the part to count. */
struct span part_life(const struct counter *counter, const struct counter_part *part);
/* The last entry that covers the counter on that task, or with NULL on its own CPU or workload. */
const struct model_entry *find_entry(const struct kernel *kernel, const struct counter *counter,
				     const struct model_task *task);
bool entry_names_cpu(const struct kernel *kernel, const struct counter *counter, struct cpu cpu);
void choose_entries(struct kernel *kernel, struct counter *counter);
/* Books the time so far. Call it before anything changes whether the counter counts. */
void settle(const struct kernel *kernel, struct counter *counter);
void set_enabled(const struct kernel *kernel, struct counter *counter, bool enabled);
/* Puts the counter last in its leader's group. */
void join_group(struct counter *counter);
void leave_group(struct kernel *kernel, struct counter *counter);
/* Whether the failure applies now. If so, *count goes up. */
bool failure_strikes(const struct kernel *kernel, const struct model_failure *fail, uint64_t *count);
struct counter_reading take_reading(const struct kernel *kernel, struct counter *counter);
size_t read_size(uint64_t read_format, size_t group_size);
ssize_t fake_read_counter(struct backend *backend, struct handle handle, void *bytes, size_t size);

/* workload.c */
struct span task_life(const struct model_task *task, const struct run *run);
/* The workload's process while it is in /proc, or NULL. */
const struct run *live_run(const struct kernel *kernel);
/* The times of the latest run so far. */
struct cpu_times run_times(const struct kernel *kernel);
struct cpu_times cpu_times_of(const struct kernel *kernel, struct cpu cpu);
struct cpu_times task_times(const struct kernel *kernel, const struct model_task *task);
/* Random bits that depend only on the seed and the keys. */
uint64_t seeded_bits(const struct kernel *kernel, const uint64_t *keys, size_t n_keys);
/* About 1, with a standard deviation of `noise`. The same for the same seed and keys. */
double noise_factor(const struct kernel *kernel, double noise, const uint64_t *keys, size_t n_keys);
int fake_hold_workload(struct backend *backend, const char *const *argv, pid_t *pid);
int fake_start_workload(struct backend *backend, const char *const *argv, bool silent);
int fake_signal_workload(struct backend *backend, int signal);
int fake_run_hook(struct backend *backend, const char *command, bool silent, struct workload_end *out);
int fake_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out);

/* user_page.c */
int fake_map_counter(struct backend *backend, struct handle handle, const volatile struct perf_event_mmap_page **page);
uint64_t fake_read_pmc(struct backend *backend, uint32_t index);
uint64_t fake_read_time_stamp(struct backend *backend);
void update_user_pages(struct kernel *kernel);
void forget_user_page(struct kernel *kernel, const struct counter *counter);
/* These two are in counter.c. */
struct counter_reading counter_reading_now(const struct kernel *kernel, struct counter *counter);
/* Whether its entry has `readings`, or makes reads fail. A page cannot show those. */
bool counter_has_scripted_reads(const struct counter *counter);

/* clock.c */
int fake_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out);
int fake_watch_task(struct backend *backend, pid_t id, bool whole_process);
int fake_watch_cpus(struct backend *backend);
bool fake_may_interrupt(struct backend *backend);

/* files.c */
extern const struct file_ops fake_file_ops;
/* The cgroup that has this folder at any time, or NULL. */
const struct model_cgroup *cgroup_at(const struct kernel *kernel, const char *path);

static inline uint64_t share_of(uint64_t whole, struct decimal share)
{
	return share.digits == share.divisor ? whole : (uint64_t)((uint128)whole * share.digits / share.divisor);
}

/* How much of the span lies from `from` to `until`. */
static inline uint64_t span_overlap(struct span span, uint64_t from, uint64_t until)
{
	from = later(span.from, from);
	until = earlier(span.until, until);
	return until > from ? until - from : 0;
}
