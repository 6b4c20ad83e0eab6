/* laws.h: what must hold of any run, tried on one scenario. */
#pragma once

#include "lab/fuzz/scenario.h"
#include "lab/peer/peer.h"
#include "lab/reduce/mismatch.h"
#include "lab/replay/result.h"

enum law {
	LAW_TRUTH,
	LAW_RATIOS,
	LAW_AGGREGATION,
	LAW_RENUMBERING,
	LAW_REORDERING,
	LAW_IDLE_THREAD,
	LAW_INTERVALS,
	LAW_FORMATS,
	LAW_PEER,
	N_LAWS,
};

/* A word for a file's name: "truth", "perf". */
const char *law_name(enum law law);
/* "Each count equals the truth that was put in". */
const char *law_statement(enum law law);

/* What the laws are tried on. */
struct bench {
	/* Runs pmulab: laws_replay(), or anything that gives rows and a report as it does. */
	bool (*count)(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
		      struct error *err);
	const struct peer *peer; /* or NULL */
	const char *peer_file;   /* may be overwritten, for the peer to read a fixture from */
};

bool laws_replay(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
		 struct error *err);

struct breach {
	enum law law;
	struct mismatch mismatch; /* with NO_SYMPTOM if every law holds, and then nothing else is set */
	struct scenario scenario; /* the one that came out wrong: that which was tried, or a law's variant of it */
	struct result right, got;
};

/* What is wrong, whatever the scenario. */
struct failure {
	enum law law;
	enum symptom symptom;
};

/* One miscount of pmulab's breaks many laws in many ways, so those are all alike. A perf has many faults at once, and
 * the printing has its own: there the symptom tells them apart. */
bool failures_alike(struct failure a, struct failure b);

static inline struct failure breach_failure(const struct breach *breach)
{
	return (struct failure){ breach->law, breach->mismatch.symptom };
}

/* Finds the first law that is broken. False only if the scenario cannot be run. */
bool laws_try(struct pool *pool, const struct bench *bench, const struct scenario *scenario, struct breach *breach,
	      struct error *err);

/* shrink.c: makes a scenario that breaks a law as small and as plain as it can be. */

/* Changes *scenario only into ones that fail alike. False if one cannot be run. */
bool shrink(struct pool *pool, const struct bench *bench, struct scenario *scenario, struct failure failure,
	    struct error *err);

/* sums.c: whether two runs that count the same things come to the same, event by event and cgroup by cgroup. */

enum sum_kind {
	SUM_EACH_REPORT, /* over the places */
	SUM_WHOLE_RUN,   /* over the intervals too, for the events that are neither multiplexed nor levels */
};

/* `a` is the result of `scenario`, and `b` that of a variant. */
bool sums_agree(const struct scenario *scenario, const struct result *a, const struct result *b, enum sum_kind kind);

/* truth.c: the rows that a scenario must give. They are worked out from what its counters count and from the
 * counting rules, with none of the code that plans, scales or adds up a real run. */

/* A row has `cpus` only where a report shows it. Where the rules leave it open, it has no `state`, and its `running` is
 * NaN. After each report's events come GHz, instructions per cycle and the metric, where the rules settle them. */
struct result truth_of(struct pool *pool, const struct scenario *scenario);
