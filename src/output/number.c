#include "output/number.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>

enum {
	U64_DIGITS = 19, /* every number of this many digits fits in 64 bits */
	BLOCK_DIGITS = 8,
	BLOCK = 100000000,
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

/* The eight digits of a number below 10^8, as values of 0 to 9, the first in the lowest byte. Each step halves every
 * lane of the word at once; the multiplications and shifts divide by 100 and by 10. */
static inline uint64_t digits_of(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t high_pairs = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
	uint64_t pairs = high_pairs | (fours - high_pairs * 100) << 16;
	uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
	return tens | (pairs - tens * 10) << 8;
}

/* Writes the digits less the first `skipped`, and returns their end. It needs room for all eight. */
static inline char *write_block(char *at, uint64_t digits, size_t skipped)
{
	uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * skipped);
	memcpy(at, &text, sizeof text);
	return at + BLOCK_DIGITS - skipped;
}

/* How many zeros in front can be skipped, so that at least `least` digits are left, which is 1 to 8. */
static inline size_t zeros_before(uint64_t digits, size_t least)
{
	return (size_t)__builtin_ctzll(digits | UINT64_C(1) << 8 * (BLOCK_DIGITS - least)) / 8;
}

static HOT char *write_long(char *at, uint64_t number, size_t least);

/* With zeros in front up to `least` digits. */
static inline char *write_digits(char *at, uint64_t number, size_t least)
{
	if (number >= BLOCK || least > BLOCK_DIGITS)
		return write_long(at, number, least);
	uint64_t digits = digits_of((uint32_t)number);
	return write_block(at, digits, zeros_before(digits, least));
}

static HOT char *write_long(char *at, uint64_t number, size_t least)
{
	at = write_digits(at, number / BLOCK, least > BLOCK_DIGITS ? least - BLOCK_DIGITS : 1);
	return write_block(at, digits_of((uint32_t)(number % BLOCK)), 0);
}

static __attribute__((noinline)) char *write_wide_integer(char *at, uint128 number)
{
	at = number_write_integer(at, number / powers_of_ten[U64_DIGITS]);
	return write_digits(at, (uint64_t)(number % powers_of_ten[U64_DIGITS]), U64_DIGITS);
}

HOT char *number_write_integer(char *at, uint128 number)
{
	if (number > UINT64_MAX)
		return write_wide_integer(at, number);
	if (number >= 10)
		return write_digits(at, (uint64_t)number, 1);
	*at = (char)('0' + number);
	return at + 1;
}

/* `units` counts in steps of the last decimal. */
static inline char *write_with_point(char *at, uint64_t units, size_t decimals)
{
	if (decimals && decimals < BLOCK_DIGITS && units < BLOCK) {
		uint64_t digits = digits_of((uint32_t)units);
		at = write_block(at, digits, zeros_before(digits, decimals + 1)) - decimals;
		*at = '.';
		return write_block(at + 1, digits, BLOCK_DIGITS - decimals);
	}
	at = number_write_integer(at, units / powers_of_ten[decimals]);
	*at = '.';
	return decimals ? write_digits(at + 1, units % powers_of_ten[decimals], decimals) : at;
}

/* The size of `number` in steps of its last decimal, rounded exactly, ties to even. False if that passes 64 bits. */
static bool round_to_units(double number, int decimals, uint64_t *units)
{
	uint64_t bits;
	memcpy(&bits, &number, sizeof bits);
	int shift = EXPONENT_BIAS - (int)(bits >> FRACTION_BITS & 0x7ff);
	if (shift <= 0)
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

HOT char *number_write_fixed(char *at, double number, int decimals)
{
	uint64_t units = 0;
	if (decimals > U64_DIGITS || (number != 0 && !round_to_units(number, decimals, &units)))
		return at + snprintf(at, number_room(decimals), "%.*f", decimals, number);
	*at = '-';
	return write_with_point(at + (signbit(number) != 0), units, (size_t)decimals);
}

HOT char *number_write_seconds(char *at, uint64_t ns)
{
	return write_with_point(at, ns, 9);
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

HOT char *number_write_count(char *at, uint128 count, double scale, int decimals)
{
	uint128 product = count;
	if (scale != 1 && !scale_exactly(count, scale, &product))
		return number_write_fixed(at, (double)count * scale, decimals);
	at = number_write_integer(at, product);
	if (!decimals)
		return at;
	*at++ = '.';
	memset(at, '0', (size_t)decimals);
	return at + decimals;
}

double number_share_running(const struct total *total)
{
	if (total->running_ns == total->enabled_ns || !total->enabled_ns)
		return 100;
	return 100 * (double)total->running_ns / (double)total->enabled_ns;
}
