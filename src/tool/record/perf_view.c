#include "tool/record/perf_view.h"

enum {
	MOST_THREADS = (LARGEST_RECORD - 2 * sizeof(uint64_t)) / sizeof(struct thread_entry),
	LONGEST_TEXT = 4096, /* of a name or a unit */
	LAST_CACHE = RECORDED_CACHE_LEVELS + 1,
};

static bool is_thread(const struct target *target)
{
	return target && target->kind == THREAD_TARGET;
}

static struct view_event_key key_of(const struct counter *counter)
{
	bool in_cgroup = counter->target && counter->target->kind == CGROUP_TARGET;
	return (struct view_event_key){ in_cgroup ? counter->target->arrival + 1 : 0, counter->event };
}

/* perf needs a CPU for every reading of a system-wide run, even that of duration_time. */
static struct cpu cpu_of(const struct perf_view *view, const struct counter *counter)
{
	return cpu_is_any(counter->cpu) && view->cpus.n ? view->cpus.at[0] : counter->cpu;
}

bool perf_view_wants(const struct perf_view *view, const struct counter *counter)
{
	bool is_counter = view->run->events.events.at[counter->event.pos].source == SOURCE_COUNTER;
	return !(counter->target && counter->target->left_out) &&
	       (counter->whole_family || !view->has_families || !is_counter);
}

static int by_key(const void *a, const void *b)
{
	const struct view_event_key *x = &((const struct view_event *)a)->key,
				    *y = &((const struct view_event *)b)->key;
	return COMPARE(x->cgroup, y->cgroup) ?: COMPARE(x->pos.pos, y->pos.pos);
}

static void add_thread(struct perf_view *view, const struct target *thread)
{
	struct thread_entry entry = { (uint64_t)thread->tid };
	if (!map_add(&view->threads_by_arrival, &thread->arrival, sizeof thread->arrival))
		return;
	if (thread->name)
		memcpy(entry.comm, thread->name, strnlen(thread->name, sizeof entry.comm - 1));
	vec_add(view->pool, &view->threads, entry);
}

static void add_counters(struct perf_view *view, const counter_list *counters)
{
	struct map found = { .pool = view->pool };
	vec_each (counter, counters) {
		struct view_event_key key = key_of(counter);
		if (!perf_view_wants(view, counter))
			continue;
		size_t pos =
			map_index(&found, &key, sizeof key, view->pool, &view->events,
				  (struct view_event){ &view->run->events.events.at[counter->event.pos], .key = key });
		if (view->cpus.n)
			cpuset_add(view->pool, &view->events.at[pos].cpus, cpu_of(view, counter));
		if (is_thread(counter->target))
			add_thread(view, counter->target);
	}
}

void perf_view_init(struct perf_view *view, struct pool *pool, const struct recorded_run *run,
		    const struct recorded_layout *first, const struct recorded_machine *machine)
{
	*view = (struct perf_view){ pool, run, machine, .events_by_key.pool = pool, .threads_by_arrival.pool = pool };
	view->cpus = cpuset_intersect(pool, &first->set.cpus, &first->set.cpus);
	view->has_families = vec_any(counter, &first->set.counters, counter->whole_family);
	add_counters(view, &first->set.counters);
	view->folds_threads = view->threads.n > MOST_THREADS;
	if (view->folds_threads || !view->threads.n) {
		view->threads.n = 0;
		vec_add(pool, &view->threads, (struct thread_entry){ UINT64_MAX });
	}

	/* perf merges no PMUs in a report, so their rows need telling apart. */
	uint32_t *pmus_named = pool_array(pool, run->events.n_origins, uint32_t);
	vec_each (event, &run->events.events)
		pmus_named[event->origin.id]++;
	vec_sort(&view->events, by_key);
	vec_each (shown, &view->events) {
		const struct event *event = shown->event;
		bool is_one_of_several = pmus_named[event->origin.id] > 1 || event_is_hybrid(event);
		shown->name = pool_strndup(pool, is_one_of_several ? event->unique_name : event->name, LONGEST_TEXT);
		map_add(&view->events_by_key, &shown->key, sizeof shown->key);
	}
}

struct cell_key perf_view_cell(const struct perf_view *view, const struct counter *counter)
{
	struct view_event_key key = key_of(counter);
	struct cpu cpu = cpu_of(view, counter);
	size_t event = map_find(&view->events_by_key, &key, sizeof key), thread = 0;
	if (is_thread(counter->target) && !view->folds_threads)
		thread =
			map_find(&view->threads_by_arrival, &counter->target->arrival, sizeof counter->target->arrival);
	if (event == MAP_ABSENT || thread == MAP_ABSENT ||
	    (view->cpus.n && !cpuset_has(&view->events.at[event].cpus, cpu)))
		return (struct cell_key){ 0 };
	return (struct cell_key){ event + 1, cpu.number, (uint32_t)thread };
}

