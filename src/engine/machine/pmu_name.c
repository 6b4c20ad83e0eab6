/* pmu_name.c: how one name matches several PMUs. */
#include "base/text.h"
#include "engine/machine/pmu.h"

#include <ctype.h>
#include <fnmatch.h>

#define DIGITS "0123456789"

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

/* A suffix of two hexadecimal letters is part of the name, as in cpum_cf, and no address. */
static bool is_box_suffix(const char *text)
{
	if (*text++ != '_')
		return false;
	return is_number(text) || (strlen(text) > 2 && !text[strspn(text, DIGITS "abcdefABCDEF")]);
}

static bool matches_with_suffix(const char *pattern, const char *name)
{
	if (strpbrk(pattern, "*?["))
		return fnmatch(pattern, name, 0) == 0;
	const char *rest = text_after(name, pattern);
	if (!rest || rest == name)
		return false;
	return !*rest || is_box_suffix(rest) || (!isdigit((unsigned char)rest[-1]) && is_number(rest));
}

bool pmu_name_matches(const char *pattern, const char *name)
{
	const char *short_name = text_after(name, "uncore_"), *short_pattern = text_after(pattern, "uncore_");
	if (matches_with_suffix(pattern, name))
		return true;
	if (short_name)
		return matches_with_suffix(pattern, short_name);
	/* Without its "uncore_", a glob such as uncore_* would match every PMU. */
	return short_pattern && !strpbrk(pattern, "*?[") && matches_with_suffix(short_pattern, name);
}

size_t pmu_name_stem(const char *name)
{
	const char *suffix = strrchr(name, '_');
	return suffix && is_box_suffix(suffix) ? (size_t)(suffix - name) : strlen(name);
}

int pmu_name_compare(const char *a, const char *b)
{
	size_t stem_a = pmu_name_stem(a), stem_b = pmu_name_stem(b);
	int order = strncmp(a, b, stem_a < stem_b ? stem_a : stem_b);
	if (!order)
		order = COMPARE(stem_a, stem_b);
	if (!order)
		order = COMPARE(strlen(a), strlen(b));
	return order ? order : strcmp(a, b);
}

bool pmu_name_is_cputype(const char *cputype, const char *name)
{
	return !cputype || text_equal(name, cputype) || text_same(text_after(name, "cpu_"), cputype);
}
