#include "tool/record/supplement.h"

#include <limits.h>
#include <math.h>

/* Recordings hold positions in these lists, so add only at their ends. */
static const unsigned pmu_kinds[] = { PMU_CORE, PMU_UNCORE, PMU_OTHER };
static const unsigned sources[] = { SOURCE_COUNTER, SOURCE_DURATION_TIME, SOURCE_USER_TIME, SOURCE_SYSTEM_TIME,
				    SOURCE_LEVEL };
static const unsigned target_kinds[] = { THREAD_TARGET, CGROUP_TARGET };
static const unsigned report_kinds[] = { REPORT_INTERVAL, REPORT_SUMMARY, REPORT_TOTAL };
static const unsigned statuses[] = { COUNTER_CLOSED, COUNTER_OPEN, COUNTER_UNSUPPORTED, COUNTER_GROUP_BROKEN,
				     COUNTER_FAILED };

void supplement_put(struct buffer *out, enum supplement_kind kind, struct buffer *bytes)
{
	/* Our record type once belonged to perf, and perf 7.3 warns if such a record is shorter than those were. */
	enum { SHORTEST_RECORD = 80 };
	enum { LARGEST_PIECE = LARGEST_RECORD - sizeof(struct perf_event_header) - sizeof(struct supplement_head) };
	for (size_t done = 0; done < bytes->length; done += LARGEST_PIECE) {
		bool continues = bytes->length - done > LARGEST_PIECE;
		size_t start = record_begin(out, RECORD_SUPPLEMENT);
		struct supplement_head head = { SUPPLEMENT_MARK, SUPPLEMENT_VERSION, (uint8_t)kind, continues,
						continues ? LARGEST_PIECE : (uint16_t)(bytes->length - done) };
		buffer_add(out, &head, sizeof head);
		buffer_add(out, bytes->data + done, head.length);
		while (out->length - start < SHORTEST_RECORD)
			buffer_put_char(out, 0);
		record_end(out, start);
	}
	buffer_clear(bytes);
}

static const struct pmu *code_pmu(struct codec *codec, const struct pmu *given)
{
	struct pmu pmu = given ? *given : (struct pmu){ 0 };
	pmu.name = code_text(codec, pmu.name);
	CODE(codec, pmu.type, UINT32_MAX);
	CODE_CHOICE(codec, pmu.kind, pmu_kinds);
	CODE_FLAG(codec, pmu.hybrid);
	CODE_FLAG(codec, pmu.has_cpus);
	pmu.cpus = code_cpus(codec, pmu.cpus);
	return given ?: pool_copy(codec->pool, &pmu, 1, sizeof pmu);
}

static void code_attr(struct codec *codec, union counter_attr *attr)
{
	uint64_t words[sizeof *attr / sizeof(uint64_t)];
	memcpy(words, attr, sizeof words);
	/* Fields that are not used are left off the end, so that a release that lacks them can read the rest. */
	size_t n_used = ARRAY_LENGTH(words);
	while (n_used && !words[n_used - 1])
		n_used--;
	codec_each (i, codec, code_length(codec, n_used, ARRAY_LENGTH(words)))
		CODE(codec, words[i], UINT64_MAX);
	memcpy(attr, words, sizeof words);
}

static void code_event(struct codec *codec, const struct recorded_run *run, struct event *event)
{
	size_t pmu = 0;
	while (event->pmu && run->pmus.at[pmu++] != event->pmu)
		continue;
	CODE(codec, pmu, run->pmus.n);
	event->pmu = pmu ? run->pmus.at[pmu - 1] : NULL;
	event->name = code_text(codec, event->name);
	event->unique_name = code_text(codec, event->unique_name);
	event->unit = code_text(codec, event->unit);
	event->filter = code_text_or_null(codec, event->filter);
	event->cgroup = code_text_or_null(codec, event->cgroup);
	event->scale = code_double(codec, event->scale);
	CODE(codec, event->origin.id, UINT32_MAX);
	CODE(codec, event->group.id, run->events.n_groups);
	CODE_CHOICE(codec, event->source, sources);
	code_attr(codec, &event->attr);
	CODE_FLAG(codec, event->per_package);
	CODE_FLAG(codec, event->snapshot);
	CODE_FLAG(codec, event->percore);
	CODE_FLAG(codec, event->unlisted);
	CODE_FLAG(codec, event->is_generic_alias);
	CODE(codec, event->generic_config, UINT32_MAX);
	codec_demand(codec, event->origin.id < run->events.n_origins && isfinite(event->scale));
	event->percore &= !event_is_machine_wide(event);
}

