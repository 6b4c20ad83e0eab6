/* perf_view.h: the part of a recording that perf can read: a grid of events, CPUs and threads, fixed when the recording
 * starts. An event in each cgroup is an event of its own. Each cell has a stat record in every round. */
#pragma once

#include "tool/record/model.h"

struct view_event {
	const struct event *event;
	const char *name;
	struct view_event_key {
		uint32_t cgroup; /* its arrival, plus 1 */
		struct event_pos pos;
	} key;
	cpuset cpus;
};

struct perf_view {
	struct pool *pool;
	const struct recorded_run *run;
	const struct recorded_machine *machine;
	VEC(struct view_event) events; /* an event's id is its position plus 1 */
	VEC(struct thread_entry) threads;
	cpuset cpus;
	string_vec command_line; /* set by the caller; perf shows it as the heading */
	bool has_families;       /* perf gets the inherited counters, which count a new thread with its creator */
	bool folds_threads;      /* there are more than a thread map holds, so perf gets their sum */
	struct map events_by_key, threads_by_arrival;
};

void perf_view_init(struct perf_view *view, struct pool *pool, const struct recorded_run *run,
		    const struct recorded_layout *first, const struct recorded_machine *machine);
/* Whether perf should see the counter's counts. */
bool perf_view_wants(const struct perf_view *view, const struct counter *counter);
/* Where it sees them. The id is 0 if its CPU, thread or cgroup came too late. */
struct cell_key perf_view_cell(const struct perf_view *view, const struct counter *counter);
/* An attr is written without config3, for which perf 6.1 would refuse the file. */
#define VIEW_ATTR_SIZE offsetof(union counter_attr, config3)

void perf_view_put_attr(const struct view_event *event, struct buffer *out);
/* The records that come before the first round. */
void perf_view_put_records(const struct perf_view *view, bool is_pipe, struct buffer *out);

/* perf_view_file.c */

/* A file's start, up to its data. *header gets a copy of the header. */
void perf_view_put_file_start(const struct perf_view *view, struct file_header *header, struct buffer *out);
/* All that follows a file's data, whose size is in *header. Sets the header's features. */
void perf_view_put_features(const struct perf_view *view, struct file_header *header, struct buffer *out);
