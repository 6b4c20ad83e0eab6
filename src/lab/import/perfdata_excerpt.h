/* perfdata_excerpt.h: the start of a recording, counter by counter: as much as a short fixture can hold. */
#pragma once

#include "lab/replay/result.h"
#include "tool/record/recording.h"

struct timed_reading {
	uint64_t stamp_ns;
	struct reading reading;
};

struct excerpt_counter {
	struct event_pos event;
	struct cpu cpu;
	pid_t tid;          /* 0 if it is the command's, or no task's */
	const char *cgroup; /* or NULL */
	bool unsupported;
	VEC(struct timed_reading) readings;
};

struct excerpt_thread {
	pid_t tid;
	const char *name;
};

struct excerpt {
	struct recording *recording; /* read to its end */
	struct aggregation aggregation;
	VEC(struct excerpt_counter) counters;
	VEC(struct excerpt_thread) threads;
	string_vec cgroups;
	bool each_cgroup; /* every event is counted in each of them */
	cpuset cpus;
	VEC(uint64_t) stamps_ns;
	struct recorded_round last;
	struct result rows; /* as `stat report` gives them */
};

/* `input` must outlive it. What is left out is noted. */
bool excerpt_read(struct pool *pool, struct perfdata_input *input, struct notes *notes, struct excerpt *excerpt,
		  struct error *err);
