#include "engine/event/select/metrics.h"

#include "base/suggest.h"
#include "engine/event/select/internal.h"

#include <strings.h>

#define IMPORT_ADVICE "vendor metrics and events come from tables that `pmulab tables import` installs"

struct selection {
	struct pool *pool;
	struct preparer preparer;
	struct catalogue *catalogue;
	chosen_metrics metrics;
	struct map taken; /* the addresses of the entries that have been tried */

	/* A metric that cannot be counted is left out. That is an error only if nothing else was asked for, or if it
	 * passes a limit. */
	string_vec left_out;
	bool asked_for_group;
	struct error first_failure;
	const char *first_missing; /* the event that caused it, if any did */
};

static void start_selection(struct selection *selection, struct event_context *context,
			    const struct metric_request *request, struct pool *pool)
{
	struct catalogue *catalogue = catalogue_new(context, &request->own);
	*selection = (struct selection){
		.pool = pool,
		.preparer = { context, request, scope_new(pool, context, catalogue) },
		.catalogue = catalogue,
		.taken = { .pool = pool },
	};
}

static void take(struct selection *selection, const struct catalogue_entry *entry, const char *asked_as)
{
	struct event_context *context = selection->preparer.context;
	struct error failure;
	const char *missing;
	if (entry->layer == LAYER_FALLBACK && !tables_installed(context->tables))
		context->tables_missed = true; /* the vendor's version might have given other numbers */
	if (!map_add(&selection->taken, (const void *)&entry, sizeof entry) ||
	    metric_prepare(&selection->preparer, entry, asked_as, &selection->metrics, &missing, &failure))
		return;
	if (!selection->left_out.n || (failure.past_limit && !selection->first_failure.past_limit)) {
		selection->first_failure = failure;
		selection->first_missing = missing;
	}
	vec_add(selection->pool, &selection->left_out, pool_strdup(selection->pool, failure.what));
}

static bool fail_on_unknown(struct selection *selection, const char *name, struct error *err)
{
	struct event_context *context = selection->preparer.context;
	struct catalogue_listing listing;
	if (!catalogue_list(context, &selection->preparer.request->own, &listing, err))
		return false;
	struct suggestion suggestion = { .typed = name };
	vec_each (metric, &listing.metrics)
		suggestion_offer(&suggestion, (*metric)->definition.name);
	vec_each (group, &listing.groups)
		suggestion_offer(&suggestion, group->name);
	context->tables_missed |= !tables_installed(context->tables);

	error_usage(err, "unknown metric or metric group '%s'", name);
	err->kind = ERROR_NO_SUCH_METRIC;
	if (suggestion.nearest)
		return error_hint(err, "did you mean '%s'? Other " IMPORT_ADVICE, suggestion.nearest);
	return error_hint(err, "`pmulab list` shows those known here; " IMPORT_ADVICE);
}

static bool covers_core(const catalogue_entries *entries, const struct pmu *core)
{
	return vec_any(entry, entries, !(*entry)->core || (*entry)->core == core);
}

/* As catalogue_match(). A kind of core that the vendor's metrics leave out gets the built-in ones of that name. */
static bool match_every_kind(struct selection *selection, enum metric_layer layer, const char *name,
			     catalogue_entries *found, struct error *err)
{
	catalogue_entries built_in = { 0 };
	if (!catalogue_match(selection->catalogue, layer, name, found, err))
		return false;
	if (layer != LAYER_VENDOR || !found->n || covers_core(found, NULL))
		return true;
	if (!catalogue_match(selection->catalogue, LAYER_FALLBACK, name, &built_in, err))
		return false;
	size_t n_vendors = found->n;
	vec_each (entry, &built_in)
		if ((*entry)->core && !covers_core(&(catalogue_entries){ found->at, n_vendors }, (*entry)->core))
			vec_add(selection->preparer.context->machine->pool, found, *entry);
	return true;
}

static bool take_name(struct selection *selection, const char *name, struct error *err)
{
	catalogue_entries found = { 0 };
	if (strcasecmp(name, "all") == 0 && !catalogue_all(selection->catalogue, &found, err))
		return false;
	for (enum metric_layer layer = 0; layer < N_LAYERS && !found.n; layer++)
		if (!match_every_kind(selection, layer, name, &found, err))
			return false;
	if (!found.n)
		return fail_on_unknown(selection, name, err);
	vec_each (entry, &found) {
		selection->asked_for_group |= strcasecmp((*entry)->definition.name, name) != 0;
		take(selection, *entry, name);
	}
	return true;
}

static bool take_argument(struct selection *selection, const char *argument, struct error *err)
{
	string_vec names = text_items(selection->pool, argument, ',');
	vec_each (name, &names)
		if (!take_name(selection, *name, err))
			return false;
	return names.n || error_usage(err, "-M needs the name of a metric or of a metric group");
}

/* Reports the first failure. For a missing event, the event parser knows the nearest name and whether tables are
 * missing. */
