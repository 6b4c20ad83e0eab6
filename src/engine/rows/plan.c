/* From counters to sums, and from sums to rows. */
#include "engine/rows/builder.h"

#include "base/text.h"

static bool merges(const struct aggregation *aggregation, const struct event *event)
{
	if (aggregation->pmu_rows == PMUS_BY_MODE ? aggregation->kind == AGGR_CPU : aggregation->pmu_rows == PMUS_APART)
		return false;
	return aggregation->hybrid_merge || !event_is_hybrid(event);
}

static bool same_series(const struct event *a, const struct event *b)
{
	return a->scale == b->scale && text_equal(a->unit, b->unit) && text_equal(a->name, b->name) &&
	       event_is_core(a) == event_is_core(b) && event_is_uncore(a) == event_is_uncore(b);
}

static void merge_events(struct builder *builder)
{
	const struct plan *plan = builder->plan;
	struct map first_of_origin = { .pool = builder->scratch };
	builder->merged_into = pool_array(builder->scratch, plan->set->events->events.n, struct event_pos);
	for (uint32_t pos = 0; pos < plan->set->events->events.n; pos++) {
		const struct event *event = &plan->set->events->events.at[pos];
		size_t first = pos;
		if (merges(&plan->aggregation, event))
			first = map_intern(&first_of_origin, &event->origin, sizeof event->origin, pos);
		builder->merged_into[pos].pos =
			same_series(event, &plan->set->events->events.at[first]) ? (uint32_t)first : pos;
	}
}

bool builder_is_percore(const struct builder *builder, const struct event *event)
{
	return event->percore && builder->plan->aggregation.kind == AGGR_CPU;
}

static bool make_aggrs(struct builder *builder, struct error *err)
{
	const struct plan *plan = builder->plan;
	struct aggr_map *aggrs = &builder->plan->aggrs;
	struct aggr_pos unused;
	if (plan->aggregation.kind == AGGR_GLOBAL) {
		aggr_map_global(aggrs);
	} else if (plan->aggregation.kind == AGGR_PORT) {
		vec_each (event, &plan->set->events->events)
			aggr_map_of_port(aggrs, event->port);
	} else if (plan->aggregation.kind == AGGR_THREAD) {
		vec_each (thread, &plan->set->targets)
			if (!(*thread)->left_out)
				aggr_map_of_thread(aggrs, *thread);
		if (!aggrs->entries.n)
			aggr_map_of_thread(aggrs, NULL);
	} else {
		vec_each (cpu, &plan->set->cpus)
			if (!aggr_map_of_cpu(aggrs, plan->aggregation.kind, *cpu, &unused, err))
				return false;
	}
	builder->first_aggr = aggr_map_rank(aggrs);
	return true;
}

static bool aggr_of_counter(struct builder *builder, const struct counter *counter, struct aggr_pos *aggr,
			    struct error *err)
{
	struct plan *plan = builder->plan;
	const struct event *event = plan_event(plan, counter->event);
	enum aggr_mode kind = plan->aggregation.kind;
	*aggr = builder->first_aggr;
	if (kind == AGGR_GLOBAL || event_is_machine_wide(event))
		return true;
	if (kind == AGGR_PORT) {
		*aggr = aggr_map_of_port(&plan->aggrs, event->port);
		return true;
	}
	if (kind != AGGR_THREAD)
		return aggr_map_of_cpu(&plan->aggrs, builder_is_percore(builder, event) ? AGGR_CORE : kind,
				       counter->cpu, aggr, err);
	*aggr = aggr_map_of_thread(&plan->aggrs, counter->whole_family ? NULL : counter->target);
	return true;
}

bool builder_find_sum(const struct builder *builder, struct sum_key key, struct sum_pos *pos)
{
	if (event_is_machine_wide(plan_event(builder->plan, key.event)))
		key.aggr = builder->first_aggr;
	size_t found = map_find(&builder->sums, &key, sizeof key);
	pos->pos = (uint32_t)found;
	return found != MAP_ABSENT;
}

