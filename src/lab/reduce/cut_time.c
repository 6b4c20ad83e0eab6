/* Takes out intervals, and the readings and wake-ups that belonged to them. */
#include "lab/reduce/reducer.h"

#include "output/number.h"

#include <inttypes.h>

enum { READING_FIELDS = 4 };

static void set_number_option(struct cutting *cutting, const char *name, uint64_t number)
{
	testcase_set_option(cutting->pool, &cutting->testcase, name, pool_printf(cutting->pool, "%" PRIu64, number));
}

static uint64_t time_of(node_ref node)
{
	return node_number(node, NS_PER_SECOND, UINT64_MAX);
}

static node_ref seconds_node(struct pool *pool, uint64_t ns)
{
	struct buffer text = { .pool = pool };
	number_put_seconds(&text, ns);
	while (text.data[text.length - 1] == '0')
		text.length--;
	text.length -= text.data[text.length - 1] == '.';
	return edit_scalar(pool, buffer_text(&text));
}

/* How many intervals there are up to the one that the expectation is about, or 0. */
static size_t intervals_needed(const struct cutting *cutting, const stamp_list *stamps)
{
	const struct expected_row *wanted = testcase_expectation(&cutting->testcase);
	size_t n = 0;
	while (wanted && wanted->when == AT_STAMP && n < stamps->n)
		if (stamps->at[n++] >= wanted->stamp_ns)
			return n;
	return 0;
}

bool cut_later_intervals(struct cutting *cutting, const stamp_list *stamps)
{
	size_t n = intervals_needed(cutting, stamps);
	if (!n || n == stamps->n)
		return false;
	set_number_option(cutting, "interval-count", n);
	testcase_set_option(cutting->pool, &cutting->testcase, "summary", NULL);
	return true;
}

struct shift {
	struct pool *pool;
	uint64_t ns;
	uint64_t gone_until; /* the end of the last interval that goes */
	bool from_zero;
};

/* A time before the new start moves to just after it. */
static node_ref shifted(const struct shift *shift, node_ref mapping, const char *key, uint64_t least)
{
	uint64_t time = mapping->kind == TREE_MAPPING ? time_of(tree_get(mapping, key)) : UINT64_MAX;
	if (time == UINT64_MAX)
		return mapping;
	return edit_set(shift->pool, mapping, key,
			seconds_node(shift->pool, time > shift->ns ? time - shift->ns : least));
}

static node_ref shifted_item(void *context, UNUSED const char *key, node_ref item)
{
	static const char *const beginnings[] = { "starts", "created", "after" }, *const others[] = {
		"exits", "removed", "until", "at", "seconds"
	};
	array_each (name, beginnings)
		item = shifted(context, item, *name, 0);
	array_each (name, others)
		item = shifted(context, item, *name, 1);
	return item;
}

static node_ref shifted_wake(void *context, UNUSED const char *key, node_ref wake)
{
	const struct shift *shift = context;
	return time_of(wake) > shift->gone_until ? seconds_node(shift->pool, time_of(wake) - shift->ns) : NULL;
}

static node_ref shifted_reading(const struct shift *shift, node_ref row, node_ref base)
{
	uint64_t time = time_of(row->items.at[0]);
	struct tree_node *moved = edit_emptied(shift->pool, row);
	edit_append(shift->pool, moved, seconds_node(shift->pool, time > shift->gone_until ? time - shift->ns : 1));
	for (size_t field = 1; field < READING_FIELDS; field++) {
		uint64_t number = node_number(row->items.at[field], 1, 0),
			 less = base ? node_number(base->items.at[field], 1, 0) : 0;
		/* A count that went backwards becomes negative, which no fixture takes. */
		edit_append(shift->pool, moved,
			    edit_scalar(shift->pool,
					number < less ? "-1" : pool_printf(shift->pool, "%" PRIu64, number - less)));
	}
	return moved;
}

static node_ref shifted_entry(void *context, UNUSED const char *key, node_ref entry)
{
	const struct shift *shift = context;
	node_ref rows = tree_get(entry, "readings"), fail = tree_get(entry, "fail"), base = NULL;
	if (fail)
		entry = edit_set(shift->pool, entry, "fail", shifted_item(context, NULL, fail));
	if (!rows)
		return entry;
	size_t first = 0;
	while (first < rows->items.n && time_of(rows->items.at[first]->items.at[0]) <= shift->gone_until)
		base = rows->items.at[first++];
	struct tree_node *left = edit_emptied(shift->pool, rows);
	for (size_t i = first - (base && !shift->from_zero); i < rows->items.n; i++)
		edit_append(shift->pool, left,
			    shifted_reading(shift, rows->items.at[i], shift->from_zero ? base : NULL));
	return edit_set(shift->pool, entry, "readings", left);
}

