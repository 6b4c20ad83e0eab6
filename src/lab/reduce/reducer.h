/* reducer.h: the steps of reduce(). Private to this folder. */
#pragma once

#include "backend/fake/model.h"
#include "engine/count/report.h"
#include "lab/reduce/edit.h"
#include "lab/reduce/reduce.h"
#include "tool/options/options.h"

/* A fixture with one failing case. A copy can be changed without changing the original. */
struct testcase {
	node_ref root;      /* the fixture without its cases */
	node_ref case_node; /* as it was written */
	struct fixture_case wanted;
	bool narrowed; /* `wanted` has one expectation, and no `only` or `output`; else it is as it was written */
};

/* NULL if the case is not narrowed. */
static inline const struct expected_row *testcase_expectation(const struct testcase *testcase)
{
	return testcase->narrowed ? testcase->wanted.expect.at : NULL;
}

/* Its options; none if they do not parse. */
struct arguments testcase_arguments(struct pool *pool, const struct testcase *testcase);
/* Leaves out the uses that have no `spec`. Does nothing if the case's own options do not parse. */
void testcase_set_arguments(struct pool *pool, struct testcase *testcase, const struct arguments *arguments);
/* The value of the option with this long name, or NULL. */
const char *testcase_option(struct pool *pool, const struct testcase *testcase, const char *name);
/* The same for an option in milliseconds. 0 without it, and for -D -1. */
uint64_t testcase_option_ns(struct pool *pool, const struct testcase *testcase, const char *name);
/* A NULL value removes the option. */
void testcase_set_option(struct pool *pool, struct testcase *testcase, const char *name, const char *value);
/* Appends the whole fixture. */
void testcase_put(struct buffer *out, const struct testcase *testcase);

/* Replaces a capture's log, which cannot be cut and which no perf can run on, by `counters` with the readings of the
 * report that the case's first expectation is about. Expectations about other times are removed, and the rest move to
 * the start of the run. `capture` is the test case's fixture. */
bool transcribe(struct pool *pool, const struct fixture *capture, string_vec table_folders, struct testcase *testcase,
		struct error *err);

/* Replaces the case's checks by one expectation that they imply and that `got` fails. Changes nothing if the fault is
 * not in one row, as with a message or the layout. */
void narrow(struct pool *pool, struct testcase *testcase, const struct result *got);

enum {
	FAULT_NO_ROW = 1 << 0,
	FAULT_NO_NUMBER = 1 << 1, /* always with another bit */
	FAULT_VALUE = 1 << 2,     /* the bits above it are those of `cpus`, `running`, `spread` and `state` */
};

/* How a result fails one expectation. */
struct row_failure {
	unsigned faults;              /* 0 if the expectation is met */
	const struct result_row *row; /* the first that fails, or else the first that is selected, or NULL */
};

/* A row that was read from a printed report is compared at the report's precision. */
struct row_failure row_failure_of(struct pool *pool, const struct expected_row *wanted, const struct result *got);

struct kept_event {
	uint64_t type, config[3];
	const char *pmu; /* or NULL */
	bool is_counter, is_core, percore;
	bool feeds_row; /* it has the expectation's name; or the expectation is about a ratio or a metric */
};

/* The parts of a fixture that an expectation is about, which must not be cut.
 *
 * A cut that leaves the wrong number as it is may still change the right one. If the fault is that a CPU is
 * overlooked, that CPU could be cut unnoticed. So the parts are found from the machine, and not from the run. */
struct keep_set {
	struct pool *pool;
	const struct fake_model *model;
	const struct expected_row *wanted; /* NULL if the case is not narrowed, and then everything is kept */
	bool is_empty; /* pmulab passes the case, so a cut that changes the right value will make it fail */
	bool has_row;  /* the expectation selects a row */

	/* From the first report of pmulab's run. Without one, tasks and cgroups are taken to be counted. */
	VEC(struct kept_event) events;
	bool knows_events; /* some feed the row */
	bool counts_tasks, has_cgroups;
	cpuset chosen; /* the CPUs that are counted */
};

