/* scene.h: rows from readings that a table gives to the nanosecond, with no session or kernel in between. */
#pragma once

#include "engine/event/parse.h"
#include "engine/metric/compile.h"
#include "engine/rows/reporter.h"
#include "support/fake.h"

#define MS(ms) ((uint64_t)(1e6 * (ms)))
#define READ(value, enabled_ms, running_ms)                       \
	{                                                         \
		(uint64_t)(value), MS(enabled_ms), MS(running_ms) \
	}
/* Over the 100 ms that a scene lasts. */
#define EXACT(value) READ(value, 100, 100)
#define STARVED READ(0, 100, 0)

#define FORMAT "format: {event: 'config:0-7'}"
#define BOX(type) "{type: " #type ", cpumask: 0, " FORMAT ", events: {reads: event=1, writes: event=2}}"
#define PLAIN "machine: {cores: 2}\npmus: {cpu: {type: 4}, box_0: " BOX(20) ", box_1: " BOX(21) "}"
#define TWO_KINDS "machine: {cores: 3}\npmus: {big: {type: 8, cpus: 1-2}, little: {type: 9, cpus: 0}, box: " BOX(20) "}"

/* One counter. */
struct given {
	const char *event; /* its unique name */
	/* "CPU1"; "/web" for a cgroup on CPU 0; "" for the command; a thread's name; "family" for all threads. */
	const char *on;
	struct reading reading, before;
	struct kind_time kind_time, kind_time_before;
	bool closed, unsupported, unread, has_lost;
};

struct scene {
	const char *name, *machine, *events;
	struct given counters[9];
	const char *rows;   /* with " | " between them */
	const char *metric; /* an expression in which a, b and c are the names in `events` */
	struct aggregation aggregation;
	void (*adjust)(struct counter_set *set);
	bool counts_cpus;
};

struct stage {
	struct machine *machine;
	struct counter_set set;
	struct aggregation aggregation;
	struct snapshot from, to;
	struct reporter reporter;
	struct report report;
};

static inline bool every_name_is_an_event(struct metric_scope *scope UNUSED,
					  const struct metric_definition *user UNUSED, const char *name UNUSED,
					  const struct metric_definition **found, struct error *err UNUSED)
{
	*found = NULL;
	return true;
}

static inline void add_metric(struct event_list *events, const char *expression)
{
	static const struct metric_scope_ops ops = { .find_metric = every_name_is_an_event };
	struct metric_scope scope = { &ops, test_pool(), { .pool = test_pool() } };
	struct metric_definition definition = { "metric", expression };
	struct error err;
	const struct compiled_metric *compiled = metric_compile(&scope, &definition, &err);
	assert_ok(compiled, &err);
	struct origin *inputs = pool_array(test_pool(), compiled->metric.n_inputs, struct origin);
	for (size_t i = 0; i < compiled->metric.n_inputs; i++)
		inputs[i].id = (uint32_t)(compiled->metric.input_names[i][0] - 'a');
	vec_add(test_pool(), &events->metrics, (struct metric_use){ &compiled->metric, inputs });
}

static inline struct target *target_named(struct counter_set *set, const char *name)
{
	vec_each (target, &set->targets)
		if (text_equal((*target)->name, name))
			return *target;
	struct target *target = pool_one(test_pool(), struct target);
	uint32_t arrival = (uint32_t)set->targets.n;
	*target = (struct target){ *name == '/' ? CGROUP_TARGET : THREAD_TARGET, name, 1, 1 + (pid_t)arrival, arrival };
	vec_add(test_pool(), &set->targets, target);
	return target;
}

static inline struct counter counter_of(struct counter_set *set, const struct given *given)
{
	const struct event *event = vec_find(each, &set->events->events, text_equal(each->unique_name, given->event));
	if (!event)
		fail_with("no event is named %s", given->event);
	struct counter counter = { .cpu = ANY_CPU,
				   .event = { (uint32_t)(event - set->events->events.at) },
				   .whole_family = text_equal(given->on, "family") };
	const char *cpu = text_after(given->on, "CPU");
	if (!cpu && *given->on)
		counter.target = target_named(set, counter.whole_family ? "main" : given->on);
	if (cpu || *given->on == '/') {
		assert_true(text_to_int(cpu ?: "0", &counter.cpu.number));
		cpuset_add(test_pool(), &set->cpus, counter.cpu);
	}
	return counter;
}

static inline void add_counter(struct stage *stage, const struct given *given)
{
	enum counter_status status = given->unsupported ? COUNTER_UNSUPPORTED
				     : given->closed    ? COUNTER_CLOSED
							: COUNTER_OPEN;
	struct counter counter = counter_of(&stage->set, given);
	vec_add(test_pool(), &stage->set.counters, counter);
	vec_add(test_pool(), &stage->from.states,
		(struct counter_state){ given->before, given->kind_time_before, .status = status });
	vec_add(test_pool(), &stage->to.states,
		(struct counter_state){ given->reading, given->kind_time, .losses = given->has_lost, .status = status,
					.unknown = given->unread });
}

