#include "lab/exec/supervisor/event_name.h"

#include "engine/event/generic.h"

const char *uncovered_event_name(struct pool *pool, const struct uncovered_event *event)
{
	generic_events all = generic_all(pool);
	vec_each (generic, &all)
		if (generic->source == SOURCE_COUNTER && generic->type == event->type &&
		    generic->config == (uint32_t)event->config[0])
			return pool_printf(pool, "%s/%s/", event->pmu, generic->name);
	struct buffer name = { .pool = pool };
	buffer_printf(&name, "%s/config=0x%jx", event->pmu, (uintmax_t)event->config[0]);
	for (size_t i = 1; i < ARRAY_LENGTH(event->config); i++)
		if (event->config[i])
			buffer_printf(&name, ",config%zu=0x%jx", i, (uintmax_t)event->config[i]);
	buffer_put_char(&name, '/');
	return buffer_text(&name);
}
