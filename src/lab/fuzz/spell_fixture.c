#include "lab/fuzz/spell.h"

#include "lab/check/check.h"

/* Both are so short that every event has its turn in the shortest interval, and that no interval splits a route. */
enum { ROTATION_NS = 500000, QUARTER_OF_ROUTE_NS = 1250000 };

struct speller {
	struct pool *pool;
	struct yaml_writer *yaml;
	const struct scenario *scenario;
};

static void write_int(struct yaml_writer *yaml, const char *key, int number)
{
	yaml_u64(yaml, key, (uint64_t)number);
}

static void write_ms(struct yaml_writer *yaml, const char *key, int ms)
{
	yaml_seconds(yaml, key, (uint64_t)ms * NS_PER_MS);
}

static void write_cpu(const struct speller *speller, const struct scenario_cpu *cpu)
{
	const struct scenario *scenario = speller->scenario;
	struct yaml_writer *yaml = speller->yaml;
	yaml_open_map(yaml, NULL, YAML_FLOW);
	write_int(yaml, "cpu", cpu->cpu.number);
	write_int(yaml, "socket", scenario_id(scenario, cpu, OF_SOCKET));
	if (scenario_id(scenario, cpu, OF_DIE))
		write_int(yaml, "die", scenario_id(scenario, cpu, OF_DIE));
	write_int(yaml, "cluster", scenario_id(scenario, cpu, OF_CLUSTER));
	write_int(yaml, "core", scenario_id(scenario, cpu, OF_CORE));
	if (scenario->repeated_ids) {
		cpuset siblings = { 0 };
		scenario_each (other, scenario, cpus)
			if (other->area[OF_CORE] == cpu->area[OF_CORE])
				cpuset_add(speller->pool, &siblings, other->cpu);
		yaml_cpus(yaml, "siblings", &siblings);
	}
	if (scenario->l3 != OF_DIE)
		write_int(yaml, "l3", cpu->area[scenario->l3]);
	if (scenario->node != OF_SOCKET || scenario->odd_ids)
		write_int(yaml, "node", cpu->area[scenario->node]);
	yaml_close(yaml);
}

static void write_machine(const struct speller *speller)
{
	struct yaml_writer *yaml = speller->yaml;
	cpuset offline = { 0 };
	yaml_open_map(yaml, "machine", YAML_BLOCK);
	yaml_open_list(yaml, "cpus", YAML_BLOCK);
	scenario_each (cpu, speller->scenario, cpus) {
		write_cpu(speller, cpu);
		if (cpu->offline)
			cpuset_add(speller->pool, &offline, cpu->cpu);
	}
	yaml_close(yaml);
	if (offline.n)
		yaml_cpus(yaml, "offline", &offline);
	if (speller->scenario->watchdog)
		yaml_bool(yaml, "nmi_watchdog", true);
	yaml_close(yaml);
}

static void open_pmu(struct yaml_writer *yaml, const char *name, int type)
{
	yaml_open_map(yaml, name, YAML_FLOW);
	write_int(yaml, "type", type);
	yaml_open_map(yaml, "format", YAML_FLOW);
	yaml_text(yaml, "event", "config:0-7");
	yaml_close(yaml);
}

static void write_core_pmu(const struct speller *speller, const char *name, bool small)
{
	const struct scenario *scenario = speller->scenario;
	cpuset cpus = { 0 };
	scenario_each (cpu, scenario, cpus)
		if (!cpu->offline && cpu->small == small)
			cpuset_add(speller->pool, &cpus, cpu->cpu);
	open_pmu(speller->yaml, name, small ? 10 : 4);
	if (scenario_is_hybrid(scenario))
		yaml_cpus(speller->yaml, "cpus", &cpus);
	int group_size = scenario_group_size(scenario);
	if (scenario_is_scheduled(scenario)) {
		int counters = scenario->counters[small] > group_size ? scenario->counters[small] : group_size;
		write_int(speller->yaml, "general_counters",
			  (scenario->weak_group ? group_size - 1 : counters) + scenario->watchdog);
		yaml_seconds(speller->yaml, "rotation", ROTATION_NS);
	} else if (scenario->weak_group) {
		write_int(speller->yaml, "slots", group_size - 1);
	}
	yaml_close(speller->yaml);
}

static void write_cpumask(const struct speller *speller, enum level domain)
{
	static const char *const domains[N_LEVELS] = { NULL, "socket", "die", "cluster", "core" };
	cpuset holders = { 0 };
	scenario_each (cpu, speller->scenario, cpus)
		if (!cpu->offline)
			cpuset_add(speller->pool, &holders, sources_holder(speller->scenario, cpu, domain)->cpu);
	yaml_cpus(speller->yaml, "cpumask", &holders);
	yaml_text(speller->yaml, "domain", domains[domain]);
}

