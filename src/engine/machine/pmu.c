#include "base/text.h"
#include "engine/machine/pmu_details.h"
#include "engine/machine/topology.h"

/* A server has hundreds of PMUs, so each is only a name until someone needs it. */
struct pmu_cache {
	VEC(struct pmu) pmus; /* never grows once listed */
	bool cores_found;
	pmu_list cores, all;
};

static int by_name_and_number(const void *a, const void *b)
{
	return pmu_name_compare(((const struct pmu *)a)->name, ((const struct pmu *)b)->name);
}

static bool list_names(struct machine *machine, struct error *err)
{
	folder_listing entries;
	if (machine->pmus)
		return true;
	if (!machine_list(machine, machine->pool, &entries, err, PMU_FOLDER))
		return false;
	struct pmu_cache *cache = pool_one(machine->pool, struct pmu_cache);
	struct pmu_details *details = pool_array(machine->pool, entries.n, struct pmu_details);
	vec_each (entry, &entries)
		vec_add(machine->pool, &cache->pmus, (struct pmu){ .name = entry->name, .details = details++ });
	vec_sort(&cache->pmus, by_name_and_number);
	machine->pmus = cache;
	return true;
}

bool pmu_read(struct machine *machine, const struct pmu *pmu, const char *file, char **text, struct error *err)
{
	return machine_read_optional(machine, text, err, PMU_FOLDER "/%s/%s", pmu->name, file);
}

static bool is_core_by_name(const char *name)
{
	return text_equal(name, "cpu") || text_equal(name, "cpum_cf");
}

static bool may_be_core(const char *name)
{
	static const char *const others[] = {
		"breakpoint", "kprobe", "msr", "power", "software", "tracepoint", "uprobe"
	};
	return !array_any(other, others, text_equal(name, *other)) && !text_after(name, "uncore_");
}

/* Leaves the PMU as it is if the file is absent. */
static bool read_cpus(struct machine *machine, struct pmu *pmu, enum pmu_kind kind, struct error *err)
{
	char *text;
	cpuset cpus;
	if (!pmu_read(machine, pmu, kind == PMU_CORE ? "cpus" : "cpumask", &text, err))
		return false;
	if (!text)
		return true;
	if (!machine_parse_cpus(machine, machine->pool, text, &cpus, err))
		return false;
	pmu->kind = kind;
	pmu->has_cpus = true;
	if (cpuset_equal(&cpus, &pmu->cpus))
		pool_release(cpus.at);
	else
		pmu->cpus = cpus;
	return true;
}

static bool read_files(struct machine *machine, struct pmu *pmu, struct error *err)
{
	if (pmu->details->loaded)
		return true;
	char *text;
	uint64_t type;
	int rc = machine_read(machine, &text, PMU_FOLDER "/%s/type", pmu->name);
	if (rc < 0)
		return error_set(err, -rc, "cannot read %s", machine->path.data);
	if (!text_to_u64(text_trim(text), 10, &type) || type > UINT32_MAX)
		return machine_bad_file(machine, text, "a PMU's type number", err);
	pmu->type = (uint32_t)type;
	pmu->kind = is_core_by_name(pmu->name) ? PMU_CORE : PMU_OTHER;
	if (may_be_core(pmu->name) && !read_cpus(machine, pmu, PMU_CORE, err))
		return false;
	if (pmu->kind != PMU_CORE && !read_cpus(machine, pmu, PMU_UNCORE, err))
		return false;
	pmu->details->loaded = true;
	return true;
}

static int by_plain_name(const void *a, const void *b)
{
	return strcmp((*(const struct pmu *const *)a)->name, (*(const struct pmu *const *)b)->name);
}

/* The kernel refuses a task's event on a core PMU with no CPUs. When whole CPUs are counted and some are offline, such
 * a PMU is kept, since they may be its own and come back. */
static bool leave_out_unused(struct machine *machine, pmu_list *cores, struct error *err)
{
	const cpuset *online = NULL, *present = NULL;
	vec_each (core, cores) {
		struct pmu *pmu = (struct pmu *)*core;
		pmu->hybrid = cores->n > 1;
		pmu->unused = pmu->has_cpus && !pmu->cpus.n;
		if (pmu->unused && machine->counts_cpus) {
			if (!topology_online(machine, &online, err) || !topology_present(machine, &present, err))
				return false;
			pmu->unused = online->n == present->n;
		}
	}
	vec_filter(core, cores, !(*core)->unused);
	return true;
}

