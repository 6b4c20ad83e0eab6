#include "engine/metric/compile.h"

#include "base/text.h"
#include "engine/metric/formula.h"

#include <ctype.h>
#include <math.h>

#define NO_STEP SIZE_MAX

/* A metric whose expression is being bound, and the one that named it. */
struct frame {
	const struct metric_definition *definition;
	const struct frame *caller;
	size_t nesting; /* at which its expression begins */
	bool is_threshold;
};

/* Each bind_ function returns the step that holds its value, or NO_STEP with *err set. */
struct binder {
	struct metric_scope *scope;
	struct pool *pool; /* dies with the binder */
	VEC(struct step) steps;
	struct map bound; /* from a definition's address to its step */
	struct map input_indexes;
	string_vec input_names;
	bool uses_mean_latency;
	struct error *err;
};

/* Says where the fault in *err is. */
static size_t fail_in(const struct binder *binder, const struct frame *frame, const struct expr *expr)
{
	if (expr)
		error_prefix(binder->err, "column %zu: ", expr->column);
	error_prefix(binder->err, "%smetric %s, ", frame->is_threshold ? "threshold of " : "", frame->definition->name);
	if (frame->definition->source)
		error_prefix(binder->err, "%s: ", frame->definition->source);
	return NO_STEP;
}

static size_t add_step(struct binder *binder, struct step step)
{
	vec_add(binder->pool, &binder->steps, step);
	return binder->steps.n - 1;
}

static size_t add_number(struct binder *binder, double number)
{
	return add_step(binder, (struct step){ .kind = STEP_NUMBER, .number = number });
}

static bool is_constant(const struct binder *binder, size_t index, double *value)
{
	*value = binder->steps.at[index].number;
	return binder->steps.at[index].kind == STEP_NUMBER && isfinite(*value);
}

/* Whether this operand alone gives the result of an AND or an OR. A product with 0 is not folded, because tables
 * write `0 * slots` to have an event counted. */
static bool short_circuits(const struct binder *binder, enum operation operation, size_t operand)
{
	double value;
	return is_constant(binder, operand, &value) && operation == (value != 0 ? OPERATION_OR : OPERATION_AND);
}

static size_t add_operation(struct binder *binder, enum operation operation, size_t a, size_t b)
{
	double a_value, b_value, result;
	if (short_circuits(binder, operation, a) || short_circuits(binder, operation, b))
		return add_number(binder, operation == OPERATION_OR);
	if (is_constant(binder, a, &a_value) && is_constant(binder, b, &b_value) &&
	    operation_apply(operation, a_value, b_value, &result) == METRIC_HAS_VALUE)
		return add_number(binder, result);
	return add_step(binder, (struct step){ .kind = STEP_OPERATION, .operation = operation, .operands = { a, b } });
}

/* The modifier R asks for the event's latency. Its count must not be taken for that. */
static bool is_retirement_latency(const char *name)
{
	const char *modifiers = strrchr(name, '/') ?: strrchr(name, ':');
	return modifiers && strchr(modifiers, 'R') && strspn(modifiers + 1, "ukhR") == strlen(modifiers + 1);
}

static size_t add_event(struct binder *binder, const struct frame *frame, enum step_kind kind, const char *name)
{
	if (!is_retirement_latency(name))
		return add_step(binder, (struct step){ .kind = kind, .name = name });
	double mean = binder->scope->ops->retire_latency(binder->scope, frame->definition, name);
	binder->uses_mean_latency |= mean > 0;
	return mean > 0 ? add_number(binder, mean)
			: add_step(binder, (struct step){ .kind = STEP_UNKNOWN, .name = name });
}

static size_t bind_expr(struct binder *binder, const struct frame *frame, const struct expr *expr);

static size_t bind_text(struct binder *binder, const struct frame *frame, const char *text)
{
	struct metric_scope *scope = binder->scope;
	size_t index = map_find(&scope->parsed, (const void *)&text, sizeof text);
	if (index == MAP_ABSENT) {
		const struct expr *expr = expr_parse(scope->pool, text, binder->err);
		if (!expr)
			return fail_in(binder, frame, NULL);
		index = map_intern(&scope->parsed, (const void *)&text, sizeof text, scope->exprs.n);
		vec_add(scope->pool, &scope->exprs, expr);
	}
	return bind_expr(binder, frame, scope->exprs.at[index]);
}

