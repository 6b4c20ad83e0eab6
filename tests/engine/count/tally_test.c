/* The times of the row "(other)", and the edges of a mean and its spread. */
#include "engine/count/repeat.h"
#include "engine/count/scale.h"
#include "support/test.h"

static void assert_total(struct total total, uint64_t value, uint64_t enabled_ns, uint64_t running_ns)
{
	assert_int_equal((uint64_t)total.value, value);
	assert_int_equal((uint64_t)total.enabled_ns, enabled_ns);
	assert_int_equal((uint64_t)total.running_ns, running_ns);
}

static void merging_adds_each_number_to_its_like(void **state UNUSED)
{
	struct tally tally = { { 1, 20, 10 } };
	tally_merge(&tally, &(struct tally){ { 2, 400, 300 } });
	assert_total(tally.total, 3, 420, 310);
}

static void each_number_has_a_debt_of_its_own(void **state UNUSED)
{
	struct tally first = { { 10, 100, 50 } }, second = first;
	struct total debt = { 0 };
	tally_subtract(&first, &(struct tally){ { 11, 107, 53 } }, &debt);
	assert_total(first.total, 0, 0, 0);
	assert_total(debt, 1, 7, 3);
	tally_subtract(&second, &(struct tally){ { 4, 40, 20 } }, &debt);
	assert_total(second.total, 5, 53, 27);
	assert_total(debt, 0, 0, 0);
}

static void one_partial_run_makes_the_mean_partial(void **state UNUSED)
{
	struct repeat repeat = { 0 };
	struct tally run = { { .value = 4, .partial = true }, STATE_BIT(COUNT_EXACT) };
	repeat_add(&repeat, &run);
	run.total.partial = false;
	repeat_add(&repeat, &run);
	repeat_put_mean(&repeat, &run);
	assert_true(run.total.partial);
}

static const struct spread_row {
	const char *name;
	double samples[2];
	size_t n;
	double error, percent;
} spread_rows[] = {
	{ "one sample has no spread", { 5 }, 1, 0, 0 },
	{ "zeros have no spread", { 0, 0 }, 2, 0, 0 },
	{ "a mean below 1 has a spread", { 0, 1 }, 2, 0.5, 100 },
};

static void spreads_as_listed(void **state)
{
	const struct spread_row *row = *state;
	struct spread spread = { 0 };
	for (size_t i = 0; i < row->n; i++)
		spread_add(&spread, row->samples[i]);
	/* These are exact in binary. */
	assert_true(spread_error(&spread) == row->error);
	assert_true(spread_percent(&spread) == row->percent);
}

static void a_counter_that_always_ran_needs_no_scaling(void **state UNUSED)
{
	assert_int_equal(count_between((struct reading){ 1, 20, 10 }, (struct reading){ 2, 30, 20 }).state,
			 COUNT_EXACT);
}

int main(void)
{
	ADD_TEST(merging_adds_each_number_to_its_like);
	ADD_TEST(each_number_has_a_debt_of_its_own);
	ADD_TEST(one_partial_run_makes_the_mean_partial);
	ADD_TABLE(spreads_as_listed, spread_rows);
	ADD_TEST(a_counter_that_always_ran_needs_no_scaling);
	return run_added_tests("tally");
}
