/* recorder.h: a backend that passes every call on to another, and writes a log of the answers. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"

/* What a recorder needs from its user. */
struct recorder_client {
	/* Takes whole steps of the log. */
	void (*write)(struct recorder_client *client, const char *lines, size_t length);
	/* The cgroup at a path as the log is to name it: "" for the root, else "/a/b". NULL if the path is no cgroup's.
	 */
	const char *(*cgroup_at)(struct recorder_client *client, struct pool *pool, const char *path);
	/* A thread's name as the log is to have it. */
	const char *(*thread_name)(struct recorder_client *client, const char *name);
	/* A CPU has come or gone in this step: the moment to read what a replay may want to know of it. */
	void (*cpus_changed)(struct recorder_client *client);

	/* The recorder sets these. */
	bool has_waited;    /* a run has its counters open and its command started */
	bool has_whole_run; /* a run is in the log up to its last reading */
};

/* `twin` is the machine as the capture describes it. A file that reads the same there stays out of the log. */
struct backend *log_recorder_new(struct pool *pool, struct backend *inner, struct backend *twin,
				 struct recorder_client *client);

/* Below, `backend` must come from log_recorder_new(). */

/* Before the first run: keeps words that player_given() hands back. */
void log_recorder_give(struct backend *backend, const string_vec *words);
/* Writes the last step. */
void log_recorder_end(struct backend *backend);
