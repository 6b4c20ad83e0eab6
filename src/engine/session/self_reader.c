#include "engine/session/self_reader.h"

#include "engine/session/internal.h"
#include "engine/session/user_page.h"

#include <errno.h>

/* The words of a source. From SINGLE_VALUE on, they are what read(2) gives for one counter or for a group. */
enum { FAILED, SINGLE_VALUE, ENABLED, RUNNING, GROUP_VALUES };

/* Counters are read one after another, so their times can differ by about this much with no multiplexing. */
#define READ_SKEW_NS (20 * NS_PER_US)

typedef const volatile struct perf_event_mmap_page *user_page;

struct source {
	enum { BY_READ, BY_USER_PAGES, ON_SOME_CPUS, THREAD_TIME, KIND_TIMER } kind;
	uint32_t at, n_words;
	uint32_t first_value, n_values;        /* from `at` */
	struct counter *counter;               /* the leader, if it is a group */
	const struct group_instance *instance; /* for ON_SOME_CPUS */
	user_page *pages;                      /* one for each value */
};

struct self_reader {
	struct session *session;
	struct backend *backend;
	VEC(struct source) sources;
	uint32_t n_words;
	struct frame_place *places; /* for each event */
	bool needs_clock;           /* which costs as much as reading a counter in user space */

	/* For a hybrid. */
	struct kind_timer *timer;
	uint32_t *witnesses; /* for each kind of core, the source of a counter on it; NULL unless all kinds have one */
	uint64_t *last_frame;
	bool has_last_frame;
	uint64_t uncovered_ns; /* since the timer was last read: the enabled time in which no witness was running */
};

static struct source *add_source(struct self_reader *reader, struct source source)
{
	source.at = reader->n_words;
	source.n_words = MAX(source.first_value + source.n_values, (uint32_t)GROUP_VALUES);
	reader->n_words += source.n_words;
	return vec_add(reader->session->pool, &reader->sources, source);
}

/* Top-down events are worked out by the kernel, and only a read tells that a pinned event has lost its counter. */
static user_page map_page(struct session *session, const struct counter *counter)
{
	const struct event *event = event_of(session, counter);
	user_page page = NULL;
	if (event_is_core(event) && !event_is_topdown(event) && !event->attr.base.pinned)
		counters_call(session->backend, map_counter, counter->handle, &page);
	return page && user_page_is_usable(page) ? page : NULL;
}

static void add_counters(struct self_reader *reader, const struct group_instance *instance)
{
	struct session *session = reader->session;
	size_t group = 0, n_members = 0;
	instance_each (counter, session, instance) {
		if (!handle_is_open(counter->handle))
			continue;
		size_t pos = counter->in_group && n_members ? group : reader->sources.n;
		if (pos == reader->sources.n) {
			uint32_t n_values = counter->in_group ? instance->n_grouped : 1;
			add_source(reader,
				   (struct source){ BY_USER_PAGES,
						    .first_value = counter->in_group ? GROUP_VALUES : SINGLE_VALUE,
						    .n_values = n_values, .counter = counter,
						    .pages = pool_array(session->pool, n_values, user_page) });
		}
		struct source *source = &reader->sources.at[pos];
		uint32_t nth = counter->in_group ? (uint32_t)n_members++ : 0;
		group = counter->in_group ? pos : group;
		if (source->kind == BY_USER_PAGES && !(source->pages[nth] = map_page(session, counter)))
			source->kind = BY_READ;
		reader->places[counter->event.pos] =
			(struct frame_place){ 0, source->at, source->at + source->first_value + nth };
	}
	reader->timer = reader->timer ?: instance->timer;
}

static void add_time(struct self_reader *reader, struct counter *counter)
{
	uint32_t at = FRAME_TIME;
	if (event_of(reader->session, counter)->source != SOURCE_DURATION_TIME)
		at = add_source(reader, (struct source){ THREAD_TIME, .first_value = SINGLE_VALUE, .n_values = 1,
							 .counter = counter })
			     ->at;
	reader->places[counter->event.pos] = (struct frame_place){ 0, at, at ? at + SINGLE_VALUE : FRAME_TIME };
}

static void add_bound(struct self_reader *reader, const struct group_instance *instance)
{
	struct counter *counter = instance_counters(reader->session, instance);
	uint32_t at = add_source(reader, (struct source){ ON_SOME_CPUS, .first_value = SINGLE_VALUE, .n_values = 1,
							  .instance = instance })
			      ->at;
	reader->places[counter->event.pos] = (struct frame_place){ 0, at, at + SINGLE_VALUE };
}

