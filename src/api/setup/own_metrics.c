#include "api/setup/own_metrics.h"

static void define(struct pool *pool, const char *path, const fixture_metrics *metrics, metric_definitions *definitions)
{
	vec_each (metric, metrics)
		vec_add(pool, definitions,
			(struct metric_definition){
				.name = metric->name,
				.expression = metric->expression,
				.source = pool_printf(pool, "%s:%u", path, metric->position.line),
				.groups = metric->group,
				.unit = metric->unit,
				.scale = metric->scale,
				.decimals = metric->decimals,
				.threshold = metric->threshold,
				.description = metric->description,
			});
}

bool own_metrics_load(struct pool *pool, const struct fixture *fixture, const string_vec *files,
		      metric_definitions *definitions, struct error *err)
{
	for (size_t i = 0; files && i < files->n; i++) {
		fixture_metrics metrics = { 0 };
		if (!fixture_load_metrics(pool, files->at[i], &metrics, err))
			return false;
		define(pool, files->at[i], &metrics, definitions);
	}
	if (fixture)
		define(pool, fixture->path, &fixture->metrics, definitions);
	return true;
}
