/* Reads what `perf stat record` wrote. The counters are those that have readings: the first round shows which. */
#include "tool/record/perf_header.h"

/* Events that were not supported have no records, so the file's size does not limit the number of their counters. */
enum { MOST_MADE_UP_COUNTERS = 1 << 20 };

struct perf_reader {
	struct recording *recording;
	struct perf_header header;
	bool has_begun, has_final, is_within_round;
	VEC(struct stat_body) newcomers;  /* of this round */
	VEC(struct counter_pos) arrivals; /* the counters, in the order in which their records first came */
	size_t next_arrival;
};

struct perf_reader *perf_reader_new(struct recording *recording, struct error *err)
{
	struct perf_reader *reader = pool_one(recording->pool, struct perf_reader);
	reader->recording = recording;
	return perf_header_begin(&reader->header, recording, err) ? reader : NULL;
}

/* After its last interval perf may read every counter once more, with no round to follow. */
bool perf_reader_has_all(const struct perf_reader *reader)
{
	bool is_partway = reader->is_within_round && reader->next_arrival < reader->arrivals.n;
	return !is_partway && (reader->has_final || reader->recording->run.interval_ms);
}

static void begin(struct perf_reader *reader)
{
	struct recording *recording = reader->recording;
	struct pool *pool = recording->pool;
	reader->has_begun = true;
	perf_header_finish(&reader->header);
	recording->layout.set.cpus = reader->header.cpus;
	vec_each (entry, &reader->header.threads) {
		struct target thread = { THREAD_TARGET, pool_strndup(pool, entry->comm, sizeof entry->comm),
					 .tid = (pid_t)entry->tid,
					 .arrival = (uint32_t)recording->layout.set.targets.n };
		if (!recording->run.counts_cpus)
			vec_add(pool, &recording->layout.set.targets, pool_copy(pool, &thread, 1, sizeof thread));
	}
}

struct draft {
	struct counter counter;
	struct counter_state before, now;
	struct cell_key cell;
	size_t arrival; /* SIZE_MAX if it has no records */
};

typedef VEC(struct draft) drafts;

/* A plan wants the counters of one CPU together. */
static int by_cpu_and_thread(const void *a, const void *b)
{
	const struct draft *x = a, *y = b;
	return COMPARE(x->counter.cpu.number, y->counter.cpu.number) ?: COMPARE(x->cell.thread, y->cell.thread) ?: COMPARE(x->counter.event.pos, y->counter.event.pos);
}

static struct draft draft_of(const struct perf_reader *reader, size_t event, struct cell_key cell)
{
	const target_list *threads = &reader->recording->layout.set.targets;
	struct counter counter = { .target = threads->n ? threads->at[cell.thread] : NULL,
				   .cpu = { cell.cpu },
				   .event = { (uint32_t)event } };
	return (struct draft){ counter, .now.status = COUNTER_OPEN, .cell = cell, .arrival = SIZE_MAX };
}

static bool draft_newcomers(struct perf_reader *reader, struct pool *pool, drafts *all, struct error *err)
{
	struct perf_header *header = &reader->header;
	vec_each (stat, &reader->newcomers) {
		size_t event = perf_header_find_event(header, stat->key.id);
		struct cpu cpu = { stat->key.cpu };
		if (event == MAP_ABSENT || stat->key.thread >= header->threads.n ||
		    !(cpu_equal(cpu, ANY_CPU) || cpuset_has(&header->cpus, cpu) ||
		      cpuset_has(&header->event_cpus.at[event], cpu)))
			return perfdata_input_damaged(reader->recording->input, "the event, CPU or thread of a reading",
						      err);
		struct draft draft = draft_of(reader, event, stat->key);
		draft.now.reading = (struct reading){ stat->value, stat->enabled_ns, stat->running_ns };
		draft.before.unknown = reader->recording->n_rounds > 0;
		draft.arrival = all->n;
		vec_add(pool, all, draft);
	}
	return true;
}

static void draft_unsupported(const struct perf_reader *reader, struct pool *pool, drafts *all)
{
	struct recording *recording = reader->recording;
	size_t n_events = recording->run.events.events.n, most = all->n + MOST_MADE_UP_COUNTERS;
	for (size_t i = 0; i < n_events; i++)
		recording->logs[i].unsupported = true;
	vec_each (draft, all)
		recording->logs[draft->counter.event.pos].unsupported = false;
	for (size_t i = 0; i < n_events; i++) {
		const cpuset *cpus = &recording->layout.set.cpus;
		size_t n = recording->logs[i].unsupported ? cpus->n ?: recording->layout.set.targets.n : 0;
		if (n && recording->run.events.events.at[i].source == SOURCE_DURATION_TIME)
			n = 1;
		for (size_t j = 0; j < n && (!j || all->n < most); j++) {
			struct cell_key cell = { 0, cpus->n ? cpus->at[j].number : ANY_CPU.number,
						 cpus->n ? 0 : (uint32_t)j };
			struct draft draft = draft_of(reader, i, cell);
			draft.now.status = COUNTER_UNSUPPORTED;
			vec_add(pool, all, draft);
		}
	}
}

