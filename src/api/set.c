/* pmulab_set and pmulab_snapshot. */
#include "api/handles.h"

#include "base/text.h"
#include "engine/machine/topology.h"

struct opening {
	pmulab_machine *machine;
	const char *events, *metrics;
	enum pmulab_target target;
	const char *which;
	pmulab_set *set;
};

static bool parse_processes(struct pool *pool, const char *which, id_list *ids, struct error *err)
{
	string_vec items = text_items(pool, which, ',');
	vec_each (item, &items) {
		int id;
		if (!text_to_int(*item, &id) || id <= 0)
			return error_usage(err, "'%s' is not a process id", *item);
		vec_add(pool, ids, id);
	}
	return ids->n || error_usage(err, "PMULAB_PROCESSES needs at least one process id");
}

static bool parse_target(struct pool *pool, enum pmulab_target target, const char *which, struct target_spec *spec,
			 struct error *err)
{
	cpuset *cpus = pool_one(pool, cpuset);
	switch (target) {
	case PMULAB_THIS_THREAD:
		*spec = (struct target_spec){ TARGET_SELF, .no_inherit = true };
		return !*which || error_usage(err, "PMULAB_THIS_THREAD takes no '%s'", which);
	case PMULAB_PROCESSES:
		spec->kind = TARGET_PROCESSES;
		return parse_processes(pool, which, &spec->ids, err);
	case PMULAB_CPUS:
		*spec = (struct target_spec){ TARGET_CPUS, *which ? cpus : NULL };
		return !*which || cpuset_parse(pool, which, cpus, err);
	case PMULAB_CGROUPS:
		*spec = (struct target_spec){ TARGET_CPUS, .each_cgroup = pool_strdup(pool, which) };
		return *which || error_usage(err, "PMULAB_CGROUPS needs at least one cgroup");
	}
	return error_usage(err, "%d is not a pmulab_target", (int)target);
}

static bool open_set(void *context, struct error *err)
{
	struct opening *opening = context;
	pmulab_machine *owner = opening->machine;
	struct pool *pool = owner->unfinished = pool_new(owner->pool);
	pmulab_set *set = opening->set = pool_one(pool, pmulab_set);
	*set = (pmulab_set){ pool, owner, .notes.pool = pool, .events.pool = pool };
	set->machine = machine_new(pool, owner->backend, &set->notes);
	host_catch_up(&owner->host, owner->backend);
	if (!parse_target(pool, opening->target, opening->which ?: "", &set->target, err))
		return false;
	set->machine->counts_cpus = set->target.kind == TARGET_CPUS;
	set->machine->chosen_cpus = set->target.cpus;
	if (!host_choose_events(&owner->host, set->machine, opening->events, opening->metrics, &set->events, err))
		return false;
	struct session_config config = { set->target, .names_threads = true, .has_no_options = true };
	set->session = session_new(pool, set->machine, &set->events, &config);
	set->reporter = reporter_new(pool, set->machine, session_set(set->session), &set->aggregation);
	uint64_t now_ns;
	if (session_open(set->session, OWN_TASK, err) && session_enable(set->session, NULL, true, &now_ns, err))
		return true;
	session_close(set->session);
	return false;
}

int pmulab_set_open(pmulab_machine *machine, const char *events, const char *metrics, enum pmulab_target target,
		    const char *which, pmulab_set **set, pmulab_error **error)
{
	if (!machine || !set)
		return handles_refuse_null(error);
	struct opening opening = { machine, events, metrics, target, which };
	int rc = handles_run(machine, open_set, &opening, error);
	*set = rc ? NULL : opening.set;
	return rc;
}

/* After memory has run out, the backend may be halfway through a change. The machine then frees everything. */
void pmulab_set_close(pmulab_set *set)
{
	if (!set || set->owner->is_exhausted)
		return;
	session_close(set->session);
	pool_free(set->pool);
}

struct taking {
	pmulab_set *set;
	pmulab_snapshot *snapshot;
};

/* No one waits for hotplug events here, so CPUs and cgroups that have come or gone are found at each snapshot. */
static bool follow_changes(pmulab_set *set, uint64_t now_ns, struct error *err)
{
	bool changed = false;
	if (set->target.kind == TARGET_CPUS && !topology_refresh(set->machine, &changed, err))
		return false;
	session_reopen_given_up(set->session);
	return (!changed || session_follow_hotplug(set->session, ANY_CPU, err)) &&
	       (!session_needs_rescans(set->session) || session_rescan_targets(set->session, now_ns, err));
}

static bool take_snapshot(void *context, struct error *err)
{
	struct taking *taking = context;
	pmulab_set *set = taking->set;
	if (taking->snapshot && taking->snapshot->set != set)
		return error_usage(err, "the snapshot to overwrite is of another set");
	if (!taking->snapshot) {
		struct pool *pool = set->owner->unfinished = pool_new(set->pool);
		taking->snapshot = pool_make(pool, (pmulab_snapshot){ pool, set });
	}
	host_catch_up(&set->owner->host, set->owner->backend);
	uint64_t now_ns = counters_call(set->owner->backend, now_ns);
	if (!follow_changes(set, now_ns, err))
		return false;
	session_read(set->session, now_ns);
	snapshot_copy(taking->snapshot->pool, &taking->snapshot->readings, session_snapshot(set->session));
	taking->snapshot->number = ++set->n_snapshots;
	return true;
}

int pmulab_snapshot_take(pmulab_set *set, pmulab_snapshot **snapshot, pmulab_error **error)
{
	if (!set || !snapshot)
		return handles_refuse_null(error);
	struct taking taking = { set, *snapshot };
	int rc = handles_run(set->owner, take_snapshot, &taking, error);
	if (rc == 0)
		*snapshot = taking.snapshot;
	return rc;
}

void pmulab_snapshot_free(pmulab_snapshot *snapshot)
{
	if (snapshot)
		pool_free(snapshot->pool);
}
