/* vendor.c: matches the events of the vendor tables to the PMUs of this machine. */
#include "engine/event/resolver.h"

bool events_tables(struct event_context *context, struct tables **tables, struct error *err)
{
	struct machine *machine = context->machine;
	if (!context->tables) {
		struct cpu_identity identity = { 0 };
		int rc = files_call(machine->backend, identify_cpu, ANY_CPU, &identity);
		if (rc < 0)
			return error_set(err, -rc, "cannot identify the CPU, which chooses the vendor tables");
		context->tables = tables_new(machine->pool, context->table_folders, context->n_table_folders,
					     identity.arch, identity.cpuid, machine->notes);
	}
	*tables = context->tables;
	return true;
}

bool vendor_event_pmus(struct machine *machine, const struct vendor_event *event, struct pool *pool, pmu_list *pmus,
		       struct error *err)
{
	pmu_list named = { 0 };
	const pmu_list *candidates = &named;
	if (event->pmu ? !pmu_select(machine, tables_pmu_matches, event->pmu, pool, &named, err)
		       : !pmu_cores(machine, &candidates, err))
		return false;
	vec_each (pmu, candidates) {
		char *identifier = NULL;
		if (event->compat && !pmu_read(machine, *pmu, "identifier", &identifier, err))
			return false;
		if (!event->compat || (identifier && tables_compat_matches(pool, event->compat, text_trim(identifier))))
			vec_add(pool, pmus, *pmu);
	}
	pool_release((void *)named.at);
	return true;
}

static bool is_defined_on(const definition_list *definitions, const struct pmu *pmu)
{
	vec_each (definition, definitions)
		if (definition->pmu == pmu)
			return true;
	return false;
}

static int by_core_name(const void *a, const void *b)
{
	return strcmp(((const struct definition *)a)->pmu->name, ((const struct definition *)b)->pmu->name);
}

bool vendor_definitions(struct resolver *resolver, const char *name, const struct pmu *only, definition_list *found)
{
	struct tables *tables = NULL;
	vendor_events events = { 0 };
	if (!events_tables(resolver->context, &tables, resolver->err) ||
	    !tables_find_events(tables, name, &events, resolver->err))
		return false;
	bool all_hybrid = true;
	vec_each (each, &events) {
		const struct vendor_event *event = *each;
		struct pmu_alias alias = { .name = event->name,
					   .terms = event->terms,
					   .unit = event->unit,
					   .scale = event->scale,
					   .per_package = event->per_package };
		pmu_list pmus = { 0 };
		if (!vendor_event_pmus(resolver->machine, event, resolver->scratch, &pmus, resolver->err))
			return false;
		vec_each (pmu, &pmus) {
			if ((only ? *pmu != only : !resolver_may_use(resolver, *pmu)) || is_defined_on(found, *pmu))
				continue;
			vec_add(resolver->scratch, found, (struct definition){ *pmu, alias });
			all_hybrid = all_hybrid && (*pmu)->hybrid;
		}
	}
	if (all_hybrid)
		vec_sort(found, by_core_name);
	return true;
}
