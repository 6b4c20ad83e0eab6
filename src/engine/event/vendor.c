/* vendor.c: matches the events of the vendor tables to the PMUs of this machine. */
#include "engine/event/resolver.h"

static bool identify(struct machine *machine, struct cpu cpu, struct cpu_identity *identity, struct error *err)
{
	int rc = files_call(machine->backend, identify_cpu, cpu, identity);
	return rc >= 0 || error_set(err, -rc, "cannot identify the CPU, which chooses the vendor tables");
}

/* Intel's hybrids have one cpuid, and one table that names the PMU of each entry. Arm has a table for each kind. */
static bool open_tables(struct event_context *context, struct error *err)
{
	struct machine *machine = context->machine;
	struct cpu_identity first = { 0 };
	const pmu_list *cores = &(pmu_list){ 0 };
	VEC(struct core_kind) kinds = { 0 };
	bool kinds_differ = false;
	if (!identify(machine, ANY_CPU, &first, err) ||
	    (!text_equal(first.arch, "x86") && !pmu_cores(machine, &cores, err)))
		return false;
	vec_each (core, cores) {
		struct cpu_identity own = { 0 };
		if ((*core)->cpus.n && !identify(machine, (*core)->cpus.at[0], &own, err))
			return false;
		vec_add(machine->pool, &kinds,
			(struct core_kind){ (*core)->name, pool_strdup(machine->pool, own.cpuid) });
		kinds_differ |= !text_equal(own.cpuid, kinds.at[0].cpuid);
	}
	context->tables = tables_of_kinds(machine->pool, context->table_folders, context->n_table_folders, first.arch,
					  kinds_differ ? kinds.at : &(struct core_kind){ .cpuid = first.cpuid },
					  kinds_differ ? kinds.n : 1, machine->notes);
	return true;
}

bool events_tables(struct event_context *context, struct tables **tables, struct error *err)
{
	bool ok = context->tables || open_tables(context, err);
	*tables = context->tables;
	return ok;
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
	return vec_any(definition, definitions, definition->pmu == pmu);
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
					   .per_package = event->per_package,
					   .retire_latency = event->retire_latency };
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
