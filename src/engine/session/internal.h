/* internal.h: what the files of a session share. */
#pragma once

#include "engine/session/session.h"

#include <errno.h>

/* The events that are opened together: a group that was asked for, the software events, or one event alone. */
struct group {
	VEC(struct event_pos) events;
	const struct event *anchor; /* the one that decides on which CPUs they are opened */
	bool is_shared_read;        /* they are grouped only to save reads, which must not change any result */
	cpuset cpus;
};

typedef VEC(struct handle) handle_list;

/* A group on one CPU, one thread, or one cgroup and CPU. Its counters are consecutive in the set. */
struct group_instance {
	const struct group *group;
	struct counter_pos first;
	uint32_t n_grouped;       /* how many values a read of its leader gives; 0 if the kernel has them singly */
	struct kind_timer *timer; /* shared by the instances of one task on a hybrid; or NULL */
	/* For a task's event with cpu=, whose counter is on the first of those CPUs. */
	handle_list other_cpus, cpu_timers;
};

struct stopwatch {
	uint64_t total_ns, since_ns;
	bool running;
};

struct event_code {
	uint32_t type;
	uint64_t config;
};

struct event_state {
	bool has_substitute;
	struct event_code substitute; /* the same event, as this kernel wants it spelled */
	bool has_opened;              /* on some CPU or thread, so its attr must not change */
	bool on;
	bool changing; /* in the call of session_enable() that is under way */
	struct stopwatch on_time;
};

struct named_cgroup {
	const char *name; /* the very pointer that counter_cgroup() gives */
	const char *path;
};

struct session {
	struct pool *pool;
	struct machine *machine;
	struct backend *backend;
	struct session_config config;
	struct counter_set set;
	struct snapshot now;
	struct event_state *states;
	struct stopwatch any_on_time;

	VEC(struct group) groups;
	VEC(struct group_instance) instances;
	uint32_t *order; /* of the instances, for enabling and reading; NULL when it is out of date */
	uint64_t *words; /* room for the largest group's read */
	bool some_given_up;
	bool metrics_left_out; /* for want of permission */
	bool asks_arm_for_user_access;
	uint64_t n_reads;
	const pmu_list *kinds; /* of core; NULL until a kind_timer needs them */
	size_t n_dummies;      /* that the kind_timers and `holds` have open */
	handle_list holds;     /* see attach.c */

	bool has_targets;   /* it has been opened before */
	pid_t workload;     /* OWN_TASK, or the held process */
	bool start_at_exec; /* the workload's exec enables the counters that are being opened */
	uint32_t arrivals;  /* how many targets there have been */
	pid_t newest_id;    /* when the threads were last listed */
	uint64_t listed_ns;
	bool must_list; /* the last listing failed */
	bool some_gone;
	bool lacks_threads;          /* some have no row for want of descriptors */
	uint32_t first_late_arrival; /* the targets before it were there when the run began */
	struct archive *archive;     /* or NULL */
	VEC(struct named_cgroup) named_cgroups;
	struct {
		const char *name;
		struct handle handle;
	} cgroup; /* the one that was opened last */
};

/* session.c */

/* Whether so many more counters are within the limit. Ask before making many: millions take seconds. */
bool session_has_room(const struct session *session, size_t n_more, struct error *err);
/* Whether there is a descriptor for one more `dummy` event that the session could do without. */
bool session_may_add_dummy(const struct session *session);
/* Both add a closed instance. Only the second looks at the limit. */
void session_append(struct session *session, const struct group *group, struct target *target, struct cpu cpu,
		    bool whole_family);
bool session_add(struct session *session, const struct group *group, struct target *target, struct cpu cpu,
		 bool whole_family, struct error *err);
void session_counters_changed(struct session *session);
/* The instances CPU by CPU. Those that count a thread with its descendants come last, so that they are never read
 * before the counters of single threads that are subtracted from them. */
const uint32_t *session_order(struct session *session);
void instance_close(struct session *session, struct group_instance *instance);

/* targets.c, threads.c and named_cgroups.c */

/* Makes counters for the CPUs, threads and cgroups that there are now. */
bool session_find_targets(struct session *session, struct error *err);
bool session_find_threads(struct session *session, bool at_start, struct pool *scratch, struct error *err);
/* Closes an instance that cannot be kept open during a run. If descriptors ran out under --follow-threads, its thread
 * loses its rows and is counted in "(other)". Otherwise its counts become unknown. */
void session_give_up(struct session *session, struct group_instance *instance, int cause);
/* Reads the names of young threads again. */
void session_refresh_names(struct session *session);
struct target *session_add_target(struct session *session, struct target target);
/* Adds the one counter of duration_time, or that of a cgroup. */
bool session_add_machine_wide(struct session *session, struct target *cgroup, struct error *err);
/* Marks every target as not yet seen, and indexes the cgroups by name or the living threads by id. */
struct map session_begin_listing(struct session *session, struct pool *pool);
/* Takes the last readings of the targets that the listing did not have. */
void session_retire_unseen(struct session *session);
bool session_add_thread_counters(struct session *session, struct target *thread, bool with_family, bool with_times,
				 struct error *err);
/* Asks to be woken when a cgroup that was given by name is removed or made. */
void session_watch_named_cgroups(struct session *session);
/* Adds the note "the cgroup NAME `what`". With many cgroups it leaves out the name, so that they share one note. */
void session_note_cgroup(struct session *session, const char *name, const char *what);

/* attach.c */