static inline struct stage *stage_of(const struct scene *scene)
{
	struct pool *pool = test_pool();
	struct stage *stage = pool_one(pool, struct stage);
	struct notes *notes = pool_one(pool, struct notes);
	struct event_list *events = pool_one(pool, struct event_list);
	struct error err;
	notes->pool = events->pool = pool;
	stage->machine = machine_new(pool, test_fake(scene->machine), notes);
	stage->machine->counts_cpus = scene->counts_cpus;
	assert_ok(events_parse(&(struct event_context){ stage->machine }, scene->events, events, &err), &err);
	if (scene->metric)
		add_metric(events, scene->metric);
	stage->set = (struct counter_set){ events, pool_array(pool, events->events.n, struct event_log) };
	array_each (given, scene->counters)
		if (given->event)
			add_counter(stage, given);
	if (scene->adjust)
		scene->adjust(&stage->set);
	stage->to.counted_ns = MS(100);
	stage->aggregation = scene->aggregation;
	stage->reporter = reporter_new(pool, stage->machine, &stage->set, &stage->aggregation);
	return stage;
}

static inline struct stage *make_report(struct stage *stage)
{
	struct snapshot_span span = { &stage->from, &stage->to };
	struct error err;
	assert_ok(reporter_rows(&stage->reporter, span, &stage->report, &err), &err);
	return stage;
}

/* Appends what a test wants to know of a row. If that is nothing, the row is left out. */
typedef void describer(struct buffer *out, const struct stage *stage, const struct row *row);

static inline const char *describe_rows(const struct stage *stage, describer *describe)
{
	struct buffer out = { .pool = test_pool() };
	for (const struct row *row = stage->report.rows; row < stage->report.rows + stage->report.n_rows; row++) {
		struct buffer words = { .pool = test_pool() };
		describe(&words, stage, row);
		if (words.length)
			buffer_printf(&out, "%s%s%s%s%s", out.length ? " | " : "", row->aggr->label,
				      *row->aggr->label ? " " : "", row->series->name, buffer_text(&words));
	}
	return buffer_text(&out);
}

/* It reports twice, since what one report leaves in the plan must not change the next. */
static inline void assert_scene(const struct scene *scene, describer *describe)
{
	struct stage *stage = stage_of(scene);
	for (int i = 0; i < 2; i++)
		assert_string_equal(describe_rows(make_report(stage), describe), scene->rows);
}

static inline const struct event_gaps *gaps_of_row(const struct stage *stage, const struct row *row)
{
	const struct plan *plan = stage->reporter.plan;
	return &stage->reporter.gaps.events[plan->sums.at[plan->row_sums[row - stage->report.rows].pos].event.pos];
}

/* The value and the state, and in brackets what the notes will say of the event. */
static inline void put_count(struct buffer *out, const struct stage *stage, const struct row *row)
{
	const struct event_gaps *gaps = gaps_of_row(stage, row);
	if (count_has_value(row->total->state))
		buffer_printf(out, " %llu", (unsigned long long)row->total->value);
	buffer_printf(out, " %s", count_state_name(row->total->state));
	buffer_put(out, row->total->partial ? " partial" : "");
	buffer_put(out, row->hidden ? " hidden" : "");
	buffer_put(out, gaps->went_backwards ? " (went backwards)" : "");
	buffer_put(out, gaps->no_level ? " (no level)" : "");
	buffer_put(out, gaps->ran_elsewhere ? " (ran elsewhere)" : "");
	buffer_put(out, gaps->left_unscaled ? " (left unscaled)" : "");
	buffer_put(out, gaps->out_of_step ? " (out of step)" : "");
}

/* The scene's metric, or if it has none the ratios, but for a clock's own. */
static inline void put_metrics(struct buffer *out, const struct stage *stage, const struct row *row)
{
	for (const struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics; metric++) {
		if (stage->set.events->metrics.n ? metric->style->kind != METRIC_EXPRESSION
						 : text_equal(metric->style->name, "CPUs utilized"))
			continue;
		if (metric->status == METRIC_HAS_VALUE)
			buffer_printf(out, " # %.9g", metric->value);
		else
			buffer_put(out, metric->status == METRIC_NO_PARTNER ? " # unpaired" : " # no");
		buffer_printf(out, " %s%s", metric->style->name, metric->partial ? " partial" : "");
	}
}

static inline void has_these_counts(void **state)
{
	assert_scene(*state, put_count);
}

static inline void has_these_metrics(void **state)
{
	assert_scene(*state, put_metrics);
}
