/* vec.h: a growing array in a pool. All zeros is an empty one. Growing moves the items. */
#pragma once

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

#define VEC(type)                                                  \
	struct {                                                   \
		type *at; /* NOLINT(bugprone-macro-parentheses) */ \
		size_t n;                                          \
		size_t room;                                       \
	}

typedef VEC(const char *) string_vec;

/* Returns `items`, moved if need be to where `wanted` of them fit. */
void *vec_make_room(struct pool *pool, void *items, size_t *room, size_t wanted, size_t item_size);

/* Appends a value, which may be a compound literal, and gives its address. */
#define vec_add(pool, vec, ...)                                                                                \
	({                                                                                                     \
		__typeof__(*(vec)->at) added_ = __VA_ARGS__;                                                   \
		(vec)->at = vec_make_room(pool, (void *)(vec)->at, &(vec)->room, (vec)->n + 1, sizeof added_); \
		(vec)->at[(vec)->n] = added_;                                                                  \
		&(vec)->at[(vec)->n++];                                                                        \
	})

/* Makes `vec` a copy of `original`, in the memory that it has if that is enough. */
#define vec_assign(pool, vec, original)                                                                                \
	({                                                                                                             \
		(vec)->n = (original)->n;                                                                              \
		if ((vec)->n) {                                                                                        \
			(vec)->at = vec_make_room(pool, (void *)(vec)->at, &(vec)->room, (vec)->n, sizeof *(vec)->at); \
			memcpy((vec)->at, (original)->at, (vec)->n * sizeof *(vec)->at);                               \
		}                                                                                                      \
	})

/* Declares `item` as a pointer to each element in turn. The vector must not grow meanwhile. */
#define vec_each(item, vec) \
	for (__typeof__(*(vec)->at) *(item) = (vec)->at; (item) && (item) < (vec)->at + (vec)->n; (item)++)

#define vec_last(vec) (&(vec)->at[(vec)->n - 1])

#define vec_sort(vec, compare) ((vec)->n ? qsort((void *)(vec)->at, (vec)->n, sizeof *(vec)->at, compare) : (void)0)
