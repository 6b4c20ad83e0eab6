#include "tool/stat/job.h"

#include "engine/event/select/metrics.h"

/* The names of all -G options pair off with the events in turn. A first one that is alone covers all events so far. */
static bool assign_cgroups(struct stat_job *job, const char *list, size_t *n_names, struct error *err)
{
	struct event_list *events = &job->events;
	if (!events->n_origins) {
		error_usage(err, "-G %s must follow the events that it is for", list);
		return error_hint(err, "give -e first; --for-each-cgroup covers the default events and metrics too");
	}
	string_vec names = text_split(job->pool, list, ',');
	size_t first = *n_names;
	*n_names += names.n;
	vec_each (event, &events->events) {
		size_t turn = *n_names == 1 ? 0 : event->origin.id;
		if (turn >= first && turn < *n_names)
			event->cgroup = *names.at[turn - first] ? names.at[turn - first] : NULL;
	}
	for (size_t i = 0; i < names.n; i++)
		if (first + i >= events->n_origins && *names.at[i])
			notes_add(job->machine->notes, "the cgroup %s is ignored: -G has more names than events",
				  names.at[i]);
	return true;
}

static bool add_named_events(struct stat_job *job, struct event_context *context, struct error *err)
{
	size_t n_cgroups = 0;
	bool ok = true;
	vec_each (use, &job->settings->arguments.uses) {
		const char *option = use->spec->name;
		if (text_equal(option, "event"))
			ok = events_parse(context, use->value, &job->events, err);
		else if (text_equal(option, "pfm-events"))
			ok = events_parse_pfm(context, use->value, &job->events, err);
		else if (text_equal(option, "filter"))
			ok = events_set_filter(&job->events, use->value, err);
		else if (text_equal(option, "cgroup"))
			ok = assign_cgroups(job, use->value, &n_cgroups, err);
		if (!ok)
			return false;
	}
	return true;
}

static bool add_all(struct stat_job *job, struct event_context *context, const struct metric_request *metrics,
		    struct error *err)
{
	const struct stat_settings *settings = job->settings;
	struct event_list *events = &job->events;
	if (settings->pmu_filter && !events_filter_pmus(context, settings->pmu_filter, err))
		return false;
	if (settings->iostat) {
		if (stat_was_given(settings, "event") || settings->metrics.n || settings->detail || settings->topdown ||
		    settings->smi_cost || settings->transaction)
			notes_add(job->machine->notes, "other events and metrics are ignored beside --iostat");
		return iostat_select(context, settings->iostat, events, err);
	}
	if (!add_named_events(job, context, err) || !metrics_select(context, metrics, events, err))
		return false;
	if (settings->no_events)
		return true;
	if (settings->dialect->default_is_metrics) {
		if (events->events.n && settings->detail)
			notes_add(job->machine->notes, "in this dialect, -d is ignored beside -e and -M");
		return events->events.n || (metrics_select_common(context, metrics, settings->detail, events, err) &&
					    metrics_select_default(context, metrics, events, err));
	}
	bool system_wide = job->machine->counts_cpus || job->request.target.kind == TARGET_EVERY_THREAD;
	if (!events->events.n && (!events_add_default(context, system_wide, events, err) ||
				  !metrics_select_default(context, metrics, events, err)))
		return false;
	return !settings->detail || events_add_detailed(context, settings->detail, events, err);
}

/* "tsc:u" becomes "msr/tsc/u". Except on a hybrid, generic events and a metric's core events keep their names. */
static void put_pmu_before_event(struct pool *pool, struct event *event)
{
	const char *pmu = event->source != SOURCE_COUNTER && !event->sensor_file ? "tool"
			  : event->pmu                                           ? event->pmu->name
										 : NULL;
	uint32_t type = event->attr.base.type;
	bool is_generic = event->is_generic_alias || type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
	if (!pmu || event->named || strchr(event->name, '/') ||
	    (event_is_core(event) && !event_is_hybrid(event) && (is_generic || event->optional)))
		return;
	event->modifiers_after_slash = true;
	const char *colon = strchrnul(event->name, ':');
	event->unique_name =
		pool_printf(pool, "%s/%.*s/%s", pmu, (int)(colon - event->name), event->name, colon + (*colon != '\0'));
}

bool stat_choose_events(struct stat_job *job, const struct stat_context *context, struct error *err)
{
	const struct stat_settings *settings = job->settings;
	struct event_context *names = pool_make(
		job->pool,
		(struct event_context){ job->machine, settings->cputype, .table_folders = context->table_folders.at,
					.n_table_folders = context->table_folders.n, .tables = context->tables });
	struct metric_request metrics = {
		.names = settings->metrics,
		.own = context->own_metrics,
		.no_group = settings->metric_no_group,
		.no_merge = settings->metric_no_merge,
		.no_threshold = settings->metric_no_threshold,
		.topdown = settings->topdown,
		.topdown_level = settings->topdown_level,
		.smi_cost = settings->smi_cost,
		.transaction = settings->transaction,
		.hybrid_merge = settings->hybrid_merge,
	};
	job->machine->counts_cpus = job->request.target.kind == TARGET_CPUS;
	job->machine->chosen_cpus = job->request.target.cpus;
	bool ok = add_all(job, names, &metrics, err);
	vec_each (event, &job->events.events) {
		if (event->source != SOURCE_COUNTER && text_equal(event->unit, "ns"))
			event->unit = settings->dialect->time_unit;
		if (settings->dialect->pmu_before_event)
			put_pmu_before_event(job->pool, event);
	}
	job->tables_missed = names->tables_missed;
	if (settings->all_user || settings->all_kernel)
		events_keep_to_mode(&job->events, settings->all_user ? USER_MODE : KERNEL_MODE);
	return ok;
}