static bool fail_as_first(struct selection *selection, struct error *err)
{
	struct event_list scratch = { .pool = selection->pool };
	struct error why = { 0 };
	*err = selection->first_failure;
	if (selection->first_missing && !err->hint[0] &&
	    !events_parse(selection->preparer.context, selection->first_missing, &scratch, &why))
		error_hint(err, "%s", why.usage ? why.hint : why.what);
	return false;
}

/* Whether a metric from `first` on counts anything. A vendor's may be the constant 0 where its events are missing. */
static bool counts_anything(const struct selection *selection, size_t first)
{
	for (size_t i = first; i < selection->metrics.n; i++) {
		const struct compiled_metric *compiled = selection->metrics.at[i].compiled;
		if (compiled->n_value_inputs > 1 || !text_equal(compiled->metric.input_names[0], "duration_time"))
			return true;
	}
	return false;
}

/* An option such as --topdown stands for a group: the vendor's if that can be counted, else the built-in one. */
static bool take_option(struct selection *selection, const char *option, const char *group, struct error *err)
{
	size_t n_metrics = selection->metrics.n, n_left_out = selection->left_out.n;
	const char *reason = pool_printf(selection->pool, "this machine has no metric group %s", group);
	for (enum metric_layer layer = LAYER_VENDOR; layer < N_LAYERS; layer++) {
		catalogue_entries found = { 0 };
		if (!match_every_kind(selection, layer, group, &found, err))
			return false;
		size_t n_taken = selection->taken.n;
		vec_each (entry, &found)
			take(selection, *entry, group);
		bool named_before = selection->taken.n - n_taken < found.n;
		if (named_before || counts_anything(selection, n_metrics))
			return true;
		if (selection->left_out.n > n_left_out)
			reason = selection->left_out.at[n_left_out];
		selection->metrics.n = n_metrics;
		selection->left_out.n = n_left_out;
	}
	struct event_context *context = selection->preparer.context;
	error_usage(err, "%s cannot be counted here: %s", option, reason);
	context->tables_missed |= !tables_installed(context->tables);
	return context->tables_missed && error_hint(err, IMPORT_ADVICE);
}

static bool take_request(struct selection *selection, const struct metric_request *request, struct error *err)
{
	vec_each (argument, &request->names)
		if (!take_argument(selection, *argument, err))
			return false;
	const char *level = pool_printf(selection->pool, "TopdownL%d", request->topdown_level ?: 1);
	if ((request->transaction && !take_option(selection, "--transaction", "transaction", err)) ||
	    (request->smi_cost && !take_option(selection, "--smi-cost", "smi", err)) ||
	    (request->topdown && !take_option(selection, "--topdown", level, err)))
		return false;
	if (selection->left_out.n &&
	    (selection->first_failure.past_limit || (!selection->metrics.n && !selection->asked_for_group)))
		return fail_as_first(selection, err);
	vec_each (reason, &selection->left_out)
		notes_add(selection->preparer.context->machine->notes, "left out: %s", *reason);
	return true;
}

bool metrics_select(struct event_context *context, const struct metric_request *request, struct event_list *list,
		    struct error *err)
{
	if (!request->names.n && !request->topdown && !request->smi_cost && !request->transaction)
		return true;
	struct selection selection;
	start_selection(&selection, context, request, list->pool);
	if (!take_request(&selection, request, err) ||
	    !metrics_arrange(context, &selection.metrics, !request->no_merge, list, err))
		return false;
	/* If a group lost all its metrics, count something, so that the default events are not added. */
	return list->events.n || events_parse(context, "duration_time", list, err);
}

static int compare_by_heading(const void *a, const void *b)
{
	const struct catalogue_entry *left = *(const struct catalogue_entry *const *)a;
	const struct catalogue_entry *right = *(const struct catalogue_entry *const *)b;
	return strcmp(left->definition.default_heading ?: "", right->definition.default_heading ?: "")
		       ?: strcmp(left->definition.name, right->definition.name);
}

static void take_under_heading(struct selection *selection, const struct catalogue_entry *entry)
{
	const char *heading = entry->definition.default_heading ?: "Default";
	if (entry->core && entry->core->hybrid)
		heading = pool_printf(selection->pool, "%s (%s)", heading, entry->core->name);
	size_t first = selection->metrics.n;
	take(selection, entry, "Default");
	for (size_t i = first; i < selection->metrics.n; i++)
		selection->metrics.at[i].compiled->metric.style.heading = heading;
}

bool metrics_select_default(struct event_context *context, const struct metric_request *request,
			    struct event_list *list, struct error *err)
{
	const pmu_list *cores;
	if (!pmu_cores(context->machine, &cores, err))
		return false;
	if (!cores->n)
		return true;

	/* The user did not ask for these metrics, so their thresholds add no events, and an error in one does not end
	 * the run. */
	struct metric_request without_thresholds = *request;
	without_thresholds.no_threshold = true;
	struct selection selection;
	start_selection(&selection, context, &without_thresholds, list->pool);
	catalogue_entries found = { 0 };
	struct error fault;
	if (!catalogue_match(selection.catalogue, LAYER_VENDOR, "Default", &found, &fault))
		notes_add(context->machine->notes, "the default metrics are left out: %s", fault.what);
	vec_sort(&found, compare_by_heading);
	vec_each (entry, &found)
		take_under_heading(&selection, *entry);

