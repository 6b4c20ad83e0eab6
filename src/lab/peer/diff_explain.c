/* Finds the row of the live report that each difference was printed from, and has it explained. */
#include "lab/peer/diff.h"

#include "base/map.h"
#include "tool/stat/explain_formats.h"

struct explainer {
	struct report_sink sink;
	struct pool *pool; /* of the explanations */
	differences *found;
	struct map by_key;
	struct buffer key;
};

struct row_name {
	uint64_t stamp_ns; /* 0 outside the intervals */
	const char *at, *cgroup, *event, *name;
};

static const char *key_of(struct explainer *explainer, struct row_name row)
{
	buffer_clear(&explainer->key);
	buffer_printf(&explainer->key, "%ju\n%s\n%s\n%s\n%s", (uintmax_t)row.stamp_ns, row.at, row.cgroup ?: "",
		      row.event, row.name);
	return buffer_text(&explainer->key);
}

/* The later of `last` and the difference in this row, where either may be NULL. */
static struct difference *later(struct explainer *explainer, struct difference *last, struct row_name row)
{
	size_t pos = map_find_text(&explainer->by_key, key_of(explainer, row));
	struct difference *here = pos == MAP_ABSENT ? NULL : &explainer->found->at[pos];
	return here && (!last || here > last) ? here : last;
}

static struct difference *last_difference_in(struct explainer *explainer, const struct report *report,
					     const struct row *row)
{
	struct row_name name = { report->kind == REPORT_INTERVAL ? report->stamp_ns : 0, row->aggr->label,
				 row->series->cgroup, "", row->series->name };
	struct difference *last = later(explainer, NULL, name);
	for (const struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics; metric++) {
		name.name = metric->style->name;
		name.event = "";
		last = later(explainer, last, name);
		name.event = row->series->name;
		last = later(explainer, last, name);
	}
	return last;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct explainer *explainer = CONTAINER_OF(sink, struct explainer, sink);
	struct pool *scratch = pool_new(explainer->pool);
	struct trail trail = trail_new(scratch, report);
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		struct difference *difference = last_difference_in(explainer, report, row);
		if (!difference || difference->explanation)
			continue;
		struct buffer text = { .pool = explainer->pool };
		explain_row_as_text(&trail, row, "    ", &text);
		difference->explanation = buffer_text(&text);
	}
	pool_free(scratch);
	return true;
}

bool diff_explain(struct pool *pool, struct replay_request request, differences *found, struct error *err)
{
	struct pool *scratch = pool_new(pool);
	struct explainer explainer = { { receive }, pool, found, { .pool = scratch }, { .pool = scratch } };
	for (size_t i = 0; i < found->n; i++) {
		const struct result_row *row = found->at[i].ours ?: found->at[i].theirs;
		struct row_name name = { row->stamp_ns, row->at, row->cgroup, found->at[i].event, row->name };
		map_intern_text(&explainer.by_key, key_of(&explainer, name), i);
	}
	struct result unused;
	request.also = &explainer.sink;
	bool ok = replay(scratch, &request, &unused, err);
	pool_free(scratch);
	return ok;
}
