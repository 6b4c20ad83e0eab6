/* The loops of `pmulab doctor --verify`. Time passes, and the counters that would see a loop get its known counts in
 * place of their entries' rates. */
#include "backend/fake/kernel.h"

struct fake_loops {
	struct loop_runner runner;
	struct kernel *kernel;
};

static const uint64_t durations_ns[] = {
	[INSTRUCTION_LOOP] = 200000000,
	[PAGE_FAULT_LOOP] = 10000000,
	[CPU_TIME_LOOP] = LOOP_CPU_TIME_NS,
};

static const struct known_count {
	enum loop_kind loop;
	struct event_numbers event;
	uint64_t count;
} known_counts[] = {
	{ INSTRUCTION_LOOP, { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_INSTRUCTIONS } }, LOOP_INSTRUCTIONS },
	{ INSTRUCTION_LOOP, { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_BRANCH_INSTRUCTIONS } }, LOOP_BRANCHES },
	{ PAGE_FAULT_LOOP, { PERF_TYPE_SOFTWARE, { PERF_COUNT_SW_PAGE_FAULTS } }, LOOP_PAGE_FAULTS },
	{ CPU_TIME_LOOP, { PERF_TYPE_SOFTWARE, { PERF_COUNT_SW_TASK_CLOCK } }, LOOP_CPU_TIME_NS },
};

/* These are the ways in which a fixture makes a counter miscount. */
static bool overrules_loop(const struct model_entry *entry)
{
	return entry && (entry->command || entry->has_readings || (entry->has_rate && !entry->rate.digits));
}

/* What the counter would count if it ran all through the loop. 0 if the loop does not concern it. */
static uint64_t known_count_of(struct kernel *kernel, const struct counter *counter, enum loop_kind loop)
{
	if (!counter || overrules_loop(counter->own.entry) ||
	    !(counter->on_caller || cpu_equal(counter->cpu, fake_cpu_of_caller(&kernel->backend))))
		return 0;
	array_each (known, known_counts) {
		struct event_numbers event = known->event;
		if (known->loop == loop && resolve_generic(counter->pmu, &event) &&
		    memcmp(&event, &counter->code, sizeof event) == 0)
			return known->count;
	}
	return 0;
}

static int run(struct loop_runner *runner, enum loop_kind loop)
{
	struct kernel *kernel = CONTAINER_OF(runner, struct fake_loops, runner)->kernel;
	struct counter_reading *before = pool_array(kernel->pool, kernel->descriptors.n, struct counter_reading);
	for (size_t i = 0; i < kernel->descriptors.n; i++)
		if (kernel->descriptors.at[i].counter)
			before[i] = take_reading(kernel, kernel->descriptors.at[i].counter);
	fake_advance(&kernel->backend, kernel->now + durations_ns[loop]);
	for (size_t i = 0; i < kernel->descriptors.n; i++) {
		struct counter *counter = kernel->descriptors.at[i].counter;
		uint64_t count = known_count_of(kernel, counter, loop);
		if (!count)
			continue;
		struct counter_reading after = take_reading(kernel, counter);
		uint64_t seen = count * (after.running - before[i].running) / (after.enabled - before[i].enabled ?: 1);
		counter->own.banked.value += seen - (after.value - before[i].value);
	}
	pool_release(before);
	return 0;
}

static int move(struct loop_runner *runner, struct cpu cpu)
{
	struct kernel *kernel = CONTAINER_OF(runner, struct fake_loops, runner)->kernel;
	return fake_set_affinity(&kernel->backend, OWN_TASK, &(cpuset){ &cpu, 1 });
}

struct loop_runner *fake_loop_runner(struct backend *backend)
{
	struct kernel *kernel = kernel_of(backend);
	struct fake_loops *loops =
		pool_make(kernel->pool,
			  (struct fake_loops){ { .has_instruction_loop = true, .move = move, .run = run }, kernel });
	vec_each (cpu, &kernel->model->cpus)
		if (cpu_is_online(kernel, cpu))
			cpuset_add(kernel->pool, &loops->runner.cpus, cpu->cpu);
	kernel->own_command = "pmulab doctor --verify";
	return &loops->runner;
}
