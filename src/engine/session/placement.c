#include "engine/session/placement.h"

#include "engine/machine/topology.h"

/* An uncore counter can be read from every CPU of its domain. The cpumask lists one CPU of each domain, but not the
 * others. So these levels are tried from narrow to wide, and a CPU belongs to the first listed CPU that it shares one
 * with. A level that holds several listed CPUs is wider than a domain, and is used only as a last resort. */
static const struct neighbourhood {
	enum topology_level level;
	bool within_socket_only; /* a node can span sockets */
} neighbourhoods[] = {
	{ LEVEL_CORE }, { LEVEL_CLUSTER }, { LEVEL_CACHE }, { LEVEL_NODE, true }, { LEVEL_DIE }, { LEVEL_SOCKET },
};

struct area {
	int neighbourhood;
	struct location location;
};

struct domains {
	struct machine *machine;
	struct map listed_by_area; /* the number of the first listed CPU in each area */
	struct map crowded;        /* the areas with several listed CPUs */
	struct map taken;          /* the domains that have a counter */
};

static bool area_of(struct machine *machine, struct cpu cpu, const struct neighbourhood *neighbourhood,
		    struct area *area, struct error *err)
{
	struct location socket = { 0 };
	area->neighbourhood = (int)(neighbourhood - neighbourhoods);
	if (!topology_locate(machine, cpu, neighbourhood->level, 0, &area->location, err) ||
	    (neighbourhood->within_socket_only && !topology_locate(machine, cpu, LEVEL_SOCKET, 0, &socket, err)))
		return false;
	area->location.socket += socket.socket;
	return true;
}

static bool map_listed(struct domains *domains, const cpuset *listed, struct error *err)
{
	vec_each (cpu, listed) {
		array_each (neighbourhood, neighbourhoods) {
			struct area area;
			if (!area_of(domains->machine, *cpu, neighbourhood, &area, err))
				return false;
			if (map_intern(&domains->listed_by_area, &area, sizeof area, (size_t)cpu->number) !=
			    (size_t)cpu->number)
				map_add(&domains->crowded, &area, sizeof area);
		}
	}
	return true;
}

/* *nearest is ANY_CPU if no listed CPU is in its socket; *area is then that socket. */
static bool find_nearest(struct domains *domains, struct cpu cpu, struct cpu *nearest, struct area *area,
			 struct error *err)
{
	*nearest = ANY_CPU;
	array_each (neighbourhood, neighbourhoods) {
		if (!area_of(domains->machine, cpu, neighbourhood, area, err))
			return false;
		size_t number = map_find(&domains->listed_by_area, area, sizeof *area);
		bool decides = number != MAP_ABSENT && map_find(&domains->crowded, area, sizeof *area) == MAP_ABSENT;
		if (decides || (number != MAP_ABSENT && cpu_is_any(*nearest)))
			nearest->number = (int)number;
		if (decides)
			break;
	}
	return true;
}

/* PMUs such as arm_cmn_0 and arm_cmn_1 have a socket each. One with no such sibling serves the whole machine. */
static bool serves_one_socket(const struct event_list *list, const struct event *event)
{
	vec_each (other, &list->events)
		if (other->origin.id == event->origin.id && event_is_uncore(other) &&
		    !cpuset_equal(&other->pmu->cpus, &event->pmu->cpus))
			return true;
	return false;
}

static bool add_substitutes(struct domains *domains, struct pool *pool, const cpuset *chosen, bool some_listed_offline,
			    cpuset *cpus, struct error *err)
{
	vec_each (cpu, chosen) {
		struct cpu nearest;
		struct area socket;
		if (!find_nearest(domains, *cpu, &nearest, &socket, err))
			return false;
		bool first_of_domain = cpu_is_any(nearest)
					       ? some_listed_offline && map_add(&domains->taken, &socket, sizeof socket)
					       : map_add(&domains->taken, &nearest, sizeof nearest);
		if (first_of_domain)
			cpuset_add(pool, cpus, *cpu);
	}
	return true;
}

static bool place_on_die(struct machine *machine, struct pool *pool, const struct event *event, const cpuset *chosen,
			 cpuset *cpus, struct error *err)
{
	*cpus = (cpuset){ 0 };
	for (size_t i = 0; i < chosen->n && !cpus->n; i++) {
		struct location die;
		if (!topology_locate(machine, chosen->at[i], LEVEL_DIE, 0, &die, err))
			return false;
		if (die.socket == event->port->die.socket && die.die == event->port->die.die)
			cpuset_add(pool, cpus, chosen->at[i]);
	}
	return true;
}

bool placement_of(struct machine *machine, struct pool *pool, const struct event_list *list, const struct event *event,
		  const cpuset *chosen, cpuset *cpus, struct error *err)
{
	cpuset allowed = event->cpus ? cpuset_intersect(pool, chosen, event->cpus) : *chosen;
	chosen = &allowed;
	if (event->port)
		return place_on_die(machine, pool, event, chosen, cpus, err);
	const struct pmu *pmu = event->pmu;
	bool restricted = pmu && (pmu->has_cpus || pmu->kind == PMU_UNCORE);
	*cpus = cpuset_intersect(pool, chosen, restricted ? &pmu->cpus : chosen);
	if (!pmu || pmu->kind != PMU_UNCORE || cpus->n == pmu->cpus.n)
		return true;

	const cpuset *online;
	if (!topology_online(machine, &online, err))
		return false;
	struct pool *scratch = pool_new(pool);
	cpuset listed = cpuset_intersect(scratch, &pmu->cpus, online);
	struct domains domains = { machine, { .pool = scratch }, { .pool = scratch }, { .pool = scratch } };
	vec_each (cpu, cpus)
		map_add(&domains.taken, cpu, sizeof *cpu);
	bool ok = map_listed(&domains, &listed, err);
	/* A listed CPU stands for itself, even where it shares a core with another. */
	cpuset unlisted = { 0 };
	vec_each (cpu, chosen)
		if (!cpuset_has(&listed, *cpu))
			vec_add(scratch, &unlisted, *cpu);
	ok = ok && add_substitutes(&domains, pool, &unlisted, listed.n < pmu->cpus.n, cpus, err);
	if (ok && !cpus->n && chosen->n && !serves_one_socket(list, event))
		cpuset_add(pool, cpus, chosen->at[0]);
	pool_free(scratch);
	return ok;
}
