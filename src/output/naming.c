#include "output/naming.h"

#include "base/text.h"

const char *naming_metric(struct pool *pool, const struct metric_style *style)
{
	return *style->unit ? pool_printf(pool, "%s  %s", style->unit, style->name) : style->name;
}

const char *naming_lone_metric(struct pool *pool, const struct series *series, const struct metric_style *style)
{
	if (style->kind == METRIC_PERCENT && text_after(style->name, "of all"))
		return pool_printf(pool, "%s %s", series->name, style->name);
	return naming_metric(pool, style);
}
