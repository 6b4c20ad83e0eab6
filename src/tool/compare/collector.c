#include "tool/compare/collector.h"

#include "engine/event/event.h"
#include "output/number.h"

/* The stored quantity of this name under any spelling, after `repeats` earlier ones. */
static const struct stored_quantity *find_stored(struct pool *pool, const struct stored_command *command,
						 const struct quantity *quantity, int repeats)
{
	const char *key = quantity_key(pool, name_within_region(quantity->name, quantity->region));
	const struct stored_quantity *alias = NULL;
	vec_each (stored, &command->quantities) {
		const char *name = name_within_region(stored->name, quantity->region);
		if (!name || !text_equal(stored->unit, quantity->unit))
			continue;
		if (text_equal(stored->name, quantity->name) && !repeats--)
			return stored;
		if (!alias && text_equal(quantity_key(pool, name), key))
			alias = stored;
	}
	return alias;
}

static void add_stored_samples(struct collector *collector, struct quantity *quantity, int repeats)
{
	SCRATCH_POOL(scratch, collector->pool);
	for (size_t i = 0; i < collector->comparison->commands.n; i++) {
		const struct stored_command *command = collector->comparison->commands.at[i].stored;
		const struct stored_quantity *stored =
			command ? find_stored(scratch, command, quantity, repeats) : NULL;
		if (!stored)
			continue;
		quantity->of_command[i].multiplexed = stored->samples.multiplexed;
		vec_each (value, &stored->samples.values)
			quantity_add_sample(collector->pool, quantity, i, *value);
	}
}

/* The comparison's quantity of that name. The first time, it is made from `model`. */
static struct quantity *quantity_for(struct collector *collector, struct quantity model)
{
	struct pool *pool = collector->pool;
	struct comparison *comparison = collector->comparison;
	const char *region = collector->region ? collector->region->path : NULL;
	char *name = text_concat(collector->run_pool, region ?: "", region ? ": " : "", model.name);
	int repeats = (int)map_count(&collector->names_of_run, name, strlen(name));
	size_t pos = map_intern_text(&collector->quantities, pool_printf(collector->run_pool, "%d %s", repeats, name),
				     comparison->quantities.n);
	if (pos == comparison->quantities.n) {
		model.name = pool_strdup(pool, name);
		model.region = region ? pool_strdup(pool, region) : NULL;
		model.short_name = model.short_name ? pool_strdup(pool, model.short_name) : NULL;
		model.unit = pool_strdup(pool, model.unit);
		model.is_repeat = repeats > 0;
		model.of_command = pool_array(pool, comparison->commands.n, struct samples);
		add_stored_samples(collector, vec_add(pool, &comparison->quantities, model), repeats);
	}
	return &comparison->quantities.at[pos];
}

static void observe(struct collector *collector, const struct quantity *quantity, double value, bool multiplexed)
{
	size_t pos = (size_t)(quantity - collector->comparison->quantities.at);
	vec_add(collector->pool, &collector->observations, (struct observation){ pos, value, multiplexed });
}

/* Puts the kind of core, if there is one, into a name that lacks it. */
static struct quantity named_for_kind(struct pool *pool, const char *name, const struct pmu *kind)
{
	if (!kind || strstr(name, kind->name))
		return (struct quantity){ name };
	return (struct quantity){ text_concat(pool, kind->name, "/", name, "/"), .short_name = name };
}

static void observe_metric(struct collector *collector, const char *event_name, const struct pmu *kind,
			   const struct metric_value *metric)
{
	const struct metric_style *style = metric->style;
	/* A rate is a count over a time, and both of those are compared already. */
	if (style->kind == METRIC_RATE || (style->kind != METRIC_EXPRESSION && metric->status))
		return;
	struct quantity model = named_for_kind(collector->run_pool, style->name, kind);
	if (style->kind != METRIC_EXPRESSION)
		model = (struct quantity){ text_concat(collector->run_pool, event_name, ": ", style->name),
					   .short_name = kind ? NULL : style->name };
	model.unit = style->kind == METRIC_PERCENT ? "%" : style->unit;
	model.decimals = style->decimals + 1;
	const struct quantity *quantity = quantity_for(collector, model);
	if (!metric->status && !metric->partial)
		observe(collector, quantity, metric->value, false);
}

