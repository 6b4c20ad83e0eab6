/* events.c: collects the events that the filters choose. */
#include "engine/event/generic.h"
#include "engine/event/literals.h"
#include "engine/event/parse.h"
#include "engine/machine/hwmon.h"
#include "engine/machine/machine.h"
#include "tool/list/listing.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static bool is_chosen(const struct listing *listing, const struct listed_event *event)
{
	const struct selection *selection = &listing->selection;
	if ((event->deprecated && !listing->request->deprecated) || !listing_wants_pmu(listing, event->pmu))
		return false;
	return selection_has(selection, event->category) || selection_matches(selection, event->name) ||
	       selection_matches(selection, event->alias) || selection_matches(selection, event->topic);
}

static void offer(struct listing *listing, struct listed_event event)
{
	if (is_chosen(listing, &event))
		vec_add(listing->pool, &listing->events, event);
}

static bool some_core_has(struct listing *listing, const char *name, bool *has, struct error *err)
{
	struct machine *machine = listing->context->machine;
	struct event_list list = { .pool = listing->pool };
	const pmu_list *cores;
	if (!pmu_cores(machine, &cores, err) ||
	    ((cores->n || pmu_folder_is_hidden(machine)) && !events_parse(listing->context, name, &list, err)))
		return false;
	*has = !vec_all(event, &list.events, event_is_unknown_to_kernel(machine->backend, event));
	return true;
}

bool listing_kernel_lacks(void *data, const char *name)
{
	struct listing *listing = data;
	struct generic_event generic;
	struct error ignored;
	bool has;
	if (!generic_find(pool_strndup(listing->pool, name, strcspn(name, ":")), &generic) ||
	    !generic_is_core(&generic))
		return false;
	if (map_find_text(&listing->probed, name) == MAP_ABSENT)
		map_intern_text(&listing->probed, name, !some_core_has(listing, name, &has, &ignored) || has);
	return !map_find_text(&listing->probed, name);
}

static enum category category_of(const struct generic_event *event)
{
	if (event->source != SOURCE_COUNTER)
		return CATEGORY_TOOL;
	if (event->type == PERF_TYPE_SOFTWARE)
		return CATEGORY_SOFTWARE;
	return event->type == PERF_TYPE_HARDWARE ? CATEGORY_HARDWARE : CATEGORY_CACHE;
}

static bool collect_generic(struct listing *listing, struct error *err)
{
	generic_events all = generic_all(listing->pool);
	vec_each (generic, &all) {
		struct listed_event event = { category_of(generic), generic->name, .alias = generic->other_name };
		event.topic = event.pmu = event.category == CATEGORY_TOOL ? "tool" : NULL;
		bool exists = is_chosen(listing, &event);
		if (exists && generic_is_core(generic) && !some_core_has(listing, event.name, &exists, err))
			return false;
		if (exists)
			offer(listing, event);
	}
	return true;
}

static bool collect_tool_events(struct listing *listing, struct error *err)
{
	for (enum literal literal = 0; literal < N_LITERALS; literal++) {
		struct listed_event event = { CATEGORY_TOOL, tool_events[literal].name, .topic = "tool",
					      .description = tool_events[literal].description, .pmu = "tool" };
		double value = 0;
		/* Only these two can be unknown. */
		bool may_lack = literal == LITERAL_SLOTS || literal == LITERAL_SYSTEM_TSC_FREQ;
		if (may_lack && is_chosen(listing, &event) &&
		    !literal_read(listing->context->machine, literal, &value, err))
			return false;
		if (!isnan(value))
			offer(listing, event);
	}
	return true;
}

/* The name of the PMU without its box's number. JSON and -v name each box, as perf's do. */
static const char *shown_name(const struct listing *listing, const struct pmu *pmu)
{
	if (pmu->kind == PMU_CORE || listing->request->form == LIST_JSON || listing->request->pmu ||
	    listing->request->long_descriptions)
		return pmu->name;
	return pool_strndup(listing->pool, pmu->name, pmu_name_stem(pmu->name));
}

