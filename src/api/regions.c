#include "api/regions.h"

#include "base/text.h"
#include "pmulab.h"

#include <errno.h>

#define RELAXED memory_order_relaxed

struct fixture_read {
	struct region_thread *thread;
	uint64_t *frame;
};

/* The fake kernel allocates as its clock moves. */
static bool read_fixture(void *context, struct error *err)
{
	const struct fixture_read *read = context;
	host_catch_up(&region_process.host, read->thread->backend);
	return self_read(read->thread->reader, read->frame) || error_set(err, EIO, "a read failed");
}

static bool read_slowly(struct region_thread *thread, uint64_t *frame)
{
	if (!thread->reader || thread->is_exhausted)
		return false;
	int rc = regions_locked(read_fixture, &(struct fixture_read){ thread, frame });
	if (rc == -ENOMEM) {
		thread->is_exhausted = true;
		regions_note_misuse(NO_MEMORY, "");
	}
	return rc == 0;
}

static inline bool read_frame(struct region_thread *thread, uint64_t *frame)
{
	return thread->reader && !region_process.host.fixture ? self_read(thread->reader, frame)
							      : read_slowly(thread, frame);
}

static bool add_to_open_region(void *name, struct error *err)
{
	return region_thread_add(region_self, name, err);
}

static int refuse(enum misuse misuse, int cause, const char *name)
{
	regions_note_misuse(misuse, name);
	return -cause;
}

/* Makes it the open region's last_child. */
static int find_child(struct region_thread *thread, const char *name)
{
	size_t length = strnlen(name, REGION_NAME_LIMIT + 1);
	if (!length || length > REGION_NAME_LIMIT)
		return refuse(BAD_NAME, length ? ENAMETOOLONG : EINVAL, name);
	if (thread->depth == REGION_DEPTH_LIMIT) {
		if (!thread->n_too_deep++)
			thread->too_deep_is_recursion = text_equal(name, thread->open->name);
		return refuse(TOO_DEEP, EOVERFLOW, name);
	}
	struct region_node *node = region_thread_find(thread, name, length);
	int rc = node ? 0 : regions_locked(add_to_open_region, (void *)name);
	thread->has_refused |= rc < 0;
	thread->open->n_refused += rc < 0 && thread->depth && text_equal(name, thread->open->name);
	if (rc < 0)
		return refuse(rc == -ENOMEM ? NO_MEMORY : TOO_MANY_PATHS, -rc, name);
	thread->open->last_child = node ?: *vec_last(&thread->nodes);
	return 0;
}

static inline int enter(struct region_thread *thread, const char *name, bool is_inherited)
{
	struct region_node *node = thread->open->last_child;
	if (!node || !text_equal(node->name, name)) {
		int rc = find_child(thread, name);
		if (rc < 0)
			return rc;
		node = thread->open->last_child;
	}
	thread->open = node;
	thread->depth++;
	/* A child that never ends a region of its parent's has lost nothing, so that one does not count as begun. */
	atomic_store_explicit(&node->record->begun, atomic_load_explicit(&node->record->begun, RELAXED) + !is_inherited,
			      RELAXED);
	node->start_was_read = read_frame(thread, node->start);
	return thread->open_error;
}

int region_enter(struct region_thread *thread, const char *name, bool is_inherited)
{
	return enter(thread, name, is_inherited);
}

/* Returns region_self, or NULL with the result of the call in *rc. */
static inline struct region_thread *own_thread(const char *name, int *rc)
{
	*rc = 0;
	if (!region_self)
		*rc = regions_start_thread();
	if (name || !region_self)
		return region_self;
	regions_note_misuse(BAD_NAME, "");
	*rc = -EINVAL;
	return NULL;
}

/* This and end_region() are not inlined, so that the calls save no registers while regions are off. */
__attribute__((noinline)) static int begin_region(const char *name)
{
	int rc;
	struct region_thread *thread = own_thread(name, &rc);
	return thread ? enter(thread, name, false) : rc;
}

/* Puts the old sum plus this call into the other sum. False if some word fell. */
static inline bool add_call(const struct region_thread *thread, const struct region_node *node, uint64_t calls)
{
	size_t n_words = thread->n_words;
	const uint64_t *start = node->start, *end = thread->end;
	const _Atomic uint64_t *old = node->record->sums + calls % 2 * n_words;
	_Atomic uint64_t *new = node->record->sums + (calls + 1) % 2 * n_words;
	uint64_t signs = 0;
	for (size_t i = 0; i < n_words; i++) {
		uint64_t difference = end[i] - start[i];
		signs |= difference;
		atomic_store_explicit(&new[i], atomic_load_explicit(&old[i], RELAXED) + difference, RELAXED);
	}
	return signs <= INT64_MAX;
}

static void add_damaged_call(struct region_thread *thread, const struct region_node *node, uint64_t calls)
{
	if (thread->reader)
		self_reader_mend(thread->reader, node->start, thread->end);
	add_call(thread, node, calls);
	region_thread_update(thread);
}

/* The end of a call that was refused is no second fault. */
static int refuse_end(const struct region_thread *thread, const char *name)
{
	size_t length = strnlen(name, REGION_NAME_LIMIT + 1);
	if (!length || length > REGION_NAME_LIMIT)
		return refuse(BAD_NAME, length ? ENAMETOOLONG : EINVAL, name);
	if (thread->has_refused && !region_thread_find(thread, name, length))
		return -EINVAL;
	return refuse(UNMATCHED_END, EINVAL, name);
}

__attribute__((noinline)) static int end_region(const char *name)
{
	int rc;
	struct region_thread *thread = own_thread(name, &rc);
	if (!thread)
		return rc;
	/* With recursion, only their number tells the calls that were too deep from the one that is open. Otherwise the
	 * name shows that the caller did not end the one call that was refused. */
	if (thread->n_too_deep == 1 && !thread->too_deep_is_recursion && text_equal(thread->open->name, name))
		thread->n_too_deep = 0;
	if (thread->n_too_deep) {
		thread->n_too_deep--;
		return -EOVERFLOW;
	}
	bool was_read = read_frame(thread, thread->end);
	struct region_node *node = thread->open;
	if (!node->record || !text_equal(node->name, name))
		return refuse_end(thread, name);
	if (node->n_refused) {
		node->n_refused--;
		return -ENOSPC;
	}
	uint64_t calls = atomic_load_explicit(&node->record->calls, RELAXED);
	if (!was_read || !node->start_was_read || !add_call(thread, node, calls))
		add_damaged_call(thread, node, calls);
	atomic_store_explicit(&node->record->calls, calls + 1, memory_order_release);
	thread->open = node->parent;
	thread->depth--;
	return thread->open_error;
}

int pmulab_region_begin(const char *name)
{
	return atomic_load_explicit(&regions_state, RELAXED) ? begin_region(name) : 0;
}

int pmulab_region_end(const char *name)
{
	return atomic_load_explicit(&regions_state, RELAXED) ? end_region(name) : 0;
}
