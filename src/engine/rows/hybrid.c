/* A task on a hybrid machine has one counter of an event for each kind of core. Each is enabled whenever the task runs,
 * but running only while the task is on that kind. The time spent on other kinds must not be scaled away. */
#include "engine/rows/add_up.h"

/* How far apart two reads of one task can be, if we are preempted between them. */
#define MOST_SKEW_NS (50 * NS_PER_MS)

/* The counters are read one after another while the task runs on, so each has a slightly different span. If their
 * running times cover the part that all spans share, none was multiplexed, and this returns the longest span. Otherwise
 * it returns `covered_ns`. */
static uint64_t allow_for_skew(const struct adder *adder, const struct related_set *hybrid, uint64_t covered_ns)
{
	uint64_t latest_start = 0, earliest_end = UINT64_MAX, longest = covered_ns;
	related_each (pos, adder->plan, hybrid) {
		if (gaps_of(adder, *pos)->out_of_step)
			return covered_ns;
		latest_start = MAX(latest_start, span_start(adder->span, *pos)->reading.enabled_ns);
		earliest_end = MIN(earliest_end, span_end(adder->span, *pos)->reading.enabled_ns);
		longest = MAX(longest, adder->plan->contributions[pos->pos].count.enabled_ns);
	}
	uint64_t common_ns = earliest_end > latest_start ? earliest_end - latest_start : 0;
	return covered_ns >= common_ns && longest - common_ns < MOST_SKEW_NS ? longest : covered_ns;
}

/* The running time of all kinds together; 0 if some kind has no counter or no reading. */
static uint64_t running_on_any_kind(const struct adder *adder, const struct related_set *hybrid)
{
	uint64_t covered_ns = 0;
	related_each (pos, adder->plan, hybrid) {
		const struct count *count = &adder->plan->contributions[pos->pos].count;
		if (!hybrid->all_kinds || count->state > COUNT_STARVED)
			return 0;
		if (__builtin_add_overflow(covered_ns, count->running_ns, &covered_ns))
			covered_ns = UINT64_MAX;
	}
	return allow_for_skew(adder, hybrid, covered_ns);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* The task's time on the counter's kind of core, if it was measured over about the same span as the counter. */
static bool measured_time_on_kind(const struct adder *adder, struct counter_pos pos, uint64_t *on_kind_ns)
{
	const struct counter_state *start = span_start(adder->span, pos), *end = span_end(adder->span, pos);
	const struct count *count = &adder->plan->contributions[pos.pos].count;
	struct kind_time from = start->kind_time, to = end->kind_time;
	if (to.enabled_ns <= from.enabled_ns || (start->reading.enabled_ns && !from.enabled_ns))
		return false;
	uint64_t timed_ns = to.enabled_ns - from.enabled_ns;
	if (distance(timed_ns, count->enabled_ns) > count->enabled_ns / 10 + NS_PER_MS)
		return false;
	uint64_t there_ns = MIN(to.on_kind_ns - MIN(from.on_kind_ns, to.on_kind_ns), timed_ns);
	*on_kind_ns = (uint64_t)((uint128)there_ns * count->enabled_ns / timed_ns);
	/* The task ran on between the two reads. A shortfall that this explains is not multiplexing. */
	uint64_t skew_ns =
		distance(from.enabled_ns, start->reading.enabled_ns) + distance(to.enabled_ns, end->reading.enabled_ns);
	if (*on_kind_ns <= count->running_ns + MIN(skew_ns, count->enabled_ns / 100))
		*on_kind_ns = count->running_ns;
	return true;
}

/* Scales one count to the task's time on its kind of core, and returns that time or the best guess at it. */
static struct task_kind scale_to_kind(const struct adder *adder, struct counter_pos pos, uint64_t covered_ns)
{
	struct contribution *part = &adder->plan->contributions[pos.pos];
	struct count *count = &part->count;
	struct task_kind time = { count->running_ns };
	if (count->state != COUNT_SCALED && count->state != COUNT_STARVED)
		return (struct task_kind){ count->running_ns, count->state == COUNT_EXACT };
	time.is_known = covered_ns >= count->enabled_ns || measured_time_on_kind(adder, pos, &time.ns);
	if (count->state == COUNT_STARVED && (time.is_known ? !time.ns : covered_ns > 0)) {
		count->state = COUNT_IDLE;
		gaps_of(adder, pos)->ran_elsewhere = true;
	} else if (time.is_known) {
		adder_scale(adder, pos, count->running_ns, time.ns);
	} else if (covered_ns) {
		/* Assume that every kind was multiplexed alike. */
		time.ns = (uint64_t)((uint128)count->running_ns * count->enabled_ns / covered_ns);
		adder_scale(adder, pos, covered_ns, count->enabled_ns);
	} else if (count->state == COUNT_STARVED || !adder->plan->aggregation.no_scale) {
		gaps_of(adder, pos)->left_unscaled = true;
		sum_of(adder, pos)->tally.total.partial |= count->state == COUNT_SCALED;
	}
	return time;
}

static void add_hybrid(const struct adder *adder, const struct related_set *hybrid)
{
	const struct plan *plan = adder->plan;
	uint64_t covered_ns = running_on_any_kind(adder, hybrid);
	const struct sum *has_enabled_time = NULL;
	related_each (pos, plan, hybrid) {
		struct contribution *part = &plan->contributions[pos->pos];
		struct sum *sum = sum_of(adder, *pos);
		struct task_kind time = scale_to_kind(adder, *pos, covered_ns),
				 *best = &plan->task_kinds.at[part->task_kind];
		part->time_on_kind = time;
		if (time.is_known == best->is_known ? time.ns > best->ns : time.is_known)
			*best = time;
		/* Where the kinds are merged, the task's enabled time goes into the row once. */
		struct count added = part->count;
		if (has_enabled_time && sum == has_enabled_time)
			added.enabled_ns = 0;
		else if (added.enabled_ns)
			has_enabled_time = sum;
		adder_add(adder, *pos, added);
		sum->tally.total.enabled_ns = MAX(sum->tally.total.enabled_ns, sum->tally.total.running_ns);
		sum->kinds.enabled_ns += (double)added.enabled_ns;
	}
}

static void scale_alike(const struct adder *adder, struct counter_pos pos)
{
	const struct contribution *part = &adder->plan->contributions[pos.pos];
	if (!count_has_value(part->count.state))
		return;
	struct kind_tally add = { (double)part->count.value, (double)part->count.value, (double)part->time_on_kind.ns };
	if (!part->time_on_kind.is_known) {
		uint64_t value =
			span_end(adder->span, pos)->reading.value - span_start(adder->span, pos)->reading.value;
		add.on_kind_ns = (double)adder->plan->task_kinds.at[part->task_kind].ns;
		if (!adder->plan->aggregation.no_scale)
			add.scaled_alike = (double)value * add.on_kind_ns / (double)part->count.running_ns;
	}
	kind_tally_add(&sum_of(adder, pos)->kinds, add, 1);
}

void add_hybrids(const struct adder *adder)
{
	const struct plan *plan = adder->plan;
	vec_each (time, &plan->task_kinds)
		*time = (struct task_kind){ 0 };
	vec_each (related, &plan->related_sets)
		if (related->relation == SAME_TASK)
			add_hybrid(adder, related);
	vec_each (related, &plan->related_sets)
		if (related->relation == SAME_TASK)
			related_each (pos, plan, related)
				scale_alike(adder, *pos);
}