bool cut_earlier_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n, bool from_zero)
{
	static const char *const lists[] = { "tasks", "cgroups", "timeline" };
	struct pool *pool = cutting->pool;
	struct testcase *testcase = &cutting->testcase;
	uint64_t period = testcase_option_ns(cutting->pool, &cutting->testcase, "interval-print");
	size_t needed = intervals_needed(cutting, stamps);
	if (!n || n >= needed || !period)
		return false;
	/* Deadlines stay on the same grid, also where a stall has skipped some. */
	struct shift shift = { pool, stamps->at[n - 1] / period * period,
			       testcase_option_ns(cutting->pool, &cutting->testcase, "delay") + stamps->at[n - 1],
			       from_zero };
	node_ref root = edit_each(pool, testcase->root, "counters", shifted_entry, &shift),
		 workload = tree_get(root, "workload");
	array_each (list, lists)
		root = edit_each(pool, root, *list, shifted_item, &shift);
	if (workload && workload->kind == TREE_SEQUENCE)
		root = edit_each(pool, root, "workload", shifted_item, &shift);
	else if (workload && tree_get(workload, "seconds"))
		root = edit_set(pool, root, "workload", shifted_item(&shift, NULL, workload));
	else if (testcase_arguments(pool, testcase).operands.n)
		root = edit_set(pool, root, "workload",
				shifted_item(&shift, NULL,
					     edit_set(pool, workload ?: edit_emptied(pool, root), "seconds",
						      edit_scalar(pool, "1"))));
	testcase->root = edit_set(pool, root, "machine",
				  edit_each(pool, tree_get(root, "machine"), "wakes", shifted_wake, &shift));
	if (testcase_option(pool, testcase, "interval-count"))
		set_number_option(cutting, "interval-count", stamps->n - n);
	testcase->wanted.expect.at = pool_copy(pool, testcase->wanted.expect.at, 1, sizeof *testcase->wanted.expect.at);
	testcase->wanted.expect.at->stamp_ns -= shift.ns;
	return true;
}

bool cut_to_long_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n)
{
	const struct expected_row *wanted = testcase_expectation(&cutting->testcase);
	bool is_counted = testcase_option(cutting->pool, &cutting->testcase, "interval-count");
	if (!wanted || wanted->when != AT_SUMMARY || stamps->n <= n || (is_counted && stamps->n % n))
		return false;
	set_number_option(cutting, "interval-print",
			  testcase_option_ns(cutting->pool, &cutting->testcase, "interval-print") / NS_PER_MS *
				  ((stamps->n + n - 1) / n));
	if (is_counted)
		set_number_option(cutting, "interval-count", n);
	return true;
}

struct sieve {
	struct pool *pool;
	const stamp_list *stamps;
	uint64_t delay;
	bool has_cut;
};

/* Whether a report is made at or after `from`, and before `until`. */
static bool has_report(const struct sieve *sieve, uint64_t from, uint64_t until)
{
	size_t n_before = vec_bisect(item, sieve->stamps, sieve->delay + *item < from);
	return n_before < sieve->stamps->n && sieve->delay + sieve->stamps->at[n_before] < until;
}

static node_ref seen_wake(void *context, UNUSED const char *key, node_ref wake)
{
	struct sieve *sieve = context;
	bool is_seen = time_of(wake) == sieve->delay || has_report(sieve, time_of(wake), time_of(wake) + 1);
	sieve->has_cut |= !is_seen;
	return is_seen ? wake : NULL;
}

static node_ref entry_with_seen_readings(void *context, UNUSED const char *key, node_ref entry)
{
	struct sieve *sieve = context;
	node_ref rows = tree_get(entry, "readings");
	if (!rows)
		return entry;
	struct tree_node *seen = edit_emptied(sieve->pool, rows);
	for (size_t i = 0; i < rows->items.n; i++) {
		uint64_t until = i + 1 < rows->items.n ? time_of(rows->items.at[i + 1]->items.at[0]) : UINT64_MAX;
		if (has_report(sieve, time_of(rows->items.at[i]->items.at[0]), until))
			edit_append(sieve->pool, seen, rows->items.at[i]);
	}
	sieve->has_cut |= seen->items.n < rows->items.n;
	return edit_set(sieve->pool, entry, "readings", seen);
}

bool cut_unseen_readings(struct cutting *cutting, const stamp_list *stamps)
{
	struct pool *pool = cutting->pool;
	struct sieve sieve = { pool, stamps, testcase_option_ns(cutting->pool, &cutting->testcase, "delay") };
	if (!stamps->n || testcase_option(pool, &cutting->testcase, "repeat"))
		return false;
	node_ref root = edit_each(pool, cutting->testcase.root, "counters", entry_with_seen_readings, &sieve);
	cutting->testcase.root =
		edit_set(pool, root, "machine", edit_each(pool, tree_get(root, "machine"), "wakes", seen_wake, &sieve));
	return sieve.has_cut;
}
