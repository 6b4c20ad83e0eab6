#include "lab/fuzz/scenario.h"

bool scenario_is_hybrid(const struct scenario *scenario)
{
	bool has_kind[2] = { false, false };
	scenario_each (cpu, scenario, cpus)
		has_kind[cpu->small] |= !cpu->offline;
	return has_kind[0] && has_kind[1];
}

bool scenario_is_by_area(const struct scenario *scenario)
{
	return scenario->aggr_mode != AGGR_GLOBAL && scenario->aggr_mode != AGGR_CPU &&
	       scenario->aggr_mode != AGGR_THREAD;
}

const struct scenario_event *scenario_event(const struct scenario *scenario, enum event_kind kind)
{
	scenario_each (event, scenario, events)
		if (event->kind == kind)
			return event;
	return NULL;
}

int scenario_group_size(const struct scenario *scenario)
{
	int size = 0;
	scenario_each (event, scenario, events)
		size += event->grouped;
	return size;
}

int scenario_turn_end_ms(const struct scenario *scenario, int turn)
{
	return turn * scenario->turn_ms - (scenario->short_end && turn == scenario->turns ? scenario->turn_ms / 2 : 0);
}

int scenario_id(const struct scenario *scenario, const struct scenario_cpu *cpu, enum level level)
{
	if (level == OF_CORE && scenario->repeated_ids)
		return cpu->core_in_cluster;
	if (level == OF_DIE)
		return scenario->odd_ids ? cpu->area[OF_DIE] : cpu->die_in_socket;
	return scenario->odd_ids ? 36 + 8 * cpu->area[level] : cpu->area[level];
}

const struct scenario_cpu *scenario_first_of(const struct scenario *scenario, const struct scenario_cpu *cpu,
					     enum level level)
{
	scenario_each (other, scenario, cpus)
		if (!other->offline && other->area[level] == cpu->area[level])
			return other;
	return cpu;
}

const struct scenario_cpu *scenario_last_of(const struct scenario *scenario, const struct scenario_cpu *cpu,
					    enum level level)
{
	const struct scenario_cpu *last = cpu;
	scenario_each (other, scenario, cpus)
		if (!other->offline && other->area[level] == cpu->area[level])
			last = other;
	return last;
}

int scenario_pid(const struct scenario_thread *thread)
{
	return 100 * (thread->process + 1);
}

int scenario_tid(const struct scenario *scenario, const struct scenario_thread *thread)
{
	int tid = scenario_pid(thread);
	for (const struct scenario_thread *earlier = scenario->threads; earlier < thread; earlier++)
		tid += earlier->process == thread->process;
	return tid;
}

const char *scenario_cgroup_name(int cgroup)
{
	static const char *const names[MOST_CGROUPS + 1] = { NULL, "web", "db" };
	return names[cgroup];
}

void scenario_sort_cpus(struct scenario *scenario)
{
	qsort(scenario->cpus, scenario->n_cpus, sizeof *scenario->cpus, compare_ints);
}

static void normalize_time(struct scenario *s)
{
	s->intervals &= s->runs == 1;
	s->summary &= s->intervals;
	s->no_command &= s->intervals && s->target == ON_CPUS;
	s->short_end &= !s->no_command;
}

static void normalize_target(struct scenario *s)
{
	bool on_cpus = s->target == ON_CPUS, hybrid = scenario_is_hybrid(s);
	scenario_each (cpu, s, cpus) {
		cpu->small &= hybrid;
		cpu->left_out &= on_cpus && !cpu->offline;
	}
	if (on_cpus || s->target == ON_COMMAND)
		s->n_threads = 0;
	if (s->target == ON_EVERY_THREAD && s->aggr_mode != AGGR_THREAD)
		s->target = ON_PROCESSES;
	if (s->aggr_mode == AGGR_THREAD ? !s->n_threads : !on_cpus)
		s->aggr_mode = AGGR_GLOBAL;
	scenario_each (thread, s, threads)
		if (s->runs > 1)
			thread->exits_ms = 0;
	s->n_cgroups *= on_cpus;
	s->idle_cgroups &= s->n_cgroups > 0;
	s->hybrid_merge &= hybrid;
	s->moves &= hybrid && !on_cpus;
	s->watchdog &= scenario_is_scheduled(s);
	s->no_scale &= !scenario_is_scheduled(s);
}

