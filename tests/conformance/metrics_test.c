/* Every metric and threshold in the kernel's tables parses, and compiles with the metrics that it names. */
#include "engine/event/tables/tables.h"
#include "engine/metric/compile.h"
#include "support/test.h"

#include <strings.h>

/* A machine that has every event, and on which each literal is `literal`. */
struct model_scope {
	struct metric_scope head;
	const metric_definitions *metrics;
	double literal;
};

static bool find_metric(struct metric_scope *scope, const struct metric_definition *user, const char *name,
			const struct metric_definition **found, struct error *err UNUSED)
{
	*found = NULL;
	vec_each (metric, CONTAINER_OF(scope, struct model_scope, head)->metrics)
		if (!*found && strcasecmp(metric->name, name) == 0 && text_same(metric->pmu, user->pmu))
			*found = metric;
	return true;
}

static bool literal(struct metric_scope *scope, const struct metric_definition *user UNUSED, enum literal which UNUSED,
		    double *value, struct error *err UNUSED)
{
	*value = CONTAINER_OF(scope, struct model_scope, head)->literal;
	return true;
}

/* A name that closes a cycle is taken for an event if there is one, so this must not claim a metric's name. */
static bool has_event(struct metric_scope *scope, const struct metric_definition *user, const char *name)
{
	const struct metric_definition *metric;
	return find_metric(scope, user, name, &metric, NULL) && !metric;
}

static double retire_latency(struct metric_scope *scope, const struct metric_definition *user UNUSED,
			     const char *name UNUSED)
{
	return CONTAINER_OF(scope, struct model_scope, head)->literal;
}

static bool cpuid_is(struct metric_scope *scope, const struct metric_definition *user UNUSED,
		     const char *pattern UNUSED)
{
	return CONTAINER_OF(scope, struct model_scope, head)->literal != 0;
}

static void compile_all(const metric_definitions *metrics, double each_literal)
{
	static const struct metric_scope_ops ops = { find_metric, literal, has_event, retire_latency, cpuid_is };
	struct pool *pool = pool_new(test_pool());
	struct model_scope scope = { { &ops, pool, { .pool = pool } }, metrics, each_literal };
	vec_each (metric, metrics) {
		struct error err;
		const struct compiled_metric *compiled = metric_compile(&scope.head, metric, &err);
		assert_ok(compiled, &err);
		if (compiled->threshold_fault)
			fail_with("%s", compiled->threshold_fault);
	}
	pool_free(pool);
}

static const struct architecture {
	const char *name, *arch;
	const char *variable, *below; /* where its tables are */
	size_t at_least;              /* the MetricExpr entries of Linux 6.12; for arm64, those of the system PMUs */
} architectures[] = {
	{ "x86", "x86", "PMULAB_TABLES", "", 4617 },
	{ "arm64", "arm64", "PMULAB_TABLES", "", 188 },
	{ "powerpc", "powerpc", "PMULAB_TABLES", "", 951 },
	{ "s390", "s390", "PMULAB_TABLES", "", 58 },
	{ "x86, in 7.3", "x86", "PERF_7_3_SOURCE", "/pmu-events/arch", 4617 },
	{ "arm64, in 7.3", "arm64", "PERF_7_3_SOURCE", "/pmu-events/arch", 188 },
	{ "powerpc, in 7.3", "powerpc", "PERF_7_3_SOURCE", "/pmu-events/arch", 951 },
	{ "s390, in 7.3", "s390", "PERF_7_3_SOURCE", "/pmu-events/arch", 58 },
	{ "x86, as a build of 7.3 generates it", "x86", "PERF_7_3_BUILD", "/pmu-events/arch", 8000 },
};

static void every_metric_compiles(void **state)
{
	const struct architecture *architecture = *state;
	assert_non_null(getenv(architecture->variable));
	const char *folder = text_concat(test_pool(), getenv(architecture->variable), architecture->below);
	struct notes notes = { .pool = test_pool() };
	string_vec models = { 0 };
	struct error err;
	assert_ok(tables_models(test_pool(), folder, architecture->arch, &notes, &models, &err), &err);

	size_t n_metrics = 0;
	vec_each (model, &models) {
		struct tables *tables = tables_of_model(test_pool(), folder, architecture->arch, *model, &notes);
		const metric_definitions *metrics;
		assert_ok(tables_all_metrics(tables, &metrics, &err), &err);
		compile_all(metrics, 0);
		compile_all(metrics, 1);
		vec_each (metric, metrics)
			n_metrics += !metric->common;
	}
	print_message("%s: %zu metrics in %zu models\n", architecture->name, n_metrics, models.n);
	assert_in_range(n_metrics, architecture->at_least, SIZE_MAX);
	if (notes.lines.n)
		fail_with("%s", notes.lines.at[0]);
}

int main(void)
{
	ADD_TABLE(every_metric_compiles, architectures);
	return run_added_tests("metrics");
}
