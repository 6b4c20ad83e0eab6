/* Finds the track, spot and cell of each row and figure of a layout, by name, so that they outlast the layout. */
#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"
#include "output/page/tally.h"

struct connector {
	struct tally *tally;
	struct buffer key;
	struct map taken; /* tracks at places */
	struct map cores; /* tracks at cores */
};

static uint32_t spot_of(struct tally *tally, const struct aggr_id *aggr)
{
	static const struct aggr_id others = { .kind = AGGR_THREAD, .label = "(others)" };
	if (tally->spots.n >= MOST_SPOTS && map_find_text(&tally->spot_keys, aggr->label) == MAP_ABSENT)
		aggr = &others;
	size_t index = map_intern_text(&tally->spot_keys, aggr->label, tally->spots.n);
	if (index == tally->spots.n)
		vec_add(tally->pool, &tally->spots,
			(struct spot){ pool_strdup(tally->pool, aggr->label), aggr->kind, aggr->cpu, aggr->socket,
				       aggr->die, aggr->core });
	return (uint32_t)index;
}

static struct track new_track(struct pool *pool, const struct series *series, const struct metric_style *style)
{
	struct track track = {
		.kind = series->snapshot ? TRACK_LEVEL : TRACK_COUNT,
		.series = *series,
		.decimals = number_count_decimals(series),
	};
	if (style) {
		track.kind = style->kind == METRIC_EXPRESSION ? TRACK_METRIC : TRACK_RATIO;
		track.series.name =
			style->kind == METRIC_EXPRESSION ? style->name : naming_lone_metric(pool, series, style);
		track.series.unit = style->kind == METRIC_PERCENT ? "%" : style->unit;
		track.event = pool_strdup(pool, series->name);
		track.decimals = style->decimals;
	}
	track.series.name = pool_strdup(pool, track.series.name);
	track.series.unit = pool_strdup(pool, track.series.unit);
	track.series.cgroup = series->cgroup ? pool_strdup(pool, series->cgroup) : NULL;
	return track;
}

static void add_to_key(struct buffer *key, const char *text)
{
	buffer_put(key, text ? text : "");
	buffer_put_char(key, '\0');
}

/* An event that was asked for twice has two tracks. MAP_ABSENT past the limit. */
static size_t track_of(struct connector *connector, const struct row *row, const struct metric_style *style)
{
	struct tally *tally = connector->tally;
	struct buffer *key = &connector->key;
	for (unsigned repeat = 0;; repeat++) {
		buffer_clear(key);
		buffer_add(key, &repeat, sizeof repeat);
		add_to_key(key, row->series->name);
		add_to_key(key, row->series->cgroup);
		add_to_key(key, style ? style->name : NULL);
		size_t index = map_find(&tally->track_keys, key->data, key->length);
		if (index == MAP_ABSENT) {
			if (tally->tracks.n == MOST_TRACKS)
				return MAP_ABSENT;
			index = map_intern(&tally->track_keys, key->data, key->length, tally->tracks.n);
			struct track *track =
				vec_add(tally->pool, &tally->tracks, new_track(tally->pool, row->series, style));
			track->line = timeline_add_line(&tally->timeline);
		}
		buffer_clear(key);
		buffer_add(key, &index, sizeof index);
		buffer_put(key, row->aggr->label);
		if (map_add(&connector->taken, key->data, key->length))
			return index;
	}
}

static uint32_t cell_of(struct tally *tally, uint32_t track, uint32_t spot)
{
	uint32_t key[] = { track, spot };
	uint32_t index = (uint32_t)map_intern(&tally->cell_keys, key, sizeof key, tally->cells.n);
	if (index == tally->cells.n) {
		vec_add(tally->pool, &tally->cells, (struct cell){ .track = track, .spot = spot, .line = NO_LINE });
		vec_add(tally->pool, &tally->tracks.at[track].cells, index);
	}
	return index;
}

static void connect_one(struct connector *connector, const struct row *row, struct feed feed)
{
	struct tally *tally = connector->tally;
	size_t track = track_of(connector, row, feed.metric == THE_COUNT ? NULL : row->metrics[feed.metric].style);
	if (track == MAP_ABSENT) {
		tally->overflowed = true;
		return;
	}
	const struct aggr_id *aggr = row->aggr;
	feed.cell = cell_of(tally, (uint32_t)track, spot_of(tally, aggr));
	if (row->series->percore && aggr->kind == AGGR_CPU) {
		int core[] = { (int)track, aggr->socket, aggr->die, aggr->core };
		tally->cells.at[feed.cell].is_echo = !map_add(&connector->cores, core, sizeof core);
	}
	vec_add(tally->pool, &tally->feeds, feed);
}

/* A time line is a rate already. */
static bool is_per_second(const struct metric_style *style)
{
	return style->kind == METRIC_RATE && text_ends_with(style->name, "/sec");
}

static void add_cell_lines(struct tally *tally)
{
	vec_each (feed, &tally->feeds) {
		struct cell *cell = &tally->cells.at[feed->cell];
		bool few = tally->tracks.at[cell->track].cells.n <= MOST_CELL_LINES;
		if (few && !line_exists(cell->line) && tally->spots.at[cell->spot].kind != AGGR_GLOBAL)
			cell->line = timeline_add_line(&tally->timeline);
	}
}

void tally_connect(struct tally *tally, const struct report *report)
{
	struct pool *pool = pool_new(tally->pool);
	struct connector connector = { .tally = tally, .key.pool = pool, .taken.pool = pool, .cores.pool = pool };
	tally->feeds.n = 0;
	for (uint32_t i = 0; i < report->n_rows; i++) {
		const struct row *row = &report->rows[i];
		connect_one(&connector, row, (struct feed){ .row = i, .metric = THE_COUNT });
		for (uint32_t k = 0; k < row->n_metrics; k++)
			if (!is_per_second(row->metrics[k].style))
				connect_one(&connector, row, (struct feed){ .row = i, .metric = k });
	}
	add_cell_lines(tally);
	tally->layout = report->layout;
	pool_free(pool);
}
