/* count_loop.h: counts one event while a loop with a known answer runs, through the same engine as stat. */
#pragma once

#include "backend/loops.h"
#include "engine/event/parse.h"

struct loop_job {
	const char *event; /* as for -e */
	enum loop_kind loop;
	cpuset cpus;     /* the loop runs on each in turn */
	unsigned laps;   /* times on each */
	unsigned copies; /* of the event, to force multiplexing */
	enum { OWN_THREAD, OWN_THREAD_BY_KIND, OWN_THREAD_BY_CPU, WHOLE_CPUS } view;
};

struct loop_counts {
	const char *refusal; /* why the event cannot be counted here, or NULL */
	const char *fault;   /* why it has no count though it should, or NULL */
	/* Of the rows: there is one for each copy, and with OWN_THREAD_BY_KIND for each kind of core. */
	uint64_t lowest, highest;
	bool was_scaled;
	uint64_t sum_of_cpus; /* with OWN_THREAD_BY_CPU, of further counters that are each bound to one CPU */
	uint64_t elapsed_ns;
};

/* One run of the backend. The result's strings are in `pool`. */
bool count_loop(struct pool *pool, struct event_context *context, struct loop_runner *runner,
		const struct loop_job *job, struct loop_counts *result, struct error *err);
