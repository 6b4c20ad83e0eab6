#include "lab/peer/diff.h"

#include "base/map.h"
#include "base/text.h"
#include "output/number.h"

/* Names the rows of one result in turn. The two sides' stamps may differ, so an interval goes by its number. */
struct keys {
	struct buffer key;
	struct map seen;
	VEC(size_t) times_seen;
	size_t n_intervals;
	uint64_t stamp_ns;
	const char *event; /* the last one: a ratio such as K/sec is told apart by it */
};

static struct keys keys_new(struct pool *pool)
{
	return (struct keys){ .key.pool = pool, .seen.pool = pool, .event = "" };
}

/* Leaves the row's key in keys->key, and returns a difference that has neither side yet. */
static struct difference next_key(struct keys *keys, const struct result_row *row)
{
	keys->n_intervals += row->when == REPORT_INTERVAL && row->stamp_ns != keys->stamp_ns;
	keys->stamp_ns = row->stamp_ns;
	if (row->kind == RESULT_EVENT)
		keys->event = row->name;
	size_t interval = row->when == REPORT_INTERVAL ? keys->n_intervals : 0;
	bool is_rate = row->kind == RESULT_RATIO && text_ends_with(row->name, "/sec");
	const char *event = row->kind == RESULT_RATIO ? keys->event : "";
	struct buffer *key = &keys->key;
	buffer_clear(key);
	buffer_printf(key, "%zu\n%s\n%s\n%d\n%s\n%s", interval, row->at, row->cgroup ?: "", row->kind, event,
		      is_rate ? "/sec" : row->name);
	size_t pos = map_intern(&keys->seen, key->data, key->length, keys->times_seen.n);
	if (pos == keys->times_seen.n)
		vec_add(key->pool, &keys->times_seen, 0);
	buffer_printf(key, "\n%zu", keys->times_seen.at[pos]++);
	return (struct difference){ .interval = interval, .event = event };
}

/* A figure carries its event's cpus, share and spread, which that row shows. */
static bool rows_agree(const struct result_row *a, const struct result_row *b)
{
	bool same_value = a->outcome == b->outcome && a->count == b->count && a->scale == b->scale;
	return same_value && text_equal(a->name, b->name) && text_same(a->state, b->state) &&
	       (a->kind != RESULT_EVENT || (a->stamp_ns == b->stamp_ns && a->cpus == b->cpus &&
					    a->running == b->running && a->spread == b->spread));
}

differences diff_rows(struct pool *pool, const struct result *ours, const struct result *theirs)
{
	struct pool *scratch = pool_new(pool);
	struct map by_key = { .pool = scratch };
	struct difference *unpaired = pool_array(scratch, theirs->rows.n, struct difference);
	struct keys keys = keys_new(scratch);
	for (size_t i = 0; i < theirs->rows.n; i++) {
		unpaired[i] = next_key(&keys, &theirs->rows.at[i]);
		unpaired[i].theirs = &theirs->rows.at[i];
		map_intern(&by_key, keys.key.data, keys.key.length, i);
	}
	differences found = { 0 };
	keys = keys_new(scratch);
	vec_each (row, &ours->rows) {
		struct difference pair = next_key(&keys, row);
		pair.ours = row;
		size_t pos = map_find(&by_key, keys.key.data, keys.key.length);
		if (pos != MAP_ABSENT) {
			pair.theirs = unpaired[pos].theirs;
			unpaired[pos].theirs = NULL;
		}
		if (!pair.theirs || !rows_agree(row, pair.theirs))
			vec_add(pool, &found, pair);
	}
	for (size_t i = 0; i < theirs->rows.n; i++)
		if (unpaired[i].theirs)
			vec_add(pool, &found, unpaired[i]);
	pool_free(scratch);
	return found;
}

/* The value, and whatever else the other side has otherwise. */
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
	if (row->cpus != other->cpus)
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
