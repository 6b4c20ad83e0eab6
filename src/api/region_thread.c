#include "api/regions.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool refuse_full(struct error *err)
{
	return error_set(err, ENOSPC, "there is no room for more regions");
}

void region_thread_update(struct region_thread *thread)
{
	uint64_t name[ARRAY_LENGTH(thread->record->name)] = { 0 };
	prctl(PR_GET_NAME, name);
	for (size_t i = 0; i < ARRAY_LENGTH(name); i++)
		thread->record->name[i] = name[i];
	for (uint32_t i = 0; thread->reader && i < region_process.ledger->n_events; i++)
		thread->record->counters[i].read_errno =
			session_set(thread->session)->logs[i].read_errno ?: thread->record->counters[i].read_errno;
}

static bool open_counters(struct region_thread *thread, struct notes *notes, struct error *err)
{
	struct pool *pool = thread->counter_pool;
	thread->backend = host_backend(pool, &region_process.host);
	struct machine *machine = machine_new(pool, thread->backend, notes);
	struct event_list *events = pool_copy(pool, &(struct event_list){ pool }, 1, sizeof *events);
	if (!ledger_events(region_process.ledger, machine, events, err))
		return false;
	struct session_config config = { { TARGET_SELF, .no_inherit = true },
					 .reads_in_user_space = true,
					 .has_no_options = true };
	thread->session = session_new(pool, machine, events, &config);
	uint64_t now_ns;
	if (!session_open(thread->session, OWN_TASK, err) ||
	    !session_enable(thread->session, NULL, true, &now_ns, err)) {
		session_close(thread->session);
		return false;
	}
	thread->reader = self_reader_new(thread->session);
	return true;
}

static struct frame_place place_of(const struct region_thread *thread, struct event_pos pos)
{
	return thread->reader ? self_reader_place(thread->reader, pos) : (struct frame_place){ PLACE_FAILED };
}

static bool fits_record(const struct region_thread *thread, size_t n_words)
{
	if (!thread->record || region_process.ledger->per_thread || thread->is_exhausted || thread->n_words != n_words)
		return false;
	for (struct event_pos pos = { 0 }; pos.pos < region_process.ledger->n_events; pos.pos++) {
		struct frame_place place = place_of(thread, pos);
		if (memcmp(&place, &thread->record->counters[pos.pos].place, sizeof place) != 0)
			return false;
	}
	return true;
}

/* The least that an empty region counts in a few tries. On a fixture no time passes, and a read may be made to fail. */
static void measure_overhead(struct region_thread *thread, uint64_t *least)
{
	enum { TRIES = 8 };
	uint64_t *start = pool_array(thread->counter_pool, thread->n_words, uint64_t);
	for (int n = 0; thread->reader && !region_process.host.fixture && n < TRIES; n++) {
		if (!self_read(thread->reader, start) || !self_read(thread->reader, thread->end))
			return;
		for (size_t i = 0; i < thread->n_words; i++)
			least[i] = n ? MIN(least[i], thread->end[i] - start[i]) : thread->end[i] - start[i];
	}
}

static bool start_record(struct region_thread *thread, size_t n_words, struct error *err)
{
	struct ledger *ledger = region_process.ledger;
	pool_free(thread->pool);
	*thread = (struct region_thread){ thread->reader,
					  thread->open_error,
					  n_words,
					  .counter_pool = thread->counter_pool,
					  .backend = thread->backend,
					  .session = thread->session,
					  .next = thread->next };
	thread->nodes_by_key.pool = thread->pool = guard_pool(&region_process.guard);
	thread->end = pool_array(thread->pool, n_words, uint64_t);
	struct ledger_thread *record =
		ledger_alloc(ledger, sizeof *record + ledger->n_events * sizeof *record->counters);
	uint64_t *overhead = ledger_alloc(ledger, n_words * sizeof *overhead);
	if (!record || !overhead)
		return refuse_full(err);
	*record = (struct ledger_thread){ getpid(), gettid(), .n_words = (uint32_t)n_words,
					  .overhead = ledger_offset_of(ledger, overhead) };
	for (struct event_pos pos = { 0 }; pos.pos < ledger->n_events; pos.pos++) {
		struct ledger_counter *counter = &record->counters[pos.pos];
		counter->place = place_of(thread, pos);
		if (!thread->reader)
			continue;
		const struct counter_set *set = session_set(thread->session);
		counter->group = set->events->events.at[pos.pos].group.id;
		counter->user_only = set->events->events.at[pos.pos].attr.base.exclude_kernel;
		counter->open_errno = set->logs[pos.pos].open_errno;
	}
	measure_overhead(thread, overhead);
	thread->record = record;
	return true;
}

