/* pool.h: the owner of memory and of whatever else needs cleaning up.
 *
 * An object lives until its pool is freed, so it has no destructor, and failure and success share one path.
 * Allocation never returns NULL: when memory runs out, control leaves through the enclosing pool_run().
 * So nothing may be held across an allocation unless a pool knows how to release it: see pool_defer(). */
#pragma once

#include "base/error.h"

struct pool;

/* Runs `job` with a new pool, then frees the pool. False if the job failed, or if memory ran out, which sets *err. */
bool pool_run(bool (*job)(struct pool *pool, void *context, struct error *err), void *context, struct error *err);

/* For a library that has no one entry point to unwind to. `exhausted` must not return. */
struct pool *pool_new_root(void (*exhausted)(void *context), void *context);

/* A pool for things that die earlier than `parent`, which frees it at the latest. */
struct pool *pool_new(struct pool *parent);
/* Releases everything in it, newest first. Accepts NULL. */
void pool_free(struct pool *pool);
/* Declares such a pool, which is freed when the block is left. */
#define SCRATCH_POOL(name, parent) \
	struct pool *const name __attribute__((cleanup(pool_free_scratch))) = pool_new(parent)
void pool_free_scratch(struct pool *const *pool);
/* Has pool_free() call `release`, which must not allocate. If memory runs out here, it is called at once. */
void pool_defer(struct pool *pool, void (*release)(void *resource), void *resource);
/* For a library call that ran out of memory. */
_Noreturn void pool_exhausted(struct pool *pool);

/* Zeroed memory. */
__attribute__((returns_nonnull)) void *pool_alloc(struct pool *pool, size_t count, size_t size);
/* As realloc: `block` may be NULL, and added bytes are not zeroed. */
__attribute__((returns_nonnull)) void *pool_resize(struct pool *pool, void *block, size_t count, size_t size);
/* Frees one block early. Accepts NULL. */
void pool_release(void *block);

#define pool_one(pool, type) ((type *)pool_alloc(pool, 1, sizeof(type)))
/* A copy of a struct, such as a compound literal. */
#define pool_make(pool, ...) ((__typeof__(__VA_ARGS__) *)pool_copy(pool, &__VA_ARGS__, 1, sizeof(__VA_ARGS__)))
#define pool_array(pool, count, type) ((type *)pool_alloc(pool, count, sizeof(type)))

void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size);
char *pool_strdup(struct pool *pool, const char *text);
char *pool_strndup(struct pool *pool, const char *text, size_t most);
PRINTF_LIKE(2) char *pool_printf(struct pool *pool, const char *format, ...);
