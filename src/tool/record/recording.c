#include "tool/record/recording.h"

struct recording *recording_new(struct pool *pool, struct perfdata_input *input)
{
	struct recording *recording = pool_make(pool, (struct recording){ .pool = pool, .input = input });
	recorded_machine_init(&recording->machine, pool, &recording->run.pmus);
	return recording;
}

static bool layout_is_sound(struct recording *recording)
{
	const struct recorded_run *run = &recording->run;
	const struct recorded_layout *layout = &recording->layout;
	enum aggr_mode kind = run->aggregation.kind;
	bool sound = run->counts_cpus ? layout->set.cpus.n && kind != AGGR_THREAD
				      : kind == AGGR_GLOBAL || kind == AGGR_THREAD;
	vec_each (cpu, &layout->set.cpus)
		recorded_machine_cpu(&recording->machine, *cpu);
	vec_each (counter, &layout->set.counters) {
		if (cpu_is_any(counter->cpu))
			sound &= !run->counts_cpus || event_is_machine_wide(&run->events.events.at[counter->event.pos]);
		else
			recorded_machine_cpu(&recording->machine, counter->cpu);
	}
	return sound;
}

bool recording_refuse_import(const struct recording *recording, struct error *err)
{
	error_limit(err, "%s has more than the limit of %zu counters for an import", recording->input->name,
		    recording->import_limit);
	return error_hint(err, "`pmulab stat report` reads it as it is");
}

bool recording_has_room(const struct recording *recording, size_t n_counters, struct error *err)
{
	if (recording->import_limit && !recording->n_rounds && n_counters > recording->import_limit)
		return recording_refuse_import(recording, err);
	return n_counters <= RECORDED_COUNTER_LIMIT || error_limit(err, "%s has more than the limit of %d counters",
								   recording->input->name, RECORDED_COUNTER_LIMIT);
}

bool recording_use_layout(struct recording *recording, struct error *err)
{
	struct recorded_layout *layout = &recording->layout;
	if (!recording_has_room(recording, layout->set.counters.n, err))
		return false;
	layout->set.events = &recording->run.events;
	layout->set.logs = recording->logs;
	layout->set.version = ++recording->n_layouts;
	recording->counters_by_cell = (struct map){ .pool = recording->layout_pool };
	for (size_t i = 0; i < layout->cells.n; i++)
		if (layout->cells.at[i].id)
			map_intern(&recording->counters_by_cell, &layout->cells.at[i], sizeof *layout->cells.at, i);
	vec_each (target, &layout->set.targets)
		(*target)->name = (*target)->name ?: "";
	return layout_is_sound(recording) || perfdata_input_damaged(recording->input, "the list of counters", err);
}

static bool take(struct recording *recording, struct record record, bool *is_round, struct error *err)
{
	if (!recording->own && !recording->perfs) {
		if (own_reader_recognises(record))
			recording->own = own_reader_new(recording);
		else if (!(recording->perfs = perf_reader_new(recording, err)))
			return false;
	}
	if (recording->observer && !recording->observer->see(recording->observer, record, err))
		return false;
	return recording->own ? own_reader_take(recording->own, record, is_round, err)
			      : perf_reader_take(recording->perfs, record, is_round, err);
}

static bool end(struct recording *recording, struct error *err)
{
	recording->has_ended = true;
	if (!recording->n_rounds) {
		const struct perfdata_input *input = recording->input;
		error_set(err, 0, "%s holds no counts%s", input->name,
			  input->is_cut_short || input->is_pipe ? ": it was cut short before its first were complete"
								: "");
		return error_hint(err, "with -I, `stat record` saves counts as the run goes");
	}
	recording->is_cut_short =
		recording->input->is_cut_short ||
		!(recording->own ? own_reader_has_all(recording->own) : perf_reader_has_all(recording->perfs));
	return true;
}

bool recording_next(struct recording *recording, struct error *err)
{
	if (recording->input->has_samples) {
		error_set(err, 0, "%s holds samples, not counts", recording->input->name);
		return error_hint(err, "`perf report` reads it; counts come from `stat record`");
	}
	recording->next_counter = 0;
	snapshot_copy(recording->pool, &recording->before, &recording->now);
	for (bool is_round = false; !is_round;) {
		struct record record;
		if (!perfdata_input_next(recording->input, &record, err))
			return false;
		if (!record.type)
			return end(recording, err);
		if (!take(recording, record, &is_round, err))
			return false;
	}
	/* A recording gives the length of each round, not the time since the start. */
	recording->before.counted_ns = recording->before.on_ns.n = 0;
	recording->now.counted_ns = recording->round.span_ns;
	recording->n_rounds += recording->round.kind != REPORT_SUMMARY;
	return true;
}

const char *recording_warning(const struct recording *recording)
{
	const char *name = recording->input->name;
	if (!recording->is_cut_short)
		return NULL;
	if (recording->round.kind != REPORT_INTERVAL)
		return pool_printf(recording->pool, "%s is cut short (truncated), but only after its counts", name);
	return pool_printf(recording->pool,
			   "%s is cut short (truncated): it holds %llu whole interval%s, and the run may have had more",
			   name, (unsigned long long)recording->n_rounds, recording->n_rounds == 1 ? "" : "s");
}
