#include "lab/import/perfdata.h"

#include "base/text.h"
#include "engine/event/generic.h"

#include <inttypes.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* For what belongs to no PMU that a fixture can declare, such as a tracepoint or a second copy of `cs`. */
static const struct pmu stand_in = { "recorded", 0x10000, PMU_OTHER };
static const struct pmu plain_core = { "cpu", PERF_TYPE_RAW, PMU_CORE };

struct speller {
	struct pool *pool;
	struct spelled_events spelled;
	struct map pmus_by_name;
	struct map taken; /* aliases, and the numbers by which the fake tells counters apart */
	uint32_t *origin_sizes;
	const struct pmu *core;
	bool is_hybrid;
};

static struct pmu_draft *draft_of(struct speller *speller, const struct pmu *pmu)
{
	pmu_drafts *pmus = &speller->spelled.pmus;
	const char *cpus_key = pmu->kind == PMU_UNCORE ? "cpumask" : pmu->has_cpus ? "cpus" : NULL;
	size_t pos = map_index_text(&speller->pmus_by_name, pmu->name, speller->pool, pmus,
				    (struct pmu_draft){ pmu->name, pmu->type, cpus_key, pmu->cpus });
	return &pmus->at[pos];
}

/* What stands between the slashes of "pmu/name/", or before the colon of "name:u". */
static const char *body_of(struct pool *pool, const char *name)
{
	const char *slash = strchr(name, '/');
	return slash ? pool_strndup(pool, slash + 1, strcspn(slash + 1, "/"))
		     : pool_strndup(pool, name, strcspn(name, ":"));
}

static bool spell_generic(struct speller *speller, const struct event *event, struct spelling *spelling)
{
	const struct perf_event_attr *attr = &event->attr.base;
	const char *body = body_of(speller->pool, event->name);
	struct generic_event generic;
	if (!generic_find(body, &generic) || generic.source != SOURCE_COUNTER || generic.type != attr->type ||
	    generic.config != (uint32_t)attr->config || event->percore)
		return false;
	const char *counter =
		event_is_hybrid(event) ? pool_printf(speller->pool, "%s/%s/", event->pmu->name, body) : body;
	const char *mode = attr->exclude_kernel == attr->exclude_user ? NULL : attr->exclude_kernel ? "user" : "kernel";
	if (mode && text_equal(body, event->name)) /* the modifier was on its group */
		return false;
	if (!map_add_text(&speller->taken, pool_printf(speller->pool, "%u %llu %s %s", attr->type, attr->config,
						       mode ?: "", event->cgroup ?: "")))
		return false;
	if (generic_is_core(&generic) && !speller->is_hybrid)
		draft_of(speller, speller->core);
	*spelling = (struct spelling){ event->name, counter, mode };
	return true;
}

static bool is_plain_alias(struct pool *pool, const struct event *event, const char *body)
{
	struct generic_event generic;
	uint64_t code;
	return *body && !body[strspn(body, NAME_CHARACTERS)] && !generic_find(body, &generic) &&
	       !generic_raw(body, true, &code) && event->pmu && !event->percore &&
	       (text_equal(event->name, body) || text_ends_with(event->name, pool_printf(pool, "/%s/", body)));
}

static struct spelling spell_alias(struct speller *speller, const struct event *event, size_t pos)
{
	struct pool *pool = speller->pool;
	const struct perf_event_attr *attr = &event->attr.base;
	bool is_core = event_is_core(event) && !speller->is_hybrid;
	const struct pmu *pmu = event->pmu && event->pmu->type > PERF_TYPE_HW_CACHE ? event->pmu
				: is_core                                           ? speller->core
										    : &stand_in;
	struct alias_files alias = {
		.name = body_of(pool, event->name),
		.terms = pool_printf(pool, "config=%#llx", attr->config),
		.scale = event->scale == 1 ? NULL : pool_printf(pool, "%.17g", event->scale),
		.unit = *event->unit ? event->unit : NULL,
		.per_package = event->per_package,
		.snapshot = event->snapshot,
	};
	if (!map_add_text(&speller->taken, pool_printf(pool, "%s/%s/", pmu->name, alias.terms)))
		alias.terms = pool_printf(pool, "%s,config2=%zu", alias.terms, pos);
	const char *typed = event->name;
	if (!is_plain_alias(pool, event, alias.name) ||
	    !map_add_text(&speller->taken, pool_printf(pool, "%s/%s/", pmu->name, alias.name))) {
		const char *terms = pool_printf(pool, "name='%s'%s", event->name, event->percore ? ",percore=1" : "");
		alias.name = pool_printf(pool, "event_%" PRIu32, event->origin.id);
		typed = speller->origin_sizes[event->origin.id] > 1
				? pool_printf(pool, "%s/%s/", alias.name, terms)
				: pool_printf(pool, "%s/%s,%s/", pmu->name, alias.name, terms);
	}
	struct pmu_draft *draft = draft_of(speller, pmu);
	vec_add(pool, &draft->aliases, alias);
	return (struct spelling){ typed, pool_printf(pool, "%s/%s/", pmu->name, alias.name) };
}

struct spelled_events spell_events(struct pool *pool, const struct recorded_run *run)
{
	const struct event_list *list = &run->events;
	struct speller speller = { pool,     { pool_array(pool, list->events.n, struct spelling) }, { pool },
				   { pool }, pool_array(pool, list->n_origins, uint32_t),           &plain_core };
	bool *is_typed = pool_array(pool, list->n_origins, bool);
	vec_each (event, &list->events)
		speller.origin_sizes[event->origin.id]++;
	vec_each (pmu, &run->pmus) {
		speller.is_hybrid |= (*pmu)->hybrid;
		if ((*pmu)->hybrid)
			draft_of(&speller, *pmu);
		else if ((*pmu)->kind == PMU_CORE)
			speller.core = *pmu;
	}
	for (size_t pos = 0; pos < list->events.n; pos++) {
		const struct event *event = &list->events.at[pos];
		struct spelling *spelling = &speller.spelled.each[pos];
		/* A sensor or a tool event has no counter to replay, and is left out. */
		if (event_is_machine_wide(event))
			spelling->typed = event_is_time(event) ? event->name : NULL;
		else if (!spell_generic(&speller, event, spelling))
			*spelling = spell_alias(&speller, event, pos);
		if (is_typed[event->origin.id])
			spelling->typed = NULL;
		is_typed[event->origin.id] = true;
	}
	return speller.spelled;
}
