#include "lab/fuzz/scenario.h"

/* Each trait is one function, which takes it away and says whether it was there. */

#define RESET(field, plain)                     \
	({                                      \
		bool had_ = (field) != (plain); \
		(field) = (plain);              \
		had_;                           \
	})

#define SETTING(name, field, plain)            \
	static bool name(struct scenario *s)   \
	{                                      \
		return RESET(s->field, plain); \
	}

#define OF_EACH(name, list, field)                    \
	static bool name(struct scenario *s)          \
	{                                             \
		bool had = false;                     \
		scenario_each (item, s, list)         \
			had |= RESET(item->field, 0); \
		return had;                           \
	}

/* One value of a setting gives way to a plainer one. */
#define CHOICE(name, field, value, plainer)                             \
	static bool name(struct scenario *s)                            \
	{                                                               \
		return s->field == (value) && RESET(s->field, plainer); \
	}

/* The event gives way to a plainer one, or goes if that is there already. */
static bool replace_event(struct scenario *s, enum event_kind kind, enum event_kind plainer)
{
	bool had = scenario_event(s, kind), taken = scenario_event(s, plainer);
	scenario_drop(event, s, events, taken && event->kind == kind);
	scenario_each (event, s, events)
		if (event->kind == kind)
			event->kind = plainer;
	return had;
}

#define EVENT(name, kind)                                    \
	static bool name(struct scenario *s)                 \
	{                                                    \
		return replace_event(s, kind, EVENT_CYCLES); \
	}

/* clang-format off */
SETTING(repeat, runs, 1)
SETTING(intervals, intervals, false)
SETTING(summary, summary, false)
SETTING(no_command, no_command, false)
SETTING(short_end, short_end, false)
SETTING(delay, delay_ms, 0)
SETTING(turn_length, turn_ms, 1000)
SETTING(merge, hybrid_merge, false)
SETTING(show_thread, show_thread, false)
SETTING(no_scale, no_scale, false)
SETTING(cgroup, n_cgroups, 0)
SETTING(absent, idle_cgroups, false)
SETTING(weak, weak_group, false)
SETTING(boxes, boxes, 1)
SETTING(domain, domain, OF_SOCKET)
SETTING(holders, late_holders, false)
SETTING(unit, unit_scale, false)
SETTING(odd_ids, odd_ids, false)
SETTING(repeated_ids, repeated_ids, false)
SETTING(l3, l3, OF_DIE)
SETTING(nodes, node, OF_SOCKET)
SETTING(ragged, ragged, false)
SETTING(aggr_mode, aggr_mode, AGGR_GLOBAL)
SETTING(fields, format, AS_TEXT)
SETTING(watchdog, watchdog, false)
SETTING(moves, moves, false)
SETTING(metric, metric, false)
SETTING(task, target, ON_CPUS)
CHOICE(json, format, AS_JSON, AS_CSV)
CHOICE(each_cgroup, n_cgroups, 2, 1)
CHOICE(per_cpu, aggr_mode, AGGR_CPU, AGGR_SOCKET)
CHOICE(per_die, aggr_mode, AGGR_DIE, AGGR_SOCKET)
CHOICE(per_cluster, aggr_mode, AGGR_CLUSTER, AGGR_CORE)
CHOICE(per_cache, aggr_mode, AGGR_CACHE, AGGR_CORE)
CHOICE(per_core, aggr_mode, AGGR_CORE, AGGR_SOCKET)
CHOICE(per_node, aggr_mode, AGGR_NODE, AGGR_SOCKET)
CHOICE(tids, target, ON_THREADS, ON_PROCESSES)
CHOICE(every_thread, target, ON_EVERY_THREAD, ON_PROCESSES)
OF_EACH(hybrid, cpus, small)
OF_EACH(offline, cpus, offline)
OF_EACH(subset, cpus, left_out)
OF_EACH(idle, threads, idle)
OF_EACH(exits, threads, exits_ms)
OF_EACH(processes, threads, process)
OF_EACH(twice, events, twice)
OF_EACH(group, events, grouped)
OF_EACH(one_kind, events, small_only)
OF_EACH(percore, events, percore)
OF_EACH(refused, events, refused)
OF_EACH(multiplexed, events, multiplexed)
OF_EACH(starved, events, starved)
OF_EACH(huge, events, huge)
OF_EACH(uneven, events, uneven)
EVENT(instructions, EVENT_INSTRUCTIONS)
EVENT(branches, EVENT_BRANCHES)
EVENT(raw, EVENT_RAW)
EVENT(clock_event, EVENT_CLOCK)
EVENT(faults, EVENT_FAULTS)
EVENT(uncore, EVENT_UNCORE)
EVENT(per_package, EVENT_PER_PACKAGE)
EVENT(snapshot, EVENT_SNAPSHOT)
/* clang-format on */

