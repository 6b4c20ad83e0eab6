/* result.h: what a run of stat came to, kept as plain records that outlive it. Expectations are judged on these. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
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
