/* recording.h: what the parts of the recorder share. */
#pragma once

#include "backend/capture/log.h"
#include "backend/capture/names.h"
#include "backend/capture/recorder.h"

/* An open counter or cgroup. */
struct recorded_handle {
	char *cgroup; /* NULL for a counter */
	size_t id;
	bool reads_group;
	struct handle leader, next_member;
	struct logged_reading last;
	int lost; /* how its latest read failed, or 0 */
	uint64_t lost_in_step;
};

struct recorder {
	struct backend backend;
	struct pool *pool;
	struct backend *inner, *twin;
	struct recorder_client *client;

	struct buffer lines;   /* of this step */
	struct buffer word;    /* one that is being put together */
	struct buffer copy;    /* the twin's answer */
	uint64_t step;         /* counts from 1 */
	uint64_t origin_ns;    /* the inner clock at the log's time 0 */
	uint64_t clock_ns;     /* the latest time in the log */
	uint64_t deadline_ns;  /* the latest that a wait had, in the log's time */
	uint64_t period_ns;    /* from the one before it */
	size_t tick_length;    /* of `lines` if so far they could be shortened to a tick; else 0 */
	bool woke_at_deadline; /* and the clock has not been read since */
	bool cpus_changed, is_done;

	struct answers answers;
	struct map processes;                /* by thread */
	VEC(struct recorded_handle) handles; /* by descriptor */
	size_t n_opened;                     /* in this run */
	pid_t held;
};

static inline struct recorder *recorder_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct recorder, backend);
}

/* Empties the recorder's `word`. */
static inline struct buffer *new_word(struct recorder *recorder)
{
	buffer_clear(&recorder->word);
	return &recorder->word;
}

/* recorder_files.c */

void record_answer(struct recorder *recorder, const char *call, const char *subject, int rc, const char *text);
/* For a call that a replay takes to have succeeded unless the log says otherwise. Returns `rc`. */
int record_result(struct recorder *recorder, const char *call, const char *subject, int rc);
/* Logs a thread's name, for a replay that gives it a row. */
void record_thread(struct recorder *recorder, pid_t tid);
int record_read_file(struct backend *backend, const char *path, struct buffer *out);
int record_list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out);
int record_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out);

/* recorder_counters.c */

extern const struct counter_ops recorder_counter_ops;
