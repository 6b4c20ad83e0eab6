#include "output/page/tally.h"

#include "output/number.h"
#include "output/page/marks.h"

void tally_start(struct tally *tally, struct pool *pool)
{
	*tally = (struct tally){
		.pool = pool,
		.track_keys.pool = pool,
		.spot_keys.pool = pool,
		.cell_keys.pool = pool,
		.timeline.pool = pool,
	};
}

static unsigned marks_of(const struct row *row, const struct feed *feed)
{
	if (row->hidden)
		return MARK_IDLE;
	return feed->metric == THE_COUNT ? marks_of_count(row->total) : marks_of_figure(&row->metrics[feed->metric]);
}

static void add_to_cell(struct tally *tally, const struct report *report, const struct feed *feed, unsigned marks)
{
	const struct row *row = &report->rows[feed->row];
	struct cell *cell = &tally->cells.at[feed->cell];
	bool interval = report->kind == REPORT_INTERVAL;
	if (!interval && cell->settled_by != tally->n_reports) {
		cell->total = (struct total){ 0 };
		cell->sum = cell->seconds = 0;
		cell->marks = 0;
		cell->spread = row->spread;
		cell->settled_by = tally->n_reports;
	}
	cell->shown = true;
	cell->marks |= marks;
	if (feed->metric != THE_COUNT) {
		/* A nanosecond more, so that a value over no time at all is not lost. */
		double seconds = interval ? (double)(report->span_ns + 1) / NS_PER_SECOND : 1;
		cell->sum += row->metrics[feed->metric].value * seconds;
		cell->seconds += marks & MARK_VALUE ? seconds : 0;
		return;
	}
	if (row->series->snapshot && marks & MARK_VALUE)
		cell->total = (struct total){ 0 };
	cell->total.value += row->total->value;
	cell->total.enabled_ns += row->total->enabled_ns;
	cell->total.running_ns += row->total->running_ns;
}

/* A count is drawn as a rate, and an idle one is a true zero. */
static void draw_count(struct timeline *timeline, struct line_id line, double count, double seconds, unsigned marks)
{
	if (marks == MARK_IDLE)
		marks = MARK_VALUE;
	if (marks & MARK_VALUE && seconds > 0)
		timeline_add(timeline, line, count / seconds, seconds, marks);
	else
		timeline_add(timeline, line, 0, 0, marks & ~(unsigned)MARK_VALUE);
}

static void add_to_lines(struct tally *tally, const struct row *row, const struct feed *feed, double seconds,
			 unsigned marks)
{
	const struct cell *cell = &tally->cells.at[feed->cell];
	struct track *track = &tally->tracks.at[cell->track];
	double value = 0;
	if (marks & MARK_VALUE)
		value = feed->metric == THE_COUNT ? number_scaled_count(row->total->value, row->series)
						  : row->metrics[feed->metric].value;
	if (track->kind == TRACK_COUNT) {
		track->interval_sum += cell->is_echo ? 0 : value;
		track->interval_marks |= marks;
		if (line_exists(cell->line))
			draw_count(&tally->timeline, cell->line, value, seconds, marks);
		return;
	}
	seconds = marks & MARK_VALUE ? seconds : 0;
	timeline_add(&tally->timeline, track->line, value, seconds, marks);
	if (line_exists(cell->line))
		timeline_add(&tally->timeline, cell->line, value, seconds, marks);
}

void tally_add(struct tally *tally, const struct report *report)
{
	bool interval = report->kind == REPORT_INTERVAL;
	double seconds = (double)report->span_ns / NS_PER_SECOND;
	if (tally->layout != report->layout)
		tally_connect(tally, report);
	if (!tally->subject)
		tally->subject = pool_strdup(tally->pool, report->target_name);
	tally->n_reports++;
	tally->runs = report->runs;
	tally->span_ns = report->span_ns + (interval ? tally->span_ns : 0);

	if (interval)
		timeline_begin_interval(&tally->timeline, report->stamp_ns, report->span_ns);
	vec_each (feed, &tally->feeds) {
		const struct row *row = &report->rows[feed->row];
		unsigned marks = marks_of(row, feed);
		if (!row->hidden)
			add_to_cell(tally, report, feed, marks);
		if (interval)
			add_to_lines(tally, row, feed, seconds, marks);
	}
	vec_each (track, &tally->tracks) {
		if (track->interval_marks)
			draw_count(&tally->timeline, track->line, track->interval_sum, seconds, track->interval_marks);
		track->interval_sum = 0;
		track->interval_marks = 0;
	}
}

unsigned track_marks(const struct tally *tally, const struct track *track)
{
	unsigned marks = 0;
	vec_each (index, &track->cells)
		marks |= tally->cells.at[*index].marks;
	return marks;
}

bool track_is_shown(const struct tally *tally, const struct track *track)
{
	unsigned marks = track_marks(tally, track);
	return track->kind == TRACK_RATIO ? marks & MARK_VALUE : marks;
}

double cell_value(const struct track *track, const struct cell *cell)
{
	return track_is_figure(track) ? cell->sum / cell->seconds
				      : number_scaled_count(cell->total.value, &track->series);
}
