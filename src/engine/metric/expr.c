#include "engine/metric/expr.h"

#include "base/suggest.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const char *const literal_names[N_LITERALS] = {
	[LITERAL_SMT_ON] = "#SMT_on",
	[LITERAL_CORE_WIDE] = "#core_wide",
	[LITERAL_NUM_CPUS] = "#num_cpus",
	[LITERAL_NUM_CPUS_ONLINE] = "#num_cpus_online",
	[LITERAL_NUM_CORES] = "#num_cores",
	[LITERAL_NUM_DIES] = "#num_dies",
	[LITERAL_NUM_PACKAGES] = "#num_packages",
	[LITERAL_HAS_PMEM] = "#has_pmem",
	[LITERAL_SLOTS] = "#slots",
	[LITERAL_SYSTEM_TSC_FREQ] = "#SYSTEM_TSC_FREQ",
	[LITERAL_TARGET_CPU] = "#target_cpu",
};

/* The functions that take a name, not a value. */
static const struct query {
	const char *spelling;
	enum expr_kind kind;
} queries[] = {
	{ "has_event", EXPR_HAS_EVENT },       { "source_count", EXPR_SOURCE_COUNT }, { "aggr_nr", EXPR_AGGR_NR },
	{ "is_supported", EXPR_IS_SUPPORTED }, { "strcmp_cpuid_str", EXPR_CPUID_IS },
};

struct parser {
	struct pool *pool;
	const char *text;
	const char *at; /* the next token: never white space */
	size_t nesting;
	struct error *err;
};

static bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:?", c));
}

/* Where the name at `at` ends. Between a pair of '@', the signs of -e's terms need no backslash. */
static const char *name_end(const char *at)
{
	for (;;) {
		if (at[0] == '\\' && at[1]) {
			at += 2;
		} else if (*at == '@') {
			const char *close = at + 1;
			while (is_name_char(*close) || (*close && strchr("\\-,=", *close)))
				close++;
			at = *close == '@' ? close + 1 : at + 1;
		} else if (is_name_char(*at)) {
			at++;
		} else {
			return at;
		}
	}
}

static void advance(struct parser *parser, const char *to)
{
	while (isspace((unsigned char)*to))
		to++;
	parser->at = to;
}

static bool take_sign(struct parser *parser, char sign)
{
	if (*parser->at != sign)
		return false;
	advance(parser, parser->at + 1);
	return true;
}

static bool at_word(const struct parser *parser, const char *word)
{
	size_t length = strlen(word);
	return strncasecmp(parser->at, word, length) == 0 && name_end(parser->at) == parser->at + length;
}

static bool take_word(struct parser *parser, const char *word)
{
	if (!at_word(parser, word))
		return false;
	advance(parser, parser->at + strlen(word));
	return true;
}

static const char *take_name(struct parser *parser, const char *end)
{
	char *name = pool_alloc(parser->pool, (size_t)(end - parser->at) + 1, 1), *to = name;
	for (const char *from = parser->at; from < end; from++) {
		if (*from == '\\')
			*to++ = *++from;
		else if (*from == '@')
			*to++ = '/';
		else
			*to++ = *from;
	}
	advance(parser, end);
	return name;
}

static struct expr *new_expr(const struct parser *parser, enum expr_kind kind)
{
	struct expr *expr = pool_one(parser->pool, struct expr);
	expr->kind = kind;
	expr->column = (size_t)(parser->at - parser->text) + 1;
	expr->nesting = parser->nesting;
	return expr;
}

static struct expr *expected(const struct parser *parser, const char *what)
{
	size_t column = (size_t)(parser->at - parser->text) + 1;
	if (*parser->at)
		error_set(parser->err, 0, "column %zu: expected %s at '%.24s'", column, what, parser->at);
	else
		error_set(parser->err, 0, "column %zu: expected %s, but the expression ends", column, what);
	if (*parser->at == '=' || *parser->at == '!')
		error_hint(parser->err, "the only comparisons are < and >; in a name, write \\= for =");
	return NULL;
}

static struct expr *parse_at(struct parser *parser, enum precedence precedence);

/* Every way to recurse without end leads through here. */
static struct expr *parse_nested(struct parser *parser, enum precedence precedence)
{
	if (parser->nesting == EXPR_NESTING_LIMIT) {
		error_limit(parser->err, "column %td: nested past the limit of %d levels",
			    parser->at - parser->text + 1, EXPR_NESTING_LIMIT);
		return NULL;
	}
	parser->nesting++;
	struct expr *expr = parse_at(parser, precedence);
	parser->nesting--;
	return expr;
}

static struct expr *parse_up_to(struct parser *parser, char sign)
{
	struct expr *expr = parse_nested(parser, PRECEDENCE_CHOICE);
	if (expr && !take_sign(parser, sign))
		return expected(parser, sign == ',' ? "','" : "')'");
	return expr;
}

static struct expr *parse_literal(struct parser *parser)
{
	struct expr *expr = new_expr(parser, EXPR_LITERAL);
	struct suggestion suggestion = { .typed = take_name(parser, name_end(parser->at + 1)) };
	for (expr->literal = 0; expr->literal < N_LITERALS; expr->literal++) {
		expr->name = literal_names[expr->literal];
		if (strcasecmp(suggestion.typed, expr->name) == 0)
			return expr;
		suggestion_offer(&suggestion, expr->name);
	}
	error_set(parser->err, 0, "column %zu: unknown literal '%s'", expr->column, suggestion.typed);
	suggestion_hint(&suggestion, "", parser->err);
	return NULL;
}

