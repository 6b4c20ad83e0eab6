/* Tries each event's name on the made-up machine. One that does not come out as the report has it, or that the kernel
 * could not tell from another, gets a stand-in: an event of a PMU of ours that goes by the same name. */
#include "backend/fake/fixture/fixture.h"
#include "engine/event/generic.h"
#include "engine/event/parse.h"
#include "lab/import/replica/replica.h"

#include <ctype.h>

struct resolver {
	struct replica *replica;
	struct event_context context;
	generic_events generics;
	struct map counters; /* from what the fake tells counters apart by, to the first event that has it */
	struct map names;    /* the same for a name in the replay */
	struct map counterparts;
};

static size_t position_of(const struct resolver *resolver, const struct report_event *event)
{
	return (size_t)(event - resolver->replica->events.at);
}

/* The earlier event that has claimed the key in this event's cgroup, or else the event itself. */
static const struct report_event *claim(struct resolver *resolver, struct map *map, const struct report_event *event,
					const char *key)
{
	const char *cgroup = event->first->cgroup;
	const char *whole = pool_printf(resolver->replica->pool, "%s\n%s", key, cgroup ? cgroup : "");
	return &resolver->replica->events.at[map_intern_text(map, whole, position_of(resolver, event))];
}

static const char *config_key(struct pool *pool, const struct report_event *event, uint32_t type, uint64_t config)
{
	const char *mode = name_mode(&event->parts);
	return pool_printf(pool, "%u %llx %llx %llx %s", type, (unsigned long long)config, event->attr.config1,
			   event->attr.config2, mode ? mode : "");
}

