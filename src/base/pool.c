#include "base/pool.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every block is a malloc of its own, so that valgrind and the sanitizers see its bounds. */
struct block {
	struct block *newer, *older;
	void (*finish)(void *payload);
	max_align_t payload[];
};

struct pool {
	struct block *ring; /* an empty block that closes the list */
	void (*exhausted)(void *context);
	void *context;
};

struct deferred {
	void (*release)(void *resource);
	void *resource;
};

static struct block *block_of(void *payload)
{
	return CONTAINER_OF(payload, struct block, payload);
}

static void *link_newest(struct pool *pool, struct block *block)
{
	block->newer = pool->ring;
	block->older = pool->ring->older;
	block->older->newer = block;
	pool->ring->older = block;
	return block->payload;
}

static size_t block_bytes(struct pool *pool, size_t count, size_t size)
{
	size_t bytes;
	if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - sizeof(struct block))
		pool_exhausted(pool);
	return sizeof(struct block) + bytes;
}

static void destroy(struct block *block)
{
	if (block->finish)
		block->finish(block->payload);
	free(block);
}

static void empty(void *payload)
{
	struct pool *pool = payload;
	struct block *ring = pool->ring;
	while (ring->older != ring) {
		struct block *newest = ring->older;
		ring->older = newest->older;
		ring->older->newer = ring;
		destroy(newest);
	}
}

/* The ring's block lies behind the pool, in the same allocation. */
struct pool *pool_new_root(void (*exhausted)(void *context), void *context)
{
	struct layout {
		struct pool pool;
		max_align_t ring[];
	};
	struct block *block = calloc(1, 2 * sizeof *block + sizeof(struct layout));
	if (!block) {
		exhausted(context);
		__builtin_unreachable();
	}
	block->newer = block->older = block;
	block->finish = empty;
	struct layout *layout = (struct layout *)block->payload;
	struct block *ring = (struct block *)layout->ring;
	ring->newer = ring->older = ring;
	layout->pool = (struct pool){ ring, exhausted, context };
	return &layout->pool;
}

struct pool *pool_new(struct pool *parent)
{
	return link_newest(parent, block_of(pool_new_root(parent->exhausted, parent->context)));
}

void pool_free(struct pool *pool)
{
	pool_release(pool);
}

void pool_free_scratch(struct pool *const *pool)
{
	pool_free(*pool);
}

static void unwind(void *escape)
{
	longjmp(*(jmp_buf *)escape, 1);
}

bool pool_run(bool (*job)(struct pool *pool, void *context, struct error *err), void *context, struct error *err)
{
	jmp_buf escape;
	struct pool *volatile pool = NULL;
	if (setjmp(escape)) {
		pool_free(pool);
		return error_set(err, ENOMEM, "out of memory");
	}
	pool = pool_new_root(unwind, &escape);
	bool ok = job(pool, context, err);
	pool_free(pool);
	return ok;
}

void pool_exhausted(struct pool *pool)
{
	pool->exhausted(pool->context);
	__builtin_unreachable();
}

static void run_deferred(void *payload)
{
	struct deferred *deferred = payload;
	deferred->release(deferred->resource);
}

void pool_defer(struct pool *pool, void (*release)(void *resource), void *resource)
{
	struct block *block = malloc(sizeof *block + sizeof(struct deferred));
	if (!block) {
		release(resource);
		pool_exhausted(pool);
	}
	block->finish = run_deferred;
	*(struct deferred *)link_newest(pool, block) = (struct deferred){ release, resource };
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
	struct block *block = calloc(1, block_bytes(pool, count, size));
	if (!block)
		pool_exhausted(pool);
	return link_newest(pool, block);
}

void *pool_resize(struct pool *pool, void *block, size_t count, size_t size)
{
	struct block *moved = realloc(block ? block_of(block) : NULL, block_bytes(pool, count, size));
	if (!moved)
		pool_exhausted(pool);
	if (!block) {
		moved->finish = NULL;
		return link_newest(pool, moved);
	}
	moved->newer->older = moved;
	moved->older->newer = moved;
	return moved->payload;
}

void pool_release(void *block)
{
	if (!block)
		return;
	struct block *head = block_of(block);
	head->newer->older = head->older;
	head->older->newer = head->newer;
	destroy(head);
}

void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size)
{
	void *copy = pool_resize(pool, NULL, count, size);
	return count ? memcpy(copy, items, count * size) : copy;
}

char *pool_strdup(struct pool *pool, const char *text)
{
	return pool_copy(pool, text, strlen(text) + 1, 1);
}

char *pool_strndup(struct pool *pool, const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	return memcpy(pool_alloc(pool, length + 1, 1), text, length);
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		pool_exhausted(pool);
	char *text = pool_alloc(pool, (size_t)length + 1, 1);
	va_start(args, format);
	vsnprintf(text, (size_t)length + 1, format, args);
	va_end(args);
	return text;
}
