/* The expression language, on a made-up machine: no PMU, no tables and no backend. */
#include "engine/metric/compile.h"
#include "support/test.h"

#include <math.h>
#include <strings.h>

static const struct named_input {
	const char *name;
	struct metric_input input;
} events[] = {
	{ "a", { 6, COUNT_EXACT, false, 4, 8 } },          { "b", { 4, COUNT_EXACT, false, 1 } },
	{ "zero", { 0, COUNT_EXACT, false, 1 } },          { "scaled", { 10, COUNT_SCALED, false, 1 } },
	{ "part", { 3, COUNT_EXACT, true, 1 } },           { "idle", { 0, COUNT_IDLE, false, 1 } },
	{ "starved", { 0, COUNT_STARVED, false, 1 } },     { "refused", { 0, COUNT_UNSUPPORTED, false, 0 } },
	{ "duration_time", { 2, COUNT_EXACT, false, 1 } }, { "namesake", { 7, COUNT_EXACT, false, 1 } },
	{ "fe-bound", { 5, COUNT_EXACT, false, 1 } },
};

static const struct metric_definition known_metrics[] = {
	{ "sum", "a + b" },
	{ "percent", "b / 8", .scale = 100, .unit = "%" },
	{ "ping", "1 + pong", "ping.json" },
	{ "pong", "2 * 3 * ping", "pong.json" },
	{ "broken", "a +* b", "broken.json" },
	{ "Namesake", "2 * namesake" },
};

struct test_scope {
	struct metric_scope head;
	metric_definitions metrics;
};

static const struct metric_input *input_named(const char *name)
{
	array_each (event, events)
		if (strcasecmp(event->name, name) == 0)
			return &event->input;
	return NULL;
}

static bool find_metric(struct metric_scope *scope, const struct metric_definition *user UNUSED, const char *name,
			const struct metric_definition **found, struct error *err)
{
	*found = NULL;
	vec_each (metric, &CONTAINER_OF(scope, struct test_scope, head)->metrics)
		if (strcasecmp(metric->name, name) == 0)
			*found = metric;
	return !text_equal(name, "unreadable") || error_set(err, 0, "the table is broken");
}

static bool literal(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED, enum literal which,
		    double *value, struct error *err)
{
	*value = which == LITERAL_SLOTS ? NAN : which == LITERAL_SMT_ON ? 0 : (double)which;
	return which != LITERAL_NUM_DIES || error_set(err, 0, "sysfs is unreadable");
}

static bool has_event(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED, const char *name)
{
	return input_named(name);
}

static double retire_latency(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED,
			     const char *name)
{
	return text_equal(name, "typical:R") ? 2.5 : 0;
}

static bool cpuid_is(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED,
		     const char *pattern)
{
	return text_equal(pattern, "0x410fd493");
}

static struct test_scope *new_scope(void)
{
	static const struct metric_scope_ops ops = { find_metric, literal, has_event, retire_latency, cpuid_is };
	struct test_scope *scope = pool_one(test_pool(), struct test_scope);
	scope->head = (struct metric_scope){ &ops, test_pool(), { .pool = test_pool() } };
	array_each (metric, known_metrics)
		vec_add(test_pool(), &scope->metrics, *metric);
	return scope;
}

static struct compiled_metric *compile_in(struct test_scope *scope, struct metric_definition definition,
					  struct error *err)
{
	definition.name = "m";
	definition.source = "own.yaml:3";
	return metric_compile(&scope->head, vec_add(test_pool(), &scope->metrics, definition), err);
}

static struct compiled_metric *compile(struct metric_definition definition)
{
	struct error err;
	struct compiled_metric *compiled = compile_in(new_scope(), definition, &err);
	assert_ok(compiled, &err);
	return compiled;
}

static const struct metric_input *inputs_of(const struct metric *metric)
{
	struct metric_input *inputs = pool_array(test_pool(), metric->n_inputs, struct metric_input);
	for (size_t i = 0; i < metric->n_inputs; i++) {
		const struct metric_input *input = input_named(metric->input_names[i]);
		if (!input)
			fail_with("no event is named %s", metric->input_names[i]);
		inputs[i] = *input;
	}
	return inputs;
}

