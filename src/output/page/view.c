#include "output/page/view.h"

#include "base/text.h"
#include "output/number.h"
#include "output/page/marks.h"

#include <math.h>

static const double NOTABLE_DIFFERENCE = 0.005;
static const uint64_t LONGEST_SKEW_NS = 100 * NS_PER_MS;

static void add_to_total(struct cell_total *total, const struct row *row, const struct feed *feed, unsigned marks,
			 double seconds)
{
	total->marks |= marks;
	if (feed->metric != THE_COUNT) {
		total->sum += row->metrics[feed->metric].value * seconds;
		total->seconds += marks & MARK_VALUE ? seconds : 0;
		return;
	}
	if (row->series->snapshot && marks & MARK_VALUE)
		total->count = (struct total){ 0 };
	total->count.value += row->total->value;
	total->count.enabled_ns += row->total->enabled_ns;
	total->count.running_ns += row->total->running_ns;
}

/* A count is drawn as a rate. */
static double drawn_value(const struct row *row, const struct feed *feed, double seconds)
{
	if (feed->metric != THE_COUNT)
		return row->metrics[feed->metric].value;
	return number_scaled_count(row->total->value, row->series) / (row->series->snapshot ? 1 : seconds);
}

/* A CPU's counter is enabled for all of a run, give or take the time that it takes to enable and read them all. */
static bool missed_part_of_run(const struct report *report, const struct row *row)
{
	if (report->kind == REPORT_INTERVAL || report->runs > 1 || row->aggr->kind != AGGR_CPU || row->series->is_time)
		return false;
	return row->total->enabled_ns + report->span_ns / 100 + LONGEST_SKEW_NS < report->span_ns;
}

static void take(struct page_view *view, const struct report *report, const struct feed *feed)
{
	const struct row *row = &report->rows[feed->row];
	struct cell *cell = &view->cells.at[feed->cell.pos];
	struct track *track = &view->tracks->all.at[cell->track.pos];
	bool is_task = view->units.at[cell->unit.pos].is_task;
	unsigned marks =
		feed->metric == THE_COUNT ? marks_of_count(row->total) : marks_of_metric(&row->metrics[feed->metric]);
	if (marks == MARK_IDLE && report->span_ns)
		marks = !is_task ? MARK_OFFLINE : track->adds_up ? MARK_IDLE | MARK_VALUE : MARK_IDLE;
	if (marks & MARK_VALUE && !is_task && missed_part_of_run(report, row))
		marks |= MARK_OFFLINE;
	track->marks |= marks;
	if (report->kind != REPORT_INTERVAL) {
		cell->of_summary = (struct cell_total){ 0 };
		cell->spread = row->spread;
		cell->percent_overhead = feed->metric == THE_COUNT ? number_percent_overhead(row) : 0;
		add_to_total(&cell->of_summary, row, feed, marks, 1);
		return;
	}
	/* A value over no time at all still has some weight. */
	double seconds = (double)(report->span_ns ?: 1) / NS_PER_SECOND;
	add_to_total(&cell->of_intervals, row, feed, marks, seconds);
	if (marks && !(marks & MARK_IDLE))
		timeline_add(&view->timeline, cell->line, drawn_value(row, feed, seconds), marks);
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct page_view *view = CONTAINER_OF(sink, struct page_view, sink);
	bool is_interval = report->kind == REPORT_INTERVAL;
	if (view->layout != report->layout)
		view_connect(view, report);
	if (!view->target_name)
		view->target_name = pool_strdup(view->pool, report->target_name);
	view->runs = report->runs;
	view->span_ns = report->span_ns + (is_interval ? view->span_ns : 0);
	if (is_interval)
		timeline_begin_interval(&view->timeline, report->stamp_ns, report->span_ns);
	vec_each (feed, &view->feeds)
		if (!report->rows[feed->row].hidden)
			take(view, report, feed);
	return true;
}

struct page_view *view_new(struct track_list *tracks, enum aggr_mode kind, bool counts_tasks)
{
	struct pool *pool = tracks->pool;
	struct page_view view = {
		.sink = { receive },
		.pool = pool,
		.tracks = tracks,
		.kind = kind,
		.counts_tasks = counts_tasks,
		.unit_keys.pool = pool,
		.cell_keys.pool = pool,
		.timeline.pool = pool,
	};
	return pool_copy(pool, &view, 1, sizeof view);
}

cell_list view_cells_of(const struct page_view *view, const struct track *track)
{
	size_t pos = (size_t)(track - view->tracks->all.at);
	return pos < view->cells_by_track.n ? view->cells_by_track.at[pos] : (cell_list){ 0 };
}

struct cell_total cell_total(const struct cell *cell)
{
	const struct cell_total *summary = &cell->of_summary, *intervals = &cell->of_intervals;
	bool use_summary = summary->marks & MARK_VALUE || (summary->marks && !(intervals->marks & MARK_VALUE));
	struct cell_total total = use_summary ? *summary : *intervals;
	total.marks |= summary->marks | (intervals->marks & MARK_OFFLINE);
	return total;
}

double track_value(const struct track *track, const struct cell_total *total)
{
	return track_is_event(track) ? number_scaled_count(total->count.value, &track->series)
				     : total->sum / total->seconds;
}

bool cell_intervals_disagree(const struct track *track, const struct cell *cell)
{
	const struct cell_total *summary = &cell->of_summary, *intervals = &cell->of_intervals;
	if (track->kind != TRACK_COUNT || !(summary->marks & MARK_SCALED) ||
	    !(summary->marks & intervals->marks & MARK_VALUE))
		return false;
	double total = track_value(track, summary);
	return fabs(track_value(track, intervals) - total) > NOTABLE_DIFFERENCE * fabs(total);
}

bool track_is_shown(const struct track *track)
{
	return track->kind == TRACK_RATIO ? track->marks & MARK_VALUE : track->marks;
}

const char *track_detail(const struct track_list *tracks, const struct track *track)
{
	const struct series *event = &tracks->all.at[track->event.pos].series;
	if (track->kind == TRACK_RATIO)
		return text_after(track->series.name, event->name) ? NULL : event->name;
	return track->has_namesake ? event->core_pmu ?: event->name : NULL;
}
