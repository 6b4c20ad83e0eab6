/* Finds the row of the live report that each difference was printed from, and has it explained. */
#include "lab/peer/peer.h"

#include "tool/stat/explain_formats.h"

struct explainer {
	struct report_sink sink;
	struct pool *pool; /* of the explanations */
	differences *found;
	struct row_index index; /* of `found` */
};

/* The later of `last` and the difference in this row, where either may be NULL. */
static struct difference *later(struct explainer *explainer, struct difference *last, struct row_key key)
{
	const row_positions *list = row_index_find(&explainer->index, key);
	struct difference *here = list ? &explainer->found->at[list->at[0]] : NULL;
	return here && (!last || here > last) ? here : last;
}

static struct difference *last_difference_in(struct explainer *explainer, const struct report *report,
					     const struct row *row)
{
	struct row_key key = { report->kind == REPORT_INTERVAL ? report->stamp_ns : 0, row->aggr->label,
			       row->series->cgroup, row->series->name };
	struct difference *last = later(explainer, NULL, key);
	for (const struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics; metric++) {
		key.name = metric->style->name;
		key.beside = NULL;
		last = later(explainer, last, key);
		key.beside = row->series->name;
		last = later(explainer, last, key);
	}
	return last;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct explainer *explainer = CONTAINER_OF(sink, struct explainer, sink);
	SCRATCH_POOL(scratch, explainer->pool);
	struct trail trail = trail_new(scratch, report);
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		struct difference *difference = last_difference_in(explainer, report, row);
		if (!difference || difference->explanation)
			continue;
		struct buffer text = { .pool = explainer->pool };
		explain_row_as_text(&trail, row, "    ", &text);
		difference->explanation = buffer_text(&text);
	}
	return true;
}

bool diff_explain(struct pool *pool, struct replay_request request, differences *found, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	struct explainer explainer = { { receive }, pool, found, row_index_new(scratch) };
	for (size_t i = 0; i < found->n; i++) {
		const struct result_row *row = found->at[i].ours ?: found->at[i].theirs;
		struct row_key key = { row->stamp_ns, row->at, row->cgroup, row->name, found->at[i].event };
		row_index_add(&explainer.index, key, i);
	}
	struct result unused;
	request.also = &explainer.sink;
	return replay(scratch, &request, &unused, err);
}
