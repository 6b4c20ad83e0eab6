#include "output/naming.h"

#include "base/text.h"

const char *naming_place_kind(enum place_kind kind)
{
	static const char *const names[] = {
		[PLACE_WHOLE] = "",          [PLACE_CPU] = "cpu",     [PLACE_SOCKET] = "socket", [PLACE_DIE] = "die",
		[PLACE_CLUSTER] = "cluster", [PLACE_CACHE] = "cache", [PLACE_CORE] = "core",     [PLACE_NODE] = "node",
		[PLACE_THREAD] = "thread",   [PLACE_PORT] = "port",
	};
	return names[kind];
}

const char *naming_figure(struct pool *pool, const struct figure_style *style)
{
	return *style->unit ? pool_printf(pool, "%s  %s", style->unit, style->name) : style->name;
}

const char *naming_lone_figure(struct pool *pool, const struct series *series, const struct figure_style *style)
{
	if (style->kind == FIGURE_PERCENT && text_after(style->name, "of all"))
		return pool_printf(pool, "%s %s", series->name, style->name);
	return naming_figure(pool, style);
}