static enum aggr_mode code_aggr_mode(struct codec *codec, enum aggr_mode mode)
{
	uint64_t number = code_number(codec, aggr_specs[mode].recorded_as, UINT64_MAX);
	for (mode = 0; mode < N_AGGR_MODES; mode++)
		if (aggr_specs[mode].recorded_as == number && mode != AGGR_PORT)
			return mode;
	codec_demand(codec, false);
	return AGGR_GLOBAL;
}

/* Each event that has the term cpu=, by its position from 1. A 0 ends the list. */
static void code_cpu_terms(struct codec *codec, struct event_list *events)
{
	if (codec_reads(codec)) {
		for (size_t number; codec->in.left && (number = code_number(codec, 0, events->events.n));) {
			cpuset cpus = code_cpus(codec, (cpuset){ 0 });
			events->events.at[number - 1].cpus = pool_copy(codec->pool, &cpus, 1, sizeof cpus);
		}
		return;
	}
	for (size_t i = 0; i < events->events.n; i++) {
		if (events->events.at[i].cpus) {
			code_number(codec, i + 1, SIZE_MAX);
			code_cpus(codec, *events->events.at[i].cpus);
		}
	}
	code_number(codec, 0, 0);
}

void code_run(struct codec *codec, struct recorded_run *run)
{
	/* Names that came to nothing and groups that were split leave numbers unused. */
	enum { MOST_IDS = 16 * EVENT_LIMIT };
	struct event_list *events = &run->events;
	run->target_name = code_text(codec, run->target_name);
	run->aggregation.kind = code_aggr_mode(codec, run->aggregation.kind);
	run->aggregation.cache_level = code_int(codec, run->aggregation.cache_level, 0, RECORDED_CACHE_LEVELS);
	CODE_FLAG(codec, run->aggregation.hybrid_merge);
	CODE_FLAG(codec, run->aggregation.percore_show_thread);
	CODE(codec, run->interval_ms, INT_MAX);
	CODE_FLAG(codec, run->counts_cpus);
	CODE_FLAG(codec, run->aggregation.hide_zeros);
	CODE_FLAG(codec, run->aggregation.no_scale);
	CODE_FLAG(codec, run->summary);
	CODE_FLAG(codec, run->metric_only);
	codec_each (i, codec, code_count(codec, run->pmus.n, RECORDED_PMU_LIMIT, "PMUs")) {
		const struct pmu *pmu = code_pmu(codec, codec_item(codec, &run->pmus, i));
		codec_keep(codec, &run->pmus, pmu);
	}
	CODE(codec, events->n_origins, MOST_IDS);
	CODE(codec, events->n_groups, MOST_IDS);
	codec_each (i, codec, code_count(codec, events->events.n, EVENT_LIMIT, "events")) {
		struct event event = codec_item(codec, &events->events, i);
		code_event(codec, run, &event);
		codec_keep(codec, &events->events, event);
	}
	code_metrics(codec, events);
	if (codec_reads(codec) && !codec->in.left) /* the first release wrote no more */
		return;
	run->date = (time_t)code_number(codec, (uint64_t)run->date, UINT64_MAX);
	code_metric_parents(codec, events);
	code_cpu_terms(codec, events);
	if (!codec_reads(codec) || codec->in.left)
		CODE_FLAG(codec, run->aggregation.hide_zero_events);
}

/* Most ids are small, and -1 stands for none. */
static int code_id(struct codec *codec, int id)
{
	return (int)((uint32_t)code_number(codec, (uint32_t)id + 1, UINT32_MAX) - 1);
}

void code_cpu(struct codec *codec, struct recorded_cpu *cpu)
{
	int *ids[] = { &cpu->socket, &cpu->die, &cpu->cluster, &cpu->core, &cpu->node };
	cpu->number = code_int(codec, cpu->number, 0, CPU_LIMIT - 1);
	array_each (id, ids)
		**id = code_id(codec, **id);
	array_each (cache, cpu->caches)
		*cache = code_int(codec, *cache, -1, CPU_LIMIT - 1);
}

