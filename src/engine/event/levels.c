/* levels.c: the events that we read ourselves, with no counter: those of the PMU `tool`, and hwmon's sensors. */
#include "engine/event/literals.h"
#include "engine/event/resolver.h"
#include "engine/machine/hwmon.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

void event_make_level(struct event *event, uint64_t constant)
{
	event->source = SOURCE_LEVEL;
	event->snapshot = true;
	event->constant = constant;
	event->pmu = NULL;
	event->attr = (union counter_attr){ .base = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY } };
}

static bool add_level(struct resolver *resolver, struct event *event, const term_list *terms)
{
	event->unique_name = event->name;
	return encode_terms(resolver, NULL, NULL, terms, event) && resolver_add(resolver, event);
}

/* Adds nothing if the PMU `tool` has no such event. */
static bool add_tool_event(struct resolver *resolver, const char *name, const term_list *terms)
{
	for (enum literal literal = 0; literal < N_LITERALS; literal++) {
		double value;
		if (strcasecmp(name, tool_events[literal].name) != 0)
			continue;
		if (!literal_read(resolver->machine, literal, &value, resolver->err))
			return false;
		/* In Intel's metrics a bare `slots` is the hardware event, so it must stay unknown where there is
		 * none. */
		if (isnan(value) && literal == LITERAL_SLOTS && name == resolver->syntax->head)
			return true;
		struct event event = resolver_new_event(resolver, NULL);
		event_make_level(&event, isnan(value) ? 0 : (uint64_t)value);
		if (isnan(value))
			resolver_make_uncountable(resolver, &event, "this machine does not tell it");
		return add_level(resolver, &event, terms);
	}
	return true;
}

static bool sensor_matches(const struct sensor *sensor, const char *pmu, const char *name)
{
	return (!strcasecmp(name, sensor->name) || (sensor->alias && !strcasecmp(name, sensor->alias))) &&
	       (!pmu || !fnmatch(pmu, sensor->chip, FNM_CASEFOLD) || text_equal(pmu, sensor->folder));
}

/* Temperatures cannot be added up, so each sensor that matches has an origin and a row of its own. */
static bool add_sensors(struct resolver *resolver, const char *pmu, const char *name, const term_list *terms)
{
	const sensor_list *all;
	sensor_list found = { 0 };
	if (!hwmon_sensors(resolver->machine, &all, resolver->err))
		return false;
	vec_each (sensor, all)
		if (sensor_matches(sensor, pmu, name))
			vec_add(resolver->scratch, &found, *sensor);
	vec_each (sensor, &found) {
		struct event event = resolver_new_event(resolver, NULL);
		event_make_level(&event, 0);
		event.sensor_file = sensor->path;
		event.unit = sensor->unit;
		event.scale = sensor->scale;
		if (found.n > 1)
			event.name = pool_printf(resolver->list->pool, "%s/%s/", sensor_pmu(sensor), sensor->name);
		if (text_equal(sensor->unit, "J") && !resolver->context->quiet)
			notes_add(resolver->machine->notes,
				  "%s is the meter's reading, not the energy used during the run", event.name);
		resolver->list->n_origins += sensor != found.at;
		if (!add_level(resolver, &event, terms))
			return false;
	}
	return true;
}

bool resolve_level(struct resolver *resolver)
{
	const struct event_syntax *syntax = resolver->syntax;
	return hwmon_may_be_sensor(syntax->head) ? add_sensors(resolver, NULL, syntax->head, &syntax->terms)
						 : add_tool_event(resolver, syntax->head, &syntax->terms);
}

bool is_level_pmu(const char *name)
{
	return text_equal(name, "tool") || text_after(name, "hwmon");
}

bool resolve_on_level_pmu(struct resolver *resolver)
{
	const char *pmu = resolver->syntax->head, *name = NULL;
	size_t before = resolver->list->events.n;
	term_list others = { 0 };
	struct generic_event generic;
	vec_each (term, &resolver->syntax->terms) {
		if (!name && !term_is_built_in(term->name) && (!term->value || text_equal(term->name, "event")))
			name = term->value ?: term->name;
		else
			vec_add(resolver->scratch, &others, *term);
	}
	bool is_tool = text_equal(pmu, "tool");
	if (name && is_tool && generic_find(name, &generic) && generic.source != SOURCE_COUNTER)
		return resolver_add_generic(resolver, &generic, &others);
	if (name && !(is_tool ? add_tool_event(resolver, name, &others) : add_sensors(resolver, pmu, name, &others)))
		return false;
	if (resolver->list->events.n > before)
		return true;
	error_usage(resolver->err, "this machine has no %s '%.200s'", is_tool ? "event" : "sensor",
		    resolver->syntax->text);
	return error_hint(resolver->err, "`pmulab list %s` shows those that it has", is_tool ? "tool" : "hwmon");
}