static void add_timer(struct self_reader *reader)
{
	struct session *session = reader->session;
	uint32_t n_kinds = (uint32_t)session->kinds->n, n_witnesses = 0;
	uint32_t at =
		add_source(reader, (struct source){ KIND_TIMER, .first_value = GROUP_VALUES, .n_values = n_kinds })->at;
	uint32_t *witnesses = pool_array(session->pool, n_kinds, uint32_t);
	vec_each (counter, &session->set.counters) {
		struct frame_place *place = &reader->places[counter->event.pos];
		for (uint32_t kind = 0; !place->status && kind < n_kinds; kind++) {
			if (session->kinds->at[kind] != event_of(session, counter)->pmu)
				continue;
			place->timer = at;
			place->kind_time = at + GROUP_VALUES + kind;
			n_witnesses += !witnesses[kind];
			witnesses[kind] = witnesses[kind] ?: place->source;
		}
	}
	reader->witnesses = n_witnesses == n_kinds ? witnesses : NULL;
	reader->last_frame = pool_array(session->pool, reader->n_words, uint64_t);
}

struct self_reader *self_reader_new(struct session *session)
{
	struct self_reader *reader = pool_one(session->pool, struct self_reader);
	*reader = (struct self_reader){ session, session->backend, .n_words = FRAME_TIME + 1,
					.places = pool_array(session->pool, session->set.events->events.n,
							     struct frame_place) };
	vec_each (counter, &session->set.counters) {
		const struct event *event = event_of(session, counter);
		reader->needs_clock |= !event_is_core(event);
		enum counter_status status = state_of(session, counter)->status;
		reader->places[counter->event.pos].status = status == COUNTER_UNSUPPORTED    ? PLACE_UNSUPPORTED
							    : status == COUNTER_GROUP_BROKEN ? PLACE_GROUP_BROKEN
											     : PLACE_FAILED;
	}
	vec_each (instance, &session->instances) {
		struct counter *first = instance_counters(session, instance);
		if (instance_is_time(instance))
			add_time(reader, first);
		else if (counter_is_bound(session, first) && handle_is_open(first->handle))
			add_bound(reader, instance);
		else
			add_counters(reader, instance);
	}
	if (reader->timer)
		add_timer(reader);
	return reader;
}

size_t self_reader_frame_words(const struct self_reader *reader)
{
	return reader->n_words;
}

struct frame_place self_reader_place(const struct self_reader *reader, struct event_pos event)
{
	return reader->places[event.pos];
}

__attribute__((cold)) static bool log_failure(struct self_reader *reader, const struct source *source, ssize_t got)
{
	vec_each (counter, &reader->session->set.counters)
		if (reader->places[counter->event.pos].source == source->at)
			log_of(reader->session, counter)->read_errno = read_failure_cause(got);
	return false;
}

static inline bool read_by_call(struct self_reader *reader, const struct source *source, uint64_t *words)
{
	size_t size = (source->n_words - SINGLE_VALUE) * sizeof *words;
	ssize_t got = counters_call(reader->backend, read_counter, source->counter->handle, words + SINGLE_VALUE, size);
	return got == (ssize_t)size || log_failure(reader, source, got);
}

/* The members of a group have the same times. */
static inline bool read_user_pages(struct self_reader *reader, const struct source *source, uint64_t *words)
{
	struct reading reading;
	if (!user_page_read(reader->backend, source->pages[0], true, &reading))
		return false;
	words[SINGLE_VALUE] = source->n_values;
	words[ENABLED] = reading.enabled_ns;
	words[RUNNING] = reading.running_ns;
	words[source->first_value] = reading.value;
	for (uint32_t i = 1; i < source->n_values; i++) {
		if (!user_page_read(reader->backend, source->pages[i], false, &reading))
			return false;
		words[source->first_value + i] = reading.value;
	}
	return true;
}

static bool read_bound(struct self_reader *reader, const struct source *source, uint64_t *words)
{
	struct reading reading;
	int rc = bound_read(reader->session, source->instance, &reading);
	words[SINGLE_VALUE] = reading.value;
	words[ENABLED] = reading.enabled_ns;
	words[RUNNING] = reading.running_ns;
	return rc == 0 || log_failure(reader, source, rc);
}

static bool read_thread_time(struct self_reader *reader, const struct source *source, uint64_t *words)
{
	struct cpu_times times;
	int rc = counters_call(reader->backend, read_times, (struct time_owner){ TIMES_OF_THREAD, OWN_TASK, ANY_CPU },
			       &times);
	if (rc < 0)
		return log_failure(reader, source, rc);
	words[SINGLE_VALUE] = words[ENABLED] = words[RUNNING] =
		event_of(reader->session, source->counter)->source == SOURCE_USER_TIME ? times.user_ns
										       : times.system_ns;
	return true;
}

/* Reading the timer takes a system call for each of its CPUs. But while one counter of each kind of core is not
 * multiplexed, their running times say the same. */
