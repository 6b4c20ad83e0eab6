#include "tool/record/playback.h"

#include "base/text.h"
#include "tool/record/perf_header.h"

#include <inttypes.h>

static void put_threads(struct cursor *body, struct buffer *out)
{
	uint64_t n = TAKE(body, uint64_t);
	buffer_printf(out, "THREAD_MAP nr: %" PRIu64 " thread%s:", n, n == 1 ? "" : "s");
	for (uint64_t i = 0; i < n && !body->bad; i++)
		buffer_printf(out, "%s %d", i ? "," : "", (int)TAKE(body, struct thread_entry).tid);
	buffer_put_char(out, '\n');
}

static void put_cpus(struct cursor *body, struct buffer *out)
{
	cpuset cpus = { 0 };
	buffer_put(out, "CPU_MAP: ");
	if (take_cpu_map(out->pool, body, &cpus) && !cpus.n)
		buffer_put(out, "-1");
	cpuset_put(out, &cpus);
	buffer_put_char(out, '\n');
	pool_release(cpus.at);
}

static void put_config(struct cursor *body, struct buffer *out)
{
	struct recorded_config config = { 0 };
	take_config(body, &config);
	buffer_printf(out,
		      "STAT_CONFIG\n... aggr_mode %" PRIu64 "\n... scale     %" PRIu64 "\n... interval  %" PRIu64 "\n",
		      config.terms[CONFIG_MODE], config.terms[CONFIG_SCALE], config.terms[CONFIG_INTERVAL]);
}

static void put_stat(struct cursor *body, struct buffer *out)
{
	struct stat_body stat = TAKE(body, struct stat_body);
	buffer_printf(out,
		      "STAT\n... id %" PRIu64 ", cpu %d, thread %u\n... value %" PRIu64 ", enabled %" PRIu64
		      ", running %" PRIu64 "\n",
		      stat.key.id, stat.key.cpu, stat.key.thread, stat.value, stat.enabled_ns, stat.running_ns);
}

static void put_round(struct cursor *body, struct buffer *out)
{
	struct round_body round = TAKE(body, struct round_body);
	buffer_printf(out, "STAT_ROUND\n... time %" PRIu64 ", type %s\n", round.stamp_ns,
		      round.is_final ? "FINAL" : "INTERVAL");
}

void listing_put_record(struct record record, struct buffer *out)
{
	static void (*const putters[])(struct cursor * body, struct buffer * out) = {
		[RECORD_THREAD_MAP] = put_threads, [RECORD_CPU_MAP] = put_cpus, [RECORD_CONFIG] = put_config,
		[RECORD_STAT] = put_stat,          [RECORD_ROUND] = put_round,
	};
	if (record.type >= ARRAY_LENGTH(putters) || !putters[record.type])
		return;
	buffer_printf(out, "-1 -1 %#" PRIx64 " [%#zx]: PERF_RECORD_", record.offset,
		      record.body.left + sizeof(struct perf_event_header));
	putters[record.type](&record.body, out);
	buffer_put_char(out, '\n');
}

static uint32_t arrival_if(const struct counter *counter, unsigned kind)
{
	return counter->target && counter->target->kind == kind ? counter->target->arrival : 0;
}

static int by_event(const void *a, const void *b)
{
	const struct counter *x = *(const struct counter *const *)a, *y = *(const struct counter *const *)b;
	return COMPARE(arrival_if(x, CGROUP_TARGET), arrival_if(y, CGROUP_TARGET)) ?: COMPARE(x->event.pos, y->event.pos) ?:
		COMPARE(arrival_if(x, THREAD_TARGET), arrival_if(y, THREAD_TARGET)) ?: COMPARE(x, y);
}

static void sort_counters(struct reading_lister *lister, const struct report *report)
{
	lister->layout = report->layout;
	lister->order.n = 0;
	vec_each (counter, &report->source->set->counters)
		if (counter_has_row(counter))
			vec_add(lister->pool, &lister->order, counter);
	vec_sort(&lister->order, by_event);
}

static void put_reading(const struct report *report, const struct counter *counter, struct buffer *out)
{
	const struct target *target = counter->target;
	const struct counter_set *set = report->source->set;
	const struct count *count = &report->source->contributions[counter_pos_of(set, counter).pos].count;
	const cpuset *cpus = &set->cpus;
	const char *cgroup = counter_cgroup(set, counter);
	buffer_printf(out, "%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " ",
		      cpu_is_any(counter->cpu) && cpus->n ? cpus->at[0].number : counter->cpu.number,
		      target && target->kind == THREAD_TARGET ? target->tid : -1, count->value, count->enabled_ns,
		      count->running_ns, report->kind == REPORT_TOTAL ? report->span_ns : report->stamp_ns);
	text_put_printable(out, counter_event(set, counter)->unique_name);
	if (cgroup || counter->whole_family) {
		buffer_put_char(out, ' ');
		text_put_printable(out, cgroup ?: "(with its descendants)");
	}
	buffer_put_char(out, '\n');
}

void listing_put_readings(struct reading_lister *lister, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_SUMMARY)
		return;
	if (!lister->layout)
		buffer_put(out, "CPU   THREAD             VAL             ENA             RUN            TIME EVENT\n");
	if (lister->layout != report->layout)
		sort_counters(lister, report);
	vec_each (counter, &lister->order)
		put_reading(report, *counter, out);
}