static bool lay_out(struct perf_reader *reader, struct error *err)
{
	struct recording *recording = reader->recording;
	struct recorded_layout *layout = &recording->layout;
	struct pool *pool = pool_new(recording->pool);
	drafts all = { 0 };
	vec_each (arrival, &reader->arrivals) {
		size_t pos = arrival->pos;
		vec_add(pool, &all,
			(struct draft){ layout->set.counters.at[pos], recording->before.states.at[pos],
					recording->now.states.at[pos], layout->cells.at[pos], all.n });
	}
	if (!draft_newcomers(reader, pool, &all, err))
		return false;
	reader->newcomers.n = 0;
	while (reader->arrivals.n < all.n)
		vec_add(recording->pool, &reader->arrivals, (struct counter_pos){ 0 });
	draft_unsupported(reader, pool, &all);
	if (!recording_has_room(recording, all.n, err))
		return false;
	vec_sort(&all, by_cpu_and_thread);
	layout->set.counters.n = layout->cells.n = recording->before.states.n = recording->now.states.n = 0;
	vec_each (draft, &all) {
		if (draft > all.at && !by_cpu_and_thread(draft - 1, draft))
			return perfdata_input_damaged(recording->input, "a round that reads one counter twice", err);
		if (draft->arrival != SIZE_MAX)
			reader->arrivals.at[draft->arrival].pos = (uint32_t)layout->set.counters.n;
		vec_add(recording->pool, &layout->set.counters, draft->counter);
		vec_add(recording->pool, &recording->before.states, draft->before);
		vec_add(recording->pool, &recording->now.states, draft->now);
		vec_add(recording->pool, &layout->cells, draft->cell);
	}
	pool_release(all.at);
	pool_free(recording->layout_pool);
	recording->layout_pool = pool;
	return recording_use_layout(recording, err);
}

/* A counter that perf could not read has no record. */
static void begin_round(struct perf_reader *reader)
{
	reader->is_within_round = true;
	reader->next_arrival = 0;
	vec_each (state, &reader->recording->now.states)
		state->unknown = true;
}

static bool take_stat(struct perf_reader *reader, struct cursor body, struct error *err)
{
	struct recording *recording = reader->recording;
	struct stat_body stat = TAKE(&body, struct stat_body);
	if (body.bad)
		return perfdata_input_damaged(recording->input, "a reading", err);
	/* perf 7.3 saves events such as duration_time with no id, so their readings cannot be told apart. */
	if (!stat.key.id)
		return true;
	if (reader->next_arrival < reader->arrivals.n)
		recording->next_counter = reader->arrivals.at[reader->next_arrival++].pos;
	size_t pos = recording_find_counter(recording, stat.key);
	if (pos != MAP_ABSENT) {
		const struct counter_set *set = &recording->layout.set;
		counter_state_update(&recording->now.states.at[pos], counter_event(set, &set->counters.at[pos]),
				     (struct reading){ stat.value, stat.enabled_ns, stat.running_ns });
		return true;
	}
	vec_add(recording->pool, &reader->newcomers, stat);
	return recording_has_room(recording, reader->arrivals.n + reader->newcomers.n, err);
}

/* duration_time has no readings that can be used, but the round says how long it took. */
static void set_durations(struct recording *recording, uint64_t start_ns, uint64_t end_ns)
{
	const struct counter_set *set = &recording->layout.set;
	for (size_t i = 0; i < set->counters.n; i++) {
		if (counter_event(set, &set->counters.at[i])->source != SOURCE_DURATION_TIME)
			continue;
		recording->logs[set->counters.at[i].event.pos].unsupported = false;
		recording->before.states.at[i] =
			(struct counter_state){ .status = COUNTER_OPEN, .reading = { start_ns, start_ns, start_ns } };
		recording->now.states.at[i] =
			(struct counter_state){ .status = COUNTER_OPEN, .reading = { end_ns, end_ns, end_ns } };
	}
}

static bool take_round(struct perf_reader *reader, struct cursor body, struct error *err)
{
	struct recording *recording = reader->recording;
	struct round_body round = TAKE(&body, struct round_body);
	uint64_t start_ns = round.is_final ? 0 : recording->round.stamp_ns;
	if (body.bad || round.stamp_ns < start_ns)
		return perfdata_input_damaged(recording->input, "the time of a round", err);
	enum report_kind total = recording->n_rounds ? REPORT_SUMMARY : REPORT_TOTAL;
	recording->round = (struct recorded_round){ round.is_final ? total : REPORT_INTERVAL, round.stamp_ns,
						    round.stamp_ns - start_ns };
	reader->has_final |= round.is_final;
	reader->is_within_round = false;
	if ((!recording->n_layouts || reader->newcomers.n) && !lay_out(reader, err))
		return false;
	set_durations(recording, start_ns, round.stamp_ns);
	return true;
}

bool perf_reader_take(struct perf_reader *reader, struct record record, bool *is_round, struct error *err)
{
	if (record.type != RECORD_STAT && record.type != RECORD_ROUND)
		return reader->has_begun || perf_header_take(&reader->header, record, err);
	if (!reader->has_begun)
		begin(reader);
	if (!reader->is_within_round)
		begin_round(reader);
	*is_round = record.type == RECORD_ROUND;
	return *is_round ? take_round(reader, record.body, err) : take_stat(reader, record.body, err);
}