static size_t bind_metric(struct binder *binder, const struct frame *frame)
{
	const void *key = (const void *)&frame->definition;
	size_t step = map_find(&binder->bound, key, sizeof frame->definition);
	if (step != MAP_ABSENT)
		return step;
	step = bind_text(binder, frame, frame->definition->expression);
	return step == NO_STEP ? step : map_intern(&binder->bound, key, sizeof frame->definition, step);
}

static const struct frame *frame_of(const struct frame *frame, const struct metric_definition *definition)
{
	while (frame && (frame->is_threshold || frame->definition != definition))
		frame = frame->caller;
	return frame;
}

static size_t fail_on_cycle(struct binder *binder, const struct frame *frame, const struct expr *expr,
			    const struct frame *start)
{
	const char *path = start->definition->name;
	for (const struct frame *link = frame; link != start->caller; link = link->caller)
		path = pool_printf(binder->pool, "%s -> %s", link->definition->name, path);
	error_set(binder->err, 0, "a cycle among metrics: %s", path);
	return fail_in(binder, frame, expr);
}

static size_t bind_name(struct binder *binder, const struct frame *frame, const struct expr *expr)
{
	struct metric_scope *scope = binder->scope;
	struct frame inner = { .caller = frame, .nesting = frame->nesting + expr->nesting + 1 };
	if (!scope->ops->find_metric(scope, frame->definition, expr->name, &inner.definition, binder->err))
		return fail_in(binder, frame, expr);

	const struct frame *start = frame_of(frame, inner.definition);
	/* A metric may have the same name as its event. */
	if (!inner.definition || (start && scope->ops->has_event(scope, frame->definition, expr->name)))
		return add_event(binder, frame, STEP_INPUT, expr->name);
	if (start)
		return fail_on_cycle(binder, frame, expr, start);
	if (inner.nesting > EXPR_NESTING_LIMIT) {
		error_limit(binder->err, "nested past the limit of %d levels, with the metrics that name it",
			    EXPR_NESTING_LIMIT);
		return fail_in(binder, frame, expr);
	}
	return bind_metric(binder, &inner);
}

static size_t bind_literal(struct binder *binder, const struct frame *frame, const struct expr *expr)
{
	double value;
	if (!binder->scope->ops->literal(binder->scope, frame->definition, expr->literal, &value, binder->err))
		return fail_in(binder, frame, expr);
	if (isnan(value))
		return add_step(binder, (struct step){ .kind = STEP_UNKNOWN, .name = expr->name });
	return add_number(binder, value);
}

static size_t bind_negation(struct binder *binder, const struct frame *frame, const struct expr *expr)
{
	size_t operand = bind_expr(binder, frame, expr->operands);
	double value;
	if (operand == NO_STEP)
		return NO_STEP;
	if (is_constant(binder, operand, &value))
		return add_number(binder, -value);
	return add_step(binder, (struct step){ .kind = STEP_NEGATION, .operands = { operand } });
}

static size_t bind_chain(struct binder *binder, const struct frame *frame, const struct expr *chain)
{
	size_t left = bind_expr(binder, frame, chain->operands);
	for (const struct expr *expr = chain->operands->next; expr && left != NO_STEP; expr = expr->next) {
		size_t right = bind_expr(binder, frame, expr);
		left = right == NO_STEP ? NO_STEP : add_operation(binder, expr->joined_by, left, right);
	}
	return left;
}

static size_t bind_choice(struct binder *binder, const struct frame *frame, const struct expr *choice)
{
	const struct expr *if_so = choice->operands->next, *if_not = if_so->next;
	struct step step = { .kind = STEP_CHOICE, .operands = { bind_expr(binder, frame, choice->operands) } };
	double condition;
	if (step.operands[0] == NO_STEP)
		return NO_STEP;
	if (is_constant(binder, step.operands[0], &condition))
		return bind_expr(binder, frame, condition != 0 ? if_so : if_not);
	step.operands[1] = bind_expr(binder, frame, if_so);
	step.operands[2] = step.operands[1] == NO_STEP ? NO_STEP : bind_expr(binder, frame, if_not);
	return step.operands[2] == NO_STEP ? NO_STEP : add_step(binder, step);
}

