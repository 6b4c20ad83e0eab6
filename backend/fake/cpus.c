/* Which CPUs are online, which of them reads each uncore counter, and what hotplug does to counters. */
#include "backend/fake/kernel.h"

bool cpu_is_online(const struct kernel *kernel, const struct model_cpu *cpu)
{
	return kernel->online[cpu - kernel->model->cpus.at];
}

struct cpu first_online_cpu(const struct kernel *kernel, const struct model_pmu *pmu)
{
	const cpuset *cpus = pmu && pmu->has_cpus ? &pmu->cpus : &kernel->model->present;
	vec_each (cpu, cpus)
		if (cpu_is_online(kernel, model_cpu(kernel->model, *cpu)))
			return *cpu;
	return ANY_CPU;
}

static bool share(const struct model_cpu *a, const struct model_cpu *b, enum sharing level)
{
	return a->first[level] == b->first[level];
}

/* Higher for nearer CPUs; 0 for those that are not in one domain of the PMU. */
static unsigned nearness(const struct model_pmu *pmu, const struct model_cpu *a, const struct model_cpu *b)
{
	if (!share(a, b, pmu->domain))
		return 0;
	const bool tests[] = { share(a, b, SHARE_DIE), share(a, b, SHARE_CORE),
			       share(a, b, SHARE_L2) || share(a, b, SHARE_CLUSTER), share(a, b, SHARE_L3),
			       share(a, b, SHARE_NODE) };
	unsigned score = 1;
	array_each (test, tests)
		score = 2 * score + *test;
	return score;
}

static struct cpu *holders_of(const struct kernel *kernel, const struct model_pmu *pmu)
{
	return kernel->holders[pmu - kernel->model->pmus.at];
}

struct cpu listed_holder(const struct kernel *kernel, const struct model_pmu *pmu, const struct cpu *holder)
{
	return pmu->cpus.at[holder - holders_of(kernel, pmu)];
}

struct cpu *uncore_holder(const struct kernel *kernel, const struct model_pmu *pmu, const struct model_cpu *cpu)
{
	struct cpu *holders = holders_of(kernel, pmu), *nearest = pmu->has_domain ? NULL : holders;
	struct cpu_pos place;
	if (cpuset_find(&pmu->cpus, cpu->cpu, &place))
		return &holders[place.pos];
	unsigned best = 0;
	for (size_t i = 0; i < pmu->cpus.n; i++) {
		unsigned score = nearness(pmu, cpu, model_cpu(kernel->model, pmu->cpus.at[i]));
		if (score > best) {
			best = score;
			nearest = &holders[i];
		}
	}
	return nearest;
}

/* The first online CPU in the domain of this entry of the cpumask. */
static struct cpu successor(const struct kernel *kernel, const struct model_pmu *pmu, const struct cpu *holder)
{
	const struct model_cpu *listed = model_cpu(kernel->model, listed_holder(kernel, pmu, holder));
	/* If the PMU has no domain, the first entry also takes the CPUs that share nothing with any entry. */
	bool takes_any = !pmu->has_domain && holder == holders_of(kernel, pmu);
	vec_each (cpu, &kernel->model->cpus)
		if (cpu_is_online(kernel, cpu) && (takes_any || share(cpu, listed, pmu->domain)) &&
		    uncore_holder(kernel, pmu, cpu) == holder)
			return cpu->cpu;
	return ANY_CPU;
}

static bool may_hand_over(const struct kernel *kernel, const struct model_pmu *pmu, struct cpu cpu)
{
	const struct cpu *holders = holders_of(kernel, pmu);
	for (size_t i = 0; holders && i < pmu->cpus.n; i++)
		if (cpu_equal(holders[i], cpu) || cpu_is_any(holders[i]))
			return true;
	return false;
}

static void hand_over_uncore(struct kernel *kernel, const struct model_cpu *cpu)
{
	vec_each (pmu, &kernel->model->pmus) {
		struct cpu *holder = may_hand_over(kernel, pmu, cpu->cpu) ? uncore_holder(kernel, pmu, cpu) : NULL;
		if (holder && (cpu_equal(*holder, cpu->cpu) || cpu_is_any(*holder)))
			*holder = successor(kernel, pmu, holder);
	}
}

void cpus_boot(struct kernel *kernel)
{
	const struct fake_model *model = kernel->model;
	kernel->online = pool_array(kernel->pool, model->cpus.n, bool);
	for (size_t i = 0; i < model->cpus.n; i++)
		kernel->online[i] = !model->cpus.at[i].offline;
	kernel->holders = pool_array(kernel->pool, model->pmus.n, struct cpu *);
	for (size_t i = 0; i < model->pmus.n; i++) {
		const struct model_pmu *pmu = &model->pmus.at[i];
		if (!pmu->is_uncore || !pmu->cpus.n)
			continue;
		struct cpu *holders = pool_copy(kernel->pool, pmu->cpus.at, pmu->cpus.n, sizeof *holders);
		kernel->holders[i] = holders;
		for (struct cpu *holder = holders; holder < holders + pmu->cpus.n; holder++)
			if (model_cpu(model, *holder)->offline)
				*holder = successor(kernel, pmu, holder);
	}
}

static void evict_counters(struct kernel *kernel, struct cpu cpu)
{
	vec_each (descriptor, &kernel->descriptors) {
		struct counter *counter = descriptor->counter;
		if (!counter || counter->kind != TARGET_CPU || !cpu_equal(counter->cpu, cpu) ||
		    counter->frozen != NEVER)
			continue;
		if (counter->holder && !cpu_is_any(*counter->holder)) {
			counter->cpu = *counter->holder;
			set_enabled(kernel, counter, true);
		} else {
			leave_group(kernel, counter);
			counter->frozen = kernel->now;
		}
	}
}

int set_cpu_online(struct kernel *kernel, const struct model_cpu *cpu, bool online)
{
	bool *state = &kernel->online[cpu - kernel->model->cpus.at];
	if (*state == online)
		return 0;
	*state = online;
	if (cpu_is_any(first_online_cpu(kernel, NULL))) {
		*state = true;
		return -EBUSY;
	}
	if (kernel->watching_cpus)
		vec_add(kernel->pool, &kernel->changed_cpus, cpu->cpu);
	hand_over_uncore(kernel, cpu);
	if (!online)
		evict_counters(kernel, cpu->cpu);
	return 0;
}
