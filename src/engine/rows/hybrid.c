/* A task on a hybrid machine has one counter of an event for each kind of core. Each is enabled whenever the task runs,
 * but running only while the task is on that kind. The time spent on other kinds must not be scaled away. */
#include "engine/rows/add_up.h"

/* How far apart two reads of one task can be, if we are preempted between them. */
#define MOST_SKEW_NS (50 * NS_PER_MS)

/* The counters are read one after another while the task runs on, so each has a slightly different span. If their
 * running times cover the part that all spans share, none was multiplexed. */
static uint64_t allow_for_skew(const struct adder *adder, const struct related_set *hybrid, uint64_t covered_ns)
{
	uint64_t latest_start = 0, earliest_end = UINT64_MAX, longest = covered_ns;
	related_each(pos, adder->plan, hybrid)
	{
		if (gaps_of(adder, *pos)->out_of_step)
			return covered_ns;
		latest_start = MAX(latest_start, span_start(adder->span, *pos)->reading.enabled_ns);
		earliest_end = MIN(earliest_end, span_end(adder->span, *pos)->reading.enabled_ns);
		longest = MAX(longest, adder->plan->contributions[pos->pos].count.enabled_ns);
	}
	uint64_t common_ns = earliest_end > latest_start ? earliest_end - latest_start : 0;
	return covered_ns >= common_ns && longest - common_ns < MOST_SKEW_NS ? longest : covered_ns;
}

void add_hybrid(const struct adder *adder, const struct related_set *hybrid)
{
	const struct plan *plan = adder->plan;
	bool all_known = hybrid->all_kinds;
	uint64_t covered_ns = 0;
	related_each(pos, plan, hybrid)
	{
		const struct count *count = &plan->contributions[pos->pos].count;
		all_known &= count->state <= COUNT_STARVED;
		if (__builtin_add_overflow(covered_ns, count->running_ns, &covered_ns))
			covered_ns = UINT64_MAX;
	}
	covered_ns = allow_for_skew(adder, hybrid, covered_ns);
	const struct sum *has_enabled_time = NULL;
	related_each(pos, plan, hybrid)
	{
		struct count *count = &plan->contributions[pos->pos].count;
		struct sum *sum = sum_of(adder, *pos);
		if (!all_known) {
			gaps_of(adder, *pos)->left_unscaled |=
				count->state == COUNT_SCALED || count->state == COUNT_STARVED;
		} else if (count->state == COUNT_STARVED && covered_ns) {
			count->state = COUNT_IDLE;
			gaps_of(adder, *pos)->ran_elsewhere = true;
		} else {
			adder_scale(adder, *pos, covered_ns, count->enabled_ns);
		}
		/* Where the kinds are merged, the task's enabled time goes into the row once. */
		struct count added = *count;
		if (sum == has_enabled_time)
			added.enabled_ns = 0;
		else if (added.enabled_ns)
			has_enabled_time = sum;
		adder_add(adder, *pos, added);
		sum->tally.total.enabled_ns = MAX(sum->tally.total.enabled_ns, sum->tally.total.running_ns);
	}
}