static size_t bind_expr(struct binder *binder, const struct frame *frame, const struct expr *expr)
{
	struct metric_scope *scope = binder->scope;
	if (++scope->n_terms > METRIC_TERM_LIMIT) {
		error_limit(binder->err,
			    "the metrics pass the limit of %d terms, with those that they name written out",
			    METRIC_TERM_LIMIT);
		return fail_in(binder, frame, NULL);
	}
	switch (expr->kind) {
	case EXPR_NUMBER:
		return add_number(binder, expr->number);
	case EXPR_LITERAL:
		return bind_literal(binder, frame, expr);
	case EXPR_NAME:
		return bind_name(binder, frame, expr);
	case EXPR_HAS_EVENT:
		return add_number(binder, scope->ops->has_event(scope, frame->definition, expr->name));
	case EXPR_SOURCE_COUNT:
		return add_event(binder, frame, STEP_SOURCE_COUNT, expr->name);
	case EXPR_AGGR_NR:
		return add_event(binder, frame, STEP_AGGR_NR, expr->name);
	case EXPR_IS_SUPPORTED:
		return add_event(binder, frame, STEP_IS_SUPPORTED, expr->name);
	case EXPR_CPUID_IS:
		return add_number(binder, scope->ops->cpuid_is(scope, frame->definition, expr->name));
	case EXPR_NEGATION:
		return bind_negation(binder, frame, expr);
	case EXPR_CHAIN:
		return bind_chain(binder, frame, expr);
	default:
		return bind_choice(binder, frame, expr);
	}
}

static size_t intern_input(struct binder *binder, const char *name)
{
	return map_index_text(&binder->input_indexes, metric_event_key(binder->pool, name), binder->scope->pool,
			      &binder->input_names, name);
}

/* Copies the steps that `last` depends on, and makes inputs of their events. */
static struct formula *extract(struct binder *binder, size_t last)
{
	bool *needed = pool_array(binder->pool, last + 1, bool);
	size_t n_needed = 0;
	needed[last] = true;
	for (size_t i = last + 1; i-- > 0;) {
		n_needed += needed[i];
		for (size_t j = 0; needed[i] && j < step_n_operands(&binder->steps.at[i]); j++)
			needed[binder->steps.at[i].operands[j]] = true;
	}

	struct formula *formula = pool_one(binder->scope->pool, struct formula);
	formula->steps = pool_array(binder->scope->pool, n_needed, struct step);
	formula->outcomes = pool_array(binder->scope->pool, n_needed, struct outcome);
	size_t *moved_to = pool_array(binder->pool, last + 1, size_t);
	for (size_t i = 0; i <= last; i++) {
		if (!needed[i])
			continue;
		struct step step = binder->steps.at[i];
		for (size_t j = 0; j < step_n_operands(&step); j++)
			step.operands[j] = moved_to[step.operands[j]];
		if (step_has_input(&step))
			step.input = intern_input(binder, step.name);
		moved_to[i] = formula->n_steps;
		formula->steps[formula->n_steps++] = step;
	}
	return formula;
}

static const char *first_unknown(const struct formula *formula)
{
	for (size_t i = 0; i < formula->n_steps; i++)
		if (formula->steps[i].kind == STEP_UNKNOWN)
			return formula->steps[i].name;
	return NULL;
}

/* The level of a group such as Intel's TopdownL2, Arm's Topdown_L1 or AMD's PipelineL2. Else 0. */
static int topdown_level(const char *group)
{
	const char *rest = text_after(group, "TopdownL") ?: text_after(group, "Topdown_L") ?: text_after(group, "PipelineL");
	int level;
	return rest && text_to_int(rest, &level) ? level : 0;
}

/* Below the top level, a metric is in a group PARENT_group. Intel also has one such as tma_L2_group for each level. */
static const char *topdown_parent(struct pool *pool, const char *groups)
{
	string_vec names = text_items(pool, groups ?: "", ';');
	const char *parent = NULL;
	int level = 0;
	vec_each (name, &names) {
		level = level ?: topdown_level(*name);
		if (text_ends_with(*name, "_group") && !text_after(*name, "tma_L"))
			parent = pool_strndup(pool, *name, strlen(*name) - strlen("_group"));
	}
	return level == 1 ? "" : level ? parent : NULL;
}

