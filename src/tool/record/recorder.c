#include "tool/record/recorder.h"

#include "base/file.h"
#include "engine/machine/topology.h"
#include "tool/record/perf_view.h"
#include "tool/record/supplement.h"

#include <errno.h>
#include <unistd.h>

/* What a reader of the recording knows of one counter so far. */
struct track {
	struct stored_state known;
	struct cell_key cell; /* with an id of 0 if perf does not see it */
};

struct recorder {
	struct report_sink sink, *next;
	struct pool *pool;
	const struct stat_job *job;
	struct recorder_output output;
	struct recorded_run run;
	struct recorded_machine machine;
	VEC(struct recorded_cpu *) new_cpus; /* that are not yet written */
	struct perf_view view;
	struct reading *folded; /* for each event of the view, if it folds the threads */

	struct file_header header;
	bool has_failed;
	uint64_t layout; /* 0 before the first report */
	VEC(struct track) tracks;
	struct buffer out, supplement, run_written;
};

bool recorder_check(const struct stat_settings *settings, struct error *err)
{
	const struct {
		bool applies;
		const char *what, *hint;
	} refusals[] = {
		{ settings->runs != 1, "-r", "a recording holds one run; record each to a file of its own" },
		{ settings->regions, "--regions", "perf.data has no place for regions; print JSON with -j instead" },
		{ settings->iostat, "--iostat", "perf.data has no place for root ports; print CSV with -x instead" },
		{ settings->append && !settings->log_fd, "--append", "give each recording a file of its own with -o" },
	};
	array_each (refusal, refusals) {
		if (refusal->applies) {
			error_usage(err, "%s cannot be used with `stat record`", refusal->what);
			return error_hint(err, "%s", refusal->hint);
		}
	}
	return true;
}

static bool survey_cpus(struct recorder *recorder, const cpuset *cpus, struct error *err)
{
	vec_each (cpu, cpus) {
		if (recorded_machine_find(&recorder->machine, *cpu))
			continue;
		struct recorded_cpu *recorded = recorded_machine_cpu(&recorder->machine, *cpu);
		vec_add(recorder->pool, &recorder->new_cpus, recorded);
		if (!recorded_cpu_survey(recorder->job->machine, *cpu, recorded, err))
			return false;
	}
	return true;
}

static bool list_pmus(struct recorder *recorder, struct error *err)
{
	struct map listed = { .pool = recorder->pool };
	pmu_list wanted = { 0 };
	const pmu_list *cores = &(pmu_list){ 0 };
	vec_each (event, &recorder->job->events.events) {
		if (event->pmu)
			vec_add(recorder->pool, &wanted, event->pmu);
		if (event_is_hybrid(event) && !pmu_cores(recorder->job->machine, &cores, err))
			return false;
	}
	vec_append(recorder->pool, &wanted, cores);
	vec_each (pmu, &wanted)
		if (map_add(&listed, (void *)pmu, sizeof(void *)))
			vec_add(recorder->pool, &recorder->run.pmus, *pmu);
	return recorder->run.pmus.n <= RECORDED_PMU_LIMIT ||
	       error_set(err, 0, "a recording has a limit of %d PMUs", RECORDED_PMU_LIMIT);
}

struct recorder *recorder_new(const struct stat_job *job, struct error *err)
{
	struct pool *pool = job->pool;
	const struct run_request *request = &job->request;
	struct recorder *recorder = pool_one(pool, struct recorder);
	*recorder = (struct recorder){
		.pool = pool,
		.job = job,
		.run = { .target_name = request->target_name,
			 .aggregation = request->aggregation,
			 .interval_ms = (uint32_t)request->interval_ms,
			 .date = processes_call(job->machine->backend, date),
			 .counts_cpus = request->target.kind == TARGET_CPUS,
			 .summary = job->settings->summary,
			 .metric_only = job->style.metric_only },
		.out.pool = pool,
		.supplement.pool = pool,
		.run_written.pool = pool,
	};
	recorded_machine_init(&recorder->machine, pool, &recorder->run.pmus);
	const cpuset *online;
	if (recorder->run.counts_cpus &&
	    !(topology_online(job->machine, &online, err) && survey_cpus(recorder, online, err)))
		return NULL;
	return list_pmus(recorder, err) ? recorder : NULL;
}

