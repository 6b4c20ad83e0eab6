/* Which CPU a task is on: its `runs_on`, within its affinity and the online CPUs. */
#include "backend/fake/kernel.h"

static bool is_allowed(const struct kernel *kernel, const struct itinerary *itinerary, struct cpu cpu)
{
	const struct model_cpu *known = model_cpu(kernel->model, cpu);
	return known && cpu_is_online(kernel, known) &&
	       (!itinerary->affinity.n || cpuset_has(&itinerary->affinity, cpu));
}

/* A task that may not be on the wanted CPU takes the first that it may be on. */
static struct cpu actual_cpu(const struct kernel *kernel, const struct itinerary *itinerary, struct cpu wanted)
{
	if (is_allowed(kernel, itinerary, wanted))
		return wanted;
	vec_each (cpu, &itinerary->affinity)
		if (is_allowed(kernel, itinerary, *cpu))
			return *cpu;
	return first_online_cpu(kernel, NULL);
}

struct itinerary itinerary_of(const struct kernel *kernel, const struct model_task *task, const struct run *run)
{
	/* A program that counts itself stands for the workload that has no `command`. */
	struct itinerary itinerary = { &kernel->model->default_workload->route, 0, kernel->affinity };
	if (run)
		itinerary = (struct itinerary){ &run->plan->route, run->life.from, run->affinity };
	if (!task)
		return itinerary;
	if (task->route.stays.n || task->pid != WORKLOAD_PID) {
		itinerary.route = &task->route;
		itinerary.start = task_life(task, run).from;
	}
	cpuset own = kernel->task_affinities ? kernel->task_affinities[task - kernel->model->tasks.at] : (cpuset){ 0 };
	if (own.n || task->pid != WORKLOAD_PID)
		itinerary.affinity = own;
	return itinerary;
}

struct cpu itinerary_cpu(const struct kernel *kernel, const struct itinerary *itinerary, uint64_t time,
			 uint64_t *leaves)
{
	const struct route *route = itinerary->route;
	*leaves = NEVER;
	if (route->stays.n < 2)
		return actual_cpu(kernel, itinerary, route->stays.n ? route->stays.at[0].cpu : ANY_CPU);
	const struct stay *stay = route->stays.at;
	uint64_t offset = (time - itinerary->start) % route->period;
	for (; offset >= stay->duration; stay++)
		offset -= stay->duration;
	*leaves = time_plus(time, stay->duration - offset);
	return actual_cpu(kernel, itinerary, stay->cpu);
}

static bool counts_on(const struct counter *leader, struct cpu cpu)
{
	return cpu_is_any(leader->cpu) ? pmu_covers(leader->group_pmu, cpu) : cpu_equal(leader->cpu, cpu);
}

/* How much of the first `age` of a route is spent in the stay that takes this part of each period. */
static uint64_t time_in_stay(const struct route *route, struct span stay, uint64_t age)
{
	return age / route->period * (stay.until - stay.from) + span_overlap(stay, 0, age % route->period);
}

uint64_t itinerary_time_on(const struct kernel *kernel, const struct itinerary *itinerary, const struct counter *leader,
			   struct span span)
{
	const struct route *route = itinerary->route;
	if (!route->stays.n)
		return counts_on(leader, actual_cpu(kernel, itinerary, ANY_CPU)) ? span.until - span.from : 0;
	uint64_t time = 0;
	struct span in_period = { 0, 0 };
	vec_each (stay, &route->stays) {
		in_period = (struct span){ in_period.until, in_period.until + stay->duration };
		if (counts_on(leader, actual_cpu(kernel, itinerary, stay->cpu)))
			time += time_in_stay(route, in_period, span.until - itinerary->start) -
				time_in_stay(route, in_period, span.from - itinerary->start);
	}
	return time;
}

static cpuset *affinity_of(struct kernel *kernel, pid_t tid)
{
	if (tid == OWN_TASK)
		return &kernel->affinity;
	if (live_run(kernel) && tid == kernel->run->pid)
		return &kernel->run->affinity;
	const struct model_task *task = model_task(kernel->model, tid);
	if (!task || !span_has(task_life(task, live_run(kernel)), kernel->now))
		return NULL;
	if (!kernel->task_affinities)
		kernel->task_affinities = pool_array(kernel->pool, kernel->model->tasks.n, cpuset);
	return &kernel->task_affinities[task - kernel->model->tasks.at];
}

int fake_set_affinity(struct backend *backend, pid_t tid, const cpuset *cpus)
{
	struct kernel *kernel = kernel_of(backend);
	cpuset *affinity = affinity_of(kernel, tid);
	if (!affinity)
		return -ESRCH;
	bool allows_any = false, allows_all = true;
	vec_each (cpu, &kernel->model->cpus)
		if (cpu_is_online(kernel, cpu)) {
			allows_any |= cpuset_has(cpus, cpu->cpu);
			allows_all &= cpuset_has(cpus, cpu->cpu);
		}
	if (!allows_any)
		return -EINVAL;
	affinity->n = 0;
	if (!allows_all)
		vec_assign(kernel->pool, affinity, cpus);
	kernel->places_tasks = true;
	return 0;
}

void fake_bind_counter(struct backend *backend, struct handle handle, pid_t real_tid, const cpuset *affinity)
{
	struct kernel *kernel = kernel_of(backend);
	struct counter *counter = find_descriptor(kernel, handle.fd)->counter;
	counter->real_tid = real_tid;
	vec_assign(kernel->pool, &counter->affinity, affinity);
	kernel->places_tasks |= affinity->n > 0;
}

struct cpu fake_cpu_of_caller(struct backend *backend)
{
	const struct kernel *kernel = kernel_of(backend);
	struct itinerary itinerary = itinerary_of(kernel, NULL, NULL);
	uint64_t leaves;
	return itinerary_cpu(kernel, &itinerary, kernel->now, &leaves);
}
