/* scenario.h: one made-up machine with one command line. It holds no pointers, so a copy can be changed freely. */
#pragma once

#include "base/cpuset.h"
#include "engine/count/report.h"

enum { MOST_CPUS = 32, MOST_THREADS = 8, MOST_CGROUPS = 2, MOST_TURNS = 4, MOST_RUNS = 3 };

/* Each lies wholly within one of the level before it. */
enum level { OF_MACHINE, OF_SOCKET, OF_DIE, OF_CLUSTER, OF_CORE, OF_CPU, N_LEVELS };

struct scenario_cpu {
	struct cpu cpu;
	int area[N_LEVELS]; /* each counts up across the machine; what the counters show goes by these */
	int die_in_socket, core_in_cluster;
	bool small, offline;
	bool left_out; /* of -C */
};

struct scenario_thread {
	int serial;   /* what its counters show goes by this */
	int process;  /* 0 or 1 */
	int exits_ms; /* 0 for never */
	bool idle;
};

enum event_kind {
	EVENT_CYCLES,
	EVENT_INSTRUCTIONS,
	EVENT_BRANCHES,
	EVENT_RAW, /* named with its PMU, which on a hybrid is that of the big cores */
	EVENT_CLOCK,
	EVENT_FAULTS,
	EVENT_UNCORE,
	EVENT_PER_PACKAGE,
	EVENT_SNAPSHOT,
	N_EVENT_KINDS,
};

struct scenario_event {
	enum event_kind kind;
	bool twice;      /* on the command line */
	bool grouped;    /* with the others that are */
	bool small_only; /* named with the PMU of a hybrid's small cores */
	bool percore, refused;
	bool multiplexed, starved; /* some of its counters are */
	bool huge;                 /* near 2^62 a second */
	bool uneven;               /* each turn has its own rates and shares */
};

enum scenario_target { ON_CPUS, ON_COMMAND, ON_PROCESSES, ON_THREADS, ON_EVERY_THREAD };
enum scenario_format { AS_TEXT, AS_CSV, AS_JSON, N_FORMATS };

struct scenario {
	uint64_t salt; /* picks the rates and the shares */
	bool ragged;   /* rates are not round */

	struct scenario_cpu cpus[MOST_CPUS]; /* in rising order */
	size_t n_cpus;
	enum level l3, node;
	bool odd_ids;      /* ids start late and have gaps, and those of dies run on across sockets */
	bool repeated_ids; /* core ids start again in each cluster */
	enum level domain; /* of one uncore counter */
	int boxes;         /* uncore PMUs */
	bool late_holders; /* a cpumask lists the last CPU of each domain, not the first */
	bool unit_scale;   /* the uncore event has one */
	int counters[2];   /* the general ones of a big and of a small core, if the core PMUs are scheduled; else 0 */
	bool watchdog;     /* it holds one more counter */

	struct scenario_thread threads[MOST_THREADS];
	size_t n_threads;
	bool moves; /* `runs_on` says on which kind of core each task is */
	int n_cgroups;
	bool idle_cgroups; /* they are absent from some CPUs */

	struct scenario_event events[N_EVENT_KINDS]; /* each kind at most once */
	size_t n_events;
	bool weak_group; /* it is one too large for the PMU */
	bool metric;     /* the events are instructions and cycles, and -M asks for them */

	enum scenario_target target;
	enum aggr_mode aggr_mode;
	enum scenario_format format;
	bool hybrid_merge, show_thread, no_scale;

	/* Counting lasts for some turns, of which the last may be half as long. With -I each is an interval. */
	int turns, turn_ms, delay_ms, runs;
	bool short_end, intervals, summary;
	bool no_command; /* --interval-count ends the run */
};

/* Declare a pointer to each in turn. */
#define scenario_each(item, scenario, field)                               \
	for (__typeof__ (&(scenario)->field[0])(item) = (scenario)->field; \
	     (item) < (scenario)->field + (scenario)->n_##field; (item)++)

/* Takes out those for which `condition` holds. */
#define scenario_drop(item, scenario, field, condition)               \
	do {                                                          \
		size_t kept_ = 0;                                     \
		scenario_each (item, scenario, field)                 \
			if (!(condition))                             \
				(scenario)->field[kept_++] = *(item); \
		(scenario)->n_##field = kept_;                        \
	} while (0)

/* The same for the same two numbers, on any machine. */
struct scenario scenario_generate(uint64_t seed, uint64_t run);

/* Takes out what has no effect, or does not go with the rest. False if nothing is left to count. */
bool scenario_normalize(struct scenario *scenario);
/* Puts the CPUs in rising order again, after their numbers were changed. */
void scenario_sort_cpus(struct scenario *scenario);

static inline bool scenario_cpu_is_chosen(const struct scenario_cpu *cpu)
{
	return !cpu->offline && !cpu->left_out;
}

static inline bool scenario_event_is_core(const struct scenario_event *event)
{
	return event->kind <= EVENT_RAW;
}

static inline bool scenario_is_scheduled(const struct scenario *scenario)
{
	return scenario->counters[0];
}

/* Whether the fixture lets a program learn a task's time on each kind of core. */
static inline bool scenario_places_tasks(const struct scenario *scenario)
{
	return scenario->moves || scenario_is_scheduled(scenario);
}

bool scenario_is_hybrid(const struct scenario *scenario);
/* Whether its rows are by socket, die, cluster, cache, core or node. */
bool scenario_is_by_area(const struct scenario *scenario);
/* Or NULL. */
const struct scenario_event *scenario_event(const struct scenario *scenario, enum event_kind kind);
int scenario_group_size(const struct scenario *scenario);
/* From the start of counting to the end of a turn, which counts from 1. */
int scenario_turn_end_ms(const struct scenario *scenario, int turn);

/* The id that sysfs gives a CPU's socket, die, cluster or core. */
int scenario_id(const struct scenario *scenario, const struct scenario_cpu *cpu, enum level level);
/* The first or the last online CPU that shares `level` with this one. */
const struct scenario_cpu *scenario_first_of(const struct scenario *scenario, const struct scenario_cpu *cpu,
					     enum level level);
const struct scenario_cpu *scenario_last_of(const struct scenario *scenario, const struct scenario_cpu *cpu,
					    enum level level);
int scenario_pid(const struct scenario_thread *thread);
int scenario_tid(const struct scenario *scenario, const struct scenario_thread *thread);
/* `cgroup` counts from 1; 0 gives NULL. */
const char *scenario_cgroup_name(int cgroup);

/* Mixes `more` into a hash. This is the step of SplitMix64. */
static inline uint64_t scenario_mix(uint64_t hash, uint64_t more)
{
	hash += (more + 1) * UINT64_C(0x9e3779b97f4a7c15);
	hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
	return hash ^ hash >> 31;
}

/* traits.c: the ways in which a scenario can differ from the plainest one. Shrinking takes them away one by one, and
 * those that a fault cannot do without tell it from others. */

/* A bit for each trait. */
typedef uint128 trait_set;

size_t traits_count(void);
/* One word, for a file's name. */
const char *trait_name(size_t trait);
/* Such as "an uncore event". */
const char *trait_in_words(size_t trait);

/* Leaves out those that bear only on how simple a fixture looks, and not on what a fault is. */
trait_set traits_of(const struct scenario *scenario);
/* False, with the scenario unchanged, if it lacks the trait, or has nothing to count without it. */
bool trait_remove(struct scenario *scenario, size_t trait);
