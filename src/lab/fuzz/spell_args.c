#include "lab/fuzz/spell.h"

#include "base/text.h"

/* What all the names of a kind of event have in them. */
static const char *const stems[N_EVENT_KINDS] = {
	"cycles", "instructions", "branches", "event=0x11", "-clock", "page-faults", "reads", "energy", "temperature",
};

enum event_kind spell_kind_of(const char *name)
{
	enum event_kind kind = 0;
	while (kind < N_EVENT_KINDS && !strstr(name, stems[kind]))
		kind++;
	return kind;
}

const char *spell_event(struct pool *pool, const struct scenario *scenario, const struct scenario_event *event,
			int unit)
{
	const char *stem = stems[event->kind];
	switch (event->kind) {
	case EVENT_RAW:
		return pool_printf(pool, "%s/%s%s/", scenario_is_hybrid(scenario) ? "cpu_core" : "cpu", stem,
				   event->percore ? ",percore=1" : "");
	case EVENT_CLOCK:
		return scenario->target == ON_CPUS ? "cpu-clock" : "task-clock";
	case EVENT_FAULTS:
		return stem;
	case EVENT_UNCORE:
		return unit == EVERY_UNIT ? "uncore_imc/reads/" : pool_printf(pool, "uncore_imc_%d/reads/", unit);
	case EVENT_PER_PACKAGE:
		return "pkg/energy/";
	case EVENT_SNAPSHOT:
		return "thermal/temperature/";
	default:
		if (event->small_only || unit == SMALL_CORES)
			return pool_printf(pool, "cpu_atom/%s/", stem);
		return unit == BIG_CORES && scenario_is_hybrid(scenario) ? pool_printf(pool, "cpu_core/%s/", stem)
									 : stem;
	}
}

/* The group stands where its first member does. */
static const char *event_list(struct pool *pool, const struct scenario *scenario)
{
	string_vec list = { 0 }, group = { 0 };
	scenario_each (event, scenario, events)
		if (event->grouped)
			vec_add(pool, &group, spell_event(pool, scenario, event, EVERY_UNIT));
	scenario_each (event, scenario, events) {
		for (int i = 0; !event->grouped && i <= event->twice; i++)
			vec_add(pool, &list, spell_event(pool, scenario, event, EVERY_UNIT));
		if (event->grouped && group.n) {
			const char *members = text_join(pool, group.at, group.n, ",");
			vec_add(pool, &list, pool_printf(pool, "{%s}%s", members, scenario->weak_group ? ":W" : ""));
			group.n = 0;
		}
	}
	return text_join(pool, list.at, list.n, ",");
}

static void put_target(struct buffer *line, const struct scenario *scenario)
{
	struct pool *pool = line->pool;
	cpuset chosen = { 0 };
	bool leaves_out = false;
	scenario_each (cpu, scenario, cpus) {
		leaves_out |= cpu->left_out;
		if (scenario_cpu_is_chosen(cpu))
			cpuset_add(pool, &chosen, cpu->cpu);
	}
	string_vec ids = { 0 };
	scenario_each (thread, scenario, threads)
		if (scenario->target == ON_THREADS || scenario_tid(scenario, thread) == scenario_pid(thread))
			vec_add(pool, &ids, pool_printf(pool, "%d", scenario_tid(scenario, thread)));
	if (leaves_out)
		buffer_printf(line, "-C %s ", cpuset_text(pool, &chosen));
	else if (scenario->target == ON_CPUS || scenario->target == ON_EVERY_THREAD)
		buffer_put(line, "-a ");
	else if (scenario->target != ON_COMMAND)
		buffer_printf(line, "-%c %s ", scenario->target == ON_THREADS ? 't' : 'p',
			      text_join(pool, ids.at, ids.n, ","));
}

static void put_time(struct buffer *line, const struct scenario *scenario)
{
	if (scenario->delay_ms)
		buffer_printf(line, " -D %d", scenario->delay_ms);
	if (scenario->runs > 1)
		buffer_printf(line, " -r %d", scenario->runs);
	if (scenario->intervals)
		buffer_printf(line, " -I %d%s", scenario->turn_ms, scenario->summary ? " --summary" : "");
	if (scenario->no_command)
		buffer_printf(line, " --interval-count %d", scenario->turns);
	else
		buffer_put(line, " true");
}

string_vec spell_args(struct pool *pool, const struct scenario *scenario)
{
	/* perf quotes nothing, and an event's name may have a comma. */
	static const char *const formats[N_FORMATS] = { [AS_TEXT] = "", [AS_CSV] = "-x; ", [AS_JSON] = "-j " };
	struct buffer line = { .pool = pool };
	put_target(&line, scenario);
	if (scenario->aggr_mode == AGGR_CPU)
		buffer_put(&line, "-A ");
	else if (scenario->aggr_mode != AGGR_GLOBAL)
		buffer_printf(&line, "--%s ", aggr_specs[scenario->aggr_mode].option);
	buffer_printf(&line, "%s%s%s%s%s %s", scenario->hybrid_merge ? "--hybrid-merge " : "",
		      scenario->show_thread ? "--percore-show-thread " : "", scenario->no_scale ? "--no-scale " : "",
		      formats[scenario->format], scenario->metric ? "-M" : "-e",
		      scenario->metric ? METRIC_NAME : event_list(pool, scenario));
	if (scenario->n_cgroups == 1)
		buffer_printf(&line, " %s %s", scenario->metric ? "--for-each-cgroup" : "-G", scenario_cgroup_name(1));
	if (scenario->n_cgroups == 2)
		buffer_printf(&line, " --for-each-cgroup %s,%s", scenario_cgroup_name(1), scenario_cgroup_name(2));
	put_time(&line, scenario);
	return text_split(pool, buffer_text(&line), ' ');
}
