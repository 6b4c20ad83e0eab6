#include "engine/machine/topology.h"

#include "base/text.h"

#include <errno.h>

#define CPU_FOLDER "/sys/devices/system/cpu"
#define NODE_FOLDER "/sys/devices/system/node"

enum { UNKNOWN_ID = -1, MOST_CACHE_LEVELS = 7 };

enum id_kind { SOCKET_ID, DIE_ID, CLUSTER_ID, CORE_ID, N_ID_KINDS };

static const struct id_file {
	const char *name;
	int unknown; /* what perf shows if the file is absent or holds -1 */
} id_files[N_ID_KINDS] = {
	[SOCKET_ID] = { "physical_package_id", UNKNOWN_ID },
	[DIE_ID] = { "die_id", 0 },
	[CLUSTER_ID] = { "cluster_id", 0 },
	[CORE_ID] = { "core_id", UNKNOWN_ID },
};

struct cached_int {
	bool known;
	int value;
};

struct cache_id {
	bool known;
	int level, id;
};

struct die {
	bool renumbered; /* two of its cores have one id */
	int next_label;
};

struct core {
	struct die *die;
	struct cached_int label;
};

struct cpu_info {
	struct cached_int ids[N_ID_KINDS], node, core_label;
	struct cache_id caches[MOST_CACHE_LEVELS + 1]; /* by the level asked for */
	struct core *core;
};

struct topology {
	cpuset online, present;
	char *online_text; /* NULL until read */
	bool present_read, nodes_read;
	VEC(struct cpu_info *) info; /* by CPU number */
	VEC(struct die *) dies;
	struct map die_by_ids, first_cpu_by_ids;
};

static struct topology *topology_of(struct machine *machine)
{
	if (!machine->topology) {
		machine->topology = pool_one(machine->pool, struct topology);
		machine->topology->die_by_ids.pool = machine->topology->first_cpu_by_ids.pool = machine->pool;
	}
	return machine->topology;
}

static struct cpu_info *info_of(struct machine *machine, struct cpu cpu)
{
	struct topology *topology = machine->topology;
	while (topology->info.n <= (size_t)cpu.number)
		vec_add(machine->pool, &topology->info, NULL);
	struct cpu_info **info = &topology->info.at[cpu.number];
	if (!*info)
		*info = pool_one(machine->pool, struct cpu_info);
	return *info;
}

bool topology_refresh(struct machine *machine, bool *changed, struct error *err)
{
	struct topology *topology = topology_of(machine);
	char *text;
	cpuset online;
	*changed = false;
	int rc = machine_read(machine, &text, CPU_FOLDER "/online");
	if (rc < 0) {
		error_set(err, -rc, "cannot read " CPU_FOLDER "/online");
		return rc == -ENOENT && error_hint(err, "mount sysfs: sudo mount -t sysfs none /sys");
	}
	if (text_same(text, topology->online_text))
		return true;
	if (!machine_parse_cpus(machine, machine->pool, text, &online, err))
		return false;
	if (!online.n)
		return machine_bad_file(machine, text, "a list with a CPU in it", err);
	*changed = topology->online_text != NULL;
	pool_release(topology->online_text);
	topology->online_text = NULL;
	topology->online_text = pool_strdup(machine->pool, text);
	topology->online = online;
	topology->nodes_read = false;
	return true;
}

bool topology_online(struct machine *machine, const cpuset **cpus, struct error *err)
{
	struct topology *topology = topology_of(machine);
	bool changed;
	*cpus = &topology->online;
	return topology->online_text || topology_refresh(machine, &changed, err);
}

bool topology_present(struct machine *machine, const cpuset **cpus, struct error *err)
{
	struct topology *topology = topology_of(machine);
	char *text;
	*cpus = &topology->present;
	if (topology->present_read)
		return true;
	if (!machine_read_optional(machine, &text, err, CPU_FOLDER "/present"))
		return false;
	if (!text)
		return topology_online(machine, cpus, err);
	topology->present_read = machine_parse_cpus(machine, machine->pool, text, &topology->present, err);
	return topology->present_read;
}