void perf_view_put_attr(const struct view_event *event, struct buffer *out)
{
	union counter_attr attr = event->event->attr;
	/* perf would want a tracepoint's format, which counting has no use for. */
	if (event->event->source != SOURCE_COUNTER || attr.base.type == PERF_TYPE_TRACEPOINT)
		attr = (union counter_attr){ .base = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY } };
	attr.base.size = VIEW_ATTR_SIZE;
	attr.base.sample_period = 0;
	attr.base.sample_type = PERF_SAMPLE_IDENTIFIER;
	attr.base.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	buffer_add(out, &attr, VIEW_ATTR_SIZE);
}

/* The empty set stands for any CPU. */
static void put_cpu_map(struct buffer *out, const cpuset *cpus)
{
	enum { WORD_BITS = 32 };
	if (!cpus->n) {
		buffer_add(out, (uint16_t[]){ CPU_MAP_LIST, 1, UINT16_MAX }, 3 * sizeof(uint16_t));
		return;
	}
	uint16_t n_words = (uint16_t)(vec_last(cpus)->number / WORD_BITS + 1);
	buffer_add(out, (uint16_t[]){ CPU_MAP_MASK, n_words, sizeof(uint32_t) }, 3 * sizeof(uint16_t));
	for (size_t word = 0, i = 0; word < n_words; word++) {
		uint32_t bits = 0;
		for (; i < cpus->n && (size_t)cpus->at[i].number / WORD_BITS == word; i++)
			bits |= UINT32_C(1) << cpus->at[i].number % WORD_BITS;
		PUT(out, uint32_t, bits);
	}
}

static size_t begin_update(struct buffer *out, enum update_type type, uint64_t id)
{
	size_t start = record_begin(out, RECORD_EVENT_UPDATE);
	PUT(out, uint64_t, type);
	PUT(out, uint64_t, id);
	return start;
}

static void put_text_update(struct buffer *out, enum update_type type, uint64_t id, const char *text)
{
	size_t start = begin_update(out, type, id);
	buffer_add(out, text, strnlen(text, LONGEST_TEXT));
	buffer_put_char(out, '\0');
	record_end(out, start);
}

static void put_updates(const struct perf_view *view, const struct view_event *event, uint64_t id, struct buffer *out)
{
	put_text_update(out, UPDATE_NAME, id, event->name);
	if (*event->event->unit)
		put_text_update(out, UPDATE_UNIT, id, event->event->unit);
	if (event->event->scale != 1) {
		size_t start = begin_update(out, UPDATE_SCALE, id);
		PUT(out, double, event->event->scale);
		record_end(out, start);
	}
	if (!cpuset_equal(&event->cpus, &view->cpus)) {
		size_t start = begin_update(out, UPDATE_CPUS, id);
		put_cpu_map(out, &event->cpus);
		record_end(out, start);
	}
}

/* The aggregation mode, as perf 6.12 numbers it. A pipe carries no topology. */
static uint64_t mode_of(const struct perf_view *view, bool is_pipe)
{
	static const uint64_t modes[N_AGGR_MODES] = {
		[AGGR_CPU] = 0,   [AGGR_GLOBAL] = 1, [AGGR_SOCKET] = 2, [AGGR_DIE] = 3,  [AGGR_CLUSTER] = 4,
		[AGGR_CACHE] = 5, [AGGR_CORE] = 6,   [AGGR_THREAD] = 7, [AGGR_NODE] = 9,
	};
	enum aggr_mode kind = view->run->aggregation.kind;
	if (kind == AGGR_THREAD && view->folds_threads)
		return modes[AGGR_GLOBAL];
	/* perf shows CPUs for a mode that it does not have, or cannot work out. */
	return is_pipe && aggr_specs[kind].by_topology ? modes[AGGR_CPU] : modes[kind];
}

static void put_config(const struct perf_view *view, bool is_pipe, struct buffer *out)
{
	const uint64_t terms[N_CONFIG_TAGS][2] = {
		{ CONFIG_MODE, mode_of(view, is_pipe) },
		{ CONFIG_INTERVAL, view->run->interval_ms },
		{ CONFIG_SCALE, !view->run->aggregation.no_scale },
		{ CONFIG_CACHE_LEVEL, (uint64_t)(view->run->aggregation.cache_level ?: LAST_CACHE) },
	};
	size_t start = record_begin(out, RECORD_CONFIG);
	PUT(out, uint64_t, N_CONFIG_TAGS);
	buffer_add(out, terms, sizeof terms);
	record_end(out, start);
}

void perf_view_put_records(const struct perf_view *view, bool is_pipe, struct buffer *out)
{
	size_t start;
	for (size_t i = 0; is_pipe && i < view->events.n; i++) {
		start = record_begin(out, RECORD_ATTR);
		perf_view_put_attr(&view->events.at[i], out);
		PUT(out, uint64_t, i + 1);
		record_end(out, start);
	}
	for (size_t i = 0; i < view->events.n; i++)
		put_updates(view, &view->events.at[i], i + 1, out);
	start = record_begin(out, RECORD_THREAD_MAP);
	PUT(out, uint64_t, view->threads.n);
	buffer_add(out, view->threads.at, view->threads.n * sizeof *view->threads.at);
	record_end(out, start);
	start = record_begin(out, RECORD_CPU_MAP);
	put_cpu_map(out, &view->cpus);
	record_end(out, start);
	put_config(view, is_pipe, out);
}