	size_t first = list->events.n;
	if (!metrics_arrange(context, &selection.metrics, !request->no_merge, list, err))
		return false;
	for (size_t i = first; i < list->events.n; i++)
		list->events.at[i].unlisted = true;
	return true;
}

/* perf 7.3's default report, in its order: each metric, and the event that it is printed beside. */
static const struct default_row {
	const char *metric, *event;
	int detail; /* how many -d it takes */
	bool always_shown;
} software_rows[] = {
	{ "cs_per_second", "context-switches" },       { "CPUs_utilized", "cpu-clock" },
	{ "migrations_per_second", "cpu-migrations" }, { "page_faults_per_second", "page-faults" },
	{ "CPUs_utilized", "task-clock" },
}, hardware_rows[] = {
	{ "l1d_miss_rate", "L1-dcache-load-misses", 1 },
	{ "l1_prefetch_miss_rate", "L1-dcache-prefetches", 3 },
	{ "l1i_miss_rate", "L1-icache-load-misses", 2 },
	{ "llc_miss_rate", "LLC-loads", 1 },
	{ "branch_miss_rate", "branch-misses" },
	{ "branch_frequency", "branches" },
	{ "cycles_frequency", "cpu-cycles", .always_shown = true },
	{ "insn_per_cycle", "instructions" },
	{ "frontend_cycles_idle", "stalled-cycles-frontend" },
	{ "backend_cycles_idle", "stalled-cycles-backend" },
	{ "dtlb_miss_rate", "dTLB-loads", 2 },
	{ "itlb_miss_rate", "iTLB-loads", 2 },
	{ "stalled_cycles_per_instruction", "stalled-cycles-backend" },
};

static bool has_input(const struct metric *metric, const char *event)
{
	for (size_t i = 0; i < metric->n_inputs; i++)
		if (text_equal(metric->input_names[i], event))
			return true;
	return false;
}

/* A row that is not supported would be hidden, while the metric's other events still took up counters. */
static bool is_worth_counting(struct selection *selection, const struct default_row *row, const struct pmu *core)
{
	struct event_context *context = selection->preparer.context;
	struct event_list probe = { .pool = selection->pool };
	struct error unused;
	return row->always_shown ||
	       (events_parse_as(context, row->event, (struct event_choice){ .core = core }, &probe, &unused) &&
		probe.events.n && !event_is_unknown_to_kernel(context->machine->backend, probe.events.at));
}

/* Each metric has events of its own, so that its inputs are multiplexed together. */
static bool add_default_row(struct selection *selection, const struct default_row *row, const struct pmu *core,
			    struct event_list *list, struct error *err)
{
	const struct catalogue_entry *found;
	if (!catalogue_find(selection->catalogue, LAYER_COMMON, row->metric, NULL, &found, err))
		return false;
	struct catalogue_entry *entry = pool_copy(selection->pool, found, 1, sizeof *found);
	entry->core = core;
	selection->metrics.n = 0;
	take(selection, entry, "Default");
	if (!selection->metrics.n || !has_input(&selection->metrics.at->compiled->metric, row->event))
		return true;
	selection->metrics.at->shown_beside = row->event;
	size_t first = list->events.n;
	if (!metrics_arrange(selection->preparer.context, &selection->metrics, false, list, err))
		return false;
	for (struct event *event = &list->events.at[first]; event <= vec_last(&list->events); event++)
		event->unlisted = !row->always_shown || !text_equal(event->name, row->event);
	return true;
}

static int compare_by_type(const void *a, const void *b)
{
	return COMPARE((*(const struct pmu *const *)a)->type, (*(const struct pmu *const *)b)->type);
}

bool metrics_select_common(struct event_context *context, const struct metric_request *request, int detail,
			   struct event_list *list, struct error *err)
{
	const pmu_list *cores;
	VEC(const struct pmu *) kinds = { 0 };
	struct selection selection;
	if (!pmu_cores(context->machine, &cores, err))
		return false;
	vec_each (core, cores)
		if ((*core)->hybrid && !request->hybrid_merge && pmu_name_is_cputype(context->cputype, (*core)->name))
			vec_add(list->pool, &kinds, *core);
	vec_sort(&kinds, compare_by_type);
	if (!kinds.n)
		vec_add(list->pool, &kinds, NULL);

	start_selection(&selection, context, request, list->pool);
	array_each (row, software_rows)
		if (!add_default_row(&selection, row, NULL, list, err))
			return false;
	vec_each (core, &kinds)
		array_each (row, hardware_rows)
			if (row->detail <= detail && is_worth_counting(&selection, row, *core) &&
			    !add_default_row(&selection, row, *core, list, err))
				return false;
	return true;
}
