#include "lab/peer/peer.h"

#include "base/text.h"
#include "output/number.h"

/* Goes through the rows of one result. The two sides' time stamps may differ, so intervals are paired by number. */
struct cursor {
	size_t n_intervals;
	uint64_t stamp_ns;
	const char *event; /* the last one, which tells apart ratios of one name, such as K/sec */
};

static struct row_key next_key(struct cursor *cursor, const struct result_row *row)
{
	cursor->n_intervals += row->when == REPORT_INTERVAL && row->stamp_ns != cursor->stamp_ns;
	cursor->stamp_ns = row->stamp_ns;
	if (row->kind == RESULT_EVENT)
		cursor->event = row->name;
	bool is_rate = row->kind == RESULT_RATIO && text_ends_with(row->name, "/sec");
	return (struct row_key){ .time = row->when == REPORT_INTERVAL ? cursor->n_intervals : 0,
				 .aggr = row->at,
				 .cgroup = row->cgroup,
				 .name = is_rate ? "/sec" : row->name,
				 .beside = row->kind == RESULT_RATIO ? cursor->event : NULL,
				 .is_metric = row->kind != RESULT_EVENT };
}

/* A metric has the CPUs, running percentage and standard error of its event, so they are compared only there. */
static bool rows_agree(const struct result_row *a, const struct result_row *b)
{
	bool same_value = a->outcome == b->outcome && a->count == b->count && a->scale == b->scale;
	return same_value && text_equal(a->name, b->name) && text_same(a->state, b->state) &&
	       (a->kind != RESULT_EVENT ||
		(a->stamp_ns == b->stamp_ns && (a->cpus == b->cpus || a->cpus_unknown || b->cpus_unknown) &&
		 a->running == b->running && a->spread == b->spread));
}

differences diff_rows(struct pool *pool, const struct result *ours, const struct result *theirs)
{
	SCRATCH_POOL(scratch, pool);
	struct row_index index = row_index_new(scratch);
	struct difference *unpaired = pool_array(scratch, theirs->rows.n, struct difference);
	struct cursor cursor = { 0 };
	for (size_t i = 0; i < theirs->rows.n; i++) {
		struct row_key key = next_key(&cursor, &theirs->rows.at[i]);
		unpaired[i] = (struct difference){ NULL, &theirs->rows.at[i], key.time, key.beside };
		row_index_add(&index, key, i);
	}
	differences found = { 0 };
	cursor = (struct cursor){ 0 };
	vec_each (row, &ours->rows) {
		struct row_key key = next_key(&cursor, row);
		struct difference pair = { row, NULL, key.time, key.beside };
		row_positions *left = row_index_find(&index, key);
		if (left && left->n) {
			struct difference *first = &unpaired[*left->at++];
			left->n--;
			pair.theirs = first->theirs;
			first->theirs = NULL;
		}
		if (!pair.theirs || !rows_agree(row, pair.theirs))
			vec_add(pool, &found, pair);
	}
	for (size_t i = 0; i < theirs->rows.n; i++)
		if (unpaired[i].theirs)
			vec_add(pool, &found, unpaired[i]);
	return found;
}

/* Appends the value, and each other field that differs from the other side's. */
static void put_side(struct buffer *out, const char *label, const struct result_row *row,
		     const struct result_row *other)
{
	buffer_put(out, label);
	if (!row) {
		buffer_put(out, "no such row\n");
		return;
	}
	result_put_value(out, row, row->decimals);
	if (!other)
		other = row;
	if (!text_equal(row->name, other->name)) {
		buffer_put_char(out, ' ');
		text_put_printable(out, row->name);
	}
	if (row->kind != RESULT_EVENT)
		other = row;
	if (row->cpus != other->cpus && !row->cpus_unknown && !other->cpus_unknown)
		buffer_printf(out, ", cpus %u", row->cpus);
	if (row->running != other->running)
		buffer_printf(out, ", running %.2f%%", row->running);
	if (row->spread != other->spread)
		buffer_printf(out, ", spread %.2f%%", row->spread);
	if (row->stamp_ns != other->stamp_ns) {
		buffer_put(out, ", at ");
		number_put_seconds(out, row->stamp_ns);
	}
	buffer_put_char(out, '\n');
}

static void put_part(struct buffer *out, const char *before, const char *text)
{
	if (text && *text) {
		buffer_put(out, before);
		text_put_printable(out, text);
	}
}

void diff_put(struct buffer *out, const struct difference *difference)
{
	const struct result_row *row = difference->ours ?: difference->theirs;
	put_part(out, "", row->name);
	put_part(out, " beside ", difference->event);
	put_part(out, " on ", row->at);
	put_part(out, " in cgroup ", row->cgroup);
	if (difference->interval)
		buffer_printf(out, ", interval %zu", difference->interval);
	buffer_put(out, row->when == REPORT_SUMMARY ? ", summary\n" : "\n");
	put_side(out, "  perf:   ", difference->theirs, difference->ours);
	put_side(out, "  pmulab: ", difference->ours, difference->theirs);
	buffer_put(out, difference->explanation ?: "");
}
