#include "lab/replay/budget.h"

#include <errno.h>

static bool is_spent(const struct budget *budget)
{
	return budget->steps > BUDGET_STEPS || budget->bytes > BUDGET_BYTES;
}

bool budget_check(const struct budget *budget, struct error *err)
{
	if (!is_spent(budget))
		return true;
	if (budget->steps > BUDGET_STEPS)
		error_limit(err, "the run passes the limit of %d steps, such as readings and intervals", BUDGET_STEPS);
	else
		error_limit(err, "the run passes the limit of %d MiB for its rows and output", BUDGET_BYTES >> 20);
	return error_hint(err, "use fewer intervals, runs or counters; `pmulab stat --fixture` has no such limit");
}

static struct budget *count_step(struct backend *backend)
{
	struct budget *budget = CONTAINER_OF(backend->counters, struct budget, counters);
	budget->steps++;
	return budget;
}

static int counted_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	return count_step(backend)->fake.counters->open_counter(backend, request, out);
}

static ssize_t counted_read(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	return count_step(backend)->fake.counters->read_counter(backend, counter, bytes, size);
}

static int counted_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct budget *budget = count_step(backend);
	return is_spent(budget) ? -ECANCELED : budget->fake.processes->wait(backend, deadline_ns, out);
}

static int counted_start(struct backend *backend, const char *const *argv, bool silent)
{
	struct budget *budget = count_step(backend);
	return is_spent(budget) ? -ECANCELED : budget->fake.processes->start_workload(backend, argv, silent);
}

struct backend *budget_fake_new(struct pool *pool, struct budget *budget, const struct fake_model *model)
{
	struct backend *backend = fake_backend_new(pool, model);
	*budget = (struct budget){ .fake = *backend, .counters = *backend->counters, .processes = *backend->processes };
	budget->counters.open_counter = counted_open;
	budget->counters.read_counter = counted_read;
	budget->processes.wait = counted_wait;
	budget->processes.start_workload = counted_start;
	backend->counters = &budget->counters;
	backend->processes = &budget->processes;
	return backend;
}
