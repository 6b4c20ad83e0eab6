/* view.h: what the page keeps of a run's reports, whatever their layouts.
 *
 * A track is an event, a ratio or a metric. A view is the run in one aggregation, and all views share the tracks. A
 * unit is a view's socket, CPU or thread, in one scope: a cgroup or a region. A cell is one track in one unit. The
 * first view is the one that the totals come from. */
#pragma once

#include "base/map.h"
#include "engine/count/report.h"
#include "output/html.h"
#include "output/page/timeline.h"

/* What comes after these is left out, and the page says so. */
enum {
	MOST_TRACKS = 32768,
	MOST_UNITS = 65536, /* of one view */
};

struct track_pos {
	uint32_t pos;
};

struct unit_pos {
	uint32_t pos; /* in its view */
};

struct cell_pos {
	uint32_t pos; /* in its view */
};

struct track {
	enum track_kind { TRACK_COUNT, TRACK_LEVEL, TRACK_METRIC, TRACK_RATIO } kind;
	struct series series;   /* for a ratio or metric, with its name and unit. It has no cgroup */
	struct track_pos event; /* on whose rows it stands; an event's is itself */
	const char *parent;     /* as in struct metric_style */
	int decimals;
	bool asked;        /* a metric that the user named */
	bool adds_up;      /* over units; so it is 0 for a task that does not run */
	bool has_namesake; /* a metric whose name another has too */
	unsigned marks;    /* of all its cells */
};

struct track_list {
	struct pool *pool;
	VEC(struct track) all;
	struct map by_key, metrics_by_name;
	bool overflowed;
};

struct unit {
	const char *label;
	const char *scope; /* the path of its cgroup or region, or NULL */
	struct cpu cpu;
	int socket, die, core;
	bool is_task;            /* or a cgroup: when it is idle it counts a true 0, whereas an idle CPU is offline */
	const char *region_name; /* the end of `scope`; NULL if that is no region */
	uint64_t calls;          /* of the region */
};

/* A cell's value over the whole run. */
struct cell_total {
	struct total count;  /* of an event: all but its state */
	double sum, seconds; /* of a ratio or metric: the mean is their quotient */
	unsigned marks;
};

struct cell {
	struct unit_pos unit;
	struct track_pos track;
	struct line_id line;
	struct cell_total of_intervals;
	struct cell_total of_summary; /* no marks if there was none */
	double spread, percent_overhead;
};

typedef VEC(struct cell_pos) cell_list;

/* Where one number of each report goes. */
struct feed {
	uint32_t row, metric;
	struct cell_pos cell;
};

#define THE_COUNT UINT32_MAX /* as a feed's metric */

struct page_view {
	struct report_sink sink;
	struct pool *pool;
	struct track_list *tracks;
	enum aggr_mode kind;
	bool asked, counts_tasks;

	VEC(struct unit) units;
	VEC(struct cell) cells;
	VEC(cell_list) cells_by_track;
	struct map unit_keys, cell_keys;
	bool overflowed;
	struct timeline timeline;

	uint64_t layout;
	VEC(struct feed) feeds;

	const char *target_name; /* NULL before the first report */
	uint64_t span_ns;
	uint32_t runs;
};

struct page_view *view_new(struct track_list *tracks, enum aggr_mode kind, bool counts_tasks);
/* Makes the feeds of a new layout, and the tracks, units and cells that they lack. */
void view_connect(struct page_view *view, const struct report *report);
/* The unit of a view by AGGR_GLOBAL that stands for a scope, or for NULL. MAP_ABSENT if there is none. */
size_t view_find_scope(const struct page_view *view, const char *scope, struct buffer *scratch);

cell_list view_cells_of(const struct page_view *view, const struct track *track);

/* The summary's value. If that has none, as when the last read failed, it is what the intervals gave. */
struct cell_total cell_total(const struct cell *cell);
/* In the track's unit. Only for a total with MARK_VALUE. */
double track_value(const struct track *track, const struct cell_total *total);
/* Whether the estimates of a multiplexed count's intervals add up to something other than the estimate of its total. */
bool cell_intervals_disagree(const struct track *track, const struct cell *cell);

static inline bool track_is_event(const struct track *track)
{
	return track->kind == TRACK_COUNT || track->kind == TRACK_LEVEL;
}

/* A built-in ratio that never had a value is not shown. */
bool track_is_shown(const struct track *track);
/* The event to name beside a ratio or metric, where its own name does not tell it from others. Else NULL. */
const char *track_detail(const struct track_list *tracks, const struct track *track);

/* The page of counts, and its parts. */

struct html_page {
	struct track_list tracks;
	VEC(struct page_view *) views; /* from the coarsest to the finest */
	view_list sinks;
	bool unscaled; /* --no-scale */
};

/* Appends the table of totals, which needs no script. */
void page_put_totals(const struct html_page *page, struct buffer *out);
/* Appends the JSON that script/data.js reads. */
void page_put_data(struct html_page *page, struct buffer *out);
