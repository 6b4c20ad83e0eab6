/* The program's own malloc family, which the loader gives to libyaml, json-c and libc as well. */
#include "faults/inject.h"

#include <errno.h>
#include <fts.h>
#include <json-c/json_tokener.h>
#include <regex.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): AddressSanitizer's allocator if it is linked in, else libc's */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size), *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t size);
__attribute__((weak)) void __interceptor_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

#define NEXT(name) (__interceptor_##name ?: __libc_##name)

/* The compiler assumes that malloc reads none of our variables. */
static volatile bool spared, parsing_json;

UNWATCHED static bool refused(const char *call)
{
	if (spared || !inject_strikes(FAULT_ALLOCATION, call, NULL))
		return false;
	errno = ENOMEM;
	return true;
}

UNWATCHED static void *counted(void *block)
{
	inject_count_blocks(block != NULL);
	return block;
}

UNWATCHED void *malloc(size_t size)
{
	return refused("malloc") ? NULL : counted(NEXT(malloc)(size));
}

UNWATCHED void *calloc(size_t count, size_t size)
{
	return refused("calloc") ? NULL : counted(NEXT(calloc)(count, size));
}

UNWATCHED void *realloc(void *block, size_t size)
{
	if (refused("realloc"))
		return NULL;
	inject_count_blocks(-(block != NULL));
	return counted(NEXT(realloc)(block, size));
}

UNWATCHED void free(void *block)
{
	inject_count_blocks(-(block != NULL));
	NEXT(free)(block);
}

/* json-c 0.16 crashes if it cannot copy a key, so its copies are spared. */
char *strdup(const char *text) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
	bool was_spared = spared;
	spared |= parsing_json;
	char *copy = malloc(strlen(text) + 1);
	spared = was_spared;
	return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
json_object *__real_json_tokener_parse_ex(json_tokener *tokener, const char *text, int length);
int __real_regcomp(regex_t *regex, const char *pattern, int flags);
FTS *__real_fts_open(char *const *paths, int options, int (*compare)(const FTSENT **, const FTSENT **));

json_object *__wrap_json_tokener_parse_ex(json_tokener *tokener, const char *text, int length)
{
	parsing_json = true;
	json_object *json = __real_json_tokener_parse_ex(tokener, text, length);
	parsing_json = false;
	return json;
}

/* In glibc 2.36 these two crash or leak when an allocation of their own fails. So each fails as a whole. */
#define AS_A_WHOLE(call)                   \
	({                                 \
		spared = true;             \
		__auto_type result = call; \
		spared = false;            \
		result;                    \
	})

int __wrap_regcomp(regex_t *regex, const char *pattern, int flags)
{
	return refused("regcomp") ? REG_ESPACE : AS_A_WHOLE(__real_regcomp(regex, pattern, flags));
}

FTS *__wrap_fts_open(char *const *paths, int options, int (*compare)(const FTSENT **, const FTSENT **))
{
	return refused("fts_open") ? NULL : AS_A_WHOLE(__real_fts_open(paths, options, compare));
}
/* NOLINTEND(bugprone-reserved-identifier) */
