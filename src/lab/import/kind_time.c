#include "lab/import/import.h"

#include "base/text.h"

const struct event *kind_time_event(const struct counter_set *set)
{
	const struct event *first = NULL, *second = NULL;
	vec_each (event, &set->events->events) {
		if (!event_is_hybrid(event) || (first && text_equal(event->pmu->name, first->pmu->name)))
			continue;
		if (second && !text_equal(event->pmu->name, second->pmu->name))
			return NULL;
		*(first ? &second : &first) = second ?: event;
	}
	if (!second || !first->pmu->cpus.n || !second->pmu->cpus.n)
		return NULL;
	/* Of two kinds of one size, the engine takes the first by name for the larger. */
	int order = COMPARE(first->pmu->cpus.n, second->pmu->cpus.n) ?: strcmp(second->pmu->name, first->pmu->name);
	return order < 0 ? first : second;
}

struct reading kind_time_reading(const struct event *event, const struct counter_state *state)
{
	return (struct reading){ 0, state->kind_time.enabled_ns, state->kind_time.on_kind_ns / event->pmu->cpus.n };
}