static struct target *code_target(struct codec *codec, struct target *given)
{
	struct target target = given ? *given : (struct target){ 0 };
	CODE_CHOICE(codec, target.kind, target_kinds);
	target.name = code_text_or_null(codec, target.name);
	target.pid = code_id(codec, target.pid);
	target.tid = code_id(codec, target.tid);
	CODE(codec, target.arrival, UINT32_MAX);
	CODE_FLAG(codec, target.left_out);
	return given ?: pool_copy(codec->pool, &target, 1, sizeof target);
}

static void code_reading(struct codec *codec, struct reading *reading)
{
	CODE(codec, reading->value, UINT64_MAX);
	CODE(codec, reading->enabled_ns, UINT64_MAX);
	CODE(codec, reading->running_ns, UINT64_MAX);
}

/* `targets` gives their positions, for writing. */
static void code_counter(struct codec *codec, const struct recorded_run *run, const struct recorded_layout *layout,
			 const struct map *targets, struct counter *counter, struct counter_state *start)
{
	size_t target = counter->target ? map_find(targets, (void *)&counter->target, sizeof(void *)) + 1 : 0;
	CODE(codec, target, layout->set.targets.n);
	counter->target = target ? layout->set.targets.at[target - 1] : NULL;
	counter->cpu.number = code_int(codec, counter->cpu.number, -1, CPU_LIMIT - 1);
	CODE(codec, counter->event.pos, UINT32_MAX);
	CODE_FLAG(codec, counter->whole_family);
	CODE_FLAG(codec, start->unknown);
	code_reading(codec, &start->reading);
	start->status = COUNTER_OPEN;
	codec_demand(codec, counter->event.pos < run->events.events.n);
}

void code_layout(struct codec *codec, const struct recorded_run *run, struct recorded_layout *layout,
		 struct snapshot *start)
{
	struct event_log *logs = layout->set.logs;
	struct map targets = { .pool = codec->pool };
	codec_each (i, codec, run->events.events.n) {
		CODE_FLAG(codec, logs[i].unsupported);
		CODE_FLAG(codec, logs[i].group_broken);
	}
	layout->set.cpus = code_cpus(codec, layout->set.cpus);
	codec_each (i, codec, code_length(codec, layout->set.targets.n, RECORDED_COUNTER_LIMIT)) {
		struct target *target = code_target(codec, codec_item(codec, &layout->set.targets, i));
		map_intern(&targets, (void *)&target, sizeof(void *), i);
		codec_keep(codec, &layout->set.targets, target);
	}
	codec_each (i, codec, code_count(codec, layout->set.counters.n, RECORDED_COUNTER_LIMIT, "counters")) {
		struct counter counter = codec_item(codec, &layout->set.counters, i);
		struct cell_key cell = codec_item(codec, &layout->cells, i);
		struct counter_state state =
			*span_start((struct snapshot_span){ start }, (struct counter_pos){ (uint32_t)i });
		code_counter(codec, run, layout, &targets, &counter, &state);
		CODE(codec, cell.id, UINT64_MAX);
		cell.cpu = code_id(codec, cell.cpu);
		CODE(codec, cell.thread, UINT32_MAX);
		codec_keep(codec, &layout->set.counters, counter);
		codec_keep(codec, &layout->cells, cell);
		codec_keep(codec, &start->states, state);
	}
}

void code_round(struct codec *codec, struct recorded_round *round, size_t n_events, bool *out_of_step)
{
	bool any_out_of_step = false;
	CODE_CHOICE(codec, round->kind, report_kinds);
	CODE(codec, round->stamp_ns, UINT64_MAX);
	CODE(codec, round->span_ns, UINT64_MAX);
	CODE_FLAG(codec, round->has_workload_times);
	CODE(codec, round->user_ns, UINT64_MAX);
	CODE(codec, round->system_ns, UINT64_MAX);
	for (size_t i = 0; i < n_events; i++)
		any_out_of_step |= out_of_step[i];
	CODE_FLAG(codec, any_out_of_step);
	for (size_t i = 0; i < n_events; i++)
		out_of_step[i] = any_out_of_step && code_number(codec, out_of_step[i], 1);
}

