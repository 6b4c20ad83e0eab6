#include "support/laws.h"

#include "backend/fake/model.h"
#include "lab/replay/replay.h"
#include "support/fake.h"

#include <math.h>

const struct scheduled_machine scheduled_machines[] = {
	{ "core-i7-12700h" }, { "core-i5-12400" },  { "core-ultra-9-285h" },
	{ "xeon-gold-6140" }, { "xeon-gold-5415" }, { "epyc-72f3" },
	{ "ampere-altra" },   { "rk3588" },         { "apple-m1" },
};

/* So many metrics are counted in one run, which makes them compete for the counters. */
enum { BATCH = 8, MOST_KINDS = 3, MOST_SHOWN = 10 };

/* What a metric is made of. Law 3 applies to the first two, and law 4 to the first. */
enum inputs { CORE_EVENT_RATIO, ONLY_TASK_EVENTS, ANY_EVENTS };

/* Metrics that are counted together have the same inputs, and are defined for the same kinds of core. */
struct metric_class {
	enum inputs inputs;
	unsigned kinds; /* a bit for each of the variants' */
	string_vec names;
};

typedef VEC(struct metric_class) metric_classes;

struct variants {
	const struct fixture *real, *roomy, *cramped, *longer;
	const struct fixture *staying[MOST_KINDS], *one_kind[MOST_KINDS]; /* as the model's core PMUs */
	size_t n_kinds;                                                   /* 0 unless it is a hybrid */
};

struct trial {
	const struct law_request *request;
	const struct fake_model *model;
	struct pool *pool; /* of one batch */
	const char *user, *args;
	size_t n_broken;
};

/* The command is long, so that rounding a count to a whole number changes it very little. */
static const struct fixture *variant(const struct trial *trial, const char *machine, const char *pmus,
				     const char *workload)
{
	return test_fixture(pool_printf(test_pool(), "extends: %s\nmachine: {%s%s}\npmus: {%s}\nworkload: {%s%s}\n%s",
					trial->request->machine, trial->user, machine, pmus,
					strstr(workload, "seconds") ? "" : "seconds: 1e5, ", workload,
					trial->request->more_yaml ?: ""));
}

static const char *on_scheduled_pmus(const struct fake_model *model, const char *keys)
{
	struct buffer pmus = { .pool = test_pool() };
	vec_each (pmu, &model->pmus)
		if (pmu->is_scheduled)
			buffer_printf(&pmus, "%s: {%s}, ", pmu->name, keys);
	return buffer_text(&pmus);
}

static const struct fixture *with_one_kind(const struct trial *trial, const struct model_pmu *kind)
{
	const struct fake_model *model = trial->model;
	struct buffer pmus = { .pool = test_pool() };
	vec_each (pmu, &model->core_pmus)
		buffer_printf(&pmus, *pmu == kind ? "%s: {cpus: 0-%zu}, " : "%s: null, ", (*pmu)->name,
			      model->cpus.n - 1);
	const char *cpuid = model_cpu(model, kind->cpus.at[0])->cpuid;
	return variant(trial,
		       cpuid ? pool_printf(test_pool(), "cpus: null, cores: %zu, cpuid: '%s'", model->cpus.n, cpuid)
			     : "",
		       buffer_text(&pmus), "runs_on: 0");
}

static struct variants variants_of(const struct trial *trial)
{
	const struct fake_model *model = trial->model;
	struct variants variants = {
		.real = variant(trial, "", "", ""),
		.longer = variant(trial, "", "", "seconds: 2e5"),
		.roomy = variant(trial, "",
				 on_scheduled_pmus(model, "general_counters: 9999, only_on: null, driver: plain"), ""),
		.cramped = variant(trial, "", on_scheduled_pmus(model, "general_counters: 2, only_on: null"), ""),
	};
	vec_each (pmu, &model->core_pmus)
		if (model->is_hybrid && (*pmu)->cpus.n) {
			variants.staying[variants.n_kinds] = variant(
				trial, "", "", pool_printf(test_pool(), "runs_on: %d", (*pmu)->cpus.at[0].number));
			variants.one_kind[variants.n_kinds++] = with_one_kind(trial, *pmu);
		}
	return variants;
}