static bool is_generic_type(uint32_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

static void spell_generic(const struct resolver *resolver, struct report_event *event, const struct event *parsed)
{
	uint64_t config = is_generic_type(event->attr.type) ? (uint32_t)event->attr.config : event->attr.config;
	vec_each (generic, &resolver->generics) {
		if (generic->source != SOURCE_COUNTER || generic->type != event->attr.type || generic->config != config)
			continue;
		bool as_typed = text_same(generic->other_name, event->parts.body);
		const char *name = as_typed ? generic->other_name : generic->name;
		event->counter = event_is_hybrid(parsed)
					 ? pool_printf(resolver->replica->pool, "%s/%s/", parsed->pmu->name, name)
					 : name;
	}
}

/* Links events that count the same thing on different kinds of core, as the counting engine pairs them. */
static void link_counterparts(struct resolver *resolver, struct report_event *event)
{
	struct pool *pool = resolver->replica->pool;
	bool generic = is_generic_type(event->attr.type);
	const char *meaning = config_key(pool, event, generic ? event->attr.type : PERF_TYPE_RAW,
					 generic ? (uint32_t)event->attr.config : event->attr.config);
	struct report_event *first =
		&resolver->replica->events
			 .at[map_intern_text(&resolver->counterparts, meaning, position_of(resolver, event))];
	event->counterpart = first == event ? event : first->counterpart;
	first->counterpart = event;
	if (first != event && first->first->running_percent.digits && event->first->running_percent.digits)
		notes_add(resolver->replica->notes,
			  "perf scales a task's count on each kind of core up to the whole run, so if perf printed "
			  "these, their sum is too large; they replay as printed, and so each kind's GHz and rates are "
			  "too large as well");
}

static bool shows_as_printed(const struct report_event *event, const struct event *parsed)
{
	if (event->parts.kind == NAME_CLOCK || event->parts.kind == NAME_TIME)
		return true;
	return text_equal(parsed->unit, event->first->unit) &&
	       parsed->scale == (event->scale_text ? strtod(event->scale_text, NULL) : 1);
}

static const char *spell_for_typing(struct pool *pool, const struct report_event *event)
{
	const struct name_parts *parts = &event->parts;
	if (parts->kind == NAME_OTHER || (!parts->pmu && !strpbrk(event->first->event, "[/")))
		return event->first->event;
	if (!parts->pmu)
		return pool_printf(pool, "%s%s%s", parts->body, *parts->modifiers ? ":" : "", parts->modifiers);
	return pool_printf(pool, "%s/%s/%s", parts->pmu, parts->body, parts->modifiers);
}

static bool resolve_natively(struct resolver *resolver, struct report_event *event)
{
	struct replica *replica = resolver->replica;
	struct event_list list = { .pool = replica->pool };
	struct error why_not;
	event->typed = spell_for_typing(replica->pool, event);
	if (event->parts.kind == NAME_OTHER || !events_parse(&resolver->context, event->typed, &list, &why_not) ||
	    list.events.n != 1 || !shows_as_printed(event, list.events.at))
		return false;
	const struct event *parsed = list.events.at;
	event->attr = parsed->attr.base;
	event->shown = replica->aggr_mode == AGGR_CPU || event_is_hybrid(parsed) ? parsed->unique_name : parsed->name;
	if (parsed->source != SOURCE_COUNTER)
		return true;
	if (parsed->attr.config3 || parsed->attr.config4 || parsed->attr.base.type == PERF_TYPE_BREAKPOINT)
		return false;

	const struct report_event *owner =
		claim(resolver, &resolver->counters, event,
		      config_key(replica->pool, event, event->attr.type, event->attr.config));
	if (owner->digest != event->digest ||
	    claim(resolver, &resolver->names, event, event->shown)->digest != event->digest)
		return false;
	event->has_counters = owner == event;
	if (!event->counter)
		spell_generic(resolver, event, parsed);
	if (event->has_counters && event_is_hybrid(parsed) && replica->target != TARGET_CPUS)
		link_counterparts(resolver, event);
	return true;
}

/* A metric's name has to be one word. */
static char *name_for_stand_in(const struct replica *replica, const struct report_event *event)
{
	const char *name = event->first->event, *space = strrchr(name, ' ');
	if (replica->report->metric_only && space && strchr(space, '_'))
		name = space + 1;
	char *safe = pool_strdup(replica->pool, name);
	for (char *c = safe; *c; c++)
		if (*c == '\'' || !text_utf8_length((char[]){ *c, 0 }) || (unsigned char)*c < ' ' ||
		    (replica->report->metric_only && !isalnum((unsigned char)*c)))
			*c = '_';
	return safe;
}

static void use_stand_in(struct resolver *resolver, struct report_event *event)
{
	struct replica *replica = resolver->replica;
	const char *name = name_for_stand_in(replica, event);
	event->shown = name;
	for (unsigned turn = 2; claim(resolver, &resolver->names, event, event->shown) != event; turn++)
		event->shown = pool_printf(replica->pool, "%s_%u", name, turn);
	event->counter = replica_declare_stand_in(replica, event);
	event->typed = pool_printf(replica->pool, "%.*s,name='%s'/", (int)strlen(event->counter) - 1, event->counter,
				   event->shown);
	event->is_stand_in = event->has_counters = true;
	if (replica->report->metric_only)
		return;
	if (event->shown != name)
		notes_add(replica->notes, "%s:%u: %s is listed again with other counts, which replay as %s",
			  replica->name, event->first->line, event->first->event, event->shown);
	else
		notes_add(replica->notes, "%s:%u: %s replays through a stand-in, %s", replica->name, event->first->line,
			  event->first->event, event->counter);
}

bool replica_resolve_events(struct replica *replica, struct error *err)
{
	struct pool *pool = replica->pool;
	struct buffer text = { .pool = pool };
	replica_write_machine(replica, &(struct yaml_writer){ .out = &text });
	const struct fixture *fixture = fixture_parse(pool, "the fixture", text.data, text.length, err);
	if (!fixture)
		return error_prefix(err, "%s:%u: cannot make up a machine for this report: ", replica->name,
				    replica->report->line);
	struct notes ignored = { .pool = pool };
	struct resolver resolver = { replica, .generics = generic_all(pool), .counters.pool = pool, .names.pool = pool,
				     .counterparts.pool = pool };
	resolver.context.machine = machine_new(pool, fake_backend_new(pool, fixture->model), &ignored);
	vec_each (event, &replica->events)
		if (!resolve_natively(&resolver, event))
			use_stand_in(&resolver, event);
	return true;
}
