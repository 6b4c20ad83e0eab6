/* common.h: the few definitions that every file needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

/* Sums of 64-bit counts over many CPUs, and products of a count and a time, need more than 64 bits. */
typedef unsigned __int128 uint128;

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

#define PRINTF_LIKE(format_arg) __attribute__((format(printf, format_arg, (format_arg) + 1)))
/* In such a function: formats its arguments into an array, cut short if need be. */
#define FORMAT_INTO(array, format)                              \
	do {                                                    \
		va_list args_;                                  \
		va_start(args_, format);                        \
		vsnprintf(array, sizeof(array), format, args_); \
		va_end(args_);                                  \
	} while (0)

#define UNUSED __attribute__((unused))

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))

/* Declares `item` as a pointer to each element of a fixed array in turn. */
#define array_each(item, array) \
	for (__typeof__ (&(array)[0])(item) = (array); (item) < (array) + ARRAY_LENGTH(array); (item)++)

/* A pointer to the first element that meets the condition, in which `item` points to each in turn; or NULL. */
#define array_find(item, array, ...) FIND_FIRST(array_each, *(array), item, array, __VA_ARGS__)
#define array_any(item, array, ...) (array_find(item, array, __VA_ARGS__) != NULL)

/* The same for any loop macro `each`. `sample` only gives the type. */
#define FIND_FIRST(each, sample, item, items, ...)       \
	({                                               \
		__typeof__(sample) *item##_found = NULL; \
		each (item, items)                       \
			if (__VA_ARGS__) {               \
				item##_found = (item);   \
				break;                   \
			}                                \
		item##_found;                            \
	})

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
