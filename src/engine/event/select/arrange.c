/* arrange.c: puts the events of the chosen metrics in groups, which metrics share where they can. */
#include "engine/event/select/internal.h"

#include <strings.h>

/* Events that are counted side by side, for one metric or for several. */
struct event_set {
	const struct pmu *core;
	bool grouped, added;
	string_vec names;
	struct map indexes; /* in `names`, by metric_event_key() */
	VEC(const struct chosen_metric *) metrics;
};

typedef VEC(size_t) set_positions;

struct arrangement {
	struct pool *pool; /* dies with it */
	struct event_context *context;
	struct event_list *list;
	VEC(struct event_set) sets;
	struct map keys;
	VEC(set_positions) sets_by_key; /* the grouped sets that have an event; under "", the other sets */
};

/* The events that one name of a set became. */
struct set_input {
	struct origin origin;
	size_t position;      /* of its first event in the list */
	size_t kinds_of_core; /* how many PMUs of a hybrid count it */
	bool is_time;
};

/* Whether its first `n` keys are all in the set. */
static bool has_all(const struct event_set *set, const char *const *keys, size_t n)
{
	for (size_t i = 0; i < n; i++)
		if (map_find_text(&set->indexes, keys[i]) == MAP_ABSENT)
			return false;
	return true;
}

static const char *const *keys_of(struct pool *pool, const struct metric *metric)
{
	const char **keys = pool_array(pool, metric->n_inputs, const char *);
	for (size_t i = 0; i < metric->n_inputs; i++)
		keys[i] = metric_event_key(pool, metric->input_names[i]);
	return keys;
}

static set_positions *sets_with(struct arrangement *arrangement, const char *key)
{
	size_t pos = map_index_text(&arrangement->keys, key, arrangement->pool, &arrangement->sets_by_key,
				    (set_positions){ 0 });
	return &arrangement->sets_by_key.at[pos];
}

/* Only the sets that have the metric's rarest event are tried, or thousands of metrics would each try them all. */
static struct event_set *set_to_share(struct arrangement *arrangement, const struct chosen_metric *metric,
				      const char *const *keys)
{
	set_positions candidates = *sets_with(arrangement, metric->grouped ? keys[0] : "");
	for (size_t i = 1; metric->grouped && i < metric->n_needed; i++)
		if (sets_with(arrangement, keys[i])->n < candidates.n)
			candidates = *sets_with(arrangement, keys[i]);
	vec_each (pos, &candidates) {
		struct event_set *set = &arrangement->sets.at[*pos];
		if (set->core == metric->core && (!metric->grouped || has_all(set, keys, metric->n_needed)))
			return set;
	}
	return NULL;
}

static void add_to_set(struct arrangement *arrangement, const struct chosen_metric *metric, bool share)
{
	struct pool *pool = arrangement->pool;
	const char *const *keys = keys_of(pool, &metric->compiled->metric);
	struct event_set *set = share ? set_to_share(arrangement, metric, keys) : NULL;
	if (!set) {
		for (size_t i = 0; i < (metric->grouped ? metric->n_needed : 1); i++) {
			set_positions *sets = sets_with(arrangement, metric->grouped ? keys[i] : "");
			vec_add(pool, sets, arrangement->sets.n);
		}
		set = vec_add(pool, &arrangement->sets,
			      (struct event_set){ metric->core, metric->grouped, .indexes = { .pool = pool } });
	}
	for (size_t i = 0; i < metric->n_needed; i++)
		if (map_intern_text(&set->indexes, keys[i], set->names.n) == set->names.n)
			vec_add(pool, &set->names, metric->compiled->metric.input_names[i]);
	vec_add(pool, &set->metrics, metric);
}

static bool is_time_event(const char *name)
{
	return !strcasecmp(name, "duration_time") || !strcasecmp(name, "user_time") || !strcasecmp(name, "system_time");
}

/* Appends either the set's time events or its others. */
static bool add_events(const struct arrangement *arrangement, const struct event_set *set, bool times,
		       struct set_input *set_inputs, struct error *err)
{
	struct event_list *list = arrangement->list;
	for (size_t i = 0; i < set->names.n; i++) {
		const char *name = set->names.at[i];
		if (is_time_event(name) != times)
			continue;
		set_inputs[i] = (struct set_input){ .origin = { list->n_origins }, .is_time = times };
		if (!events_parse_as(arrangement->context, name, (struct event_choice){ .core = set->core }, list, err))
			return false;
		if (list->n_origins != set_inputs[i].origin.id + 1)
			return error_usage(err, "'%s' in a metric must name one event", name);
	}
	return true;
}

/* Grouping reorders events, so their positions are known only after it. */
static void find_positions(const struct arrangement *arrangement, size_t first, struct set_input *set_inputs, size_t n)
{
	struct map indexes = { .pool = arrangement->pool };
	for (size_t i = 0; i < n; i++)
		map_intern(&indexes, &set_inputs[i].origin, sizeof set_inputs[i].origin, i);
	for (size_t position = arrangement->list->events.n; position-- > first;) {
		const struct event *event = &arrangement->list->events.at[position];
		size_t index = map_find(&indexes, &event->origin, sizeof event->origin);
		if (index != MAP_ABSENT) {
			set_inputs[index].position = position;
			set_inputs[index].kinds_of_core += event_is_hybrid(event);
		}
	}
}

