#include "output/naming.h"

#include "base/text.h"

const char *naming_place_kind(enum aggr_mode kind)
{
	static const char *const names[] = {
		[AGGR_GLOBAL] = "",         [AGGR_CPU] = "cpu",     [AGGR_SOCKET] = "socket", [AGGR_DIE] = "die",
		[AGGR_CLUSTER] = "cluster", [AGGR_CACHE] = "cache", [AGGR_CORE] = "core",     [AGGR_NODE] = "node",
		[AGGR_THREAD] = "thread",   [AGGR_PORT] = "port",
	};
	return names[kind];
}

const char *naming_figure(struct pool *pool, const struct metric_style *style)
{
	return *style->unit ? pool_printf(pool, "%s  %s", style->unit, style->name) : style->name;
}

const char *naming_lone_figure(struct pool *pool, const struct series *series, const struct metric_style *style)
{
	if (style->kind == METRIC_PERCENT && text_after(style->name, "of all"))
		return pool_printf(pool, "%s %s", series->name, style->name);
	return naming_figure(pool, style);
}
