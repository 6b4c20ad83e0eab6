#include "lab/fuzz/laws.h"

#include "base/text.h"
#include "lab/fuzz/spell.h"

#include <math.h>

/* From the end of one turn to the end of another. */
struct window {
	enum report_kind kind;
	int from, to;
};

struct sum {
	uint128 value, enabled_ns, running_ns;
	bool scaled, starved;
	uint128 raw_value;  /* before scaling */
	uint128 covered_ns; /* the time that `value` stands for */
	unsigned n_counters;
	uint64_t cpus; /* a bit for each of the scenario's */
};

struct true_row {
	const char *at, *name;
	const struct scenario_event *event;
	int cgroup;
	bool spoils;      /* one starved counter leaves it without a number */
	bool hybrid_task; /* its counters take turns with those of the other kind of core */
	bool cut_short;   /* a thread exits between two listed readings, so it covers less time than other events do */
	int unit;         /* or EVERY_UNIT */
	struct sum runs[MOST_RUNS];
};

struct oracle {
	struct pool *pool;
	const struct scenario *scenario;
	struct window window;
	VEC(struct true_row) rows; /* of one report */
	struct result result;
};

/* Where two online cores of a die have one id, its cores are numbered in the order of their CPUs. */
static int core_label(const struct scenario *s, const struct scenario_cpu *cpu)
{
	bool collide = false;
	int earlier_cores = 0;
	scenario_each (a, s, cpus) {
		if (a->offline || a->area[OF_DIE] != cpu->area[OF_DIE] || a != scenario_first_of(s, a, OF_CORE))
			continue;
		earlier_cores += a < scenario_first_of(s, cpu, OF_CORE);
		scenario_each (b, s, cpus)
			collide |= !b->offline && b->area[OF_DIE] == a->area[OF_DIE] &&
				   b->area[OF_CORE] != a->area[OF_CORE] &&
				   scenario_id(s, a, OF_CORE) == scenario_id(s, b, OF_CORE);
	}
	return collide ? earlier_cores : scenario_id(s, cpu, OF_CORE);
}

static const char *label_of(struct pool *pool, const struct scenario *s, enum aggr_mode kind,
			    const struct scenario_cpu *cpu)
{
	int socket = scenario_id(s, cpu, OF_SOCKET), die = scenario_id(s, cpu, OF_DIE);
	switch (kind) {
	case AGGR_CPU:
		return pool_printf(pool, "CPU%d", cpu->cpu.number);
	case AGGR_SOCKET:
		return pool_printf(pool, "S%d", socket);
	case AGGR_DIE:
		return pool_printf(pool, "S%d-D%d", socket, die);
	case AGGR_CLUSTER:
		return pool_printf(pool, "S%d-D%d-CLS%d", socket, die, scenario_id(s, cpu, OF_CLUSTER));
	case AGGR_CACHE:
		return pool_printf(pool, "S%d-D%d-L3-ID%d", socket, die, scenario_first_of(s, cpu, s->l3)->cpu.number);
	case AGGR_CORE:
		return pool_printf(pool, "S%d-D%d-C%d", socket, die, core_label(s, cpu));
	case AGGR_NODE:
		return pool_printf(pool, "N%d", cpu->area[s->node]);
	default:
		return "";
	}
}

/* A counter is read once if any CPU that it stands for is chosen: on its own CPU if it can be, else on the first. */
static const struct scenario_cpu *read_on(const struct scenario *s, const struct source *source)
{
	enum level domain = sources_domain(s, source->event);
	if (scenario_cpu_is_chosen(source->cpu))
		return source->cpu;
	scenario_each (cpu, s, cpus)
		if (scenario_cpu_is_chosen(cpu) && cpu->area[domain] == source->cpu->area[domain])
			return cpu;
	return NULL;
}

static struct reading counted(const struct oracle *oracle, const struct source *source, int run)
{
	struct reading after = source_reading(oracle->scenario, source, run, oracle->window.to);
	if (source->event->kind == EVENT_SNAPSHOT)
		return after;
	struct reading before = source_reading(oracle->scenario, source, run, oracle->window.from);
	return (struct reading){ after.value - before.value, after.enabled_ns - before.enabled_ns,
				 after.running_ns - before.running_ns };
}

