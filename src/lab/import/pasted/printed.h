/* printed.h: a number as a report prints it: exact, at its own precision, with the separators of any locale. */
#pragma once

#include "base/pool.h"

#define DIGITS "0123456789"

struct printed {
	const char *text; /* borrowed; NULL if the report does not give the number */
	uint128 digits;   /* the value times 10 to the `decimals` */
	int decimals;
	bool negative;
	char point;          /* the decimal point, '.' or ',', if the spelling proves it */
	char ambiguous_mark; /* the mark in 1,234: it was read as grouping, but may be a decimal point */
};

/* A number that perf never groups: a metric, a percentage, a time, anything in JSON. A mark is the decimal point. */
bool printed_read_plain(const char *text, struct printed *number);
/* A count of the text layout, or one that has been through a spreadsheet: 1,234.56 or 1.234,56 or 1'234 or 1 234 or
 * 12,34,567. */
bool printed_read_grouped(const char *text, struct printed *number);

uint128 power_of_ten(int exponent);
bool printed_is_whole(const struct printed *number);
long double printed_value(const struct printed *number);
/* Half of its last digit: how far rounding may have moved it. */
long double printed_rounding(const struct printed *number);
/* The value times 10 to the `decimals`, rounded. False if that is negative or needs over 64 bits. */
bool printed_in_units(const struct printed *number, int decimals, uint64_t *units);
/* In plain decimal, with a point and no grouping. */
const char *printed_text(struct pool *pool, const struct printed *number);
/* Whether `value` would be printed so. */
bool printed_matches(const struct printed *number, long double value);
