/* Makes up CPUs for the report's aggregation units, and gives the PMUs theirs. */
#include "lab/import/replica/replica.h"

#include <math.h>

/* For a socket whose size is not printed. With 2, a CPU's number and its position in a cpumask differ. */
enum { GUESSED_CPUS = 2, MOST_GUESSED_CPUS = 4096 };

static const struct pmu_draft *pmu_of(const struct replica *replica, const struct row_series *series)
{
	size_t pmu = replica->events.at[series->event].pmu;
	return pmu == NO_PMU ? NULL : &replica->pmus.at[pmu];
}

static bool is_uncore(const struct pmu_draft *pmu)
{
	return pmu && text_same(pmu->cpus_key, "cpumask");
}

/* The kind of core that the series is counted on, or MOST_CORE_PMUS for all. */
static size_t kind_of(const struct replica *replica, const struct row_series *series)
{
	const struct report_event *event = &replica->events.at[series->event];
	return event->parts.pmu && event->pmu < replica->n_core_pmus ? event->pmu : MOST_CORE_PMUS;
}

/* How many CPUs a row of the whole machine adds up, going by its time. 0 if that does not tell. */
static uint32_t cpus_by_time(const struct replica *replica, const struct row_series *series)
{
	const struct report_event *event = &replica->events.at[series->event];
	const struct pasted_row *row = series->rows[0];
	uint64_t clock_ns;
	long double time_ns = 0;
	if (!row || event->parts.kind == NAME_TIME)
		return 0;
	if (event->parts.kind == NAME_CLOCK && replica_count_of(event, row, &clock_ns))
		time_ns = clock_ns;
	else if (row->running_percent.digits)
		time_ns = printed_value(&row->run_ns) * 100 / printed_value(&row->running_percent);
	return (uint32_t)fminl(roundl(time_ns / replica->periods.at->span_ns), MOST_GUESSED_CPUS);
}

static uint32_t sum_of_kinds(const struct aggr_unit *unit)
{
	uint32_t sum = 0;
	array_each (n, unit->n_of_kind)
		sum += *n;
	return sum;
}

/* Sets each unit's number of CPUs to what the rows show, which may be 0. */
static void measure_units(struct replica *replica)
{
	vec_each (series, &replica->all_series) {
		struct aggr_unit *unit = &replica->units.at[series->unit];
		if (is_uncore(pmu_of(replica, series)) || replica->events.at[series->event].parts.kind == NAME_TIME)
			continue;
		uint32_t n = replica->aggr_mode == AGGR_GLOBAL ? cpus_by_time(replica, series) : series->n_cpus;
		uint32_t *most = kind_of(replica, series) < MOST_CORE_PMUS ? &unit->n_of_kind[kind_of(replica, series)]
									   : &unit->n_cpus;
		*most = n > *most ? n : *most;
	}
	vec_each (unit, &replica->units)
		unit->n_cpus = MAX(unit->n_cpus, sum_of_kinds(unit));
}

static struct cpu_draft usual_cpu(int number)
{
	return (struct cpu_draft){ { number }, 0, 0, DRAFT_USUAL, number, 0, DRAFT_USUAL, DRAFT_USUAL, { 0 } };
}

static void add_plain_cpus(struct replica *replica, int n_cpus)
{
	for (int number = 0; number < n_cpus; number++)
		vec_add(replica->pool, &replica->machine.cpus, usual_cpu(number));
}

/* One aggregation unit has every CPU. Tasks run on one CPU of each kind. */
static void lay_out_whole(struct replica *replica, struct aggr_unit *unit)
{
	uint32_t n_kinds = (uint32_t)replica->n_core_pmus;
	bool by_time = unit->n_cpus;
	if (replica->chosen_cpus.n) {
		unit->cpus = replica->chosen_cpus;
		unit->n_cpus = (uint32_t)unit->cpus.n;
		add_plain_cpus(replica, vec_last(&unit->cpus)->number + 1);
	} else {
		unit->n_cpus = unit->n_cpus > n_kinds ? unit->n_cpus : n_kinds ?: 1;
		add_plain_cpus(replica, (int)unit->n_cpus);
		vec_each (cpu, &replica->machine.cpus)
			vec_add(replica->pool, &unit->cpus, cpu->cpu);
	}
	bool sizes_known = sum_of_kinds(unit) <= unit->n_cpus;
	for (uint32_t kind = 0; kind < n_kinds; kind++)
		sizes_known &= unit->n_of_kind[kind] > 0;
	for (uint32_t kind = 0; !sizes_known && kind < n_kinds; kind++)
		unit->n_of_kind[kind] = (unit->n_cpus + n_kinds - 1 - kind) / n_kinds;
	if (replica->target == TARGET_CPUS)
		notes_add(replica->notes,
			  "guessed: one socket with %zu core%s%s, and an equal part of each count on each",
			  replica->machine.cpus.n, replica->machine.cpus.n == 1 ? "" : "s",
			  by_time && !replica->chosen_cpus.n ? ", going by the times" : "");
}

