/* check.h: runs the cases of fixtures, and words the verdicts as TAP and as JUnit's XML. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "lab/replay/result.h"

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

/* A capture may have more intervals than memory holds, and its cases mostly name a few. NULL if all are needed. */
const struct map *check_stamps_needed(struct pool *pool, const struct fixture *fixture,
				      const struct fixture_case *wanted);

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
