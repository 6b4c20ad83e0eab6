/* entry.h: how the library stands in for a function of libc.
 *
 * The library does only what the supervisor cannot: it fakes the clock, which the vDSO reads without a system call, and
 * the child of a program on that clock, and it lets calls on real files pass the filter. An entry point is named
 * entry_X in C and X only for the linker, so that libc's headers, with their fortified inlines and renamings, never
 * meet its definition. */
#pragma once

#include "backend/fake/preload/requests.h"

#include <limits.h>

/* In place of a result: libc is to answer this call. */
#define NOT_OURS LONG_MIN

#define EXPORTED __attribute__((visibility("default")))

#define ENTRY(type, name, ...)                                  \
	EXPORTED type entry_##name(__VA_ARGS__) __asm__(#name); \
	type entry_##name(__VA_ARGS__)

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

/* False if a later library, such as a sanitizer's, stands in for one of our functions too. It must see every call. */
bool libc_is_next(void);
bool clock_is_virtual(void);
/* As ask_supervisor(), but NOT_OURS unless the clock is virtual. */
long ask_virtual(enum supervisor_request request, uintptr_t argument);
/* Sleeps on the virtual clock, counting *left_ns down. -EINTR if a handler ran that makes such a call fail; -EDEADLK
 * if nothing in the fixture would end the sleep. With `for_child` it ends with 0 when the child does. */
long virtual_sleep(uint64_t *left_ns, bool for_child);

/* launch.c: keeps the library, and the CPU id that perf is given, in the environment of each program that is started.
 */

/* Starts the program with this environment. Returns an errno, or 0. */
typedef int launcher(void *context, char *const *environment);

/* Calls `start` with what is gone from the environment put back. It does not use the heap, so it may follow vfork. */
int launch(char *const *environment, launcher *start, void *context);

/* For system and popen, which take no environment: puts it back into the process's own. */
void launch_restore_environment(void);