static void observe_row(struct collector *collector, const struct row *row, const struct event *event,
			const struct pmu *kind)
{
	const struct total *total = row->total;
	struct quantity model = named_for_kind(collector->run_pool, row->series->name, kind);
	model.short_name = kind ? event->name : NULL;
	model.unit = row->series->unit;
	model.decimals = number_count_decimals(row->series) ?: 1;
	model.is_event = true;
	model.always_zero = event_is_blind(event);
	struct quantity *quantity = quantity_for(collector, model);
	quantity->unsupported = total->state == COUNT_UNSUPPORTED;
	if (total->state <= COUNT_IDLE && !total->partial)
		observe(collector, quantity, (double)total->value * row->series->scale, total->state == COUNT_SCALED);
	for (uint32_t i = 0; i < row->n_metrics; i++)
		observe_metric(collector, model.name, kind, &row->metrics[i]);
}

static const struct event *event_of(const struct collector *collector, const struct row *row)
{
	vec_each (event, &collector->events->events)
		if (text_equal(event->unique_name, row->series->name) || text_equal(event->name, row->series->name))
			return event;
	return collector->events->events.at;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct collector *collector = CONTAINER_OF(sink, struct collector, sink);
	collector->span_ns = report->span_ns;
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		const struct event *event = event_of(collector, row);
		bool begins_region = row->aggr->region != collector->region;
		collector->region = row->aggr->region;
		if (begins_region)
			observe(collector,
				quantity_for(collector,
					     (struct quantity){ "calls", "", .decimals = 1, .is_event = true }),
				(double)collector->region->calls, false);
		observe_row(collector, row, event, event_is_hybrid(event) ? event->pmu : NULL);
	}
	collector->region = NULL;
	return true;
}

static bool covers_several_kinds(const struct event_list *events, const struct event *event)
{
	return event_is_hybrid(event) &&
	       vec_any(other, &events->events,
		       other->origin.id == event->origin.id && event_is_hybrid(other) && other->pmu != event->pmu);
}

/* The other rows are the same as in the report that is not merged. */
static bool receive_merged(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct collector *collector = CONTAINER_OF(sink, struct collector, merged_sink);
	for (const struct row *row = report->rows; row < report->rows + report->n_rows; row++) {
		collector->region = row->aggr->region;
		if (covers_several_kinds(collector->events, event_of(collector, row)))
			observe_row(collector, row, event_of(collector, row), NULL);
	}
	collector->region = NULL;
	return true;
}

struct collector collector_new(struct pool *pool, struct comparison *comparison)
{
	return (struct collector){ pool, comparison, { receive }, { receive_merged }, .quantities.pool = pool };
}

void collector_begin_run(struct collector *collector, const struct event_list *events)
{
	pool_free(collector->run_pool);
	collector->run_pool = pool_new(collector->pool);
	collector->names_of_run = (struct map){ .pool = collector->run_pool };
	collector->events = events;
	collector->observations.n = 0;
}

void collector_end_run(struct collector *collector, bool counts_are_valid, uint64_t peak_memory_bytes)
{
	if (!counts_are_valid)
		collector->observations.n = 0;
	observe(collector, quantity_for(collector, (struct quantity){ "wall-time", "msec", .decimals = 3 }),
		(double)collector->span_ns / (double)NS_PER_MS, false);
	observe(collector, quantity_for(collector, (struct quantity){ "peak-memory", "KiB" }),
		(double)peak_memory_bytes / 1024, false);
}

void collector_keep_run(struct collector *collector, size_t command)
{
	collector->comparison->commands.at[command].runs++;
	vec_each (observation, &collector->observations) {
		struct quantity *quantity = &collector->comparison->quantities.at[observation->quantity];
		quantity_add_sample(collector->pool, quantity, command, observation->value);
		quantity->of_command[command].multiplexed |= observation->multiplexed;
	}
}
