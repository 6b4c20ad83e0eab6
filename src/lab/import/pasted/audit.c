#include "lab/import/pasted/audit.h"

#include <inttypes.h>
#include <math.h>

enum { CACHE_LINE_BYTES = 64, MOST_CANDIDATES = 8 };

#define BYTES_PER_MIB 1048576.0L

/* A quantity as printed, and the bounds of what would be printed so. */
struct range {
	long double value, low, high;
	const struct pasted_row *row;
};

/* An event may have been counted twice, and either may be the one that a metric used. */
struct candidates {
	struct range at[MOST_CANDIDATES];
	size_t n;
};

struct audit {
	struct pool *pool;
	const struct period *period;
	struct candidates spans;
	long double interval_seconds; /* as it was asked for; 0 outside an interval */
	bool are_means;
	struct map index; /* from input_key() to an index in `inputs` */
	VEC(struct candidates) inputs;
};

double quantity_per_count(enum quantity quantity)
{
	if (quantity == QUANTITY_BYTES_READ || quantity == QUANTITY_BYTES_WRITTEN)
		return CACHE_LINE_BYTES;
	return quantity == QUANTITY_CLOCK ? 1e-9 : 1;
}

/* A metric's inputs come from rows with its label and cgroup and, except for a clock, its PMU and modes. */
static const char *input_key(struct pool *pool, const struct pasted_row *row, enum quantity quantity)
{
	struct name_parts parts = name_split(pool, row->event);
	bool anywhere = quantity == QUANTITY_CLOCK;
	const char *pmu = anywhere || !parts.pmu || text_equal(parts.pmu, "cpu") ? "" : parts.pmu;
	const char *mode = anywhere || !name_mode(&parts) ? "" : name_mode(&parts);
	return pool_printf(pool, "%d\n%s\n%s\n%s\n%s", quantity, row->aggr.label, row->cgroup ? row->cgroup : "", pmu,
			   mode);
}

/* False if the row has no count, or one in a unit that we cannot turn into the quantity's. */
static bool range_of(const struct audit *audit, const struct pasted_row *row, enum quantity quantity,
		     struct range *range)
{
	if (row->state != PASTED_COUNT)
		return false;
	long double factor = quantity_per_count(quantity);
	if (quantity == QUANTITY_CLOCK)
		factor = (long double)power_of_ten(clock_decimals(row)) / NS_PER_SECOND;
	else if (factor == CACHE_LINE_BYTES && text_equal(row->unit, "MiB"))
		factor = BYTES_PER_MIB;
	else if (*row->unit && !text_equal(row->unit, "ns"))
		return false;
	long double value = printed_value(&row->value);
	long double slack = row->value.decimals ? printed_rounding(&row->value) : audit->are_means;
	*range = (struct range){ value * factor, fmaxl(value - slack, 0) * factor, (value + slack) * factor, row };
	return true;
}

static void index_inputs(struct audit *audit)
{
	for (size_t i = 0; i < audit->period->n_rows; i++) {
		const struct pasted_row *row = &audit->period->rows[i];
		enum quantity quantity = quantity_of(name_split(audit->pool, row->event).body);
		struct range range;
		if (quantity == QUANTITY_NONE || !range_of(audit, row, quantity, &range))
			continue;
		size_t at = map_intern_text(&audit->index, input_key(audit->pool, row, quantity), audit->inputs.n);
		if (at == audit->inputs.n)
			vec_add(audit->pool, &audit->inputs, (struct candidates){ 0 });
		struct candidates *inputs = &audit->inputs.at[at];
		if (inputs->n < MOST_CANDIDATES)
			inputs->at[inputs->n++] = range;
	}
}

static struct candidates rows_of(const struct audit *audit, const struct pasted_row *row, enum quantity quantity)
{
	size_t at = map_find_text(&audit->index, input_key(audit->pool, row, quantity));
	return at < audit->inputs.n ? audit->inputs.at[at] : (struct candidates){ 0 };
}

static struct candidates inputs_of(const struct audit *audit, const struct pasted_row *row, enum quantity quantity)
{
	struct candidates one = { .n = 1 };
	if (quantity == QUANTITY_NONE)
		return one;
	if (quantity == QUANTITY_SECONDS)
		return audit->spans;
	if (quantity == QUANTITY_STALLS) {
		struct candidates front = rows_of(audit, row, QUANTITY_FRONTEND_STALLS);
		struct candidates back = rows_of(audit, row, QUANTITY_BACKEND_STALLS);
		return !back.n || front.at->value > back.at->value ? front : back;
	}
	enum quantity own = quantity_of(name_split(audit->pool, row->event).body);
	if (quantity != QUANTITY_OWN && quantity != own)
		return rows_of(audit, row, quantity);
	one.n = range_of(audit, row, own == QUANTITY_CLOCK ? own : quantity, one.at);
	return one;
}