struct series_cache {
	struct map by_key;
	VEC(const struct series *) all;
	bool *mixes_pmus; /* for each event, whether events of another PMU are merged into it */
};

static const struct series *series_of(struct builder *builder, struct series_cache *cache, struct sum_key key)
{
	struct plan *plan = builder->plan;
	key.aggr.pos = 0;
	size_t pos = map_intern(&cache->by_key, &key, sizeof key, cache->all.n);
	if (pos < cache->all.n)
		return cache->all.at[pos];
	const struct event *event = plan_event(plan, key.event);
	struct series *series = pool_one(plan->pool, struct series);
	*series = (struct series){
		.name = merges(&plan->aggregation, event) ? event->name : event->unique_name,
		.unit = event->unit,
		.cgroup = key.cgroup ? key.cgroup->name : event->cgroup,
		.scale = event->scale,
		.snapshot = event->snapshot,
		.percore = builder_is_percore(builder, event),
		.is_time = event->source != SOURCE_COUNTER,
		.core_pmu = event_is_hybrid(event) && !cache->mixes_pmus[key.event.pos] ? event->pmu->name : NULL,
	};
	plan->has_cgroups |= series->cgroup != NULL;
	plan->has_hybrid_events |= event_is_hybrid(event);
	vec_add(builder->scratch, &cache->all, series);
	return series;
}

static void add_sum(struct builder *builder, struct series_cache *cache, struct sum_key key,
		    const struct counter *counter)
{
	struct plan *plan = builder->plan;
	enum aggr_mode kind = aggr_map_at(&plan->aggrs, key.aggr)->aggr.kind;
	const struct event *event = plan_event(plan, key.event);
	bool is_counter = event->source == SOURCE_COUNTER;
	vec_add(plan->pool, &plan->sums,
		(struct sum){
			.series = series_of(builder, cache, key),
			.cgroup = key.cgroup,
			.thread = kind == AGGR_THREAD && !counter->whole_family ? counter->target : NULL,
			.event = key.event,
			.aggr = key.aggr,
			.unknown_rule = aggr_specs[kind].by_topology || counter->whole_family ? UNKNOWN_SPOILS
											      : UNKNOWN_LEAVES_PARTIAL,
			.cpus = !is_counter,
			.is_time = event_is_time(event),
			.is_clock = is_counter && role_of(event->attr.base.type, event->attr.base.config) == ROLE_CLOCK,
		});
}

static bool *find_mixed_events(struct builder *builder)
{
	const struct event_list *list = builder->plan->set->events;
	bool *mixed = pool_array(builder->scratch, list->events.n, bool);
	for (size_t i = 0; i < list->events.n; i++) {
		size_t first = builder->merged_into[i].pos;
		mixed[first] |= list->events.at[i].pmu != list->events.at[first].pmu;
	}
	return mixed;
}

static bool assign_sums(struct builder *builder, struct error *err)
{
	struct plan *plan = builder->plan;
	struct series_cache cache = { .by_key.pool = builder->scratch, .mixes_pmus = find_mixed_events(builder) };
	/* With --follow-threads a thread is counted twice: alone, and with its family. */
	bool families_only = false;
	vec_each (counter, &plan->set->counters)
		families_only |= counter->whole_family && plan->aggregation.kind != AGGR_THREAD;
	vec_each (counter, &plan->set->counters) {
		if (!counter_has_row(counter) || (families_only && !counter->whole_family &&
						  plan_event(plan, counter->event)->source == SOURCE_COUNTER))
			continue;
		bool in_cgroup = counter->target && counter->target->kind == CGROUP_TARGET;
		struct sum_key key = { in_cgroup ? counter->target : NULL,
				       builder->merged_into[counter->event.pos],
				       { 0 } };
		if (!aggr_of_counter(builder, counter, &key.aggr, err))
			return false;
		struct sum_pos sum = { (uint32_t)map_intern(&builder->sums, &key, sizeof key, plan->sums.n) };
		*builder_contribution(builder, counter) = (struct contribution){ sum, .has_sum = true };
		if (sum.pos == plan->sums.n)
			add_sum(builder, &cache, key, counter);
	}
	return true;
}

