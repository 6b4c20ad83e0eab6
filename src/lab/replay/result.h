/* result.h: what a run of stat came to, kept as plain records that outlive it. Expectations are judged on these. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vec.h"
#include "engine/count/report.h"

/* One event's row, or one ratio or metric of it. */
struct result_row {
	enum report_kind when;
	uint64_t stamp_ns;  /* of an interval */
	const char *at;     /* "" for the whole */
	const char *cgroup; /* or NULL */
	const char *name;
	const char *beside; /* the event on whose row a ratio or metric stands; NULL if it is not known */
	enum { RESULT_EVENT, RESULT_RATIO, RESULT_METRIC } kind;

	enum { RESULT_NUMBER, RESULT_NOT_COUNTED, RESULT_NOT_SUPPORTED } outcome;
	uint128 count; /* an event's value is count * scale; a figure's is in `scale`, with a count of 1 */
	double scale;
	int decimals; /* as text shows it */

	const char *state; /* exact, scaled, partial...; NULL if it is not known */
	uint32_t cpus;
	bool cpus_unknown;      /* the row is from a printed report that has no such column */
	double running, spread; /* in percent */
};

struct result {
	int status;
	const char *output;   /* the report */
	const char *messages; /* the notes and the error, a line each */
	VEC(struct result_row) rows;
	struct map asked_for; /* the names of its events, ratios and metrics, whether or not they got a row */
	bool needs_tables;    /* it asked for a name that vendor tables, which are not installed, might hold */
};

/* Appends the visible rows of a report. */
void result_add_report(struct pool *pool, struct result *result, const struct report *report, bool metric_only);

/* Appends the value: "10.00", "not counted" or "not supported". */
void result_put_value(struct buffer *out, const struct result_row *row, int decimals);

/* row_index.c: finds rows by their time, aggregation unit, cgroup and name. */

/* A member that is left out is NULL or 0, and equals only another that is left out. */
struct row_key {
	uint64_t time; /* a time stamp or an interval's number, as the caller likes */
	const char *aggr, *cgroup, *name;
	const char *beside; /* the event on whose line a ratio stands */
	bool is_metric, any_time;
};

typedef VEC(uint32_t) row_positions;

struct row_index {
	struct map map;
	VEC(row_positions) lists;
	struct buffer key;
};

struct row_index row_index_new(struct pool *pool);
/* The positions under a key, which is added if it is new. The pointer is good until the next key is added. */
row_positions *row_index_list(struct row_index *index, struct row_key key);
/* The same, or NULL if the key was never added. */
row_positions *row_index_find(struct row_index *index, struct row_key key);
void row_index_add(struct row_index *index, struct row_key key, size_t position);
