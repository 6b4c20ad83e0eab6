#include "lab/import/pasted/audit.h"

#include <inttypes.h>
#include <math.h>

enum { CACHE_LINE_BYTES = 64, MOST_CANDIDATES = 8, MOST_GHZ = 10 };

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
	struct complaints *complaints;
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
		size_t at = map_index_text(&audit->index, input_key(audit->pool, row, quantity), audit->pool,
					   &audit->inputs, (struct candidates){ 0 });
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

/* Says that `subject`, in this row, `is_wrong` in some way. Complaints about one event with one `kind` are repeats. */
static void complain(struct complaints *complaints, struct pool *scratch, const struct pasted_row *row, uint32_t line,
		     const char *subject, const char *is_wrong, const char *kind)
{
	complaints->by_kind.pool = complaints->pool;
	size_t pos = map_index_text(&complaints->by_kind, text_concat(scratch, row->event, "\n", kind),
				    complaints->pool, &complaints->kinds, (struct complaint){ 0 });
	struct complaint *complaint = &complaints->kinds.at[pos];
	complaint->last_line = line;
	if (complaint->n_rows++ >= ARRAY_LENGTH(complaint->lines))
		return;
	struct buffer text = { .pool = complaints->pool };
	buffer_printf(&text, "%s:%u: %s", complaints->name, line, subject);
	if (*row->aggr.label)
		buffer_printf(&text, " on %s", row->aggr.label);
	if (row->cgroup)
		buffer_printf(&text, " in %s", row->cgroup);
	if (row->stamp_ns)
		buffer_printf(&text, " at %" PRIu64 ".%09" PRIu64 " s", row->stamp_ns / NS_PER_SECOND,
			      row->stamp_ns % NS_PER_SECOND);
	buffer_printf(&text, " %s", is_wrong);
	complaint->lines[complaint->n_rows - 1] = buffer_text(&text);
}

static void complain_of_metric(const struct audit *audit, const struct finding *finding, bool by_asked_interval)
{
	struct pool *pool = audit->pool;
	const struct pasted_metric *metric = finding->metric;
	const char *cause =
		by_asked_interval ? " (perf divides by the interval asked for, not by the time that passed)" : "";
	complain(audit->complaints, pool, finding->row, metric->line,
		 finding->formula->is_metric ? metric->label
					     : pool_printf(pool, "\"%s\" of %s", metric->label, finding->row->event),
		 pool_printf(pool, "does not follow from the counts: it should be %s, not %s%s", finding->right,
			     printed_text(pool, &metric->value), cause),
		 text_concat(pool, text_ends_with(metric->label, "/sec") ? "/sec" : metric->label, cause));
}

static long double running_percent_of(const struct pasted_row *row)
{
	return row && row->running_percent.text ? printed_value(&row->running_percent) : 100;
}

/* The divisor of such a metric is another counter than the printed one. It has nearly the same count, unless one of
 * them was multiplexed. */
static bool hidden_divisor_may_give(const struct pasted_metric *metric, double factor, struct range dividend,
				    struct range divisor)
{
	divisor.low *= 0.99L;
	divisor.high *= 1.01L;
	return running_percent_of(dividend.row) < 100 || running_percent_of(divisor.row) < 100 ||
	       can_give(metric, factor, dividend, (struct range){ 0 }, divisor);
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
	if (!follows && formula->hides_inputs &&
	    hidden_divisor_may_give(metric, formula->factor, *dividends.at, *divisors.at))
		return;
	long double right = follows ? printed_value(&metric->value)
				    : formula->factor * (dividends.at->value + addends.at->value) / divisors.at->value;
	long double asked = audit->interval_seconds;
	bool by_asked_interval = formula->divisor == QUANTITY_SECONDS && asked > 0 &&
				 can_give(metric, formula->factor, *dividends.at, *addends.at,
					  (struct range){ asked, asked, asked, NULL });
	vec_add(pool, findings,
		(struct finding){ follows, row, metric, formula, dividends.at->row, addends.at->row, divisors.at->row,
				  pool_printf(pool, "%.*Lf", metric->value.decimals, right) });
	if (!follows)
		complain_of_metric(audit, vec_last(findings), by_asked_interval);
}

/* The highest value of any of the rows, or 0. */
static long double highest(struct candidates candidates)
{
	long double high = 0;
	for (size_t i = 0; i < candidates.n; i++)
		high = fmaxl(high, candidates.at[i].high);
	return high;
}