void keep_set_take_report(struct keep_set *keep, const struct report *report);
cpuset keep_set_cpus(struct pool *pool, const struct keep_set *keep);
bool keep_set_has_task(const struct keep_set *keep, pid_t tid);
bool keep_set_has_cgroup(const struct keep_set *keep, const char *path);
bool keep_set_has_pmu(const struct keep_set *keep, const struct model_pmu *pmu);
/* Whether any events, and their entries in `counters`, may be cut. */
bool keep_set_frees_events(const struct keep_set *keep);
/* Whether a trial still has the events that feed the row, and their entries. */
bool keep_set_is_kept(const struct keep_set *before, const struct keep_set *after);

/* A cut removes parts and the references to them. The fixture need not load afterwards: the trial shows that. */
struct cutting {
	struct pool *pool;
	struct testcase testcase;    /* is changed */
	const struct keep_set *keep; /* of the test case before the cut */
	struct map parts;            /* the names of the parts to remove; while listing, those seen */
};

static inline bool cutting_takes(const struct cutting *cutting, const char *name)
{
	return name && map_find_text(&cutting->parts, name) != MAP_ABSENT;
}

struct cutter {
	/* The names of the parts outside the keep set. Each name must stay valid while the others are cut. */
	void (*list)(struct cutting *cutting, string_vec *names);
	struct section_edit {
		const char *section;
		item_editor *editor; /* its context is the cutting */
	} edits[2];
	void (*cut_rest)(struct cutting *cutting); /* does what the edits cannot; may be NULL */
	bool needs_free_events;                    /* see keep_set_frees_events() */
};

extern const struct cutter cpu_cutter, task_cutter, cgroup_cutter;                              /* cut_targets.c */
extern const struct cutter event_cutter, pmu_cutter, alias_cutter, entry_cutter, metric_cutter; /* cut_events.c */
extern const struct cutter option_cutter, setting_cutter;                                       /* cut_settings.c */

/* Removes the cutting's parts from each use of an option whose value is a list. */
void cut_from_option(struct cutting *cutting, const char *name);
/* An item_editor whose context is a cutting. */
node_ref unless_key_is_cut(void *context, const char *key, node_ref item);

/* The cuts of time. `stamps` are those of the run's intervals. Each returns false if it has nothing to cut. */

typedef VEC(uint64_t) stamp_list;

/* Ends the run with the interval that the expectation is about. */
bool cut_later_intervals(struct cutting *cutting, const stamp_list *stamps);
/* Starts the fixture's time `n` intervals later, and moves the expectation with it. With `from_zero`, what was counted
 * until then is subtracted from the readings. */
bool cut_earlier_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n, bool from_zero);
/* For an expectation about the summary: makes the run `n` long intervals. */
bool cut_to_long_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n);
/* Keeps only the readings and wake-ups that a report uses. Without intervals, `stamps` has the end of the run. */
bool cut_unseen_readings(struct cutting *cutting, const stamp_list *stamps);

struct trial_setup {
	const char *path; /* for messages */
	string_vec table_folders;
	const struct peer *peer; /* NULL if it is pmulab that fails */
	const char *peer_file;   /* may be overwritten */
};

/* One run of a test case. */
struct trial {
	struct pool *pool; /* owns all of it */
	struct report_sink sink;
	struct keep_set keep;
	stamp_list stamps; /* of pmulab's intervals; without any, of its one report */
	bool has_intervals;
	bool pmulab_passes;
	struct result own; /* pmulab's */
	bool has_count;    /* `own` has the expected row, with a number that is not 0 */
	struct result got; /* the peer's if there is one, else pmulab's */
	struct row_failure failure;
};

/* `fixture` is the test case's, or NULL to have it loaded. The peer is run only if the trial can still fail as
 * `earlier` did, which may be NULL. Returns NULL and sets *err if it cannot be run. */
struct trial *trial_of(struct pool *parent, const struct trial_setup *setup, const struct testcase *testcase,
		       const struct fixture *fixture, const struct trial *earlier, struct error *err);
bool trial_fails_alike(const struct trial_setup *setup, const struct trial *earlier, const struct trial *later);

struct search {
	struct pool *pool;
	const struct reduce_request *request;
	struct trial_setup setup;
	struct testcase best;
	struct trial *trial; /* of `best` */
	size_t n_trials, n_kept;
};

/* Tries one cut after another, and keeps each that leaves the failure as it is, until no cut is kept. */
void search_run(struct search *search);
struct reduce_size search_size(const struct search *search);
