/* handles.h: what is behind the opaque types of pmulab.h. */
#pragma once

#include "api/guard.h"
#include "api/host.h"
#include "engine/rows/reporter.h"
#include "engine/session/session.h"
#include "pmulab.h"

struct pmulab_machine {
	struct guard guard;
	struct pool *pool;
	struct host host;
	struct backend *backend;
	bool is_exhausted;       /* memory ran out partway through some change */
	struct pool *unfinished; /* of the handle that is being made */
};

struct pmulab_set {
	struct pool *pool;
	pmulab_machine *owner;
	struct notes notes; /* those that apply to all its rows */
	struct machine *machine;
	struct event_list events;
	struct target_spec target;
	struct session *session;
	uint64_t n_snapshots;
	struct aggregation aggregation;
	struct reporter reporter;
};

struct pmulab_snapshot {
	struct pool *pool;
	pmulab_set *set;
	uint64_t number;
	struct snapshot readings;
};

/* Runs a job that may use the machine's pools. If it fails, machine->unfinished is freed. */
int handles_run(pmulab_machine *machine, guarded_job *job, void *context, pmulab_error **error);
/* For a NULL where a handle belongs. Returns -EINVAL. */
int handles_refuse_null(pmulab_error **error);