/* A metric is shown on the first row of its events. On a hybrid it has a value only for the kinds of core that have
 * all its events, so it is shown on the event that the fewest kinds count. */
static bool is_better_row(const struct set_input *a, const struct set_input *b)
{
	if (a->is_time != b->is_time)
		return b->is_time;
	size_t a_kinds = a->kinds_of_core ?: SIZE_MAX, b_kinds = b->kinds_of_core ?: SIZE_MAX;
	return a_kinds != b_kinds ? a_kinds < b_kinds : a->position < b->position;
}

static void add_use(const struct arrangement *arrangement, const struct event_set *set,
		    const struct set_input *set_inputs, const struct chosen_metric *chosen)
{
	struct compiled_metric *compiled = chosen->compiled;
	struct event_list *list = arrangement->list;
	const struct metric *metric = &compiled->metric;
	const char *const *keys = keys_of(arrangement->pool, metric);
	if (!has_all(set, keys, metric->n_inputs))
		metric_drop_threshold(compiled);

	struct origin *inputs = pool_array(list->pool, metric->n_inputs, struct origin);
	const struct set_input *row = &set_inputs[map_find_text(&set->indexes, keys[0])];
	size_t row_input = 0;
	for (size_t i = 0; i < metric->n_inputs; i++) {
		const struct set_input *input = &set_inputs[map_find_text(&set->indexes, keys[i])];
		inputs[i] = input->origin;
		if (chosen->shown_beside ? text_equal(metric->input_names[i], chosen->shown_beside)
					 : i < compiled->n_value_inputs && is_better_row(input, row)) {
			row = input;
			row_input = i;
		}
	}
	metric_swap_first_input(compiled, row_input);
	inputs[row_input] = inputs[0];
	inputs[0] = row->origin;
	vec_add(list->pool, &list->metrics, (struct metric_use){ metric, inputs });
}

/* They point into one array, which is in the order of the request. */
static int compare_by_request(const void *a, const void *b)
{
	return COMPARE(*(const struct chosen_metric *const *)a, *(const struct chosen_metric *const *)b);
}

/* The largest first, since only a larger set of events can serve a smaller. */
static int compare_by_size(const void *a, const void *b)
{
	const struct chosen_metric *left = *(const struct chosen_metric *const *)a;
	const struct chosen_metric *right = *(const struct chosen_metric *const *)b;
	return COMPARE(right->n_needed, left->n_needed) ?: compare_by_request(a, b);
}

static bool add_set(const struct arrangement *arrangement, struct event_set *set, struct error *err)
{
	struct event_list *list = arrangement->list;
	struct set_input *set_inputs = pool_array(arrangement->pool, set->names.n, struct set_input);
	size_t first = list->events.n;
	if (!add_events(arrangement, set, false, set_inputs, err))
		return false;
	if (set->grouped)
		events_group(list, first, true);
	else
		events_lead_topdown(list, first);
	if (!add_events(arrangement, set, true, set_inputs, err))
		return false;

	for (size_t i = first; i < list->events.n; i++)
		list->events.at[i].optional = list->events.at[i].for_metric = true;
	find_positions(arrangement, first, set_inputs, set->names.n);
	vec_sort(&set->metrics, compare_by_request);
	vec_each (metric, &set->metrics)
		add_use(arrangement, set, set_inputs, *metric);
	return true;
}

static const char *heading_of(const struct event_set *set)
{
	return set->metrics.at[0]->compiled->metric.style.heading;
}

/* The sets under one heading are added together, so that the heading is printed once. */
static bool add_sets(const struct arrangement *arrangement, struct error *err)
{
	vec_each (first, &arrangement->sets) {
		const char *heading = heading_of(first);
		struct event_set *last = heading ? vec_last(&arrangement->sets) : first;
		for (struct event_set *set = first; set <= last; set++) {
			if (set->added || (set != first && !text_same(heading_of(set), heading)))
				continue;
			set->added = true;
			if (!add_set(arrangement, set, err))
				return false;
		}
	}
	return true;
}

bool metrics_arrange(struct event_context *context, const chosen_metrics *metrics, bool share, struct event_list *list,
		     struct error *err)
{
	SCRATCH_POOL(pool, list->pool);
	struct arrangement arrangement = { .pool = pool, .context = context, .list = list, .keys.pool = pool };
	VEC(const struct chosen_metric *) by_size = { 0 };
	vec_each (metric, metrics)
		vec_add(arrangement.pool, &by_size, metric);
	vec_sort(&by_size, compare_by_size);
	vec_each (metric, &by_size)
		add_to_set(&arrangement, *metric, share);

	return add_sets(&arrangement, err);
}
