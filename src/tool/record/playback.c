#include "tool/record/playback.h"

#include "engine/session/plan.h"
#include "tool/stat/job.h"

struct playback {
	const struct playback_request *request;
	struct recording *recording;
	struct machine *machine;
	struct aggregation aggregation;
	bool no_scale;
	struct plan *plan;
	uint64_t layout;
	unsigned *metric_gaps;

	/* For a summary, where none was recorded. */
	bool has_summary, some_gone, has_forgotten;
	struct recorded_round whole;
};

static bool chooses_places(const struct stat_settings *settings)
{
	array_each (spec, aggr_specs)
		if (spec->option && stat_was_given(settings, spec->option))
			return true;
	return stat_was_given(settings, "no-merge");
}

static bool check_places(const struct recording *recording, enum aggr_mode kind, struct error *err)
{
	const char *name = recording->input->name;
	bool has_families = false;
	vec_each (slot, &recording->layout.slots)
		has_families |= slot->whole_family;
	if (kind == recording->run.aggregation.kind && !(recording->unknown_places & 1U << kind))
		return true;
	if (has_families)
		return error_usage(err, "%s was recorded with --follow-threads, and has only rows by thread", name);
	if (kind == AGGR_GLOBAL)
		return true;
	if (kind == AGGR_THREAD ? recording->run.counts_cpus || !recording->layout.subjects.n
				: !recording->run.counts_cpus) {
		error_usage(err, "--%s: %s does not hold counts by %s", aggr_specs[kind].option, name,
			    kind == AGGR_THREAD ? "thread" : "CPU");
		return error_hint(err, "record with %s", kind == AGGR_THREAD ? "-p or -t" : "-a or -C");
	}
	if (!(recording->unknown_places & 1U << kind))
		return true;
	error_set(err, 0, "--%s: %s does not say where its CPUs are", aggr_specs[kind].option, name);
	return error_hint(err,
			  "perf leaves that out of pipes and unfinished files, and never saves clusters; -A works");
}

static bool choose_aggregation(struct playback *playback, struct error *err)
{
	const struct recording *recording = playback->recording;
	const struct aggregation *recorded = &recording->run.aggregation;
	struct stat_settings settings = *playback->request->settings;
	struct aggregation *chosen = &playback->aggregation;
	*chosen = *recorded;
	if (chooses_places(&settings)) {
		if (!stat_aggregation_of(&settings, playback->request->notes, chosen, err))
			return false;
	} else if (recording->unknown_places & 1U << chosen->kind) {
		notes_add(playback->request->notes,
			  "%s was recorded with --%s but does not say where its CPUs are, so each is shown",
			  recording->input->name, aggr_specs[chosen->kind].option);
		chosen->kind = AGGR_CPU;
	}
	chosen->hybrid_merge =
		stat_was_given(&settings, "hybrid-merge") ? settings.hybrid_merge : recorded->hybrid_merge;
	chosen->percore_show_thread = stat_was_given(&settings, "percore-show-thread") ? settings.percore_show_thread
										       : recorded->percore_show_thread;
	return check_places(recording, chosen->kind, err);
}

static bool begin(struct playback *playback, struct error *err)
{
	struct stat_settings *settings = playback->request->settings;
	const struct recorded_run *run = &playback->recording->run;
	if (!stat_was_given(settings, "summary"))
		settings->summary = run->summary;
	if (!stat_was_given(settings, "metric-only"))
		settings->metric_only = run->metric_only;
	playback->no_scale = stat_was_given(settings, "scale") ? !settings->scale : run->no_scale;
	if (!choose_aggregation(playback, err))
		return false;
	return !settings->metric_only || playback->aggregation.kind != AGGR_THREAD ||
	       error_usage(err, "--metric-only cannot be used with --per-thread");
}

static bool replan(struct playback *playback, struct error *err)
{
	struct recording *recording = playback->recording;
	bool changed;
	if (recording->run.counts_cpus && !topology_refresh(playback->machine, &changed, err))
		return false;
	struct plan_request wanted = {
		.machine = playback->machine,
		.events = &recording->run.events,
		.logs = recording->logs,
		.slots = &recording->layout.slots,
		.cpus = &recording->layout.cpus,
		.subjects = &recording->layout.subjects,
		.aggregation = playback->aggregation,
		.hide_zeros = recording->run.hide_zeros && playback->aggregation.kind == AGGR_THREAD,
		.no_scale = playback->no_scale,
	};
	struct plan *plan = plan_new(recording->pool, &wanted, playback->plan, err);
	if (!plan)
		return false;
	plan_free(playback->plan);
	playback->plan = plan;
	playback->layout = recording->n_layouts;
	playback->metric_gaps = pool_array(plan->pool, wanted.events->metrics.n, unsigned);
	return true;
}

