#include "tool/stat/explain_formats.h"

#include "base/map.h"
#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"

#include <inttypes.h>

struct page {
	struct buffer *out;
	const char *line_start;
	struct buffer line;
};

/* A line can hold names that the user chose, so its control characters are replaced when it ends. */
static void end_line(struct page *page)
{
	buffer_put(page->out, page->line_start);
	text_put_line(page->out, buffer_text(&page->line));
	buffer_clear(&page->line);
}

static void put_value(struct buffer *line, const struct row *row)
{
	if (!count_has_value(row->total->state)) {
		buffer_put(line, naming_missing_count(row->total->state));
		return;
	}
	number_put_count(line, row->total->value, row->series->scale, number_count_decimals(row->series));
	if (*row->series->unit)
		buffer_printf(line, " %s", row->series->unit);
}

static void put_heading(struct page *page, const struct trail *trail, const struct row *row)
{
	struct buffer *line = &page->line;
	if (trail->report->kind == REPORT_INTERVAL) {
		number_put_seconds(line, trail->report->stamp_ns);
		buffer_put_char(line, ' ');
	}
	buffer_printf(line, "%s%s%s%s", trail->report->kind == REPORT_SUMMARY ? "summary " : "", row->aggr->label,
		      *row->aggr->label ? " " : "", row->series->name);
	if (row->series->cgroup)
		buffer_printf(line, " in %s", row->series->cgroup);
	buffer_put(line, " = ");
	put_value(line, row);
	buffer_printf(line, " (%s)", trail_state(row->total));
	end_line(page);
	buffer_printf(line, "  takes %s", trail_membership(trail, row));
	if (trail->report->runs > 1)
		buffer_printf(line, "; it is the mean of %u runs, and these are the last run's", trail->report->runs);
	end_line(page);
}

static void put_reading(struct page *page, const char *label, struct reading reading)
{
	buffer_printf(&page->line, "    %-7s value %" PRIu64 ", enabled %" PRIu64 " ns, running %" PRIu64 " ns", label,
		      reading.value, reading.enabled_ns, reading.running_ns);
	end_line(page);
}

static void put_arithmetic(struct page *page, const struct step *step)
{
	struct buffer *line = &page->line;
	if (step->has_reading)
		put_reading(page, "read", step->after);
	if (step->has_reading && step->has_start && !step->start_is_unknown)
		put_reading(page, "before", step->before);
	if (step->has_delta && step->has_start)
		put_reading(page, "delta", step->delta);
	if (!step->added)
		buffer_put(line, "    left out");
	else if (step->scaled_from_ns)
		buffer_printf(line, "    adds    %" PRIu64 " * %" PRIu64 " / %" PRIu64 " = %" PRIu64, step->delta.value,
			      step->scaled_to_ns, step->scaled_from_ns, step->count.value);
	else
		buffer_printf(line, "    adds    %" PRIu64, step->count.value);
	buffer_printf(line, ": %s", step->reason);
	end_line(page);
}

/* Steps that read and add the same are shown once, under all their PMUs and CPUs or threads. */
struct fold {
	struct step first;
	const char *arithmetic; /* whole lines */
	cpuset cpus;
	string_vec threads, pmus;
	const char *targets; /* " on CPUs 0-17" */
};

typedef VEC(struct fold) folds;

static bool counts_thread(const struct counter *counter)
{
	return cpu_is_any(counter->cpu) && counter->target && counter->target->kind == THREAD_TARGET;
}

static folds fold_targets(struct pool *pool, const char *line_start, const struct trail *trail, const struct row *row)
{
	folds list = { 0 };
	struct map index = { .pool = pool };
	struct buffer key = { .pool = pool };
	struct page page = { &key, line_start, { .pool = pool } };
	for (size_t i = 0; i < trail_n_steps(trail, row); i++) {
		struct step step = trail_step(trail, row, i);
		const struct counter *counter = step.counter;
		buffer_clear(&key);
		buffer_printf(&key, "%s %d", step.pmu, counts_thread(counter) + counter->whole_family);
		size_t prefix = key.length;
		put_arithmetic(&page, &step);
		size_t at = map_intern(&index, key.data, key.length, list.n);
		struct fold *fold = at < list.n ? &list.at[at] : NULL;
		/* Folded counters are listed by CPU or thread. One with no CPU, or with one that is listed already,
		 * gets its own lines. */
		if (!fold ||
		    (!counts_thread(counter) && (cpu_is_any(counter->cpu) || cpuset_has(&fold->cpus, counter->cpu))))
			fold = vec_add(pool, &list,
				       (struct fold){ step, pool_strdup(pool, buffer_text(&key) + prefix) });
		if (counts_thread(counter))
			vec_add(pool, &fold->threads, pool_printf(pool, "%d", counter->target->tid));
		else if (!cpu_is_any(counter->cpu))
			cpuset_add(pool, &fold->cpus, counter->cpu);
	}
	return list;
}

