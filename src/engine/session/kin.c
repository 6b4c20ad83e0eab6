/* Finds the slots that must be judged together: those of one package, and those of one task on a hybrid. */
#include "engine/session/builder.h"

struct kin_key {
	const struct subject *subject;
	uint32_t event; /* for a hybrid, the first of its counterparts */
	uint32_t whole_family;
	int socket, die;
};

struct member {
	uint32_t kin;
	struct slot_pos slot;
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

/* For each hybrid event, the first of those that count the same on the other kinds of core: the events that one name
 * gave, or else equal ones that were named one by one, the first of each kind together, then the second, and so on. */
static uint32_t *find_counterparts(struct builder *builder)
{
	const struct event_list *list = builder->plan->request.events;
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

static enum kinship kinship_of(const struct slot *slot, const struct event *event)
{
	if (!slot_has_row(slot))
		return KIN_NONE;
	if (cpu_is_any(slot->cpu))
		return event_is_hybrid(event) && !event->snapshot ? KIN_HYBRID : KIN_NONE;
	return event->per_package ? KIN_PACKAGE : KIN_NONE;
}

static int by_kin(const void *a, const void *b)
{
	const struct member *x = a, *y = b;
	return COMPARE(x->kin, y->kin) ?: COMPARE(x->slot.pos, y->slot.pos);
}

static bool mark_complete_hybrids(struct plan *plan, struct error *err)
{
	const pmu_list *cores;
	vec_each (kin, &plan->kins) {
		if (plan->request.slots->at[plan->kin_slots.at[kin->slots.first].pos].kinship != KIN_HYBRID)
			continue;
		if (!pmu_cores(plan->request.machine, &cores, err))
			return false;
		size_t kinds = 0;
		vec_each (core, cores)
			kinds += (*core)->cpus.n > 0;
		kin->all_kinds = kin->slots.n >= kinds;
	}
	return true;
}

bool builder_link_kin(struct builder *builder, struct error *err)
{
	struct plan *plan = builder->plan;
	const uint32_t *counterparts = find_counterparts(builder);
	struct map kins = { .pool = builder->scratch };
	VEC(struct member) members = { 0 };
	for (struct slot_pos pos = { 0 }; pos.pos < plan->request.slots->n; pos.pos++) {
		struct slot *slot = &plan->request.slots->at[pos.pos];
		slot->kinship = kinship_of(slot, plan_event(plan, slot->event));
		if (slot->kinship == KIN_NONE)
			continue;
		struct location die = { 0 };
		if (slot->kinship == KIN_PACKAGE &&
		    !topology_locate(plan->request.machine, slot->cpu, LEVEL_DIE, 0, &die, err))
			return false;
		uint32_t event = slot->kinship == KIN_HYBRID ? counterparts[slot->event.pos] : slot->event.pos;
		struct kin_key key = { slot->subject, event, slot->whole_family, die.socket, die.die };
		vec_add(builder->scratch, &members,
			(struct member){ (uint32_t)map_intern(&kins, &key, sizeof key, kins.n), pos });
	}
	vec_sort(&members, by_kin);
	vec_each (member, &members) {
		if (member->kin == plan->kins.n)
			vec_add(plan->pool, &plan->kins, (struct kin){ .slots.first = (uint32_t)plan->kin_slots.n });
		vec_last(&plan->kins)->slots.n++;
		vec_add(plan->pool, &plan->kin_slots, member->slot);
	}
	return mark_complete_hybrids(plan, err);
}
