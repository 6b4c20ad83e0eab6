#include "engine/event/select/catalogue.h"

#include "engine/event/select/metrics.h"

#include <strings.h>

struct layer_contents {
	bool loaded;
	catalogue_entries entries;
	struct map indexes; /* by name_key() */
};

struct catalogue {
	struct pool *pool;
	struct event_context *context;
	const metric_definitions *own;
	struct layer_contents layers[N_LAYERS];
	struct buffer key;
};

struct catalogue *catalogue_new(struct event_context *context, const metric_definitions *own)
{
	struct pool *pool = context->machine->pool;
	struct catalogue *catalogue = pool_make(
		pool, (struct catalogue){ .pool = pool, .context = context, .own = own, .key = { .pool = pool } });
	array_each (layer, catalogue->layers)
		layer->indexes.pool = pool;
	return catalogue;
}

/* Valid until the next call. */
static const char *name_key(struct catalogue *catalogue, const char *name, const struct pmu *core)
{
	buffer_clear(&catalogue->key);
	buffer_printf(&catalogue->key, "%s/%s", core ? core->name : "", name);
	return text_lower(buffer_text(&catalogue->key));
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
static bool match_to_machine(struct catalogue *catalogue, struct catalogue_entry *entry, bool *applies,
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

static bool add_definition(struct catalogue *catalogue, enum metric_layer layer,
			   const struct metric_definition *definition, struct error *err)
{
	struct layer_contents *contents = &catalogue->layers[layer];
	struct catalogue_entry entry = { .definition = *definition, .layer = layer };
	bool applies;
	if (!match_to_machine(catalogue, &entry, &applies, err))
		return false;
	if (!applies)
		return true;
	const char *key = name_key(catalogue, definition->name, entry.core);
	if (map_intern_text(&contents->indexes, key, contents->entries.n) == contents->entries.n)
		vec_add(catalogue->pool, &contents->entries, pool_copy(catalogue->pool, &entry, 1, sizeof entry));
	else if (layer == LAYER_USER)
		notes_add(catalogue->context->machine->notes,
			  "%s: metric %s is defined twice; the first definition is used",
			  definition->source ?: "your metrics", definition->name);
	return true;
}

static bool definitions_for(struct catalogue *catalogue, enum metric_layer layer, metric_definitions *definitions,
			    struct error *err)
{
	const metric_definitions *vendors;
	const pmu_list *cores;
	struct tables *tables;
	switch (layer) {
	case LAYER_USER:
		if (catalogue->own)
			*definitions = *catalogue->own;
		return true;
	case LAYER_BUILT_IN:
		builtin_add_metrics(catalogue->pool, definitions);
		return true;
	case LAYER_VENDOR:
	case LAYER_COMMON:
		if (!events_tables(catalogue->context, &tables, err) || !tables_all_metrics(tables, &vendors, err))
			return false;
		if (layer == LAYER_COMMON)
			builtin_add_common(catalogue->pool, definitions);
		vec_each (metric, vendors)
			if (metric->common == (layer == LAYER_COMMON))
				vec_add(catalogue->pool, definitions, *metric);
		return true;
	default:
		if (!pmu_cores(catalogue->context->machine, &cores, err))
			return false;
		builtin_add_fallbacks(catalogue->pool, cores, definitions);
		return true;
	}
}

/* NULL sets *err. */
static const struct layer_contents *load_layer(struct catalogue *catalogue, enum metric_layer layer, struct error *err)
{
	struct layer_contents *contents = &catalogue->layers[layer];
	metric_definitions definitions = { 0 };
	if (!contents->loaded && !definitions_for(catalogue, layer, &definitions, err))
		return NULL;
	vec_each (definition, &definitions)
		if (!add_definition(catalogue, layer, definition, err))
			return NULL;
	contents->loaded = true;
	return contents;
}

bool catalogue_match(struct catalogue *catalogue, enum metric_layer layer, const char *name, catalogue_entries *found,
		     struct error *err)
{
	const struct layer_contents *contents = load_layer(catalogue, layer, err);
	if (!contents)
		return false;
	vec_each (entry, &contents->entries) {
		const struct metric_definition *definition = &(*entry)->definition;
		if (strcasecmp(definition->name, name) == 0 || metric_groups_have(definition->groups, name))
			vec_add(catalogue->pool, found, *entry);
	}
	return true;
}

bool catalogue_find(struct catalogue *catalogue, enum metric_layer layer, const char *name, const struct pmu *core,
		    const struct catalogue_entry **found, struct error *err)
{
	const struct layer_contents *contents = load_layer(catalogue, layer, err);
	if (!contents)
		return false;
	size_t index = map_find_text(&contents->indexes, name_key(catalogue, name, core));
	if (index == MAP_ABSENT)
		index = map_find_text(&contents->indexes, name_key(catalogue, name, NULL));
	*found = index == MAP_ABSENT ? NULL : contents->entries.at[index];
	return true;
}

/* A fallback is hidden also if the vendor defines its first group, because -M would find the vendor's. */
static bool is_hidden(struct catalogue *catalogue, const struct catalogue_entry *entry, bool *hidden, struct error *err)
{
	const struct metric_definition *definition = &entry->definition;
	const struct catalogue_entry *earlier = NULL;
	catalogue_entries vendors = { 0 };
	for (enum metric_layer layer = 0; layer < entry->layer && !earlier; layer++)
		if (!catalogue_find(catalogue, layer, definition->name, entry->core, &earlier, err))
			return false;
	if (entry->layer == LAYER_FALLBACK) {
		const char *group = pool_strndup(catalogue->pool, definition->groups, strcspn(definition->groups, ";"));
		if (!catalogue_match(catalogue, LAYER_VENDOR, group, &vendors, err))
			return false;
	}
	*hidden = earlier || vendors.n;
	return true;
}

bool catalogue_all(struct catalogue *catalogue, catalogue_entries *all, struct error *err)
{
	for (enum metric_layer layer = 0; layer < N_LAYERS; layer++) {
		const struct layer_contents *contents = load_layer(catalogue, layer, err);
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
	const struct metric_definition *left = &(*(const struct catalogue_entry *const *)a)->definition;
	const struct metric_definition *right = &(*(const struct catalogue_entry *const *)b)->definition;
	return strcasecmp(left->name, right->name) ?: strcmp(left->pmu ?: "", right->pmu ?: "");
}

static int compare_groups(const void *a, const void *b)
{
	return strcasecmp(((const struct listed_group *)a)->name, ((const struct listed_group *)b)->name);
}

static void list_groups(struct catalogue *catalogue, struct catalogue_listing *listing)
{
	struct map indexes = { .pool = catalogue->pool };
	vec_each (metric, &listing->metrics) {
		string_vec names = text_items(catalogue->pool, (*metric)->definition.groups ?: "", ';');
		vec_each (name, &names) {
			size_t index = map_index_text(&indexes, name_key(catalogue, *name, NULL), catalogue->pool,
						      &listing->groups, (struct listed_group){ .name = *name });
			vec_add(catalogue->pool, &listing->groups.at[index].metrics, *metric);
		}
	}
	vec_sort(&listing->groups, compare_groups);
}

bool catalogue_list(struct event_context *context, const metric_definitions *own, struct catalogue_listing *listing,
		    struct error *err)
{
	struct catalogue *catalogue = catalogue_new(context, own);
	*listing = (struct catalogue_listing){ .catalogue = catalogue };
	if (!catalogue_all(catalogue, &listing->metrics, err))
		return false;
	vec_sort(&listing->metrics, compare_metrics);
	list_groups(catalogue, listing);
	return true;
}
