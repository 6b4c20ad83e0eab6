#include "tool/record/perf_header.h"

#include "engine/event/generic.h"

#include <limits.h>
#include <math.h>

/* The type that perf 7.3 gives to the events that it counts itself. */
#define TOOL_PMU_TYPE UINT32_C(0xfffffffe)

static bool add_event(struct perf_header *header, struct cursor attr, struct cursor ids)
{
	struct event_list *list = &header->recording->run.events;
	struct event event = { .name = "", .unit = "", .scale = 1 };
	cursor_copy(&attr, &event.attr, attr.left < sizeof event.attr ? attr.left : sizeof event.attr);
	struct passed_limit *passed = &header->recording->input->passed;
	if (!within_limit(passed, list->events.n + 1, EVENT_LIMIT, "events") ||
	    !within_limit(passed, header->ids.n + ids.left / sizeof(uint64_t), RECORDED_COUNTER_LIMIT, "counters"))
		return false;
	while (ids.left >= sizeof(uint64_t))
		vec_add(list->pool, &header->ids, TAKE(&ids, uint64_t));
	vec_add(list->pool, &header->ids_ends, header->ids.n);
	vec_add(list->pool, &list->events, event);
	vec_add(list->pool, &header->event_cpus, (cpuset){ 0 });
	return !attr.bad && !ids.bad && !ids.left;
}

size_t perf_header_find_event(struct perf_header *header, uint64_t id)
{
	for (; header->n_indexed < header->ids_ends.n; header->n_indexed++) {
		size_t event = header->n_indexed;
		for (size_t i = event ? header->ids_ends.at[event - 1] : 0; i < header->ids_ends.at[event]; i++)
			map_intern(&header->events_by_id, &header->ids.at[i], sizeof id, event);
	}
	return map_find(&header->events_by_id, &id, sizeof id);
}

static bool read_attrs(struct perf_header *header, struct error *err)
{
	struct perfdata_input *input = header->recording->input;
	SCRATCH_POOL(scratch, header->recording->pool);
	struct cursor attrs, ids;
	uint64_t unclaimed = input->size; /* lists of ids do not overlap */
	if (!perfdata_input_section(input, scratch, input->header.attrs, &attrs, err))
		return false;
	bool sound = !attrs.bad && input->header.attr_size >= PERF_ATTR_SIZE_VER0 + sizeof(struct section);
	while (sound && attrs.left) {
		struct cursor attr = cursor_split(&attrs, input->header.attr_size - sizeof(struct section));
		struct section aggr = TAKE(&attrs, struct section);
		if (!perfdata_input_section(input, scratch, aggr, &ids, err))
			return false;
		sound = !attrs.bad && !__builtin_sub_overflow(unclaimed, aggr.size, &unclaimed) &&
			add_event(header, attr, ids);
	}
	return sound || perfdata_input_damaged(input, "the list of events", err);
}

bool perf_header_begin(struct perf_header *header, struct recording *recording, struct error *err)
{
	*header = (struct perf_header){ recording, .events_by_id.pool = recording->pool,
					.config.terms = { [CONFIG_MODE] = 1, [CONFIG_SCALE] = 1 } };
	recording->run = (struct recorded_run){ .events.pool = recording->pool };
	recording->run.target_name =
		pool_printf(recording->pool, "'%s'", recording->input->is_pipe ? "pipe" : recording->input->name);
	for (enum aggr_mode kind = 0; kind < N_AGGR_MODES; kind++)
		recording->unknown_aggrs |= (unsigned)aggr_specs[kind].by_topology << kind;
	return recording->input->is_pipe || (read_attrs(header, err) && perf_features_read(header, err));
}

static bool add_cpu(struct pool *pool, cpuset *cpus, uint64_t number)
{
	if (number >= CPU_LIMIT || (cpus->n && (uint64_t)vec_last(cpus)->number >= number))
		return false;
	vec_add(pool, cpus, (struct cpu){ (int)number });
	return true;
}

static bool take_cpu_mask(struct pool *pool, struct cursor *body, cpuset *cpus)
{
	uint16_t n_words = TAKE(body, uint16_t), word_size = TAKE(body, uint16_t);
	bool is_wide = word_size == sizeof(uint64_t), sound = is_wide || word_size == sizeof(uint32_t);
	cursor_split(body, is_wide ? sizeof(uint32_t) : 0);
	for (uint64_t i = 0; i < n_words && !body->bad; i++)
		for (uint64_t bits = is_wide ? TAKE(body, uint64_t) : TAKE(body, uint32_t); bits; bits &= bits - 1)
			sound &= add_cpu(pool, cpus, i * word_size * CHAR_BIT + (uint64_t)__builtin_ctzll(bits));
	return sound;
}

