/* Binds each row's ratios and metrics to the sums of its own aggregation unit, cgroup and PMU. */
#include "engine/rows/builder.h"

#include "engine/event/role.h"

#include "base/text.h"

typedef VEC(struct event_pos) event_positions;
typedef VEC(const struct metric_use *) metric_uses;

struct partners {
	struct event_pos events[MOST_PARTNERS];
	size_t n;
};

/* What is the same for every row of a series, worked out once. Of events that are merged, only the first is listed. */
struct binder {
	struct builder *builder;
	event_positions by_role[N_ROLES];
	event_positions *by_origin;
	metric_uses *metrics_by_origin;
	uint32_t *group_sizes;
	struct partners (*partners)[2]; /* for each event, those of each of its ratios */
};

static bool same_modes(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
	       a->exclude_hv == b->exclude_hv && a->exclude_host == b->exclude_host &&
	       a->exclude_idle == b->exclude_idle;
}

static const struct pmu *kind_of_core(const struct event *event)
{
	return event_is_hybrid(event) ? event->pmu : NULL;
}

/* Merged, `cycles` covers every kind of core and `cpu_atom/instructions/` one, though both begin with the same PMU. */
static bool covers_same_cores(const struct binder *binder, const struct event *a, const struct event *b)
{
	const struct plan *plan = binder->builder->plan;
	if (kind_of_core(a) != kind_of_core(b))
		return false;
	int balance = 0;
	for (size_t pos = 0; event_is_hybrid(a) && pos < plan->set->events->events.n; pos++) {
		const struct event *first = plan_event(plan, binder->builder->merged_into[pos]);
		balance += (first == a) - (first == b);
	}
	return balance == 0;
}

static bool may_partner(const struct binder *binder, const struct event *own, const struct event *other, enum role role)
{
	bool keeps_to_group = own->group.id && binder->group_sizes[own->group.id] > 1;
	return other != own && (!keeps_to_group || other->group.id == own->group.id) &&
	       text_same(own->cgroup, other->cgroup) && events_share_cpus(own, other) &&
	       same_modes(&own->attr.base, &other->attr.base) &&
	       (role == ROLE_CLOCK || covers_same_cores(binder, own, other));
}

static struct partners find_partners(const struct binder *binder, const struct event *own, const struct ratio *ratio)
{
	struct partners found = { 0 };
	array_each (role, ratio->partners) {
		vec_each (other, &binder->by_role[*role]) {
			if (may_partner(binder, own, plan_event(binder->builder->plan, *other), *role)) {
				found.events[found.n++] = *other;
				break;
			}
		}
	}
	return found;
}

static void index_events(struct binder *binder)
{
	struct pool *scratch = binder->builder->scratch;
	const struct event_list *list = binder->builder->plan->set->events;
	binder->by_origin = pool_array(scratch, list->n_origins, event_positions);
	binder->metrics_by_origin = pool_array(scratch, list->n_origins, metric_uses);
	binder->group_sizes = pool_array(scratch, list->n_groups + 1, uint32_t);
	binder->partners = pool_alloc(scratch, list->events.n, sizeof *binder->partners);
	for (struct event_pos pos = { 0 }; pos.pos < list->events.n; pos.pos++) {
		const struct event *event = &list->events.at[pos.pos];
		binder->group_sizes[event->group.id]++;
		if (binder->builder->merged_into[pos.pos].pos != pos.pos)
			continue;
		vec_add(scratch, &binder->by_origin[event->origin.id], pos);
		if (role_of_event(event) != ROLE_OTHER)
			vec_add(scratch, &binder->by_role[role_of_event(event)], pos);
	}
	vec_each (use, &list->metrics)
		vec_add(scratch, &binder->metrics_by_origin[use->inputs[0].id], use);
	for (size_t pos = 0; pos < list->events.n; pos++) {
		const struct ratio *const *ratios = ratios_of(role_of_event(&list->events.at[pos]));
		for (size_t i = 0; ratios[i]; i++)
			binder->partners[pos][i] = find_partners(binder, &list->events.at[pos], ratios[i]);
	}
}

static void begin_operand(struct plan *plan)
{
	vec_add(plan->pool, &plan->operands, (struct slice){ (uint32_t)plan->operand_sums.n, 0 });
	vec_last(&plan->bindings)->operands.n++;
}

static void add_to_operand(struct plan *plan, struct sum_pos sum)
{
	vec_add(plan->pool, &plan->operand_sums, sum);
	vec_last(&plan->operands)->n++;
}

