/* counter_set.h: what is being counted. A live session keeps such a set, and so does a recording that is read back. */
#pragma once

#include "engine/count/count.h"
#include "engine/event/event.h"

struct event_pos {
	uint32_t pos; /* in the event list */
};

struct counter_pos {
	uint32_t pos; /* in the set's counters, and in a snapshot's states */
};

/* A thread that is counted, or a cgroup of --for-each-cgroup. */
struct target {
	enum { THREAD_TARGET, CGROUP_TARGET } kind;
	const char *name; /* NULL for a thread that has no row of its own */
	pid_t pid, tid;
	uint32_t arrival; /* targets are numbered from 0 as they are found */
	bool left_out;    /* we have no permission to count it, so it has no rows */
	bool gone;        /* it has ended; its rows are hidden once they have nothing more to show */
	bool vanished;    /* it was listed, but had ended when its counters were opened */

	/* Only a session uses these. */
	bool seen;        /* it was in the latest listing */
	bool renewed;     /* a cgroup was removed and made again under the same name */
	bool was_counted; /* before the latest listing */
	bool has_counters;
	uint32_t name_age;              /* in rescans, from 1; 0 if a thread's name did not come from /proc */
	bool is_archived, was_archived; /* see session_drop_gone() */
	uint64_t serial;                /* tells a cgroup from an earlier one of the same name */
};

typedef VEC(struct target *) target_list;

/* One event on one CPU or thread: the unit that is opened, read, scaled and added to a row. */
struct counter {
	struct target *target; /* NULL for the command, or for all that runs on the CPU */
	struct cpu cpu;
	struct event_pos event;
	bool whole_family; /* with --follow-threads: it is inherited, so it also counts the thread's descendants */

	/* Only a session uses these. */
	bool in_group; /* it is read together with its group's leader */
	struct handle handle;
	struct reading carried; /* what its earlier descriptors counted; it is added to each read */
};

typedef VEC(struct counter) counter_list;

/* How the kernel has treated one event, for the notes. */
struct event_log {
	int open_errno, read_errno;
	int late_errno; /* of an open during the run */
	bool unsupported;
	bool group_broken; /* another member of its group is unsupported */
};

struct counter_set {
	struct event_list *events;
	struct event_log *logs; /* one for each event */
	counter_list counters;
	target_list targets;
	cpuset cpus;      /* every CPU that has been counted; empty if tasks are */
	uint64_t version; /* rises when counters come or go, or an event or a thread's name changes */
};

static inline struct event *counter_event(const struct counter_set *set, const struct counter *counter)
{
	return &set->events->events.at[counter->event.pos];
}

static inline struct counter_pos counter_pos_of(const struct counter_set *set, const struct counter *counter)
{
	return (struct counter_pos){ (uint32_t)(counter - set->counters.at) };
}

/* The cgroup that it counts in, from --for-each-cgroup or from -G; or NULL. */
static inline const char *counter_cgroup(const struct counter_set *set, const struct counter *counter)
{
	bool has_own = counter->target && counter->target->kind == CGROUP_TARGET;
	return has_own ? counter->target->name : counter_event(set, counter)->cgroup;
}

static inline bool counter_has_row(const struct counter *counter)
{
	return !counter->target || !counter->target->left_out;
}
