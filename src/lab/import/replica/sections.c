/* Writes the fixture's machine and tasks, and the command line that replays it. */
#include "lab/import/replica/replica.h"
#include "lab/import/replica/trial.h"

/* Whether every interval ends on a multiple of -I plus one lateness. A short last one ends with the command. */
static bool is_steadily_late(const struct replica *replica, uint64_t *late_ns)
{
	uint64_t interval_ns = replica->interval_ms * NS_PER_MS, first_ns = replica->periods.at->stamp_ns;
	*late_ns = first_ns < interval_ns ? 0 : first_ns - interval_ns;
	for (size_t i = 0; i < replica->n_counted; i++) {
		uint64_t usual_ns = (i + 1) * interval_ns + *late_ns, stamp_ns = replica->periods.at[i].stamp_ns;
		if (stamp_ns != usual_ns && (i + 1 < replica->n_counted || stamp_ns > usual_ns))
			return false;
	}
	return *late_ns < interval_ns;
}

void replica_write_machine(const struct replica *replica, struct yaml_writer *yaml)
{
	enum { MOST_WAKES_BESIDE_MACHINE = 4 };
	uint64_t late_ns = 0;
	bool needs_wakes = replica->interval_ms && (!is_steadily_late(replica, &late_ns) || replica->lead_in_ns);
	yaml_u64(yaml, "pmulab", 1);
	yaml_text(yaml, "about", "A pasted report, played back. What it does not show of the machine is made up.");
	draft_open_machine(yaml, &replica->machine,
			   needs_wakes && replica->n_counted > MOST_WAKES_BESIDE_MACHINE ? YAML_BLOCK : YAML_FLOW);
	if (needs_wakes) {
		yaml_open_list(yaml, "wakes", YAML_FLOW);
		if (replica->lead_in_ns)
			yaml_seconds(yaml, NULL, replica->lead_in_ns);
		for (size_t i = 0; i < replica->n_counted; i++)
			yaml_seconds(yaml, NULL, replica->periods.at[i].stamp_ns);
		yaml_close(yaml);
	} else if (late_ns) {
		yaml_u64(yaml, "wake_late_ns", late_ns);
	}
	yaml_close(yaml);
	draft_write_pmus(yaml, &replica->pmus);
	if (!replica->tracepoints.n)
		return;
	yaml_open_list(yaml, "tracepoints", YAML_FLOW);
	vec_each (name, &replica->tracepoints)
		yaml_text(yaml, NULL, *name);
	yaml_close(yaml);
}

/* A process has the id of its first thread. */
static int process_id(const struct replica *replica)
{
	int least = INT_MAX;
	vec_each (unit, &replica->units)
		least = unit->aggr.id < least ? unit->aggr.id : least;
	return least;
}

static void write_threads(const struct replica *replica, struct yaml_writer *yaml)
{
	int pid = process_id(replica);
	struct map seen = { .pool = replica->pool };
	yaml_open_list(yaml, "tasks", YAML_BLOCK);
	vec_each (unit, &replica->units) {
		const struct pasted_aggr *aggr = &unit->aggr;
		if (!map_add(&seen, &aggr->id, sizeof aggr->id))
			continue;
		yaml_open_map(yaml, NULL, YAML_FLOW);
		yaml_printf(yaml, "pid", "%d", replica->all_threads ? aggr->id : pid);
		if (!replica->all_threads && aggr->id != pid)
			yaml_printf(yaml, "tid", "%d", aggr->id);
		if (aggr->kind == AGGR_THREAD)
			yaml_printf(yaml, "comm", "%.*s", (int)(strrchr(aggr->label, '-') - aggr->label), aggr->label);
		yaml_close(yaml);
	}
	yaml_close(yaml);
}

static void write_cgroups(const struct replica *replica, struct yaml_writer *yaml)
{
	struct map seen = { .pool = replica->pool };
	vec_each (event, &replica->events) {
		const char *cgroup = event->first->cgroup;
		if (!cgroup || text_equal(cgroup, "/") || !map_add_text(&seen, cgroup))
			continue;
		if (seen.n == 1)
			yaml_open_list(yaml, "cgroups", YAML_FLOW);
		yaml_text(yaml, NULL, cgroup);
	}
	if (seen.n)
		yaml_close(yaml);
}