/* An uncore event on CPUs 0, 18 and 36 suggests sockets of 18. Returns their size, or 0. */
static int socket_size_by_cpumask(const struct replica *replica, int *n_sockets)
{
	cpuset mask = { 0 };
	size_t event = SIZE_MAX;
	vec_each (series, &replica->all_series) {
		if (event == SIZE_MAX && is_uncore(pmu_of(replica, series)))
			event = series->event;
		if (series->event == event)
			cpuset_add(replica->pool, &mask, (struct cpu){ replica->units.at[series->unit].aggr.id });
	}
	for (size_t i = 0; mask.n > 1 && i < mask.n; i++)
		if (mask.at[i].number != (int64_t)i * mask.at[1].number)
			return 0;
	*n_sockets = (int)mask.n;
	return mask.n > 1 && mask.at[1].number > 1 && *n_sockets * mask.at[1].number <= CPU_LIMIT ? mask.at[1].number
												  : 0;
}

/* Each CPU goes to one of the cores that the rows of percore events name, in turn. */
static void assign_cpus_to_cores(struct replica *replica, const cpuset *cpus)
{
	size_t next = 0;
	while (next < cpus->n) {
		vec_each (unit, &replica->units) {
			if (unit->aggr.kind != AGGR_CORE || next == cpus->n)
				continue;
			struct cpu_draft *cpu = &replica->machine.cpus.at[cpus->at[next++].number];
			cpu->node = DRAFT_USUAL;
			cpu->socket = unit->aggr.socket;
			cpu->die = unit->aggr.die;
			cpu->core = unit->aggr.id;
			vec_add(replica->pool, &unit->cpus, cpu->cpu);
		}
	}
}

static void lay_out_single_cpus(struct replica *replica)
{
	cpuset named = { 0 }, *chosen = &replica->chosen_cpus;
	size_t n_cores = 0;
	vec_each (unit, &replica->units) {
		n_cores += unit->aggr.kind == AGGR_CORE;
		if (unit->aggr.kind == AGGR_CPU) {
			cpuset_add(replica->pool, &named, (struct cpu){ unit->aggr.id });
			cpuset_add(replica->pool, &unit->cpus, (struct cpu){ unit->aggr.id });
		}
	}
	for (int number = 0; named.n < n_cores || !named.at; number++)
		cpuset_add(replica->pool, &named, (struct cpu){ number });

	int n_cpus = vec_last(&named)->number + 1, n_sockets = 1;
	int socket_size = n_cores ? 0 : socket_size_by_cpumask(replica, &n_sockets);
	add_plain_cpus(replica, socket_size * n_sockets > n_cpus ? socket_size * n_sockets : n_cpus);
	for (int number = 0; socket_size && number < (int)replica->machine.cpus.n; number++) {
		struct cpu_draft *cpu = &replica->machine.cpus.at[number];
		cpu->socket = cpu->node = number / socket_size % n_sockets;
		cpu->core = number % socket_size;
	}
	if (n_cores)
		assign_cpus_to_cores(replica, &named);

	bool all_uncore = true;
	vec_each (series, &replica->all_series)
		all_uncore &=
			is_uncore(pmu_of(replica, series)) || replica->events.at[series->event].parts.kind == NAME_TIME;
	if (named.n < replica->machine.cpus.n && !all_uncore)
		*chosen = named;
	/* The CPUs that no row names must not share a core with those that are named. */
	vec_each (cpu, &replica->machine.cpus)
		if (n_cores && !cpuset_has(&named, cpu->cpu))
			cpu->core += CPU_LIMIT;
	notes_add(replica->notes, "guessed: %zu CPUs, and which socket and core each is in", replica->machine.cpus.n);
}

struct numbering {
	struct replica *replica;
	bool *taken;
	int lowest_free;
	struct map next_cores; /* counts the cores of each socket */
};

static void add_cpu(struct numbering *numbering, struct aggr_unit *unit, int number)
{
	struct replica *replica = numbering->replica;
	const struct pasted_aggr *aggr = &unit->aggr;
	struct cpu_draft cpu = usual_cpu(number);
	cpu.socket = aggr->kind == AGGR_NODE ? (int)(unit - replica->units.at) : aggr->socket;
	cpu.die = aggr->die;
	cpu.node = aggr->kind != AGGR_NODE ? (cpu.socket < 0 || cpu.socket > 1023 ? 0 : cpu.socket)
		   : aggr->id < 0          ? DRAFT_ABSENT
					   : aggr->id;
	bool is_core = aggr->kind == AGGR_CORE || (aggr->kind == AGGR_CACHE && aggr->cache_level == 1);
	cpu.core = is_core ? aggr->id : (int)map_count(&numbering->next_cores, &cpu.socket, sizeof cpu.socket);
	if (aggr->kind == AGGR_CLUSTER)
		cpu.cluster = aggr->id;
	if (aggr->kind == AGGR_CACHE && !is_core)
		*(aggr->cache_level == 2 ? &cpu.l2 : &cpu.l3) = aggr->id;
	numbering->taken[number] = true;
	vec_add(replica->pool, &replica->machine.cpus, cpu);
	vec_add(replica->pool, &unit->cpus, cpu.cpu);
}