static bool read_id(struct machine *machine, struct cpu cpu, enum id_kind kind, int *id, struct error *err)
{
	struct cached_int *cached_int = &info_of(machine, cpu)->ids[kind];
	if (!cached_int->known) {
		const struct id_file *file = &id_files[kind];
		char *text;
		int value = UNKNOWN_ID;
		if (!machine_read_optional(machine, &text, err, CPU_FOLDER "/cpu%d/topology/%s", cpu.number,
					   file->name))
			return false;
		if (text && !text_to_int(text_trim(text), &value))
			return machine_bad_file(machine, text, "a number", err);
		*cached_int = (struct cached_int){ true, value == UNKNOWN_ID ? file->unknown : value };
	}
	*id = cached_int->value;
	return true;
}

/* The number in a name such as "node3". */
static bool numbered_name(const char *name, const char *prefix, int *number)
{
	const char *digits = text_after(name, prefix);
	return digits && text_to_int(digits, number);
}

/* Cores */

static bool read_siblings(struct machine *machine, struct pool *pool, struct cpu cpu, cpuset *siblings,
			  struct error *err)
{
	static const char *const names[] = { "core_cpus_list", "thread_siblings_list" };
	array_each (name, names) {
		char *text;
		if (!machine_read_optional(machine, &text, err, CPU_FOLDER "/cpu%d/topology/%s", cpu.number, *name))
			return false;
		if (text)
			return machine_parse_cpus(machine, pool, text, siblings, err);
	}
	return true;
}

/* Gives `cpu` the core of `other` if that has one, and all their ids agree. */
static bool join_if_same_ids(struct machine *machine, struct cpu cpu, struct cpu other, struct error *err)
{
	struct core *core = info_of(machine, other)->core;
	for (enum id_kind kind = 0; core && kind < N_ID_KINDS; kind++) {
		int own_id = 0, other_id = 0;
		if (!read_id(machine, cpu, kind, &own_id, err) || !read_id(machine, other, kind, &other_id, err))
			return false;
		if (own_id != other_id)
			core = NULL;
	}
	if (core)
		info_of(machine, cpu)->core = core;
	return true;
}

/* `same_ids` is the first CPU that had the same socket, die and core ids. Only the sibling list can confirm that they
 * are one core. If the list is absent, or that CPU is offline and so not in it, the ids decide. */
static bool join_sibling(struct machine *machine, struct pool *pool, struct cpu cpu, struct cpu same_ids,
			 struct error *err)
{
	cpuset siblings = { 0 };
	if (!read_siblings(machine, pool, cpu, &siblings, err))
		return false;
	struct cpu_info *info = info_of(machine, cpu);
	for (size_t i = 0; i < siblings.n && !info->core; i++)
		if (!join_if_same_ids(machine, cpu, siblings.at[i], err))
			return false;
	bool ids_decide = siblings.n ? !cpuset_has(&machine->topology->online, same_ids) &&
					       !info_of(machine, same_ids)->core->die->renumbered
				     : info->ids[CORE_ID].value != UNKNOWN_ID;
	return info->core || !ids_decide || join_if_same_ids(machine, cpu, same_ids, err);
}

static bool find_core(struct machine *machine, struct pool *pool, struct cpu cpu, struct error *err)
{
	struct topology *topology = machine->topology;
	struct {
		int socket, die, core;
	} ids;
	if (!read_id(machine, cpu, SOCKET_ID, &ids.socket, err) || !read_id(machine, cpu, DIE_ID, &ids.die, err) ||
	    !read_id(machine, cpu, CORE_ID, &ids.core, err))
		return false;
	struct cpu same_ids = { (int)map_intern(&topology->first_cpu_by_ids, &ids, sizeof ids, (size_t)cpu.number) };
	bool ids_taken = !cpu_equal(same_ids, cpu);
	if (ids_taken && !join_sibling(machine, pool, cpu, same_ids, err))
		return false;
	struct cpu_info *info = info_of(machine, cpu);
	if (info->core)
		return true;

	int die_ids[] = { ids.socket, ids.die };
	size_t index = map_index(&topology->die_by_ids, die_ids, sizeof die_ids, machine->pool, &topology->dies,
				 pool_one(machine->pool, struct die));
	info->core = pool_one(machine->pool, struct core);
	info->core->die = topology->dies.at[index];
	if (ids_taken) {
		info->core->die->renumbered = true;
		notes_add(machine->notes,
			  "different cores have the same core_id, so the cores of their die are numbered "
			  "in the order of their CPUs");
	}
	return true;
}

