#include "engine/count/repeat.h"
#include "engine/count/scale.h"
#include "support/test.h"

static const struct scale_row {
	const char *name;
	struct reading before, after;
	enum count_state state;
	uint64_t value;
} scale_rows[] = {
	{ "a counter that always ran", { 100, 10, 10 }, { 150, 20, 20 }, COUNT_EXACT, 50 },
	{ "scales by this interval's share", { 100, 10, 10 }, { 150, 20, 15 }, COUNT_SCALED, 100 },
	{ "rounds down", { 0 }, { 10, 10, 3 }, COUNT_SCALED, 33 },
	{ "running may pass enabled by a moment", { 0 }, { 10, 10, 11 }, COUNT_EXACT, 10 },
	{ "an idle task is not a failure", { 7, 5, 5 }, { 7, 5, 5 }, COUNT_IDLE, 0 },
	{ "a value with no enabled time", { 0 }, { 1041, 0, 0 }, COUNT_IDLE, 0 },
	{ "enabled but never ran", { 7, 5, 5 }, { 7, 9, 5 }, COUNT_STARVED, 0 },
	{ "a product over 64 bits", { 0 }, { 1ULL << 40, 1ULL << 40, 1ULL << 39 }, COUNT_SCALED, 1ULL << 41 },
	{ "digits that a double would lose", { 0 }, { (1ULL << 53) + 1, 6, 2 }, COUNT_SCALED, 3 * (1ULL << 53) + 3 },
	{ "the largest estimate", { 0 }, { UINT64_MAX / 3, 3, 1 }, COUNT_SCALED, UINT64_MAX },
	{ "an estimate over 64 bits", { 0 }, { 1ULL << 63, 2, 1 }, COUNT_INVALID, 0 },
	{ "the value fell", { 9, 1, 1 }, { 8, 2, 2 }, COUNT_INVALID, 0 },
	{ "the enabled time fell", { 1, 9, 1 }, { 2, 8, 2 }, COUNT_INVALID, 0 },
	{ "the running time fell", { 1, 9, 9 }, { 2, 10, 8 }, COUNT_INVALID, 0 },
};

static void scales_as_listed(void **state)
{
	const struct scale_row *row = *state;
	struct count count = count_between(row->before, row->after);
	count = count_scale(count, count.running_ns, count.enabled_ns);
	assert_string_equal(count_state_name(count.state), count_state_name(row->state));
	assert_int_equal(count.value, row->value);
}

static const struct count exact = { COUNT_EXACT, 10, 4, 4 }, scaled = { COUNT_SCALED, 20, 4, 2 }, idle = { COUNT_IDLE },
			  starved = { COUNT_STARVED, 0, 4, 0 }, invalid = { COUNT_INVALID },
			  unsupported = { COUNT_UNSUPPORTED };

static const struct tally_row {
	const char *name;
	const struct count *counts[3];
	enum unknown_rule rule;
	enum count_state state;
	bool partial;
	uint64_t value, enabled_ns;
} tally_rows[] = {
	{ "one estimate makes the sum one", { &exact, &scaled }, UNKNOWN_SPOILS, COUNT_SCALED, false, 30, 8 },
	{ "idle spoils no socket", { &idle, &exact }, UNKNOWN_SPOILS, COUNT_EXACT, false, 10, 4 },
	{ "all idle", { &idle, &idle }, UNKNOWN_LEAVES_PARTIAL, COUNT_IDLE, false, 0, 0 },
	{ "starved spoils a socket", { &exact, &starved }, UNKNOWN_SPOILS, COUNT_STARVED, false, 0, 8 },
	{ "invalid spoils a socket", { &exact, &invalid, &starved }, UNKNOWN_SPOILS, COUNT_INVALID, false, 0, 8 },
	{ "starved adds its time to the whole",
	  { &exact, &starved },
	  UNKNOWN_LEAVES_PARTIAL,
	  COUNT_EXACT,
	  true,
	  10,
	  8 },
	{ "invalid adds nothing to the whole", { &exact, &invalid }, UNKNOWN_LEAVES_PARTIAL, COUNT_EXACT, true, 10, 4 },
	{ "nothing ran in the whole", { &idle, &starved }, UNKNOWN_LEAVES_PARTIAL, COUNT_STARVED, false, 0, 4 },
	{ "all unsupported", { &unsupported, &unsupported }, UNKNOWN_SPOILS, COUNT_UNSUPPORTED, false, 0, 0 },
	{ "partly unsupported", { &unsupported, &exact }, UNKNOWN_SPOILS, COUNT_INVALID, false, 0, 4 },
};

