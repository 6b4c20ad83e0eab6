#include "base/pattern.h"

#include <ctype.h>
#include <string.h>

struct weight {
	size_t length, knots;
};

struct scale {
	const char *at;
	bool extended;
	size_t depth;
	bool refers_back;
};

static bool is_too_heavy(struct weight weight)
{
	return weight.length > PATTERN_LENGTH_LIMIT || weight.knots > PATTERN_KNOT_LIMIT;
}

/* For those operators that need a backslash in a basic expression. */
static bool take_operator(struct scale *scale, char wanted)
{
	const char *at = scale->at;
	if ((!scale->extended && *at++ != '\\') || *at != wanted)
		return false;
	scale->at = at + 1;
	return true;
}

/* Moves past a repetition, and returns how many copies of its operand it stands for. 0 if there is none. */
static size_t take_repetition(struct scale *scale)
{
	if (*scale->at == '*') {
		scale->at++;
		return 1;
	}
	if (take_operator(scale, '?'))
		return 1;
	if (take_operator(scale, '+'))
		return 2;
	if (!take_operator(scale, '{'))
		return 0;
	size_t copies = 1, number = 0;
	for (; *scale->at && !take_operator(scale, '}'); scale->at++) {
		if (*scale->at == ',')
			number = 0;
		else if (isdigit((unsigned char)*scale->at) && number <= PATTERN_LENGTH_LIMIT)
			number = 10 * number + (size_t)(*scale->at - '0');
		copies = number > copies ? number : copies;
	}
	return copies;
}

/* `at` follows the '[' of a set such as []a[:digit:]]. */
static const char *skip_set(const char *at)
{
	at += *at == '^';
	for (at += *at == ']'; *at && *at != ']'; at++) {
		const char *end =
			*at == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, (char[]){ at[1], ']', 0 }) : NULL;
		at = end ? end + 1 : at;
	}
	return at + (*at == ']');
}

static struct weight weigh_sequence(struct scale *scale);

static struct weight weigh_atom(struct scale *scale)
{
	if (take_operator(scale, '(')) {
		struct weight inside = { 0, ++scale->depth };
		if (!is_too_heavy(inside))
			inside = weigh_sequence(scale);
		scale->depth--;
		return (struct weight){ inside.length + 1, inside.knots + 1 };
	}
	char first = *scale->at++;
	if (first == '[')
		scale->at = skip_set(scale->at);
	if (first != '\\' || !*scale->at)
		return (struct weight){ 1, scale->depth && (first == '^' || first == '$') };
	char escaped = *scale->at++;
	scale->refers_back |= escaped >= '1' && escaped <= '9';
	/* A word's boundary is a choice between two anchors. */
	return (struct weight){ 1, strchr("bB<>`'", escaped) ? 2 : 0 };
}

/* Up to the end of the pattern, or of the group. */
static struct weight weigh_sequence(struct scale *scale)
{
	struct weight sum = { 0 };
	while (*scale->at && !is_too_heavy(sum) && !(scale->depth && take_operator(scale, ')'))) {
		struct weight atom = weigh_atom(scale);
		for (size_t copies, stacked = 0; !is_too_heavy(atom) && (copies = take_repetition(scale)); stacked = 1)
			atom = (struct weight){ atom.length * copies, (atom.knots + stacked) * copies };
		sum.length += atom.length;
		sum.knots += atom.knots;
	}
	return sum;
}

static bool is_tame(const char *pattern, int flags, struct error *err)
{
	struct scale scale = { pattern, flags & REG_EXTENDED };
	struct weight weight = weigh_sequence(&scale);
	if (weight.length > PATTERN_LENGTH_LIMIT || strlen(pattern) > PATTERN_LENGTH_LIMIT)
		return error_limit(err, "'%.300s' passes the limit of %d characters, with its repetitions written out",
				   pattern, PATTERN_LENGTH_LIMIT);
	if (weight.knots > PATTERN_KNOT_LIMIT)
		return error_limit(
			err, "'%.300s' passes the limit of %d groups and boundaries, with its repetitions written out",
			pattern, PATTERN_KNOT_LIMIT);
	return !scale.refers_back ||
	       error_usage(err, "'%.300s' refers back to a group, which is not supported", pattern);
}

static void release(void *regex)
{
	regfree(regex);
}

const regex_t *pattern_compile(struct pool *pool, const char *pattern, int flags, struct error *err)
{
	if (!is_tame(pattern, flags, err))
		return NULL;
	regex_t *regex = pool_one(pool, regex_t);
	int rc = regcomp(regex, pattern, flags);
	if (rc == REG_ESPACE)
		pool_exhausted(pool);
	if (rc != 0) {
		char reason[128];
		regerror(rc, regex, reason, sizeof reason);
		error_usage(err, "'%.300s' is not a regular expression: %s", pattern, reason);
		return NULL;
	}
	pool_defer(pool, release, regex);
	return regex;
}
