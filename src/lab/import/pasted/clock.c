/* The periods of time that a report's counts cover. */
#include "lab/import/pasted/pasted.h"

#include "lab/import/pasted/names.h"

int clock_decimals(const struct pasted_row *row)
{
	return word_in(row->unit, "ns nsec") || (!*row->unit && printed_is_whole(&row->value)) ? 0 : 6;
}

static uint64_t printed_duration(const struct period *period)
{
	uint64_t ns;
	for (const struct pasted_row *row = period->rows; row < period->rows + period->n_rows; row++)
		if (text_after(row->event, "duration_time") && row->value.digits &&
		    printed_in_units(&row->value, 0, &ns))
			return ns;
	return 0;
}

static uint64_t gap_before(const period_vec *periods, size_t index)
{
	return periods->at[index].stamp_ns - (index ? periods->at[index - 1].stamp_ns : 0);
}

uint32_t interval_ms_of(const struct pasted_report *report, const period_vec *periods)
{
	size_t n = periods->n && !vec_last(periods)->stamp_ns ? periods->n - 1 : periods->n;
	if (!n)
		return 0;
	if (report->command.interval_ms)
		return report->command.interval_ms;
	/* The last interval is short if the command ended in it, and the first gap long if the start is left out. */
	uint64_t least = periods->at->span_ns ? periods->at->span_ns : gap_before(periods, 0);
	for (size_t i = 1; i < n; i++) {
		uint64_t gap = gap_before(periods, i);
		bool is_round = gap >= 100 * NS_PER_MS && gap % (100 * NS_PER_MS) < 3 * NS_PER_MS;
		if (gap < least && (i + 1 < n || (n == 2 && is_round && least > 4 * gap)))
			least = gap;
	}
	/* People ask for round numbers, and a wake-up is a little late or, after a late one, early. */
	uint64_t ms = least / NS_PER_MS, step = ms >= 950 ? 100 : ms >= 95 ? 10 : ms >= 19 ? 5 : 1;
	uint64_t round = (least + step * NS_PER_MS / 4) / (step * NS_PER_MS) * step;
	return (uint32_t)(MIN(MAX(round, 1), INT32_MAX));
}

period_vec periods_of(struct pool *pool, const struct pasted_report *report)
{
	period_vec periods = { 0 };
	vec_each (row, &report->rows) {
		if (!periods.n || vec_last(&periods)->stamp_ns != row->stamp_ns)
			vec_add(pool, &periods, (struct period){ .rows = row, .stamp_ns = row->stamp_ns });
		vec_last(&periods)->n_rows++;
	}
	vec_each (period, &periods)
		period->span_ns = printed_duration(period);

	/* A longer gap may be one where the writer has left lines out. */
	uint64_t longest = interval_ms_of(report, &periods) * NS_PER_MS * 3 / 2 + 2 * NS_PER_MS;
	for (size_t i = 0; i < periods.n; i++) {
		struct period *period = &periods.at[i];
		if (period->span_ns)
			continue;
		if (period->stamp_ns && gap_before(&periods, i) <= longest)
			period->span_ns = gap_before(&periods, i);
		else if (!period->stamp_ns && report->elapsed.text)
			printed_in_units(&report->elapsed, 9, &period->span_ns);
	}
	return periods;
}