static struct result run(const struct trial *trial, const struct fixture *fixture, const char *more_args)
{
	string_vec args = text_split(trial->pool, pool_printf(trial->pool, "%s %strue", trial->args, more_args), ' ');
	struct result result;
	struct error err;
	assert_ok(replay(trial->pool, &(struct replay_request){ fixture, args, trial->request->table_folders }, &result,
			 &err),
		  &err);
	return result;
}

static bool has_value(const struct result_row *row)
{
	return row->outcome == RESULT_NUMBER && !text_same(row->state, "partial");
}

static double value_of(const struct result_row *row)
{
	return (double)row->count * row->scale;
}

enum rows {
	COUNTS,
	RATIOS_AND_METRICS,
	SHARED_RATIOS_AND_METRICS,  /* a ratio may be missing, since it needs its partner in the same group */
	RENAMED_RATIOS_AND_METRICS, /* the events beside which they stand have other names */
};

static bool is_counterpart(enum rows rows, const struct result_row *row, const struct result_row *other)
{
	return other->kind == row->kind && has_value(other) && text_equal(other->name, row->name) &&
	       (row->kind != RESULT_RATIO || rows == RENAMED_RATIOS_AND_METRICS ||
		text_equal(other->beside, row->beside));
}

/* Each such row of `got` that has a value must be in `right` too, with the same value. */
static void hold_against(struct trial *trial, const char *law, enum rows rows, struct result got, struct result right)
{
	vec_each (row, &got.rows) {
		if (!has_value(row) || (row->kind == RESULT_EVENT) != (rows == COUNTS))
			continue;
		struct buffer others = { .pool = trial->pool };
		bool agrees = false;
		vec_each (other, &right.rows)
			if (is_counterpart(rows, row, other)) {
				agrees |= fabs(value_of(row) - value_of(other)) <= 1e-5 * fabs(value_of(other)) + 1e-6;
				buffer_printf(&others, " %.9g", value_of(other));
			}
		agrees |= !others.length && rows == SHARED_RATIOS_AND_METRICS && row->kind == RESULT_RATIO;
		if (!agrees && ++trial->n_broken <= MOST_SHOWN)
			print_error("%s: %s %s is %.9g, but the other run has%s: {%s} %s\n", law,
				    row->beside ?: "event", row->name, value_of(row),
				    others.length ? buffer_text(&others) : " no value", trial->user, trial->args);
	}
}

/* With counters enough, what the kernel counted is the truth, and needs no scaling. */
static void try_laws_1_and_2(struct trial *trial, const struct variants *variants)
{
	struct result truth = run(trial, variants->roomy, "--no-scale "), roomy = run(trial, variants->roomy, "");
	struct result real = run(trial, variants->real, ""), cramped = run(trial, variants->cramped, "");
	if (real.status != roomy.status || cramped.status != roomy.status)
		fail_with("%s: the number of counters decides whether it runs:\n%s%s", trial->args, real.messages,
			  cramped.messages);
	hold_against(trial, "law 1", COUNTS, real, truth);
	hold_against(trial, "law 1", COUNTS, cramped, truth);
	hold_against(trial, "law 2", SHARED_RATIOS_AND_METRICS, real, roomy);
	hold_against(trial, "law 2", SHARED_RATIOS_AND_METRICS, cramped, roomy);
}

static void try_laws_3_and_4(struct trial *trial, const struct variants *variants, const struct metric_class *class)
{
	struct result moving = run(trial, variants->real, ""), on_any_kind = { 0 };
	for (size_t kind = 0; kind < variants->n_kinds; kind++) {
		struct result staying = run(trial, variants->staying[kind], "");
		struct result one_kind = { 0 };
		if (class->kinds >> kind & 1)
			one_kind = run(trial, variants->one_kind[kind], "");
		hold_against(trial, "law 3", RENAMED_RATIOS_AND_METRICS, one_kind, staying);
		if (class->inputs != CORE_EVENT_RATIO)
			continue;
		hold_against(trial, "law 3", RENAMED_RATIOS_AND_METRICS, staying, one_kind);
		hold_against(trial, "law 4", RATIOS_AND_METRICS, staying, moving);
		vec_each (row, &staying.rows)
			vec_add(trial->pool, &on_any_kind.rows, *row);
	}
	if (class->inputs == CORE_EVENT_RATIO)
		hold_against(trial, "law 4", RATIOS_AND_METRICS, moving, on_any_kind);
}