bool take_cpu_map(struct pool *pool, struct cursor *body, cpuset *cpus)
{
	uint16_t type = TAKE(body, uint16_t);
	bool sound = type <= CPU_MAP_RANGE;
	cpus->n = 0;
	if (type == CPU_MAP_MASK)
		sound = take_cpu_mask(pool, body, cpus);
	for (uint16_t left = type == CPU_MAP_LIST ? TAKE(body, uint16_t) : 0; left && !body->bad; left--) {
		uint16_t number = TAKE(body, uint16_t);
		sound &= number == UINT16_MAX || add_cpu(pool, cpus, number);
	}
	if (type == CPU_MAP_RANGE) {
		cursor_split(body, sizeof(uint16_t));
		for (uint32_t number = TAKE(body, uint16_t), last = TAKE(body, uint16_t);
		     number <= last && number < UINT16_MAX; number++)
			add_cpu(pool, cpus, number);
	}
	return sound && !body->bad;
}

bool take_config(struct cursor *body, struct recorded_config *config)
{
	config->n_terms = TAKE(body, uint64_t);
	for (size_t i = 0; i < config->n_terms && !body->bad; i++) {
		uint64_t tag = TAKE(body, uint64_t), value = TAKE(body, uint64_t);
		if (tag < N_CONFIG_TAGS)
			config->terms[tag] = value;
	}
	return !body->bad;
}

static bool take_attr(struct perf_header *header, struct cursor body)
{
	struct cursor start = body;
	cursor_split(&start, offsetof(struct perf_event_attr, size));
	uint32_t size = TAKE(&start, uint32_t);
	struct cursor attr = cursor_split(&body, size);
	return size >= PERF_ATTR_SIZE_VER0 && add_event(header, attr, body);
}

/* A range of a few bytes can name every CPU, so the CPUs of all the lists count towards one limit. */
static bool take_listed_cpus(struct perf_header *header, struct cursor *body, cpuset *cpus)
{
	return take_cpu_map(header->recording->pool, body, cpus) &&
	       within_limit(&header->recording->input->passed, header->n_listed_cpus += cpus->n, RECORDED_COUNTER_LIMIT,
			    "CPUs in all its lists");
}

static bool take_update(struct perf_header *header, struct cursor body)
{
	struct pool *pool = header->recording->pool;
	uint64_t type = TAKE(&body, uint64_t), id = TAKE(&body, uint64_t);
	size_t pos = perf_header_find_event(header, id);
	if (pos == MAP_ABSENT) /* one that was not supported */
		return !body.bad;
	struct event *event = &header->recording->run.events.events.at[pos];
	if (type == UPDATE_UNIT)
		event->unit = pool_strndup(pool, body.at, body.left);
	if (type == UPDATE_NAME)
		event->name = pool_strndup(pool, body.at, body.left);
	if (type == UPDATE_SCALE)
		event->scale = TAKE(&body, double);
	if (type != UPDATE_CPUS)
		return !body.bad && isfinite(event->scale);
	return take_listed_cpus(header, &body, &header->event_cpus.at[pos]);
}

static bool take_threads(struct perf_header *header, struct cursor body)
{
	header->threads.n = 0;
	for (uint64_t left = TAKE(&body, uint64_t); left && !body.bad; left--)
		vec_add(header->recording->pool, &header->threads, TAKE(&body, struct thread_entry));
	return !body.bad;
}

bool perf_header_take(struct perf_header *header, struct record record, struct error *err)
{
	const struct perfdata_input *input = header->recording->input;
	switch (record.type) {
	case RECORD_ATTR:
		return take_attr(header, record.body) || perfdata_input_damaged(input, "an event", err);
	case RECORD_EVENT_UPDATE:
		return take_update(header, record.body) || perfdata_input_damaged(input, "an event's details", err);
	case RECORD_THREAD_MAP:
		return take_threads(header, record.body) || perfdata_input_damaged(input, "the thread map", err);
	case RECORD_CPU_MAP:
		return take_listed_cpus(header, &record.body, &header->cpus) ||
		       perfdata_input_damaged(input, "the CPU map", err);
	case RECORD_CONFIG:
		return take_config(&record.body, &header->config) || perfdata_input_damaged(input, "the settings", err);
	default:
		return true;
	}
}

/* perf numbers its modes anew whenever it gains one: caches came in 6.5, with a fourth term, and clusters in 6.9. */
static enum aggr_mode kind_of_mode(const struct perf_header *header)
{
	enum { FIRST_WITH_CLUSTERS = 609 };
	static const enum aggr_mode modes[] = { AGGR_CPU,   AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE,    AGGR_CLUSTER,
						AGGR_CACHE, AGGR_CORE,   AGGR_THREAD, AGGR_GLOBAL, AGGR_NODE };
	bool has_caches = header->config.n_terms > CONFIG_CACHE_LEVEL;
	bool has_clusters = has_caches && (!header->release || header->release >= FIRST_WITH_CLUSTERS);
	uint64_t left = header->config.terms[CONFIG_MODE];
	array_each (kind, modes)
		if ((*kind != AGGR_CACHE || has_caches) && (*kind != AGGR_CLUSTER || has_clusters) && !left--)
			return *kind;
	return AGGR_GLOBAL;
}

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* A file that was never finished has no names. */
static const char *name_by_numbers(struct pool *pool, const generic_events *known, const struct perf_event_attr *attr)
{
	const char *modes = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	vec_each (generic, known)
		if (generic->type == attr->type &&
		    generic->config == (is_generic(attr) ? (uint32_t)attr->config : attr->config))
			return pool_printf(pool, "%s%s", generic->name, modes);
	if (attr->type == PERF_TYPE_RAW)
		return pool_printf(pool, "r%llx%s", attr->config, modes);
	return pool_printf(pool, "type%u/config=%#llx/%s", attr->type, attr->config, modes + !!*modes);
}