static struct metric_value figure_of(const struct metric *metric)
{
	struct metric_value result;
	metric_evaluate(metric, inputs_of(metric), &result);
	return result;
}

static const char *names_of(const struct metric *metric)
{
	return text_join(test_pool(), metric->input_names, metric->n_inputs, " ");
}

static const struct value_row {
	const char *name, *text;
	double want;
	enum metric_status status;
	enum count_state state;
	bool partial;
} value_rows[] = {
	{ "products before sums", "1 + a * b - 2", 23 },
	{ "from the left", "a - b - 1 + 24 / a / 2", 3 },
	{ "brackets", "(a - (b - 1)) * 2", 6 },
	{ "minus signs", "-a * -b - -1 + --2", 27 },
	{ "a remainder is of whole numbers", "7.9 % b + a % 4.5", 5 },
	{ "sums before comparisons", "a - 3 < b", 1 },
	{ "comparisons before and", "a > 1 & b > 5", 0 },
	{ "and before xor", "a ^ b & zero", 1 },
	{ "xor before or", "a | b ^ a", 1 },
	{ "the logic is not of bits", "(b & 2) + (a | b) + (a ^ b) + (zero | zero)", 2 },
	{ "a choice is loosest", "a + 1 if zero | b else b + 1", 7 },
	{ "choices nest to the right", "1 if zero else 2 if zero else 3", 3 },
	{ "spellings of numbers", "1e3 + 0x10 + .5 + 2. + 25E-2", 1018.75 },
	{ "min and max", "min(a, b) * 10 + MAX(a, b) + min(1, 2) + max(1, 2)", 49 },
	{ "d_ratio", "d_ratio(a, b) + d_ratio(a, zero)", 1.5 },
	{ "has_event", "has_event(fe\\-bound) + 2 * has_event(nothing) + 4 * has_event( fe-bound )", 5 },
	{ "source_count", "a / source_count(a)", 1.5 },
	{ "aggr_nr", "a / aggr_nr(a)", 0.75 },
	{ "is_supported", "is_supported(a) + 2 * is_supported(refused) + 4 * is_supported(idle)", 5 },
	{ "the table's retirement latency", "a * typical:R", 15 },
	{ "strcmp_cpuid_str", "strcmp_cpuid_str(0x410fd493) + 2 * strcmp_cpuid_str(0x410fd490)", 1 },
	{ "literals in any case", "#NUM_cores * a + #smt_ON", 6 * LITERAL_NUM_CORES },
	{ "white space of any kind", "\ta\r\n+b ", 10 },
	{ "another metric is one term", "2 * sum", 20 },
	{ "another metric is taken before its scale", "percent", 0.5 },
	{ "a metric may bear its event's name", "Namesake", 14 },
	{ "the worst state and any partial sum show", "part + scaled", 13, .state = COUNT_SCALED, .partial = true },
	{ "the branch not taken does not matter", "a if b else starved / zero + part", 6 },
	{ "the condition does matter", "a if scaled else b", 6, .state = COUNT_SCALED },
	{ "a condition that is missing", "a if idle else b", .status = METRIC_INPUT_MISSING, .state = COUNT_IDLE },
	{ "a missing input times 0", "a + 0 * starved", .status = METRIC_INPUT_MISSING, .state = COUNT_STARVED },
	{ "d_ratio of a missing input", "d_ratio(a, idle)", .status = METRIC_INPUT_MISSING, .state = COUNT_IDLE },
	{ "a missing input is the first reason", "a / zero + refused", .status = METRIC_INPUT_MISSING,
	  .state = COUNT_UNSUPPORTED },
	{ "a literal that the machine lacks", "a / #slots", .status = METRIC_INPUT_MISSING,
	  .state = COUNT_UNSUPPORTED },
	{ "a retirement latency", "a * cpu@a@R", .status = METRIC_INPUT_MISSING, .state = COUNT_UNSUPPORTED },
	{ "a division by zero", "a / zero", .status = METRIC_DIVIDED_BY_ZERO },
	{ "a constant division by zero", "1 / 0", .status = METRIC_DIVIDED_BY_ZERO },
	{ "a remainder by less than one", "a % 0.5", .status = METRIC_DIVIDED_BY_ZERO },
	{ "max does not hide a gap", "max(a / zero, 0)", .status = METRIC_DIVIDED_BY_ZERO },
	{ "a comparison does not hide NaN", "NaN > 1", .status = METRIC_NOT_A_NUMBER },
	{ "NaN as a condition", "a if nan else b", .status = METRIC_NOT_A_NUMBER },
	{ "an overflow", "1 / (a * 1e308)", .status = METRIC_NOT_A_NUMBER },
	{ "zero has no sign", "-zero", 0 },
};

