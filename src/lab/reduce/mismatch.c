#include "lab/reduce/mismatch.h"

#include "lab/peer/peer.h"

#include <math.h>

const struct symptom_names symptoms[NO_SYMPTOM] = {
	[WRONG_STATUS] = { "status", "a wrong exit status" },
	[LINE_UNREAD] = { "unread", "a line that is no row" },
	[ROW_MISSING] = { "missing", "a missing row" },
	[ROW_SURPLUS] = { "surplus", "a surplus row" },
	[NUMBER_MISSING] = { "uncounted", "no count where there is one" },
	[NUMBER_SURPLUS] = { "counted", "a count where there is none" },
	[WRONG_TIME] = { "time", "a wrong time stamp" },
	[WRONG_COUNT] = { "count", "a wrong count" },
	[WRONG_CPUS] = { "cpus", "a wrong number of CPUs" },
	[WRONG_RUNNING] = { "running", "a wrong running percentage" },
	[WRONG_SPREAD] = { "spread", "a wrong spread" },
	[WRONG_STATE] = { "state", "a wrong state" },
	[WRONG_FIGURE] = { "figure", "a wrong ratio or metric" },
};

/* `units` is how many of the last decimal they may differ by. */
static bool is_near(long double a, long double b, int decimals, long double units)
{
	return fabsl(a - b) <= units * powl(10, -decimals) + fabsl(a) * 1e-13L;
}

static long double value_of(const struct result_row *row)
{
	return (long double)row->count * row->scale;
}

static bool same_value(const struct result_row *wanted, const struct result_row *got)
{
	if (wanted->kind == RESULT_EVENT && wanted->scale == got->scale)
		return wanted->count == got->count;
	/* A metric's last digit depends on the order of its operations. */
	return is_near(value_of(wanted), value_of(got), got->decimals, wanted->kind == RESULT_EVENT ? 0.5L : 1);
}

static enum symptom event_symptom(const struct result_row *wanted, const struct result_row *got)
{
	if (!wanted || !got)
		return wanted ? ROW_MISSING : ROW_SURPLUS;
	if (wanted->outcome != got->outcome)
		return got->outcome == RESULT_NUMBER ? NUMBER_SURPLUS : NUMBER_MISSING;
	if (wanted->when == REPORT_INTERVAL && wanted->stamp_ns != got->stamp_ns)
		return WRONG_TIME;
	if (wanted->outcome == RESULT_NUMBER && !same_value(wanted, got))
		return WRONG_COUNT;
	if (!wanted->cpus_unknown && !got->cpus_unknown && wanted->cpus != got->cpus)
		return WRONG_CPUS;
	if (!isnan(wanted->running) && !is_near(wanted->running, got->running, 2, 0.5L))
		return WRONG_RUNNING;
	if (!is_near(wanted->spread, got->spread, 2, 0.5L))
		return WRONG_SPREAD;
	return wanted->state && got->state && !text_equal(wanted->state, got->state) ? WRONG_STATE : NO_SYMPTOM;
}

static size_t count_same_name(const struct result *result, const struct result_row *metric)
{
	return vec_count(row, &result->rows,
			 row->stamp_ns == metric->stamp_ns && text_equal(row->name, metric->name) &&
				 text_equal(row->at, metric->at) && text_same(row->cgroup, metric->cgroup));
}

static enum symptom metric_symptom(const struct difference *pair, const struct result *wanted,
				   enum comparison comparison)
{
	const struct result_row *ours = pair->ours, *theirs = pair->theirs;
	if (ours && theirs && text_equal(ours->name, theirs->name) && same_value(ours, theirs))
		return NO_SYMPTOM;
	if (comparison == COMPARE_PEERS && count_same_name(wanted, ours ?: theirs) > (ours != NULL))
		return NO_SYMPTOM;
	return WRONG_FIGURE;
}

static struct result comparable(struct pool *pool, const struct result *result, enum comparison comparison)
{
	struct result kept = { 0 };
	vec_each (row, &result->rows)
		if (row->kind == RESULT_EVENT || (comparison != COMPARE_COUNTS && row->outcome == RESULT_NUMBER))
			vec_add(pool, &kept.rows, *row);
	return kept;
}

struct mismatch mismatch_find(struct pool *pool, const struct result *wanted, const struct result *got,
			      enum comparison comparison)
{
	if (wanted->status != got->status)
		return (struct mismatch){ WRONG_STATUS };
	if (comparison == COMPARE_PRINTED && strstr(got->messages, UNREAD_LINE ":"))
		return (struct mismatch){ LINE_UNREAD };
	struct result left = comparable(pool, wanted, comparison), right = comparable(pool, got, comparison);
	differences found = diff_rows(pool, &left, &right);
	struct mismatch worst = { NO_SYMPTOM };
	vec_each (pair, &found) {
		enum symptom symptom = (pair->ours ?: pair->theirs)->kind == RESULT_EVENT
					       ? event_symptom(pair->ours, pair->theirs)
					       : metric_symptom(pair, &left, comparison);
		if (symptom < worst.symptom)
			worst = (struct mismatch){ symptom, pair->ours, pair->theirs };
	}
	return worst;
}
