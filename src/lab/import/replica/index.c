/* Sorts a report's rows by aggregation unit and event, into one series for each pair. */
#include "lab/import/replica/replica.h"

#include <math.h>

/* The scales that kernels give with these units. */
static const struct usual_scale {
	const char *unit, *text;
} usual_scales[] = {
	{ "MiB", "6.103515625e-5" },
	{ "Joules", "2.3283064365386962890625e-10" },
};

struct series_key {
	size_t event, unit;
};

const struct row_series *replica_series(const struct replica *replica, size_t event, size_t unit)
{
	size_t index = map_find(&replica->series_index, &(struct series_key){ event, unit }, sizeof(struct series_key));
	return index == MAP_ABSENT ? NULL : &replica->all_series.at[index];
}

struct report_event *replica_event_of(const struct replica *replica, const struct pasted_row *row)
{
	return &replica->events
			.at[replica->all_series.at[replica->series_of_row[row - replica->report->rows.at]].event];
}

bool replica_count_of(const struct report_event *event, const struct pasted_row *row, uint64_t *count)
{
	*count = 0;
	if (row->state != PASTED_COUNT)
		return false;
	if (event->parts.kind == NAME_CLOCK)
		return printed_in_units(&row->value, clock_decimals(row), count);
	if (!event->scale_text || text_after(event->scale_text, "1e-"))
		return printed_in_units(&row->value, event->decimals, count);
	long double nearest = roundl(printed_value(&row->value) / event->scale);
	if (nearest < 0 || nearest >= 0x1p63L)
		return false;
	*count = (uint64_t)nearest;
	return true;
}

static int decimals_needed(const struct pasted_report *report, const struct pasted_row *row)
{
	/* JSON gives every count six decimals, and a spreadsheet may give it one. */
	bool padded = !report->metric_only && (report->format == PASTED_JSON || !*row->unit);
	return padded && printed_is_whole(&row->value) ? 0 : row->value.decimals;
}

static void set_scale(struct report_event *event, const char *text)
{
	event->scale_text = text;
	event->scale = text ? strtold(text, NULL) : 1;
}

static void set_decimal_scale(struct pool *pool, struct report_event *event)
{
	set_scale(event, event->decimals ? pool_printf(pool, "1e-%d", event->decimals) : NULL);
}

/* The kernel's own scale where it can give every printed value, else one unit of the last digit. */
static void choose_scales(struct replica *replica)
{
	vec_each (event, &replica->events) {
		set_decimal_scale(replica->pool, event);
		array_each (usual, usual_scales)
			if (text_equal(event->first->unit, usual->unit))
				set_scale(event, usual->text);
		if (event->parts.kind == NAME_CLOCK)
			set_scale(event, "1e-6");
	}
	vec_each (row, &replica->report->rows) {
		struct report_event *event = replica_event_of(replica, row);
		uint64_t count;
		if (row->state == PASTED_COUNT && event->scale_text && !text_after(event->scale_text, "1e-") &&
		    !(replica_count_of(event, row, &count) && printed_matches(&row->value, count * event->scale)))
			set_decimal_scale(replica->pool, event);
	}
}

struct indexer {
	struct replica *replica;
	struct map units, names, events;
	struct map repeats; /* in this period: how often a name has come in a unit */
	struct buffer key;
};

static size_t event_for(struct indexer *indexer, const struct pasted_row *row, size_t unit)
{
	struct replica *replica = indexer->replica;
	buffer_clear(&indexer->key);
	buffer_printf(&indexer->key, "%s\n%s", row->event, row->cgroup ? row->cgroup : "");
	size_t key[] = { map_intern_text(&indexer->names, buffer_text(&indexer->key), indexer->names.n), unit };
	key[1] = map_count(&indexer->repeats, key, sizeof key);
	size_t index = map_intern(&indexer->events, key, sizeof key, replica->events.n);
	if (index == replica->events.n) {
		struct name_parts parts = replica->report->metric_only
						  ? (struct name_parts){ NAME_OTHER, .body = "", .modifiers = "" }
						  : name_split(replica->pool, row->event);
		vec_add(replica->pool, &replica->events,
			(struct report_event){ .first = row, .parts = parts, .pmu = NO_PMU });
	}
	return index;
}

