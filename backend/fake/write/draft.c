#include "backend/fake/write/draft.h"

#include "base/map.h"
#include "base/text.h"

/* Every CPU that is present, with what the fixture's defaults would make of it. */
struct listed_cpu {
	struct cpu cpu;
	const struct cpu_draft *draft; /* NULL if it is offline */
	int core_serial, die_serial;
};

typedef VEC(struct listed_cpu) listed_cpus;

struct shape {
	int sockets, dies, cores_per_socket, threads;
};

/* Which keys say more than their defaults. */
struct needed_keys {
	bool cluster, l2, l3;
};

static int serial_of(struct map *serials, int a, int b, int c, int d)
{
	const int key[] = { a, b, c, d };
	return (int)map_intern(serials, key, sizeof key, serials->n);
}

static int by_number(const void *a, const void *b)
{
	return COMPARE(((const struct listed_cpu *)a)->cpu.number, ((const struct listed_cpu *)b)->cpu.number);
}

static listed_cpus list_cpus(struct pool *pool, const struct machine_draft *machine)
{
	listed_cpus cpus = { 0 };
	vec_each (draft, &machine->cpus)
		vec_add(pool, &cpus, (struct listed_cpu){ .cpu = draft->cpu, .draft = draft });
	vec_each (cpu, &machine->offline)
		vec_add(pool, &cpus, (struct listed_cpu){ .cpu = *cpu });
	vec_sort(&cpus, by_number);
	struct map cores = { .pool = pool }, dies = { .pool = pool };
	vec_each (cpu, &cpus) {
		const struct cpu_draft *draft = cpu->draft;
		if (draft && !draft->siblings.n && draft->core >= 0)
			cpu->core_serial = serial_of(&cores, draft->socket, draft->die, draft->core, -1);
		else
			cpu->core_serial =
				serial_of(&cores, 0, 0, 0,
					  draft && draft->siblings.n ? draft->siblings.at->number : cpu->cpu.number);
		cpu->die_serial = draft ? serial_of(&dies, draft->socket, draft->die, 0, 0) : -1;
	}
	return cpus;
}

static int usual_node(const struct cpu_draft *draft)
{
	return draft->socket < 0 ? 0 : draft->socket;
}

static bool is_usual(int id, int usual)
{
	return id == DRAFT_USUAL || id == usual;
}

/* Cache ids are shown nowhere, so all that matters is whether they part the CPUs as the default does. */
struct pairing {
	struct map id_by_serial, serial_by_id;
};

static bool pairs_off(struct pairing *pairing, int id, int serial)
{
	if (id == DRAFT_USUAL || id == DRAFT_ABSENT)
		return true;
	return map_intern(&pairing->id_by_serial, &serial, sizeof serial, (unsigned)id) == (unsigned)id &&
	       map_intern(&pairing->serial_by_id, &id, sizeof id, (unsigned)serial) == (unsigned)serial;
}

static struct needed_keys find_needed_keys(struct pool *pool, const listed_cpus *cpus)
{
	struct needed_keys needed = { 0 };
	struct pairing l2 = { { .pool = pool }, { .pool = pool } }, l3 = l2;
	vec_each (cpu, cpus) {
		if (!cpu->draft)
			continue;
		needed.cluster |= !is_usual(cpu->draft->cluster, cpu->core_serial);
		needed.l2 |= !pairs_off(&l2, cpu->draft->l2, cpu->core_serial);
		needed.l3 |= !pairs_off(&l3, cpu->draft->l3, cpu->die_serial);
	}
	return needed;
}

static bool find_shape(const listed_cpus *cpus, struct needed_keys needed, struct shape *shape)
{
	int n = (int)cpus->n;
	*shape = (struct shape){ 1, 1, 1, 1 };
	vec_each (cpu, cpus) {
		const struct cpu_draft *draft = cpu->draft;
		if (!draft)
			continue;
		if (draft->socket >= n || draft->die >= n || draft->core >= n)
			return false;
		shape->sockets = draft->socket >= shape->sockets ? draft->socket + 1 : shape->sockets;
		shape->dies = draft->die >= shape->dies ? draft->die + 1 : shape->dies;
		shape->cores_per_socket =
			draft->core >= shape->cores_per_socket ? draft->core + 1 : shape->cores_per_socket;
	}
	int64_t n_cores = (int64_t)shape->sockets * shape->cores_per_socket;
	if (!n || needed.l2 || needed.l3 || vec_last(cpus)->cpu.number != n - 1 || n % n_cores ||
	    shape->cores_per_socket % shape->dies)
		return false;
	shape->threads = (int)(n / n_cores);
	vec_each (cpu, cpus) {
		const struct cpu_draft *draft = cpu->draft;
		int serial = (int)(cpu->cpu.number % n_cores), core = serial % shape->cores_per_socket;
		if (draft && (draft->socket != serial / shape->cores_per_socket || draft->core != core ||
			      draft->die != core / (shape->cores_per_socket / shape->dies) ||
			      !is_usual(draft->cluster, serial) || !is_usual(draft->node, draft->socket) ||
			      draft->siblings.n || draft->cpuid))
			return false;
	}
	return true;
}

static void write_id(struct yaml_writer *yaml, const char *key, int id, int usual)
{
	if (id == DRAFT_ABSENT)
		yaml_null(yaml, key);
	else if (!is_usual(id, usual))
		yaml_printf(yaml, key, "%d", id);
}