void code_notes(struct codec *codec, string_vec *notes)
{
	codec_each (i, codec, code_length(codec, notes->n, SIZE_MAX)) {
		const char *note = code_text(codec, codec_item(codec, notes, i));
		codec_keep(codec, notes, note);
	}
}

enum {
	STATUS_BITS = 7,
	UNKNOWN = 8,
	LOST_IN_RUN = 16,
	GONE = 32,
	VANISHED = 64,
	REOPENED = 128,
	/* These two apply to one round only. */
	START_UNKNOWN = 256,
	LOST_IN_ROUND = 512,
};

static uint64_t flags_of_status(enum counter_status status)
{
	uint64_t pos = 0;
	while (statuses[pos] != status)
		pos++;
	return pos;
}

struct stored_state stored_state_at_start(struct reading reading)
{
	return (struct stored_state){ reading, flags_of_status(COUNTER_OPEN) };
}

void put_correction(struct codec *codec, const struct report_source *source, struct counter_pos pos,
		    struct stored_state *known)
{
	const struct target *target = source->set->counters.at[pos.pos].target;
	const struct counter_state *end = span_end(source->span, pos);
	int flags = end->unknown * UNKNOWN | (end->losses ? LOST_IN_RUN : 0) | end->reopened * REOPENED |
		    (target ? target->gone * GONE | target->vanished * VANISHED : 0) |
		    span_start_is_unknown(source->span, pos) * START_UNKNOWN |
		    (span_start(source->span, pos)->losses != end->losses) * LOST_IN_ROUND;
	struct stored_state state = { end->reading, flags_of_status(end->status) | (uint64_t)flags };
	if (!memcmp(known, &state, sizeof state) && !(flags & (START_UNKNOWN | LOST_IN_ROUND)))
		return;
	*known = state;
	code_number(codec, pos.pos + 1, UINT64_MAX);
	code_number(codec, state.flags, UINT64_MAX);
	code_reading(codec, &state.reading);
}

void end_corrections(struct codec *codec)
{
	code_number(codec, 0, 0);
}

void take_corrections(struct codec *codec, const counter_list *counters, struct snapshot *before, struct snapshot *now)
{
	for (size_t number; (number = code_number(codec, 0, counters->n));) {
		const struct counter *counter = &counters->at[number - 1];
		struct counter_state *start = &before->states.at[number - 1], *end = &now->states.at[number - 1];
		uint64_t flags = code_number(codec, 0, UINT64_MAX), status = flags & STATUS_BITS;
		code_reading(codec, &end->reading);
		codec_demand(codec, status < ARRAY_LENGTH(statuses));
		end->status = (enum counter_status)statuses[status % ARRAY_LENGTH(statuses)];
		end->unknown = flags & UNKNOWN;
		end->reopened = flags & REOPENED;
		end->losses = (flags & LOST_IN_RUN) != 0;
		start->losses = flags & LOST_IN_ROUND ? 0 : end->losses;
		start->unknown |= (flags & START_UNKNOWN) != 0;
		if (counter->target) {
			counter->target->gone = flags & GONE;
			counter->target->vanished = flags & VANISHED;
		}
	}
}

static void code_kind_time(struct codec *codec, struct kind_time *time)
{
	CODE(codec, time->on_kind_ns, UINT64_MAX);
	CODE(codec, time->enabled_ns, UINT64_MAX);
}

void put_kind_times(struct codec *codec, const struct report_source *source)
{
	for (struct counter_pos pos = { 0 }; pos.pos < source->set->counters.n; pos.pos++) {
		struct kind_time start = span_start(source->span, pos)->kind_time,
				 end = span_end(source->span, pos)->kind_time;
		if (!end.enabled_ns)
			continue;
		code_number(codec, pos.pos + 1, UINT64_MAX);
		code_kind_time(codec, &start);
		code_kind_time(codec, &end);
	}
	code_number(codec, 0, 0);
}

void take_kind_times(struct codec *codec, struct snapshot *before, struct snapshot *now)
{
	vec_each (state, &now->states)
		state->kind_time = (struct kind_time){ 0 };
	for (size_t number; codec->in.left && (number = code_number(codec, 0, now->states.n));) {
		code_kind_time(codec, &before->states.at[number - 1].kind_time);
		code_kind_time(codec, &now->states.at[number - 1].kind_time);
	}
}
