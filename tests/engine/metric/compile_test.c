/* What compiling tells of a metric beside its value, the whole words of its errors, and its limits. */
#include "engine/metric/compile.h"
#include "support/events.h"
#include "support/test.h"

struct test_scope {
	struct metric_scope head;
	metric_definitions metrics;
};

static bool find_metric(struct metric_scope *scope, const struct metric_definition *user UNUSED, const char *name,
			const struct metric_definition **found, struct error *err UNUSED)
{
	*found = NULL;
	vec_each (metric, &CONTAINER_OF(scope, struct test_scope, head)->metrics)
		if (text_equal(metric->name, name))
			*found = metric;
	return true;
}

static bool has_event(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED,
		      const char *name UNUSED)
{
	return false;
}

static double retire_latency(struct metric_scope *scope UNUSED, const struct metric_definition *user UNUSED,
			     const char *name)
{
	return text_equal(name, "quick:R") ? 0.5 : 0;
}

/* A scope whose first metric is this one, under the name m. */
static struct test_scope *scope_of(struct metric_definition definition)
{
	static const struct metric_scope_ops ops = { .find_metric = find_metric,
						     .has_event = has_event,
						     .retire_latency = retire_latency };
	struct test_scope *scope = pool_one(test_pool(), struct test_scope);
	scope->head = (struct metric_scope){ &ops, test_pool(), { .pool = test_pool() } };
	vec_add(test_pool(), &scope->metrics, definition)->name = "m";
	return scope;
}

static struct compiled_metric *compiled_in(struct test_scope *scope)
{
	struct error err;
	struct compiled_metric *compiled = metric_compile(&scope->head, scope->metrics.at, &err);
	assert_ok(compiled, &err);
	return compiled;
}

static const char *error_in(struct test_scope *scope)
{
	struct error err;
	assert_null(metric_compile(&scope->head, scope->metrics.at, &err));
	return describe_error(&err);
}

static struct test_scope *scope_for(const char *expression)
{
	return scope_of((struct metric_definition){ .expression = expression });
}

static const char *formula_of(const struct compiled_metric *compiled)
{
	struct buffer out = { .pool = test_pool() };
	metric_put_expression(&compiled->metric, NULL, &out);
	return buffer_text(&out);
}

static const char *repeated(const char *text, size_t times, const char *end)
{
	struct buffer out = { .pool = test_pool() };
	for (size_t i = 0; i < times; i++)
		buffer_put(&out, text);
	buffer_put(&out, end);
	return buffer_text(&out);
}

static const struct formula_row {
	const char *name, *text, *want, *inputs, *unknown;
	bool uses_mean_latency;
} formula_rows[] = {
	{ "a mean latency may be less than a cycle", "quick:R * a", "0.5 * a", "a", NULL, true },
	{ "a mean latency is used though a later one is unknown", "quick:R * other:R", "0.5 * other:R", "duration_time",
	  "other:R", true },
	{ "an unknown latency may come first", "other:R * a", "other:R * a", "a", "other:R" },
	{ "an event that a constant rules out is no input", "(a & 0) + b", "0 + b", "b" },
	{ "xor takes 1 as true and 0 as false", "(1 ^ 0) * a + (0 ^ 0) * b", "1 * a + 0 * b", "a b" },
	{ "a whole number of 21 digits has an exponent", "1e19 * a + 1e20", "10000000000000000000 * a + 1e+20", "a" },
};

static void compiles_as_listed(void **state)
{
	const struct formula_row *row = *state;
	const struct compiled_metric *compiled = compiled_in(scope_for(row->text));
	const struct metric *metric = &compiled->metric;
	assert_string_equal(formula_of(compiled), row->want);
	assert_string_equal(text_join(test_pool(), metric->input_names, metric->n_inputs, " "), row->inputs);
	assert_string_equal(compiled->unknown ?: "", row->unknown ?: "");
	assert_int_equal(compiled->uses_mean_latency, row->uses_mean_latency);
}

static void the_value_does_not_use_the_thresholds_events(void **state UNUSED)
{
	struct compiled_metric *compiled =
		compiled_in(scope_of((struct metric_definition){ .expression = "a / b", .threshold = "c > 1" }));
	assert_true(metric_value_uses(&compiled->metric, 0));
	assert_true(metric_value_uses(&compiled->metric, 1));
	assert_false(metric_value_uses(&compiled->metric, 2));
}

