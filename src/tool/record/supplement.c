#include "tool/record/supplement.h"

#include <limits.h>
#include <math.h>

_Static_assert(SOURCE_SYSTEM_TIME == 3 && PMU_OTHER == 2 && SLOT_FAILED == 4 && SUBJECT_CGROUP == 1 &&
		       REPORT_TOTAL == 2,
	       "recordings hold these numbers");

void supplement_put(struct buffer *out, enum supplement_kind kind, const struct buffer *bytes)
{
	enum { LARGEST_PIECE = LARGEST_RECORD - sizeof(struct perf_event_header) - sizeof(struct supplement_head) };
	for (size_t done = 0; done < bytes->length; done += LARGEST_PIECE) {
		bool continues = bytes->length - done > LARGEST_PIECE;
		size_t start = record_begin(out, RECORD_SUPPLEMENT);
		struct supplement_head head = { SUPPLEMENT_MARK, SUPPLEMENT_VERSION, (uint8_t)kind, continues,
						continues ? LARGEST_PIECE : (uint16_t)(bytes->length - done) };
		buffer_add(out, &head, sizeof head);
		buffer_add(out, bytes->data + done, head.length);
		record_end(out, start);
	}
}

static const struct pmu *code_pmu(struct codec *codec, const struct pmu *given)
{
	struct pmu pmu = given ? *given : (struct pmu){ 0 };
	pmu.name = code_text(codec, pmu.name);
	CODE(codec, pmu.type, UINT32_MAX);
	CODE(codec, pmu.kind, PMU_OTHER);
	CODE_FLAG(codec, pmu.hybrid);
	CODE_FLAG(codec, pmu.has_cpus);
	pmu.cpus = code_cpus(codec, pmu.cpus);
	return given ?: pool_copy(codec->pool, &pmu, 1, sizeof pmu);
}

