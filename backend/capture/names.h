/* names.h: how a log names what the kernel was asked about. A replay finds its answers by these very texts, so they
 * are part of the format. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"
#include "base/map.h"

/* Where a replay has its cgroups, wherever the captured machine had them. */
#define LOG_CGROUP_ROOT "/sys/fs/cgroup"

/* What follows `woke`. */
extern const char *const wakeup_words[WAKE_CGROUP_CHANGED + 1];

/* "type=1,config=0x2,inherit": what is counted, but not how it is read or started. */
void name_event(struct buffer *out, const union counter_attr *attr);
/* "workload", "task 12", "cpu 3" or "cpu 3 cgroup /web". `held` is the workload's process, or 0. */
void name_target(struct buffer *out, pid_t tid, pid_t held, struct cpu cpu, const char *cgroup);
void name_time_owner(struct buffer *out, struct time_owner owner);
/* Whether the path tells of tasks or cgroups, of which the captured machine's description knows nothing. */
bool path_is_live(const char *path);

/* Makes *key a map's key of the two texts. */
void pair_key(struct buffer *key, const char *first, const char *second);

/* The latest result of a call that is not about a counter. */
struct answer {
	int cause; /* an errno, or 0 */
	char *text;
	uint64_t step; /* in which it was given; 0 if it never was */
};

/* Start one as `{ .index.pool = pool, .key.pool = pool }`. */
struct answers {
	struct map index;
	VEC(struct answer) list;
	struct buffer key;
};

/* NULL if there is none. Valid until the next answers_get(). */
struct answer *answers_find(struct answers *answers, const char *call, const char *subject);
/* Adds an empty one if there is none. */
struct answer *answers_get(struct answers *answers, const char *call, const char *subject);
void answer_set(struct answers *answers, struct answer *answer, int cause, const char *text);
/* For the call "times". Returns 0 or -errno. */
int answer_times(const struct answer *answer, struct cpu_times *out);

/* A counter's latest reading, against which the next is written. */
struct logged_reading {
	uint64_t value, enabled_ns, running_ns;
	uint64_t clock_ns; /* the log's time at the reading, or at the opening */
};