static bool has_chosen_cpu(const struct scenario *s, bool small)
{
	scenario_each (cpu, s, cpus)
		if (scenario_cpu_is_chosen(cpu) && cpu->small == small)
			return true;
	return false;
}

static bool can_count(const struct scenario *s, const struct scenario_event *event)
{
	if (event->kind == EVENT_RAW)
		return has_chosen_cpu(s, false);
	if (event->kind == EVENT_SNAPSHOT && s->runs > 1)
		return false;
	return event->kind < EVENT_UNCORE || (s->target == ON_CPUS && !s->n_cgroups);
}

static void normalize_event(const struct scenario *s, struct scenario_event *event)
{
	bool is_generic = event->kind < EVENT_RAW, is_core = scenario_event_is_core(event);
	bool shares_counters = is_core || event->kind == EVENT_UNCORE || event->kind == EVENT_PER_PACKAGE;
	event->small_only &= is_generic && has_chosen_cpu(s, true);
	event->percore &= event->kind == EVENT_RAW && s->target == ON_CPUS;
	event->refused &= is_generic && s->target != ON_EVERY_THREAD;
	event->grouped &= (scenario_is_hybrid(s) ? is_generic : is_core) && !event->small_only && !event->refused;
	event->twice &= !event->grouped;
	event->multiplexed &= shares_counters;
	event->starved &= shares_counters;
	/* The fake works out these counters' running times itself. */
	if (is_core && scenario_places_tasks(s))
		event->multiplexed = event->starved = event->uneven = false;
	event->huge &= is_core || event->kind == EVENT_FAULTS || (event->kind == EVENT_UNCORE && !s->unit_scale);
	/* Listed readings do not start again with each run; and the CPU that reports a package is chosen once. */
	event->uneven &= (is_core || event->kind == EVENT_UNCORE) && s->runs == 1 && s->turns > 1;
}

/* A metric's events are opened as a group. */
static void normalize_metric(struct scenario *s)
{
	s->metric &= scenario_event(s, EVENT_INSTRUCTIONS) && scenario_event(s, EVENT_CYCLES);
	if (!s->metric)
		return;
	scenario_drop(event, s, events, event->kind > EVENT_INSTRUCTIONS);
	scenario_each (event, s, events) {
		event->grouped = true;
		event->small_only = event->refused = false;
	}
}

static void normalize_events(struct scenario *s)
{
	normalize_metric(s);
	scenario_drop(event, s, events, !can_count(s, event));
	scenario_each (event, s, events)
		normalize_event(s, event);
	bool has_group = scenario_group_size(s) > 1;
	scenario_each (event, s, events)
		event->grouped &= has_group;
	s->weak_group &= has_group;
	/* The watchdog counts cycles, so it cannot run on a PMU that lacks them. */
	const struct scenario_event *cycles = scenario_event(s, EVENT_CYCLES);
	s->watchdog &= !cycles || !cycles->refused;
	const struct scenario_event *raw = scenario_event(s, EVENT_RAW);
	s->show_thread &= raw && raw->percore && s->aggr_mode == AGGR_CPU;
	if (!scenario_event(s, EVENT_UNCORE)) {
		s->boxes = 1;
		s->domain = OF_SOCKET;
		s->unit_scale = false;
		s->late_holders &= scenario_event(s, EVENT_SNAPSHOT) != NULL;
	}
}

bool scenario_normalize(struct scenario *scenario)
{
	normalize_time(scenario);
	normalize_target(scenario);
	normalize_events(scenario);
	bool has_subject = scenario->target == ON_CPUS || scenario->target == ON_COMMAND || scenario->n_threads;
	return has_subject && scenario->n_events && (has_chosen_cpu(scenario, false) || has_chosen_cpu(scenario, true));
}