struct alias {
	const char *name, *scale, *unit, *flag; /* all but the name may be NULL */
};

static void write_other_pmu(const struct speller *speller, const char *name, int type, enum level domain,
			    struct alias alias)
{
	struct yaml_writer *yaml = speller->yaml;
	open_pmu(yaml, name, type);
	if (domain != OF_CPU)
		write_cpumask(speller, domain);
	yaml_open_map(yaml, "events", YAML_FLOW);
	yaml_open_map(yaml, alias.name, YAML_FLOW);
	yaml_text(yaml, "terms", "event=1");
	yaml_text(yaml, "scale", alias.scale);
	yaml_text(yaml, "unit", alias.unit);
	if (alias.flag)
		yaml_bool(yaml, alias.flag, true);
	yaml_close(yaml);
	yaml_close(yaml);
	yaml_close(yaml);
}

static void write_pmus(const struct speller *speller)
{
	const struct scenario *scenario = speller->scenario;
	bool hybrid = scenario_is_hybrid(scenario);
	struct alias reads =
		scenario->unit_scale ? (struct alias){ "reads", UNCORE_SCALE, "MiB" } : (struct alias){ "reads" };
	yaml_open_map(speller->yaml, "pmus", YAML_BLOCK);
	write_core_pmu(speller, hybrid ? "cpu_core" : "cpu", false);
	if (hybrid)
		write_core_pmu(speller, "cpu_atom", true);
	for (int box = 0; scenario_event(scenario, EVENT_UNCORE) && box < scenario->boxes; box++)
		write_other_pmu(speller, pool_printf(speller->pool, "uncore_imc_%d", box), 20 + box, scenario->domain,
				reads);
	if (scenario_event(scenario, EVENT_PER_PACKAGE))
		write_other_pmu(speller, "pkg", 30, OF_CPU,
				(struct alias){ "energy", PER_PACKAGE_SCALE, "Joules", "per-pkg" });
	if (scenario_event(scenario, EVENT_SNAPSHOT))
		write_other_pmu(speller, "thermal", 31, OF_SOCKET,
				(struct alias){ "temperature", NULL, "C", "snapshot" });
	yaml_close(speller->yaml);
}

static void write_stay(struct yaml_writer *yaml, const struct scenario *scenario, bool small, int quarters)
{
	const struct scenario_cpu *last = NULL;
	scenario_each (cpu, scenario, cpus)
		if (!cpu->offline && cpu->small == small)
			last = cpu;
	if (!last || !quarters)
		return;
	yaml_open_map(yaml, NULL, YAML_FLOW);
	write_int(yaml, "cpu", last->cpu.number);
	yaml_seconds(yaml, "seconds", (uint64_t)quarters * QUARTER_OF_ROUTE_NS);
	yaml_close(yaml);
}

static void write_route(struct yaml_writer *yaml, const struct scenario *scenario, const struct scenario_thread *thread)
{
	int on_big = sources_quarters_on_big_cores(scenario, thread);
	yaml_open_list(yaml, "runs_on", YAML_FLOW);
	write_stay(yaml, scenario, false, on_big);
	write_stay(yaml, scenario, true, 4 - on_big);
	yaml_close(yaml);
}

static void write_tasks(struct yaml_writer *yaml, const struct scenario *scenario)
{
	yaml_open_list(yaml, "tasks", YAML_BLOCK);
	scenario_each (thread, scenario, threads) {
		yaml_open_map(yaml, NULL, YAML_FLOW);
		write_int(yaml, "pid", scenario_pid(thread));
		write_int(yaml, "tid", scenario_tid(scenario, thread));
		if (thread->exits_ms)
			write_ms(yaml, "exits", thread->exits_ms);
		if (scenario->moves)
			write_route(yaml, scenario, thread);
		yaml_close(yaml);
	}
	yaml_close(yaml);
}

static void write_readings(struct yaml_writer *yaml, const struct scenario *scenario, const struct source *source)
{
	yaml_open_list(yaml, "readings", YAML_FLOW);
	for (int turn = 1; turn <= scenario->turns; turn++) {
		uint64_t time_ms = (uint64_t)scenario->delay_ms + (uint64_t)scenario_turn_end_ms(scenario, turn);
		reading_write(yaml, time_ms * NS_PER_MS, source_reading(scenario, source, 1, turn));
	}
	yaml_close(yaml);
}

