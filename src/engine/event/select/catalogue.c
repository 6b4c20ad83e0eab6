#include "engine/event/select/catalogue.h"

#include "engine/event/select/builtin.h"
#include "engine/event/tables/tables.h"
#include "engine/machine/pmu_name.h"

#include <ctype.h>
#include <strings.h>

struct shelf_contents {
	bool filled;
	catalogue_entries entries;
	struct map places; /* by name_key() */
};

struct catalogue {
	struct pool *pool;
	struct event_context *context;
	const metric_definitions *own;
	struct shelf_contents shelves[N_SHELVES];
	struct buffer key;
};

struct catalogue *catalogue_new(struct event_context *context, const metric_definitions *own)
{
	struct pool *pool = context->machine->pool;
	struct catalogue *catalogue = pool_one(pool, struct catalogue);
	*catalogue = (struct catalogue){ .pool = pool, .context = context, .own = own, .key = { .pool = pool } };
	array_each (shelf, catalogue->shelves)
		shelf->places.pool = pool;
	return catalogue;
}

/* Valid until the next call. */
static const char *name_key(struct catalogue *catalogue, const char *name, const struct pmu *core)
{
	buffer_clear(&catalogue->key);
	buffer_printf(&catalogue->key, "%s/", core ? core->name : "");
	for (const char *c = name; *c; c++)
		buffer_put_char(&catalogue->key, (char)tolower((unsigned char)*c));
	return buffer_text(&catalogue->key);
}

bool metric_groups_have(const char *groups, const char *name)
{
	size_t length = strlen(name);
	for (const char *at = groups; at; at = strchr(at, ';')) {
		at += strspn(at, "; ");
		if (strncasecmp(at, name, length) == 0 && strchr(";", at[length + strspn(at + length, " ")]))
			return true;
	}
	return false;
}

static bool has_system_pmu(struct catalogue *catalogue, const struct metric_definition *definition, bool *has,
			   struct error *err)
{
	struct machine *machine = catalogue->context->machine;
	const pmu_list *pmus;
	*has = false;
	if (!pmu_all(machine, &pmus, err))
		return false;
	vec_each (pmu, pmus) {
		char *identifier;
		if (definition->pmu && !tables_pmu_matches(definition->pmu, (*pmu)->name))
			continue;
		if (!pmu_read(machine, *pmu, "identifier", &identifier, err))
			return false;
		*has |= identifier && tables_compat_matches(catalogue->pool, definition->compat, identifier);
	}
	return true;
}

/* Sets *applies, and for a metric of one core PMU, entry->core. */
static bool place_on_machine(struct catalogue *catalogue, struct catalogue_entry *entry, bool *applies,
			     struct error *err)
{
	const struct metric_definition *definition = &entry->definition;
	const pmu_list *cores;
	*applies = true;
	if (definition->compat)
		return has_system_pmu(catalogue, definition, applies, err);
	if (!definition->pmu)
		return true;
	if (!pmu_cores(catalogue->context->machine, &cores, err))
		return false;
	vec_each (core, cores)
		if (text_equal((*core)->name, definition->pmu))
			entry->core = *core;
	*applies = entry->core ? pmu_name_is_cputype(catalogue->context->cputype, entry->core->name)
			       : !text_after(definition->pmu, "cpu_");
	return true;
}

static bool shelve(struct catalogue *catalogue, enum shelf shelf, const struct metric_definition *definition,
		   struct error *err)
{
	struct shelf_contents *contents = &catalogue->shelves[shelf];
	struct catalogue_entry entry = { .definition = *definition, .shelf = shelf };
	bool applies;
	if (!place_on_machine(catalogue, &entry, &applies, err))
		return false;
	if (!applies)
		return true;
	const char *key = name_key(catalogue, definition->name, entry.core);
	if (map_intern_text(&contents->places, key, contents->entries.n) == contents->entries.n)
		vec_add(catalogue->pool, &contents->entries, pool_copy(catalogue->pool, &entry, 1, sizeof entry));
	else if (shelf == SHELF_OWN)
		notes_add(catalogue->context->machine->notes, "%s: metric %s is defined twice; the first one holds",
			  definition->source ?: "your metrics", definition->name);
	return true;
}

static bool definitions_for(struct catalogue *catalogue, enum shelf shelf, metric_definitions *definitions,
			    struct error *err)
{
	const metric_definitions *vendors;
	const pmu_list *cores;
	struct tables *tables;
	switch (shelf) {
	case SHELF_OWN:
		if (catalogue->own)
			*definitions = *catalogue->own;
		return true;
	case SHELF_BUILT_IN:
		builtin_add_metrics(catalogue->pool, definitions);
		return true;
	case SHELF_VENDOR:
		if (!events_tables(catalogue->context, &tables, err) || !tables_all_metrics(tables, &vendors, err))
			return false;
		*definitions = *vendors;
		return true;
	default:
		if (!pmu_cores(catalogue->context->machine, &cores, err))
			return false;
		builtin_add_stand_ins(catalogue->pool, cores, definitions);
		return true;
	}
}