static void adds_up_as_listed(void **state)
{
	const struct tally_row *row = *state;
	struct tally tally = { 0 };
	array_each (count, row->counts)
		if (*count)
			tally_add(&tally, **count);
	tally_settle(&tally, row->rule);
	assert_string_equal(count_state_name(tally.total.state), count_state_name(row->state));
	assert_int_equal(tally.total.partial, row->partial);
	assert_int_equal((uint64_t)tally.total.value, row->value);
	assert_int_equal((uint64_t)tally.total.enabled_ns, row->enabled_ns);
}

static struct tally tally_of(struct count count)
{
	struct tally tally = { 0 };
	tally_add(&tally, count);
	tally_settle(&tally, UNKNOWN_SPOILS);
	return tally;
}

static void a_part_that_is_ahead_is_taken_out_later(void **state UNUSED)
{
	struct total debt = { 0 };
	struct tally first = tally_of((struct count){ COUNT_EXACT, 100, 1, 1 }), second = first;
	struct tally ahead = tally_of((struct count){ COUNT_EXACT, 103, 1, 1 }), behind = tally_of(exact);
	tally_subtract(&first, &ahead, &debt);
	tally_subtract(&second, &behind, &debt);
	assert_int_equal((uint64_t)first.total.value, 0);
	assert_int_equal((uint64_t)second.total.value, 200 - 103 - 10);
}

static const struct repeat_row {
	const char *name;
	struct count runs[3];
	uint64_t mean;
	bool partial;
	double spread;
} repeat_rows[] = {
	/* s is 1, so the error is 1 / sqrt(3) of a mean of 2. */
	{ "1, 2 and 3", { { COUNT_EXACT, 1 }, { COUNT_EXACT, 2 }, { COUNT_EXACT, 3 } }, 2, false, 28.8675 },
	{ "the mean rounds down", { { COUNT_EXACT, 1 }, { COUNT_EXACT, 2 }, { COUNT_EXACT, 2 } }, 1, false, 20 },
	{ "an idle run is a 0", { { COUNT_EXACT, 3 }, { COUNT_EXACT, 3 }, { COUNT_IDLE } }, 2, false, 50 },
	{ "an unknown run is left out",
	  { { COUNT_EXACT, 2 }, { COUNT_EXACT, 4 }, { COUNT_STARVED } },
	  3,
	  true,
	  33.3333 },
	{ "a sum past 64 bits",
	  { { COUNT_EXACT, UINT64_MAX }, { COUNT_EXACT, UINT64_MAX }, { COUNT_EXACT, UINT64_MAX } },
	  UINT64_MAX,
	  false,
	  0 },
	{ "no run is known", { { COUNT_INVALID }, { COUNT_INVALID }, { COUNT_INVALID } }, 0, false, 0 },
};

static void repeats_as_listed(void **state)
{
	const struct repeat_row *row = *state;
	struct repeat repeat = repeat_after_idle_runs(0);
	struct tally last = { 0 };
	repeat_add(&repeat, &last); /* a run in which the row was not there changes nothing */
	array_each (run, row->runs) {
		last = tally_of(*run);
		repeat_add(&repeat, &last);
	}
	repeat_put_mean(&repeat, &last);
	assert_int_equal((uint64_t)last.total.value, row->mean);
	assert_int_equal(last.total.partial, row->partial);
	assert_within(spread_percent(&repeat.spread), row->spread, 0.0001);
}

static void a_large_mean_does_not_swallow_the_spread(void **state UNUSED)
{
	struct spread spread = { 0 };
	for (int i = 1; i <= 3; i++)
		spread_add(&spread, 1e12 + i);
	assert_within(spread_error(&spread), 0.57735, 0.00001);
}

int main(void)
{
	ADD_TABLE(scales_as_listed, scale_rows);
	ADD_TABLE(adds_up_as_listed, tally_rows);
	ADD_TEST(a_part_that_is_ahead_is_taken_out_later);
	ADD_TABLE(repeats_as_listed, repeat_rows);
	ADD_TEST(a_large_mean_does_not_swallow_the_spread);
	return run_added_tests("count");
}