/* Writes it only if it has changed. */
static void put_run(struct recorder *recorder, struct pool *scratch)
{
	struct buffer now = { .pool = scratch }, *before = &recorder->run_written;
	code_run(&(struct codec){ &now, .pool = scratch }, &recorder->run);
	if (now.length == before->length && !memcmp(now.data, before->data, now.length))
		return;
	buffer_clear(before);
	buffer_add(before, now.data, now.length);
	supplement_put(&recorder->out, SUPPLEMENT_RUN, &now);
}

static void put_new_cpus(struct recorder *recorder)
{
	struct codec codec = { &recorder->supplement };
	if (recorder->new_cpus.n)
		code_length(&codec, recorder->new_cpus.n, CPU_LIMIT);
	vec_each (cpu, &recorder->new_cpus)
		code_cpu(&codec, *cpu);
	recorder->new_cpus.n = 0;
	supplement_put(&recorder->out, SUPPLEMENT_CPUS, &recorder->supplement);
}

static void begin_recording(struct recorder *recorder, const struct recorded_layout *layout)
{
	perf_view_init(&recorder->view, recorder->pool, &recorder->run, layout, &recorder->machine);
	recorder->view.command_line = recorder->output.command_line;
	if (recorder->output.is_pipe) {
		PUT(&recorder->out, uint64_t, FILE_MAGIC);
		PUT(&recorder->out, uint64_t, PIPE_HEADER_SIZE);
	} else {
		perf_view_put_file_start(&recorder->view, &recorder->header, &recorder->out);
	}
	if (!recorder->view.folds_threads)
		return;
	recorder->folded = pool_array(recorder->pool, recorder->view.events.n, struct reading);
	notes_add(recorder->job->machine->notes,
		  "perf's format has no room for so many threads: from this recording it will read only their sum");
}

static void track_counters(struct recorder *recorder, struct recorded_layout *layout, struct snapshot_span span,
			   struct pool *scratch)
{
	recorder->tracks.n = 0;
	vec_each (counter, &layout->set.counters) {
		struct counter_pos pos = counter_pos_of(&layout->set, counter);
		struct track track = { stored_state_at_start(span_start(span, pos)->reading) };
		if (perf_view_wants(&recorder->view, counter) && span_end(span, pos)->status != COUNTER_UNSUPPORTED) {
			track.cell = perf_view_cell(&recorder->view, counter);
			if (!track.cell.id)
				notes_add(
					recorder->job->machine->notes,
					"from this recording perf will not read the CPUs, threads or cgroups that came "
					"after the first interval; pmulab will");
		}
		vec_add(recorder->pool, &recorder->tracks, track);
		vec_add(scratch, &layout->cells, recorder->folded ? (struct cell_key){ 0 } : track.cell);
	}
}

static bool put_layout(struct recorder *recorder, const struct report_source *source, struct error *err)
{
	struct recorded_layout layout = { *source->set };
	struct snapshot start = source->span.from ? *source->span.from : (struct snapshot){ 0 };
	if (!survey_cpus(recorder, &source->set->cpus, err))
		return false;
	SCRATCH_POOL(scratch, recorder->pool);
	recorder->run.events = *source->set->events;
	if (!recorder->layout)
		begin_recording(recorder, &layout);
	put_run(recorder, scratch);
	if (!recorder->layout)
		perf_view_put_records(&recorder->view, recorder->output.is_pipe, &recorder->out);
	put_new_cpus(recorder);
	track_counters(recorder, &layout, source->span, scratch);
	code_layout(&(struct codec){ &recorder->supplement, .pool = scratch }, &recorder->run, &layout, &start);
	supplement_put(&recorder->out, SUPPLEMENT_LAYOUT, &recorder->supplement);
	return true;
}

static void put_stat(struct buffer *out, struct cell_key cell, struct reading reading)
{
	struct {
		struct perf_event_header header;
		struct stat_body body;
	} record = { { RECORD_STAT, 0, sizeof record },
		     { cell, reading.value, reading.enabled_ns, reading.running_ns } };
	buffer_add(out, &record, sizeof record);
}

static void put_folded_stats(struct recorder *recorder, const struct report_source *source)
{
	for (struct counter_pos pos = { 0 }; pos.pos < source->set->counters.n; pos.pos++) {
		uint64_t id = recorder->tracks.at[pos.pos].cell.id;
		if (!id)
			continue;
		struct reading before = span_start(source->span, pos)->reading,
			       after = span_end(source->span, pos)->reading;
		struct reading *sum = &recorder->folded[id - 1];
		sum->value += after.value - before.value;
		sum->enabled_ns += after.enabled_ns - before.enabled_ns;
		sum->running_ns += after.running_ns - before.running_ns;
	}
	for (size_t i = 0; i < recorder->view.events.n; i++)
		put_stat(&recorder->out, (struct cell_key){ i + 1, ANY_CPU.number, 0 }, recorder->folded[i]);
}

