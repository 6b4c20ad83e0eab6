/* match.c: matches the tables' names for CPUs and PMUs to the machine's. */
#include "engine/event/tables/internal.h"

#include "base/pattern.h"

#include <ctype.h>
#include <strings.h>

#define MIDR_VARIANT UINT64_C(0xf00000)
#define MIDR_REVISION UINT64_C(0xf)

/* Whether the pattern matches the whole of `text`, or of `other`, which may be NULL. */
static enum match match_whole(struct pool *pool, const char *pattern, const char *text, const char *other)
{
	SCRATCH_POOL(scratch, pool);
	struct error err;
	const regex_t *compiled = pattern_compile(scratch, pattern, REG_EXTENDED | REG_ICASE, &err);
	bool matches = false;
	const char *texts[] = { text, other };
	array_each (tried, texts) {
		regmatch_t span;
		matches |= compiled && *tried && pattern_find(pool, compiled, *tried, &span) && span.rm_so == 0 &&
			   !(*tried)[span.rm_eo];
	}
	return matches ? MATCH : compiled ? NO_MATCH : BAD_PATTERN;
}

bool tables_compat_matches(struct pool *pool, const char *compat, const char *identifier)
{
	return match_whole(pool, compat, identifier, NULL) == MATCH;
}

static enum match match_midr(const char *pattern, const char *cpuid)
{
	const uint64_t version = MIDR_VARIANT | MIDR_REVISION;
	uint64_t least, midr;
	if (!text_to_u64(pattern, 16, &least))
		return BAD_PATTERN;
	return text_to_u64(cpuid, 16, &midr) && (midr & ~version) == (least & ~version) && midr >= least ? MATCH
													 : NO_MATCH;
}

/* "GenuineIntel-6-55" for "GenuineIntel-6-55-4", or NULL if it has no stepping. */
static char *without_stepping(struct pool *pool, const char *cpuid)
{
	size_t dashes = 0;
	for (const char *at = cpuid; *at; at++)
		if (*at == '-' && ++dashes == 3)
			return pool_strndup(pool, cpuid, (size_t)(at - cpuid));
	return NULL;
}

/* Compiling every row's pattern would be most of a lookup's time, and most rows differ in their literal prefix. */
static bool could_match(const char *pattern, const char *cpuid)
{
	size_t plain = strcspn(pattern, "()[]{}|*+?.^$\\");
	bool last_is_optional = pattern[plain] && strchr("*?{", pattern[plain]);
	int depth = 0;
	for (const char *at = pattern + plain; *at; at++) {
		depth += (*at == '(') - (*at == ')');
		if (*at == '|' && depth <= 0)
			return true;
	}
	return !plain || strncasecmp(pattern, cpuid, plain - last_is_optional) == 0;
}

enum match match_cpuid(struct pool *pool, const char *arch, const char *pattern, const char *cpuid)
{
	if (text_equal(arch, "arm64"))
		return match_midr(pattern, cpuid);
	if (!could_match(pattern, cpuid))
		return NO_MATCH;
	char *model = text_equal(arch, "x86") ? without_stepping(pool, cpuid) : NULL;
	enum match match = match_whole(pool, pattern, cpuid, model);
	pool_release(model);
	return match;
}

bool tables_cpuid_matches(struct pool *pool, const char *arch, const char *pattern, const char *cpuid)
{
	return match_cpuid(pool, arch, pattern, cpuid) == MATCH;
}

/* Skips what tells one PMU of a kind from the next: "0", "_3", "0_1", or an address such as "_2a000". */
static const char *skip_instance(const char *name, bool after_digit)
{
	if (!after_digit)
		name += strspn(name, "0123456789");
	while (name[0] == '_' && isdigit((unsigned char)name[1]))
		name += 1 + strspn(name + 1, "0123456789abcdef");
	return name;
}

bool tables_pmu_matches(const char *pmu, const char *sysfs_name)
{
	for (;;) {
		size_t length = strcspn(pmu, ",");
		if (!length || strncmp(pmu, sysfs_name, length) != 0)
			return false;
		sysfs_name = skip_instance(sysfs_name + length, isdigit((unsigned char)pmu[length - 1]));
		if (!pmu[length])
			return !*sysfs_name;
		if (*sysfs_name++ != '_')
			return false;
		pmu += length + 1;
	}
}
