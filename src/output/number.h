/* number.h: numbers as text, quickly and whatever the locale. Each number_write function returns the end of what it
 * wrote, and may scribble on the rest of its room. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

#include <float.h>

/* Enough for any number with so many decimals. */
static inline size_t number_room(int decimals)
{
	return sizeof "-0." + DBL_MAX_10_EXP + (size_t)decimals;
}

char *number_write_integer(char *at, uint128 number);
/* The digits of printf's "%.*f". */
char *number_write_fixed(char *at, double number, int decimals);
/* A count times its scale. Every digit is exact if the scale is a whole number. */
char *number_write_count(char *at, uint128 count, double scale, int decimals);
/* Seconds, with nine decimals. */
char *number_write_seconds(char *at, uint64_t ns);

static inline void number_put_integer(struct buffer *out, uint128 number)
{
	buffer_end_at(out, number_write_integer(buffer_reserve(out, number_room(0)), number));
}

static inline void number_put_fixed(struct buffer *out, double number, int decimals)
{
	buffer_end_at(out, number_write_fixed(buffer_reserve(out, number_room(decimals)), number, decimals));
}

static inline void number_put_count(struct buffer *out, uint128 count, double scale, int decimals)
{
	buffer_end_at(out, number_write_count(buffer_reserve(out, number_room(decimals)), count, scale, decimals));
}

static inline void number_put_seconds(struct buffer *out, uint64_t ns)
{
	buffer_end_at(out, number_write_seconds(buffer_reserve(out, number_room(0)), ns));
}

/* How many decimals text and CSV give a series: two if its scale is not a whole number, else none. */
int number_count_decimals(const struct series *series);
/* The share of the enabled time that was spent running, as a percentage. 0 of 0 is 100. */
double number_share_running(const struct total *total);
/* A count times its series' scale, for drawing and for sums that need not be exact. */
double number_scaled_count(uint128 count, const struct series *series);
