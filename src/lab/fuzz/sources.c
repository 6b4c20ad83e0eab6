#include "lab/fuzz/sources.h"

enum level sources_domain(const struct scenario *scenario, const struct scenario_event *event)
{
	if (event->kind == EVENT_UNCORE)
		return scenario->domain;
	return event->kind == EVENT_SNAPSHOT ? OF_SOCKET : OF_CPU;
}

const struct scenario_cpu *sources_holder(const struct scenario *scenario, const struct scenario_cpu *cpu,
					  enum level domain)
{
	return (scenario->late_holders ? scenario_last_of : scenario_first_of)(scenario, cpu, domain);
}

static bool has_unit(const struct scenario *scenario, const struct scenario_event *event, int unit)
{
	if (event->kind == EVENT_UNCORE)
		return unit < scenario->boxes;
	if (unit == SMALL_CORES)
		return event->kind < EVENT_RAW && scenario_is_hybrid(scenario);
	return unit == BIG_CORES && !event->small_only;
}

static void add_cpu_sources(struct pool *pool, const struct scenario *scenario, struct source source, sources *all)
{
	enum level domain = sources_domain(scenario, source.event);
	scenario_each (cpu, scenario, cpus) {
		if (cpu->offline || cpu != sources_holder(scenario, cpu, domain) ||
		    (scenario_event_is_core(source.event) && cpu->small != (source.unit == SMALL_CORES)))
			continue;
		source.cpu = cpu;
		for (source.cgroup = scenario->n_cgroups > 0; source.cgroup <= scenario->n_cgroups; source.cgroup++)
			vec_add(pool, all, source);
	}
}

sources sources_of(struct pool *pool, const struct scenario *scenario, const struct scenario_event *event)
{
	sources all = { 0 };
	for (int unit = 0; unit <= SMALL_CORES || unit < scenario->boxes; unit++) {
		if (!has_unit(scenario, event, unit))
			continue;
		if (scenario->target == ON_CPUS)
			add_cpu_sources(pool, scenario, (struct source){ event, unit }, &all);
		if (scenario->target == ON_COMMAND)
			vec_add(pool, &all, (struct source){ event, unit });
		scenario_each (thread, scenario, threads)
			vec_add(pool, &all, (struct source){ event, unit, .thread = thread });
	}
	return all;
}

/* The members of a group are on the PMU together, so they have the times of one of them, whatever their order. */
static const struct scenario_event *timekeeper(const struct scenario *scenario, const struct scenario_event *event)
{
	scenario_each (other, scenario, events)
		if (event->grouped && other->grouped && !scenario->weak_group && other->kind < event->kind)
			event = other;
	return event;
}

bool source_is_listed(const struct scenario *scenario, const struct source *source)
{
	return source->event->kind == EVENT_SNAPSHOT || timekeeper(scenario, source->event)->uneven;
}

/* Stays the same when CPUs are renumbered, or others are taken away. */
static uint64_t serial_of(const struct source *source, enum level level)
{
	return (uint64_t)(source->cpu ? source->cpu->area[level] : source->thread ? source->thread->serial : 0);
}

enum question { RATE, ENABLED, ABSENT, RUNNING, STARVED, ON_BIG_CORES };

static uint64_t draw(const struct scenario *scenario, enum question question, uint64_t about, uint64_t serial, int turn)
{
	return scenario_mix(scenario_mix(scenario_mix(scenario->salt + question, about), serial), (uint64_t)turn);
}

/* A task or a cgroup is on a CPU for the same time whichever event counts it. */
static int enabled_percent(const struct scenario *scenario, const struct source *source)
{
	uint64_t serial = serial_of(source, OF_CPU), cgroup = (uint64_t)source->cgroup;
	if ((source->thread && source->thread->idle) ||
	    (scenario->idle_cgroups && draw(scenario, ABSENT, cgroup, serial, 0) % 5 < 2))
		return 0;
	if (!scenario->ragged || (source->cpu && !cgroup))
		return 100;
	return 1 + (int)(draw(scenario, ENABLED, cgroup, serial, 0) % 100);
}

