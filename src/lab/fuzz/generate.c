/* Draws scenarios. Anything may meet anything here; scenario_normalize() then takes out what cannot.
 * C leaves the order of an initializer's calls open, so each draw is a statement of its own. */
#include "lab/fuzz/scenario.h"

struct dice {
	uint64_t state;
};

static int below(struct dice *dice, int limit)
{
	dice->state = scenario_mix(dice->state, 0);
	return (int)(dice->state % (uint64_t)limit);
}

static bool chance(struct dice *dice, int percent)
{
	return below(dice, 100) < percent;
}

#define ONE_OF(dice, ...)                                           \
	({                                                          \
		static const int choices_[] = { __VA_ARGS__ };      \
		choices_[below(dice, (int)ARRAY_LENGTH(choices_))]; \
	})

struct shape {
	int most[N_LEVELS]; /* how many of each lie in one of the level before */
	bool lopsided, hybrid;
};

/* Adds the CPUs of one area, which `next` is the first CPU of. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels */
static void add_area(struct dice *dice, struct scenario *s, const struct shape *shape, enum level level,
		     struct scenario_cpu *next)
{
	if (level == OF_CPU && s->n_cpus < MOST_CPUS)
		s->cpus[s->n_cpus++] = *next;
	if (level == OF_CLUSTER)
		next->small = shape->hybrid && chance(dice, 50);
	int parts = level == OF_CPU ? 0 : shape->most[level + 1];
	if (parts && shape->lopsided)
		parts = 1 + below(dice, parts);
	for (int part = 0; part < parts; part++) {
		if (level == OF_SOCKET)
			next->die_in_socket = part;
		if (level == OF_CLUSTER)
			next->core_in_cluster = part;
		add_area(dice, s, shape, level + 1, next);
	}
	next->area[level]++;
}

static void swap_numbers(struct scenario_cpu *a, struct scenario_cpu *b)
{
	struct cpu number = a->cpu;
	a->cpu = b->cpu;
	b->cpu = number;
}

static void number_cpus(struct dice *dice, struct scenario *s)
{
	int number = 0, gaps = ONE_OF(dice, 0, 0, 0, 30), n = (int)s->n_cpus;
	scenario_each (cpu, s, cpus) {
		cpu->cpu.number = number;
		number += chance(dice, gaps) ? ONE_OF(dice, 2, 3, 17, 64) : 1;
	}
	for (int i = chance(dice, 40) ? n - 1 : 0; i > 0; i--)
		swap_numbers(&s->cpus[i], &s->cpus[below(dice, i + 1)]);
	scenario_sort_cpus(s);
}

static void draw_machine(struct dice *dice, struct scenario *s)
{
	struct shape shape = { 0 };
	shape.most[OF_SOCKET] = ONE_OF(dice, 1, 1, 2, 2, 2, 3);
	shape.most[OF_DIE] = ONE_OF(dice, 1, 1, 2);
	shape.most[OF_CLUSTER] = ONE_OF(dice, 1, 1, 2);
	shape.most[OF_CORE] = ONE_OF(dice, 1, 2, 2, 3);
	shape.most[OF_CPU] = ONE_OF(dice, 1, 1, 2);
	shape.lopsided = chance(dice, 50);
	shape.hybrid = chance(dice, 35);
	add_area(dice, s, &shape, OF_MACHINE, &(struct scenario_cpu){ 0 });
	number_cpus(dice, s);
	int offline = ONE_OF(dice, 0, 0, 25), left_out = ONE_OF(dice, 0, 0, 0, 30, 60);
	scenario_each (cpu, s, cpus) {
		cpu->offline = chance(dice, offline);
		cpu->left_out = chance(dice, left_out);
	}
	s->l3 = (enum level)ONE_OF(dice, OF_DIE, OF_DIE, OF_SOCKET, OF_CLUSTER);
	s->node = (enum level)ONE_OF(dice, OF_SOCKET, OF_SOCKET, OF_MACHINE, OF_DIE, OF_CLUSTER);
	s->odd_ids = chance(dice, 25);
	s->repeated_ids = chance(dice, 20);
	s->domain = (enum level)ONE_OF(dice, OF_SOCKET, OF_SOCKET, OF_SOCKET, OF_DIE, OF_DIE, OF_CLUSTER, OF_CORE);
	s->boxes = ONE_OF(dice, 1, 2, 3);
	s->late_holders = chance(dice, 25);
	s->unit_scale = chance(dice, 40);
}

