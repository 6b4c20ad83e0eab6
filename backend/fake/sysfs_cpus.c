/* /sys/devices/system: CPUs, their caches, and NUMA nodes. */
#include "backend/fake/view.h"

static void put_list(struct buffer *out, const cpuset *cpus)
{
	cpuset_put(out, cpus);
	buffer_put_char(out, '\n');
}

/* Words of 32 bits, the highest first. */
static void put_mask(struct buffer *out, const cpuset *cpus, int highest)
{
	size_t n_words = (size_t)highest / 32 + 1;
	uint32_t *words = pool_array(out->pool, n_words, uint32_t);
	vec_each (cpu, cpus)
		words[cpu->number / 32] |= UINT32_C(1) << cpu->number % 32;
	for (size_t i = n_words; i--;)
		buffer_printf(out, "%0*x%c", i + 1 == n_words ? highest % 32 / 4 + 1 : 8, words[i], i ? ',' : '\n');
}

/* The online CPUs of a chain, as a list and as a mask. */
static void describe_sharers(struct folder_view folder, const char *list_name, const char *mask_name,
			     const struct model_cpu *first, enum sharing level)
{
	struct buffer *list = view_open(folder, list_name), *mask = view_open(folder, mask_name);
	if (!list && !mask)
		return;
	const struct kernel *kernel = folder.lookup->kernel;
	cpuset cpus = { 0 };
	for (const struct model_cpu *cpu = first; cpu; cpu = cpu->next[level])
		if (cpu_is_online(kernel, cpu))
			vec_add(folder.lookup->pool, &cpus, cpu->cpu);
	if (list)
		put_list(list, &cpus);
	else
		put_mask(mask, &cpus, vec_last(&kernel->model->present)->number);
}

static void describe_topology(struct folder_view folder, const struct model_cpu *cpu)
{
	static const struct {
		enum sharing level;
		const char *id, *list, *mask;
	} files[] = {
		{ SHARE_CORE, "core_id", "core_cpus_list", "core_cpus" },
		{ SHARE_CORE, NULL, "thread_siblings_list", "thread_siblings" },
		{ SHARE_CLUSTER, "cluster_id", "cluster_cpus_list", "cluster_cpus" },
		{ SHARE_DIE, "die_id", "die_cpus_list", "die_cpus" },
		{ SHARE_SOCKET, "physical_package_id", "package_cpus_list", "package_cpus" },
		{ SHARE_SOCKET, NULL, "core_siblings_list", "core_siblings" },
	};
	array_each (file, files) {
		bool has_id = cpu->id[file->level] != NO_ID;
		if (file->id && has_id)
			view_line(folder, file->id, "%d", cpu->id[file->level]);
		if (has_id || file->level == SHARE_CORE || file->level == SHARE_SOCKET)
			describe_sharers(folder, file->list, file->mask, cpu->first[file->level], file->level);
	}
}

static void describe_caches(struct folder_view folder, const struct model_cpu *cpu)
{
	enum { LINE_BYTES = 64, WAYS = 8 };
	static const struct {
		const char *name, *type;
		int level, kibibytes;
		enum sharing sharing;
	} caches[] = {
		{ "index0", "Data", 1, 32, SHARE_CORE },
		{ "index1", "Instruction", 1, 32, SHARE_CORE },
		{ "index2", "Unified", 2, 1024, SHARE_L2 },
		{ "index3", "Unified", 3, 32768, SHARE_L3 },
	};
	array_each (cache, caches) {
		struct folder_view index = view_folder(folder, cache->name);
		int id = cache->level == 1 ? cpu->core_serial : cpu->id[cache->sharing];
		if (id != NO_ID)
			view_line(index, "id", "%d", id);
		view_line(index, "level", "%d", cache->level);
		view_line(index, "type", "%s", cache->type);
		view_line(index, "size", "%dK", cache->kibibytes);
		view_line(index, "coherency_line_size", "%d", LINE_BYTES);
		view_line(index, "ways_of_associativity", "%d", WAYS);
		view_line(index, "number_of_sets", "%d", cache->kibibytes * 1024 / LINE_BYTES / WAYS);
		describe_sharers(index, "shared_cpu_list", "shared_cpu_map", cpu->first[cache->sharing],
				 cache->sharing);
	}
}