static const char *targets_of(struct pool *pool, const struct fold *fold)
{
	if (fold->cpus.n)
		return text_concat(pool, fold->cpus.n > 1 ? " on CPUs " : " on CPU ", cpuset_text(pool, &fold->cpus));
	if (!fold->threads.n)
		return event_is_machine_wide(fold->first.event) ? "" : " for the command";
	bool several = fold->threads.n > 1;
	const char *family = several ? " and their descendants" : " and its descendants";
	return text_concat(pool, several ? " for threads " : " for thread ",
			   text_join(pool, fold->threads.at, fold->threads.n, ","),
			   fold->first.counter->whole_family ? family : "");
}

static void put_steps(struct page *page, const struct trail *trail, const struct row *row)
{
	SCRATCH_POOL(pool, page->out->pool);
	folds list = fold_targets(pool, page->line_start, trail, row);
	struct map index = { .pool = pool };
	vec_each (fold, &list) {
		fold->targets = targets_of(pool, fold);
		size_t first = map_intern_text(&index, text_concat(pool, fold->targets, fold->arithmetic),
					       (size_t)(fold - list.at));
		vec_add(pool, &list.at[first].pmus, fold->first.pmu);
	}
	vec_each (fold, &list) {
		size_t n_steps = fold->pmus.n * (fold->cpus.n + fold->threads.n ?: 1);
		if (!n_steps)
			continue;
		buffer_printf(&page->line, "  %s%s", text_join(pool, fold->pmus.at, fold->pmus.n, ", "), fold->targets);
		if (n_steps > 1)
			buffer_printf(&page->line, ", each of the %zu", n_steps);
		end_line(page);
		buffer_put(page->out, fold->arithmetic);
	}
}

static void put_total(struct page *page, const struct trail *trail, const struct row *row)
{
	struct buffer *line = &page->line;
	const char *verdict = trail_verdict(trail, row);
	buffer_put(line, "  ");
	if (count_has_value(row->total->state)) {
		buffer_put(line, trail->report->runs > 1 ? "mean " : "total ");
		number_put_integer(line, row->total->value);
		if (row->series->scale != 1) {
			buffer_printf(line, " * scale %.15g = ", row->series->scale);
			put_value(line, row);
		}
		buffer_printf(line, ", running %.2f%% of the time%s", number_percent_running(row->total),
			      *verdict ? "; " : "");
	}
	buffer_put(line, verdict);
	end_line(page);
}

static void put_metric(struct page *page, const struct trail *trail, const struct metric_value *metric)
{
	struct buffer *line = &page->line;
	buffer_printf(line, "  %s = ", metric->style->name);
	trail_put_formula(trail, metric, false, line);
	end_line(page);
	buffer_put(line, "    = ");
	trail_put_formula(trail, metric, true, line);
	end_line(page);
	if (metric->status) {
		buffer_printf(line, "    has no value: %s", trail_gap(metric));
	} else {
		buffer_put(line, "    = ");
		number_put_fixed(line, metric->value, metric->style->decimals);
		buffer_printf(line, "%s%s%s", *metric->style->unit ? " " : "", metric->style->unit,
			      metric->partial ? " (partial)" : "");
	}
	end_line(page);
}

void explain_row_as_text(const struct trail *trail, const struct row *row, const char *line_start, struct buffer *out)
{
	struct page page = { out, line_start, { .pool = out->pool } };
	put_heading(&page, trail, row);
	put_steps(&page, trail, row);
	put_total(&page, trail, row);
	for (uint32_t i = 0; i < row->n_metrics; i++)
		if (trail_shows_metric(&row->metrics[i]))
			put_metric(&page, trail, &row->metrics[i]);
	if (!*line_start)
		end_line(&page);
	pool_release(page.line.data);
}