/* Counts can agree with their ratios and still be ones that no CPU gives. */
static void audit_count(const struct audit *audit, const struct pasted_row *row)
{
	struct pool *pool = audit->pool;
	enum quantity quantity = quantity_of(name_split(pool, row->event).body);
	struct range own;
	if ((quantity != QUANTITY_CYCLES && quantity != QUANTITY_BRANCH_MISSES) ||
	    !range_of(audit, row, quantity, &own))
		return;
	struct candidates bounds =
		rows_of(audit, row, quantity == QUANTITY_CYCLES ? QUANTITY_CLOCK : QUANTITY_BRANCHES);
	long double bound = highest(bounds) * (quantity == QUANTITY_CYCLES ? MOST_GHZ * 1e9L : 1);
	if (!bounds.n || bounds.at->value <= 0 || own.low <= bound)
		return;
	const char *why = quantity == QUANTITY_CYCLES
				  ? pool_printf(pool, "no core runs at %.0Lf GHz", own.value / bounds.at->value / 1e9L)
				  : pool_printf(pool, "misses cannot exceed branches, of which there are %.0Lf",
						bounds.at->value);
	complain(audit->complaints, pool, row, row->line, row->event, text_concat(pool, "is impossible: ", why),
		 "impossible");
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

finding_vec audit_report(struct pool *pool, const struct pasted_report *report, struct complaints *complaints)
{
	finding_vec findings = { 0 };
	period_vec periods = periods_of(pool, report);
	uint32_t interval_ms = interval_ms_of(report, &periods);
	vec_each (period, &periods) {
		SCRATCH_POOL(scratch, pool);
		struct audit audit = {
			.pool = scratch, .complaints = complaints, .period = period, .index.pool = scratch
		};
		audit.are_means = report->runs > 1 || period->rows->std_error.text;
		audit.spans = spans_of(report, period);
		audit.interval_seconds = period->stamp_ns ? interval_ms / 1e3L : 0;
		index_inputs(&audit);
		for (const struct pasted_row *row = period->rows; row < period->rows + period->n_rows; row++) {
			audit_count(&audit, row);
			vec_each (metric, &row->metrics)
				audit_metric(&audit, row, metric, pool, &findings);
		}
	}
	return findings;
}

/* How many raw counts make one printed unit. */
static long double counts_per_unit(struct pool *pool, const struct pasted_row *row)
{
	if (text_equal(row->unit, "MiB"))
		return BYTES_PER_MIB / CACHE_LINE_BYTES;
	if (text_equal(row->unit, "Joules"))
		return 0x1p32L;
	return name_split(pool, row->event).kind == NAME_CLOCK ? (long double)power_of_ten(clock_decimals(row)) : 1;
}

void audit_wrapped_counts(struct pasted_report *report, struct complaints *complaints)
{
	vec_each (row, &report->rows) {
		if (report->metric_only || row->state != PASTED_COUNT || printed_value(&row->value) < 0x1p31L)
			continue;
		SCRATCH_POOL(scratch, complaints->pool);
		long double unit = counts_per_unit(scratch, row), below = 0x1p64L - printed_value(&row->value) * unit;
		/* perf rounds such a count to a double, which may be 2^64 itself. */
		if (below >= -unit * printed_rounding(&row->value) && below < 0x1p56L) {
			complain(complaints, scratch, row, row->line, row->event,
				 pool_printf(scratch,
					     "is %s, a raw count just below 2^64: the counter went backwards, so the "
					     "case expects "
					     "'not counted' there",
					     printed_text(scratch, &row->value)),
				 "wrapped");
			row->went_back_by = below < 1 ? 1 : (uint64_t)below;
			row->state = PASTED_NOT_COUNTED;
		}
	}
}

string_vec complaints_lines(const struct complaints *complaints)
{
	struct pool *pool = complaints->pool;
	string_vec lines = { 0 };
	vec_each (kind, &complaints->kinds) {
		if (kind->n_rows > ARRAY_LENGTH(kind->lines))
			vec_add(pool, &lines,
				pool_printf(pool, "%s; likewise in %zu more rows, up to line %u", kind->lines[0],
					    kind->n_rows - 1, kind->last_line));
		else
			for (size_t i = 0; i < kind->n_rows; i++)
				vec_add(pool, &lines, kind->lines[i]);
	}
	return lines;
}