int sources_quarters_on_big_cores(const struct scenario *scenario, const struct scenario_thread *thread)
{
	static const int quarters[] = { 0, 1, 2, 3, 4, 4 };
	if (scenario_is_scheduled(scenario) && !scenario->moves)
		return scenario_first_of(scenario, scenario->cpus, OF_MACHINE)->small ? 0 : 4;
	uint64_t serial = (uint64_t)(thread ? thread->serial : 0);
	return quarters[draw(scenario, ON_BIG_CORES, 0, serial, 0) % ARRAY_LENGTH(quarters)];
}

static int running_percent(const struct scenario *scenario, const struct source *source, enum level level, int turn)
{
	const struct scenario_event *event = timekeeper(scenario, source->event);
	uint64_t about = event->kind + N_EVENT_KINDS * (uint64_t)(source->cpu ? source->unit : 0);
	uint64_t serial = serial_of(source, level);
	uint64_t starving = serial_of(source, sources_domain(scenario, event));
	if (event->starved && draw(scenario, STARVED, about, starving, event->uneven ? turn : 0) % 3 == 0)
		return 0;
	int percent = event->multiplexed ? 10 + (int)(draw(scenario, RUNNING, about, serial, turn) % 90) : 100;
	if (source->cpu || !scenario_event_is_core(event) || !scenario_is_hybrid(scenario))
		return percent;
	/* A task divides its time between the kinds of core. */
	int on_big = percent * sources_quarters_on_big_cores(scenario, source->thread) / 4;
	return source->unit == BIG_CORES ? on_big : percent - on_big;
}

static uint64_t rate_of(const struct scenario *scenario, const struct source *source, enum level level, int turn)
{
	const struct scenario_event *event = source->event;
	uint64_t serial = serial_of(source, level), unit = (uint64_t)source->unit + 4 * (uint64_t)source->cgroup;
	uint64_t noise = draw(scenario, RATE, event->kind + N_EVENT_KINDS * unit, serial, turn);
	if (event->kind == EVENT_CLOCK)
		return NS_PER_SECOND;
	if (event->kind == EVENT_SNAPSHOT)
		return 30 + noise % 60;
	/* Four seconds of it still fit into a counter. */
	if (event->huge)
		return (UINT64_C(1) << 61) + noise % (UINT64_C(1) << 61);
	if (scenario->ragged)
		return 1000000 + noise % 4000000000;
	return 1000000 * (1 + serial) + 100000 * unit + 10000 * (uint64_t)(turn - 1);
}

/* `turn` is the run, or for listed readings the turn. */
struct pace source_pace(const struct scenario *scenario, const struct source *source, int turn)
{
	enum level level = source->event->kind == EVENT_PER_PACKAGE ? OF_DIE : sources_domain(scenario, source->event);
	uint64_t rate = rate_of(scenario, source, level, turn);
	/* Every running time is a multiple of 2.5 us. So nothing is rounded, and each estimate must be exactly true. */
	if (scenario_is_scheduled(scenario) && scenario_event_is_core(source->event))
		rate -= rate % 400000;
	return (struct pace){ rate, enabled_percent(scenario, source), running_percent(scenario, source, level, turn) };
}

static void count_for(struct reading *reading, struct pace pace, int ms)
{
	uint64_t enabled = (uint64_t)ms * NS_PER_MS * (uint64_t)pace.enabled / 100;
	uint64_t running = enabled * (uint64_t)pace.running / 100;
	reading->enabled_ns += enabled;
	reading->running_ns += running;
	reading->value += (uint64_t)((uint128)running * pace.rate / NS_PER_SECOND);
}

struct reading source_reading(const struct scenario *scenario, const struct source *source, int run, int turn)
{
	struct reading reading = { 0 };
	int until = scenario_turn_end_ms(scenario, turn);
	if (source->thread && source->thread->exits_ms && source->thread->exits_ms - scenario->delay_ms < until)
		until = source->thread->exits_ms - scenario->delay_ms;
	if (!source_is_listed(scenario, source)) {
		count_for(&reading, source_pace(scenario, source, run), until > 0 ? until : 0);
		return reading;
	}
	for (int past = 1; past <= turn && scenario_turn_end_ms(scenario, past) <= until; past++) {
		struct pace pace = source_pace(scenario, source, past);
		count_for(&reading, pace,
			  scenario_turn_end_ms(scenario, past) - scenario_turn_end_ms(scenario, past - 1));
		if (source->event->kind == EVENT_SNAPSHOT)
			reading.value = pace.rate;
	}
	return reading;
}