static const struct parent_row {
	const char *name, *groups, *parent;
} parent_rows[] = {
	{ "a metric of the top level has an empty parent", "Default;TopdownL1", "" },
	{ "a lower metric's parent is in a group's name", "Memory;TopdownL2;tma_L2_group;tma_backend_group",
	  "tma_backend" },
	{ "a metric with no top-down level has no parent", "Memory;tma_backend_group", "none" },
};

static void finds_the_parent(void **state)
{
	const struct parent_row *row = *state;
	struct compiled_metric *compiled =
		compiled_in(scope_of((struct metric_definition){ .expression = "a", .groups = row->groups }));
	assert_string_equal(compiled->metric.style.parent ?: "none", row->parent);
}

#define COMPARISONS "\n  the only comparisons are < and >; in a name, write \\= for ="

static const struct error_row {
	const char *name, *text, *want;
} error_rows[] = {
	{ "a stray name gets no hint", "a b", "metric m, column 3: expected an operator at 'b'" },
	{ "!= gets a hint on comparisons", "a != b", "metric m, column 3: expected an operator at '!= b'" COMPARISONS },
	{ "an early end is named", "(a", "metric m, column 3: expected ')', but the expression ends" },
	{ "if is not a name", "1 + if", "metric m, column 5: expected a number, a name or '(' at 'if'" },
	{ "else is not a name", "1 + else", "metric m, column 5: expected a number, a name or '(' at 'else'" },
	{ "an unknown literal is named", "#zzzzzz", "metric m, column 1: unknown literal '#zzzzzz'" },
	{ "an unknown function is named", "zzzzzz(a)", "metric m, column 1: unknown function 'zzzzzz'" },
	{ "a metric that names itself is a cycle", "1 + m", "metric m, column 5: a cycle among metrics: m -> m" },
};

static void refuses_as_listed(void **state)
{
	const struct error_row *row = *state;
	assert_string_equal(error_in(scope_for(row->text)), row->want);
}

static void nesting_is_refused_where_it_passes_the_limit(void **state UNUSED)
{
	compiled_in(scope_for(repeated("-", 256, "a")));
	assert_string_equal(error_in(scope_for(repeated("-", 257, "a"))),
			    "metric m, column 258: nested past the limit of 256 levels");
}

static void naming_a_metric_is_a_level_of_nesting(void **state UNUSED)
{
	struct test_scope *within = scope_for(repeated("-", 255, "n")), *past = scope_for(repeated("-", 256, "n"));
	vec_add(test_pool(), &within->metrics, (struct metric_definition){ "n", "a" });
	vec_add(test_pool(), &past->metrics, (struct metric_definition){ "n", "a" });
	compiled_in(within);
	assert_string_equal(error_in(past),
			    "metric m, column 257: nested past the limit of 256 levels, with the metrics that name it");
}

static void an_expression_may_be_as_long_as_the_limit(void **state UNUSED)
{
	compiled_in(scope_for(pool_printf(test_pool(), "%*s", 1048576, "a")));
	assert_string_equal(error_in(scope_for(pool_printf(test_pool(), "%*s", 1048577, "a"))),
			    "metric m, column 1048577: longer than the limit of 1048576 bytes");
}

static void a_scope_takes_terms_up_to_the_limit(void **state UNUSED)
{
	struct test_scope *scope = scope_for("a");
	scope->head.n_terms = 499999;
	compiled_in(scope);
	assert_string_equal(
		error_in(scope),
		"metric m, the metrics pass the limit of 500000 terms, with those that they name written out");
}

static void a_formula_is_written_up_to_2000_operations(void **state UNUSED)
{
	const char *whole = repeated("a + ", 2000, "a");
	assert_string_equal(formula_of(compiled_in(scope_for(whole))), whole);
	assert_string_equal(formula_of(compiled_in(scope_for(repeated("a + ", 2001, "a")))),
			    text_concat(test_pool(), "...", repeated(" + a", 2000, "")));
}

int main(void)
{
	ADD_TABLE(compiles_as_listed, formula_rows);
	ADD_TEST(the_value_does_not_use_the_thresholds_events);
	ADD_TABLE(finds_the_parent, parent_rows);
	ADD_TABLE(refuses_as_listed, error_rows);
	ADD_TEST(nesting_is_refused_where_it_passes_the_limit);
	ADD_TEST(naming_a_metric_is_a_level_of_nesting);
	ADD_TEST(an_expression_may_be_as_long_as_the_limit);
	ADD_TEST(a_scope_takes_terms_up_to_the_limit);
	ADD_TEST(a_formula_is_written_up_to_2000_operations);
	return run_added_tests("compiled metrics");
}
