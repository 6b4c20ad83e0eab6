#include "base/pattern.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

struct size {
	size_t length, branchings;
};

struct scanner {
	const char *at;
	bool extended;
	size_t depth;
	bool refers_back;
};

static bool is_too_large(struct size size)
{
	return size.length > PATTERN_LENGTH_LIMIT || size.branchings > PATTERN_KNOT_LIMIT;
}

/* For those operators that need a backslash in a basic expression. */
static bool take_operator(struct scanner *scanner, char wanted)
{
	const char *at = scanner->at;
	if ((!scanner->extended && *at++ != '\\') || *at != wanted)
		return false;
	scanner->at = at + 1;
	return true;
}

/* Moves past a repetition, and returns how many copies of its operand it stands for. 0 if there is none. */
static size_t take_repetition(struct scanner *scanner)
{
	if (*scanner->at == '*') {
		scanner->at++;
		return 1;
	}
	if (take_operator(scanner, '?'))
		return 1;
	if (take_operator(scanner, '+'))
		return 2;
	if (!take_operator(scanner, '{'))
		return 0;
	size_t copies = 1, number = 0;
	for (; *scanner->at && !take_operator(scanner, '}'); scanner->at++) {
		if (*scanner->at == ',')
			number = 0;
		else if (isdigit((unsigned char)*scanner->at) && number <= PATTERN_LENGTH_LIMIT)
			number = 10 * number + (size_t)(*scanner->at - '0');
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

static struct size measure_sequence(struct scanner *scanner);

static struct size measure_atom(struct scanner *scanner)
{
	if (take_operator(scanner, '(')) {
		struct size inside = { 0, ++scanner->depth };
		if (!is_too_large(inside))
			inside = measure_sequence(scanner);
		scanner->depth--;
		return (struct size){ inside.length + 1, inside.branchings + 1 };
	}
	char first = *scanner->at++;
	if (first == '[')
		scanner->at = skip_set(scanner->at);
	if (first != '\\' || !*scanner->at)
		return (struct size){ 1, scanner->depth && (first == '^' || first == '$') };
	char escaped = *scanner->at++;
	scanner->refers_back |= escaped >= '1' && escaped <= '9';
	/* A word's boundary is a choice between two anchors. */
	return (struct size){ 1, strchr("bB<>`'", escaped) ? 2 : 0 };
}

/* Up to the end of the pattern, or of the group. */
static struct size measure_sequence(struct scanner *scanner)
{
	struct size sum = { 0 };
	while (*scanner->at && !is_too_large(sum) && !(scanner->depth && take_operator(scanner, ')'))) {
		struct size atom = measure_atom(scanner);
		for (size_t copies, stacked = 0; !is_too_large(atom) && (copies = take_repetition(scanner));
		     stacked = 1)
			atom = (struct size){ atom.length * copies, (atom.branchings + stacked) * copies };
		sum.length += atom.length;
		sum.branchings += atom.branchings;
	}
	return sum;
}

static bool is_within_limits(const char *pattern, int flags, size_t *length, struct error *err)
{
	struct scanner scanner = { pattern, flags & REG_EXTENDED };
	struct size size = measure_sequence(&scanner);
	*length = size.length;
	if (size.length > PATTERN_LENGTH_LIMIT || strlen(pattern) > PATTERN_LENGTH_LIMIT)
		return error_limit(err, "'%.300s' passes the limit of %d characters, with its repetitions written out",
				   pattern, PATTERN_LENGTH_LIMIT);
	if (size.branchings > PATTERN_KNOT_LIMIT)
		return error_limit(
			err, "'%.300s' passes the limit of %d groups and boundaries, with its repetitions written out",
			pattern, PATTERN_KNOT_LIMIT);
	return !scanner.refers_back ||
	       error_usage(err, "'%.300s' refers back to a group, which is not supported", pattern);
}

static void release(void *regex)
{
	regfree(regex);
}

const regex_t *pattern_compile(struct pool *pool, const char *pattern, int flags, struct error *err)
{
	size_t length;
	if (!is_within_limits(pattern, flags, &length, err))
		return NULL;
	regex_t *regex = pool_one(pool, regex_t);
	/* glibc's regcomp() can crash if memory runs out halfway. Its sets of states grow with the length squared. */
	pool_release(pool_resize(pool, NULL, length + 16, 32 * (length + 32)));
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

bool pattern_find(struct pool *pool, const regex_t *regex, const char *text, regmatch_t *span)
{
	errno = 0;
	bool found = regexec(regex, text, span != NULL, span, 0) == 0;
	if (errno == ENOMEM) /* which glibc reports as no match */
		pool_exhausted(pool);
	return found;
}
