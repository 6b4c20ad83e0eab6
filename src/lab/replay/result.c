#include "lab/replay/result.h"

#include "backend/fake/fixture/fixture.h"
#include "output/number.h"

static const char *state_of(enum count_state state, bool partial)
{
	return partial ? "partial" : count_state_name(state);
}

/* Neighbouring rows mostly have the same names. */
static const char *keep(struct pool *pool, const char *text, const char *kept_before)
{
	return text_same(text, kept_before) ? kept_before : text ? pool_strdup(pool, text) : NULL;
}

static void add_figure(struct pool *pool, struct result *result, struct result_row row,
		       const struct metric_value *metric)
{
	row.beside = row.name;
	row.name = pool_strdup(pool, metric->style->name);
	row.kind = metric->style->kind == METRIC_EXPRESSION ? RESULT_METRIC : RESULT_RATIO;
	row.outcome = metric->status ? RESULT_NOT_COUNTED : RESULT_NUMBER;
	row.count = 1;
	row.scale = metric->value;
	row.decimals = metric->style->decimals;
	row.state = state_of(metric->state, metric->partial);
	vec_add(pool, &result->rows, row);
}

void result_add_report(struct pool *pool, struct result *result, const struct report *report, bool metric_only)
{
	struct result_row last = { 0 };
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		if (row->hidden)
			continue;
		const struct total *total = row->total;
		last = (struct result_row){
			.when = report->kind,
			.stamp_ns = report->stamp_ns,
			.at = keep(pool, row->aggr->label, last.at),
			.cgroup = keep(pool, row->series->cgroup, last.cgroup),
			.name = keep(pool, row->series->name, last.name),
			.outcome = total->state == COUNT_UNSUPPORTED ? RESULT_NOT_SUPPORTED : RESULT_NOT_COUNTED,
			.count = total->value,
			.scale = row->series->scale,
			.decimals = number_count_decimals(row->series),
			.state = state_of(total->state, total->partial),
			.cpus = row->cpus,
			.running = number_percent_running(total),
			.spread = row->spread,
		};
		if (count_has_value(total->state))
			last.outcome = RESULT_NUMBER;
		if (!metric_only)
			vec_add(pool, &result->rows, last);
		for (const struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics; metric++)
			if (metric->status != METRIC_NO_PARTNER && !(metric_only && metric->style->kind == METRIC_RATE))
				add_figure(pool, result, last, metric);
	}
}

void result_put_value(struct buffer *out, const struct result_row *row, int decimals)
{
	if (row->outcome != RESULT_NUMBER)
		buffer_put(
			out,
			outcome_words[row->outcome == RESULT_NOT_COUNTED ? EXPECT_NOT_COUNTED : EXPECT_NOT_SUPPORTED]);
	else if (row->kind == RESULT_EVENT)
		number_put_count(out, row->count, row->scale, decimals);
	else
		number_put_fixed(out, row->scale, decimals);
}
