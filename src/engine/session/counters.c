/* Batches, bundles and slots: the bookkeeping. */
#include "engine/session/counters.h"

#include "base/map.h"

/* Well below the 1,022 that fit the kernel's limit on a read. */
enum { MOST_SHARING_A_READ = 512 };

static bool may_share_read(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && !event->group.id &&
	       !attr->pinned && !attr->exclusive;
}

/* The position of the latest batch of each group, and of each cgroup's software events. */
struct batch_index {
	struct map by_group, by_cgroup;
	VEC(size_t) latest;
};

/* Where to look for the event's batch and to note a new one; NULL if it stands alone. */
static size_t *latest_for(struct batch_index *index, const struct event *event, bool share_reads)
{
	size_t pos;
	if (event->source == SOURCE_COUNTER && event->group.id)
		pos = map_intern(&index->by_group, &event->group.id, sizeof event->group.id, index->latest.n);
	else if (share_reads && may_share_read(event))
		pos = map_intern(&index->by_cgroup, event->cgroup ?: "", event->cgroup ? strlen(event->cgroup) + 1 : 0,
				 index->latest.n);
	else
		return NULL;
	if (pos == index->latest.n)
		vec_add(index->by_group.pool, &index->latest, MAP_ABSENT);
	return &index->latest.at[pos];
}

static bool is_tied_to_cpus(const struct event *event)
{
	return event_is_uncore(event) || (event->pmu && event->pmu->has_cpus);
}

static void make_batches(struct counters *counters, bool share_reads)
{
	struct pool *scratch = pool_new(counters->pool);
	struct batch_index index = { .by_group.pool = scratch, .by_cgroup.pool = scratch };
	size_t largest = 0;
	for (struct event_pos pos = { 0 }; pos.pos < counters->events->events.n; pos.pos++) {
		const struct event *event = &counters->events->events.at[pos.pos];
		size_t *latest = latest_for(&index, event, share_reads);
		struct batch *batch = latest && *latest != MAP_ABSENT ? &counters->batches.at[*latest] : NULL;
		if (!batch || (batch->is_shared_read && batch->events.n == MOST_SHARING_A_READ)) {
			if (latest)
				*latest = counters->batches.n;
			batch = vec_add(counters->pool, &counters->batches,
					(struct batch){ .anchor = event, .is_shared_read = may_share_read(event) });
		}
		if (is_tied_to_cpus(event) && !is_tied_to_cpus(batch->anchor))
			batch->anchor = event;
		vec_add(counters->pool, &batch->events, pos);
		largest = batch->events.n > largest ? batch->events.n : largest;
	}
	pool_free(scratch);
	counters->words = pool_array(counters->pool, WORDS_BEFORE_VALUES + largest, uint64_t);
}

struct counters *counters_new(struct pool *pool, struct machine *machine, const struct run_request *request,
			      struct event_list *events, bool controlled)
{
	struct counters *counters = pool_one(pool, struct counters);
	*counters = (struct counters){
		.pool = pool,
		.machine = machine,
		.backend = machine->backend,
		.request = request,
		.events = events,
		.logs = pool_array(pool, events->events.n, struct event_log),
		.states = pool_array(pool, events->events.n, struct event_state),
		.need_plan = true,
		.cgroup.handle = NO_HANDLE,
	};
	make_batches(counters, !controlled);
	return counters;
}

static void invalidate(struct counters *counters)
{
	pool_release(counters->order);
	counters->order = NULL;
	counters->need_plan = true;
}

bool counters_have_room(const struct counters *counters, size_t n_more, struct error *err)
{
	size_t needed = counters->slots.n + n_more, most = counters->request->most_counters ?: SLOT_LIMIT;
	if (needed <= most)
		return true;
	error_limit(err, "the run needs at least %zu counters, past the limit of %zu", needed, most);
	return error_hint(err, "count fewer events, or on fewer CPUs, threads or cgroups");
}

bool counters_add(struct counters *counters, const struct batch *batch, struct subject *subject, struct cpu cpu,
		  bool whole_family, struct error *err)
{
	if (!counters_have_room(counters, batch->events.n, err))
		return false;
	struct bundle bundle = { .batch = batch, .first = { (uint32_t)counters->slots.n } };
	vec_each (event, &batch->events)
		vec_add(counters->pool, &counters->slots,
			(struct slot){ .subject = subject,
				       .cpu = cpu,
				       .event = *event,
				       .handle = NO_HANDLE,
				       .whole_family = whole_family });
	vec_add(counters->pool, &counters->bundles, bundle);
	invalidate(counters);
	return true;
}

static bool is_finished(const struct slot *slot)
{
	return slot->subject && slot->subject->gone && !slot->whole_family;
}

void counters_forget_gone(struct counters *counters)
{
	size_t n_bundles = 0, n_slots = 0, n_subjects = 0;
	vec_each (subject, &counters->subjects)
		(*subject)->has_slots = false;
	vec_each (bundle, &counters->bundles) {
		struct slot *slots = bundle_slots(counters, bundle);
		if (is_finished(slots))
			continue;
		if (slots->subject)
			slots->subject->has_slots = true;
		memmove(&counters->slots.at[n_slots], slots, bundle->batch->events.n * sizeof *slots);
		bundle->first.pos = (uint32_t)n_slots;
		n_slots += bundle->batch->events.n;
		counters->bundles.at[n_bundles++] = *bundle;
	}
	vec_each (subject, &counters->subjects) {
		if ((*subject)->has_slots || !(*subject)->gone) {
			counters->subjects.at[n_subjects++] = *subject;
		} else {
			pool_release((void *)(*subject)->name);
			pool_release(*subject);
		}
	}
	counters->bundles.n = n_bundles;
	counters->slots.n = n_slots;
	counters->subjects.n = n_subjects;
	counters->some_gone = false;
	invalidate(counters);
}

static int by_turn(const void *a, const void *b, void *context)
{
	const struct counters *counters = context;
	uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
	const struct slot *x = bundle_slots(counters, &counters->bundles.at[i]);
	const struct slot *y = bundle_slots(counters, &counters->bundles.at[j]);
	return COMPARE(x->whole_family + 0, y->whole_family + 0) ?: COMPARE(x->cpu.number, y->cpu.number) ?: COMPARE(i, j);
}

HOT const uint32_t *counters_order(struct counters *counters)
{
	if (counters->order)
		return counters->order;
	counters->order = pool_array(counters->pool, counters->bundles.n, uint32_t);
	for (uint32_t i = 0; i < counters->bundles.n; i++)
		counters->order[i] = i;
	qsort_r(counters->order, counters->bundles.n, sizeof *counters->order, by_turn, counters);
	return counters->order;
}

void counters_close_bundle(struct counters *counters, struct bundle *bundle)
{
	/* The leader goes last: without it the members would be left counting on their own. */
	for (size_t i = bundle->batch->events.n; i-- > 0;) {
		struct slot *slot = &bundle_slots(counters, bundle)[i];
		if (handle_is_open(slot->handle))
			counters_call(counters->backend, close, slot->handle);
		slot->handle = NO_HANDLE;
		slot->in_group = false;
		if (slot->status == SLOT_OPEN)
			slot->status = SLOT_CLOSED;
	}
	bundle->n_grouped = 0;
}

void counters_close(struct counters *counters)
{
	vec_each (bundle, &counters->bundles)
		counters_close_bundle(counters, bundle);
}
