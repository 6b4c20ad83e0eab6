/* pmulab_rows and pmulab_row: a report, copied so that it outlives its set. */
#include "api/handles.h"

#include "base/text.h"
#include "output/number.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

struct pmulab_row {
	const char *name, *unit, *label, *cgroup;
	enum pmulab_state state;
	bool is_metric;
	double value, running;
	uint128 count;
};

struct pmulab_rows {
	struct pool *pool;
	VEC(pmulab_row) rows;
	struct notes notes;
	uint64_t elapsed_ns;
};

struct request {
	const pmulab_snapshot *from, *to;
	const char *aggregation;
	unsigned flags;
	pmulab_rows *rows;
};

static bool choose_aggregation(pmulab_set *set, const struct request *request, struct error *err)
{
	enum aggr_mode mode = AGGR_GLOBAL;
	while (mode < AGGR_PORT && strcasecmp(aggr_specs[mode].name, request->aggregation ?: "") != 0)
		mode++;
	if (mode == AGGR_PORT) {
		error_usage(err, "there is no aggregation '%s'", request->aggregation);
		return error_hint(err, "use cpu, core, cache, cluster, die, socket, node or thread");
	}
	if (request->flags & ~(unsigned)PMULAB_MERGE_HYBRID)
		return error_usage(err, "the flags %#x are unknown", request->flags);
	if (mode != AGGR_GLOBAL && set->target.kind != (mode == AGGR_THREAD ? TARGET_PROCESSES : TARGET_CPUS))
		return error_usage(err, "rows by %s need a set of %s", request->aggregation,
				   mode == AGGR_THREAD ? "processes" : "CPUs or cgroups");
	set->aggregation = (struct aggregation){ mode, .hybrid_merge = request->flags & PMULAB_MERGE_HYBRID };
	return true;
}

static enum pmulab_state public_state(enum count_state state, bool partial)
{
	static const enum pmulab_state states[] = {
		[COUNT_EXACT] = PMULAB_EXACT,     [COUNT_SCALED] = PMULAB_SCALED,
		[COUNT_IDLE] = PMULAB_IDLE,       [COUNT_STARVED] = PMULAB_STARVED,
		[COUNT_INVALID] = PMULAB_INVALID, [COUNT_UNSUPPORTED] = PMULAB_UNSUPPORTED,
	};
	return partial && count_has_value(state) ? PMULAB_PARTIAL : states[state];
}

static void add_metric(pmulab_rows *rows, const pmulab_row *beside, const struct metric_value *metric)
{
	const struct metric_style *style = metric->style;
	bool has_value = metric->status == METRIC_HAS_VALUE;
	if (!has_value && style->kind != METRIC_EXPRESSION)
		return;
	/* A metric can have a value although an input that it did not need has none. */
	enum count_state state = has_value == count_has_value(metric->state) ? metric->state
				 : has_value                                 ? COUNT_SCALED
									     : COUNT_INVALID;
	vec_add(rows->pool, &rows->rows,
		(pmulab_row){ pool_strdup(rows->pool, style->name), pool_strdup(rows->pool, style->kind == METRIC_PERCENT ? "%" : style->unit ?: ""),
			      beside->label, beside->cgroup, public_state(state, metric->partial), true, has_value ? metric->value : NAN, NAN });
}

static void add_row(pmulab_rows *rows, const struct row *row)
{
	struct pool *pool = rows->pool;
	const struct total *total = row->total;
	pmulab_row own = { pool_strdup(pool, row->series->name),
			   pool_strdup(pool, row->series->unit),
			   pool_strdup(pool, row->aggr->label),
			   pool_strdup(pool, row->series->cgroup ?: ""),
			   public_state(total->state, total->partial),
			   false,
			   count_has_value(total->state) ? (double)total->value * row->series->scale : NAN,
			   number_percent_running(total),
			   total->value };
	vec_add(pool, &rows->rows, own);
	for (uint32_t i = 0; i < row->n_metrics; i++)
		add_metric(rows, &own, &row->metrics[i]);
}

