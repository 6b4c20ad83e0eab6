#include "backend/fake/placement.h"

static bool matches(const struct counter_rule *rule, const struct event_numbers *event)
{
	for (size_t i = 0; i < ARRAY_LENGTH(event->config); i++)
		if ((event->config[i] ^ rule->event.config[i]) & rule->compared[i])
			return false;
	return event->type == rule->event.type;
}

struct constraint constraint_of(const struct model_pmu *pmu, const struct event_numbers *event)
{
	struct constraint constraint = { .kind = ON_ANY_GENERAL };
	vec_each (rule, &pmu->fixed_rules)
		if (matches(rule, event))
			constraint.fixed = rule->counters;
	vec_each (rule, &pmu->only_on_rules)
		if (matches(rule, event)) {
			constraint.kind = ON_LISTED_GENERAL;
			constraint.listed = rule->counters;
		}
	return constraint;
}

/* Finds the event a counter, moving other events to other counters if need be: a step of bipartite matching.
 * `users` has, for each counter, the listed counters of the event on it, or 0. */
static bool assign(uint64_t listed, uint64_t *users, uint64_t *tried)
{
	while (listed & ~*tried) {
		int counter = __builtin_ctzll(listed & ~*tried);
		*tried |= UINT64_C(1) << counter;
		if (!users[counter] || assign(users[counter], users, tried)) {
			users[counter] = listed;
			return true;
		}
	}
	return false;
}

static bool listed_events_fit(const struct placement *placement)
{
	uint64_t users[MASK_BITS] = { 0 };
	for (size_t i = 0; i < placement->taken.n_listed; i++)
		if (!assign(placement->listed[i], users, &(uint64_t){ 0 }))
			return false;
	return true;
}

bool placement_add(struct placement *placement, const struct constraint *constraint)
{
	struct taken_counters *taken = &placement->taken;
	if (constraint->kind == NEEDS_NO_COUNTER)
		return true;
	taken->any = true;
	if (constraint->fixed & ~taken->fixed) {
		taken->fixed |= constraint->fixed;
		return true;
	}
	if (++taken->n_general > placement->pmu->general_counters)
		return false;
	/* An event that can use any counter takes whichever the others leave. */
	if (constraint->kind == ON_ANY_GENERAL)
		return true;
	if (taken->n_listed == MASK_BITS)
		return false;
	placement->listed[taken->n_listed++] = constraint->listed;
	return listed_events_fit(placement);
}