void attach_hold_contexts(struct session *session);
void attach_release_contexts(struct session *session);
/* After opening: lists the threads again, and makes counters for any that are new. */
bool attach_finds_newcomers(struct session *session, bool *found, struct error *err);

/* archive.c */

/* The cgroup of this name that was dropped and kept, now back among the targets and without counters; or NULL. */
struct target *archive_revive_cgroup(struct session *session, const char *name);

/* request.c and older_arm.c */

struct counter_request counter_request_for(const struct session *session, const struct counter *counter,
					   struct handle leader);
/* A `dummy` event that follows the same task as the counter. Bound to a CPU, it is running while the task is there. */
struct counter_request dummy_request_for(const struct session *session, const struct counter *counter);
/* Returns 0 or -errno. It may change the event, if that has not yet been opened anywhere. */
int counter_open(struct session *session, struct counter *counter, struct handle leader);
/* Opens a counter and closes it again, to learn whether the kernel takes it. Returns 0 or -errno. */
int session_try_open(struct session *session, struct counter_request request);
/* For a request that gave ENOENT. False if the kernel has no other way to count the event. */
bool find_substitute(struct session *session, const struct event *event, struct counter_request request,
		     struct event_code *code);

/* kind_time.c. A timer is enabled after its counters, and is read and disabled before them. */

/* Both are for the instances from this position on. If the kernel refuses a timer, the instance has none. */
void kind_timers_open(struct session *session, size_t first_instance);
void kind_timers_enable(struct session *session, size_t first_instance, bool on);
/* Puts the times into the states of the instance's counters. It must have a timer. */
void kind_timer_read(struct session *session, const struct group_instance *instance);
/* Reads it now. `on_kind_ns` has room for each of the session's kinds. False if a read failed. */
bool kind_timer_times(struct session *session, const struct kind_timer *timer, uint64_t *enabled_ns,
		      uint64_t *on_kind_ns);
void kind_timer_close(struct session *session, struct group_instance *instance);

/* open.c, read.c and enable.c */

/* Opens one during a run, enabled if its events are. Its readings go on from where they were. A failure is logged. */
void instance_open_late(struct session *session, struct group_instance *instance);
/* Closes it, and marks its counts as unknown because of this errno. */
void instance_fail(struct session *session, struct group_instance *instance, int cause);
/* Takes its last reading, and closes it. */
void instance_retire(struct session *session, struct group_instance *instance);
/* Enables those of its events that are on. Returns 0 or -errno. */
int instance_start(struct session *session, struct group_instance *instance);
/* Reads duration_time, user_time or system_time. With `as_baseline`, the counter goes on from the present time. */
void counter_read_time(struct session *session, struct counter *counter, bool as_baseline);
/* Brings the snapshot's counted_ns and on_ns up to `now_ns`. */
void session_update_times(struct session *session, uint64_t now_ns);

/* bound.c: for a task's event with cpu=. Each returns 0 or -errno. Enabling and closing accept any instance. */

/* Its counter is open. Opens those on the other CPUs. */
int bound_open(struct session *session, struct group_instance *instance);
int bound_enable(struct session *session, const struct group_instance *instance, bool on);
int bound_read(struct session *session, const struct group_instance *instance, struct reading *reading);
void bound_close(struct session *session, struct group_instance *instance);

/* forbidden.c */

/* Removes the metrics that need an event which may not be counted, with a note. Fails if nothing is then left. */
bool session_leave_out_forbidden(struct session *session, struct error *err);

static inline struct counter *instance_counters(const struct session *session, const struct group_instance *instance)
{
	return &session->set.counters.at[instance->first.pos];
}

/* Declares `counter` as a pointer to each counter of an instance in turn. */
#define instance_each(counter, session, instance)                               \
	for (struct counter * (counter) = instance_counters(session, instance), \
			      *end_ = (counter) + (instance)->group->events.n;  \
	     (counter) < end_; (counter)++)

/* `got` is -errno, or the length of a read that was too short. */
static inline int read_failure_cause(ssize_t got)
{
	return got < 0 ? (int)-got : got ? EMSGSIZE : ENODATA;
}

static inline bool group_is_machine_wide(const struct group *group)
{
	return event_is_machine_wide(group->anchor);
}

static inline bool instance_is_time(const struct group_instance *instance)
{
	return instance->group->anchor->source != SOURCE_COUNTER;
}

static inline struct counter_state *state_of(const struct session *session, const struct counter *counter)
{
	return &session->now.states.at[counter_pos_of(&session->set, counter).pos];
}

static inline struct event *event_of(const struct session *session, const struct counter *counter)
{
	return counter_event(&session->set, counter);
}

static inline struct event_log *log_of(const struct session *session, const struct counter *counter)
{
	return &session->set.logs[counter->event.pos];
}

/* Whether it follows a task, but only on the CPUs of its event's cpu=. */
static inline bool counter_is_bound(const struct session *session, const struct counter *counter)
{
	return cpu_is_any(counter->cpu) && event_of(session, counter)->cpus;
}

static inline const char *cgroup_of(const struct session *session, const struct counter *counter)
{
	return counter_cgroup(&session->set, counter);
}

/* Whether user_time and system_time have one counter for each process, which also covers threads that come and go. */
static inline bool session_times_whole_processes(const struct session *session)
{
	const struct session_config *config = &session->config;
	return config->target.kind == TARGET_PROCESSES && !config->target.no_inherit && !config->by_thread;
}

/* The words of a read: value, enabled and running for one counter; number, enabled, running and values for a group. */
enum { WORDS_ALONE = 3, WORDS_BEFORE_VALUES = 3 };