static bool attached(struct scenario *s)
{
	return s->n_threads && RESET(s->target, ON_COMMAND);
}

static bool scheduled(struct scenario *s)
{
	s->counters[1] = 0;
	return RESET(s->counters[0], 0);
}

static bool gaps(struct scenario *s)
{
	bool had = false;
	scenario_each (cpu, s, cpus)
		had |= RESET(cpu->cpu.number, (int)(cpu - s->cpus));
	return had;
}

/* The CPUs keep their numbers, but take them in the order of their sockets, dies and cores. */
static bool shuffled(struct scenario *s)
{
	bool had = false;
	scenario_each (a, s, cpus)
		for (struct scenario_cpu *b = a + 1; b < s->cpus + s->n_cpus; b++) {
			if (a->area[OF_CPU] < b->area[OF_CPU])
				continue;
			struct scenario_cpu first = *b, second = *a;
			first.cpu = a->cpu;
			second.cpu = b->cpu;
			*a = first;
			*b = second;
			had = true;
		}
	return had;
}

/* Roughly, what takes most with it comes first. */
static const struct trait {
	const char *name;
	bool (*remove)(struct scenario *scenario);
	bool only_looks;
} traits[] = {
	{ "task", task },
	{ "attached", attached },
	{ "tids", tids },
	{ "allthreads", every_thread },
	{ "hybrid", hybrid },
	{ "scheduled", scheduled },
	{ "watchdog", watchdog },
	{ "moves", moves },
	{ "metric", metric },
	{ "merge", merge },
	{ "onekind", one_kind },
	{ "uncore", uncore },
	{ "boxes", boxes },
	{ "domain", domain },
	{ "holders", holders, true },
	{ "unit", unit },
	{ "perpkg", per_package },
	{ "snapshot", snapshot },
	{ "raw", raw },
	{ "percore", percore },
	{ "showthread", show_thread },
	{ "clock", clock_event },
	{ "faults", faults },
	{ "instructions", instructions, true },
	{ "branches", branches, true },
	{ "repeat", repeat },
	{ "intervals", intervals },
	{ "summary", summary },
	{ "nocommand", no_command, true },
	{ "shortend", short_end },
	{ "delay", delay },
	{ "places", aggr_mode },
	{ "bycpu", per_cpu },
	{ "bydie", per_die, true },
	{ "bycluster", per_cluster, true },
	{ "bycache", per_cache, true },
	{ "bycore", per_core, true },
	{ "bynode", per_node, true },
	{ "fields", fields },
	{ "json", json },
	{ "cgroup", cgroup },
	{ "each", each_cgroup },
	{ "absent", absent },
	{ "subset", subset },
	{ "offline", offline },
	{ "gaps", gaps },
	{ "shuffled", shuffled, true },
	{ "oddids", odd_ids },
	{ "repeatedids", repeated_ids },
	{ "l3", l3, true },
	{ "nodes", nodes, true },
	{ "idle", idle },
	{ "exits", exits },
	{ "processes", processes, true },
	{ "group", group },
	{ "weak", weak },
	{ "twice", twice },
	{ "refused", refused },
	{ "noscale", no_scale },
	{ "multiplexed", multiplexed },
	{ "starved", starved },
	{ "huge", huge },
	{ "uneven", uneven, true },
	{ "ragged", ragged, true },
	{ "pace", turn_length, true },
};

_Static_assert(ARRAY_LENGTH(traits) <= 8 * sizeof(trait_set), "each trait has a bit");

size_t traits_count(void)
{
	return ARRAY_LENGTH(traits);
}

const char *trait_name(size_t trait)
{
	return traits[trait].name;
}

trait_set traits_of(const struct scenario *scenario)
{
	trait_set set = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(traits); i++) {
		struct scenario copy = *scenario;
		set |= (trait_set)(!traits[i].only_looks && traits[i].remove(&copy)) << i;
	}
	return set;
}

bool trait_remove(struct scenario *scenario, size_t trait)
{
	struct scenario plainer = *scenario;
	if (!traits[trait].remove(&plainer) || !scenario_normalize(&plainer))
		return false;
	/* Another trait may need this one, and have put it back. */
	struct scenario again = plainer;
	if (traits[trait].remove(&again))
		return false;
	*scenario = plainer;
	return true;
}