static void code_attr(struct codec *codec, union counter_attr *attr)
{
	uint64_t words[sizeof *attr / sizeof(uint64_t)];
	memcpy(words, attr, sizeof words);
	codec_each (i, codec, code_length(codec, ARRAY_LENGTH(words), ARRAY_LENGTH(words)))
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
	CODE(codec, event->source, SOURCE_SYSTEM_TIME);
	code_attr(codec, &event->attr);
	CODE_FLAG(codec, event->per_package);
	CODE_FLAG(codec, event->snapshot);
	CODE_FLAG(codec, event->percore);
	CODE_FLAG(codec, event->unlisted);
	CODE_FLAG(codec, event->is_generic_alias);
	CODE(codec, event->generic_config, UINT32_MAX);
	codec_demand(codec, event->origin.id < run->events.n_origins && isfinite(event->scale));
	event->percore &= event->source != SOURCE_DURATION_TIME;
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

void code_run(struct codec *codec, struct recorded_run *run)
{
	/* Names that came to nothing and groups that were split leave numbers unused. */
	enum { MOST_IDS = 16 * EVENT_LIMIT };
	struct event_list *events = &run->events;
	run->subject = code_text(codec, run->subject);
	run->aggregation.kind = code_aggr_mode(codec, run->aggregation.kind);
	run->aggregation.cache_level = code_int(codec, run->aggregation.cache_level, 0, RECORDED_CACHE_LEVELS);
	CODE_FLAG(codec, run->aggregation.hybrid_merge);
	CODE_FLAG(codec, run->aggregation.percore_show_thread);
	CODE(codec, run->interval_ms, INT_MAX);
	CODE_FLAG(codec, run->counts_cpus);
	CODE_FLAG(codec, run->hide_zeros);
	CODE_FLAG(codec, run->no_scale);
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

static struct subject *code_subject(struct codec *codec, struct subject *given)
{
	struct subject subject = given ? *given : (struct subject){ 0 };
	CODE(codec, subject.kind, SUBJECT_CGROUP);
	subject.name = code_text_or_null(codec, subject.name);
	subject.pid = code_id(codec, subject.pid);
	subject.tid = code_id(codec, subject.tid);
	CODE(codec, subject.arrival, UINT32_MAX);
	CODE_FLAG(codec, subject.left_out);
	return given ?: pool_copy(codec->pool, &subject, 1, sizeof subject);
}

static void code_reading(struct codec *codec, struct reading *reading)
{
	CODE(codec, reading->value, UINT64_MAX);
	CODE(codec, reading->enabled_ns, UINT64_MAX);
	CODE(codec, reading->running_ns, UINT64_MAX);
}

/* `subjects` gives their positions, for writing. */
static void code_slot(struct codec *codec, const struct recorded_run *run, const struct recorded_layout *layout,
		      const struct map *subjects, struct slot *slot)
{
	size_t subject = slot->subject ? map_find(subjects, (void *)&slot->subject, sizeof(void *)) + 1 : 0;
	CODE(codec, subject, layout->subjects.n);
	slot->subject = subject ? layout->subjects.at[subject - 1] : NULL;
	slot->cpu.number = code_int(codec, slot->cpu.number, -1, CPU_LIMIT - 1);
	CODE(codec, slot->event.pos, UINT32_MAX);
	CODE_FLAG(codec, slot->whole_family);
	CODE_FLAG(codec, slot->before_unknown);
	code_reading(codec, &slot->before);
	slot->after = slot->before;
	slot->status = SLOT_OPEN;
	codec_demand(codec, slot->event.pos < run->events.events.n);
}

void code_layout(struct codec *codec, const struct recorded_run *run, struct recorded_layout *layout,
		 struct event_log *logs)
{
	struct map subjects = { .pool = codec->pool };
	codec_each (i, codec, run->events.events.n) {
		CODE_FLAG(codec, logs[i].unsupported);
		CODE_FLAG(codec, logs[i].group_broken);
	}
	layout->cpus = code_cpus(codec, layout->cpus);
	codec_each (i, codec, code_length(codec, layout->subjects.n, RECORDED_SLOT_LIMIT)) {
		struct subject *subject = code_subject(codec, codec_item(codec, &layout->subjects, i));
		map_intern(&subjects, (void *)&subject, sizeof(void *), i);
		codec_keep(codec, &layout->subjects, subject);
	}
	codec_each (i, codec, code_count(codec, layout->slots.n, RECORDED_SLOT_LIMIT, "counters")) {
		struct slot slot = codec_item(codec, &layout->slots, i);
		struct cell_key cell = codec_item(codec, &layout->cells, i);
		code_slot(codec, run, layout, &subjects, &slot);
		CODE(codec, cell.id, UINT64_MAX);
		cell.cpu = code_id(codec, cell.cpu);
		CODE(codec, cell.thread, UINT32_MAX);
		codec_keep(codec, &layout->slots, slot);
		codec_keep(codec, &layout->cells, cell);
	}
}

void code_round(struct codec *codec, struct recorded_round *round, size_t n_events, struct event_log *logs)
{
	bool any_out_of_step = false;
	CODE(codec, round->kind, REPORT_TOTAL);
	CODE(codec, round->stamp_ns, UINT64_MAX);
	CODE(codec, round->span_ns, UINT64_MAX);
	CODE_FLAG(codec, round->has_workload_times);
	CODE(codec, round->user_ns, UINT64_MAX);
	CODE(codec, round->system_ns, UINT64_MAX);
	for (size_t i = 0; i < n_events; i++)
		any_out_of_step |= logs[i].out_of_step;
	CODE_FLAG(codec, any_out_of_step);
	for (size_t i = 0; i < n_events; i++)
		logs[i].out_of_step = any_out_of_step && code_number(codec, logs[i].out_of_step, 1);
}

void code_notes(struct codec *codec, string_vec *notes)
{
	codec_each (i, codec, code_length(codec, notes->n, SIZE_MAX)) {
		const char *note = code_text(codec, codec_item(codec, notes, i));
		codec_keep(codec, notes, note);
	}
}

enum { STATUS_BITS = 7, UNKNOWN = 8, LOST_COUNTS = 16, GONE = 32, VANISHED = 64, REOPENED = 128, START_UNKNOWN = 256 };

struct slot_state slot_state_of(const struct slot *slot)
{
	const struct subject *subject = slot->subject;
	return (struct slot_state){ slot->after,
				    (uint64_t)(slot->status | slot->after_unknown * UNKNOWN |
					       slot->before_unknown * START_UNKNOWN | slot->lost_counts * LOST_COUNTS |
					       (slot->carried.enabled_ns ? REOPENED : 0) |
					       (subject ? subject->gone * GONE | subject->vanished * VANISHED : 0)) };
}

void put_correction(struct codec *codec, struct slot_pos pos, struct slot_state state)
{
	code_number(codec, pos.pos + 1, UINT64_MAX);
	code_number(codec, state.flags, UINT64_MAX);
	code_reading(codec, &state.reading);
}

void end_corrections(struct codec *codec)
{
	code_number(codec, 0, 0);
}

void take_corrections(struct codec *codec, slot_list *slots)
{
	for (size_t number; (number = code_number(codec, 0, slots->n));) {
		struct slot *slot = &slots->at[number - 1];
		uint64_t flags = code_number(codec, 0, UINT64_MAX);
		code_reading(codec, &slot->after);
		codec_demand(codec, (flags & STATUS_BITS) <= SLOT_FAILED);
		slot->status = flags & STATUS_BITS;
		slot->after_unknown = flags & UNKNOWN;
		slot->before_unknown |= (flags & START_UNKNOWN) != 0;
		slot->lost_counts = flags & LOST_COUNTS;
		slot->carried.enabled_ns = flags & REOPENED; /* a plan asks only whether it is 0 */
		if (slot->subject) {
			slot->subject->gone = flags & GONE;
			slot->subject->vanished = flags & VANISHED;
		}
	}
}
