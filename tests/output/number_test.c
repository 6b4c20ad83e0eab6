#include "output/number.h"
#include "support/test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define TWO_TO(power) (UINT64_C(1) << (power))

static const struct count_row {
	const char *name;
	uint64_t high, low; /* the halves of the count */
	double scale;
	int decimals; /* -1 for the series' own */
	const char *want;
} count_rows[] = {
	{ "zero", 0, 0, 1, -1, "0" },
	{ "a count that a double cannot hold", 0, TWO_TO(53) + 1, 1, -1, "9007199254740993" },
	{ "the same with JSON's decimals", 0, TWO_TO(53) + 1, 1, 6, "9007199254740993.000000" },
	{ "a whole scale keeps every digit", 0, TWO_TO(53) + 1, 64, -1, "576460752303423552" },
	{ "a sum over 64 bits", 1, 0, 1, -1, "18446744073709551616" },
	{ "zeros inside a sum over 64 bits", 5, 7766279631452241927, 1, -1, "100000000000000000007" },
	{ "the largest sum", UINT64_MAX, UINT64_MAX, 1, -1, "340282366920938463463374607431768211455" },
	{ "a product over 128 bits", TWO_TO(63), 0, 4, -1, "680564733841876926926749214863536422912" },
	{ "a scale over 64 bits", 0, 1, 0x1p70, -1, "1180591620717411303424" },
	{ "a clock", 0, 1750000000, 1e-6, -1, "1750.00" },
	{ "cache lines as MiB", 0, 163840, 6.103515625e-5, -1, "10.00" },
	{ "a scale above 1 that is not whole", 0, 3, 2.5, -1, "7.50" },
	{ "a negative scale", 0, 3, -2, -1, "-6" },
};

static void writes_count(void **state)
{
	const struct count_row *row = *state;
	struct buffer out = { .pool = test_pool() };
	struct series series = { .scale = row->scale };
	number_put_count(&out, (uint128)row->high << 64 | row->low, row->scale,
			 row->decimals < 0 ? number_count_decimals(&series) : row->decimals);
	assert_string_equal(buffer_text(&out), row->want);
}

static const struct share_row {
	const char *name;
	double enabled_ns, running_ns, want;
} share_rows[] = {
	{ "0 of 0 is all", 0, 0, 100 },
	{ "never ran", 5, 0, 0 },
	{ "a quarter", 8, 2, 25 },
	{ "times over 64 bits", 0x1p70, 0x1p69, 50 },
	{ "running but never enabled", 0, 2, 100 },
};

static void works_out_share(void **state)
{
	const struct share_row *row = *state;
	struct total total = { .enabled_ns = (uint128)row->enabled_ns, .running_ns = (uint128)row->running_ns };
	assert_true(number_percent_running(&total) == row->want);
}

static uint64_t next_random(uint64_t *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	return *seed ^= *seed << 17;
}

static void assert_as_printf(struct buffer *out, double number, int decimals)
{
	char want[512];
	snprintf(want, sizeof want, "%.*f", decimals, number);
	buffer_clear(out);
	number_put_fixed(out, number, decimals);
	if (!text_equal(buffer_text(out), want))
		fail_with("%a with %d decimals is %s, not %s", number, decimals, want, out->data);
}

static void edges_are_as_printf(void **state UNUSED)
{
	static const double edges[] = { 0,     -0.0,   0.5,         1.5,     2.5,     0.005,    0.995,
					9.995, 0x1p52, 0x1p52 - .5, 0x1p63,  0x1p64,  0x1p-75,  0x1p-76,
					1e19,  -1e-9,  DBL_MIN / 4, DBL_MIN, DBL_MAX, INFINITY, NAN };
	struct buffer out = { .pool = test_pool() };
	array_each (edge, edges)
		for (int decimals = 0; decimals <= 21; decimals++)
			assert_as_printf(&out, *edge, decimals);
}

static void seeded_values_are_as_printf(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() };
	uint64_t seed = 1;
	for (int i = 0; i < 50000; i++) {
		double number = ldexp((double)(int64_t)next_random(&seed), (int)(next_random(&seed) % 120) - 110);
		assert_as_printf(&out, number, i % 12);
	}
}

/* An odd multiple of 2^-(d+1) lies exactly half way between two numbers of d decimals. */
static void ties_and_their_neighbours_are_as_printf(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() };
	uint64_t seed = 2;
	for (int i = 0; i < 20000; i++) {
		int decimals = i % 10;
		double tie = ldexp((double)(next_random(&seed) >> (24 + i % 39) | 1), -decimals - 1);
		assert_as_printf(&out, tie, decimals);
		assert_as_printf(&out, nextafter(tie, 0), decimals);
		assert_as_printf(&out, -nextafter(tie, INFINITY), decimals);
	}
}

static void integers_of_every_length_are_as_printf(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() };
	for (uint128 power = 1; power <= UINT64_MAX; power *= 10) {
		for (unsigned long long n = (uint64_t)power - 1; n <= power + 1; n++) {
			buffer_clear(&out);
			number_put_integer(&out, n);
			buffer_put_char(&out, ' ');
			number_put_seconds(&out, n);
			assert_string_equal(buffer_text(&out), pool_printf(test_pool(), "%llu %llu.%09llu", n,
									   n / NS_PER_SECOND, n % NS_PER_SECOND));
		}
	}
}

int main(void)
{
	ADD_TABLE(writes_count, count_rows);
	ADD_TABLE(works_out_share, share_rows);
	ADD_TEST(edges_are_as_printf);
	ADD_TEST(seeded_values_are_as_printf);
	ADD_TEST(ties_and_their_neighbours_are_as_printf);
	ADD_TEST(integers_of_every_length_are_as_printf);
	return run_added_tests("number");
}
