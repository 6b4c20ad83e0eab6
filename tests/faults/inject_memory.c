/* The program's own malloc family, which the loader gives to libyaml, json-c and libc as well. */
#include "faults/inject.h"

#include <errno.h>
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

json_object *__wrap_json_tokener_parse_ex(json_tokener *tokener, const char *text, int length)
{
	parsing_json = true;
	json_object *json = __real_json_tokener_parse_ex(tokener, text, length);
	parsing_json = false;
	return json;
}

/* In glibc 2.36 it crashes or leaks when an allocation of its own fails. So it fails as a whole. */
int __wrap_regcomp(regex_t *regex, const char *pattern, int flags)
{
	if (refused("regcomp"))
		return REG_ESPACE;
	spared = true;
	int rc = __real_regcomp(regex, pattern, flags);
	spared = false;
	return rc;
}
/* NOLINTEND(bugprone-reserved-identifier) */
