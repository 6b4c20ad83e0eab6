/* perf_header.h: what a recording of perf's says before its first reading, in its header and its first records. */
#pragma once

#include "tool/record/recording.h"

struct perf_header {
	struct recording *recording; /* whose run and machine are filled in */
	VEC(uint64_t) ids;           /* of all events, in their order */
	VEC(size_t) ids_ends;        /* beside the events */
	struct map events_by_id;     /* made when it is needed, since that is dear */
	size_t n_indexed;            /* events */
	VEC(cpuset) event_cpus;      /* beside the events: their own CPUs, if they have any */
	size_t n_listed_cpus;
	VEC(struct thread_entry) threads;
	cpuset cpus; /* empty for any */
	struct recorded_config {
		uint64_t terms[N_CONFIG_TAGS];
		size_t n_terms;
	} config;
	int release; /* of the perf that wrote it: 612 for 6.12; 0 if unknown */
};

/* Reads the events and features of a file. A pipe has none. */
bool perf_header_begin(struct perf_header *header, struct recording *recording, struct error *err);
/* Takes a record that describes the run, and ignores any other. */
bool perf_header_take(struct perf_header *header, struct record record, struct error *err);
/* Before the first reading: completes the recording's run. */
void perf_header_finish(struct perf_header *header);

/* The position of the event whose counter has this id, or MAP_ABSENT. */
size_t perf_header_find_event(struct perf_header *header, uint64_t id);

/* Each is false if the record's body makes no sense. */
bool take_cpu_map(struct pool *pool, struct cursor *body, cpuset *cpus);
bool take_config(struct cursor *body, struct recorded_config *config);

/* perf_features.c */
bool perf_features_read(struct perf_header *header, struct error *err);
