/* slot.h: one event on one CPU or thread: the unit that is opened, read, scaled and added to a row. */
#pragma once

#include "engine/count/count.h"
#include "engine/event/event.h"

struct event_pos {
	uint32_t pos; /* in the event list */
};

struct slot_pos {
	uint32_t pos;
};

struct sum_pos {
	uint32_t pos; /* in the plan's sums */
};

/* A thread that is watched, or a cgroup of --for-each-cgroup. */
struct subject {
	enum { SUBJECT_THREAD, SUBJECT_CGROUP } kind;
	const char *name; /* NULL for a thread that has no row of its own */
	pid_t pid, tid;
	uint32_t arrival; /* cgroups are printed in this order */
	bool left_out;    /* it could never be counted, so it has no rows */
	bool gone;        /* it has ended; its rows go once they have nothing more to show */
	bool vanished;    /* it was listed, but had ended when its counters were opened */
	bool seen;        /* in the latest listing */
	bool renewed;     /* a cgroup was made anew under its name */
	bool was_counted; /* before the latest listing */
	bool has_slots;
	uint64_t serial; /* a cgroup's */
};

typedef VEC(struct subject *) subject_list;

enum slot_status {
	SLOT_CLOSED, /* its CPU, thread or cgroup is not there: its reading stands still */
	SLOT_OPEN,
	SLOT_UNSUPPORTED,
	SLOT_GROUP_BROKEN, /* another member of its group is unsupported */
	SLOT_FAILED,       /* it could not be opened again, or had to be given up */
};

/* Slots whose counts cannot be judged one by one. */
enum kinship {
	KIN_NONE,
	KIN_PACKAGE, /* a per-pkg event on the CPUs of one die: they all read the same counter */
	KIN_HYBRID,  /* one event of one task on each kind of core: they share its enabled time */
};

struct slot {
	/* Cumulative over the run. `before` is what `after` was when the last interval ended. */
	struct reading before, after;
	struct reading carried; /* what it had counted when it was last opened again */
	struct count count;     /* for the report at hand */

	struct subject *subject; /* or NULL */
	struct cpu cpu;
	struct event_pos event;
	struct handle handle;
	struct sum_pos sum;

	enum slot_status status : 3;
	enum kinship kinship : 2;
	bool is_snapshot : 1; /* as its event is, which a report then need not fetch */
	bool in_group : 1;
	bool whole_family : 1; /* with --follow-threads: counts the thread and all that descend from it */
	bool before_unknown : 1, after_unknown : 1; /* that read failed */
	bool lost_counts : 1;                       /* it went backwards or missed a span: its total is too low */
	bool duplicate : 1;                         /* in this report another slot stands for its package */
};

typedef VEC(struct slot) slot_list;

/* What has happened to one event, for the notes. Kept as flags, since an interval must not allocate. */
struct event_log {
	int open_errno, read_errno;
	int late_errno; /* of an open during the run */
	bool unsupported, group_broken;
	bool went_backwards, overflowed, no_level;
	bool ran_elsewhere; /* a hybrid's task never came to this kind of core */
	bool left_unscaled; /* for want of the other kinds of core */
	bool out_of_step;   /* --control had it off for part of the span, so it is no partner for the others */
	bool was_out_of_step;
	bool was_idle; /* in a row that was shown */
	/* The states of the counts in those of its rows that were unknown, and in those that were partial. */
	unsigned missing_states, partial_states;
};
