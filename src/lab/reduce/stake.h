/* stake.h: what an expectation is about, and so must stay for it to keep its meaning.
 *
 * That a wrong number stays the same does not show that the right one does: if the fault is that a CPU is overlooked,
 * the CPU can go unnoticed. So what ought to feed the row is found from the machine, and not from the run. */
#pragma once

#include "backend/fake/model.h"
#include "engine/count/report.h"
#include "lab/reduce/specimen.h"

struct staked_event {
	uint64_t type, config[3];
	const char *pmu; /* or NULL */
	bool is_counter, is_core, percore;
	bool feeds_row; /* it has the expectation's name; or the expectation is about a ratio or a metric */
};

struct stake {
	struct pool *pool;
	const struct fake_model *model;
	const struct expected_row *wanted; /* NULL if the case is not narrowed, and then everything is at stake */
	bool nothing;                      /* pmulab passes the case, and will tell when its meaning changes */
	bool has_row;                      /* the expectation picks one */

	struct report_sink sink; /* learns the rest from pmulab's run */
	VEC(struct staked_event) events;
	bool knows_events; /* some feed the row */
	bool counts_tasks, has_cgroups;
	cpuset chosen; /* the CPUs that are counted */
};

/* Give &stake->sink to the run. */
void stake_start(struct stake *stake, struct pool *pool, const struct fake_model *model,
		 const struct expected_row *wanted);

cpuset stake_cpus(struct pool *pool, const struct stake *stake);
bool stake_has_task(const struct stake *stake, pid_t tid);
bool stake_has_cgroup(const struct stake *stake, const char *path);
bool stake_has_pmu(const struct stake *stake, const struct model_pmu *pmu);
/* Whether events, and the entries of `counters` for them, may go at all. */
bool stake_frees_events(const struct stake *stake);
/* Whether a trial still has the events that feed the row, and their entries. */
bool stake_is_kept(const struct stake *before, const struct stake *after);