/* The counters of a per-pkg set all read one hardware counter, so only the first of them adds to a sum's number of
 * CPUs. */
static bool *find_repeated_packages(struct builder *builder)
{
	const struct plan *plan = builder->plan;
	bool *repeated = pool_array(builder->scratch, plan->set->counters.n, bool);
	const struct related_set **last = pool_array(builder->scratch, plan->sums.n, const struct related_set *);
	vec_each (related, &plan->related_sets) {
		related_each (pos, plan, related) {
			struct sum_pos sum = plan->contributions[pos->pos].sum;
			repeated[pos->pos] = last[sum.pos] == related;
			last[sum.pos] = related;
		}
	}
	return repeated;
}

/* Among a sum's counters those of one CPU are neighbours, so each change of CPU is one more. */
static void count_cpus(struct builder *builder)
{
	struct plan *plan = builder->plan;
	const bool *repeated = find_repeated_packages(builder);
	struct cpu *last_cpu = pool_array(builder->scratch, plan->sums.n, struct cpu);
	vec_each (counter, &plan->set->counters) {
		const struct event_log *log = &plan->set->logs[counter->event.pos];
		const struct contribution *part = builder_contribution(builder, counter);
		if (!part->has_sum || cpu_is_any(counter->cpu) || log->unsupported || log->group_broken ||
		    repeated[part - plan->contributions] || plan_event(plan, counter->event)->source != SOURCE_COUNTER)
			continue;
		struct sum *sum = &plan->sums.at[part->sum.pos];
		sum->cpus += plan->aggregation.counts_counters || !sum->cpus ||
			     !cpu_equal(last_cpu[part->sum.pos], counter->cpu);
		last_cpu[part->sum.pos] = counter->cpu;
	}
}

/* How many PMUs feed each sum, for source_count() in metrics and for merged kinds of core. */
static void count_sources(struct builder *builder)
{
	struct plan *plan = builder->plan;
	struct map pairs = { .pool = builder->scratch };
	vec_each (counter, &plan->set->counters) {
		const struct contribution *part = builder_contribution(builder, counter);
		uint32_t pair[] = { part->sum.pos, counter->event.pos };
		if (part->has_sum && map_add(&pairs, pair, sizeof pair))
			plan->sums.at[part->sum.pos].sources++;
	}
}

static void find_remainders(struct builder *builder, const struct plan *earlier)
{
	struct plan *plan = builder->plan;
	vec_each (whole, &plan->sums) {
		const struct aggr_id *aggr = &aggr_map_at(&plan->aggrs, whole->aggr)->aggr;
		if (aggr->kind != AGGR_THREAD || whole->thread ||
		    plan_event(plan, whole->event)->source != SOURCE_COUNTER)
			continue;
		struct remainder remainder = { { (uint32_t)(whole - plan->sums.at) },
					       { (uint32_t)plan->operand_sums.n } };
		vec_each (part, &plan->sums)
			if (part->thread && part->series == whole->series)
				vec_add(plan->pool, &plan->operand_sums,
					(struct sum_pos){ (uint32_t)(part - plan->sums.at) });
		remainder.parts.n = (uint32_t)plan->operand_sums.n - remainder.parts.first;
		if (earlier && plan->remainders.n < earlier->remainders.n)
			remainder.debt = earlier->remainders.at[plan->remainders.n].debt;
		vec_add(plan->pool, &plan->remainders, remainder);
	}
}

struct row_draft {
	uint32_t order[3];
	struct sum_pos sum;
	struct aggr_pos aggr;
};

typedef VEC(struct row_draft) row_drafts;

static int by_order(const void *a, const void *b)
{
	const uint32_t *x = ((const struct row_draft *)a)->order, *y = ((const struct row_draft *)b)->order;
	return COMPARE(x[0], y[0]) ?: COMPARE(x[1], y[1]) ?: COMPARE(x[2], y[2]);
}