/* From the line below the report, or else from the event that counts the same. */
static uint64_t cpu_time_ns(const struct replica *replica, const struct printed *line, const char *name)
{
	uint64_t sum = 0, ns;
	if (line->text && printed_in_units(line, 9, &ns))
		return ns;
	vec_each (series, &replica->all_series) {
		const struct report_event *event = &replica->events.at[series->event];
		for (size_t i = 0; text_equal(event->parts.body, name) && i < replica->n_counted; i++)
			if (series->rows[i] && replica_count_of(event, series->rows[i], &ns))
				sum += ns;
		if (sum)
			break;
	}
	return sum;
}

static void write_run(const struct replica *replica, struct yaml_writer *yaml, const char *key, uint32_t run)
{
	uint64_t user_ns = cpu_time_ns(replica, &replica->report->user, "user_time");
	uint64_t system_ns = cpu_time_ns(replica, &replica->report->sys, "system_time");
	yaml_open_map(yaml, key, YAML_FLOW);
	yaml_seconds(yaml, "seconds",
		     replica->interval_ms ? replica->periods.at[replica->n_counted - 1].stamp_ns
					  : replica_run_ns(replica, run));
	if (user_ns)
		yaml_seconds(yaml, "user", user_ns);
	if (system_ns)
		yaml_seconds(yaml, "sys", system_ns);
	yaml_close(yaml);
}

void replica_write_tasks(const struct replica *replica, struct yaml_writer *yaml)
{
	if (replica->target == TARGET_TASKS)
		write_threads(replica, yaml);
	write_cgroups(replica, yaml);
	if (replica->runs == 1 || replica_run_ns(replica, 0) == replica_run_ns(replica, 1)) {
		write_run(replica, yaml, "workload", 0);
		return;
	}
	yaml_open_list(yaml, "workload", YAML_BLOCK);
	for (uint32_t run = 0; run < replica->runs; run++)
		write_run(replica, yaml, NULL, run);
	yaml_close(yaml);
}

static void add_target(const struct replica *replica, string_vec *args)
{
	struct pool *pool = replica->pool;
	bool on_cpus = replica->target == TARGET_CPUS, on_some = on_cpus && replica->chosen_cpus.n;
	args_add_if(pool, args, on_some, "-C", cpuset_text(pool, &replica->chosen_cpus));
	args_add_if(pool, args, (on_cpus && !on_some) || replica->all_threads, "-a", NULL);
	args_add_if(pool, args, replica->target == TARGET_TASKS && !replica->all_threads, "-p",
		    pool_printf(pool, "%d", process_id(replica)));
	args_add_aggregation(pool, args, replica->aggr_mode, replica->units.at->aggr.cache_level);
	bool shows_threads = vec_any(event, &replica->events,
				     event->first->aggr.kind == AGGR_CPU && strstr(event->typed, "percore"));
	args_add_if(pool, args, shows_threads, "--percore-show-thread", NULL);
}

string_vec replica_args(const struct replica *replica, const string_vec *selection, size_t n_periods)
{
	struct pool *pool = replica->pool;
	string_vec args = { 0 };
	size_t n_intervals = n_periods < replica->n_counted ? n_periods : replica->n_counted;
	add_target(replica, &args);
	vec_append(pool, &args, selection);
	args_add_if(pool, &args, replica->report->command.no_scale, "--no-scale", NULL);
	args_add_if(pool, &args, replica->runs > 1, "-r", pool_printf(pool, "%u", replica->runs));
	args_add_if(pool, &args, replica->interval_ms, "-I", pool_printf(pool, "%u", replica->interval_ms));
	args_add_if(pool, &args, replica->interval_ms, "--interval-count",
		    pool_printf(pool, "%zu", n_intervals + !!replica->lead_in_ns));
	args_add_if(pool, &args, n_intervals < n_periods, "--summary", NULL);
	vec_add(pool, &args, "true");
	return args;
}