/* ",chip=?" for each term that the user must give. */
static const char *open_terms(struct pool *pool, const char *terms)
{
	struct buffer open = { .pool = pool };
	string_vec fields = text_split(pool, terms, ',');
	vec_each (field, &fields)
		if (text_ends_with(*field, "=?"))
			buffer_printf(&open, ",%s", *field);
	return buffer_text(&open);
}

/* A file that cannot be read or understood costs only its own entry. */
static void note_left_out(const struct listing *listing, const struct error *why)
{
	notes_add(listing->context->machine->notes, "left out: %s%s%s", why->what, why->cause ? ": " : "",
		  why->cause ? strerror(why->cause) : "");
}

static bool collect_aliases(struct listing *listing, const struct pmu *pmu, struct error *err)
{
	struct pool *pool = listing->pool;
	struct machine *machine = listing->context->machine;
	const char *pmu_name = shown_name(listing, pmu);
	const string_vec *names;
	if (!pmu_alias_names(machine, pmu, &names, err))
		return false;
	vec_each (name, names) {
		const struct pmu_alias *alias;
		if (!pmu_alias(machine, pmu, *name, &alias, err)) {
			note_left_out(listing, err);
			continue;
		}
		const char *full = pool_printf(pool, "%s/%s%s/", pmu_name, *name, open_terms(pool, alias->terms));
		bool on_core = pmu->kind == PMU_CORE;
		offer(listing,
		      (struct listed_event){ CATEGORY_PMU, on_core ? *name : full, .alias = on_core ? full : NULL,
					     .pmu = pmu_name, .on_core = on_core,
					     .scale_unit = listing_scale_unit(pool, alias->scale, alias->unit),
					     .encoding = pool_printf(pool, "%s/%s/", pmu_name, alias->terms) });
	}
	return true;
}

static bool collect_formats(struct listing *listing, const struct pmu *pmu, struct error *err)
{
	struct machine *machine = listing->context->machine;
	struct buffer terms = { .pool = listing->pool };
	const char *pmu_name = shown_name(listing, pmu);
	const string_vec *names;
	if (!pmu_format_names(machine, pmu, &names, err))
		return false;
	vec_each (name, names) {
		const struct pmu_format *format;
		if (!pmu_format(machine, pmu, *name, &format, err)) {
			note_left_out(listing, err);
			continue;
		}
		int width = __builtin_popcountll(format->bits);
		buffer_printf(&terms, "%s%s", terms.length ? "," : "", *name);
		if (width > 1)
			buffer_printf(&terms, width > 8 ? "=0..%#" PRIx64 : "=0..%" PRIu64, UINT64_MAX >> (64 - width));
	}
	const char *form = pool_printf(listing->pool, "%s/%s/modifier", pmu_name, buffer_text(&terms));
	offer(listing, (struct listed_event){ CATEGORY_RAW, form, .pmu = pmu_name });
	return true;
}

static void collect_sensors(struct listing *listing)
{
	struct pool *pool = listing->pool;
	const sensor_list *sensors;
	struct error why;
	if (!hwmon_sensors(listing->context->machine, &sensors, &why)) {
		note_left_out(listing, &why);
		return;
	}
	vec_each (sensor, sensors) {
		const char *pmu = sensor_pmu(sensor), *full = pool_printf(pool, "%s/%s/", pmu, sensor->name);
		offer(listing,
		      (struct listed_event){ CATEGORY_PMU, sensor->alias ?: full, .alias = sensor->alias ? full : NULL,
					     .pmu = pmu, .topic = "hwmon",
					     .scale_unit = listing_scale_unit(pool, sensor->scale, sensor->unit),
					     .description = sensor->quantity });
	}
}