/* The notes on gaps apply to these rows alone, so they must not stay with the set. */
static void add_notes(pmulab_rows *rows, pmulab_set *set)
{
	vec_each (note, &set->notes.lines)
		notes_add(&rows->notes, "%s", *note);
	set->machine->notes = &rows->notes;
	session_explain_gaps(set->session, set->reporter.gaps);
	set->machine->notes = &set->notes;
}

static bool make_rows(void *context, struct error *err)
{
	struct request *request = context;
	pmulab_set *set = request->to->set;
	const pmulab_snapshot *from = request->from;
	if (from && (from->set != set || from->number > request->to->number))
		return error_usage(err, "the first snapshot must be an earlier one of the same set");
	if (!choose_aggregation(set, request, err))
		return false;
	struct pool *pool = set->owner->unfinished = pool_new(set->owner->pool), *scratch = pool_new(pool);
	pmulab_rows *rows = request->rows = pool_make(pool, (pmulab_rows){ pool, .notes.pool = pool });
	/* Counters that have come since the later snapshot had counted nothing by then. */
	struct snapshot to = { 0 };
	snapshot_copy(scratch, &to, &request->to->readings);
	while (to.states.n < session_set(set->session)->counters.n)
		vec_add(scratch, &to.states, (struct counter_state){ 0 });
	set->reporter.gaps = reporter_new(scratch, set->machine, set->reporter.set, NULL).gaps;
	struct report report = { 0 };
	if (!reporter_rows(&set->reporter, (struct snapshot_span){ from ? &from->readings : NULL, &to }, &report, err))
		return false;
	for (size_t i = 0; i < report.n_rows; i++)
		if (!report.rows[i].hidden)
			add_row(rows, &report.rows[i]);
	rows->elapsed_ns = report.span_ns;
	add_notes(rows, set);
	pool_free(scratch);
	return true;
}

int pmulab_rows_between(const pmulab_snapshot *from, const pmulab_snapshot *to, const char *aggregation, unsigned flags,
			pmulab_rows **rows, pmulab_error **error)
{
	if (!to || !rows)
		return handles_refuse_null(error);
	struct request request = { from, to, aggregation, flags };
	int rc = handles_run(to->set->owner, make_rows, &request, error);
	*rows = rc ? NULL : request.rows;
	return rc;
}

const pmulab_row *pmulab_rows_get(const pmulab_rows *rows, size_t index)
{
	return rows && index < rows->rows.n ? &rows->rows.at[index] : NULL;
}

const char *pmulab_rows_note(const pmulab_rows *rows, size_t index)
{
	return rows && index < rows->notes.lines.n ? rows->notes.lines.at[index] : NULL;
}

uint64_t pmulab_rows_elapsed_ns(const pmulab_rows *rows)
{
	return rows ? rows->elapsed_ns : 0;
}

void pmulab_rows_free(pmulab_rows *rows)
{
	if (rows)
		pool_free(rows->pool);
}

/* The row past the last has no name and no value. */
static const pmulab_row *or_none(const pmulab_row *row)
{
	static const pmulab_row none = { "", "", "", "", PMULAB_INVALID, false, NAN, NAN };
	return row ?: &none;
}

int pmulab_row_is_metric(const pmulab_row *row)
{
	return or_none(row)->is_metric;
}

const char *pmulab_row_name(const pmulab_row *row)
{
	return or_none(row)->name;
}

const char *pmulab_row_unit(const pmulab_row *row)
{
	return or_none(row)->unit;
}

const char *pmulab_row_label(const pmulab_row *row)
{
	return or_none(row)->label;
}

const char *pmulab_row_cgroup(const pmulab_row *row)
{
	return or_none(row)->cgroup;
}

enum pmulab_state pmulab_row_state(const pmulab_row *row)
{
	return or_none(row)->state;
}

double pmulab_row_value(const pmulab_row *row)
{
	return or_none(row)->value;
}

int pmulab_row_count(const pmulab_row *row, uint64_t *count)
{
	row = or_none(row);
	if (row->is_metric || row->state > PMULAB_PARTIAL)
		return -ENODATA;
	if (!count || row->count > UINT64_MAX)
		return count ? -ERANGE : -EINVAL;
	*count = (uint64_t)row->count;
	return 0;
}

double pmulab_row_running(const pmulab_row *row)
{
	return or_none(row)->running;
}