static void begin_binding(struct plan *plan, const struct ratio *ratio, const struct metric_use *metric)
{
	vec_add(plan->pool, &plan->bindings, (struct binding){ ratio, metric, { (uint32_t)plan->operands.n, 0 } });
}

static void bind_ratio(struct binder *binder, struct sum_pos own, const struct ratio *ratio,
		       const struct partners *partners, bool row_has_metrics)
{
	struct plan *plan = binder->builder->plan;
	const struct sum *sum = &plan->sums.at[own.pos];
	struct sum_pos operands[1 + MOST_PARTNERS] = { own };
	size_t n = 1;
	for (size_t i = 0; i < partners->n; i++)
		n += builder_find_sum(binder->builder, (struct sum_key){ sum->cgroup, partners->events[i], sum->aggr },
				      &operands[n]);
	if (n == 1 && ratio->form != OWN_OVER_ELAPSED && (!ratio->keeps_column || row_has_metrics))
		return;
	begin_binding(plan, ratio, NULL);
	for (size_t i = 0; i < n; i++) {
		begin_operand(plan);
		add_to_operand(plan, operands[i]);
	}
}

/* Where PMUs are not merged, a row takes the input's count from its own PMU. If that PMU does not count the input, it
 * takes the counts of all that do. */
static void bind_input(struct binder *binder, const struct row *row, const struct sum *own, struct origin origin)
{
	struct plan *plan = binder->builder->plan;
	const struct pmu *own_pmu = plan_event(plan, own->event)->pmu;
	const event_positions *series = &binder->by_origin[origin.id];
	bool has_own_pmu = false;
	vec_each (pos, series)
		has_own_pmu |= plan_event(plan, *pos)->pmu == own_pmu;
	begin_operand(plan);
	vec_each (pos, series) {
		const struct event *event = plan_event(plan, *pos);
		struct sum_key key = { own->cgroup, *pos, own->aggr };
		struct sum_pos found;
		if (has_own_pmu && event->pmu != own_pmu)
			continue;
		enum aggr_mode kind = builder_is_percore(binder->builder, event) ? AGGR_CORE : row->aggr->kind;
		struct error ignored = { 0 }; /* a CPU that cannot be located has no sum */
		bool located = plan->aggregation.kind != AGGR_CPU ||
			       aggr_map_of_cpu(&plan->aggrs, kind, row->aggr->cpu, &key.aggr, &ignored);
		if (located && builder_find_sum(binder->builder, key, &found))
			add_to_operand(plan, found);
	}
}

static void bind_row(struct binder *binder, struct row *row, struct sum_pos own)
{
	struct plan *plan = binder->builder->plan;
	const struct sum *sum = &plan->sums.at[own.pos];
	const struct event *event = plan_event(plan, sum->event);
	const metric_uses *metrics = &binder->metrics_by_origin[event->origin.id];
	const struct ratio *const *ratios = ratios_of(role_of_event(event));
	size_t first = plan->bindings.n;
	bool has_ratios = !plan->aggregation.no_ratios && event->source != SOURCE_LEVEL;
	for (size_t i = 0; has_ratios && ratios[i]; i++)
		bind_ratio(binder, own, ratios[i], &binder->partners[sum->event.pos][i], metrics->n > 0);
	vec_each (use, metrics) {
		begin_binding(plan, NULL, *use);
		for (size_t i = 0; i < (*use)->metric->n_inputs; i++)
			bind_input(binder, row, sum, (*use)->inputs[i]);
	}
	row->n_metrics = (uint32_t)(plan->bindings.n - first);
}

void builder_bind_metrics(struct builder *builder)
{
	struct plan *plan = builder->plan;
	struct binder binder = { .builder = builder };
	index_events(&binder);
	for (size_t i = 0; i < plan->rows.n; i++)
		bind_row(&binder, &plan->rows.at[i], plan->row_sums[i]);

	size_t most_inputs = 1 + MOST_PARTNERS;
	vec_each (use, &plan->set->events->metrics)
		if (use->metric->n_inputs > most_inputs)
			most_inputs = use->metric->n_inputs;
	plan->inputs = pool_array(plan->pool, most_inputs, struct metric_input);
	struct metric_value *metrics = plan->metrics = pool_array(plan->pool, plan->bindings.n, struct metric_value);
	vec_each (row, &plan->rows) {
		row->metrics = metrics;
		metrics += row->n_metrics;
	}
}
