/* sources.h: the physical counters of a scenario, and what each of them counts. Both the fixture and the truth are
 * made from these. */
#pragma once

#include "lab/fuzz/scenario.h"

enum { BIG_CORES, SMALL_CORES };

struct source {
	const struct scenario_event *event;
	int unit;                             /* which uncore PMU; or which kind of core */
	const struct scenario_cpu *cpu;       /* for an uncore counter, the one in the cpumask; NULL for a task's */
	const struct scenario_thread *thread; /* NULL for a CPU's, and for the command's */
	int cgroup;                           /* from 1, or 0 */
};

typedef VEC(struct source) sources;

/* Those on the CPUs that -C leaves out are among them. */
sources sources_of(struct pool *pool, const struct scenario *scenario, const struct scenario_event *event);
/* What one counter of the event stands for. */
enum level sources_domain(const struct scenario *scenario, const struct scenario_event *event);
/* The CPU that the cpumask lists for this one's domain. */
const struct scenario_cpu *sources_holder(const struct scenario *scenario, const struct scenario_cpu *cpu,
					  enum level domain);

/* How many quarters of its time a task spends on the big cores of a hybrid. `thread` is NULL for the command. */
int sources_quarters_on_big_cores(const struct scenario *scenario, const struct scenario_thread *thread);

/* On a scheduled PMU, `running` is the time that the counter should cover, and leaves multiplexing out. */
struct pace {
	uint64_t rate;        /* in a second of running time */
	int enabled, running; /* in percent: of the time, and of the enabled time */
};

/* Whether it has listed readings, one at the end of each turn, in place of a pace for each run. */
bool source_is_listed(const struct scenario *scenario, const struct source *source);
/* `run` counts from 1. */
struct pace source_pace(const struct scenario *scenario, const struct source *source, int turn);
/* What it shows at the end of a turn. Turn 0 is the start. */
struct reading source_reading(const struct scenario *scenario, const struct source *source, int run, int turn);
