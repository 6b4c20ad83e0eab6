/* session.h: opens a list of events on some CPUs, threads or cgroups, enables them, and takes snapshots.
 * It knows nothing of signals, workloads or options, and any number of sessions can be open at once.
 *
 *   session_new, then for each run: session_open, session_enable, session_read..., session_close */
#pragma once

#include "engine/machine/machine.h"
#include "engine/rows/plan.h"
#include "engine/session/listener.h"

/* The most counters in one session: 8,192 CPUs with 1,024 events. */
enum { COUNTER_LIMIT = 1 << 23 };

struct target_spec {
	enum target_kind {
		TARGET_COMMAND,
		TARGET_SELF, /* the thread that opens the session */
		TARGET_CPUS,
		TARGET_PROCESSES,
		TARGET_THREADS,
		TARGET_EVERY_THREAD, /* -a --per-thread */
	} kind;
	const cpuset *cpus;      /* TARGET_CPUS: -C, or NULL for all that are or come online */
	const char *each_cgroup; /* TARGET_CPUS: the list of --for-each-cgroup, or NULL */
	id_list ids;             /* of the processes or threads */
	bool no_inherit;
	bool follow_threads;
};

struct session_config {
	struct target_spec target;
	const char *command_name;  /* TARGET_COMMAND: the path that will be executed */
	bool by_thread;            /* each thread has rows of its own */
	bool names_threads;        /* even if they have no rows */
	bool starts_disabled;      /* counting begins some time after the run does */
	bool may_pause;            /* counting may be disabled during the run */
	bool switches_by_name;     /* so may single events, and the software events must not share a group */
	bool repeats;              /* there may be several runs */
	bool reads_in_user_space;  /* see self_reader.h */
	bool has_no_options;       /* it is the library's, so notes must not advise any */
	size_t most_counters;      /* 0 for COUNTER_LIMIT */
	uint64_t descriptor_limit; /* for the hint when they run out; 0 if it is not known */
	struct listener *listener; /* or NULL */
};

struct session;

/* Opens nothing yet. Opening may change the events: their names, modes and groups. */
struct session *session_new(struct pool *pool, struct machine *machine, struct event_list *events,
			    const struct session_config *config);
const struct counter_set *session_set(const struct session *session);
/* The latest readings. They change with each call that reads, so keep a snapshot_copy() of them. */
const struct snapshot *session_snapshot(const struct session *session);

/* Begins a run: finds the targets, and opens their counters disabled and at 0. Counters of earlier runs keep their
 * positions. `workload` is the process of a TARGET_COMMAND, or OWN_TASK for one that we will start; its exec enables
 * them unless the session starts disabled. */
bool session_open(struct session *session, pid_t workload, struct error *err);
void session_close(struct session *session);

/* Enables or disables every event, or with a `name` those of that name and their groups. *now_ns gets the time just
 * before enabling or just after disabling, so that no counter runs for longer than the time that is reported. */
bool session_enable(struct session *session, const char *name, bool on, uint64_t *now_ns, struct error *err);
/* Reads every counter into the session's snapshot. Allocates nothing, unless counters have come or gone. */
void session_read(struct session *session, uint64_t now_ns);
/* Tries again to open the counters that were given up because they could not be read. */
void session_reopen_given_up(struct session *session);

/* Whether threads or cgroups can appear that only session_rescan_targets() finds. */
bool session_needs_rescans(const struct session *session);
/* Counts the threads and cgroups that have come, and closes the counters of those that have gone. */
bool session_rescan_targets(struct session *session, uint64_t now_ns, struct error *err);
/* `cpu`, or with ANY_CPU any of them, has gone offline or come online. */
bool session_follow_hotplug(struct session *session, struct cpu cpu, struct error *err);
/* The cgroup in this folder has been removed, made, or both. */
void session_follow_cgroup(struct session *session, const char *path);

/* Takes the threads and cgroups that have gone out of the set, so that they cost nothing more. This moves the other
 * counters, so earlier snapshots are of no more use. With `keep`, session_restore_gone() can bring them back. */
void session_drop_gone(struct session *session, bool keep);
/* For the total of a run, after its last reading. */
void session_restore_gone(struct session *session);

/* Adds a note for each reason why counts are missing, partial or meaningless. Returns whether any count was missing or
 * partial. */
bool session_explain_gaps(struct session *session, struct gaps gaps);
