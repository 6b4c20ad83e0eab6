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

/* As array_find() and array_any(). */
#define vec_find(item, vec, ...) FIND_FIRST(vec_each, *(vec)->at, item, vec, __VA_ARGS__)
#define vec_any(item, vec, ...) (vec_find(item, vec, __VA_ARGS__) != NULL)
#define vec_all(item, vec, ...) (!vec_any(item, vec, !(__VA_ARGS__)))

/* How many elements meet the condition. */
#define vec_count(item, vec, ...)                      \
	({                                             \
		size_t count_ = 0;                     \
		vec_each (item, vec)                   \
			count_ += (bool)(__VA_ARGS__); \
		count_;                                \
	})

/* Drops the elements that do not meet the condition. */
#define vec_filter(item, vec, ...)                            \
	({                                                    \
		size_t kept_ = 0;                             \
		vec_each (item, vec)                          \
			if (__VA_ARGS__)                      \
				(vec)->at[kept_++] = *(item); \
		(vec)->n = kept_;                             \
	})

/* As vec_count(), by binary search: those that meet the condition must all come first. */
#define vec_bisect(item, vec, ...)                                            \
	({                                                                    \
		size_t low_ = 0;                                              \
		for (size_t high_ = (vec)->n; low_ < high_;) {                \
			size_t middle_ = (low_ + high_) / 2;                  \
			__typeof__(*(vec)->at) *(item) = &(vec)->at[middle_]; \
			if (__VA_ARGS__)                                      \
				low_ = middle_ + 1;                           \
			else                                                  \
				high_ = middle_;                              \
		}                                                             \
		low_;                                                         \
	})

/* Appends the elements of another vector. */
#define vec_append(pool, vec, other)                 \
	({                                           \
		vec_each (other_, other)             \
			vec_add(pool, vec, *other_); \
	})

#define vec_last(vec) (&(vec)->at[(vec)->n - 1])

#define vec_sort(vec, compare) ((vec)->n ? qsort((void *)(vec)->at, (vec)->n, sizeof *(vec)->at, compare) : (void)0)
/* For vec_sort() on numbers, or on structs whose first member is one. */
int compare_ints(const void *a, const void *b);
int compare_u64s(const void *a, const void *b);
