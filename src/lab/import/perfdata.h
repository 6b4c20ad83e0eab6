/* perfdata.h: the parts of a recording that become a fixture. Private to this folder. */
#pragma once

#include "backend/fake/fixture/write/draft.h"
#include "lab/replay/result.h"
#include "tool/record/recording.h"

struct timed_reading {
	uint64_t stamp_ns;
	struct reading reading;
};

typedef VEC(struct timed_reading) timed_readings;

struct excerpt_counter {
	struct event_pos event;
	struct cpu cpu;
	pid_t tid;          /* 0 if it is the command's, or no task's */
	const char *cgroup; /* or NULL */
	bool unsupported;
	timed_readings readings;
	timed_readings dummy_readings; /* see kind_time_event() */
};

struct excerpt_thread {
	pid_t tid;
	const char *name;
};

/* The start of a recording, counter by counter: as much as fits in a short fixture. */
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

struct spelling {
	const char *typed;   /* after -e; NULL if an earlier event's name stands for it too */
	const char *counter; /* in `counters`; NULL for the elapsed time, which needs no entry */
	const char *mode;    /* "user", "kernel" or NULL */
};

struct spelled_events {
	struct spelling *each; /* beside the run's events */
	pmu_drafts pmus;
};

/* A recording has no PMU formats or aliases, so each event with no generic name gets an alias for its config. */
struct spelled_events spell_events(struct pool *pool, const struct recorded_run *run);