static struct expr *parse_query(struct parser *parser, struct expr *call, enum expr_kind kind)
{
	/* No sum can stand here, so a dash is part of the name. */
	const char *end = name_end(parser->at);
	while (*end == '-')
		end = name_end(end + 1);
	if (end == parser->at)
		return expected(parser, "a name");
	call->kind = kind;
	call->name = take_name(parser, end);
	return take_sign(parser, ')') ? call : expected(parser, "')'");
}

static struct expr *parse_arguments(struct parser *parser, struct expr *call, enum operation operation)
{
	struct expr *first = parse_up_to(parser, ',');
	if (!first || !(first->next = parse_up_to(parser, ')')))
		return NULL;
	first->next->joined_by = operation;
	call->kind = EXPR_CHAIN;
	call->operands = first;
	return call;
}

/* `call` holds the function's name, and the opening bracket has been taken. */
static struct expr *parse_call(struct parser *parser, struct expr *call)
{
	struct suggestion suggestion = { .typed = call->name };
	array_each (query, queries) {
		if (strcasecmp(call->name, query->spelling) == 0)
			return parse_query(parser, call, query->kind);
		suggestion_offer(&suggestion, query->spelling);
	}
	for (enum operation operation = OPERATION_MIN; operation < N_OPERATIONS; operation++) {
		if (strcasecmp(call->name, operation_syntax[operation].spelling) == 0)
			return parse_arguments(parser, call, operation);
		suggestion_offer(&suggestion, operation_syntax[operation].spelling);
	}
	error_set(parser->err, 0, "column %zu: unknown function '%s'", call->column, call->name);
	suggestion_hint(&suggestion, "", parser->err);
	return NULL;
}

static bool take_number(struct parser *parser, double *number)
{
	if (take_word(parser, "NaN")) {
		*number = NAN;
		return true;
	}
	if (!isdigit((unsigned char)*parser->at) && *parser->at != '.')
		return false;
	char *end;
	*number = strtod(parser->at, &end);
	if (end < name_end(parser->at)) /* a name may begin with a digit */
		return false;
	advance(parser, end);
	return true;
}

static struct expr *parse_term(struct parser *parser)
{
	if (take_sign(parser, '('))
		return parse_up_to(parser, ')');
	if (*parser->at == '#')
		return parse_literal(parser);

	struct expr *expr = new_expr(parser, EXPR_NUMBER);
	if (take_sign(parser, '-')) {
		expr->kind = EXPR_NEGATION;
		expr->operands = parse_nested(parser, PRECEDENCE_TERM);
		return expr->operands ? expr : NULL;
	}
	if (take_number(parser, &expr->number))
		return expr;

	const char *end = name_end(parser->at);
	if (end == parser->at || at_word(parser, "if") || at_word(parser, "else"))
		return expected(parser, "a number, a name or '('");
	expr->kind = EXPR_NAME;
	expr->name = take_name(parser, end);
	return take_sign(parser, '(') ? parse_call(parser, expr) : expr;
}

static bool take_operation(struct parser *parser, enum precedence precedence, enum operation *operation)
{
	for (*operation = 0; *operation < N_OPERATIONS; (*operation)++) {
		const struct operation_syntax *syntax = &operation_syntax[*operation];
		if (syntax->precedence == precedence && take_sign(parser, syntax->spelling[0]))
			return true;
	}
	return false;
}

static struct expr *parse_chain(struct parser *parser, enum precedence precedence)
{
	struct expr *first = parse_at(parser, precedence + 1), *last = first;
	enum operation operation;
	while (last && take_operation(parser, precedence, &operation)) {
		last = last->next = parse_at(parser, precedence + 1);
		if (last)
			last->joined_by = operation;
	}
	if (!last || last == first)
		return last;
	struct expr *chain = new_expr(parser, EXPR_CHAIN);
	chain->operands = first;
	return chain;
}

static struct expr *parse_choice(struct parser *parser)
{
	struct expr *if_so = parse_at(parser, PRECEDENCE_OR);
	if (!if_so || !take_word(parser, "if"))
		return if_so;
	struct expr *choice = new_expr(parser, EXPR_CHOICE);
	choice->operands = parse_at(parser, PRECEDENCE_OR);
	if (!choice->operands)
		return NULL;
	if (!take_word(parser, "else"))
		return expected(parser, "'else'");
	choice->operands->next = if_so;
	if_so->next = parse_nested(parser, PRECEDENCE_CHOICE);
	return if_so->next ? choice : NULL;
}

static struct expr *parse_at(struct parser *parser, enum precedence precedence)
{
	if (precedence == PRECEDENCE_CHOICE)
		return parse_choice(parser);
	return precedence == PRECEDENCE_TERM ? parse_term(parser) : parse_chain(parser, precedence);
}

const struct expr *expr_parse(struct pool *pool, const char *text, struct error *err)
{
	struct parser parser = { .pool = pool, .text = text, .err = err };
	if (strlen(text) > EXPR_LENGTH_LIMIT) {
		error_limit(err, "column %d: longer than the limit of %d bytes", EXPR_LENGTH_LIMIT + 1,
			    EXPR_LENGTH_LIMIT);
		return NULL;
	}
	advance(&parser, text);
	struct expr *expr = parse_at(&parser, PRECEDENCE_CHOICE);
	return expr && *parser.at ? expected(&parser, "an operator") : expr;
}
