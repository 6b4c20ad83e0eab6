/* stat_record.h: `stat record`, which saves a run's readings as perf.data, and `stat report`, which prints them. */
#pragma once

#include "cli/printer.h"
#include "tool/record/recorder.h"

#define DEFAULT_RECORDING "perf.data"

enum stat_verb { STAT_COUNT, STAT_RECORD, STAT_REPORT };

/* If stat's first operand is `record` or `report`, parses the words after it into the invocation's arguments. With
 * --help among them, prints the help and sets wants_help. */
bool stat_take_verb(struct invocation *invocation, enum stat_verb *verb, struct error *err);

/* The options that may follow the word `record`. */
const struct command_spec *stat_record_spec(struct pool *pool);

struct stat_record {
	struct invocation *invocation;
	struct recorder_output output;
	const char *old_path; /* where an earlier recording is kept; NULL if there is none */
	struct recorder *recorder;
	struct report_sink sink, *next;
	struct pool *spare_descriptor; /* held until the file is created, since the counters may take all the others */
};

/* Before the printer is set up: takes -o from the settings, and refuses what cannot be recorded. */
bool stat_record_init(struct stat_record *record, struct invocation *invocation, struct stat_settings *settings,
		      struct error *err);
/* Puts the recorder in front of *sink. */
bool stat_record_open(struct stat_record *record, struct stat_job *job, struct report_sink **sink, struct error *err);

/* report.c */

/* The options that may follow the word `report`. */
const struct command_spec *stat_report_spec(struct pool *pool);
bool stat_report_run(struct invocation *invocation, struct error *err);