static int take_label(struct die *die, int core_id)
{
	int label = die->renumbered ? die->next_label : core_id;
	if (label >= die->next_label && label < INT32_MAX)
		die->next_label = label + 1;
	return label;
}

/* If two cores of a die have the same id, that die's cores are numbered anew. So all online CPUs are labelled at once.
 * A label never changes. */
static bool label_cores(struct machine *machine, struct pool *pool, struct cpu wanted, struct error *err)
{
	cpuset cpus = cpuset_intersect(pool, &machine->topology->online, &machine->topology->online);
	cpuset_add(pool, &cpus, wanted);
	vec_each (cpu, &cpus)
		if (!info_of(machine, *cpu)->core && !find_core(machine, pool, *cpu, err))
			return false;
	vec_each (cpu, &cpus) {
		struct cpu_info *info = info_of(machine, *cpu);
		struct core *core = info->core;
		if (!core->label.known)
			core->label = (struct cached_int){ true, take_label(core->die, info->ids[CORE_ID].value) };
		info->core_label = core->label;
	}
	return true;
}

static bool locate_core(struct machine *machine, struct pool *pool, struct cpu cpu, int *id, struct error *err)
{
	struct cpu_info *info = info_of(machine, cpu);
	if (!info->core_label.known && !label_cores(machine, pool, cpu, err))
		return false;
	*id = info->core_label.value;
	return true;
}

/* Caches */

/* The first cache of the wanted level, which is the one for data; or for 0, of the highest. *index is -1 if none. */
static bool find_cache(struct machine *machine, struct pool *pool, struct cpu cpu, int wanted, int *index, int *level,
		       struct error *err)
{
	folder_listing entries;
	*index = -1;
	*level = 0;
	if (!machine_list(machine, pool, &entries, err, CPU_FOLDER "/cpu%d/cache", cpu.number))
		return false;
	vec_each (entry, &entries) {
		int number, its_level;
		char *text;
		if (!numbered_name(entry->name, "index", &number))
			continue;
		if (!machine_read_optional(machine, &text, err, CPU_FOLDER "/cpu%d/cache/index%d/level", cpu.number,
					   number))
			return false;
		if (!text)
			continue;
		if (!text_to_int(text_trim(text), &its_level))
			return machine_bad_file(machine, text, "a number", err);
		if (its_level > *level && (!wanted || its_level == wanted)) {
			*index = number;
			*level = its_level;
		}
	}
	return true;
}

/* Sets the cache of all the CPUs that share it, so that its list is read only once. */
static bool read_cache(struct machine *machine, struct pool *pool, struct cpu cpu, int wanted, struct error *err)
{
	int index, level;
	char *text = NULL;
	cpuset sharers = { 0 };
	if (!find_cache(machine, pool, cpu, wanted, &index, &level, err))
		return false;
	if (index >= 0 && !machine_read_optional(machine, &text, err, CPU_FOLDER "/cpu%d/cache/index%d/shared_cpu_list",
						 cpu.number, index))
		return false;
	if (text && !machine_parse_cpus(machine, pool, text, &sharers, err))
		return false;
	sharers = cpuset_intersect(pool, &sharers, &machine->topology->online);
	cpuset_add(pool, &sharers, cpu);
	struct cache_id cache = { true, index < 0 ? UNKNOWN_ID : level, text ? sharers.at[0].number : UNKNOWN_ID };
	/* A CPU that comes online later takes the id that the others already have. */
	vec_each (sharer, &sharers) {
		const struct cache_id *known = &info_of(machine, *sharer)->caches[wanted];
		if (known->known && known->level == cache.level)
			cache = *known;
	}
	vec_each (sharer, &sharers)
		if (!info_of(machine, *sharer)->caches[wanted].known)
			info_of(machine, *sharer)->caches[wanted] = cache;
	return true;
}

