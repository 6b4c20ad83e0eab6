/* One report's arithmetic: subtract, scale each reading by its own times, then add. No search and no allocation. */
#include "engine/session/plan.h"

#include "engine/count/scale.h"

/* How far apart two reads of one task can be, if we lose our CPU between them. */
#define MOST_SKEW_NS (50 * NS_PER_MS)

static struct count unscaled_count(const struct plan *plan, struct slot *slot, enum plan_span span)
{
	struct event_log *log = &plan->request.logs[slot->event.pos];
	if (slot->status == SLOT_UNSUPPORTED)
		return (struct count){ .state = COUNT_UNSUPPORTED };
	bool from_start = span == WHOLE_RUN || slot->is_snapshot;
	if (slot->status > SLOT_UNSUPPORTED || slot->after_unknown || (slot->before_unknown && !from_start))
		return (struct count){ .state = COUNT_INVALID };
	if (slot->is_snapshot) {
		struct count level = count_of_level(slot->after);
		log->no_level |= level.state == COUNT_INVALID;
		return level;
	}
	struct reading before = from_start ? (struct reading){ 0 } : slot->before;
	struct count count = count_between(before, slot->after);
	/* A cgroup's clock stands still until the CPU first changes cgroups, while its counters count. */
	if (count.state == COUNT_IDLE && slot->after.value > before.value &&
	    plan->sums.at[slot->sum.pos].series->cgroup)
		count = (struct count){ .state = COUNT_EXACT, .value = slot->after.value - before.value };
	if (count.state == COUNT_INVALID)
		log->went_backwards = slot->lost_counts = true;
	/* A time event has no times of its own, so no time at all is a true 0. */
	if (count.state == COUNT_IDLE && plan->sums.at[slot->sum.pos].is_time)
		count.state = COUNT_EXACT;
	return count;
}

static HOT void scale(const struct plan *plan, struct slot *slot, uint64_t covered_ns)
{
	if (slot->count.state != COUNT_SCALED || slot->is_snapshot)
		return;
	if (plan->request.no_scale && covered_ns < slot->count.enabled_ns)
		return;
	slot->count = count_scale(slot->count, covered_ns);
	plan->request.logs[slot->event.pos].overflowed |= slot->count.state == COUNT_INVALID;
}

static HOT void add(const struct plan *plan, const struct slot *slot, struct count count, enum plan_span span)
{
	struct tally *tally = &plan->sums.at[slot->sum.pos].tally;
	tally_add(tally, count);
	if (slot->lost_counts && span == WHOLE_RUN)
		tally->total.partial = true;
}

static struct slot *kin_slot(const struct plan *plan, const struct kin *kin, uint32_t i)
{
	return &plan->request.slots->at[plan->kin_slots.at[kin->slots.first + i].pos];
}

/* One that has run at all keeps speaking through a quiet interval, or a change of speaker would count that twice. */
static int fitness_to_speak(const struct slot *slot)
{
	bool was_interrupted = slot->status != SLOT_OPEN || slot->carried.enabled_ns;
	if (slot->after.running_ns && slot->count.state <= COUNT_STARVED && !was_interrupted)
		return 3;
	return count_has_value(slot->count.state) ? 2 : slot->count.state != COUNT_IDLE;
}

/* The first CPU whose counter has run speaks for the package. If none has, the first that has a reason does. */
static void add_package(const struct plan *plan, const struct kin *kin, enum plan_span span)
{
	struct slot *kept = kin_slot(plan, kin, 0);
	for (uint32_t i = 0; i < kin->slots.n; i++) {
		struct slot *slot = kin_slot(plan, kin, i);
		slot->duplicate = true;
		if (fitness_to_speak(slot) > fitness_to_speak(kept))
			kept = slot;
	}
	kept->duplicate = false;
	scale(plan, kept, kept->count.running_ns);
	add(plan, kept, kept->count, span);
}

/* The kinds are read one after another while the task runs on, so each has a span of its own. Only the time that lies
 * in all of them can be known to be missed; if that is covered, so is each kind's whole span. */
