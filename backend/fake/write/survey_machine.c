#include "backend/fake/write/surveyor.h"

#include "base/text.h"

#define CPU_FOLDER "/sys/devices/system/cpu"
#define NODE_FOLDER "/sys/devices/system/node"

/* The number in a name such as "node3", or -1. */
static int number_in(const char *name, const char *prefix)
{
	const char *digits = text_after(name, prefix);
	int number;
	return digits && text_to_int(digits, &number) && number < CPU_LIMIT ? number : -1;
}

/* A copy may lack the two lists, and have only the CPUs' folders. */
static cpuset find_cpus(struct surveyor *surveyor, cpuset *offline)
{
	const char *online_text = survey_text(surveyor, CPU_FOLDER "/online");
	cpuset online = survey_cpus(surveyor, online_text);
	cpuset present = survey_cpus(surveyor, survey_text(surveyor, CPU_FOLDER "/present"));
	folder_listing entries = online_text ? (folder_listing){ 0 } : survey_folder(surveyor, CPU_FOLDER);
	vec_each (entry, &entries) {
		struct cpu cpu = { number_in(entry->name, "cpu") };
		if (cpu.number >= 0)
			cpuset_add(surveyor->pool,
				   text_same(survey_text(surveyor, CPU_FOLDER "/%s/online", entry->name), "0")
					   ? &present
					   : &online,
				   cpu);
	}
	vec_each (cpu, &present)
		if (!cpuset_has(&online, *cpu))
			vec_add(surveyor->pool, offline, *cpu);
	return online;
}

static int read_id(struct surveyor *surveyor, struct cpu cpu, const char *name)
{
	return survey_id(surveyor, survey_text(surveyor, CPU_FOLDER "/cpu%d/topology/%s", cpu.number, name));
}

/* A cache goes by the first CPU in its list. */
static void read_caches(struct surveyor *surveyor, struct cpu_draft *cpu, struct machine_draft *machine,
			struct pool *keep)
{
	const char *folder = pool_printf(surveyor->pool, CPU_FOLDER "/cpu%d/cache", cpu->cpu.number);
	folder_listing entries = survey_folder(surveyor, folder);
	cpu->l2 = cpu->l3 = DRAFT_ABSENT;
	vec_each (entry, &entries) {
		if (number_in(entry->name, "index") < 0)
			continue;
		int level = survey_id(surveyor, survey_text(surveyor, "%s/%s/level", folder, entry->name));
		int *id = level == 2 ? &cpu->l2 : level == 3 ? &cpu->l3 : NULL;
		if (!id || *id != DRAFT_ABSENT)
			continue;
		const char *list = survey_text(surveyor, "%s/%s/shared_cpu_list", folder, entry->name);
		if (list)
			*id = survey_id(surveyor,
					*list ? pool_strndup(surveyor->pool, list, strcspn(list, ",-")) : NULL);
	}
	if (!entries.n) {
		vec_add(keep, &machine->missing_files, pool_strdup(keep, folder));
		return;
	}
	if (cpu->l2 == DRAFT_ABSENT)
		vec_add(keep, &machine->missing_files, pool_printf(keep, "%s/index2", folder));
	if (cpu->l3 == DRAFT_ABSENT)
		vec_add(keep, &machine->missing_files, pool_printf(keep, "%s/index3", folder));
}

static int linked_node(struct surveyor *surveyor, struct cpu cpu)
{
	folder_listing entries = survey_folder(surveyor, pool_printf(surveyor->pool, CPU_FOLDER "/cpu%d", cpu.number));
	vec_each (entry, &entries)
		if (number_in(entry->name, "node") >= 0)
			return number_in(entry->name, "node");
	return DRAFT_ABSENT;
}

static void read_nodes(struct surveyor *surveyor, const cpuset *online, struct machine_draft *machine)
{
	folder_listing entries = survey_folder(surveyor, NODE_FOLDER);
	vec_each (entry, &entries) {
		int node = number_in(entry->name, "node");
		if (node < 0)
			continue;
		cpuset cpus = survey_cpus(surveyor, survey_text(surveyor, NODE_FOLDER "/%s/cpulist", entry->name));
		struct cpu_pos pos;
		vec_each (cpu, &cpus)
			if (cpuset_find(online, *cpu, &pos))
				machine->cpus.at[pos.pos].node = node;
		if (!cpuset_intersect(surveyor->pool, &cpus, online).n)
			cpuset_add(surveyor->pool, &machine->memory_nodes, (struct cpu){ node });
		pool_release(cpus.at);
	}
}

static bool have_same_ids(const struct cpu_draft *a, const struct cpu_draft *b)
{
	return a->socket == b->socket && a->die == b->die && a->cluster == b->cluster && a->core == b->core;
}

