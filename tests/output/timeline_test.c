/* The page's lines over time: what is written is read back, and merging keeps sums, peaks and marks. */
#include "output/page/timeline.h"
#include "support/test.h"

#include <math.h>

static void keep(void *samples, size_t step, struct sample sample)
{
	((struct sample *)samples)[step] = sample;
}

/* One for each step; all zeros where there is none. */
static struct sample *samples_of(struct timeline *timeline, struct line_id line)
{
	struct sample *samples = pool_array(test_pool(), timeline->steps.n, struct sample);
	timeline_read(timeline_end_line(timeline, line), timeline->dropped_bits, keep, samples);
	return samples;
}

static void next_second(struct timeline *timeline)
{
	timeline_begin_interval(timeline, (timeline->n_intervals + 1) * NS_PER_SECOND, NS_PER_SECOND);
}

#define assert_near(got, wanted, share) assert_true(fabs((got) - (wanted)) <= (share)*fabs((double)(wanted)))

static void values_are_read_back(void **state UNUSED)
{
	static const double values[] = { 0, 1, 1, 1, -2.5, 3e9, 1e-9, 0, 1e20, -1e20 };
	struct timeline timeline = { .pool = test_pool() };
	struct line_id line = timeline_add_line(&timeline, false);
	array_each (value, values) {
		next_second(&timeline);
		timeline_add(&timeline, line, *value, MARK_VALUE);
	}
	next_second(&timeline);
	timeline_add(&timeline, line, 1e300, MARK_VALUE);
	struct sample *samples = samples_of(&timeline, line);
	for (size_t i = 0; i < ARRAY_LENGTH(values); i++)
		assert_near(samples[i].value, values[i], 1e-7);
	assert_true(isfinite(samples[ARRAY_LENGTH(values)].value));
}

static void the_text_is_as_the_header_says(void **state UNUSED)
{
	struct timeline timeline = { .pool = test_pool() };
	struct line_id line = timeline_add_line(&timeline, false);
	for (int second = 0; second < 6; second++) {
		next_second(&timeline);
		if (second >= 2)
			timeline_add(&timeline, line, 0, second < 5 ? MARK_VALUE : MARK_STARVED);
	}
	assert_string_equal(timeline_end_line(&timeline, line), ".CA*C!QA");
}

static void a_long_run_is_merged(void **state UNUSED)
{
	enum { SPIKE_AT = 7777, STEP = SPIKE_AT / 4 };
	struct timeline timeline = { .pool = test_pool() };
	struct line_id cpu = timeline_add_line(&timeline, false), thread = timeline_add_line(&timeline, true);
	struct line_id ratio = timeline_add_line(&timeline, false);
	for (int second = 0; second <= 2 * MOST_STEPS; second++) {
		assert_int_equal(timeline.halvings, second > MOST_STEPS);
		next_second(&timeline);
		timeline_add(&timeline, cpu, second == SPIKE_AT ? 410 : 10, second == 5 ? MARK_STARVED : MARK_VALUE);
		if (second == SPIKE_AT) {
			timeline_add(&timeline, thread, 400, MARK_VALUE);
			timeline_add(&timeline, ratio, 3, MARK_VALUE);
		}
	}
	assert_int_equal(timeline.steps.n, MOST_STEPS / 2 + 1);
	assert_int_equal(timeline.steps.at[STEP].end_ns, (STEP + 1) * 4 * NS_PER_SECOND);
	struct sample *of_cpu = samples_of(&timeline, cpu), of_thread = samples_of(&timeline, thread)[STEP];
	assert_true(of_cpu[STEP].value == 110 && of_cpu[STEP].low == 10 && of_cpu[STEP].high == 410);
	assert_true(of_cpu[1].value == 10 && of_cpu[1].marks == (MARK_VALUE | MARK_STARVED));
	assert_true(of_cpu[MOST_STEPS / 2].value == 10);
	assert_true(of_thread.value == 100 && of_thread.low == 0 && of_thread.high == 400);
	assert_true(samples_of(&timeline, ratio)[STEP].value == 3);
}

static void many_bytes_cost_digits_and_then_steps(void **state UNUSED)
{
	struct timeline timeline = { .pool = test_pool() };
	struct line_id line = timeline_add_line(&timeline, false);
	for (int second = 0; second < 65; second++) {
		/* As if other lines had written that much. Rewriting counts the bytes again. */
		timeline.bytes += second == 10 ? MOST_PRECISE_BYTES : second == 63 ? MOST_BYTES : 0;
		next_second(&timeline);
		timeline_add(&timeline, line, 1234567 + second % 2 * 1e6, MARK_VALUE);
		assert_int_equal(timeline.dropped_bits > 0, second >= 10);
		assert_int_equal(timeline.halvings, second >= 63);
	}
	struct sample *samples = samples_of(&timeline, line);
	for (int step = 0; step < 32; step++)
		assert_near(samples[step].value, 1734567, 2e-3);
	assert_near(samples[32].value, 1234567, 1e-3);
}

static void time_does_not_go_back(void **state UNUSED)
{
	struct timeline timeline = { .pool = test_pool() };
	timeline_begin_interval(&timeline, 50, 20);
	timeline_begin_interval(&timeline, 10, 10);
	assert_int_equal(timeline.start_ns, 30);
	assert_int_equal(timeline.steps.at[1].end_ns, 60);
}

int main(void)
{
	ADD_TEST(values_are_read_back);
	ADD_TEST(the_text_is_as_the_header_says);
	ADD_TEST(a_long_run_is_merged);
	ADD_TEST(many_bytes_cost_digits_and_then_steps);
	ADD_TEST(time_does_not_go_back);
	return run_added_tests("timeline");
}
