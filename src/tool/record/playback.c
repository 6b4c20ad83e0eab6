#include "tool/record/playback.h"

#include "tool/stat/job.h"
#include "tool/stat/reporting.h"

struct playback {
	const struct playback_request *request;
	struct recording *recording;
	struct machine *machine;
	struct run_request shown; /* has only the aggregation, the views and the target's name */
	struct reporting reporting;
	uint64_t layout; /* that of the last report; 0 before the first */

	/* For a summary, where none was recorded. */
	bool has_summary, has_dropped;
	uint64_t n_arrivals;
	struct recorded_round whole;
};

static bool chooses_aggregation(const struct stat_settings *settings)
{
	return array_any(spec, aggr_specs, spec->option && stat_was_given(settings, spec->option)) ||
	       stat_was_given(settings, "no-merge");
}

static bool check_aggregation(const struct recording *recording, enum aggr_mode kind, struct error *err)
{
	const char *name = recording->input->name;
	bool has_families = vec_any(counter, &recording->layout.set.counters, counter->whole_family);
	if (kind == recording->run.aggregation.kind && !(recording->unknown_aggrs & 1U << kind))
		return true;
	if (has_families)
		return error_usage(err, "%s was recorded with --follow-threads, and has only rows by thread", name);
	if (kind == AGGR_GLOBAL)
		return true;
	if (kind == AGGR_THREAD ? recording->run.counts_cpus || !recording->layout.set.targets.n
				: !recording->run.counts_cpus) {
		error_usage(err, "--%s: %s does not hold counts by %s", aggr_specs[kind].option, name,
			    kind == AGGR_THREAD ? "thread" : "CPU");
		return error_hint(err, "record with %s", kind == AGGR_THREAD ? "-p or -t" : "-a or -C");
	}
	if (!(recording->unknown_aggrs & 1U << kind))
		return true;
	error_set(err, 0, "--%s: %s does not say where its CPUs are", aggr_specs[kind].option, name);
	return error_hint(err,
			  "perf leaves that out of pipes and unfinished files, and never saves clusters; -A works");
}

/* A flag keeps its recorded value unless the command line has the option. */
static bool choose_flag(const struct stat_settings *settings, const char *option, bool given, bool recorded)
{
	return stat_was_given(settings, option) ? given : recorded;
}

static bool choose_aggregation(struct playback *playback, struct error *err)
{
	const struct recording *recording = playback->recording;
	const struct aggregation *recorded = &recording->run.aggregation;
	const struct stat_settings *settings = playback->request->settings;
	struct aggregation *chosen = &playback->shown.aggregation;
	*chosen = *recorded;
	if (chooses_aggregation(settings)) {
		if (!stat_aggregation_of(settings, playback->request->notes, chosen, err))
			return false;
	} else if (recording->unknown_aggrs & 1U << chosen->kind) {
		notes_add(playback->request->notes,
			  "%s was recorded with --%s but does not say where its CPUs are, so each is shown",
			  recording->input->name, aggr_specs[chosen->kind].option);
		chosen->kind = AGGR_CPU;
	}
	const struct dialect *dialect = settings->dialect ?: default_dialect;
	chosen->no_ratios = dialect->no_ratios;
	chosen->counts_counters = dialect->counts_counters;
	chosen->hybrid_merge = choose_flag(settings, "hybrid-merge", settings->hybrid_merge, recorded->hybrid_merge);
	chosen->percore_show_thread = choose_flag(settings, "percore-show-thread", settings->percore_show_thread,
						  recorded->percore_show_thread);
	chosen->no_scale = choose_flag(settings, "scale", !settings->scale, recorded->no_scale);
	chosen->hide_zero_events =
		choose_flag(settings, "hide-zero-events", settings->hide_zeros, recorded->hide_zero_events);
	chosen->hide_zeros = recorded->hide_zeros && chosen->kind == AGGR_THREAD;
	return check_aggregation(recording, chosen->kind, err);
}

static void begin_page(struct playback *playback)
{
	struct recording *recording = playback->recording;
	bool has_topology = !(recording->unknown_aggrs & (1U << AGGR_SOCKET | 1U << AGGR_CORE));
	enum html_target target = !recording->run.counts_cpus ? HTML_TASKS
				  : has_topology              ? HTML_CPUS
							      : HTML_CPUS_WITHOUT_TOPOLOGY;
	*playback->request->page = html_new(recording->pool, target, &playback->shown.aggregation);
	playback->shown.views = *html_views(*playback->request->page);
}

