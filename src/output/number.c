#include "output/number.h"

#include <math.h>

enum {
	U64_DIGITS = 19, /* every number of this many digits fits in 64 bits */
	FRACTION_BITS = 52,
	EXPONENT_BIAS = 1023 + FRACTION_BITS,
};

static const uint64_t powers_of_ten[U64_DIGITS + 1] = {
	1U,
	10U,
	100U,
	1000U,
	10000U,
	100000U,
	1000000U,
	10000000U,
	100000000U,
	1000000000U,
	10000000000U,
	100000000000U,
	1000000000000U,
	10000000000000U,
	100000000000000U,
	1000000000000000U,
	10000000000000000U,
	100000000000000000U,
	1000000000000000000U,
	10000000000000000000U,
};

static size_t count_digits(uint64_t number)
{
	/* 1233 / 4096 is just under log10(2), so the guess is right or one short. */
	size_t guess = (size_t)(64 - __builtin_clzll(number | 1)) * 1233 >> 12;
	return guess + ((number | 1) >= powers_of_ten[guess]);
}

/* Writes the last `count` digits of `number` so that they end at `end`. Returns the digits before them. */
static inline uint64_t write_digits(char *end, uint64_t number, size_t count)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	for (; count >= 2; count -= 2, number /= 100)
		memcpy(end -= 2, &pairs[number % 100 * 2], 2);
	if (!count)
		return number;
	end[-1] = (char)('0' + number % 10);
	return number / 10;
}

static inline void put_digits(struct buffer *out, uint64_t number, size_t count)
{
	write_digits(buffer_reserve(out, count) + count, number, count);
	out->length += count;
}

void number_put_integer(struct buffer *out, uint128 number)
{
	if (number <= UINT64_MAX) {
		put_digits(out, (uint64_t)number, count_digits((uint64_t)number));
		return;
	}
	number_put_integer(out, number / powers_of_ten[U64_DIGITS]);
	put_digits(out, (uint64_t)(number % powers_of_ten[U64_DIGITS]), U64_DIGITS);
}

/* `units` counts in steps of the last decimal. */
static void put_with_point(struct buffer *out, uint64_t units, size_t decimals)
{
	size_t digits = count_digits(units);
	size_t whole = digits > decimals ? digits - decimals : 1;
	size_t length = whole + (decimals ? 1 + decimals : 0);
	char *start = buffer_reserve(out, length);
	start[whole] = '.';
	write_digits(start + whole, write_digits(start + length, units, decimals), whole);
	out->length += length;
}

/* The size of `number` in steps of its last decimal, rounded exactly, ties to even. False if that passes 64 bits. */
static bool round_to_units(double number, int decimals, uint64_t *units)
{
	uint64_t bits;
	memcpy(&bits, &number, sizeof bits);
	int shift = EXPONENT_BIAS - (int)(bits >> FRACTION_BITS & 0x7ff);
	if (shift <= 0 || decimals > U64_DIGITS)
		return false;
	if (shift >= 128) {
		*units = 0;
		return true;
	}
	uint64_t hidden_bit = UINT64_C(1) << FRACTION_BITS;
	uint128 product = (uint128)((bits & (hidden_bit - 1)) | hidden_bit) * powers_of_ten[decimals];
	uint128 rounded = product >> shift;
	uint128 rest = product << (128 - shift);
	uint128 half = (uint128)1 << 127;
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
	put_with_point(out, units, (size_t)decimals);
}

void number_put_seconds(struct buffer *out, uint64_t ns)
{
	put_with_point(out, ns, 9);
}

int number_count_decimals(const struct series *series)
{
	return floor(series->scale) == series->scale ? 0 : 2;
}

/* The conversion from 128 bits is a library call. */
static double to_double(uint128 number)
{
	return number <= INT64_MAX ? (double)(int64_t)number : (double)number;
}

double number_scaled_count(uint128 count, const struct series *series)
{
	return to_double(count) * series->scale;
}

static bool scale_exactly(uint128 count, double scale, uint128 *product)
{
	*product = count;
	if (scale == 1)
		return true;
	return scale > 1 && scale < 0x1p63 && floor(scale) == scale &&
	       !__builtin_mul_overflow(count, (uint128)(uint64_t)scale, product);
}

void number_put_count(struct buffer *out, uint128 count, const struct series *series, int decimals)
{
	uint128 product;
	if (!scale_exactly(count, series->scale, &product)) {
		number_put_fixed(out, number_scaled_count(count, series), decimals);
		return;
	}
	number_put_integer(out, product);
	if (decimals) {
		buffer_put_char(out, '.');
		buffer_fill(out, '0', (size_t)decimals);
	}
}

double number_share_running(const struct total *total)
{
	if (total->running_ns == total->enabled_ns || !total->enabled_ns)
		return 100;
	return 100 * to_double(total->running_ns) / to_double(total->enabled_ns);
}