static uint64_t mix(uint64_t digest, uint64_t word)
{
	digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return digest ^ digest >> 29;
}

static void index_row(struct indexer *indexer, size_t period, const struct pasted_row *row)
{
	struct replica *replica = indexer->replica;
	struct series_key key = { .unit = map_intern_text(&indexer->units, row->aggr.label, replica->units.n) };
	if (key.unit == replica->units.n)
		vec_add(replica->pool, &replica->units, (struct aggr_unit){ .aggr = row->aggr });
	key.event = event_for(indexer, row, key.unit);
	struct report_event *event = &replica->events.at[key.event];

	size_t index = map_intern(&replica->series_index, &key, sizeof key, replica->all_series.n);
	if (index == replica->all_series.n) {
		vec_add(replica->pool, &replica->all_series,
			(struct row_series){
				key.event, key.unit, 0,
				pool_array(replica->pool, replica->periods.n, const struct pasted_row *) });
		event->n_series++;
	}
	struct row_series *series = &replica->all_series.at[index];
	replica->series_of_row[row - replica->report->rows.at] = index;
	series->rows[period] = row;
	/* perf shows 0 CPUs both where a PMU has none and where the event would not open. */
	uint32_t n_cpus = row->has_cpus && row->cpus ? row->cpus : row->state != PASTED_NOT_COUNTED;
	series->n_cpus = MAX(series->n_cpus, n_cpus);

	event->has_gaps |= (row->state == PASTED_NOT_COUNTED && event->parts.kind != NAME_TIME) ||
			   (row->running_percent.text && printed_value(&row->running_percent) < 100);
	event->decimals = MAX(event->decimals, decimals_needed(replica->report, row));
	const uint64_t facts[] = { period, key.unit, row->state, (uint64_t)row->value.digits,
				   (uint64_t)row->running_percent.digits };
	array_each (fact, facts)
		event->digest = mix(event->digest + 1, *fact);
}

bool replica_index(struct replica *replica, struct error *err)
{
	struct pool *pool = replica->pool;
	struct indexer indexer = { replica, .units.pool = pool, .names.pool = pool, .events.pool = pool,
				   .key.pool = pool };
	replica->periods = periods_of(pool, replica->report);
	replica->series_index.pool = pool;
	replica->series_of_row = pool_array(pool, replica->report->rows.n, size_t);
	for (size_t i = 0; i < replica->periods.n; i++) {
		const struct period *period = &replica->periods.at[i];
		indexer.repeats = (struct map){ .pool = pool_new(pool) };
		for (const struct pasted_row *row = period->rows; row < period->rows + period->n_rows; row++) {
			index_row(&indexer, i, row);
			if (replica->events.n > MOST_REPLICA_EVENTS)
				return replica_refuse(replica, row->line, "events", MOST_REPLICA_EVENTS, err);
			if (replica->all_series.n * replica->periods.n > MOST_REPLICA_READINGS)
				return replica_refuse(replica, row->line, "readings", MOST_REPLICA_READINGS, err);
		}
		pool_free(indexer.repeats.pool);
	}
	/* An excerpt may begin or end in the middle of an event's rows. */
	vec_each (series, &replica->all_series) {
		struct report_event *event = &replica->events.at[series->event];
		event->has_gaps |= event->n_series < replica->units.n &&
				   (event->parts.kind == NAME_SOFTWARE || event->parts.kind == NAME_CLOCK ||
				    event->parts.kind == NAME_TRACEPOINT);
		for (size_t i = 0; i < replica->periods.n; i++)
			event->has_gaps |= !series->rows[i];
	}
	choose_scales(replica);
	return true;
}
