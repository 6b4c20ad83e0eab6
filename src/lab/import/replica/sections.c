/* The sections of the fixture that say what the machine is and what runs on it, and the command line that replays it.
 */
#include "lab/import/replica/replica.h"

const char *place_kind_word(enum aggr_mode kind)
{
	static const char *const words[] = {
		[AGGR_SOCKET] = "socket", [AGGR_DIE] = "die",   [AGGR_CLUSTER] = "cluster", [AGGR_CACHE] = "cache",
		[AGGR_CORE] = "core",     [AGGR_NODE] = "node", [AGGR_THREAD] = "thread"
	};
	return words[kind];
}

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
	vec_each (spot, &replica->spots)
		least = spot->aggr.id < least ? spot->aggr.id : least;
	return least;
}

static void write_threads(const struct replica *replica, struct yaml_writer *yaml)
{
	int pid = process_id(replica);
	struct map seen = { .pool = replica->pool };
	yaml_open_list(yaml, "tasks", YAML_BLOCK);
	vec_each (spot, &replica->spots) {
		const struct pasted_aggr *aggr = &spot->aggr;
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
		if (!cgroup || text_equal(cgroup, "/") || !map_add(&seen, cgroup, strlen(cgroup)))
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
	vec_each (track, &replica->tracks) {
		const struct report_event *event = &replica->events.at[track->event];
		for (size_t i = 0; text_equal(event->parts.body, name) && i < replica->n_counted; i++)
			if (track->rows[i] && replica_count_of(event, track->rows[i], &ns))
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

static void add_option(const struct replica *replica, string_vec *args, const char *option, const char *value)
{
	vec_add(replica->pool, args, option);
	if (value)
		vec_add(replica->pool, args, value);
}

static void add_places(const struct replica *replica, string_vec *args)
{
	struct pool *pool = replica->pool;
	if (replica->chosen_cpus.n && replica->target == TARGET_CPUS)
		add_option(replica, args, "-C", cpuset_text(pool, &replica->chosen_cpus));
	else if (replica->target == TARGET_CPUS || replica->all_threads)
		add_option(replica, args, "-a", NULL);
	else if (replica->target == TARGET_TASKS)
		add_option(replica, args, "-p", pool_printf(pool, "%d", process_id(replica)));

	if (replica->aggr_mode == AGGR_CACHE)
		add_option(replica, args, pool_printf(pool, "--per-cache=L%d", replica->spots.at->aggr.cache_level),
			   NULL);
	else if (replica->aggr_mode == AGGR_CPU)
		add_option(replica, args, "-A", NULL);
	else if (replica->aggr_mode != AGGR_GLOBAL)
		add_option(replica, args, pool_printf(pool, "--per-%s", place_kind_word(replica->aggr_mode)), NULL);
	vec_each (event, &replica->events) {
		if (event->first->aggr.kind == AGGR_CPU && strstr(event->typed, "percore")) {
			add_option(replica, args, "--percore-show-thread", NULL);
			break;
		}
	}
}

string_vec replica_args(const struct replica *replica, const string_vec *selection)
{
	struct pool *pool = replica->pool;
	string_vec args = { 0 };
	add_places(replica, &args);
	vec_each (word, selection)
		vec_add(pool, &args, *word);
	if (replica->report->command.no_scale)
		add_option(replica, &args, "--no-scale", NULL);
	if (replica->runs > 1)
		add_option(replica, &args, "-r", pool_printf(pool, "%u", replica->runs));
	if (replica->interval_ms) {
		add_option(replica, &args, "-I", pool_printf(pool, "%u", replica->interval_ms));
		add_option(replica, &args, "--interval-count",
			   pool_printf(pool, "%zu", replica->n_counted + !!replica->lead_in_ns));
	}
	if (replica->n_counted < replica->periods.n)
		add_option(replica, &args, "--summary", NULL);
	add_option(replica, &args, "true", NULL);
	return args;
}
