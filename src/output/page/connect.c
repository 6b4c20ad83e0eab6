/* Finds the track, unit and cell of each row and metric by name, so that they stay the same when the layout changes. */
#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"
#include "output/page/view.h"

struct connector {
	struct page_view *view;
	struct buffer key;
	struct map names; /* how often this layout has had each track's name with each unit */
};

static void add_to_key(struct buffer *key, const char *text)
{
	buffer_put(key, text ?: "");
	buffer_put_char(key, '\0');
}

static const char *copy_or_null(struct pool *pool, const char *text)
{
	return text ? pool_strdup(pool, text) : NULL;
}

/* A thread may change its name, and its id may be given out again. */
static void make_unit_key(struct buffer *key, const struct aggr_id *aggr, const char *scope)
{
	buffer_clear(key);
	add_to_key(key, scope);
	if (aggr->kind == AGGR_THREAD)
		buffer_add(key, (uint32_t[]){ (uint32_t)aggr->tid, aggr->arrival }, 2 * sizeof(uint32_t));
	else
		add_to_key(key, aggr->label);
}

size_t view_find_scope(const struct page_view *view, const char *scope, struct buffer *scratch)
{
	make_unit_key(scratch, &(struct aggr_id){ .kind = AGGR_GLOBAL }, scope);
	return map_find(&view->unit_keys, scratch->data, scratch->length);
}

static bool find_unit(struct connector *connector, const struct row *row, struct unit_pos *found)
{
	struct page_view *view = connector->view;
	struct buffer *key = &connector->key;
	const struct region_id *region = row->aggr->region;
	const struct aggr_id *aggr = region ? region->within : row->aggr;
	const char *scope = region ? region->path : row->series->cgroup;
	make_unit_key(key, aggr, scope);
	if (view->units.n == MOST_UNITS && map_find(&view->unit_keys, key->data, key->length) == MAP_ABSENT) {
		view->overflowed = true;
		return false;
	}
	found->pos = (uint32_t)map_intern(&view->unit_keys, key->data, key->length, view->units.n);
	if (found->pos == view->units.n)
		vec_add(view->pool, &view->units,
			(struct unit){ NULL, copy_or_null(view->pool, scope), aggr->cpu, aggr->socket, aggr->die,
				       aggr->core, .is_task = view->counts_tasks || scope });
	struct unit *unit = &view->units.at[found->pos];
	if (region) {
		unit->region_name = unit->scope + strlen(region->path) - strlen(region->name);
		unit->calls = region->calls;
	}
	if (!text_same(unit->label, aggr->label))
		unit->label = pool_strdup(view->pool, aggr->label);
	return true;
}

/* `style` is NULL for the row's event. */
static struct track new_track(struct pool *pool, const struct series *series, const struct metric_style *style)
{
	struct track track = {
		.kind = series->snapshot ? TRACK_LEVEL : TRACK_COUNT,
		.series = { series->name, series->unit, .scale = series->scale },
		.decimals = number_count_decimals(series),
		.adds_up = !series->snapshot,
	};
	if (style) {
		bool is_metric = style->kind == METRIC_EXPRESSION;
		track.kind = is_metric ? TRACK_METRIC : TRACK_RATIO;
		track.series.name = is_metric ? style->name : naming_lone_metric(pool, series, style);
		track.series.unit = style->kind == METRIC_PERCENT ? "%" : style->unit;
		track.parent = copy_or_null(pool, style->parent);
		track.decimals = style->decimals;
		track.asked = is_metric && !style->heading;
		track.adds_up = style->kind == METRIC_RATE;
	}
	track.series.name = pool_strdup(pool, track.series.name);
	track.series.unit = pool_strdup(pool, track.series.unit);
	track.series.core_pmu = copy_or_null(pool, series->core_pmu);
	return track;
}

static void add_track(struct track_list *tracks, struct track track)
{
	if (track.kind == TRACK_METRIC) {
		size_t first = map_intern_text(&tracks->metrics_by_name, track.series.name, tracks->all.n);
		if (first < tracks->all.n)
			track.has_namesake = tracks->all.at[first].has_namesake = true;
	}
	vec_add(tracks->pool, &tracks->all, track);
}

/* The name of a track, and how often the unit has had it: an event that was asked for twice has two tracks. */
static void make_track_key(struct connector *connector, const struct row *row, const struct metric_style *style,
			   struct unit_pos unit)
{
	struct buffer *key = &connector->key;
	buffer_clear(key);
	add_to_key(key, row->series->name);
	add_to_key(key, style ? style->name : NULL);
	buffer_add(key, &unit, sizeof unit);
	uint32_t n_before = (uint32_t)map_count(&connector->names, key->data, key->length);
	key->length -= sizeof unit;
	buffer_add(key, &n_before, sizeof n_before);
}

/* For a metric, *found comes in as the track of its row's event. */
static bool find_track(struct connector *connector, const struct row *row, const struct metric_style *style,
		       struct unit_pos unit, struct track_pos *found)
{
	struct track_list *tracks = connector->view->tracks;
	const struct buffer *key = &connector->key;
	make_track_key(connector, row, style, unit);
	if (tracks->all.n == MOST_TRACKS && map_find(&tracks->by_key, key->data, key->length) == MAP_ABSENT) {
		tracks->overflowed = true;
		return false;
	}
	struct track_pos pos = { (uint32_t)map_intern(&tracks->by_key, key->data, key->length, tracks->all.n) };
	if (pos.pos == tracks->all.n) {
		struct track track = new_track(tracks->pool, row->series, style);
		track.event = style ? *found : pos;
		add_track(tracks, track);
	}
	*found = pos;
	return true;
}

static struct cell_pos find_cell(struct page_view *view, struct unit_pos unit, struct track_pos track)
{
	uint32_t key[] = { unit.pos, track.pos };
	struct cell_pos cell = { (uint32_t)map_intern(&view->cell_keys, key, sizeof key, view->cells.n) };
	if (cell.pos < view->cells.n)
		return cell;
	bool zero_if_absent = view->units.at[unit.pos].is_task && view->tracks->all.at[track.pos].adds_up;
	vec_add(view->pool, &view->cells,
		(struct cell){ unit, track, timeline_add_line(&view->timeline, zero_if_absent) });
	while (view->cells_by_track.n <= track.pos)
		vec_add(view->pool, &view->cells_by_track, (cell_list){ 0 });
	vec_add(view->pool, &view->cells_by_track.at[track.pos], cell);
	return cell;
}

static void connect_row(struct connector *connector, const struct row *row, uint32_t row_pos)
{
	struct page_view *view = connector->view;
	struct unit_pos unit;
	struct track_pos event;
	if (!find_unit(connector, row, &unit) || !find_track(connector, row, NULL, unit, &event))
		return;
	vec_add(view->pool, &view->feeds, (struct feed){ row_pos, THE_COUNT, find_cell(view, unit, event) });
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_style *style = row->metrics[i].style;
		struct track_pos track = event;
		if (!metric_is_per_second(style) && find_track(connector, row, style, unit, &track))
			vec_add(view->pool, &view->feeds, (struct feed){ row_pos, i, find_cell(view, unit, track) });
	}
}

void view_connect(struct page_view *view, const struct report *report)
{
	SCRATCH_POOL(scratch, view->pool);
	struct connector connector = { .view = view, .key.pool = scratch, .names.pool = scratch };
	view->feeds.n = 0;
	for (uint32_t i = 0; i < report->n_rows; i++)
		connect_row(&connector, &report->rows[i], i);
	view->layout = report->layout;
}