static bool send(struct playback *playback, struct recorded_round round, struct error *err)
{
	if ((!playback->plan || playback->layout != playback->recording->n_layouts) && !replan(playback, err))
		return false;
	struct plan *plan = playback->plan;
	plan_add_up(plan, round.kind == REPORT_INTERVAL ? LAST_INTERVAL : WHOLE_RUN);
	plan_finish_rows(plan, round.span_ns, playback->metric_gaps);
	struct report report = {
		.kind = round.kind,
		.aggr_mode = playback->aggregation.kind,
		.target_name = playback->request->subject ?: playback->recording->run.subject,
		.has_cgroups = plan->has_cgroups,
		.rows = plan->rows.at,
		.n_rows = plan->rows.n,
		.layout = playback->layout,
		.stamp_ns = round.stamp_ns,
		.span_ns = round.span_ns,
		.runs = 1,
		.has_workload_times = round.has_workload_times,
		.user_ns = round.user_ns,
		.system_ns = round.system_ns,
		.plan = plan,
	};
	return playback->request->sink->receive(playback->request->sink, &report, err);
}

/* A run that was to print no summary forgets the threads and cgroups that have gone. In one that is cut short, the
 * slots' last whole readings are `before`. */
static bool send_own_summary(struct playback *playback, struct error *err)
{
	struct recording *recording = playback->recording;
	if (playback->has_summary || recording->round.kind != REPORT_INTERVAL || !playback->request->settings->summary)
		return true;
	if (playback->layout != recording->n_layouts || playback->has_forgotten || !recording->layout.slots.n) {
		notes_add(playback->request->notes, "%s does not hold what a summary needs", recording->input->name);
		return true;
	}
	vec_each (slot, &recording->layout.slots) {
		slot->after = slot->before;
		slot->after_unknown = slot->before_unknown;
	}
	return send(playback, playback->whole, err);
}

static bool play_round(struct playback *playback, struct error *err)
{
	const struct recording *recording = playback->recording;
	if (!playback->plan && !begin(playback, err))
		return false;
	playback->has_forgotten |= playback->layout != recording->n_layouts && playback->some_gone;
	vec_each (subject, &recording->layout.subjects)
		playback->some_gone |= (*subject)->gone && !recording->run.summary;
	playback->has_summary |= recording->round.kind == REPORT_SUMMARY;
	playback->whole = (struct recorded_round){ REPORT_SUMMARY, recording->round.stamp_ns,
						   playback->whole.span_ns + recording->round.span_ns };
	return send(playback, recording->round, err);
}

/* The run's own notes know the reasons. Returns whether any count was missing or partial. */
static bool explain_gaps(const struct playback *playback)
{
	const struct recording *recording = playback->recording;
	bool incomplete = false;
	vec_each (note, &recording->notes)
		notes_add(playback->request->notes, "%s", *note);
	for (size_t i = 0; i < recording->run.events.events.n; i++) {
		const struct event_log *log = &recording->logs[i];
		const char *words = log->unsupported ? "not supported: it could not be opened where it was recorded"
				    : log->partial_states
					    ? "partial: some of its counters never ran, or have no valid reading"
				    : log->missing_states ? "not counted: a counter never ran, or has no valid reading"
				    : log->was_idle ? "not counted: its task was idle, or counting was switched off"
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
	if (!send_own_summary(&playback, err))
		return false;
	if (!(explain_gaps(&playback) || recording->is_cut_short) || !request->settings->strict)
		return true;
	error_set(err, 0, "--strict: some counts are missing or partial");
	return error_hint(err, "the notes say why; with CSV or JSON on standard error they need -v");
}

bool playback_of_memory(struct pool *pool, const void *bytes, size_t size, struct notes *notes,
			struct report_sink *sink, struct error *err)
{
	struct perfdata_input input;
	struct playback_request request = { pool_one(pool, struct stat_settings), .notes = notes, .sink = sink };
	return perfdata_input_of_memory(pool, "the recording", bytes, size, &input, err) &&
	       playback_run(recording_new(pool, &input), &request, err);
}
