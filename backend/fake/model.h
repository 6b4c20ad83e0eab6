/* model.h: what a fixture says of a machine. The loader builds it; the fake kernel only reads it. Times are in ns. */
#pragma once

#include "backend/fake/fake.h"
#include "backend/fake/pmu_files.h"
#include "base/map.h"
#include "base/text.h"

#include <limits.h>

#define NEVER UINT64_MAX

/* From `from` on, up to but not at `until`. */
struct span {
	uint64_t from, until;
};

static inline bool span_has(struct span span, uint64_t time)
{
	return span.from <= time && time < span.until;
}

static inline uint64_t earlier(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* A sum of times that stops at NEVER. */
static inline uint64_t time_plus(uint64_t a, uint64_t b)
{
	return a > NEVER - b ? NEVER : a + b;
}

/* Exactly digits / divisor, which is a power of ten. */
struct decimal {
	uint64_t digits, divisor;
};

/* What CPUs can share, narrowest first. */
enum sharing { SHARE_CORE, SHARE_L2, SHARE_CLUSTER, SHARE_L3, SHARE_NODE, SHARE_DIE, SHARE_SOCKET, N_SHARINGS };

/* An id for which sysfs has no file. */
#define NO_ID INT_MIN

struct model_cpu {
	struct cpu cpu;
	int id[N_SHARINGS];
	/* The CPUs that share one of those form a chain in rising order. Two CPUs share it if `first` is the same. */
	const struct model_cpu *first[N_SHARINGS], *next[N_SHARINGS];
	int core_serial;   /* counts up across the machine */
	const char *cpuid; /* or NULL for the machine's */
	bool offline;      /* at time 0 */
};

struct model_node {
	int id;
	const struct model_cpu *first; /* NULL if it has only memory */
};

/* An event as it reaches the kernel. It is a map's key. */
struct event_numbers {
	uint64_t type, config[5];
};

struct model_term {
	const char *name, *text;
	unsigned word; /* which of config[] */
	uint64_t bits;
};

/* What a generic event is on one PMU. */
struct generic_event {
	struct event_numbers generic, code;
	bool exists;
};

enum { MASK_BITS = 64 };

/* Gives counters to the events that equal `event` in the `compared` bits. */
struct counter_rule {
	struct event_numbers event;
	uint64_t compared[5];
	uint64_t counters; /* a bit for each */
};

struct model_pmu {
	const char *name;
	uint32_t type;
	bool is_core, has_cpus, is_uncore;
	cpuset cpus; /* its `cpus` or its `cpumask` */
	bool has_domain;
	enum sharing domain;
	enum pmu_driver { DRIVER_PLAIN, DRIVER_MSR, DRIVER_ARM, DRIVER_TOPDOWN, DRIVER_APPLE } driver;
	uint64_t slots;
	bool is_scheduled;
	uint32_t general_counters;
	uint64_t rotation;
	VEC(struct counter_rule) fixed_rules, only_on_rules; /* the last that matches applies */
	VEC(struct generic_event) generics;
	uint64_t lowest_other_rate, highest_other_rate;
	VEC(struct model_term) terms;
	VEC(struct alias_files) aliases;
	struct map term_index, alias_index;
	VEC(uint64_t) known_configs; /* all that DRIVER_MSR opens */
	named_texts caps;
	const char *identifier, *second_name; /* or NULL */
};

struct model_tracepoint {
	const char *system, *name;
	uint64_t id;
};

struct stay {
	struct cpu cpu;
	uint64_t duration;
};

/* A task's `runs_on`: the stays repeat. There are none if the fixture does not say. */
struct route {
	VEC(struct stay) stays;
	uint64_t period;
};

/* The pid of a thread of the workload. Its times count from the start of each run. */
enum { WORKLOAD_PID = 0 };

struct model_task {
	pid_t pid, tid;
	const char *comm;
	struct span life;
	bool foreign; /* another user's */
	struct decimal user_share, system_share;
	struct route route;
	const struct model_task *first_child, *next_sibling; /* the tasks that it creates */
};

struct model_process {
	pid_t pid;
	const struct model_task *threads;
	size_t n_threads;
	struct span life;
};

struct model_cgroup {
	const char *path, *name; /* the root's are "" */
	VEC(struct span) lives;  /* in rising order: it can be removed and made again */
	size_t parent;
};

/* A task or a cgroup comes or goes. The workload's threads are left out, since their times differ from run to run. */
struct life_change {
	uint64_t time;
	enum { TASK_CHANGES, CGROUP_CHANGES } kind;
	size_t index; /* in the model's `tasks` or `cgroups` */
};

/* Also stands for a hook, which uses only `command`, `duration` and `end`. */
struct model_workload {
	const char *command; /* text that the command line must contain, or NULL */
	uint64_t duration;
	struct workload_end end;
	int exec_error;
	double noise;
	struct route route;
	/* After a signal that can be caught it lives this much longer, then exits or, with -1, dies of the signal. */
	uint64_t linger;
	int exit_on_signal;
};

struct timeline_event {
	uint64_t time;
	enum { TIMELINE_SIGNAL, TIMELINE_CONTROL, TIMELINE_OFFLINE, TIMELINE_ONLINE } kind;
	size_t order; /* in the file */
	int signal;
	bool from_terminal;
	const char *control;
	cpuset cpus;
};

typedef VEC(struct timeline_event) timeline_events;

struct counter_reading {
	uint64_t value, enabled, running;
};

struct timed_reading {
	uint64_t time;
	struct counter_reading reading;
};

/* Ways for a read to fail that are no errno. */
enum { READ_EMPTY = -1, READ_SHORT = -2 };

struct model_failure {
	int open, read, enable, filter; /* an errno, or 0 */
	struct span when;
	uint64_t times; /* NEVER for no limit */
};

struct model_entry {
	const char *command, *filter; /* conditions, or NULL */
	uint64_t run;                 /* a condition too: counted from 1, or 0 */
	struct span when;             /* another condition */
	bool has_rate, has_readings;
	struct decimal rate, enabled, running;
	double noise;
	VEC(struct timed_reading) readings;
	struct model_failure fail;
};

/* Which counters an entry covers. It is a map's key, and 0 in any field but `event` means all. */
struct coverage {
	uint32_t event;  /* from `event_index` */
	uint32_t cgroup; /* its index plus 1 */
	enum counting_mode { MODE_ALL, MODE_USER, MODE_KERNEL } mode;
	enum target_kind { TARGET_ALL, TARGET_CPU, TARGET_TASK, TARGET_WORKLOAD } kind;
	int id; /* a CPU number or a thread id */
};

/* The entries of one coverage form a chain, from the last in the file to the first. */
struct posting {
	const struct model_entry *entry;
	const struct posting *earlier;
};

/* A file or folder laid over the generated ones. */
struct overlay {
	const char *name;
	const char *text;                 /* NULL unless it is a file */
	bool hides;                       /* what is generated here and below is gone */
	bool is_folder;                   /* a file or a folder of the overlay lies below it */
	size_t first_child, next_sibling; /* 0 for none */
};

/* Makes *key the folder's position and the name in it. Whole paths as keys would cost the square of their depth. */
static inline void overlay_key(struct buffer *key, size_t folder, const char *name)
{
	buffer_clear(key);
	buffer_add(key, &folder, sizeof folder);
	buffer_put(key, name);
}

#define LINUX_VERSION(major, minor) ((major)*1000U + (minor))

struct fake_model {
	VEC(struct model_cpu) cpus; /* in rising order */
	cpuset present;
	VEC(struct model_node) nodes;
	struct map node_index;
	struct cpu_identity identity;
	unsigned kernel_version; /* from LINUX_VERSION() */
	int paranoid;
	bool privileged, nmi_watchdog;
	uint64_t wake_late, soft_descriptors, hard_descriptors, breakpoints, seed;
	VEC(uint64_t) wakes; /* in rising order */
	uint32_t attr_size;
	time_t date;

	VEC(struct overlay) overlays; /* the first, if any, is the root */
	struct map overlay_index;     /* by overlay_key() */

	VEC(struct model_pmu) pmus;
	struct map pmu_by_name, pmu_by_type;
	VEC(const struct model_pmu *) core_pmus;
	bool is_hybrid;    /* several core PMUs list their CPUs */
	bool places_tasks; /* a PMU is scheduled, or a task has a route */
	VEC(struct model_tracepoint) tracepoints;
	struct map tracepoint_by_name, tracepoint_by_id;

	VEC(struct model_task) tasks; /* by pid, then tid */
	VEC(struct model_process) processes;
	struct map task_index, process_index;
	const struct model_task *workload_children;

	VEC(struct model_cgroup) cgroups; /* the first is the root */
	struct map cgroup_index;
	VEC(struct life_change) life_changes; /* by time */
	VEC(struct model_workload) workloads, hooks;
	const struct model_workload *default_workload; /* the first with no `command` */
	timeline_events interruptions, hotplugs;       /* each by time */

	VEC(struct model_entry) entries;
	struct map event_index, coverage_index;
	VEC(const struct posting *) postings; /* by `coverage_index` */
	bool entries_vary_by_run;
	VEC(uint64_t) phase_changes; /* each `after` and `until` of an entry, in rising order */
};

/* Each of these gives NULL for what the model lacks. */
const struct model_cpu *model_cpu(const struct fake_model *model, struct cpu cpu);
const struct model_pmu *model_pmu_named(const struct fake_model *model, const char *name);
const struct model_pmu *model_pmu_of_type(const struct fake_model *model, uint64_t type);
const struct model_task *model_task(const struct fake_model *model, pid_t tid);
const struct model_process *model_process(const struct fake_model *model, pid_t pid);
const struct model_cgroup *model_cgroup(const struct fake_model *model, const char *path);

/* The life in which the cgroup is at that time, or NULL. */
const struct span *cgroup_life_at(const struct model_cgroup *cgroup, uint64_t time);

static inline bool is_generic_type(uint64_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

/* Turns a generic event into the code that it stands for on this PMU, or without one into the generic event that names
 * this PMU. Other events stay as they are. False if the PMU lacks the event. */
bool resolve_generic(const struct model_pmu *pmu, struct event_numbers *event);
/* Whether its events compete for hardware counters. */
bool pmu_has_counters(const struct model_pmu *pmu);
bool pmu_covers(const struct model_pmu *pmu, struct cpu cpu);
bool is_amd(const struct fake_model *model);

/* The names in a path, with empty ones and "." dropped and ".." applied. */
string_vec path_parts(struct pool *pool, const char *path);
