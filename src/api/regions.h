/* regions.h: what the files behind the region calls share.
 *
 *   regions.c          begin and end. They take no lock, except at a thread's first call and for a path that is new
 *   region_thread.c    a thread's counters, and its tree of paths
 *   region_process.c   the variables, fork, the end of a thread, and the report at exit */
#pragma once

#include "api/guard.h"
#include "api/host.h"
#include "api/ledger/ledger.h"

enum { REGION_PATH_LIMIT = 10000 }; /* in one thread */

/* One path in one thread. */
struct region_node {
	const char *name;
	struct region_node *parent;
	struct region_node *last_child; /* the one that was begun last, and so is likely to be next */
	struct ledger_region *record;   /* NULL for the root */
	uint64_t *start;                /* the frame of the open call */
	bool start_was_read;
	uint32_t n_refused; /* open calls within it that have its name, and for which there was no room */
};

/* When a thread ends, the next new one takes this over and adds to the same records, unless rows are by thread. */
struct region_thread {
	struct self_reader *reader; /* NULL if its counters could not be opened */
	int open_error;             /* then a negative errno, else 0 */
	size_t n_words;
	uint64_t *end; /* a frame */
	struct region_node root, *open;
	uint32_t depth;
	uint32_t n_too_deep;        /* calls past the limit that have not yet been ended */
	bool too_deep_is_recursion; /* the first of them has the name of the open region */
	bool has_refused;           /* some path */

	struct pool *pool, *counter_pool; /* the second is NULL while no thread has it */
	struct backend *backend;
	struct session *session;
	struct ledger_thread *record;
	struct map nodes_by_key;
	VEC(struct region_node *) nodes;
	bool is_exhausted;
	struct region_thread *next;
};

/* Each is noted once. */
enum misuse { BAD_NAME, UNMATCHED_END, TOO_DEEP, TOO_MANY_PATHS, NO_MEMORY };

struct region_process {
	struct guard guard;
	struct host host;
	struct ledger *ledger;
	_Atomic unsigned misuses;
};

/* region_process.c */

enum { REGIONS_UNDECIDED = 1, REGIONS_ON = 2 }; /* or 0 if they are off, or a negative errno */
#pragma GCC visibility push(hidden)             /* spares a look-up of their addresses */
extern _Atomic int regions_state;
extern _Thread_local struct region_thread *region_self __attribute__((tls_model("initial-exec")));
extern struct region_process region_process;
#pragma GCC visibility pop

/* Runs a job under the process's lock and guard. Returns 0 or -errno. */
int regions_locked(guarded_job *job, void *context);
/* For a thread's first call. Sets region_self, unless regions are off or it returns -errno. */
int regions_start_thread(void);
void regions_note_misuse(enum misuse misuse, const char *name);

/* regions.c */

/* Starts to count a child of the open region. `is_inherited` is for one that was open at a fork. Returns 0 or -errno.
 */
int region_enter(struct region_thread *thread, const char *name, bool is_inherited);

/* region_thread.c. The first three need the lock. */

/* Opens the calling thread's counters. `thread` is new, or was left by an earlier thread. If its counters would not fit
 * its records, it starts new ones. */
bool region_thread_open(struct region_thread *thread, struct error *err);
void region_thread_close(struct region_thread *thread);
/* Adds a child to the open region, as the last of `nodes`. Fails with ENOSPC past a limit. */
bool region_thread_add(struct region_thread *thread, const char *name, struct error *err);

/* These two need no lock. */

/* The open region's child of this name, or NULL. */
struct region_node *region_thread_find(const struct region_thread *thread, const char *name, size_t length);
/* Copies the calling thread's name, and the errors of its reads, to its record. */
void region_thread_update(struct region_thread *thread);