/* Of a die's CPUs, the first whose counter ran reports a per-pkg event; if none ran, the first.
 * The others give no rows. */
static const struct scenario_cpu *per_pkg_cpu_of(const struct oracle *oracle, struct source source)
{
	const struct scenario_cpu *first = NULL;
	int die = source.cpu->area[OF_DIE];
	scenario_each (cpu, oracle->scenario, cpus) {
		if (!scenario_cpu_is_chosen(cpu) || cpu->area[OF_DIE] != die)
			continue;
		source.cpu = cpu;
		if (counted(oracle, &source, 1).running_ns)
			return cpu;
		first = first ?: cpu;
	}
	return first;
}

static bool is_merged(const struct scenario *s, const struct scenario_event *event)
{
	return s->aggr_mode != AGGR_CPU && (!scenario_event_is_core(event) || s->hybrid_merge);
}

static struct true_row *row_at(struct oracle *oracle, const char *at, const struct source *source, bool spoils)
{
	const struct scenario *s = oracle->scenario;
	int unit = is_merged(s, source->event) && !source->event->small_only ? EVERY_UNIT : source->unit;
	const char *name = spell_event(oracle->pool, s, source->event, unit);
	vec_each (row, &oracle->rows)
		if (row->event == source->event && row->cgroup == source->cgroup && text_equal(row->at, at) &&
		    text_equal(row->name, name))
			return row;
	return vec_add(oracle->pool, &oracle->rows,
		       (struct true_row){ at, name, source->event, source->cgroup, spoils, .unit = unit });
}

/* `covered_ns` is the time in which the subject was counted at all; scaling makes up for the rest. */
static void add_reading(const struct scenario *s, struct sum *sum, struct reading reading, uint64_t covered_ns)
{
	sum->n_counters++;
	sum->raw_value += reading.value;
	sum->covered_ns += reading.enabled_ns;
	sum->enabled_ns += reading.enabled_ns;
	sum->running_ns += reading.running_ns;
	sum->starved |= reading.enabled_ns && !covered_ns;
	sum->scaled |= covered_ns && covered_ns < reading.enabled_ns;
	sum->value +=
		covered_ns && !s->no_scale ? (uint128)reading.value * reading.enabled_ns / covered_ns : reading.value;
}

static void book_on_cpu(struct oracle *oracle, const struct source *source, const struct scenario_cpu *cpu,
			const char *at, bool spoils)
{
	const struct scenario *s = oracle->scenario;
	if (source->event->kind == EVENT_PER_PACKAGE && per_pkg_cpu_of(oracle, *source) != cpu)
		return;
	struct true_row *row = row_at(oracle, at, source, spoils);
	for (int run = 1; run <= s->runs; run++) {
		struct reading reading = counted(oracle, source, run);
		add_reading(s, &row->runs[run - 1], reading, reading.running_ns);
		row->runs[run - 1].cpus |= UINT64_C(1) << (cpu - s->cpus);
	}
}

static void book_cpu_source(struct oracle *oracle, const struct source *source)
{
	const struct scenario *s = oracle->scenario;
	const struct scenario_cpu *cpu = read_on(s, source);
	if (!cpu)
		return;
	bool by_core = source->event->percore && s->aggr_mode == AGGR_CPU;
	if (!by_core || !s->show_thread) {
		book_on_cpu(oracle, source, cpu, label_of(oracle->pool, s, by_core ? AGGR_CORE : s->aggr_mode, cpu),
			    by_core || scenario_is_by_area(s));
		return;
	}
	scenario_each (sibling, s, cpus)
		if (scenario_cpu_is_chosen(sibling) && sibling->area[OF_CORE] == cpu->area[OF_CORE])
			book_on_cpu(oracle, source, cpu, label_of(oracle->pool, s, AGGR_CPU, sibling), true);
}

/* On a hybrid, a task's time on the other kind of core is not multiplexing. Unless the fixture places its tasks, the
 * two can be told apart only by adding up both kinds' running times, so with one kind opened nothing is scaled. */
