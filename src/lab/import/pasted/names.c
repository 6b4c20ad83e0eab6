#include "lab/import/pasted/names.h"

#include "lab/import/pasted/printed.h"

#include <ctype.h>
#include <strings.h>

static const char modifier_letters[] = "ukhIGHpPSDWebR";

bool word_in(const char *word, const char *list)
{
	size_t length = strlen(word);
	while (*list) {
		size_t size = strcspn(list, " ");
		if (size == length && !strncasecmp(list, word, length))
			return true;
		list += size + (list[size] == ' ');
	}
	return false;
}

bool is_made_of(const char *text, const char *letters)
{
	return *text && !text[strspn(text, letters)];
}

static bool is_identifier(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_.-", *c))
			return false;
	return isalnum((unsigned char)*text) || *text == '_';
}

static bool is_tracepoint(const char *name)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
	size_t length = strspn(name, letters);
	return length && name[length] == ':' && is_made_of(name + length + 1, letters) && !text_after(name, "mem:");
}

static bool is_cache_event(const char *name)
{
	static const char *const caches[] = {
		"L1-dcache-", "L1-icache-", "LLC-", "dTLB-", "iTLB-", "branch-", "node-"
	};
	array_each (cache, caches)
		if (!strncasecmp(name, *cache, strlen(*cache)))
			return word_in(name + strlen(*cache),
				       "loads load-misses stores store-misses prefetches prefetch-misses misses");
	return false;
}

static enum name_kind kind_of(const char *body, bool has_pmu)
{
	if (word_in(body, "task-clock cpu-clock"))
		return NAME_CLOCK;
	if (word_in(body, "duration_time user_time system_time"))
		return NAME_TIME;
	if (word_in(body, "page-faults faults context-switches cs cpu-migrations migrations minor-faults major-faults "
			  "alignment-faults emulation-faults dummy bpf-output cgroup-switches"))
		return NAME_SOFTWARE;
	if (word_in(body, "cycles cpu-cycles instructions cache-references cache-misses branches branch-instructions "
			  "branch-misses bus-cycles ref-cycles stalled-cycles-frontend stalled-cycles-backend "
			  "idle-cycles-frontend idle-cycles-backend") ||
	    is_cache_event(body))
		return NAME_HARDWARE;
	if (*body == 'r' && strlen(body) <= 17 && is_made_of(body + 1, "0123456789abcdefABCDEF"))
		return NAME_RAW;
	if (is_identifier(body))
		return NAME_ALIAS;
	if (!has_pmu && is_tracepoint(body))
		return NAME_TRACEPOINT;
	return has_pmu && strpbrk(body, "=,") ? NAME_TERMS : NAME_OTHER;
}

struct name_parts name_split(struct pool *pool, const char *name)
{
	char *body = pool_strdup(pool, name);
	struct name_parts parts = { .modifiers = "" };
	char *bracket = strstr(body, " [");
	if (bracket && text_ends_with(body, "]")) {
		body[strlen(body) - 1] = '\0';
		*bracket = '\0';
		parts.pmu = bracket + 2;
		parts.pmu_in_brackets = true;
	}

	char *open = strchr(body, '/'), *close = strrchr(body, '/');
	if (open != close) {
		*open = *close = '\0';
		parts.pmu = body;
		parts.modifiers = close + 1 + (close[1] == ':');
		body = open + 1;
	}
	/* Some versions print cpu_core/cycles:u/. */
	char *colon = strrchr(body, ':');
	if (colon && is_made_of(colon + 1, modifier_letters)) {
		*colon = '\0';
		parts.modifiers = colon + 1;
	}
	parts.body = body;
	bool well_formed = (!parts.pmu || is_identifier(parts.pmu)) &&
			   (!*parts.modifiers || is_made_of(parts.modifiers, modifier_letters));
	parts.kind = well_formed ? kind_of(body, parts.pmu) : NAME_OTHER;
	if (parts.kind == NAME_OTHER || (parts.pmu && word_in(parts.pmu, "software tool") && name_is_generic(&parts)))
		parts.pmu = NULL;
	return parts;
}

bool name_is_generic(const struct name_parts *parts)
{
	return parts->kind <= NAME_TIME;
}

bool name_looks_like_event(struct pool *pool, const char *word)
{
	struct name_parts parts = name_split(pool, word);
	if (parts.kind == NAME_RAW)
		return strpbrk(word, DIGITS);
	if (name_is_generic(&parts) || parts.pmu || word_in(parts.body, "slots"))
		return true;
	const char *mark = strpbrk(word, "_.:-");
	return isalpha((unsigned char)*word) && mark && mark[1] && !strchr(".,:", word[strlen(word) - 1]);
}

bool name_is_core_pmu(const char *pmu)
{
	return word_in(pmu, "cpu cpu_core cpu_atom cpu_lowpower cpum_cf") || text_after(pmu, "armv") ||
	       text_after(pmu, "apple_");
}

const char *name_mode(const struct name_parts *parts)
{
	bool user = strchr(parts->modifiers, 'u'), kernel = strchr(parts->modifiers, 'k');
	if (user == kernel)
		return NULL;
	return user ? "user" : "kernel";
}