/* Gives the unit CPUs until it has `wanted`, each with a number above those that it has. */
static bool fill_unit(struct numbering *numbering, struct aggr_unit *unit, uint32_t wanted)
{
	while (unit->cpus.n < wanted) {
		while (numbering->lowest_free < CPU_LIMIT && numbering->taken[numbering->lowest_free])
			numbering->lowest_free++;
		int number = numbering->lowest_free;
		if (unit->cpus.n && vec_last(&unit->cpus)->number > number)
			number = vec_last(&unit->cpus)->number;
		while (number < CPU_LIMIT && numbering->taken[number])
			number++;
		if (number == CPU_LIMIT)
			return false;
		add_cpu(numbering, unit, number);
	}
	return true;
}

static void guess_unknown_sizes(struct replica *replica)
{
	vec_each (unit, &replica->units) {
		if (!unit->n_cpus && replica->aggr_mode != AGGR_CORE) {
			unit->n_cpus = GUESSED_CPUS;
			notes_add(replica->notes, "guessed: %d cores per %s, since no row says how many there are",
				  GUESSED_CPUS, aggr_specs[replica->aggr_mode].name);
		} else if (unit->n_cpus > 1) {
			notes_add(replica->notes, "guessed: %s, and an equal part of each count on each CPU",
				  replica->aggr_mode == AGGR_CORE ? "the CPUs' numbers" : "one thread per core");
		}
		unit->n_cpus = unit->n_cpus ?: 1;
	}
	vec_each (series, &replica->all_series)
		if (series->n_cpus > replica->units.at[series->unit].n_cpus)
			replica->units.at[series->unit].n_cpus = series->n_cpus;
}

static bool lay_out_groups(struct replica *replica)
{
	struct numbering numbering = { replica, pool_array(replica->pool, CPU_LIMIT, bool),
				       .next_cores.pool = replica->pool };
	guess_unknown_sizes(replica);
	/* A cache is named after its first CPU, and the first threads of all cores come before the second ones. */
	vec_each (unit, &replica->units) {
		if (replica->aggr_mode == AGGR_CACHE && !numbering.taken[unit->aggr.id])
			add_cpu(&numbering, unit, unit->aggr.id);
		if (replica->aggr_mode == AGGR_CORE && !fill_unit(&numbering, unit, 1))
			return false;
	}
	vec_each (unit, &replica->units)
		if (!fill_unit(&numbering, unit, unit->n_cpus))
			return false;
	vec_sort(&replica->machine.cpus, compare_ints);
	return true;
}

/* The kinds of core take a unit's CPUs in turn, and the last one that it has takes the rest. */
static void give_cpus_to_kinds(struct replica *replica, const struct aggr_unit *unit)
{
	size_t kind = 0, left = unit->n_of_kind[0];
	vec_each (cpu, &unit->cpus) {
		for (size_t next = kind + 1; !left && next < replica->n_core_pmus; next++)
			if ((left = unit->n_of_kind[next]))
				kind = next;
		left -= left > 0;
		cpuset_add(replica->pool, &replica->pmus.at[kind].cpus, *cpu);
	}
}

bool replica_lay_out_cpus(struct replica *replica, struct error *err)
{
	struct aggr_unit tasks = { 0 };
	if (replica->target == TARGET_CPUS)
		measure_units(replica);
	if (replica->target != TARGET_CPUS || replica->aggr_mode == AGGR_GLOBAL) {
		lay_out_whole(replica, replica->target == TARGET_CPUS ? replica->units.at : &tasks);
	} else if (replica->aggr_mode == AGGR_CPU && replica->units.n <= CPU_LIMIT) {
		lay_out_single_cpus(replica);
	} else if (replica->aggr_mode == AGGR_CPU || !lay_out_groups(replica)) {
		return replica_refuse(replica, replica->report->line, "CPUs", CPU_LIMIT, err);
	}

	if (replica->n_core_pmus) {
		give_cpus_to_kinds(replica, &tasks);
		vec_each (unit, &replica->units)
			give_cpus_to_kinds(replica, unit);
	}
	vec_each (series, &replica->all_series) {
		const cpuset *cpus = &replica->units.at[series->unit].cpus;
		for (size_t i = 0; is_uncore(pmu_of(replica, series)) && i < series->n_cpus && i < cpus->n; i++)
			cpuset_add(replica->pool, &replica->pmus.at[replica->events.at[series->event].pmu].cpus,
				   cpus->at[i]);
	}
	vec_each (pmu, &replica->pmus)
		if (is_uncore(pmu) && !pmu->cpus.n)
			cpuset_add(replica->pool, &pmu->cpus, replica->units.at->cpus.at[0]);
	return true;
}