static void write_pace(struct yaml_writer *yaml, struct pace pace)
{
	yaml_u64(yaml, "rate", pace.rate);
	if (pace.enabled < 100)
		write_ms(yaml, "enabled", 10 * pace.enabled);
	if (pace.running < 100)
		write_ms(yaml, "running", 10 * pace.running);
}

static void write_target(struct yaml_writer *yaml, const struct scenario *scenario, const struct source *source)
{
	if (source->cpu)
		write_int(yaml, "cpu", source->cpu->cpu.number);
	else if (source->thread)
		write_int(yaml, "task", scenario_tid(scenario, source->thread));
	else
		yaml_text(yaml, "task", "workload");
	yaml_text(yaml, "cgroup", scenario_cgroup_name(source->cgroup));
}

static void write_entry(const struct speller *speller, const struct source *source, int run)
{
	const struct scenario *scenario = speller->scenario;
	struct yaml_writer *yaml = speller->yaml;
	struct scenario_event plain = { .kind = source->event->kind };
	yaml_open_map(yaml, NULL, YAML_FLOW);
	yaml_text(yaml, "event", spell_event(speller->pool, scenario, &plain, source->unit));
	write_target(yaml, scenario, source);
	if (run > 1)
		write_int(yaml, "run", run);
	if (source->event->refused) {
		yaml_open_map(yaml, "fail", YAML_FLOW);
		yaml_text(yaml, "open", "ENOENT");
		yaml_close(yaml);
	} else if (source_is_listed(scenario, source)) {
		write_readings(yaml, scenario, source);
	} else {
		struct pace pace = source_pace(scenario, source, run);
		if (scenario_event_is_core(source->event) && scenario_places_tasks(scenario))
			pace.running = 100;
		write_pace(yaml, pace);
	}
	yaml_close(yaml);
}

/* The event by which a program learns a task's time on each CPU is enabled while the task runs, like any other. */
static void write_dummies(const struct speller *speller)
{
	const struct scenario_event clock = { EVENT_CLOCK };
	sources all = sources_of(speller->pool, speller->scenario, &clock);
	vec_each (source, &all) {
		yaml_open_map(speller->yaml, NULL, YAML_FLOW);
		yaml_text(speller->yaml, "event", "dummy");
		write_target(speller->yaml, speller->scenario, source);
		write_ms(speller->yaml, "enabled", 10 * source_pace(speller->scenario, source, 1).enabled);
		yaml_close(speller->yaml);
	}
}

static void write_counters(const struct speller *speller)
{
	const struct scenario *scenario = speller->scenario;
	yaml_open_list(speller->yaml, "counters", YAML_BLOCK);
	scenario_each (event, scenario, events) {
		sources all = sources_of(speller->pool, scenario, event);
		for (int run = 1; run <= (event->refused ? 1 : scenario->runs); run++)
			vec_each (source, &all)
				write_entry(speller, source, run);
	}
	if (scenario_places_tasks(scenario) && scenario_is_hybrid(scenario) && scenario->target != ON_CPUS)
		write_dummies(speller);
	yaml_close(speller->yaml);
}

void spell_fixture(struct yaml_writer *yaml, const struct scenario *scenario)
{
	struct speller speller = { pool_new(yaml->out->pool), yaml, scenario };
	write_machine(&speller);
	write_pmus(&speller);
	if (scenario->n_threads)
		write_tasks(yaml, scenario);
	if (scenario->n_cgroups) {
		yaml_open_list(yaml, "cgroups", YAML_FLOW);
		for (int cgroup = 1; cgroup <= scenario->n_cgroups; cgroup++)
			yaml_text(yaml, NULL, scenario_cgroup_name(cgroup));
		yaml_close(yaml);
	}
	yaml_open_map(yaml, "workload", YAML_FLOW);
	write_ms(yaml, "seconds", scenario->delay_ms + scenario_turn_end_ms(scenario, scenario->turns));
	if (scenario->moves && scenario->target == ON_COMMAND)
		write_route(yaml, scenario, NULL);
	yaml_close(yaml);
	write_counters(&speller);
	if (scenario->metric) {
		yaml_open_list(yaml, "metrics", YAML_FLOW);
		yaml_open_map(yaml, NULL, YAML_FLOW);
		yaml_text(yaml, "name", METRIC_NAME);
		yaml_text(yaml, "expr", "100 * instructions / (instructions + cycles)");
		yaml_close(yaml);
		yaml_close(yaml);
	}
	pool_free(speller.pool);
}