/* The position of the first CPU of the core: threads are those that the ids and the sibling list both say are. */
static size_t first_thread(struct surveyor *surveyor, const cpuset *online, const struct machine_draft *machine,
			   size_t own, size_t namesake)
{
	const struct cpu_draft *cpu = &machine->cpus.at[own];
	const char *text = survey_text(surveyor, CPU_FOLDER "/cpu%d/topology/core_cpus_list", cpu->cpu.number);
	text = text ?: survey_text(surveyor, CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu->cpu.number);
	if (!text)
		return cpu->core >= 0 ? namesake : own;
	cpuset siblings = survey_cpus(surveyor, text);
	struct cpu_pos pos;
	size_t first = own;
	vec_each (sibling, &siblings)
		if (cpuset_find(online, *sibling, &pos) && pos.pos < first &&
		    have_same_ids(cpu, &machine->cpus.at[pos.pos]))
			first = pos.pos;
	pool_release(siblings.at);
	return first;
}

/* Sibling lists are kept only where the ids alone would give other cores. */
static void find_siblings(struct surveyor *surveyor, const cpuset *online, struct machine_draft *machine)
{
	struct pool *pool = surveyor->pool;
	struct map by_ids = { .pool = pool };
	size_t *firsts = pool_array(pool, online->n, size_t), *namesakes = pool_array(pool, online->n, size_t);
	cpuset *threads = pool_array(pool, online->n, cpuset);
	bool *misleads = pool_array(pool, online->n, bool);
	for (size_t i = 0; i < online->n; i++) {
		const struct cpu_draft *cpu = &machine->cpus.at[i];
		const int ids[] = { cpu->socket, cpu->die, cpu->core };
		namesakes[i] = map_intern(&by_ids, ids, sizeof ids, i);
		size_t first = first_thread(surveyor, online, machine, i, namesakes[i]);
		firsts[i] = first < i ? firsts[first] : i;
		vec_add(pool, &threads[firsts[i]], cpu->cpu);
		misleads[namesakes[i]] |= firsts[i] != (cpu->core >= 0 ? namesakes[i] : i);
	}
	for (size_t i = 0; i < online->n; i++)
		if (misleads[namesakes[i]])
			machine->cpus.at[i].siblings = threads[firsts[i]];
}

static void identify(struct surveyor *surveyor, struct machine_draft *machine)
{
	struct cpu_identity first, own;
	if (backend_call(surveyor->backend, identify_cpu, ANY_CPU, &first) < 0)
		return;
	machine->cpuid = *first.cpuid ? pool_strdup(surveyor->pool, first.cpuid) : NULL;
	machine->arch = *first.arch && !text_equal(first.arch, "x86") ? pool_strdup(surveyor->pool, first.arch) : NULL;
	machine->tsc_hz = first.tsc_hz;
	/* Elsewhere all CPUs have one id, whatever their kind. */
	if (!text_equal(first.arch, "arm64"))
		return;
	vec_each (cpu, &machine->cpus)
		if (backend_call(surveyor->backend, identify_cpu, cpu->cpu, &own) == 0 && *own.cpuid &&
		    !text_equal(own.cpuid, first.cpuid))
			cpu->cpuid = pool_strdup(surveyor->pool, own.cpuid);
}

bool survey_machine(struct pool *pool, struct backend *backend, struct machine_draft *machine, struct error *err)
{
	struct surveyor surveyor = { .pool = pool, .backend = backend, .err = err };
	*machine = (struct machine_draft){ 0 };
	cpuset online = find_cpus(&surveyor, &machine->offline);
	if (!online.n)
		return !surveyor.failed && error_set(err, 0, CPU_FOLDER " names no online CPU");
	vec_each (cpu, &online) {
		struct surveyor brief = {
			.pool = pool_new(pool), .backend = backend, .err = err, .failed = surveyor.failed
		};
		struct cpu_draft *draft = vec_add(pool, &machine->cpus, (struct cpu_draft){ .cpu = *cpu });
		draft->socket = read_id(&brief, *cpu, "physical_package_id");
		draft->cluster = read_id(&brief, *cpu, "cluster_id");
		draft->core = read_id(&brief, *cpu, "core_id");
		/* A machine that names no dies has one in each socket. */
		draft->die = read_id(&brief, *cpu, "die_id");
		draft->die = draft->die < 0 ? 0 : draft->die;
		draft->node = linked_node(&brief, *cpu);
		read_caches(&brief, draft, machine, pool);
		surveyor.failed = brief.failed;
		pool_free(brief.pool);
	}
	read_nodes(&surveyor, &online, machine);
	find_siblings(&surveyor, &online, machine);
	identify(&surveyor, machine);
	return !surveyor.failed;
}