static void draft_row(struct builder *builder, row_drafts *drafts, struct sum_pos pos, struct aggr_pos aggr)
{
	const struct plan *plan = builder->plan;
	const struct sum *sum = &plan->sums.at[pos.pos];
	uint32_t cgroup = sum->cgroup ? sum->cgroup->arrival : 0, rank = aggr_map_at(&plan->aggrs, aggr)->rank;
	if (aggr_specs[plan->aggregation.kind].by_topology)
		vec_add(builder->scratch, drafts, (struct row_draft){ { cgroup, rank, sum->event.pos }, pos, aggr });
	else
		vec_add(builder->scratch, drafts, (struct row_draft){ { cgroup, sum->event.pos, rank }, pos, aggr });
}

/* A sum has one row, except that --percore-show-thread shows a core's on each of its CPUs. */
static void draft_rows(struct builder *builder, row_drafts *drafts)
{
	struct plan *plan = builder->plan;
	bool on_each_thread = plan->aggregation.percore_show_thread;
	for (struct sum_pos pos = { 0 }; pos.pos < plan->sums.n; pos.pos++)
		if (!on_each_thread || !plan->sums.at[pos.pos].series->percore)
			draft_row(builder, drafts, pos, plan->sums.at[pos.pos].aggr);
	vec_each (counter, &plan->set->counters) {
		const struct contribution *part = builder_contribution(builder, counter);
		if (on_each_thread && part->has_sum && plan->sums.at[part->sum.pos].series->percore)
			draft_row(builder, drafts, part->sum, aggr_map_find_cpu(&plan->aggrs, counter->cpu));
	}
}

static void make_rows(struct builder *builder)
{
	struct plan *plan = builder->plan;
	row_drafts drafts = { 0 };
	aggr_map_rank(&plan->aggrs);
	draft_rows(builder, &drafts);
	vec_sort(&drafts, by_order);
	plan->row_sums = pool_array(plan->pool, drafts.n, struct sum_pos);
	/* Not NULL even with no rows, since a report's readers add their number to it. */
	plan->rows.at = pool_array(plan->pool, drafts.n, struct row);
	plan->rows.room = drafts.n;
	vec_each (draft, &drafts) {
		const struct sum *sum = &plan->sums.at[draft->sum.pos];
		plan->row_sums[plan->rows.n] = draft->sum;
		vec_add(plan->pool, &plan->rows,
			(struct row){ .aggr = &aggr_map_at(&plan->aggrs, draft->aggr)->aggr,
				      .series = sum->series,
				      .total = &sum->tally.total,
				      .cpus = sum->cpus });
	}
}

static bool build(struct builder *builder, const struct plan *earlier, struct error *err)
{
	merge_events(builder);
	if (!make_aggrs(builder, err) || !assign_sums(builder, err) || !builder_relate_counters(builder, err))
		return false;
	count_cpus(builder);
	if (builder->plan->set->events->metrics.n || builder->plan->has_hybrid_events)
		count_sources(builder);
	find_remainders(builder, earlier);
	make_rows(builder);
	builder_bind_metrics(builder);
	return true;
}

struct plan *plan_new(struct pool *parent, struct machine *machine, const struct counter_set *set,
		      const struct aggregation *aggregation, const struct plan *earlier, struct error *err)
{
	struct pool *pool = pool_new(parent), *scratch = pool_new(pool);
	struct plan *plan = pool_one(pool, struct plan);
	*plan = (struct plan){
		.pool = pool,
		.machine = machine,
		.set = set,
		.aggregation = *aggregation,
		.aggrs = aggr_map_new(pool, machine, &plan->aggregation),
		.contributions = pool_array(pool, set->counters.n, struct contribution),
		.out_of_step = pool_array(pool, set->events->events.n, bool),
	};
	bool ok = build(&(struct builder){ .plan = plan, .scratch = scratch, .sums.pool = scratch }, earlier, err);
	pool_free(ok ? scratch : pool);
	return ok ? plan : NULL;
}