/* If the counters cannot be opened, the calls are still followed, so that the report shows which counts are missing. */
bool region_thread_open(struct region_thread *thread, struct error *err)
{
	struct pool *pool = thread->counter_pool = guard_pool(&region_process.guard);
	struct notes *notes = pool_copy(pool, &(struct notes){ pool }, 1, sizeof *notes);
	thread->open_error = open_counters(thread, notes, err) ? 0 : -(err->cause ?: EINVAL);
	size_t n_words = thread->reader ? self_reader_frame_words(thread->reader) : FRAME_TIME + 1;
	if (!fits_record(thread, n_words)) {
		vec_each (note, &notes->lines)
			ledger_note(region_process.ledger, false, *note);
		if (thread->open_error) {
			struct buffer text = { .pool = pool };
			buffer_put(&text, "the regions of a thread are not counted: ");
			error_describe_briefly(err, &text);
			ledger_note(region_process.ledger, true, buffer_text(&text));
		}
		if (!start_record(thread, n_words, err))
			return false;
	}
	thread->open = &thread->root;
	thread->depth = thread->n_too_deep = 0;
	region_thread_update(thread);
	return true;
}

void region_thread_close(struct region_thread *thread)
{
	pool_free(thread->counter_pool);
	thread->counter_pool = NULL;
	thread->reader = NULL;
}

static bool add_node(struct region_thread *thread, const char *name, struct error *err)
{
	struct ledger *ledger = region_process.ledger;
	struct region_node *node = pool_one(thread->pool, struct region_node);
	/* Its pages are touched now, so that they do not fault within the region. */
	uint64_t *start = pool_copy(thread->pool, thread->end, thread->n_words, sizeof *start);
	struct ledger_region *record =
		ledger_alloc(ledger, sizeof *record + 2 * thread->n_words * sizeof *record->sums);
	ledger_offset stored_name = ledger_put_text(ledger, name);
	if (!record || !stored_name)
		return refuse_full(err);
	*node = (struct region_node){ ledger_text(ledger, stored_name), thread->open, NULL, record, start };
	vec_add(thread->pool, &thread->nodes, node);
	record->thread = ledger_offset_of(ledger, thread->record);
	record->parent = ledger_offset_of(ledger, thread->open->record);
	record->name = stored_name;
	ledger_publish(ledger, &ledger->regions, &record->next);
	region_thread_update(thread);
	return true;
}

struct node_key {
	const struct region_node *parent;
	char name[REGION_NAME_LIMIT];
};

static size_t make_key(const struct region_thread *thread, const char *name, size_t length, struct node_key *key)
{
	key->parent = thread->open;
	memcpy(key->name, name, length);
	return offsetof(struct node_key, name) + length;
}

struct region_node *region_thread_find(const struct region_thread *thread, const char *name, size_t length)
{
	struct node_key key;
	size_t pos = thread->is_exhausted ? MAP_ABSENT
					  : map_find(&thread->nodes_by_key, &key, make_key(thread, name, length, &key));
	return pos == MAP_ABSENT ? NULL : thread->nodes.at[pos];
}

bool region_thread_add(struct region_thread *thread, const char *name, struct error *err)
{
	struct node_key key;
	if (thread->is_exhausted)
		return error_set(err, ENOMEM, "out of memory");
	if (thread->nodes.n == REGION_PATH_LIMIT || region_process.ledger->is_full)
		return refuse_full(err);
	thread->is_exhausted = true; /* it stays so if an allocation fails, since the map may then be half changed */
	bool ok = add_node(thread, name, err);
	if (ok)
		map_intern(&thread->nodes_by_key, &key, make_key(thread, name, strlen(name), &key),
			   thread->nodes.n - 1);
	thread->is_exhausted = false;
	return ok;
}