/* A PMU is taken for an uncore PMU if its events have CPUs of their own and it is no core PMU. */
static void find_pmu(const struct perf_header *header, const struct map *pmus_by_type, struct event *event,
		     const cpuset *cpus)
{
	const struct perf_event_attr *attr = &event->attr.base;
	uint32_t type = is_generic(attr) ? (uint32_t)(attr->config >> PERF_PMU_TYPE_SHIFT) : attr->type;
	size_t pos = type > PERF_TYPE_RAW + 1 || type == PERF_TYPE_RAW ? map_find(pmus_by_type, &type, sizeof type)
								       : MAP_ABSENT;
	if (pos == MAP_ABSENT)
		return;
	const struct pmu **pmu = &header->recording->run.pmus.at[pos];
	if ((*pmu)->kind == PMU_OTHER && cpus->n) {
		struct pmu uncore = { (*pmu)->name, type, PMU_UNCORE, true, *cpus };
		*pmu = pool_copy(header->recording->pool, &uncore, 1, sizeof uncore);
	}
	event->pmu = *pmu;
}

/* Events of one name on several PMUs are one, as they are in the report of the run itself. */
static void merge_namesakes(struct recorded_run *run)
{
	struct pool *pool = run->events.pool;
	struct map latest = { .pool = pool }, taken = { .pool = pool };
	struct origin *origins = pool_array(pool, run->events.events.n, struct origin);
	vec_each (event, &run->events.events) {
		event->origin.id = (uint32_t)(event - run->events.events.at);
		event->unique_name = event->name;
		if (!event_is_uncore(event) && !event_is_hybrid(event))
			continue;
		const char *pmu = event->pmu->name, *terms = strchr(event->name, '/');
		if (terms)
			event->unique_name = pool_printf(pool, "%s%s", pmu, terms);
		else
			event->unique_name =
				pool_printf(pool, event->pmu->hybrid ? "%2$s/%1$s/" : "%1$s [%2$s]", event->name, pmu);
		struct origin *origin = &origins[map_intern_text(&latest, event->name, event->origin.id)];
		bool is_first = origin == &origins[event->origin.id];
		if (is_first ||
		    map_find(&taken, (uint32_t[]){ origin->id, event->pmu->type }, 2 * sizeof(uint32_t)) != MAP_ABSENT)
			*origin = event->origin;
		event->origin = *origin;
		map_add(&taken, (uint32_t[]){ origin->id, event->pmu->type }, 2 * sizeof(uint32_t));
	}
	run->events.n_origins = (uint32_t)run->events.events.n;
}

void perf_header_finish(struct perf_header *header)
{
	struct pool *pool = header->recording->pool;
	struct recorded_run *run = &header->recording->run;
	const uint64_t *terms = header->config.terms;
	run->counts_cpus = header->cpus.n > 0;
	run->aggregation.kind = kind_of_mode(header);
	if (run->aggregation.kind != AGGR_GLOBAL && run->counts_cpus == (run->aggregation.kind == AGGR_THREAD))
		run->aggregation.kind = AGGR_GLOBAL;
	run->aggregation.cache_level =
		terms[CONFIG_CACHE_LEVEL] <= RECORDED_CACHE_LEVELS ? (int)terms[CONFIG_CACHE_LEVEL] : 0;
	run->interval_ms = (uint32_t)terms[CONFIG_INTERVAL];
	run->aggregation.no_scale = !terms[CONFIG_SCALE];

	generic_events known = { 0 };
	struct map pmus_by_type = { .pool = pool };
	for (size_t i = 0; i < run->pmus.n; i++)
		map_intern(&pmus_by_type, &run->pmus.at[i]->type, sizeof(uint32_t), i);
	vec_each (event, &run->events.events) {
		struct generic_event generic;
		if (!*event->name && !known.n)
			known = generic_all(pool);
		if (!*event->name)
			event->name = name_by_numbers(pool, &known, &event->attr.base);
		if ((event->attr.base.type == PERF_TYPE_SOFTWARE || event->attr.base.type == TOOL_PMU_TYPE) &&
		    generic_find(pool_strndup(pool, event->name, strcspn(event->name, ":")), &generic))
			event->source = generic.source;
		find_pmu(header, &pmus_by_type, event, &header->event_cpus.at[event - run->events.events.at]);
	}
	merge_namesakes(run);
	header->recording->logs = pool_array(pool, run->events.events.n, struct event_log);
}