static void describe_cpu(struct folder_view parent, const struct model_cpu *cpu)
{
	struct folder_view folder = view_folder(parent, view_numbered(parent, "cpu", cpu->cpu.number));
	if (!folder.lookup)
		return;
	const struct cpu_identity *identity = &folder.lookup->kernel->model->identity;
	bool online = cpu_is_online(folder.lookup->kernel, cpu);
	if (cpu->cpu.number || !online || !text_equal(identity->arch, "x86"))
		view_line(folder, "online", "%d", online);
	if (cpu->id[SHARE_NODE] != NO_ID)
		view_link(folder, view_numbered(folder, "node", cpu->id[SHARE_NODE]), "../../node");
	if (!online)
		return;
	describe_topology(view_folder(folder, "topology"), cpu);
	describe_caches(view_folder(folder, "cache"), cpu);
	if (text_equal(identity->arch, "arm64") && (cpu->cpuid || *identity->cpuid))
		view_line(view_folder(view_folder(folder, "regs"), "identification"), "midr_el1", "%s",
			  cpu->cpuid ?: identity->cpuid);
}

static void describe_cpus_in_state(struct folder_view folder, const char *name, bool online)
{
	struct buffer *out = view_open(folder, name);
	if (!out)
		return;
	cpuset cpus = { 0 };
	vec_each (cpu, &folder.lookup->kernel->model->cpus)
		if (cpu_is_online(folder.lookup->kernel, cpu) == online)
			vec_add(out->pool, &cpus, cpu->cpu);
	put_list(out, &cpus);
}

static bool smt_is_active(const struct kernel *kernel)
{
	vec_each (cpu, &kernel->model->cpus) {
		int online = 0;
		for (const struct model_cpu *thread = cpu->first[SHARE_CORE] == cpu ? cpu : NULL; thread;
		     thread = thread->next[SHARE_CORE])
			online += cpu_is_online(kernel, thread);
		if (online > 1)
			return true;
	}
	return false;
}

static void describe_cpu_folder(struct folder_view folder, const struct fake_model *model)
{
	describe_cpus_in_state(folder, "online", true);
	describe_cpus_in_state(folder, "offline", false);
	struct buffer *present = view_open(folder, "present"), *possible = view_open(folder, "possible");
	if (present || possible)
		put_list(present ?: possible, &model->present);
	view_line(folder, "kernel_max", "%d", CPU_LIMIT - 1);
	struct folder_view smt = view_folder(folder, "smt");
	if (smt.lookup)
		view_line(smt, "active", "%d", smt_is_active(smt.lookup->kernel));
	struct cpu sought;
	if (view_sought_number(folder, "cpu", &sought.number) && model_cpu(model, sought))
		describe_cpu(folder, model_cpu(model, sought));
	if (view_is_listed(folder))
		vec_each (cpu, &model->cpus)
			describe_cpu(folder, cpu);
}

static void describe_node(struct folder_view parent, const struct model_node *node)
{
	struct folder_view folder = view_folder(parent, view_numbered(parent, "node", node->id));
	if (!folder.lookup)
		return;
	describe_sharers(folder, "cpulist", "cpumap", node->first, SHARE_NODE);
	view_line(folder, "meminfo", "Node %d MemTotal:       16777216 kB\nNode %d MemFree:         8388608 kB",
		  node->id, node->id);
	int sought = -1;
	if (view_is_listed(folder) || view_sought_number(folder, "cpu", &sought))
		for (const struct model_cpu *cpu = node->first; cpu; cpu = cpu->next[SHARE_NODE])
			if (sought < 0 || sought == cpu->cpu.number)
				view_link(folder, view_numbered(folder, "cpu", cpu->cpu.number), "../../cpu");
}

static void describe_node_list(struct folder_view folder, const char *name, bool only_with_cpus)
{
	struct buffer *out = view_open(folder, name);
	if (!out)
		return;
	cpuset nodes = { 0 }; /* they are written as CPUs are */
	vec_each (node, &folder.lookup->kernel->model->nodes)
		if (node->first || !only_with_cpus)
			cpuset_add(out->pool, &nodes, (struct cpu){ node->id });
	put_list(out, &nodes);
}

static void describe_node_folder(struct folder_view folder, const struct fake_model *model)
{
	describe_node_list(folder, "online", false);
	describe_node_list(folder, "possible", false);
	describe_node_list(folder, "has_cpu", true);
	int id;
	size_t index =
		view_sought_number(folder, "node", &id) ? map_find(&model->node_index, &id, sizeof id) : MAP_ABSENT;
	if (index != MAP_ABSENT)
		describe_node(folder, &model->nodes.at[index]);
	if (view_is_listed(folder))
		vec_each (node, &model->nodes)
			describe_node(folder, node);
}

void describe_cpus(struct folder_view system)
{
	if (!system.lookup)
		return;
	const struct fake_model *model = system.lookup->kernel->model;
	describe_cpu_folder(view_folder(system, "cpu"), model);
	if (model->nodes.n)
		describe_node_folder(view_folder(system, "node"), model);
}
