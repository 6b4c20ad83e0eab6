#include "output/number.h"

#include <float.h>
#include <math.h>

static const uint64_t powers_of_ten[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000 };
static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
				  "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
				  "8081828384858687888990919293949596979899";

/* Appends `units` with a point before its last `decimals` digits. With decimals, it must fit in 64 bits. */
static void put_decimal(struct buffer *out, uint128 units, int decimals)
{
	char text[sizeof "340282366920938463463374607431768211455."], *end = text + sizeof text, *at = end;
	for (; units > UINT64_MAX; units /= 10)
		*--at = (char)('0' + units % 10);
	uint64_t rest = (uint64_t)units;
	for (int i = 0; i < decimals; i++, rest /= 10)
		*--at = (char)('0' + rest % 10);
	if (decimals)
		*--at = '.';
	do
		memcpy(at -= 2, &digit_pairs[rest % 100 * 2], 2);
	while (rest /= 100);
	at += *at == '0';
	buffer_add(out, at, (size_t)(end - at));
}

void number_put_integer(struct buffer *out, uint128 number)
{
	put_decimal(out, number, 0);
}

void number_put_seconds(struct buffer *out, uint64_t ns)
{
	put_decimal(out, ns, 9);
}

/* The size of `number` in steps of its last decimal, rounded exactly, ties to even. False if that passes 64 bits. */
static bool round_to_units(double number, int decimals, uint64_t *units)
{
	int exponent;
	double fraction = frexp(fabs(number), &exponent);
	int shift = DBL_MANT_DIG - exponent;
	if (!isfinite(number) || (size_t)decimals >= ARRAY_LENGTH(powers_of_ten) || shift <= 0 || shift >= 128)
		return false;
	uint128 product = (uint128)(int64_t)(fraction * 0x1p53) * powers_of_ten[decimals];
	uint128 rounded = product >> shift, rest = product << (128 - shift), half = (uint128)1 << 127;
	rounded += rest > half || (rest == half && (rounded & 1));
	*units = (uint64_t)rounded;
	return rounded <= UINT64_MAX;
}

void number_put_fixed(struct buffer *out, double number, int decimals)
{
	uint64_t units;
	if (!round_to_units(number, decimals, &units)) {
		buffer_printf(out, "%.*f", decimals, number);
		return;
	}
	if (signbit(number))
		buffer_put_char(out, '-');
	put_decimal(out, units, decimals);
}

int number_count_decimals(const struct series *series)
{
	return floor(series->scale) == series->scale ? 0 : 2;
}

double number_scaled_count(uint128 count, const struct series *series)
{
	return (double)count * series->scale;
}

static bool scale_exactly(uint128 count, double scale, uint128 *product)
{
	return scale > 1 && scale < 0x1p63 && floor(scale) == scale &&
	       !__builtin_mul_overflow(count, (uint128)(uint64_t)scale, product);
}

void number_put_count(struct buffer *out, uint128 count, double scale, int decimals)
{
	uint128 product = count;
	if (scale != 1 && !scale_exactly(count, scale, &product)) {
		number_put_fixed(out, (double)count * scale, decimals);
		return;
	}
	number_put_integer(out, product);
	if (decimals) {
		buffer_put_char(out, '.');
		buffer_fill(out, '0', (size_t)decimals);
	}
}

double number_percent_running(const struct total *total)
{
	if (total->running_ns == total->enabled_ns || !total->enabled_ns)
		return 100;
	return 100 * (double)total->running_ns / (double)total->enabled_ns;
}

double number_percent_overhead(const struct row *row)
{
	return row->total->value ? MIN(100, 100 * row->overhead / (double)row->total->value) : 0;
}