static bool begin(struct playback *playback, struct error *err)
{
	struct stat_settings *settings = playback->request->settings;
	const struct recording *recording = playback->recording;
	settings->summary = choose_flag(settings, "summary", settings->summary, recording->run.summary);
	settings->metric_only = choose_flag(settings, "metric-only", settings->metric_only, recording->run.metric_only);
	if (!choose_aggregation(playback, err))
		return false;
	if (playback->request->page)
		begin_page(playback);
	playback->reporting = reporting_new(recording->pool, playback->machine, &playback->shown,
					    &recording->layout.set, playback->request->sink);
	return !settings->metric_only || playback->shown.aggregation.kind != AGGR_THREAD ||
	       error_usage(err, "--metric-only cannot be used with --per-thread");
}

static bool send(struct playback *playback, struct recorded_round round, const struct snapshot *readings,
		 struct error *err)
{
	struct recording *recording = playback->recording;
	bool changed;
	if (playback->layout != recording->n_layouts && recording->run.counts_cpus &&
	    !topology_refresh(playback->machine, &changed, err))
		return false;
	playback->layout = recording->n_layouts;
	playback->shown.target_name = playback->request->target_name ?: recording->run.target_name;
	struct report report = {
		.kind = round.kind,
		.stamp_ns = round.stamp_ns,
		.has_workload_times = round.has_workload_times,
		.user_ns = round.user_ns,
		.system_ns = round.system_ns,
	};
	struct snapshot_span span = { round.kind == REPORT_INTERVAL ? &recording->before : NULL, readings };
	return reporting_span(&playback->reporting, span, report, err);
}

/* The last whole round is in `before`, since the recording may end within a round. */
static bool send_own_summary(struct playback *playback, struct error *err)
{
	struct recording *recording = playback->recording;
	bool wants_summary = playback->request->settings->summary;
	if (playback->has_summary || recording->round.kind != REPORT_INTERVAL ||
	    !(wants_summary || playback->request->page))
		return true;
	if (playback->layout != recording->n_layouts || playback->has_dropped || !recording->layout.set.counters.n) {
		if (wants_summary)
			notes_add(playback->request->notes, "%s does not hold what a summary needs",
				  recording->input->name);
		return true;
	}
	struct snapshot *last = &recording->before;
	for (size_t i = 0; i < last->on_ns.n; i++)
		last->on_ns.at[i] =
			reporting_gaps(&playback->reporting).events[i].out_of_step ? 1 : playback->whole.span_ns;
	last->counted_ns = playback->whole.span_ns;
	return send(playback, playback->whole, last, err);
}

static bool play_round(struct playback *playback, struct error *err)
{
	const struct recording *recording = playback->recording;
	if (!playback->layout && !begin(playback, err))
		return false;
	vec_each (target, &recording->layout.set.targets)
		playback->n_arrivals = MAX(playback->n_arrivals, (*target)->arrival + 1ULL);
	/* A run drops the threads and cgroups that have gone. Only a summary that it recorded has them again. */
	playback->has_dropped |= recording->layout.set.targets.n < playback->n_arrivals;
	playback->has_summary |= recording->round.kind == REPORT_SUMMARY;
	playback->whole = (struct recorded_round){ REPORT_SUMMARY, recording->round.stamp_ns,
						   playback->whole.span_ns + recording->round.span_ns };
	return send(playback, recording->round, &recording->now, err);
}

/* Prefers the recorded notes, which give more exact reasons. Returns whether any count was missing or partial. */
static bool explain_gaps(const struct playback *playback)
{
	const struct recording *recording = playback->recording;
	bool incomplete = false;
	vec_each (note, &recording->notes)
		notes_add(playback->request->notes, "%s", *note);
	for (size_t i = 0; i < recording->run.events.events.n; i++) {
		const struct event_gaps *gaps = &reporting_gaps(&playback->reporting).events[i];
		const char *words =
			recording->logs[i].unsupported ? "not supported: it could not be opened where it was recorded"
			: gaps->partial_states ? "partial: some of its counters never ran, or have no valid reading"
			: gaps->missing_states ? "not counted: a counter never ran, or has no valid reading"
			: gaps->was_idle       ? "not counted: its task was idle, or counting was switched off"
					       : NULL;
		incomplete |= words != NULL;
		if (words && !recording->notes.n)
			notes_add(playback->request->notes, "%s: %s", recording->run.events.events.at[i].name, words);
	}
	return incomplete;
}

bool playback_run(struct recording *recording, const struct playback_request *request, struct error *err)
{
	struct playback playback = { request, recording,
				     machine_new(recording->pool, &recording->machine.backend, request->notes) };
	while (!recording->has_ended)
		if (!recording_next(recording, err) || (!recording->has_ended && !play_round(&playback, err)))
			return false;
	return send_own_summary(&playback, err) &&
	       stat_check_strict(request->settings, explain_gaps(&playback) || recording->is_cut_short, err);
}
