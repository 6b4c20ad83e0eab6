/* import.h: turns what a reporter sends into a fixture with a case. */
#pragma once

#include "base/notes.h"
#include "engine/rows/snapshot.h"

struct import_request {
	struct pool *pool;
	struct notes *notes; /* gets what had to be guessed, and what was left out */
	const char *name;    /* of the input, for messages */
	char decimal_point;  /* of a pasted report: '.' or ',', or 0 to go by the text */
	int report; /* which of the reports in a text, from 1; 0 takes the first, with a note if there are more */
};

struct import_result {
	struct buffer fixture;
	const char *contents; /* "6 rows of 3 events" */
	const char *args;     /* of its first case */
	string_vec findings;  /* what is wrong with the report's numbers */
};

/* `input` is a file, a folder with a sysfs tree, or "-" for standard input. It sets the request's name. */
bool import_path(struct import_request *request, const char *input, struct import_result *result, struct error *err);
/* The same for the contents of a file. */
bool import_bytes(const struct import_request *request, const char *bytes, size_t length, struct import_result *result,
		  struct error *err);
/* The same for a perf.data, and for a copy of sysfs. `folder` is the root of the copy, or its sys folder. */
bool import_perfdata(const struct import_request *request, const char *bytes, size_t length,
		     struct import_result *result, struct error *err);
bool import_tree(const struct import_request *request, const char *folder, struct import_result *result,
		 struct error *err);

/* kind_time.c: puts a task's time on each kind of core into a fixture.
 *
 * The engine measures that time with a `dummy` event on each CPU of the smaller kind, and scales multiplexed counts by
 * it. A fixture can give the readings of those events, if there are two kinds. */

/* The event whose counters hold the time: the first on the smaller kind. NULL unless the events are on two kinds. */
const struct event *kind_time_event(const struct counter_set *set);
/* What each of the dummies reads. `state` is of a counter of that event. */
struct reading kind_time_reading(const struct event *event, const struct counter_state *state);
