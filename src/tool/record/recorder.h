/* recorder.h: writes the readings behind a job's reports as perf.data, each report in one call. */
#pragma once

#include "tool/stat/job.h"

struct recorder_output {
	const char *name; /* for messages */
	int fd;
	bool is_pipe;            /* if not, it is an empty file */
	string_vec command_line; /* which perf shows as the heading */
};

struct recorder;

/* Refuses the settings that a recording has no way to hold. */
bool recorder_check(const struct stat_settings *settings, struct error *err);

/* Call it before the job runs: it looks at the machine now, so as not to do so while counting. */
struct recorder *recorder_new(const struct stat_job *job, struct error *err);
/* The sink passes each report on to `next`. */
struct report_sink *recorder_sink(struct recorder *recorder, struct recorder_output output, struct report_sink *next);
/* Adds the job's notes, and marks the recording as whole. Without it the recording reads as one cut short. */
bool recorder_finish(struct recorder *recorder, struct error *err);
