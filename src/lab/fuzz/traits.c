#include "lab/fuzz/scenario.h"

/* A member of a scenario, or of each item in one of its lists. It is a bool, or else has the size of an int. */
struct member {
	size_t offset, size;
};

struct trait {
	const char *name;
	const char *words; /* NULL if it bears only on how simple a fixture looks, and not on what a fault is */
	/* Takes it away, and says whether it was there. */
	bool (*remove)(struct scenario *s, const struct trait *trait);
	struct member member;
	int plain, special;
};

#define RESET(field, plain)                     \
	({                                      \
		bool had_ = (field) != (plain); \
		(field) = (plain);              \
		had_;                           \
	})

static bool reset(void *owner, const struct trait *trait)
{
	void *member = (char *)owner + trait->member.offset;
	int plain = trait->plain;
	return trait->member.size == sizeof(bool) ? RESET(*(bool *)member, plain) : RESET(*(int *)member, plain);
}

static bool reset_setting(struct scenario *s, const struct trait *trait)
{
	return reset(s, trait);
}

/* One value of a setting gives way to a plainer one. */
static bool reset_choice(struct scenario *s, const struct trait *trait)
{
	return *(int *)((char *)s + trait->member.offset) == trait->special && reset(s, trait);
}

#define DEFINE_RESET_OF_EACH(list)                                              \
	static bool reset_##list(struct scenario *s, const struct trait *trait) \
	{                                                                       \
		bool had = false;                                               \
		scenario_each (item, s, list)                                   \
			had |= reset(item, trait);                              \
		return had;                                                     \
	}

DEFINE_RESET_OF_EACH(cpus)
DEFINE_RESET_OF_EACH(threads)
DEFINE_RESET_OF_EACH(events)

/* The event gives way to cycles, or goes if that is there already. */
static bool replace_event(struct scenario *s, const struct trait *trait)
{
	enum event_kind kind = (enum event_kind)trait->special;
	bool had = scenario_event(s, kind), taken = scenario_event(s, EVENT_CYCLES);
	scenario_drop(event, s, events, taken && event->kind == kind);
	scenario_each (event, s, events)
		if (event->kind == kind)
			event->kind = EVENT_CYCLES;
	return had;
}

static bool attached(struct scenario *s, const struct trait *trait UNUSED)
{
	return s->n_threads && RESET(s->target, ON_COMMAND);
}

static bool scheduled(struct scenario *s, const struct trait *trait UNUSED)
{
	s->counters[1] = 0;
	return RESET(s->counters[0], 0);
}

static bool gaps(struct scenario *s, const struct trait *trait UNUSED)
{
	bool had = false;
	scenario_each (cpu, s, cpus)
		had |= RESET(cpu->cpu.number, (int)(cpu - s->cpus));
	return had;
}

/* The CPUs keep their numbers, but take them in the order of their sockets, dies and cores. */
static bool shuffled(struct scenario *s, const struct trait *trait UNUSED)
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

#define MEMBER(type, field) .member = { offsetof(type, field), sizeof((type *)0)->field }
#define SETTING(field, usual) reset_setting, MEMBER(struct scenario, field), .plain = (usual)
#define CHOICE(field, value, plainer) \
	reset_choice, MEMBER(struct scenario, field), .plain = (plainer), .special = (value)
#define OF_EACH(list, field) reset_##list, MEMBER(__typeof__(*((struct scenario *)0)->list), field)
#define EVENT(kind) replace_event, .special = (kind)

