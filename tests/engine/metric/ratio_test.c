/* The ratios that stand beside an event, from its count and those of its partners. */
#include "engine/metric/ratio.h"
#include "support/test.h"

/* The first ratio of an event, unless a row has `second`. */
static const struct ratio_row {
	const char *name;
	enum role role;
	bool second;
	size_t n_inputs;
	struct metric_input inputs[1 + MOST_PARTNERS];
	const char *want; /* the value, its name and its formula */
} rows[] = {
	{ "no instructions are 0 for each cycle",
	  ROLE_INSTRUCTIONS,
	  false,
	  2,
	  { { 0 }, { 8 } },
	  "0 insn per cycle = own / first" },
	{ "no cycles give no frequency", ROLE_CYCLES, false, 2, { { 0 }, { 8 } }, "none" },
	{ "one cycle gives a frequency", ROLE_CYCLES, false, 2, { { 1 }, { 8 } }, "0.125 GHz = own / first" },
	{ "a partner may count just 1",
	  ROLE_INSTRUCTIONS,
	  false,
	  2,
	  { { 3 }, { 1 } },
	  "3 insn per cycle = own / first" },
	{ "a partner that counts 0 gives no value", ROLE_INSTRUCTIONS, false, 2, { { 3 }, { 0 } }, "divided by zero" },
	{ "a partial count makes its ratio partial",
	  ROLE_INSTRUCTIONS,
	  false,
	  2,
	  { { 4, .partial = true }, { 8 } },
	  "0.5 insn per cycle = own / first, partial" },
	{ "a partial partner makes a ratio partial",
	  ROLE_INSTRUCTIONS,
	  false,
	  2,
	  { { 4 }, { 8, .partial = true } },
	  "0.5 insn per cycle = own / first, partial" },
	{ "stalls are the front end's if those are more",
	  ROLE_INSTRUCTIONS,
	  true,
	  3,
	  { { 4 }, { 8 }, { 2 } },
	  "2 stalled cycles per insn = first / own" },
	{ "stalls are the back end's if those are more",
	  ROLE_INSTRUCTIONS,
	  true,
	  3,
	  { { 4 }, { 2 }, { 8 } },
	  "2 stalled cycles per insn = second / own" },
	{ "equal stalls are the front end's",
	  ROLE_INSTRUCTIONS,
	  true,
	  3,
	  { { 4 }, { 8 }, { 8 } },
	  "2 stalled cycles per insn = first / own" },
	{ "stalls come only from partners that were found",
	  ROLE_INSTRUCTIONS,
	  true,
	  2,
	  { { 4 }, { 2 }, { 8 } },
	  "0.5 stalled cycles per insn = first / own" },
	{ "no rate has a unit above G/sec", ROLE_OTHER, false, 2, { { 5e12 }, { 1e9 } }, "5000 G/sec = own / first" },
};

static void evaluates_as_listed(void **state)
{
	static const char *const names[] = { "own", "first", "second" };
	const struct ratio_row *row = *state;
	const struct ratio *ratio = ratios_of(row->role)[row->second];
	struct buffer out = { .pool = test_pool() };
	struct metric_value metric;
	ratio_evaluate(ratio, row->inputs, row->n_inputs, &metric);
	if (metric.status == METRIC_HAS_VALUE) {
		buffer_printf(&out, "%g %s = ", metric.value, metric.style->name);
		ratio_put_expression(ratio, row->inputs, row->n_inputs, &metric, names, &out);
	} else {
		buffer_put(&out, metric.status == METRIC_DIVIDED_BY_ZERO ? "divided by zero" : "none");
	}
	buffer_put(&out, metric.partial ? ", partial" : "");
	assert_string_equal(buffer_text(&out), row->want);
}

int main(void)
{
	ADD_TABLE(evaluates_as_listed, rows);
	return run_added_tests("ratios");
}