static bool locate_cache(struct machine *machine, struct pool *pool, struct cpu cpu, int wanted,
			 struct location *location, struct error *err)
{
	struct cache_id cache = { .level = UNKNOWN_ID, .id = UNKNOWN_ID };
	if (wanted >= 0 && wanted <= MOST_CACHE_LEVELS) {
		if (!info_of(machine, cpu)->caches[wanted].known && !read_cache(machine, pool, cpu, wanted, err))
			return false;
		cache = info_of(machine, cpu)->caches[wanted];
	}
	location->cache_level = cache.level;
	location->id = cache.id;
	return true;
}

/* Nodes */

static bool read_nodes(struct machine *machine, struct pool *pool, struct error *err)
{
	folder_listing entries;
	if (!machine_list(machine, pool, &entries, err, NODE_FOLDER))
		return false;
	vec_each (entry, &entries) {
		int node;
		char *text;
		cpuset cpus = { 0 };
		if (!numbered_name(entry->name, "node", &node))
			continue;
		if (!machine_read_optional(machine, &text, err, NODE_FOLDER "/node%d/cpulist", node) ||
		    (text && !machine_parse_cpus(machine, pool, text, &cpus, err)))
			return false;
		vec_each (cpu, &cpus)
			if (!info_of(machine, *cpu)->node.known)
				info_of(machine, *cpu)->node = (struct cached_int){ true, node };
	}
	machine->topology->nodes_read = true;
	return true;
}

static bool locate_node(struct machine *machine, struct pool *pool, struct cpu cpu, int *id, struct error *err)
{
	struct cached_int *node = &info_of(machine, cpu)->node;
	if (!node->known && !machine->topology->nodes_read && !read_nodes(machine, pool, err))
		return false;
	if (!node->known) {
		/* No node lists it, but its own folder may link to one. */
		folder_listing entries;
		if (!machine_list(machine, pool, &entries, err, CPU_FOLDER "/cpu%d", cpu.number))
			return false;
		*node = (struct cached_int){ true, UNKNOWN_ID };
		vec_each (entry, &entries)
			if (numbered_name(entry->name, "node", &node->value))
				break;
	}
	*id = node->value;
	return true;
}

static bool locate(struct machine *machine, struct pool *pool, struct cpu cpu, enum topology_level level,
		   int cache_level, struct location *location, struct error *err)
{
	if (level == LEVEL_NODE)
		return locate_node(machine, pool, cpu, &location->id, err);
	if (!read_id(machine, cpu, SOCKET_ID, &location->socket, err))
		return false;
	if (level != LEVEL_SOCKET && !read_id(machine, cpu, DIE_ID, &location->die, err))
		return false;
	switch (level) {
	case LEVEL_CLUSTER:
		return read_id(machine, cpu, CLUSTER_ID, &location->id, err);
	case LEVEL_CACHE:
		return locate_cache(machine, pool, cpu, cache_level, location, err);
	case LEVEL_CORE:
		return locate_core(machine, pool, cpu, &location->id, err);
	default:
		return true;
	}
}

bool topology_locate(struct machine *machine, struct cpu cpu, enum topology_level level, int cache_level,
		     struct location *location, struct error *err)
{
	const cpuset *online;
	*location = (struct location){ 0 };
	if (!topology_online(machine, &online, err))
		return false;
	SCRATCH_POOL(scratch, machine->pool);
	return locate(machine, scratch, cpu, level, cache_level, location, err);
}