static bool find_cores(struct machine *machine, struct error *err)
{
	struct pmu_cache *cache = machine->pmus;
	if (cache->cores_found)
		return true;
	cache->cores.n = 0;
	vec_each (pmu, &cache->pmus) {
		char *cpus = NULL;
		bool named = is_core_by_name(pmu->name);
		if (!named && may_be_core(pmu->name) && !pmu_read(machine, pmu, "cpus", &cpus, err))
			return false;
		if (!named && !cpus)
			continue;
		if (!read_files(machine, pmu, err))
			return false;
		vec_add(machine->pool, &cache->cores, pmu);
	}
	vec_sort(&cache->cores, by_plain_name);
	cache->cores_found = leave_out_unused(machine, &cache->cores, err);
	return cache->cores_found;
}

/* Whether a core PMU is a hybrid's depends on the others. */
static bool load(struct machine *machine, struct pmu *pmu, struct error *err)
{
	return read_files(machine, pmu, err) && (pmu->kind != PMU_CORE || find_cores(machine, err));
}

static bool add_loaded(struct machine *machine, struct pmu *pmu, struct pool *pool, pmu_list *list, struct error *err)
{
	if (!load(machine, pmu, err))
		return false;
	vec_add(pool, list, pmu);
	return true;
}

bool pmu_cores(struct machine *machine, const pmu_list **cores, struct error *err)
{
	if (!list_names(machine, err))
		return false;
	*cores = &machine->pmus->cores;
	return find_cores(machine, err);
}

bool pmu_folder_is_hidden(struct machine *machine)
{
	struct error ignored;
	return !list_names(machine, &ignored) || !machine->pmus->pmus.n;
}

bool pmu_refresh_cpus(struct machine *machine, struct error *err)
{
	if (!machine->pmus)
		return true;
	vec_each (pmu, &machine->pmus->pmus)
		if (pmu->has_cpus && !read_cpus(machine, pmu, pmu->kind, err))
			return false;
	return true;
}

bool pmu_all(struct machine *machine, const pmu_list **all, struct error *err)
{
	if (!list_names(machine, err))
		return false;
	struct pmu_cache *cache = machine->pmus;
	*all = &cache->all;
	while (cache->all.n < cache->pmus.n)
		if (!add_loaded(machine, &cache->pmus.at[cache->all.n], machine->pool, &cache->all, err))
			return false;
	return true;
}

bool pmu_find(struct machine *machine, const char *name, const struct pmu **pmu, struct error *err)
{
	*pmu = NULL;
	if (!list_names(machine, err))
		return false;
	vec_each (each, &machine->pmus->pmus) {
		if (text_equal(each->name, name)) {
			*pmu = each;
			return load(machine, each, err);
		}
	}
	return true;
}

static bool read_second_name(struct machine *machine, const struct pmu *pmu, struct error *err)
{
	char *text;
	if (pmu->details->second_name_read)
		return true;
	if (!pmu_read(machine, pmu, "alias", &text, err))
		return false;
	pmu->details->second_name = text ? pool_strdup(machine->pool, text_trim(text)) : NULL;
	pmu->details->second_name_read = true;
	return true;
}

bool pmu_select(struct machine *machine, pmu_name_test *matches, const char *pattern, struct pool *pool,
		pmu_list *found, struct error *err)
{
	size_t before = found->n;
	if (!list_names(machine, err))
		return false;
	vec_each (pmu, &machine->pmus->pmus)
		if (matches(pattern, pmu->name) && !add_loaded(machine, pmu, pool, found, err))
			return false;
	if (found->n > before)
		return true;
	vec_each (pmu, &machine->pmus->pmus) {
		if (!read_second_name(machine, pmu, err))
			return false;
		const char *name = pmu->details->second_name;
		if (name && matches(pattern, name) && !add_loaded(machine, pmu, pool, found, err))
			return false;
	}
	return true;
}

bool pmu_matching(struct machine *machine, const char *pattern, struct pool *pool, pmu_list *found, struct error *err)
{
	const struct pmu *exact;
	if (!pmu_find(machine, pattern, &exact, err))
		return false;
	if (!exact)
		return pmu_select(machine, pmu_name_matches, pattern, pool, found, err);
	vec_add(pool, found, exact);
	return true;
}

bool pmu_with_alias(struct machine *machine, const char *alias, struct pool *pool, pmu_list *found, struct error *err)
{
	if (!list_names(machine, err))
		return false;
	vec_each (pmu, &machine->pmus->pmus) {
		const struct pmu_alias *its_alias;
		if (!pmu_alias(machine, pmu, alias, &its_alias, err) ||
		    (its_alias && !add_loaded(machine, pmu, pool, found, err)))
			return false;
	}
	return true;
}