/* Roughly, what takes most with it comes first. */
static const struct trait traits[] = {
	{ "task", "a task as the target", SETTING(target, ON_CPUS) },
	{ "attached", "-p", attached },
	{ "tids", "-t", CHOICE(target, ON_THREADS, ON_PROCESSES) },
	{ "allthreads", "-a --per-thread", CHOICE(target, ON_EVERY_THREAD, ON_PROCESSES) },
	{ "hybrid", "two kinds of core", OF_EACH(cpus, small) },
	{ "scheduled", "few hardware counters", scheduled },
	{ "watchdog", "the NMI watchdog", SETTING(watchdog, false) },
	{ "moves", "a task that moves between CPUs", SETTING(moves, false) },
	{ "metric", "-M", SETTING(metric, false) },
	{ "merge", "--hybrid-merge", SETTING(hybrid_merge, false) },
	{ "onekind", "an event of one kind of core", OF_EACH(events, small_only) },
	{ "uncore", "an uncore event", EVENT(EVENT_UNCORE) },
	{ "boxes", "several PMUs", SETTING(boxes, 1) },
	{ "domain", "an uncore PMU for less than a socket", SETTING(domain, OF_SOCKET) },
	{ "holders", NULL, SETTING(late_holders, false) },
	{ "unit", "a scaled unit", SETTING(unit_scale, false) },
	{ "perpkg", "a per-pkg event", EVENT(EVENT_PER_PACKAGE) },
	{ "snapshot", "a snapshot event", EVENT(EVENT_SNAPSHOT) },
	{ "raw", "a raw event", EVENT(EVENT_RAW) },
	{ "percore", "a percore event", OF_EACH(events, percore) },
	{ "showthread", "--percore-show-thread", SETTING(show_thread, false) },
	{ "clock", "a clock event", EVENT(EVENT_CLOCK) },
	{ "faults", "a software event", EVENT(EVENT_FAULTS) },
	{ "instructions", NULL, EVENT(EVENT_INSTRUCTIONS) },
	{ "branches", NULL, EVENT(EVENT_BRANCHES) },
	{ "repeat", "-r", SETTING(runs, 1) },
	{ "intervals", "-I", SETTING(intervals, false) },
	{ "summary", "--summary", SETTING(summary, false) },
	{ "nocommand", NULL, SETTING(no_command, false) },
	{ "shortend", "a short last interval", SETTING(short_end, false) },
	{ "delay", "-D", SETTING(delay_ms, 0) },
	{ "places", "an aggregation option", SETTING(aggr_mode, AGGR_GLOBAL) },
	{ "bycpu", "-A", CHOICE(aggr_mode, AGGR_CPU, AGGR_SOCKET) },
	{ "bydie", NULL, CHOICE(aggr_mode, AGGR_DIE, AGGR_SOCKET) },
	{ "bycluster", NULL, CHOICE(aggr_mode, AGGR_CLUSTER, AGGR_CORE) },
	{ "bycache", NULL, CHOICE(aggr_mode, AGGR_CACHE, AGGR_CORE) },
	{ "bycore", NULL, CHOICE(aggr_mode, AGGR_CORE, AGGR_SOCKET) },
	{ "bynode", NULL, CHOICE(aggr_mode, AGGR_NODE, AGGR_SOCKET) },
	{ "fields", "CSV or JSON", SETTING(format, AS_TEXT) },
	{ "json", "-j", CHOICE(format, AS_JSON, AS_CSV) },
	{ "cgroup", "a cgroup", SETTING(n_cgroups, 0) },
	{ "each", "several cgroups", CHOICE(n_cgroups, 2, 1) },
	{ "absent", "a CPU on which the cgroup never runs", SETTING(idle_cgroups, false) },
	{ "subset", "-C", OF_EACH(cpus, left_out) },
	{ "offline", "an offline CPU", OF_EACH(cpus, offline) },
	{ "gaps", "gaps in the CPU numbers", gaps },
	{ "shuffled", NULL, shuffled },
	{ "oddids", "unusual topology ids", SETTING(odd_ids, false) },
	{ "repeatedids", "core ids that repeat", SETTING(repeated_ids, false) },
	{ "l3", NULL, SETTING(l3, OF_DIE) },
	{ "nodes", NULL, SETTING(node, OF_SOCKET) },
	{ "idle", "a thread that never runs", OF_EACH(threads, idle) },
	{ "exits", "a thread that exits", OF_EACH(threads, exits_ms) },
	{ "processes", NULL, OF_EACH(threads, process) },
	{ "group", "a group", OF_EACH(events, grouped) },
	{ "weak", "a weak group", SETTING(weak_group, false) },
	{ "twice", "an event named twice", OF_EACH(events, twice) },
	{ "refused", "an unsupported event", OF_EACH(events, refused) },
	{ "noscale", "--no-scale", SETTING(no_scale, false) },
	{ "multiplexed", "multiplexing", OF_EACH(events, multiplexed) },
	{ "starved", "a counter that never runs", OF_EACH(events, starved) },
	{ "huge", "a count above 2^53", OF_EACH(events, huge) },
	{ "uneven", NULL, OF_EACH(events, uneven) },
	{ "ragged", NULL, SETTING(ragged, false) },
	{ "pace", NULL, SETTING(turn_ms, 1000) },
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

const char *trait_in_words(size_t trait)
{
	return traits[trait].words ?: traits[trait].name;
}

trait_set traits_of(const struct scenario *scenario)
{
	trait_set set = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(traits); i++) {
		struct scenario copy = *scenario;
		set |= (trait_set)(traits[i].words && traits[i].remove(&copy, &traits[i])) << i;
	}
	return set;
}

bool trait_remove(struct scenario *scenario, size_t trait)
{
	struct scenario plainer = *scenario;
	if (!traits[trait].remove(&plainer, &traits[trait]) || !scenario_normalize(&plainer))
		return false;
	/* Another trait may need this one, and have put it back. */
	struct scenario again = plainer;
	if (traits[trait].remove(&again, &traits[trait]))
		return false;
	*scenario = plainer;
	return true;
}
