/* entry.h: how the library stands in for a function of libc.
 *
 * An entry point is named entry_X in C and X only for the linker, so that libc's headers, with their fortified
 * inlines and renamings, never meet its definition. */
#pragma once

#include "backend/fake/preload/guest.h"

#include <errno.h>

_Static_assert(sizeof(long) == 8, "the *64 functions are taken for the plain ones, which needs a 64-bit system");

#define EXPORTED __attribute__((visibility("default")))

#define ENTRY(type, name, ...)                                  \
	EXPORTED type entry_##name(__VA_ARGS__) __asm__(#name); \
	type entry_##name(__VA_ARGS__)

/* A second name for an entry point. */
#define ENTRY_ALIAS(name, other) \
	EXPORTED extern __typeof__(entry_##name) entry_##other __asm__(#other) __attribute__((alias(#name)))

struct real_function {
	const char *name;
	void *_Atomic address;
};

void *real_address(struct real_function *function);

/* The function that an entry point hides. */
#define REAL(name)                                                                                 \
	({                                                                                         \
		static struct real_function real_                                                  \
			__attribute__((section("real_functions"), aligned(16))) = { #name, NULL }; \
		(__typeof__(&entry_##name))real_address(&real_);                                   \
	})

/* Turns a result that may be -errno into libc's kind. */
static inline long libc_result(long result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

/* Returns the fake's result, or if that is NOT_OURS, the real one. */
#define RETURN_EITHER(fake, real)                              \
	do {                                                   \
		long result_ = (fake);                         \
		if (result_ == NOT_OURS)                       \
			return real;                           \
		return (__typeof__(real))libc_result(result_); \
	} while (0)
