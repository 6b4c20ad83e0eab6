#include "lab/import/perfdata.h"

#include "lab/import/import.h"
#include "tool/record/playback.h"

enum { MOST_INTERVALS = 100, ENOUGH_READINGS = 20000, MOST_READINGS = 300000 };

struct collector {
	struct report_sink sink;
	struct pool *pool;
	struct excerpt *excerpt;
	struct map counters, threads, cgroups;
	size_t n_readings;
	const struct event *timed; /* see kind_time_event() */
};

static size_t cgroup_of(struct collector *collector, const struct report_source *source, const struct counter *counter)
{
	struct excerpt *excerpt = collector->excerpt;
	bool is_own = counter->target && counter->target->kind == CGROUP_TARGET;
	const char *name = counter_cgroup(source->set, counter);
	if (!name)
		return MAP_ABSENT;
	excerpt->each_cgroup |= is_own;
	return map_index_text(&collector->cgroups, name, collector->pool, &excerpt->cgroups,
			      pool_strdup(collector->pool, name));
}

/* A single task that gets no row of its own is replayed as the command. */
static pid_t thread_of(struct collector *collector, const struct report_source *source, const struct counter *counter)
{
	const struct target *thread = counter->target;
	if (!thread || thread->kind != THREAD_TARGET ||
	    (source->set->targets.n == 1 && source->aggregation->kind != AGGR_THREAD && !collector->threads.n))
		return 0;
	if (map_add(&collector->threads, &thread->tid, sizeof thread->tid))
		vec_add(collector->pool, &collector->excerpt->threads,
			(struct excerpt_thread){ thread->tid, pool_strdup(collector->pool, thread->name) });
	return thread->tid;
}

static void add_reading(struct collector *collector, const struct report_source *source, const struct counter *counter,
			uint64_t stamp_ns)
{
	struct excerpt *excerpt = collector->excerpt;
	const struct counter_state *state = span_end(source->span, counter_pos_of(source->set, counter));
	struct {
		size_t cgroup, event;
		struct cpu cpu;
		pid_t tid;
	} key = { cgroup_of(collector, source, counter), counter->event.pos, counter->cpu,
		  thread_of(collector, source, counter) };
	size_t pos =
		map_index(&collector->counters, &key, sizeof key, collector->pool, &excerpt->counters,
			  (struct excerpt_counter){ counter->event, counter->cpu, key.tid,
						    key.cgroup == MAP_ABSENT ? NULL : excerpt->cgroups.at[key.cgroup],
						    state->status == COUNTER_UNSUPPORTED });
	struct excerpt_counter *kept = &excerpt->counters.at[pos];
	if (state->unknown || (kept->readings.n && vec_last(&kept->readings)->stamp_ns >= stamp_ns))
		return;
	vec_add(collector->pool, &kept->readings, (struct timed_reading){ stamp_ns, state->reading });
	if (counter_event(source->set, counter) == collector->timed && state->kind_time.enabled_ns)
		vec_add(collector->pool, &kept->dummy_readings,
			(struct timed_reading){ stamp_ns, kind_time_reading(collector->timed, state) });
}

static bool collect(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct collector *collector = CONTAINER_OF(sink, struct collector, sink);
	struct excerpt *excerpt = collector->excerpt;
	const struct counter_set *set = report->source->set;
	uint64_t stamp_ns = report->kind == REPORT_TOTAL ? report->span_ns : report->stamp_ns;
	if (report->kind == REPORT_SUMMARY || excerpt->stamps_ns.n >= MOST_INTERVALS ||
	    collector->n_readings >= ENOUGH_READINGS)
		return true;
	collector->n_readings += set->counters.n;
	if (collector->n_readings > MOST_READINGS)
		return recording_refuse_import(excerpt->recording, err);
	collector->timed = kind_time_event(set);
	vec_each (counter, &set->counters)
		if (counter_has_row(counter) && !counter->whole_family)
			add_reading(collector, report->source, counter, stamp_ns);
	vec_each (cpu, &set->cpus)
		cpuset_add(collector->pool, &excerpt->cpus, *cpu);
	vec_add(collector->pool, &excerpt->stamps_ns, stamp_ns);
	excerpt->aggregation = *report->source->aggregation;
	excerpt->last = excerpt->recording->round;
	result_add_report(collector->pool, &excerpt->rows, report, false);
	return true;
}

bool excerpt_read(struct pool *pool, struct perfdata_input *input, struct notes *notes, struct excerpt *excerpt,
		  struct error *err)
{
	*excerpt = (struct excerpt){ recording_new(pool, input) };
	excerpt->recording->import_limit = MOST_READINGS;
	struct collector collector = { { collect }, pool, excerpt, { pool }, { pool }, { pool } };
	struct notes of_the_run = { .pool = pool };
	struct playback_request request = { pool_one(pool, struct stat_settings), NULL, &of_the_run, &collector.sink };
	if (!playback_run(excerpt->recording, &request, err))
		return false;
	const struct recording *recording = excerpt->recording;
	if (recording->is_cut_short)
		notes_add(notes, "%s", recording_warning(recording));
	if (recording->n_rounds > excerpt->stamps_ns.n)
		notes_add(notes, "to stay short, the fixture has only the first %zu of %llu intervals",
			  excerpt->stamps_ns.n, (unsigned long long)recording->n_rounds);
	if (recording->run.counts_cpus && recording->unknown_aggrs & 1U << AGGR_CORE)
		notes_add(notes, "%s does not say where its CPUs are, so each is taken for a core of one socket",
			  input->name);
	if (recording->run.events.metrics.n)
		notes_add(notes, "the fixture has the events of the recording's metrics, but not their formulas");
	return true;
}
