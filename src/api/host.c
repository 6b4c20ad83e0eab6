#include "api/host.h"

#include "api/setup/own_metrics.h"
#include "backend/fake/fake.h"
#include "backend/real/real.h"
#include "engine/event/select/metrics.h"
#include "pmulab.h"

#include <errno.h>
#include <unistd.h>

/* Far beyond any test, and far below where the fake's arithmetic would wrap. */
#define LATEST_NS (1000000000 * NS_PER_SECOND)

/* The clock of the fixture in PMULAB_FIXTURE. The region calls take no handle, so it is the process's. */
static _Atomic uint64_t process_clock_ns;

const char *host_variable(const char *name)
{
	const char *value = secure_getenv(name);
	return value && *value ? value : NULL;
}

bool host_open(struct pool *pool, const char *name, struct host *host, struct error *err)
{
	*host = (struct host){ NULL, name ? pool_one(pool, _Atomic uint64_t) : &process_clock_ns };
	name = name ?: host_variable("PMULAB_FIXTURE");
	if (!name || !*name)
		return true;
	name = pool_strdup(pool, name);
	bool is_file = strchr(name, '/') || access(name, F_OK) == 0;
	host->fixture = is_file ? fixture_load(pool, name, err) : fixture_load_ready(pool, name, err);
	if (!host->fixture || !host->fixture->log)
		return host->fixture;
	error_set(err, 0, "%s is a capture, which has counts only for the moments that its run read them", name);
	return error_hint(err, "`pmulab import` makes a fixture from its report");
}

struct backend *host_backend(struct pool *pool, const struct host *host)
{
	struct backend *backend = host->fixture ? fake_backend_new(pool, host->fixture->model) : real_backend_new(pool);
	host_catch_up(host, backend);
	return backend;
}

void host_catch_up(const struct host *host, struct backend *backend)
{
	if (host->fixture)
		fake_advance(backend, *host->clock_ns);
}

static int advance(_Atomic uint64_t *clock_ns, uint64_t ns)
{
	uint64_t now_ns = *clock_ns;
	do {
		if (ns > LATEST_NS - now_ns)
			return -ERANGE;
	} while (!atomic_compare_exchange_weak(clock_ns, &now_ns, now_ns + ns));
	return 0;
}

int host_advance(const struct host *host, uint64_t ns)
{
	return host->fixture ? advance(host->clock_ns, ns) : -ENOTSUP;
}

int pmulab_fixture_advance(uint64_t ns)
{
	return host_variable("PMULAB_FIXTURE") ? advance(&process_clock_ns, ns) : -ENOTSUP;
}

bool host_choose_events(const struct host *host, struct machine *machine, const char *events, const char *metrics,
			struct event_list *list, struct error *err)
{
	struct pool *pool = list->pool;
	string_vec folders = tables_folders(pool);
	struct event_context *context = pool_one(pool, struct event_context);
	struct metric_request request = { 0 };
	*context = (struct event_context){ machine, .table_folders = folders.at, .n_table_folders = folders.n };
	if (metrics && *metrics)
		vec_add(pool, &request.names, pool_strdup(pool, metrics));
	if (!own_metrics_load(pool, host->fixture, NULL, &request.own, err) ||
	    (events && *events && !events_parse(context, pool_strdup(pool, events), list, err)) ||
	    !metrics_select(context, &request, list, err))
		return false;
	return list->events.n || request.names.n ||
	       (events_add_default(context, machine->counts_cpus, list, err) &&
		metrics_select_default(context, &request, list, err));
}
