/* Finds the counters whose counts depend on each other: per-pkg sets and hybrid sets. */
#include "engine/rows/builder.h"

struct set_key {
	const struct target *target;
	uint32_t event; /* for a hybrid, the first of its counterparts */
	uint32_t whole_family;
	int socket, die;
};

struct member {
	uint32_t set;
	struct counter_pos counter;
};

/* What an event counts, apart from the kind of core that it counts it on. */
struct meaning {
	uint64_t generic_type, config, config1, config2, modes;
};

static struct meaning meaning_of(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	return (struct meaning){
		.generic_type = generic ? attr->type : PERF_TYPE_RAW,
		.config = generic ? (uint32_t)attr->config : attr->config,
		.config1 = attr->config1,
		.config2 = attr->config2,
		.modes = (uint64_t)(attr->exclude_user | attr->exclude_kernel << 1 | attr->exclude_hv << 2),
	};
}

/* For each hybrid event, the first of the events that count the same thing on any kind of core. The events that one
 * name expands to belong together. Equal events that were named kind by kind are paired in the order of naming. */
static uint32_t *find_counterparts(struct builder *builder)
{
	const struct event_list *list = builder->plan->set->events;
	uint32_t *first = pool_array(builder->scratch, list->events.n, uint32_t);
	uint32_t *kinds_named = pool_array(builder->scratch, list->n_origins, uint32_t);
	struct map firsts = { .pool = builder->scratch }, taken = { .pool = builder->scratch };
	vec_each (event, &list->events)
		kinds_named[event->origin.id] += event_is_hybrid(event);
	for (uint32_t pos = 0; pos < list->events.n; pos++) {
		const struct event *event = &list->events.at[pos];
		if (kinds_named[event->origin.id] > 1) {
			first[pos] = (uint32_t)map_intern(&firsts, &event->origin, sizeof event->origin, pos);
		} else if (event_is_hybrid(event)) {
			struct {
				struct meaning meaning;
				uint64_t turn;
				const struct pmu *pmu;
			} key = { meaning_of(event), 0, event->pmu };
			while (!map_add(&taken, &key, sizeof key))
				key.turn++;
			key.pmu = NULL;
			first[pos] = (uint32_t)map_intern(&firsts, &key, sizeof key, pos);
		}
	}
	return first;
}

static enum relation relation_of(const struct counter *counter, const struct event *event)
{
	if (cpu_is_any(counter->cpu))
		return event_is_hybrid(event) && !event->snapshot && !event->cpus ? SAME_TASK : UNRELATED;
	return event->per_package ? SAME_PACKAGE : UNRELATED;
}

static int by_set(const void *a, const void *b)
{
	const struct member *x = a, *y = b;
	return COMPARE(x->set, y->set) ?: COMPARE(x->counter.pos, y->counter.pos);
}

static bool mark_complete_hybrids(struct plan *plan, struct error *err)
{
	const pmu_list *cores;
	vec_each (related, &plan->related_sets) {
		if (related->relation != SAME_TASK)
			continue;
		if (!pmu_cores(plan->machine, &cores, err))
			return false;
		size_t kinds = 0;
		vec_each (core, cores)
			kinds += (*core)->cpus.n > 0;
		related->all_kinds = related->counters.n >= kinds;
	}
	return true;
}

static uint32_t task_kind_of(struct plan *plan, struct map *known, const struct counter *counter)
{
	const struct {
		const void *target, *pmu;
		size_t whole_family;
	} key = { counter->target, plan_event(plan, counter->event)->pmu, counter->whole_family };
	size_t pos = map_intern(known, &key, sizeof key, plan->task_kinds.n);
	if (pos == plan->task_kinds.n)
		vec_add(plan->pool, &plan->task_kinds, (struct task_kind){ 0 });
	return (uint32_t)pos;
}

bool builder_relate_counters(struct builder *builder, struct error *err)
{
	struct plan *plan = builder->plan;
	const uint32_t *counterparts = find_counterparts(builder);
	struct map sets = { .pool = builder->scratch }, task_kinds = { .pool = builder->scratch };
	VEC(struct member) members = { 0 };
	vec_each (counter, &plan->set->counters) {
		struct contribution *part = builder_contribution(builder, counter);
		if (part->has_sum)
			part->relation = relation_of(counter, plan_event(plan, counter->event));
		if (part->relation == UNRELATED)
			continue;
		if (part->relation == SAME_TASK)
			part->task_kind = task_kind_of(plan, &task_kinds, counter);
		struct location die = { 0 };
		if (part->relation == SAME_PACKAGE &&
		    !topology_locate(plan->machine, counter->cpu, LEVEL_DIE, 0, &die, err))
			return false;
		uint32_t event = part->relation == SAME_TASK ? counterparts[counter->event.pos] : counter->event.pos;
		struct set_key key = { counter->target, event, counter->whole_family, die.socket, die.die };
		vec_add(builder->scratch, &members,
			(struct member){ (uint32_t)map_intern(&sets, &key, sizeof key, sets.n),
					 counter_pos_of(plan->set, counter) });
	}
	vec_sort(&members, by_set);
	vec_each (member, &members) {
		if (member->set == plan->related_sets.n)
			vec_add(plan->pool, &plan->related_sets,
				(struct related_set){ plan->contributions[member->counter.pos].relation,
						      { (uint32_t)plan->related_counters.n } });
		vec_last(&plan->related_sets)->counters.n++;
		vec_add(plan->pool, &plan->related_counters, member->counter);
	}
	return mark_complete_hybrids(plan, err);
}