static bool collect_vendor_events(struct listing *listing, struct error *err)
{
	struct pool *pool = listing->pool;
	struct tables *tables;
	const vendor_events *all;
	if (!events_tables(listing->context, &tables, err) || !tables_all_events(tables, &all, err))
		return false;
	vec_each (each, all) {
		const struct vendor_event *event = *each;
		pmu_list pmus = { 0 };
		if (!vendor_event_pmus(listing->context->machine, event, pool, &pmus, err))
			return false;
		vec_each (pmu, &pmus) {
			if ((*pmu)->unused)
				continue;
			bool on_core = (*pmu)->kind == PMU_CORE;
			const char *pmu_name = on_core || listing->request->pmu ? (*pmu)->name : event->pmu;
			offer(listing,
			      (struct listed_event){
				      CATEGORY_PMU, text_lower(pool_strdup(pool, event->name)), .pmu = pmu_name,
				      .topic = event->topic, .on_core = on_core, .deprecated = event->deprecated,
				      .scale_unit = listing_scale_unit(pool, event->scale, event->unit),
				      .description = event->description, .long_description = event->long_description,
				      .encoding = pool_printf(pool, "%s/%s/", pmu_name, event->terms) });
			if (pmu_name == event->pmu)
				break;
		}
	}
	return true;
}

static bool collect_from_pmus(struct listing *listing, struct error *err)
{
	const pmu_list *pmus;
	if (!selection_may_have(&listing->selection, CATEGORY_PMU))
		return true;
	if (!pmu_all(listing->context->machine, &pmus, err))
		return false;
	vec_each (pmu, pmus)
		if (!(*pmu)->unused && (!collect_aliases(listing, *pmu, err) || !collect_formats(listing, *pmu, err)))
			return false;
	collect_sensors(listing);
	return collect_vendor_events(listing, err);
}

static bool collect_tracepoints(struct listing *listing, struct error *err)
{
	struct machine *machine = listing->context->machine;
	tracepoint_list all = { 0 };
	if (!selection_may_have(&listing->selection, CATEGORY_TRACEPOINT))
		return true;
	if (!tracepoint_matching(machine, "*", "*", listing->pool, &all, err)) {
		/* Most users may not read tracefs. That is an error only if they asked for it. */
		if (listing->selection.categories & 1U << CATEGORY_TRACEPOINT)
			return false;
		if (err->cause != ENOENT && listing->request->form == LIST_TEXT)
			notes_add(machine->notes, "tracepoints are not listed: %s: %s", err->what,
				  strerror(err->cause));
		return true;
	}
	vec_each (tracepoint, &all) {
		struct listed_event event = { CATEGORY_TRACEPOINT,
					      .name = pool_printf(listing->pool, "%s:%s", tracepoint->system,
								  tracepoint->name) };
		bool countable = false;
		uint64_t id;
		if (is_chosen(listing, &event) && !tracepoint_id(machine, *tracepoint, &countable, &id, err))
			return false;
		if (!countable)
			continue;
		event.encoding = pool_printf(listing->pool, "tracepoint/config=%#" PRIx64 "/", id);
		offer(listing, event);
	}
	return true;
}

static int in_print_order(const void *first, const void *second)
{
	const struct listed_event *a = first, *b = second;
	int order = COMPARE(a->category, b->category) ?: strcmp(a->topic ?: "", b->topic ?: "");
	order = order ?: COMPARE(b->on_core, a->on_core) ?: pmu_name_compare(a->pmu ?: "", b->pmu ?: "");
	return order ?: strcmp(a->name, b->name);
}

bool listing_collect_events(struct listing *listing, struct error *err)
{
	offer(listing, (struct listed_event){ CATEGORY_RAW, .name = "rNNN" });
	offer(listing, (struct listed_event){ CATEGORY_BREAKPOINT, .name = "mem:<addr>[/len][:access]" });
	if (!collect_generic(listing, err) || !collect_tool_events(listing, err) || !collect_from_pmus(listing, err) ||
	    !collect_tracepoints(listing, err))
		return false;
	vec_sort(&listing->events, in_print_order);
	/* The boxes of one kind have each given the same entries. */
	vec_filter(event, &listing->events, event == listing->events.at || in_print_order(event, event - 1) != 0);
	return true;
}