static bool can_give(const struct pasted_metric *metric, double factor, struct range dividend, struct range addend,
		     struct range divisor)
{
	/* perf works in doubles, and a value halfway between two may go either way. */
	long double shown = printed_value(&metric->value),
		    slack = printed_rounding(&metric->value) + fabsl(shown) * 1e-12L;
	return divisor.low <= 0 || (factor * (dividend.low + addend.low) / divisor.high <= shown + slack &&
				    factor * (dividend.high + addend.high) / divisor.low >= shown - slack);
}

static void audit_metric(const struct audit *audit, const struct pasted_row *row, const struct pasted_metric *metric,
			 struct pool *pool, finding_vec *findings)
{
	const struct known_formula *formula = formula_find(metric->label);
	if (!formula)
		return;
	struct candidates dividends = inputs_of(audit, row, formula->dividend);
	struct candidates addends = inputs_of(audit, row, formula->addend);
	struct candidates divisors = inputs_of(audit, row, formula->divisor);
	if (!dividends.n || !addends.n || !divisors.n)
		return;
	bool follows = false;
	for (size_t i = 0; i < dividends.n; i++)
		for (size_t j = 0; j < addends.n; j++)
			for (size_t k = 0; k < divisors.n; k++)
				follows |= can_give(metric, formula->factor, dividends.at[i], addends.at[j],
						    divisors.at[k]);
	long double right = follows ? printed_value(&metric->value)
				    : formula->factor * (dividends.at->value + addends.at->value) / divisors.at->value;
	long double asked = audit->interval_seconds;
	bool by_asked_interval = formula->divisor == QUANTITY_SECONDS && asked > 0 &&
				 can_give(metric, formula->factor, *dividends.at, *addends.at,
					  (struct range){ asked, asked, asked, NULL });
	vec_add(pool, findings,
		(struct finding){ follows, by_asked_interval, row, metric, formula, dividends.at->row, addends.at->row,
				  divisors.at->row, pool_printf(pool, "%.*Lf", metric->value.decimals, right) });
}

/* The elapsed time and duration_time can differ a little, and a metric may have used either. */
static struct candidates spans_of(const struct pasted_report *report, const struct period *period)
{
	struct candidates spans = { 0 };
	long double elapsed = printed_value(&report->elapsed), slack = printed_rounding(&report->elapsed);
	long double span = (long double)period->span_ns / NS_PER_SECOND;
	if (!period->stamp_ns && elapsed > 0)
		spans.at[spans.n++] = (struct range){ elapsed, elapsed - slack, elapsed + slack, NULL };
	if (span > 0)
		spans.at[spans.n++] = (struct range){ span, span, span, NULL };
	return spans;
}

finding_vec audit_report(struct pool *pool, const struct pasted_report *report)
{
	finding_vec findings = { 0 };
	period_vec periods = periods_of(pool, report);
	uint32_t interval_ms = interval_ms_of(report, &periods);
	vec_each (period, &periods) {
		struct pool *scratch = pool_new(pool);
		struct audit audit = { .pool = scratch, .period = period, .index.pool = scratch };
		audit.are_means = report->runs > 1 || period->rows->std_error.text;
		audit.spans = spans_of(report, period);
		audit.interval_seconds = period->stamp_ns ? interval_ms / 1e3L : 0;
		index_inputs(&audit);
		for (const struct pasted_row *row = period->rows; row < period->rows + period->n_rows; row++)
			vec_each (metric, &row->metrics)
				audit_metric(&audit, row, metric, pool, &findings);
		pool_free(scratch);
	}
	return findings;
}

const char *finding_describe(struct pool *pool, const char *name, const struct finding *finding)
{
	const struct pasted_row *row = finding->row;
	struct buffer text = { .pool = pool };
	buffer_printf(&text, "%s:%u: ", name, finding->metric->line);
	if (finding->formula->is_metric)
		buffer_put(&text, finding->metric->label);
	else
		buffer_printf(&text, "\"%s\" of %s", finding->metric->label, row->event);
	if (*row->aggr.label)
		buffer_printf(&text, " on %s", row->aggr.label);
	if (row->cgroup)
		buffer_printf(&text, " in %s", row->cgroup);
	if (row->stamp_ns)
		buffer_printf(&text, " at %" PRIu64 ".%09" PRIu64 " s", row->stamp_ns / NS_PER_SECOND,
			      row->stamp_ns % NS_PER_SECOND);
	buffer_printf(&text, " does not follow from the counts: it should be %s, not %s", finding->right,
		      printed_text(pool, &finding->metric->value));
	if (finding->by_asked_interval)
		buffer_put(&text, " (perf divides by the interval asked for, not by the time that passed)");
	return buffer_text(&text);
}