static void book_task_source(struct oracle *oracle, const struct source *source)
{
	const struct scenario *s = oracle->scenario;
	const struct scenario_event *event = source->event;
	const char *at = s->aggr_mode == AGGR_THREAD
				 ? pool_printf(oracle->pool, "task-%d", scenario_tid(s, source->thread))
				 : "";
	struct true_row *row = row_at(oracle, at, source, false);
	row->cut_short |= source->thread && source->thread->exits_ms && source_is_listed(s, source);
	row->hybrid_task = scenario_event_is_core(event) && scenario_is_hybrid(s);
	bool both_kinds = row->hybrid_task && event->kind != EVENT_RAW && !event->small_only;
	struct source other_kind = *source;
	other_kind.unit = !source->unit;
	for (int run = 1; run <= s->runs; run++) {
		struct sum *sum = &row->runs[run - 1];
		struct reading reading = counted(oracle, source, run);
		uint64_t covered_ns = reading.running_ns;
		if (both_kinds)
			covered_ns += counted(oracle, &other_kind, run).running_ns;
		else if (row->hybrid_task)
			covered_ns = reading.enabled_ns;
		add_reading(s, sum, reading, covered_ns);
		if (row->hybrid_task && scenario_places_tasks(s))
			sum->covered_ns -= reading.enabled_ns - reading.running_ns;
		if (both_kinds && is_merged(s, event) && source->unit == SMALL_CORES)
			sum->enabled_ns -= reading.enabled_ns; /* the big cores' counter brought the same time */
	}
}

static bool has_number(const struct true_row *row, const struct sum *sum)
{
	return sum->running_ns && !(sum->starved && row->spoils);
}

static const char *state_of(const struct true_row *row, const struct sum *sum)
{
	if (!has_number(row, sum))
		return sum->starved ? "starved" : "idle";
	if (sum->starved)
		return "partial";
	return sum->scaled ? "scaled" : "exact";
}

/* The mean, rounded down, and its standard error in percent. */
static void set_mean(struct result_row *out, const struct true_row *row, int runs)
{
	uint128 total = 0;
	for (int run = 0; run < runs; run++)
		total += row->runs[run].value;
	out->count = total / (unsigned)runs;
	long double mean = (long double)total / runs, squares = 0;
	for (int run = 0; run < runs; run++)
		squares += ((long double)row->runs[run].value - mean) * ((long double)row->runs[run].value - mean);
	if (runs > 1 && total)
		out->spread = (double)(100 * sqrtl(squares / (runs - 1) / runs) / mean);
}

static double scale_of(const struct scenario *s, const struct scenario_event *event)
{
	if (event->kind == EVENT_UNCORE && s->unit_scale)
		return strtod(UNCORE_SCALE, NULL);
	if (event->kind == EVENT_PER_PACKAGE)
		return strtod(PER_PACKAGE_SCALE, NULL);
	return event->kind == EVENT_CLOCK ? 1e-6 : 1;
}

static struct result_row settle(const struct oracle *oracle, const struct true_row *row)
{
	const struct scenario *s = oracle->scenario;
	const struct sum *last = &row->runs[s->runs - 1];
	struct result_row out = {
		.when = oracle->window.kind,
		.stamp_ns = (uint64_t)scenario_turn_end_ms(s, oracle->window.to) * NS_PER_MS,
		.at = row->at,
		.cgroup = scenario_cgroup_name(row->cgroup),
		.name = row->name,
		.outcome = RESULT_NOT_SUPPORTED,
		.scale = scale_of(s, row->event),
		.cpus_unknown = !scenario_is_by_area(s),
		.running = 100,
	};
	out.decimals = out.scale == 1 ? 0 : 2;
	if (row->event->refused)
		return out;
	out.outcome = has_number(row, last) ? RESULT_NUMBER : RESULT_NOT_COUNTED;
	out.state = row->hybrid_task || s->runs > 1 ? NULL : state_of(row, last);
	out.cpus = (uint32_t)__builtin_popcountll(last->cpus);
	if (last->enabled_ns)
		out.running = 100 * (double)last->running_ns / (double)last->enabled_ns;
	if (scenario_is_scheduled(s) && scenario_event_is_core(row->event)) {
		out.state = NULL;
		out.running = NAN;
	}
	if (out.outcome == RESULT_NUMBER)
		set_mean(&out, row, s->runs);
	return out;
}