static uint64_t forgive_skew(const struct plan *plan, const struct kin *kin, enum plan_span span, uint64_t covered_ns)
{
	uint64_t latest_start = 0, earliest_end = UINT64_MAX, longest = covered_ns;
	for (uint32_t i = 0; i < kin->slots.n; i++) {
		const struct slot *slot = kin_slot(plan, kin, i);
		if (plan->request.logs[slot->event.pos].was_out_of_step)
			return covered_ns;
		if (span == LAST_INTERVAL && slot->before.enabled_ns > latest_start)
			latest_start = slot->before.enabled_ns;
		if (slot->after.enabled_ns < earliest_end)
			earliest_end = slot->after.enabled_ns;
		if (slot->count.enabled_ns > longest)
			longest = slot->count.enabled_ns;
	}
	uint64_t common_ns = earliest_end > latest_start ? earliest_end - latest_start : 0;
	return covered_ns >= common_ns && longest - common_ns < MOST_SKEW_NS ? longest : covered_ns;
}

/* A task's time on another kind of core is not multiplexing: only the time that no kind covered was missed. */
static void add_hybrid(const struct plan *plan, struct kin *kin, enum plan_span span)
{
	bool all_known = kin->all_kinds;
	uint64_t covered_ns = 0;
	for (uint32_t i = 0; i < kin->slots.n; i++) {
		const struct count *count = &kin_slot(plan, kin, i)->count;
		all_known &= count->state <= COUNT_STARVED;
		if (__builtin_add_overflow(covered_ns, count->running_ns, &covered_ns))
			covered_ns = UINT64_MAX;
	}
	covered_ns = forgive_skew(plan, kin, span, covered_ns);
	kin->covered_ns = all_known ? covered_ns : 0;
	const struct slot *timekeeper = NULL;
	for (uint32_t i = 0; i < kin->slots.n; i++) {
		struct slot *slot = kin_slot(plan, kin, i);
		struct event_log *log = &plan->request.logs[slot->event.pos];
		if (!all_known) {
			log->left_unscaled |= slot->count.state == COUNT_SCALED || slot->count.state == COUNT_STARVED;
		} else if (slot->count.state == COUNT_STARVED && covered_ns) {
			slot->count.state = COUNT_IDLE;
			log->ran_elsewhere = true;
		} else {
			scale(plan, slot, covered_ns);
		}
		/* Where the kinds are merged, the task's enabled time goes into the row once. */
		struct count count = slot->count;
		if (timekeeper && timekeeper->sum.pos == slot->sum.pos)
			count.enabled_ns = 0;
		else if (count.enabled_ns)
			timekeeper = slot;
		add(plan, slot, count, span);
		struct total *total = &plan->sums.at[slot->sum.pos].tally.total;
		if (total->running_ns > total->enabled_ns)
			total->enabled_ns = total->running_ns;
	}
}

static void subtract_parts(const struct plan *plan, struct remainder *remainder, enum plan_span span)
{
	struct tally parts = { 0 };
	for (uint32_t i = 0; i < remainder->parts.n; i++) {
		const struct tally *part = &plan->sums.at[plan->operand_sums.at[remainder->parts.first + i].pos].tally;
		parts.total.value += part->total.value;
		parts.total.enabled_ns += part->total.enabled_ns;
		parts.total.running_ns += part->total.running_ns;
		parts.states |= part->states;
	}
	tally_subtract(&plan->sums.at[remainder->sum.pos].tally, &parts,
		       span == LAST_INTERVAL ? &remainder->debt : &(struct total){ 0 });
}

HOT void plan_add_up(struct plan *plan, enum plan_span span)
{
	vec_each (sum, &plan->sums)
		sum->tally = (struct tally){ 0 };
	vec_each (slot, plan->request.slots) {
		if (!slot_has_row(slot))
			continue;
		slot->count = unscaled_count(plan, slot, span);
		if (slot->kinship == KIN_NONE) {
			scale(plan, slot, slot->count.running_ns);
			add(plan, slot, slot->count, span);
		}
	}
	vec_each (kin, &plan->kins) {
		if (kin_slot(plan, kin, 0)->kinship == KIN_PACKAGE)
			add_package(plan, kin, span);
		else
			add_hybrid(plan, kin, span);
	}
	vec_each (remainder, &plan->remainders)
		subtract_parts(plan, remainder, span);
	vec_each (sum, &plan->sums) {
		bool lost_counts = sum->tally.total.partial;
		tally_settle(&sum->tally, sum->unknown_rule);
		sum->tally.total.partial |= lost_counts && count_has_value(sum->tally.total.state);
	}
}
