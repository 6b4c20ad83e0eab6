/* counters.h: the slots of a measurement, and the kernel's counters behind them.
 *
 * A batch is the events that are opened together: a group that was asked for, the software events, or one event alone.
 * A bundle is a batch on one CPU, thread, or cgroup and CPU. Its slots are neighbours, and one read serves its group.
 */
#pragma once

#include "engine/session/slot.h"
#include "tool/stat/request.h"

/* The most counters in one measurement: 8,192 CPUs with 1,024 events. */
enum { SLOT_LIMIT = 1 << 23 };

struct batch {
	VEC(struct event_pos) events;
	const struct event *anchor; /* the one that decides on which CPUs they are opened */
	bool is_shared_read;        /* grouped only to save reads, which must never show */
	cpuset cpus;
};

struct bundle {
	const struct batch *batch;
	struct slot_pos first;
	uint32_t n_grouped; /* how many values a read of its leader gives; 0 if it has no group */
};

/* What opening has found out about an event, and whether it is switched on. */
struct event_state {
	bool has_opened; /* somewhere, so its attr is settled */
	bool on;
	bool chosen; /* by the switch that is being made */
};

struct named_cgroup {
	const char *name; /* the very pointer that slot_cgroup() gives */
	const char *path;
};

struct counters {
	struct pool *pool;
	struct machine *machine;
	struct backend *backend;
	const struct run_request *request;
	struct event_list *events;
	struct event_log *logs;
	struct event_state *states;

	VEC(struct batch) batches;
	VEC(struct bundle) bundles;
	slot_list slots;
	subject_list subjects;
	VEC(struct named_cgroup) named_cgroups;
	cpuset cpus;        /* every CPU that has been chosen */
	bool need_plan;     /* slots have come or gone, or an event has changed, since the last plan */
	bool some_gone;     /* counters_forget_gone() has work to do */
	bool some_given_up; /* so has counters_reopen_given_up() */
	uint32_t *order;    /* of the bundles, for switching and reading; NULL when it is out of date */

	uint64_t counted_ns; /* what duration_time reads: set it before a reading, or a look for newcomers */
	bool has_targets;
	pid_t workload;     /* OWN_TASK, or the held process */
	bool start_at_exec; /* the workload's exec switches them on */
	uint32_t arrivals;  /* how many subjects there have been */
	pid_t newest_id;    /* when the threads were last listed */
	struct {
		const char *name;
		struct handle handle;
	} cgroup;        /* the one that was opened last */
	uint64_t *words; /* room for the largest group's read */
};

/* With `controlled`, events may be switched one by one, so the software events do not share a group. */
struct counters *counters_new(struct pool *pool, struct machine *machine, const struct run_request *request,
			      struct event_list *events, bool controlled);

/* targets.c */

/* Before each run: makes slots for the CPUs, threads and cgroups that there are now. Slots of earlier runs stay. */
bool counters_find_targets(struct counters *counters, struct error *err);
/* Whether counters_look_around() can find anything. */
bool counters_expect_newcomers(const struct counters *counters);
/* During a run: counts the threads and cgroups that have come, and retires those that have gone. */
bool counters_look_around(struct counters *counters, struct error *err);
/* During a run: `cpu`, or with ANY_CPU any of them, has gone offline or come online. */
bool counters_follow_hotplug(struct counters *counters, struct cpu cpu, struct error *err);

/* named_cgroups.c */

/* Before each run's counters are opened: asks for word of the cgroups that are given by name. */
void counters_watch_named_cgroups(struct counters *counters);
/* During a run: the cgroup in this folder has been removed, made, or both. */
void counters_follow_cgroup(struct counters *counters, const char *path);
/* Notes that the cgroup `what`. Of many, none is named, or their notes would bury the others. */
void counters_note_cgroup(struct counters *counters, const char *name, const char *what);

/* counters.c */

/* Whether so many more slots are within the limit. Ask before making many: millions take seconds. */
bool counters_have_room(const struct counters *counters, size_t n_more, struct error *err);
/* Adds a closed bundle. */
bool counters_add(struct counters *counters, const struct batch *batch, struct subject *subject, struct cpu cpu,
		  bool whole_family, struct error *err);
/* Drops the threads and cgroups that are gone, with their slots. For when no total will be asked for. */
void counters_forget_gone(struct counters *counters);
/* The bundles CPU by CPU. Whole families come last, so that they are never read before their members. */
const uint32_t *counters_order(struct counters *counters);
void counters_close_bundle(struct counters *counters, struct bundle *bundle);
void counters_close(struct counters *counters);

/* open.c */

/* Opens every bundle, switched off, with its readings at 0. Settles what each event's attr can be. */
bool counters_open(struct counters *counters, struct error *err);
/* Opens one during a run, switched as its events are. Its readings go on from where they were. A failure is noted. */
void counters_open_late(struct counters *counters, struct bundle *bundle);
/* Before a reading: opens alone those members of CPUs' shared reads that were given up and can be read again. */
void counters_reopen_given_up(struct counters *counters);

/* read.c */

/* Switches every event, or those of one name with their groups. *found says whether any has the name. */
bool counters_switch(struct counters *counters, const char *name, bool on, bool *found, struct error *err);
/* Switches on those of a bundle's events that are on. Returns 0 or -errno. */
int counters_start_bundle(struct counters *counters, struct bundle *bundle);
/* Sets each slot's `after`. */
void counters_read(struct counters *counters);
/* Takes a bundle's last reading, and closes it. */
void counters_retire_bundle(struct counters *counters, struct bundle *bundle);
/* Makes each slot's `after` its `before`. */
void counters_begin_interval(struct counters *counters);

static inline struct slot *bundle_slots(const struct counters *counters, const struct bundle *bundle)
{
	return &counters->slots.at[bundle->first.pos];
}

/* Declares `slot` as a pointer to each slot of a bundle in turn. */
#define bundle_each(slot, counters, bundle)                                                                     \
	for (struct slot * (slot) = bundle_slots(counters, bundle), *end_ = (slot) + (bundle)->batch->events.n; \
	     (slot) < end_; (slot)++)

static inline struct event *slot_event(const struct counters *counters, const struct slot *slot)
{
	return &counters->events->events.at[slot->event.pos];
}

static inline const char *slot_cgroup(const struct counters *counters, const struct slot *slot)
{
	bool own = slot->subject && slot->subject->kind == SUBJECT_CGROUP;
	return own ? slot->subject->name : slot_event(counters, slot)->cgroup;
}

/* Whether user_time and system_time have one slot for each process, which also covers threads that come and go. */
static inline bool counters_time_whole_processes(const struct counters *counters)
{
	const struct run_request *request = counters->request;
	return request->target.kind == TARGET_PROCESSES && !request->target.no_inherit &&
	       request->aggregation.kind != AGGR_THREAD;
}

static inline bool bundle_is_time(const struct bundle *bundle)
{
	return bundle->batch->anchor->source != SOURCE_COUNTER;
}

/* The words of a read: value, enabled and running for one counter; number, enabled, running and values for a group. */
enum { WORDS_ALONE = 3, WORDS_BEFORE_VALUES = 3 };
