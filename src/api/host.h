/* host.h: the machine that the library counts on, real or a fixture, and the events that a caller names on it. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "engine/event/event.h"

#include <stdatomic.h>

struct host {
	const struct fixture *fixture; /* NULL for the real machine */
	_Atomic uint64_t *clock_ns;    /* the fixture's */
};

/* `name` is as for pmulab_machine_open(). */
bool host_open(struct pool *pool, const char *name, struct host *host, struct error *err);
/* Each thread needs a backend of its own. All those of a fixture follow its one clock. */
struct backend *host_backend(struct pool *pool, const struct host *host);
/* Brings a fixture's backend up to its clock. It may allocate. */
void host_catch_up(const struct host *host, struct backend *backend);
/* Returns 0 or -errno. */
int host_advance(const struct host *host, uint64_t ns);

/* `events` and `metrics` are as for -e and -M. If both are NULL or empty, it chooses the default events. */
bool host_choose_events(const struct host *host, struct machine *machine, const char *events, const char *metrics,
			struct event_list *list, struct error *err);

/* A variable's value; NULL if it is not set, is empty, or the program is setuid. */
const char *host_variable(const char *name);
