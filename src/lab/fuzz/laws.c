#include "lab/fuzz/laws.h"

#include "base/file.h"
#include "lab/fuzz/spell.h"
#include "lab/replay/replay.h"

#include <math.h>

struct trial {
	struct pool *pool;
	const struct bench *bench;
	const struct scenario *scenario;
	struct buffer text;
	const struct fixture *fixture;
	struct result result;
	struct breach *breach;
	struct error *err;
};

bool laws_replay(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
		 struct error *err)
{
	return replay(pool, &(struct replay_request){ fixture, args }, result, err);
}

static const struct fixture *load(struct trial *trial, const struct scenario *scenario, struct buffer *text)
{
	struct yaml_writer yaml = { .out = text };
	yaml_u64(&yaml, "pmulab", 1);
	spell_fixture(&yaml, scenario);
	return fixture_parse(trial->pool, trial->bench->peer_file ?: "the made-up fixture", text->data, text->length,
			     trial->err);
}

static bool count(struct trial *trial, const struct fixture *fixture, const struct scenario *scenario,
		  struct result *result)
{
	return fixture &&
	       trial->bench->count(trial->pool, fixture, spell_args(trial->pool, scenario), result, trial->err);
}

static void compare(struct trial *trial, const struct scenario *scenario, struct result right, struct result got,
		    enum comparison comparison)
{
	*trial->breach = (struct breach){ .mismatch = mismatch_find(trial->pool, &right, &got, comparison),
					  .scenario = *scenario,
					  .right = right,
					  .got = got };
}

static bool try_truth(struct trial *trial)
{
	compare(trial, trial->scenario, truth_of(trial->pool, trial->scenario), trial->result, COMPARE_COUNTS);
	return true;
}

static const struct result_row *find_ratio(const struct result *result, const struct result_row *like)
{
	vec_each (row, &result->rows)
		if (row->kind == like->kind && row->when == like->when && text_equal(row->name, like->name) &&
		    text_same(row->beside, like->beside) && text_equal(row->at, like->at) &&
		    text_same(row->cgroup, like->cgroup) && row->outcome == RESULT_NUMBER &&
		    (row->when != REPORT_INTERVAL || row->stamp_ns == like->stamp_ns))
			return row;
	return NULL;
}

/* The truth holds only those ratios that the rules settle, so pmulab may print others too. */
static bool try_ratios(struct trial *trial)
{
	struct breach *breach = trial->breach; /* try_truth() has left the truth in it */
	vec_each (right, &breach->right.rows) {
		if (right->kind == RESULT_EVENT)
			continue;
		const struct result_row *got = find_ratio(&trial->result, right);
		if (!got || fabs(got->scale - right->scale) > right->scale * 1e-3) {
			breach->mismatch = (struct mismatch){ WRONG_FIGURE, right, got };
			break;
		}
	}
	return true;
}

enum machine_change { SAME_FIXTURE, NEW_FIXTURE };

/* Only the two runs' sums are compared. The truth is used to describe a breach, and for its case's values. */
static bool try_variant(struct trial *trial, struct scenario variant, enum machine_change change, enum sum_kind kind)
{
	struct buffer text = { .pool = trial->pool };
	struct result result;
	scenario_normalize(&variant);
	if (!count(trial, change == NEW_FIXTURE ? load(trial, &variant, &text) : trial->fixture, &variant, &result))
		return false;
	if (sums_agree(trial->scenario, &trial->result, &result, kind))
		return true;
	compare(trial, &variant, truth_of(trial->pool, &variant), result, COMPARE_COUNTS);
	if (trial->breach->mismatch.symptom == NO_SYMPTOM)
		trial->breach->mismatch.symptom = WRONG_COUNT;
	return true;
}

/* Compares an aggregation with the global total, or the global total with every aggregation. */
static bool try_aggregation(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	if (variant.show_thread || variant.target == ON_COMMAND)
		return true;
	if (variant.aggr_mode != AGGR_GLOBAL) {
		variant.aggr_mode = AGGR_GLOBAL;
		return try_variant(trial, variant, SAME_FIXTURE, SUM_EACH_REPORT);
	}
	enum aggr_mode first = variant.n_threads ? AGGR_THREAD : AGGR_CPU;
	enum aggr_mode last = variant.n_threads ? AGGR_THREAD : AGGR_NODE;
	for (variant.aggr_mode = first; variant.aggr_mode <= last && trial->breach->mismatch.symptom == NO_SYMPTOM;
	     variant.aggr_mode++)
		if (!try_variant(trial, variant, SAME_FIXTURE, SUM_EACH_REPORT))
			return false;
	return true;
}

static bool try_renumbering(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	if (variant.target != ON_CPUS)
		return true;
	/* Backwards, and with gaps. */
	scenario_each (cpu, &variant, cpus)
		cpu->cpu.number = 2 * (int)(variant.cpus + variant.n_cpus - 1 - cpu);
	scenario_sort_cpus(&variant);
	return try_variant(trial, variant, NEW_FIXTURE, SUM_EACH_REPORT);
}

