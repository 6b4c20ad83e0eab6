#include "tool/record/recorded_machine.h"

#include "base/text.h"
#include "engine/machine/topology.h"

#include <errno.h>

#define CPU_FOLDER "/sys/devices/system/cpu/"
#define PMU_FOLDER "/sys/bus/event_source/devices"

struct recorded_cpu *recorded_machine_cpu(struct recorded_machine *machine, struct cpu cpu)
{
	while (machine->by_number.n <= (size_t)cpu.number)
		vec_add(machine->pool, &machine->by_number, NULL);
	struct recorded_cpu **known = &machine->by_number.at[cpu.number];
	if (!*known) {
		*known = pool_one(machine->pool, struct recorded_cpu);
		**known = (struct recorded_cpu){ cpu.number, -1, -1, -1, -1, -1, { -1, -1, -1, -1 } };
	}
	return *known;
}

const struct recorded_cpu *recorded_machine_find(const struct recorded_machine *machine, struct cpu cpu)
{
	return (size_t)cpu.number < machine->by_number.n ? machine->by_number.at[cpu.number] : NULL;
}

bool recorded_cpu_survey(struct machine *machine, struct cpu cpu, struct recorded_cpu *recorded, struct error *err)
{
	struct location core, cluster, node, cache;
	if (!topology_locate(machine, cpu, LEVEL_CORE, 0, &core, err) ||
	    !topology_locate(machine, cpu, LEVEL_CLUSTER, 0, &cluster, err) ||
	    !topology_locate(machine, cpu, LEVEL_NODE, 0, &node, err))
		return false;
	*recorded = (struct recorded_cpu){ cpu.number, core.socket, core.die, cluster.id, core.id, node.id };
	for (int level = 1; level <= RECORDED_CACHE_LEVELS; level++) {
		if (!topology_locate(machine, cpu, LEVEL_CACHE, level, &cache, err))
			return false;
		recorded->caches[level - 1] = cache.id;
	}
	return true;
}

/* The CPU whose folder the path is in, or NULL. *rest gets what follows that folder. */
static const struct recorded_cpu *cpu_of_path(const struct recorded_machine *machine, const char *path, char **rest)
{
	const char *digits = text_after(path, CPU_FOLDER "cpu");
	return digits ? recorded_machine_find(machine, (struct cpu){ (int)strtol(digits, rest, 10) }) : NULL;
}

static void read_cpu_file(const struct recorded_cpu *cpu, const char *file, struct buffer *out)
{
	const struct {
		const char *file;
		int value;
	} ids[] = {
		{ "/topology/physical_package_id", cpu->socket },
		{ "/topology/die_id", cpu->die },
		{ "/topology/cluster_id", cpu->cluster },
		{ "/topology/core_id", cpu->core },
	};
	array_each (id, ids)
		if (text_equal(file, id->file))
			buffer_printf(out, "%d", id->value);
	if (cpu->siblings && text_equal(file, "/topology/core_cpus_list"))
		buffer_put(out, cpu->siblings);
	const char *index = text_after(file, "/cache/index");
	if (index)
		buffer_printf(out, "%d", text_ends_with(file, "level") ? *index - '0' + 1 : cpu->caches[*index - '0']);
}

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	const struct recorded_machine *machine = CONTAINER_OF(backend, struct recorded_machine, backend);
	size_t before = out->length;
	char *file;
	const struct recorded_cpu *cpu = cpu_of_path(machine, path, &file);
	if (cpu)
		read_cpu_file(cpu, file, out);
	if (text_equal(path, CPU_FOLDER "online")) {
		cpuset online = { 0 };
		vec_each (known, &machine->by_number)
			if (*known)
				vec_add(machine->pool, &online, (struct cpu){ (*known)->number });
		cpuset_put(out, &online);
		pool_release(online.at);
	}
	vec_each (pmu, machine->pmus) {
		const char *rest = text_after(text_after(path, PMU_FOLDER "/") ?: "", (*pmu)->name);
		if (text_same(rest, "/type"))
			buffer_printf(out, "%u", (*pmu)->type);
		if (text_same(rest, "/cpus")) {
			cpuset_put(out, &(*pmu)->cpus);
			buffer_put_char(out, '\n');
		}
	}
	return out->length > before ? 0 : -ENOENT;
}

/* Of the PMUs a plan asks only for the kinds of core. */
static int list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	const struct recorded_machine *machine = CONTAINER_OF(backend, struct recorded_machine, backend);
	char *rest;
	const struct recorded_cpu *cpu = cpu_of_path(machine, path, &rest);
	*out = (folder_listing){ 0 };
	if (cpu && !*rest && cpu->node >= 0)
		vec_add(pool, out, (struct folder_entry){ pool_printf(pool, "node%d", cpu->node) });
	for (int index = 0; cpu && *rest && index < RECORDED_CACHE_LEVELS; index++)
		if (cpu->caches[index] >= 0)
			vec_add(pool, out, (struct folder_entry){ pool_printf(pool, "index%d", index), true });
	vec_each (pmu, machine->pmus)
		if ((*pmu)->hybrid && text_equal(path, PMU_FOLDER))
			vec_add(pool, out, (struct folder_entry){ pool_strdup(pool, (*pmu)->name) });
	return 0;
}

void recorded_machine_init(struct recorded_machine *machine, struct pool *pool, const pmu_list *pmus)
{
	static const struct file_ops ops = { .read_file = read_file, .list_folder = list_folder };
	*machine = (struct recorded_machine){ .backend.files = &ops, .pool = pool, .pmus = pmus };
}