static void write_cpu(struct yaml_writer *yaml, const struct listed_cpu *cpu, struct needed_keys needed)
{
	const struct cpu_draft *draft = cpu->draft;
	yaml_open_map(yaml, NULL, YAML_FLOW);
	yaml_printf(yaml, "cpu", "%d", cpu->cpu.number);
	if (!draft) {
		/* sysfs does not say where an offline CPU belongs. */
		yaml_null(yaml, "core");
		yaml_null(yaml, "node");
		yaml_close(yaml);
		return;
	}
	write_id(yaml, "socket", draft->socket, 0);
	write_id(yaml, "die", draft->die, 0);
	write_id(yaml, "core", draft->core, DRAFT_USUAL);
	if (draft->siblings.n)
		yaml_cpus(yaml, "siblings", &draft->siblings);
	if (needed.cluster)
		write_id(yaml, "cluster", draft->cluster, DRAFT_USUAL);
	if (needed.l2)
		write_id(yaml, "l2", draft->l2, DRAFT_USUAL);
	if (needed.l3)
		write_id(yaml, "l3", draft->l3, DRAFT_USUAL);
	write_id(yaml, "node", draft->node, usual_node(draft));
	yaml_text(yaml, "cpuid", draft->cpuid);
	yaml_close(yaml);
}

void draft_open_machine(struct yaml_writer *yaml, const struct machine_draft *machine, enum yaml_style style)
{
	struct pool *scratch = pool_new(yaml->out->pool);
	listed_cpus cpus = list_cpus(scratch, machine);
	struct needed_keys needed = find_needed_keys(scratch, &cpus);
	struct shape shape;
	bool regular = find_shape(&cpus, needed, &shape);
	yaml_open_map(yaml, "machine", regular && !machine->missing_files.n ? style : YAML_BLOCK);
	if (regular) {
		write_id(yaml, "sockets", shape.sockets, 1);
		write_id(yaml, "dies", shape.dies, 1);
		write_id(yaml, "cores", shape.cores_per_socket / shape.dies, 0);
		write_id(yaml, "threads", shape.threads, 1);
	} else {
		yaml_open_list(yaml, "cpus", YAML_BLOCK);
		vec_each (cpu, &cpus)
			write_cpu(yaml, cpu, needed);
		yaml_close(yaml);
	}
	pool_free(scratch);

	if (machine->offline.n)
		yaml_cpus(yaml, "offline", &machine->offline);
	if (machine->memory_nodes.n)
		yaml_cpus(yaml, "memory_nodes", &machine->memory_nodes);
	yaml_text(yaml, "cpuid", machine->cpuid);
	yaml_text(yaml, "arch", machine->arch);
	if (machine->tsc_hz)
		yaml_u64(yaml, "tsc_hz", machine->tsc_hz);
	if (!machine->missing_files.n)
		return;
	yaml_open_map(yaml, "files", YAML_BLOCK);
	vec_each (path, &machine->missing_files)
		yaml_null(yaml, *path);
	yaml_close(yaml);
}

static void write_files(struct yaml_writer *yaml, const char *key, const draft_files *files)
{
	enum { MOST_ON_A_LINE = 4 };
	if (!files->n)
		return;
	yaml_open_map(yaml, key, files->n <= MOST_ON_A_LINE ? YAML_FLOW : YAML_BLOCK);
	vec_each (file, files)
		yaml_text(yaml, file->name, file->text);
	yaml_close(yaml);
}

static void write_alias(struct yaml_writer *yaml, const struct alias_draft *alias)
{
	if (!alias->scale && !alias->unit && !alias->per_package && !alias->snapshot) {
		yaml_text(yaml, alias->name, alias->terms);
		return;
	}
	yaml_open_map(yaml, alias->name, YAML_FLOW);
	yaml_text(yaml, "terms", alias->terms);
	yaml_text(yaml, "scale", alias->scale);
	yaml_text(yaml, "unit", alias->unit);
	if (alias->per_package)
		yaml_bool(yaml, "per-pkg", true);
	if (alias->snapshot)
		yaml_bool(yaml, "snapshot", true);
	yaml_close(yaml);
}

void draft_write_pmus(struct yaml_writer *yaml, const pmu_drafts *pmus)
{
	if (!pmus->n)
		return;
	yaml_open_map(yaml, "pmus", YAML_BLOCK);
	vec_each (pmu, pmus) {
		yaml_open_map(yaml, pmu->name, pmu->formats.n || pmu->aliases.n ? YAML_BLOCK : YAML_FLOW);
		yaml_u64(yaml, "type", pmu->type);
		if (pmu->cpus_key)
			yaml_cpus(yaml, pmu->cpus_key, &pmu->cpus);
		yaml_text(yaml, "driver", pmu->driver);
		yaml_text(yaml, "identifier", pmu->identifier);
		yaml_text(yaml, "alias", pmu->alias);
		write_files(yaml, "caps", &pmu->caps);
		write_files(yaml, "format", &pmu->formats);
		if (pmu->aliases.n) {
			yaml_open_map(yaml, "events", YAML_BLOCK);
			vec_each (alias, &pmu->aliases)
				write_alias(yaml, alias);
			yaml_close(yaml);
		}
		yaml_close(yaml);
	}
	yaml_close(yaml);
}
