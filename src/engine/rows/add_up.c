/* One report's arithmetic: subtract, scale each reading by its own times, then add. No search and no allocation. */
#include "engine/rows/add_up.h"

#include "engine/count/scale.h"

static struct count unscaled_count(const struct adder *adder, struct counter_pos pos)
{
	const struct counter_state *end = span_end(adder->span, pos);
	const struct sum *sum = sum_of(adder, pos);
	if (end->status == COUNTER_UNSUPPORTED)
		return (struct count){ .state = COUNT_UNSUPPORTED };
	if (end->status > COUNTER_UNSUPPORTED || end->unknown)
		return (struct count){ .state = COUNT_INVALID };
	if (sum->series->snapshot) {
		/* Its CPU or cgroup was away for the whole span, so the last level is out of date. */
		if (end->status == COUNTER_CLOSED &&
		    end->reading.enabled_ns == span_start(adder->span, pos)->reading.enabled_ns)
			return (struct count){ .state = COUNT_IDLE };
		struct count level = count_of_level(end->reading);
		gaps_of(adder, pos)->no_level |= level.state == COUNT_INVALID;
		return level;
	}
	if (span_start_is_unknown(adder->span, pos))
		return (struct count){ .state = COUNT_INVALID };
	struct reading before = span_start(adder->span, pos)->reading;
	struct count count = count_between(before, end->reading);
	if (count.state == COUNT_INVALID)
		gaps_of(adder, pos)->went_backwards = true;
	if (count.state != COUNT_IDLE)
		return count;
	/* The kernel starts a cgroup's clock only when the CPU first changes cgroups, but its counters count before. */
	if (sum->series->cgroup && end->reading.value > before.value)
		return (struct count){ .state = COUNT_EXACT, .value = end->reading.value - before.value };
	/* A time event's value is also its enabled time, so no time at all is a true 0. */
	return (struct count){ .state = sum->is_time ? COUNT_EXACT : COUNT_IDLE };
}

void adder_scale(const struct adder *adder, struct counter_pos pos, uint64_t running_ns, uint64_t wanted_ns)
{
	struct contribution *part = &adder->plan->contributions[pos.pos];
	if (part->count.state != COUNT_SCALED || sum_of(adder, pos)->series->snapshot)
		return;
	if (adder->plan->aggregation.no_scale && running_ns < wanted_ns)
		return;
	part->count = count_scale(part->count, running_ns, wanted_ns);
	if (part->count.state == COUNT_INVALID)
		gaps_of(adder, pos)->overflowed = true;
	if (part->count.state == COUNT_SCALED) {
		part->scaled_from_ns = running_ns;
		part->scaled_to_ns = wanted_ns;
	}
}

void adder_add(const struct adder *adder, struct counter_pos pos, struct count count)
{
	struct sum *sum = sum_of(adder, pos);
	struct tally *tally = &sum->tally;
	tally_add(tally, count);
	if (count.state > COUNT_IDLE && sum->sources > 1) {
		const struct event *event = plan_event(adder->plan, adder->plan->set->counters.at[pos.pos].event);
		if (event_is_hybrid(event))
			sum->lost_kinds |= UINT64_C(1) << event->pmu->type % 64;
	}
	if (span_start(adder->span, pos)->losses != span_end(adder->span, pos)->losses)
		tally->total.partial = true;
}

static void add_alone(const struct adder *adder, struct counter_pos pos)
{
	const struct count *count = &adder->plan->contributions[pos.pos].count;
	if (count->state == COUNT_SCALED)
		adder_scale(adder, pos, count->running_ns, count->enabled_ns);
	adder_add(adder, pos, *count);
}

/* Keep using the CPU that reported this package before, even if it was idle in this interval. Switching CPUs would
 * count the same events twice. Failing that, prefer one with a count, and then one with a reason for having none. */
static int per_pkg_rank(const struct adder *adder, struct counter_pos pos)
{
	const struct counter_state *end = span_end(adder->span, pos);
	enum count_state state = adder->plan->contributions[pos.pos].count.state;
	if (end->reading.running_ns && state <= COUNT_STARVED && end->status == COUNTER_OPEN && !end->reopened)
		return 3;
	return count_has_value(state) ? 2 : state != COUNT_IDLE;
}

static void add_package(const struct adder *adder, const struct related_set *package)
{
	struct plan *plan = adder->plan;
	struct counter_pos chosen = plan->related_counters.at[package->counters.first];
	related_each (pos, plan, package) {
		plan->contributions[pos->pos].duplicate = true;
		if (per_pkg_rank(adder, *pos) > per_pkg_rank(adder, chosen))
			chosen = *pos;
	}
	plan->contributions[chosen.pos].duplicate = false;
	add_alone(adder, chosen);
}

static void subtract_parts(const struct adder *adder, struct remainder *remainder)
{
	const struct plan *plan = adder->plan;
	struct sum *whole = &plan->sums.at[remainder->sum.pos];
	struct tally parts = { 0 };
	for (uint32_t i = 0; i < remainder->parts.n; i++) {
		const struct sum *part = &plan->sums.at[plan->operand_sums.at[remainder->parts.first + i].pos];
		tally_merge(&parts, &part->tally);
		kind_tally_add(&whole->kinds, part->kinds, -1);
	}
	tally_subtract(&whole->tally, &parts, adder->span.from ? &remainder->debt : &(struct total){ 0 });
}

static void find_events_out_of_step(const struct adder *adder)
{
	struct plan *plan = adder->plan;
	struct snapshot_span whole_run = { NULL, adder->span.to };
	for (struct event_pos pos = { 0 }; pos.pos < adder->span.to->on_ns.n; pos.pos++) {
		if (event_is_machine_wide(plan_event(plan, pos)))
			continue;
		plan->out_of_step[pos.pos] = span_is_out_of_step(adder->span, pos);
		if (plan->out_of_step[pos.pos] || span_is_out_of_step(whole_run, pos))
			adder->gaps.events[pos.pos].out_of_step = true;
	}
}

void plan_add_up(struct plan *plan, struct snapshot_span span, struct gaps gaps)
{
	const struct adder adder = { plan, span, gaps };
	find_events_out_of_step(&adder);
	vec_each (sum, &plan->sums) {
		sum->tally = (struct tally){ 0 };
		sum->kinds = (struct kind_tally){ 0 };
		sum->lost_kinds = 0;
	}
	for (struct counter_pos pos = { 0 }; pos.pos < plan->set->counters.n; pos.pos++) {
		struct contribution *part = &plan->contributions[pos.pos];
		if (!part->has_sum)
			continue;
		part->count = unscaled_count(&adder, pos);
		part->scaled_from_ns = 0;
		if (part->relation == UNRELATED)
			add_alone(&adder, pos);
	}
	vec_each (related, &plan->related_sets)
		if (related->relation == SAME_PACKAGE)
			add_package(&adder, related);
	add_hybrids(&adder);
	vec_each (remainder, &plan->remainders)
		subtract_parts(&adder, remainder);
	vec_each (sum, &plan->sums)
		tally_settle(&sum->tally, sum->unknown_rule);
}