static void draw_time(struct dice *dice, struct scenario *s)
{
	s->turns = 1 + below(dice, MOST_TURNS);
	s->turn_ms = ONE_OF(dice, 100, 250, 500, 1000);
	s->delay_ms = ONE_OF(dice, 0, 0, 0, 0, 0, 300);
	s->runs = ONE_OF(dice, 1, 1, 1, 1, 1, 1, 1, 1, 2, MOST_RUNS);
	s->short_end = chance(dice, 30);
	s->intervals = chance(dice, 45);
	s->summary = chance(dice, 40);
	s->no_command = chance(dice, 30);
}

static void draw_target(struct dice *dice, struct scenario *s)
{
	s->target = ON_CPUS;
	s->aggr_mode = (enum aggr_mode)ONE_OF(dice, AGGR_GLOBAL, AGGR_CPU, AGGR_CPU, AGGR_SOCKET, AGGR_SOCKET, AGGR_DIE,
					      AGGR_CLUSTER, AGGR_CACHE, AGGR_CORE, AGGR_NODE);
	if (chance(dice, 30)) {
		s->target = (enum scenario_target)ONE_OF(dice, ON_COMMAND, ON_PROCESSES, ON_THREADS, ON_EVERY_THREAD);
		s->aggr_mode = chance(dice, 50) ? AGGR_THREAD : AGGR_GLOBAL;
	}
	/* One place stays free for the idle thread that a law adds. */
	s->n_threads = 1 + (size_t)below(dice, MOST_THREADS - 2);
	scenario_each (thread, s, threads) {
		thread->serial = (int)(thread - s->threads);
		thread->process = chance(dice, 25);
		thread->exits_ms = chance(dice, 25) ? 50 * (1 + below(dice, s->turns * s->turn_ms / 50)) : 0;
		thread->idle = chance(dice, 25);
	}
	s->n_cgroups = ONE_OF(dice, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2);
	s->idle_cgroups = chance(dice, 60);
}

static void draw_events(struct dice *dice, struct scenario *s)
{
	int grouped = ONE_OF(dice, 0, 0, 90);
	for (int tries = 1 + below(dice, 5); tries > 0; tries--) {
		struct scenario_event event = { 0 };
		event.kind = (enum event_kind)ONE_OF(dice, EVENT_CYCLES, EVENT_CYCLES, EVENT_INSTRUCTIONS,
						     EVENT_INSTRUCTIONS, EVENT_BRANCHES, EVENT_RAW, EVENT_RAW,
						     EVENT_CLOCK, EVENT_FAULTS, EVENT_UNCORE, EVENT_UNCORE,
						     EVENT_UNCORE, EVENT_PER_PACKAGE, EVENT_SNAPSHOT);
		event.twice = chance(dice, 8);
		event.grouped = chance(dice, grouped);
		event.small_only = chance(dice, 20);
		event.percore = chance(dice, 60);
		event.refused = chance(dice, 5);
		event.multiplexed = chance(dice, 35);
		event.starved = chance(dice, 20);
		event.huge = chance(dice, 12);
		event.uneven = chance(dice, 25);
		if (!scenario_event(s, event.kind))
			s->events[s->n_events++] = event;
	}
	s->weak_group = chance(dice, 40);
}

static void draw_scheduling(struct dice *dice, struct scenario *s)
{
	if (chance(dice, 30))
		array_each (counters, s->counters)
			*counters = ONE_OF(dice, 1, 1, 2, 4);
	s->watchdog = chance(dice, 40);
	s->moves = chance(dice, 60);
	s->metric = chance(dice, 30);
	/* Tasks on hybrids are rare among the rest, and ratios need a partner. */
	if (scenario_is_scheduled(s) && scenario_is_hybrid(s) && s->target == ON_CPUS && chance(dice, 50))
		s->target = ON_COMMAND;
	static const enum event_kind partners[] = { EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_CLOCK };
	array_each (kind, partners)
		if (chance(dice, scenario_is_scheduled(s) ? 50 : 10) && !scenario_event(s, *kind))
			s->events[s->n_events++] = (struct scenario_event){ *kind };
}

struct scenario scenario_generate(uint64_t seed, uint64_t run)
{
	struct dice dice = { scenario_mix(scenario_mix(0, seed), run) };
	for (;;) {
		struct scenario s = { .salt = dice.state };
		draw_machine(&dice, &s);
		draw_time(&dice, &s);
		draw_target(&dice, &s);
		draw_events(&dice, &s);
		s.ragged = chance(&dice, 80);
		s.format = (enum scenario_format)ONE_OF(&dice, AS_TEXT, AS_TEXT, AS_CSV, AS_JSON);
		s.hybrid_merge = chance(&dice, 35);
		s.show_thread = chance(&dice, 40);
		s.no_scale = chance(&dice, 8);
		draw_scheduling(&dice, &s);
		if (scenario_normalize(&s))
			return s;
	}
}
