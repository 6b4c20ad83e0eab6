/* tally.h: what the page keeps of a run's reports, whatever their layouts.
 * A track is an event or a figure, in one cgroup. A spot is a place. A cell is one track at one spot. */
#pragma once

#include "base/map.h"
#include "engine/count/report.h"
#include "output/page/timeline.h"

enum {
	MOST_TRACKS = 32768, /* rows of further ones are left out, and the page says so */
	MOST_SPOTS = 65536,  /* further ones are counted together */
	MOST_CELL_LINES = 8, /* a track with no more cells than this has a line for each */
};

struct spot {
	const char *label;
	enum aggr_mode kind;
	struct cpu cpu;
	int socket, die, core;
};

struct cell {
	struct total total;  /* of an event: all but its state */
	double sum, seconds; /* of a figure: the mean is their quotient */
	double spread;
	uint32_t track, spot;
	struct line_id line;
	unsigned marks;
	uint64_t settled_by; /* the number of the summary or total that last filled it; 0 while it adds up intervals */
	bool shown;          /* its row has not always been hidden */
	bool is_echo;        /* it repeats the sum of its core, which another cell has too */
};

struct track {
	enum track_kind { TRACK_COUNT, TRACK_LEVEL, TRACK_METRIC, TRACK_RATIO } kind;
	struct series series; /* for a figure, with the figure's name and unit */
	const char *event;    /* of a figure: on whose row it stands */
	int decimals;
	VEC(uint32_t) cells;
	struct line_id line;

	/* Of a count, while an interval is being added. */
	double interval_sum;
	unsigned interval_marks;
};

/* Where one number of each report goes. */
struct feed {
	uint32_t row, metric, cell;
};

#define THE_COUNT UINT32_MAX /* as a feed's figure */

struct tally {
	struct pool *pool;
	VEC(struct track) tracks;
	VEC(struct spot) spots;
	VEC(struct cell) cells;
	struct map track_keys, spot_keys, cell_keys;
	struct timeline timeline;
	bool overflowed; /* MOST_TRACKS was passed */

	uint64_t layout;
	VEC(struct feed) feeds;

	uint64_t n_reports, span_ns;
	uint32_t runs;
	const char *subject; /* NULL before the first report */
};

void tally_start(struct tally *tally, struct pool *pool);
void tally_add(struct tally *tally, const struct report *report);
/* For tally_add: makes the feeds of a new layout, and the tracks, spots and cells that they lack. */
void tally_connect(struct tally *tally, const struct report *report);

static inline bool track_is_figure(const struct track *track)
{
	return track->kind == TRACK_METRIC || track->kind == TRACK_RATIO;
}

/* The marks of all the track's shown cells. */
unsigned track_marks(const struct tally *tally, const struct track *track);
/* Whether the page has anything to say about it. A built-in ratio that never had a value stays away. */
bool track_is_shown(const struct tally *tally, const struct track *track);
/* In the track's unit. Only for a cell with MARK_VALUE. */
double cell_value(const struct track *track, const struct cell *cell);