/* Events per nanosecond of the time that the row covers, or 0 where the rules leave that open. */
static double pace_of(const struct scenario *s, const struct true_row *row)
{
	bool time_is_unknown = row->hybrid_task && !scenario_places_tasks(s);
	long double value = 0, time = 0;
	for (const struct sum *sum = row->runs; sum < row->runs + s->runs; sum++) {
		if (row->event->refused || sum->starved || (time_is_unknown && (sum->n_counters > 1 || s->runs > 1)))
			return 0;
		value += (long double)(time_is_unknown ? sum->raw_value : sum->value);
		time += (long double)(time_is_unknown ? sum->running_ns : sum->covered_ns);
	}
	/* A small count has been rounded too much. */
	return value >= 1e4 && time > 0 && !s->no_scale && !row->cut_short ? (double)(value / time) : 0;
}

static void add_ratio(struct oracle *oracle, const struct true_row *row, const char *name, double value)
{
	struct result_row event = settle(oracle, row);
	vec_add(oracle->pool, &oracle->result.rows,
		(struct result_row){ event.when, event.stamp_ns, event.at, event.cgroup, name, .beside = event.name,
				     .kind = text_equal(name, METRIC_NAME) ? RESULT_METRIC : RESULT_RATIO, .count = 1,
				     .scale = value, .decimals = 3 });
}

static void add_ratios(struct oracle *oracle, const struct true_row *cycles)
{
	const struct scenario *s = oracle->scenario;
	double ghz = pace_of(s, cycles);
	/* As in perf, a member of a group finds its partner only in that group. */
	if (ghz > 0 && scenario_event(s, EVENT_CLOCK) && !cycles->event->grouped)
		add_ratio(oracle, cycles, "GHz", ghz);
	vec_each (row, &oracle->rows) {
		if (row->event->kind != EVENT_INSTRUCTIONS || row->unit != cycles->unit ||
		    row->cgroup != cycles->cgroup || !text_equal(row->at, cycles->at))
			continue;
		double instructions = pace_of(s, row);
		if (ghz > 0 && instructions > 0 && (!row->event->grouped || (cycles->event->grouped && !s->weak_group)))
			add_ratio(oracle, row, "insn per cycle", instructions / ghz);
		if (ghz > 0 && instructions > 0 && s->metric)
			add_ratio(oracle, row, METRIC_NAME, 100 * instructions / (instructions + ghz));
	}
}

static void add_report(struct oracle *oracle, struct window window)
{
	const struct scenario *s = oracle->scenario;
	oracle->window = window;
	oracle->rows.n = 0;
	scenario_each (event, s, events) {
		sources all = sources_of(oracle->pool, s, event);
		vec_each (source, &all)
			(source->cpu ? book_cpu_source : book_task_source)(oracle, source);
	}
	vec_each (row, &oracle->rows) {
		struct result_row settled = settle(oracle, row);
		for (int i = 0; i <= row->event->twice && (settled.count || s->target != ON_EVERY_THREAD); i++)
			vec_add(oracle->pool, &oracle->result.rows, settled);
	}
	vec_each (row, &oracle->rows)
		if (row->event->kind == EVENT_CYCLES)
			add_ratios(oracle, row);
}

struct result truth_of(struct pool *pool, const struct scenario *scenario)
{
	struct oracle oracle = { pool, scenario, .result = { .output = "", .messages = "" } };
	for (int turn = 1; scenario->intervals && turn <= scenario->turns; turn++)
		add_report(&oracle, (struct window){ REPORT_INTERVAL, turn - 1, turn });
	if (!scenario->intervals || scenario->summary)
		add_report(&oracle,
			   (struct window){ scenario->summary ? REPORT_SUMMARY : REPORT_TOTAL, 0, scenario->turns });
	return oracle.result;
}