static bool try_reordering(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	for (size_t i = 0; i < variant.n_events; i++)
		variant.events[i] = trial->scenario->events[variant.n_events - 1 - i];
	return variant.n_events == 1 || try_variant(trial, variant, SAME_FIXTURE, SUM_EACH_REPORT);
}

static bool try_idle_thread(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	if (!variant.n_threads)
		return true;
	variant.threads[variant.n_threads++] =
		(struct scenario_thread){ .process = variant.threads[0].process, .idle = true };
	return try_variant(trial, variant, NEW_FIXTURE, SUM_EACH_REPORT);
}

static bool try_intervals(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	variant.intervals = !variant.intervals;
	return variant.runs > 1 || try_variant(trial, variant, SAME_FIXTURE, SUM_WHOLE_RUN);
}

static struct result read_back(struct trial *trial, const struct scenario *scenario, const struct result *result)
{
	struct result printed = { .status = result->status, .output = result->output, .messages = "" };
	peer_read_rows(trial->pool, spell_args(trial->pool, scenario), &printed);
	return printed;
}

/* Each format is read back from its text and held against the same rows, so all three agree. */
static bool try_formats(struct trial *trial)
{
	struct scenario variant = *trial->scenario;
	for (variant.format = 0; variant.format < N_FORMATS && trial->breach->mismatch.symptom == NO_SYMPTOM;
	     variant.format++) {
		struct result result = trial->result;
		if (variant.format != trial->scenario->format && !count(trial, trial->fixture, &variant, &result))
			return false;
		compare(trial, &variant, trial->result, read_back(trial, &variant, &result), COMPARE_PRINTED);
	}
	return true;
}

static bool try_peer(struct trial *trial)
{
	const struct bench *bench = trial->bench;
	struct result theirs;
	/* perf cannot read a fixture's metrics. */
	if (!bench->peer || trial->scenario->metric)
		return true;
	if (!file_replace(bench->peer_file, trial->text.data, trial->text.length, trial->err) ||
	    !peer_run(trial->pool, bench->peer, trial->fixture, spell_args(trial->pool, trial->scenario), &theirs,
		      trial->err))
		return false;
	struct result ours = read_back(trial, trial->scenario, &trial->result);
	peer_align_rows(trial->pool, bench->peer, &ours);
	if (found_no_supported_event(&theirs) && all_are_unsupported(&ours))
		return true;
	compare(trial, trial->scenario, ours, theirs, COMPARE_PEERS);
	return true;
}

static const struct {
	const char *name, *statement;
	bool (*try)(struct trial *trial); /* false if it cannot be tried; sets the breach if the law is broken */
} laws[N_LAWS] = {
	[LAW_TRUTH] = { "truth", "Each count equals the truth that was put in", try_truth },
	[LAW_RATIOS] = { "ratios", "Each ratio and metric is that of the true rates", try_ratios },
	[LAW_AGGREGATION] = { "aggregation", "Every aggregation adds up to the whole", try_aggregation },
	[LAW_RENUMBERING] = { "renumbering", "Renumbering the CPUs changes no sum", try_renumbering },
	[LAW_REORDERING] = { "reordering", "Reordering the events changes no sum", try_reordering },
	[LAW_IDLE_THREAD] = { "sleeper", "An idle thread changes no sum", try_idle_thread },
	[LAW_INTERVALS] = { "intervals", "Intervals add up to the total when nothing is multiplexed", try_intervals },
	[LAW_FORMATS] = { "formats", "Text, CSV and JSON agree", try_formats },
	[LAW_PEER] = { "perf", "perf prints the rows that pmulab does", try_peer },
};

const char *law_name(enum law law)
{
	return laws[law].name;
}

const char *law_statement(enum law law)
{
	return laws[law].statement;
}

bool failures_alike(struct failure a, struct failure b)
{
	if (a.law < LAW_FORMATS && b.law < LAW_FORMATS)
		return a.symptom != NO_SYMPTOM && b.symptom != NO_SYMPTOM;
	return a.law == b.law && a.symptom == b.symptom;
}

bool laws_try(struct pool *pool, const struct bench *bench, const struct scenario *scenario, struct breach *breach,
	      struct error *err)
{
	struct trial trial = { pool, bench, scenario, { .pool = pool }, .breach = breach, .err = err };
	trial.fixture = load(&trial, scenario, &trial.text);
	if (!count(&trial, trial.fixture, scenario, &trial.result))
		return false;
	breach->mismatch.symptom = NO_SYMPTOM;
	for (enum law law = 0; law < N_LAWS && breach->mismatch.symptom == NO_SYMPTOM; law++) {
		if (!laws[law].try(&trial))
			return false;
		breach->law = law;
	}
	return true;
}