static bool follow_witnesses(struct self_reader *reader, const struct source *source, uint64_t *frame)
{
	const uint64_t *last = reader->last_frame;
	uint64_t enabled_ns = UINT64_MAX, running_ns = 0;
	if (!reader->witnesses || !reader->has_last_frame)
		return false;
	for (uint32_t kind = 0; kind < source->n_values; kind++) {
		uint32_t witness = reader->witnesses[kind], word = source->at + GROUP_VALUES + kind;
		if (frame[witness + FAILED] || last[witness + FAILED])
			return false;
		uint64_t on_kind_ns = frame[witness + RUNNING] - last[witness + RUNNING];
		frame[word] = last[word] + on_kind_ns;
		running_ns += on_kind_ns;
		enabled_ns = MIN(enabled_ns, frame[witness + ENABLED] - last[witness + ENABLED]);
	}
	frame[source->at + ENABLED] = last[source->at + ENABLED] + enabled_ns;
	reader->uncovered_ns += enabled_ns - MIN(enabled_ns, running_ns);
	return reader->uncovered_ns < READ_SKEW_NS;
}

static bool read_kind_times(struct self_reader *reader, const struct source *source, uint64_t *frame)
{
	uint64_t *words = frame + source->at;
	words[SINGLE_VALUE] = words[RUNNING] = 0;
	if (!follow_witnesses(reader, source, frame)) {
		reader->uncovered_ns = 0;
		reader->has_last_frame =
			kind_timer_times(reader->session, reader->timer, &words[ENABLED], &words[GROUP_VALUES]);
		if (!reader->has_last_frame)
			return false;
		/* The two ways of measuring may differ by the skew, and no word may fall. */
		for (uint32_t i = ENABLED; i < source->n_words; i++)
			words[i] = MAX(words[i], reader->last_frame[source->at + i]);
	}
	memcpy(reader->last_frame, frame, reader->n_words * sizeof *frame);
	return true;
}

/* Apart from self_read(), so that the path with no system call need not save the registers of these. */
__attribute__((noinline)) static bool read_rarer_source(struct self_reader *reader, const struct source *source,
							uint64_t *frame)
{
	uint64_t *words = frame + source->at;
	return source->kind == ON_SOME_CPUS  ? read_bound(reader, source, words)
	       : source->kind == THREAD_TIME ? read_thread_time(reader, source, words)
	       : source->kind == KIND_TIMER  ? read_kind_times(reader, source, frame)
					     : read_by_call(reader, source, words);
}

bool self_read(struct self_reader *reader, uint64_t *frame)
{
	bool all_read = true;
	frame[FRAME_TIME] = reader->needs_clock ? counters_call(reader->backend, now_ns) : 0;
	const struct source *source = reader->sources.at;
	for (size_t left = reader->sources.n; left; left--, source++) {
		uint64_t *words = frame + source->at;
		bool ok = source->kind == BY_READ
				  ? read_by_call(reader, source, words)
				  : (source->kind == BY_USER_PAGES && read_user_pages(reader, source, words)) ||
					    read_rarer_source(reader, source, frame);
		words[FAILED] = !ok;
		all_read &= ok;
	}
	return all_read;
}

void self_reader_mend(const struct self_reader *reader, uint64_t *start, uint64_t *end)
{
	vec_each (source, &reader->sources) {
		uint64_t *from = start + source->at, *to = end + source->at;
		bool is_sound = !from[FAILED] && !to[FAILED];
		for (uint32_t i = 0; i < source->n_words; i++)
			is_sound &= to[i] >= from[i];
		if (is_sound)
			continue;
		memcpy(to, from, source->n_words * sizeof *to);
		to[FAILED]++;
	}
}

bool frame_place_fits(struct frame_place place, size_t n_words)
{
	return place.value < n_words && place.kind_time < n_words &&
	       (!place.source || (size_t)place.source + RUNNING < n_words) &&
	       (!place.timer || (size_t)place.timer + RUNNING < n_words);
}

struct counter_state frame_state(struct frame_place place, const uint64_t *sum)
{
	if (place.status)
		return (struct counter_state){ .status = place.status == PLACE_UNSUPPORTED    ? COUNTER_UNSUPPORTED
							 : place.status == PLACE_GROUP_BROKEN ? COUNTER_GROUP_BROKEN
											      : COUNTER_FAILED };
	if (place.source == FRAME_TIME)
		return (struct counter_state){ { sum[FRAME_TIME], sum[FRAME_TIME], sum[FRAME_TIME] },
					       .status = COUNTER_OPEN };
	const uint64_t *words = sum + place.source;
	struct counter_state state = { { sum[place.value], words[ENABLED], words[RUNNING] },
				       .losses = words[FAILED] > 0,
				       .status = COUNTER_OPEN,
				       .unknown = words[FAILED] && !words[ENABLED] };
	if (place.timer && !sum[place.timer + FAILED])
		state.kind_time = (struct kind_time){ sum[place.kind_time], sum[place.timer + ENABLED] };
	return state;
}