static void try_batch(struct trial *trial, const struct variants *variants, const char *args,
		      const struct metric_class *class)
{
	trial->pool = pool_new(test_pool());
	trial->args = args;
	try_laws_1_and_2(trial, variants);
	if (variants->n_kinds && class->inputs != ANY_EVENTS && !text_after(args, "-a "))
		try_laws_3_and_4(trial, variants, class);
	pool_free(trial->pool);
}

static bool is_core_event(const struct fake_model *model, const char *name)
{
	vec_each (pmu, &model->core_pmus)
		if (text_after(name, (*pmu)->name))
			return true;
	return false;
}

static enum inputs inputs_of(const struct fake_model *model, struct result result)
{
	enum inputs inputs = CORE_EVENT_RATIO;
	vec_each (row, &result.rows)
		if (row->cpus)
			return ANY_EVENTS;
		else if (row->kind == RESULT_EVENT && !is_core_event(model, row->name))
			inputs = ONLY_TASK_EVENTS;
	return inputs;
}

static bool has_metric_value(struct result result)
{
	vec_each (row, &result.rows)
		if (row->kind == RESULT_METRIC && has_value(row))
			return true;
	return false;
}

/* Whether a metric is a total, such as the number of instructions, and not a ratio. */
static bool grows_with_time(struct result result, struct result longer)
{
	for (size_t i = 0; i < result.rows.n && i < longer.rows.n; i++)
		if (result.rows.at[i].kind == RESULT_METRIC &&
		    fabs(value_of(&longer.rows.at[i])) > 1.9 * fabs(value_of(&result.rows.at[i])))
			return true;
	return false;
}

static void add_to_class(metric_classes *classes, struct metric_class like, const char *name)
{
	struct metric_class *found = NULL;
	vec_each (class, classes)
		if (class->inputs == like.inputs && class->kinds == like.kinds)
			found = class;
	found = found ?: vec_add(test_pool(), classes, like);
	vec_add(test_pool(), &found->names, name);
}

/* Counts each metric alone, and keeps those that the machine can count. Returns how many have a value. */
static size_t classify(struct trial *trial, metric_classes *classes)
{
	struct variants variants = variants_of(trial);
	size_t n_with_value = 0;
	vec_each (metric, &trial->request->metrics) {
		trial->pool = pool_new(test_pool());
		trial->args = pool_printf(trial->pool, "-M %s", *metric);
		struct result result = run(trial, variants.real, "");
		struct metric_class class = { inputs_of(trial->model, result) };
		if (variants.n_kinds && class.inputs == CORE_EVENT_RATIO &&
		    grows_with_time(result, run(trial, variants.longer, "")))
			class.inputs = ONLY_TASK_EVENTS;
		for (size_t kind = 0; !result.status && class.inputs != ANY_EVENTS && kind < variants.n_kinds; kind++)
			class.kinds |= (unsigned)!run(trial, variants.one_kind[kind], "").status << kind;
		if (!result.status)
			add_to_class(classes, class, *metric);
		n_with_value += has_metric_value(result);
		pool_free(trial->pool);
	}
	return n_with_value;
}

size_t assert_laws_hold(const struct law_request *request)
{
	static const struct {
		const char *user, *target;
	} ways[] = {
		{ "", "" },
		{ "", "-a " },
		{ "privileged: false, ", "" },
		{ "privileged: false, paranoid: 0, ", "-a " },
	};
	struct trial trial = { request, .user = "" };
	trial.model = variant(&trial, "", "", "")->model;
	metric_classes classes = { 0 };
	size_t n_with_value = classify(&trial, &classes);
	array_each (way, ways) {
		trial.user = way->user;
		struct variants variants = variants_of(&trial);
		try_batch(&trial, &variants, pool_printf(test_pool(), "%s-ddd", way->target),
			  &(struct metric_class){ CORE_EVENT_RATIO, ~0U });
		vec_each (class, &classes)
			for (size_t i = 0; i < class->names.n; i += BATCH) {
				const char *names = text_join(test_pool(), class->names.at + i,
							      earlier(BATCH, class->names.n - i), ",");
				try_batch(&trial, &variants, pool_printf(test_pool(), "%s-M %s", way->target, names),
					  class);
			}
	}
	assert_int_equal(trial.n_broken, 0);
	return n_with_value;
}