static void evaluates(void **state)
{
	const struct value_row *row = *state;
	struct metric_value result = figure_of(&compile((struct metric_definition){ .expression = row->text })->metric);
	assert_int_equal(result.status, row->status);
	assert_memory_equal(&result.value, &row->want, sizeof row->want);
	assert_int_equal(result.state, row->state);
	assert_int_equal(result.partial, row->partial);
}

static const struct text_row {
	const char *name, *text, *want;
} input_rows[] = {
	{ "each event once, in order", "y + x / Y + source_count(x)", "y x" },
	{ "a modifier's case matters", "x:h + x:H + X:h + p@x@h + p@x@H", "x:h x:H p/x/h p/x/H" },
	{ "escapes", "cpu@a\\-b\\,cmask\\=1\\,edge@k - top\\-down", "cpu/a-b,cmask=1,edge/k top-down" },
	{ "no escapes are needed between two @", "cpu@event=0x3c,inv@-msr@tsc@", "cpu/event=0x3c,inv/ msr/tsc/" },
	{ "an @ with no partner", "msr@tsc + a", "msr/tsc a" },
	{ "dots, digits and parameters", "L2.MISS:u + 4k_pages + hv@x\\,chip\\=?@", "L2.MISS:u 4k_pages hv/x,chip=?/" },
	{ "names that begin as keywords do", "iffy + elsewhere + min + nano", "iffy elsewhere min nano" },
	{ "a constant rules a branch out", "x if #SMT_on else y", "y" },
	{ "so does a folded one", "x if -1 < 2 * has_event(a) else y", "x" },
	{ "and so do and and or", "(x if #SMT_on & z else y) + (z | 1)", "y" },
	{ "a ruled out metric may be broken", "broken if 0 else y", "y" },
	{ "a count rules nothing out", "x if z else y", "z x y" },
	{ "a product with 0 keeps its event", "x + 0 * slots", "x slots" },
	{ "a constant stands on duration_time", "#num_cpus", "duration_time" },
};

static void takes_inputs(void **state)
{
	const struct text_row *row = *state;
	assert_string_equal(names_of(&compile((struct metric_definition){ .expression = row->text })->metric),
			    row->want);
}

static const struct fault_row {
	const char *name, *text, *what, *hint;
} fault_rows[] = {
	{ "nothing", "", "own.yaml:3: metric m, column 1: expected a number, a name or '(', but the expression ends" },
	{ "two operators", "a +* b", "own.yaml:3: metric m, column 4: expected a number, a name or '(' at '* b'" },
	{ "two names", "a b", "column 3: expected an operator at 'b'" },
	{ "an open bracket", "(a + b", "column 7: expected ')'" },
	{ "a stray bracket", "a)", "column 2: expected an operator" },
	{ "a backslash at the end", "a\\", "column 2: expected an operator" },
	{ "no else", "a if b", "column 7: expected 'else'" },
	{ "no condition", "a if else b", "column 6: expected a number" },
	{ "nothing after else", "a if b else", "column 12: expected a number" },
	{ "nothing after minus", "-", "column 2: expected a number" },
	{ "one argument", "min(a)", "column 6: expected ','" },
	{ "three arguments", "min(a, b, 1)", "column 9: expected ')'" },
	{ "a query without a name", "has_event()", "column 11: expected a name" },
	{ "a query of a sum", "has_event(a + b)", "column 13: expected ')'" },
	{ "a comparison that perf lacks", "a >= b", "column 4: expected a number", "only comparisons are < and >" },
	{ "an unknown literal", "a * #num_core", "column 5: unknown literal '#num_core'", "'#num_cores'" },
	{ "an unknown function", "1 + dratio(a, b)", "column 5: unknown function 'dratio'", "'d_ratio'" },
	{ "a fault in another metric", "-broken", "broken.json: metric broken, column 4: " },
	{ "a fault in a condition", "a if broken else b", "metric broken" },
	{ "a fault in a branch", "broken if a else b", "metric broken" },
	{ "a cycle", "a + ping", "pong.json: metric pong, column 9: a cycle among metrics: ping -> pong -> ping" },
	{ "a metric that names itself", "1 + m", "metric m, column 5: a cycle among metrics: m -> m" },
	{ "a failed search", "unreadable", "metric m, column 1: the table is broken" },
	{ "a failed literal", "2 * #num_dies", "metric m, column 5: sysfs is unreadable" },
};