/* perf adds up every record, so it gets 0 for a read that failed, and for a package that another CPU has reported. */
static void put_stats(struct recorder *recorder, const struct report_source *source)
{
	for (struct counter_pos pos = { 0 }; pos.pos < source->set->counters.n; pos.pos++) {
		const struct counter_state *state = span_end(source->span, pos);
		struct track *track = &recorder->tracks.at[pos.pos];
		if (!track->cell.id)
			continue;
		track->known.reading = state->unknown ? (struct reading){ 0 } : state->reading;
		if (source->contributions[pos.pos].duplicate)
			track->known.reading.value = 0;
		put_stat(&recorder->out, track->cell, track->known.reading);
	}
}

static void put_round_supplement(struct recorder *recorder, const struct report *report)
{
	const struct report_source *source = report->source;
	struct recorded_round round = { report->kind,    report->stamp_ns, report->span_ns, report->has_workload_times,
					report->user_ns, report->system_ns };
	struct codec codec = { &recorder->supplement };
	code_round(&codec, &round, source->set->events->events.n, source->plan->out_of_step);
	for (struct counter_pos pos = { 0 }; pos.pos < source->set->counters.n; pos.pos++)
		put_correction(&codec, source, pos, &recorder->tracks.at[pos.pos].known);
	end_corrections(&codec);
	put_kind_times(&codec, source);
	supplement_put(&recorder->out, SUPPLEMENT_ROUND, &recorder->supplement);
}

static void put_round(struct recorder *recorder, const struct report *report)
{
	/* A summary gets none of perf's records, because perf would print it as one more interval. */
	if (report->kind == REPORT_SUMMARY) {
		put_round_supplement(recorder, report);
		return;
	}
	(recorder->folded ? put_folded_stats : put_stats)(recorder, report->source);
	put_round_supplement(recorder, report);
	size_t start = record_begin(&recorder->out, RECORD_ROUND);
	PUT(&recorder->out, uint64_t, report->kind == REPORT_TOTAL);
	PUT(&recorder->out, uint64_t, report->kind == REPORT_TOTAL ? report->span_ns : report->stamp_ns);
	record_end(&recorder->out, start);
}

/* The header is updated after the data is written, so that it never claims more data than the file holds. */
static bool flush(struct recorder *recorder, struct error *err)
{
	const struct recorder_output *output = &recorder->output;
	int rc = file_write_fd(output->fd, recorder->out.data, recorder->out.length);
	buffer_clear(&recorder->out);
	if (rc == 0 && !output->is_pipe && pwrite(output->fd, &recorder->header, sizeof recorder->header, 0) < 0)
		rc = -errno;
	return rc == 0 || error_set(err, -rc, "cannot write the recording to %s", output->name);
}

static bool record(struct recorder *recorder, const struct report *report, struct error *err)
{
	bool is_first = !recorder->layout;
	if (report->layout != recorder->layout && !put_layout(recorder, report->source, err))
		return false;
	recorder->layout = report->layout;
	put_round(recorder, report);
	recorder->header.data.size += recorder->out.length - (is_first ? recorder->header.data.offset : 0);
	return flush(recorder, err);
}

/* If the recording cannot be written, the next sink still gets the report, and the other way round. */
static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	struct error later;
	bool ok = record(recorder, report, err);
	recorder->has_failed |= !ok;
	return recorder->next->receive(recorder->next, report, ok ? err : &later) && ok;
}

struct report_sink *recorder_sink(struct recorder *recorder, struct recorder_output output, struct report_sink *next)
{
	recorder->sink.receive = receive;
	recorder->output = output;
	recorder->next = next;
	return &recorder->sink;
}

bool recorder_finish(struct recorder *recorder, struct error *err)
{
	if (!recorder->layout || recorder->has_failed)
		return true;
	code_notes(&(struct codec){ &recorder->supplement }, &recorder->job->machine->notes->lines);
	supplement_put(&recorder->out, SUPPLEMENT_END, &recorder->supplement);
	recorder->header.data.size += recorder->out.length;
	if (!recorder->output.is_pipe)
		perf_view_put_features(&recorder->view, &recorder->header, &recorder->out);
	return flush(recorder, err);
}
