/* check.h: runs the cases of fixtures, and words the verdicts as TAP and as JUnit's XML. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "backend/fake/fixture/write/yaml.h"
#include "lab/replay/replay.h"

struct verdict {
	const char *path, *name; /* `name` is NULL for a fixture that could not be loaded */
	enum verdict_kind {
		VERDICT_PASSED,
		VERDICT_FAILED,
		VERDICT_SKIPPED,
		VERDICT_KNOWN_FAULT, /* of another perf; the details begin with the case's remark */
		VERDICT_BROKEN,      /* the fixture is at fault */
		N_VERDICT_KINDS,
	} kind;
	const char *details; /* lines that show a failure or warn of a pass, the reason for a skip, or the error */
};

/* Appends the file itself, or the .yaml, .yml and .json files below a folder in order of name. */
bool check_find_fixtures(struct pool *pool, const char *path, string_vec *files, struct error *err);

/* The run that a case asks for. */
struct replay_request check_request(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
				    string_vec table_folders);

/* The verdict's details are in `pool`; its other strings are the fixture's. */
struct verdict check_case(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			  string_vec table_folders);
struct verdict check_broken(struct pool *pool, const char *path, const char *name, const struct error *err);

/* What has been seen so far. Start one with check_log_new(). */
struct check_log {
	size_t counts[N_VERDICT_KINDS], n;
	struct buffer junit_cases;
};

struct check_log check_log_new(struct pool *pool);
/* Appends the verdict's TAP lines to *tap. */
void check_log_add(struct check_log *log, const struct verdict *verdict, struct buffer *tap);
void check_log_end_tap(const struct check_log *log, struct buffer *tap);
void check_log_put_junit(struct check_log *log, struct buffer *xml);

/* advice.c: what a case's author may have overlooked. Neither changes a verdict. */

/* A line for each `absent` that names something which the run never asked for, and so could not fail. May be "". */
const char *advice_on_pass(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			   const struct result *got);
/* Appends a line if the case seems to expect its command to be run. */
void advice_on_failure(const struct fixture *fixture, const struct fixture_case *wanted, struct buffer *out);

/* judge.c: holds a result against what a case says must come out. */

/* Whether it passes. For each way in which it does not, appends lines that show what was wanted and what came. */
bool judge(const struct fixture_case *wanted, const struct result *got, struct buffer *complaints);

/* Whether the keys of `wanted` that pick rows pick this one. */
bool judge_picks(const struct expected_row *wanted, const struct result_row *row);

/* expectation.c: makes and writes entries of a case's `expect`, and other parts of fixtures. */

/* What an entry says beside the row's value; or with KEY_ABSENT, in place of it. */
enum {
	KEY_CPUS = 1 << 0,
	KEY_RUNNING = 1 << 1,
	KEY_SPREAD = 1 << 2,
	KEY_STATE = 1 << 3,
	KEY_ABSENT = 1 << 4,
	KEY_BESIDE = 1 << 5
};

/* An entry that picks just this row, at the precision that it is printed in. It outlives the row. */
struct expected_row expectation_of(struct pool *pool, const struct result_row *row, unsigned keys);

/* Writes an item of a list. */
void expectation_write(struct yaml_writer *yaml, const struct expected_row *wanted);
/* Appends it on one line, for a message. */
void expectation_put(struct buffer *out, const struct expected_row *wanted);
/* The same for all that is known of a row. */
void expectation_put_row(struct buffer *out, const struct result_row *row);

/* Writes an item of `readings`. */
void reading_write(struct yaml_writer *yaml, uint64_t time_ns, struct reading reading);
/* Opens the list `cases` and the mapping of its only case. */
void case_open(struct yaml_writer *yaml, const char *name, const char *args);