static struct metric_style style_of(struct pool *pool, const struct metric_definition *definition)
{
	const char *unit = definition->unit ?: "";
	int usual_decimals = *unit ? 1 : 2;
	return (struct metric_style){
		.kind = METRIC_EXPRESSION,
		.name = definition->name,
		.unit = unit,
		.decimals = definition->decimals ?: usual_decimals,
		.parent = topdown_parent(pool, definition->groups),
	};
}

static void add_threshold(struct binder *binder, const struct metric_definition *definition,
			  struct compiled_metric *compiled)
{
	struct frame frame = { .definition = definition, .is_threshold = true };
	size_t last = bind_text(binder, &frame, definition->threshold);
	if (last == NO_STEP)
		compiled->threshold_fault = pool_strdup(binder->scope->pool, binder->err->what);
	else
		compiled->metric.threshold = extract(binder, last);
}

static struct compiled_metric *compile(struct binder *binder, const struct metric_definition *definition)
{
	size_t last = bind_text(binder, &(struct frame){ .definition = definition }, definition->expression);
	if (last == NO_STEP)
		return NULL;

	struct compiled_metric *compiled = pool_one(binder->scope->pool, struct compiled_metric);
	struct metric *metric = &compiled->metric;
	metric->style = style_of(binder->scope->pool, definition);
	metric->scale = definition->scale != 0 ? definition->scale : 1;
	metric->formula = extract(binder, last);
	compiled->unknown = first_unknown(metric->formula);
	compiled->uses_mean_latency = binder->uses_mean_latency;
	if (!binder->input_names.n) /* a metric is shown on an event's row */
		intern_input(binder, "duration_time");
	compiled->n_value_inputs = binder->input_names.n;

	if (definition->threshold && *definition->threshold)
		add_threshold(binder, definition, compiled);
	metric->input_names = binder->input_names.at;
	metric->n_inputs = binder->input_names.n;
	return compiled;
}

struct compiled_metric *metric_compile(struct metric_scope *scope, const struct metric_definition *definition,
				       struct error *err)
{
	SCRATCH_POOL(pool, scope->pool);
	struct binder binder = {
		.scope = scope, .pool = pool, .bound = { .pool = pool }, .input_indexes = { .pool = pool }, .err = err
	};
	return compile(&binder, definition);
}

struct metric *metric_of_one_event(struct pool *pool, const char *name, const char *event, double scale)
{
	struct formula *formula =
		pool_make(pool, (struct formula){ pool_one(pool, struct step), pool_one(pool, struct outcome), 1 });
	formula->steps[0] = (struct step){ .kind = STEP_INPUT, .name = event };
	struct metric *metric = pool_one(pool, struct metric);
	*metric = (struct metric){
		.style = { .kind = METRIC_EXPRESSION, .name = name, .unit = "" },
		.input_names = &formula->steps[0].name,
		.n_inputs = 1,
		.formula = formula,
		.scale = scale,
	};
	return metric;
}

char *metric_event_key(struct pool *pool, const char *name)
{
	char *key = pool_strdup(pool, name);
	const char *modifiers = strrchr(key, '/') ?: strchrnul(key, ':');
	for (char *c = key; c < modifiers; c++)
		*c = (char)tolower((unsigned char)*c);
	return key;
}

void metric_drop_threshold(struct compiled_metric *compiled)
{
	compiled->metric.threshold = NULL;
	compiled->metric.n_inputs = compiled->n_value_inputs;
}

static void swap_with_first(const struct formula *formula, size_t input)
{
	for (size_t i = 0; formula && i < formula->n_steps; i++) {
		struct step *step = &formula->steps[i];
		if (step_has_input(step) && (step->input == 0 || step->input == input))
			step->input = input - step->input;
	}
}

void metric_swap_first_input(struct compiled_metric *compiled, size_t input)
{
	const char **names = (const char **)compiled->metric.input_names, *first = names[0];
	names[0] = names[input];
	names[input] = first;
	swap_with_first(compiled->metric.formula, input);
	swap_with_first(compiled->metric.threshold, input);
}
