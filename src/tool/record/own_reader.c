/* Reads what `pmulab stat record` wrote: the supplements, and of perf's records only the readings. */
#include "tool/record/recording.h"
#include "tool/record/supplement.h"

enum { LARGEST_SUPPLEMENT = 512 << 20 };

struct own_reader {
	struct recording *recording;
	struct pool *run_pool;
	struct buffer pieces;
	bool has_layout, has_end;
};

bool own_reader_recognises(struct record first)
{
	struct supplement_head head = TAKE(&first.body, struct supplement_head);
	return first.type == RECORD_SUPPLEMENT && !memcmp(head.mark, SUPPLEMENT_MARK, sizeof head.mark);
}

struct own_reader *own_reader_new(struct recording *recording)
{
	return pool_make(recording->pool, (struct own_reader){ recording, .pieces.pool = recording->pool });
}

bool own_reader_has_all(const struct own_reader *reader)
{
	return reader->has_end;
}

static struct pool *renew(struct pool **pool, struct pool *parent)
{
	pool_free(*pool);
	return *pool = pool_new(parent);
}

static void drop_layout(struct own_reader *reader)
{
	struct recording *recording = reader->recording;
	reader->has_layout = false;
	recording->layout = (struct recorded_layout){ 0 };
	recording->counters_by_cell = (struct map){ .pool = renew(&recording->layout_pool, recording->pool) };
}

/* Only the events' details may differ from those that came before. */
static void take_run(struct own_reader *reader, struct codec *codec)
{
	struct recording *recording = reader->recording;
	struct recorded_run earlier = recording->run, *run = &recording->run;
	drop_layout(reader);
	codec->pool = renew(&reader->run_pool, recording->pool);
	*run = (struct recorded_run){ .events.pool = codec->pool };
	code_run(codec, run);
	if (recording->logs)
		codec_demand(codec, run->events.events.n == earlier.events.events.n &&
					    run->events.metrics.n == earlier.events.metrics.n &&
					    run->counts_cpus == earlier.counts_cpus &&
					    run->aggregation.kind == earlier.aggregation.kind);
	else
		recording->logs = pool_array(recording->pool, run->events.events.n, struct event_log);
}

static void take_cpus(struct recording *recording, struct codec *codec)
{
	codec_each (i, codec, code_count(codec, 0, CPU_LIMIT, "CPUs")) {
		struct recorded_cpu cpu = { 0 };
		code_cpu(codec, &cpu);
		*recorded_machine_cpu(&recording->machine, (struct cpu){ cpu.number }) = cpu;
	}
}

static void take_layout(struct own_reader *reader, struct codec *codec)
{
	struct recording *recording = reader->recording;
	struct snapshot start = { 0 };
	drop_layout(reader);
	codec->pool = recording->layout_pool;
	recording->layout.set.logs = recording->logs;
	code_layout(codec, &recording->run, &recording->layout, &start);
	codec_demand(codec, recording->logs);
	snapshot_copy(recording->pool, &recording->before, &start);
	snapshot_copy(recording->pool, &recording->now, &start);
	pool_release(start.states.at);
	vec_each (state, &recording->now.states)
		state->unknown = false;
	reader->has_layout = true;
}

static void take_round(struct own_reader *reader, struct codec *codec)
{
	struct recording *recording = reader->recording;
	size_t n_events = recording->run.events.events.n;
	bool *out_of_step = pool_array(recording->pool, n_events, bool);
	code_round(codec, &recording->round, n_events, out_of_step);
	/* A round says only which events were disabled for part of it, not for how long. 1 ns marks them just as
	 * well. */
	recording->now.on_ns.n = 0;
	for (size_t i = 0; i < n_events; i++)
		vec_add(recording->pool, &recording->now.on_ns, out_of_step[i] ? 1 : recording->round.span_ns);
	pool_release(out_of_step);
	take_corrections(codec, &recording->layout.set.counters, &recording->before, &recording->now);
	take_kind_times(codec, &recording->before, &recording->now);
	codec_demand(codec, reader->has_layout);
}

static bool take_supplement(struct own_reader *reader, unsigned kind, bool *is_round, struct error *err)
{
	struct recording *recording = reader->recording;
	struct codec codec = { .in = { buffer_text(&reader->pieces), reader->pieces.length }, .pool = recording->pool };
	buffer_clear(&reader->pieces);
	if (kind == SUPPLEMENT_RUN) {
		take_run(reader, &codec);
	} else if (kind == SUPPLEMENT_CPUS) {
		take_cpus(recording, &codec);
	} else if (kind == SUPPLEMENT_LAYOUT) {
		take_layout(reader, &codec);
		if (!codec.in.bad && !recording_use_layout(recording, err))
			return false;
	} else if (kind == SUPPLEMENT_ROUND) {
		take_round(reader, &codec);
		*is_round = true;
	} else if (kind == SUPPLEMENT_END && !reader->has_end) {
		code_notes(&codec, &recording->notes);
		reader->has_end = true;
	}
	recording->input->passed = codec.passed;
	return !codec.in.bad || perfdata_input_damaged(recording->input, "a record of pmulab's", err);
}

bool own_reader_take(struct own_reader *reader, struct record record, bool *is_round, struct error *err)
{
	struct recording *recording = reader->recording;
	if (record.type == RECORD_STAT) {
		struct stat_body stat = TAKE(&record.body, struct stat_body);
		size_t pos = recording_find_counter(recording, stat.key);
		if (pos != MAP_ABSENT)
			recording->now.states.at[pos].reading =
				(struct reading){ stat.value, stat.enabled_ns, stat.running_ns };
		return !record.body.bad || perfdata_input_damaged(recording->input, "a reading", err);
	}
	if (!own_reader_recognises(record))
		return true;
	struct supplement_head head = TAKE(&record.body, struct supplement_head);
	struct cursor piece = cursor_split(&record.body, head.length);
	if (head.version > SUPPLEMENT_VERSION) {
		error_set(err, 0, "%s is a recording of format %u, and this pmulab reads up to %d",
			  recording->input->name, head.version, SUPPLEMENT_VERSION);
		return error_hint(err, "read it with a newer pmulab, or with perf");
	}
	if (piece.bad || reader->pieces.length > LARGEST_SUPPLEMENT)
		return perfdata_input_damaged(recording->input, "the length of a record", err);
	buffer_add(&reader->pieces, piece.at, piece.left);
	return head.continues || take_supplement(reader, head.kind, is_round, err);
}
