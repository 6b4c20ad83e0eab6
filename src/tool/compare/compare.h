/* compare.h: runs several commands in turn through stat's own pipeline, and keeps what each run counted. */
#pragma once

#include "base/notes.h"
#include "output/html.h"
#include "tool/compare/baseline.h"
#include "tool/compare/comparison.h"
#include "tool/compare/gate.h"
#include "tool/stat/job.h"

enum { COMPARE_MOST_COMMANDS = 26 };

struct compare_request {
	string_vec commands; /* command lines */
	string_vec names;    /* of the first commands */
	struct counter_choice choice;
	/* Each command is compared with the stored one of its name. With NULL, they are compared with the first. */
	const struct baseline *baseline;
	gate_list gates;

	int runs; /* of each; 0 for as many as take a few seconds */
	int warmups;
	double max_seconds; /* until then, rounds are added while a gate is inconclusive; or 0 */
	const char *setup;  /* a shell command that runs once; or NULL */
	string_vec prepare; /* shell commands that run before each run: none, one for all, or one for each command */
	bool show_output;
	void (*show_progress)(const char *line); /* or NULL */
};

static inline const char *compare_name_of(const struct compare_request *request, size_t command)
{
	return command < request->names.n ? request->names.at[command] : request->commands.at[command];
}

/* Warns of failed runs, multiplexing and outliers in the context's notes. gates_judge() then gives the verdict. */
bool compare_run(struct pool *pool, const struct compare_request *request, const struct stat_context *context,
		 struct comparison *comparison, struct error *err);

/* table.c: a comparison as a table: one row for each quantity and command. Pure. */

enum table_format { TABLE_TEXT, TABLE_MARKDOWN, TABLE_JSON };

extern const char *const direction_names[], *const gate_result_names[];

void compare_put_table(const struct comparison *comparison, enum table_format format, struct buffer *out);

/* page.c: a comparison as an HTML page: each change with its interval, and the runs behind it. Pure. */

void compare_put_page(const struct comparison *comparison, const struct html_about *about, struct buffer *out);

/* export.c: the means of the commands that were run, for the services that track benchmarks. Pure. */

/* Bencher Metric Format. A name that is too long for Bencher is left out, with a note. */
void export_put_bencher(const struct comparison *comparison, struct notes *notes, struct buffer *out);
/* The format of github-action-benchmark's customSmallerIsBetter and customBiggerIsBetter. */
void export_put_github(const struct comparison *comparison, struct buffer *out);
