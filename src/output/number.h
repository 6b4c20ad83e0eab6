/* number.h: numbers as text, whatever the locale. printf would cost more than all the rest of a row. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

void number_put_integer(struct buffer *out, uint128 number);
/* The digits of printf's "%.*f". */
void number_put_fixed(struct buffer *out, double number, int decimals);
/* A count times its scale. Every digit is exact if the scale is a whole number. */
void number_put_count(struct buffer *out, uint128 count, double scale, int decimals);
/* Seconds, with nine decimals. */
void number_put_seconds(struct buffer *out, uint64_t ns);

/* How many decimals text and CSV give a series: two if its scale is not a whole number, else none. */
int number_count_decimals(const struct series *series);
/* The running time as a percentage of the enabled time. 0 of 0 is 100. */
double number_percent_running(const struct total *total);
/* A count times its series' scale, for drawing and for sums that need not be exact. */
double number_scaled_count(uint128 count, const struct series *series);
/* The percentage of a region's count that its own calls would have made with nothing between them. */
double number_percent_overhead(const struct row *row);
