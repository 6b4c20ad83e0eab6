/* event.h: events as the kernel will be asked for them. What the user typed becomes one event for each PMU it names. */
#pragma once

#include "backend/counters.h"
#include "engine/machine/pmu.h"
#include "engine/machine/topology.h"
#include "engine/metric/metric.h"

/* The most events in one list, after each name has become one for each PMU. */
enum { EVENT_LIMIT = 65536 };

enum event_source {
	SOURCE_COUNTER, /* the kernel counts it */
	SOURCE_DURATION_TIME,
	SOURCE_USER_TIME,
	SOURCE_SYSTEM_TIME,
	SOURCE_LEVEL, /* a sensor's reading or a constant, one for the whole machine */
};

/* The number, from 0, of the name that an event came from. The events that one name expands to, one for each PMU,
 * share an origin. A name that is typed twice has two. */
struct origin {
	uint32_t id;
};

/* A kernel group. 0 is none. */
struct group_id {
	uint32_t id;
};

/* A PCIe root port. One PMU serves a port on each die. */
struct root_port {
	const char *label; /* "0000:17" */
	struct location die;
	int turn; /* ports are printed in this order */
};

struct event {
	const char *name;        /* in a row that adds up its PMUs: "uncore_imc/cas_count_read/", "cycles" */
	const char *unique_name; /* in a row of its own: "uncore_imc_0/cas_count_read/", "cpu_atom/cycles/" */
	struct origin origin;
	enum event_source source;
	/* NULL if it counts anywhere and sysfs was not needed: software, tracepoints, breakpoints, the time events, and
	 * generic or raw events on a machine that is not a hybrid. */
	const struct pmu *pmu;
	/* What to count: type, configs, breakpoint, exclude bits, precise_ip, pinned, exclusive. How to count is added
	 * when it is opened. exclude_guest is set by default only for events of a core PMU. */
	union counter_attr attr;
	const char *filter; /* or NULL */
	const cpuset *cpus; /* from cpu=: it counts only there. Else NULL */
	/* For SOURCE_LEVEL: the file that holds it, or with NULL the constant. */
	const char *sensor_file;
	uint64_t constant;
	/* For a core PMU's alias with a generic hardware event's name, that event: it has the same ratios. */
	bool is_generic_alias;
	uint32_t generic_config;

	const char *unit; /* or "" */
	double scale;
	bool per_package, snapshot, percore;
	double retire_latency; /* the mean that the vendor's table gives, in cycles; or 0 */

	bool modes_chosen;          /* by u, k or h, or by --all-user or --all-kernel: no falling back to user mode */
	bool guest_chosen;          /* by G or H: exclude_guest must stay as it is */
	bool most_precise;          /* P: precise_ip is 3, to be lowered until the kernel takes it */
	bool optional;              /* of the default set or -d: it may lead a group and still be unsupported */
	bool uncountable;           /* it is shown as not supported, and a note has already said why */
	bool for_metric;            /* it was added for a metric, and not named by itself */
	bool named;                 /* by name= */
	bool modifiers_after_slash; /* its unique name is to be cpu_atom/cycles/u, not cpu_atom/cycles:u/ */
	bool unlisted; /* counted only for a metric of the Default group: it has a row only if a metric is shown there
			*/

	/* A group's events are neighbours, and the first that the kernel counts leads. A group that spans uncore boxes
	 * or core PMUs has been split into one for each. */
	struct group_id group;
	bool stays_in_group; /* X: its group is not split for its sake */
	bool weak;           /* its group is split if it does not fit */
	enum topdown_role { NOT_TOPDOWN, TOPDOWN_SLOTS, TOPDOWN_METRIC /* counts only behind slots */ } topdown;

	const char *cgroup;           /* from -G, or NULL */
	const struct root_port *port; /* with --iostat: it is counted on that die alone. Else NULL */
};

/* A metric, and for each of its inputs the event that feeds it. It is shown on the rows of its first input. */
struct metric_use {
	const struct metric *metric;
	const struct origin *inputs;
};

/* Start one as `{ .pool = pool }`. */
struct event_list {
	struct pool *pool;
	VEC(struct event) events; /* in the order of printing */
	VEC(struct metric_use) metrics;
	uint32_t n_origins, n_groups;
	size_t last_argument; /* where the events of the latest -e argument begin */
};

/* Whether it belongs to a core PMU, named or not. */
static inline bool event_is_core(const struct event *event)
{
	uint32_t type = event->attr.base.type;
	if (event->source != SOURCE_COUNTER)
		return false;
	if (event->pmu)
		return event->pmu->kind == PMU_CORE;
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

/* Whether it has one value, whatever CPUs or tasks are counted. */
static inline bool event_is_machine_wide(const struct event *event)
{
	return event->source == SOURCE_DURATION_TIME || event->source == SOURCE_LEVEL;
}

static inline bool event_is_time(const struct event *event)
{
	return event->source != SOURCE_COUNTER && event->source != SOURCE_LEVEL;
}

static inline bool event_is_uncore(const struct event *event)
{
	return event->pmu && event->pmu->kind == PMU_UNCORE;
}

/* Whether its PMU can count user mode alone. */
static inline bool event_knows_modes(const struct event *event)
{
	return !event->pmu || event_is_core(event) || event->attr.base.type == PERF_TYPE_SOFTWARE;
}

/* Whether their terms cpu=, if they have any, give the same CPUs. */
static inline bool events_share_cpus(const struct event *a, const struct event *b)
{
	return a->cpus && b->cpus ? cpuset_equal(a->cpus, b->cpus) : a->cpus == b->cpus;
}

static inline bool event_is_hybrid(const struct event *event)
{
	return event->pmu && event->pmu->hybrid;
}

/* Whether it is Intel's `slots`, or an event that needs that as its leader. These stay together when a weak
 * group is split. */
static inline bool event_is_topdown(const struct event *event)
{
	return event->topdown != NOT_TOPDOWN;
}

/* events that open and run, yet can never count. */

/* It happens only in kernel mode, and leaves that mode out. */
static inline bool event_is_blind(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && attr->exclude_kernel &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}