/* NULL sets *err. */
static const struct shelf_contents *open_shelf(struct catalogue *catalogue, enum shelf shelf, struct error *err)
{
	struct shelf_contents *contents = &catalogue->shelves[shelf];
	metric_definitions definitions = { 0 };
	if (!contents->filled && !definitions_for(catalogue, shelf, &definitions, err))
		return NULL;
	vec_each (definition, &definitions)
		if (!shelve(catalogue, shelf, definition, err))
			return NULL;
	contents->filled = true;
	return contents;
}

bool catalogue_match(struct catalogue *catalogue, enum shelf shelf, const char *name, catalogue_entries *found,
		     struct error *err)
{
	const struct shelf_contents *contents = open_shelf(catalogue, shelf, err);
	if (!contents)
		return false;
	vec_each (entry, &contents->entries) {
		const struct metric_definition *definition = &(*entry)->definition;
		if (strcasecmp(definition->name, name) == 0 || metric_groups_have(definition->groups, name))
			vec_add(catalogue->pool, found, *entry);
	}
	return true;
}

bool catalogue_find(struct catalogue *catalogue, enum shelf shelf, const char *name, const struct pmu *core,
		    const struct catalogue_entry **found, struct error *err)
{
	const struct shelf_contents *contents = open_shelf(catalogue, shelf, err);
	if (!contents)
		return false;
	size_t place = map_find_text(&contents->places, name_key(catalogue, name, core));
	if (place == MAP_ABSENT)
		place = map_find_text(&contents->places, name_key(catalogue, name, NULL));
	*found = place == MAP_ABSENT ? NULL : contents->entries.at[place];
	return true;
}

/* A stand-in is hidden also by a vendor's group that has the name of its first: that is what -M would find. */
static bool is_hidden(struct catalogue *catalogue, const struct catalogue_entry *entry, bool *hidden, struct error *err)
{
	const struct metric_definition *definition = &entry->definition;
	const struct catalogue_entry *earlier = NULL;
	catalogue_entries vendors = { 0 };
	for (enum shelf shelf = 0; shelf < entry->shelf && !earlier; shelf++)
		if (!catalogue_find(catalogue, shelf, definition->name, entry->core, &earlier, err))
			return false;
	if (entry->shelf == SHELF_STAND_IN) {
		const char *group = pool_strndup(catalogue->pool, definition->groups, strcspn(definition->groups, ";"));
		if (!catalogue_match(catalogue, SHELF_VENDOR, group, &vendors, err))
			return false;
	}
	*hidden = earlier || vendors.n;
	return true;
}

bool catalogue_all(struct catalogue *catalogue, catalogue_entries *all, struct error *err)
{
	for (enum shelf shelf = 0; shelf < N_SHELVES; shelf++) {
		const struct shelf_contents *contents = open_shelf(catalogue, shelf, err);
		if (!contents)
			return false;
		vec_each (entry, &contents->entries) {
			bool hidden;
			if (!is_hidden(catalogue, *entry, &hidden, err))
				return false;
			if (!hidden)
				vec_add(catalogue->pool, all, *entry);
		}
	}
	return true;
}

static int compare_metrics(const void *a, const void *b)
{
	const struct metric_definition *left = *(const struct metric_definition *const *)a;
	const struct metric_definition *right = *(const struct metric_definition *const *)b;
	return strcasecmp(left->name, right->name) ?: strcmp(left->pmu ?: "", right->pmu ?: "");
}

static int compare_groups(const void *a, const void *b)
{
	return strcasecmp(((const struct listed_group *)a)->name, ((const struct listed_group *)b)->name);
}

static void list_groups(struct catalogue *catalogue, struct catalogue_listing *listing)
{
	struct map places = { .pool = catalogue->pool };
	vec_each (metric, &listing->metrics) {
		string_vec names = text_split(catalogue->pool, (*metric)->groups ?: "", ';');
		vec_each (untrimmed, &names) {
			const char *name = text_trim(pool_strdup(catalogue->pool, *untrimmed));
			if (!*name)
				continue;
			size_t place = map_intern_text(&places, name_key(catalogue, name, NULL), listing->groups.n);
			if (place == listing->groups.n)
				vec_add(catalogue->pool, &listing->groups, (struct listed_group){ .name = name });
			vec_add(catalogue->pool, &listing->groups.at[place].metrics, *metric);
		}
	}
	vec_sort(&listing->groups, compare_groups);
}

bool catalogue_list(struct event_context *context, const metric_definitions *own, struct catalogue_listing *listing,
		    struct error *err)
{
	struct catalogue *catalogue = catalogue_new(context, own);
	catalogue_entries all = { 0 };
	*listing = (struct catalogue_listing){ 0 };
	if (!catalogue_all(catalogue, &all, err))
		return false;
	vec_each (entry, &all)
		vec_add(catalogue->pool, &listing->metrics, &(*entry)->definition);
	vec_sort(&listing->metrics, compare_metrics);
	list_groups(catalogue, listing);
	return true;
}