static void refuses(void **state)
{
	const struct fault_row *row = *state;
	struct error err;
	assert_null(compile_in(new_scope(), (struct metric_definition){ .expression = row->text }, &err));
	assert_contains(err.what, row->what);
	if (row->hint)
		assert_contains(err.hint, row->hint);
}

static const char *repeated(const char *before, size_t times, const char *middle, const char *after)
{
	struct buffer text = { .pool = test_pool() };
	for (size_t i = 0; i < 2 * times + 1; i++)
		buffer_put(&text, i < times ? before : i == times ? middle : after);
	return buffer_text(&text);
}

static const struct nesting_row {
	const char *name, *before, *after;
} nesting_rows[] = {
	{ "brackets up to the limit", "(", ")" },
	{ "calls up to the limit", "max(1, ", ")" },
	{ "minus signs up to the limit", "-", "" },
	{ "choices up to the limit", "1 if zero else ", "" },
};

static void nests_up_to_the_limit(void **state)
{
	const struct nesting_row *row = *state;
	struct metric_definition definition = { .expression = repeated(row->before, 256, "a", row->after) };
	assert_true(figure_of(&compile(definition)->metric).value == 6);
	struct error err;
	definition.expression = repeated(row->before, 257, "a", row->after);
	assert_null(compile_in(new_scope(), definition, &err));
	assert_contains(err.what, "nested past the limit of 256 levels");
}

static const char *spelling_of(const struct metric *metric, const struct metric_input *inputs)
{
	struct buffer out = { .pool = test_pool() };
	metric_put_expression(metric, inputs, &out);
	return buffer_text(&out);
}

static void a_long_sum_is_not_nested(void **state UNUSED)
{
	struct metric_definition definition = { .expression = repeated("a + ", 100000, "b", "") };
	const struct metric *metric = &compile(definition)->metric;
	assert_true(figure_of(metric).value == 600004);
	assert_contains(spelling_of(metric, NULL), "... + a + a");
}

/* Each metric is the one before it added to itself. */
static struct compiled_metric *compile_doublings(int n, struct error *err)
{
	struct test_scope *scope = new_scope();
	for (int i = 0; i <= n; i++)
		vec_add(test_pool(), &scope->metrics,
			(struct metric_definition){ pool_printf(test_pool(), "d%d", i),
						    i ? pool_printf(test_pool(), "d%d + d%d", i - 1, i - 1) : "b" });
	return compile_in(scope, (struct metric_definition){ .expression = pool_printf(test_pool(), "d%d", n) }, err);
}

static void a_shared_metric_is_worked_out_once(void **state UNUSED)
{
	struct error err;
	struct compiled_metric *compiled = compile_doublings(200, &err);
	assert_ok(compiled, &err);
	assert_true(figure_of(&compiled->metric).value == 0x1p202);
	assert_in_range(strlen(spelling_of(&compiled->metric, NULL)), 1, 20000);
}

static void metrics_that_name_metrics_are_nested(void **state UNUSED)
{
	struct error err;
	assert_null(compile_doublings(256, &err));
	assert_contains(err.what, "metric d1, column 1: nested past the limit of 256");
}

static const struct threshold_row {
	const char *name, *text, *threshold;
	enum threshold want;
} threshold_rows[] = {
	{ "a threshold sees the value before its scale", "b / 8", "m > 0.6", THRESHOLD_GOOD },
	{ "a threshold that is passed", "b / 8", "m > 0.4 & sum > 9", THRESHOLD_BAD },
	{ "a threshold with a missing input", "b / 8", "m > starved", THRESHOLD_UNKNOWN },
	{ "the threshold of no value", "b / zero", "a > 1", THRESHOLD_UNKNOWN },
	{ "an empty threshold", "b / 8", "", THRESHOLD_UNKNOWN },
};

static void judges(void **state)
{
	const struct threshold_row *row = *state;
	struct metric_definition definition = { .expression = row->text, .threshold = row->threshold, .scale = 100 };
	struct metric_value result = figure_of(&compile(definition)->metric);
	assert_int_equal(result.threshold, row->want);
	assert_true(result.status || result.value == 50);
}

static void a_broken_threshold_spares_the_value(void **state UNUSED)
{
	struct compiled_metric *compiled = compile((struct metric_definition){ .expression = "a", .threshold = "m >" });
	assert_true(figure_of(&compiled->metric).value == 6);
	assert_contains(compiled->threshold_fault, "own.yaml:3: threshold of metric m, column 4: ");
}

static void inputs_can_move_and_go(void **state UNUSED)
{
	struct compiled_metric *compiled =
		compile((struct metric_definition){ .expression = "a - b", .threshold = "part > m" });
	metric_swap_first_input(compiled, 1);
	assert_string_equal(names_of(&compiled->metric), "b a part");
	assert_true(figure_of(&compiled->metric).value == 2);
	assert_int_equal(figure_of(&compiled->metric).threshold, THRESHOLD_BAD);
	metric_drop_threshold(compiled);
	assert_string_equal(names_of(&compiled->metric), "b a");
	assert_int_equal(figure_of(&compiled->metric).threshold, THRESHOLD_UNKNOWN);
}

static void a_scale_can_overflow(void **state UNUSED)
{
	struct metric_definition definition = { .expression = "a * 1e300", .scale = 1e300 };
	assert_int_equal(figure_of(&compile(definition)->metric).status, METRIC_NOT_A_NUMBER);
}

static void decimals_follow_the_unit(void **state UNUSED)
{
	assert_int_equal(compile((struct metric_definition){ .expression = "a" })->metric.style.decimals, 2);
	assert_int_equal(compile((struct metric_definition){ .expression = "a", .unit = "%" })->metric.style.decimals,
			 1);
	assert_int_equal(compile((struct metric_definition){ .expression = "a", .decimals = 4 })->metric.style.decimals,
			 4);
}

static const struct spelling_row {
	const char *name, *text;
	double scale;
	const char *with_names, *with_values;
} spelling_rows[] = {
	{ "brackets only where needed", "((a - (b - a)) * (2 + 3)) / (b)", 1, "(a - (b - a)) * 5 / b",
	  "(6 - (4 - 6)) * 5 / 4" },
	{ "the scale comes last", "sum", 0.001, "(a + b) * 0.001", "(6 + 4) * 0.001" },
	{ "calls, choices and signs", "max(-sum, 1) if source_count(a) else #slots", 1,
	  "max(-(a + b), 1) if source_count(a) else #slots", "max(-(6 + 4), 1) if 4 else #slots" },
	{ "queries", "aggr_nr(a) + is_supported(refused)", 1, "aggr_nr(a) + is_supported(refused)", "8 + 0" },
	{ "missing inputs", "idle / refused", 1, "idle / refused", "<not counted> / <not supported>" },
};

static void spells(void **state)
{
	const struct spelling_row *row = *state;
	const struct metric *metric =
		&compile((struct metric_definition){ .expression = row->text, .scale = row->scale })->metric;
	assert_string_equal(spelling_of(metric, NULL), row->with_names);
	assert_string_equal(spelling_of(metric, inputs_of(metric)), row->with_values);
}

int main(void)
{
	ADD_TABLE(evaluates, value_rows);
	ADD_TABLE(takes_inputs, input_rows);
	ADD_TABLE(refuses, fault_rows);
	ADD_TABLE(nests_up_to_the_limit, nesting_rows);
	ADD_TEST(a_long_sum_is_not_nested);
	ADD_TEST(a_shared_metric_is_worked_out_once);
	ADD_TEST(metrics_that_name_metrics_are_nested);
	ADD_TABLE(judges, threshold_rows);
	ADD_TEST(a_broken_threshold_spares_the_value);
	ADD_TEST(inputs_can_move_and_go);
	ADD_TEST(a_scale_can_overflow);
	ADD_TEST(decimals_follow_the_unit);
	ADD_TABLE(spells, spelling_rows);
	return run_added_tests("expr");
}
