#include "lab/capture/anonymizer.h"

#include "base/map.h"
#include "engine/machine/cgroup.h"

#include <regex.h>

#define COMMAND_NAME "command"
/* A pattern cannot be renamed. So the cgroups that it matches get this name, and a new pattern matches that. */
#define MATCH_NAME "match"

enum { COMM_LENGTH = 15 };

struct disguise {
	struct pool *pool;
	const struct stat_settings *settings;
	struct map threads, cgroups;
	string_vec thread_names;
	VEC(regex_t *) patterns;
};

static void free_regex(void *regex)
{
	regfree(regex);
}

static bool has_patterns(const struct stat_settings *settings)
{
	return settings->each_cgroup && cgroup_is_pattern(settings->each_cgroup);
}

struct disguise *disguise_new(struct pool *pool, const struct stat_settings *settings)
{
	struct disguise *disguise = pool_one(pool, struct disguise);
	*disguise = (struct disguise){ pool, settings, { .pool = pool }, { .pool = pool } };
	if (settings->command) {
		map_intern_text(&disguise->threads, pool_strndup(pool, basename(settings->command[0]), COMM_LENGTH), 0);
		vec_add(pool, &disguise->thread_names, COMMAND_NAME);
	}
	string_vec patterns = text_split(pool, has_patterns(settings) ? settings->each_cgroup : "", ',');
	vec_each (pattern, &patterns) {
		regex_t *regex = pool_one(pool, regex_t);
		if (!**pattern || regcomp(regex, *pattern, REG_NOSUB) != 0)
			continue; /* the run refuses it */
		pool_defer(pool, free_regex, regex);
		vec_add(pool, &disguise->patterns, regex);
	}
	return disguise;
}

const char *disguise_thread(struct disguise *disguise, const char *name)
{
	if (!disguise->settings->anonymize || !*name)
		return name;
	string_vec *names = &disguise->thread_names;
	size_t pos = map_intern_text(&disguise->threads, name, names->n);
	if (pos == names->n)
		vec_add(disguise->pool, names, pool_printf(disguise->pool, "thread%zu", pos + 1));
	return names->at[pos];
}

static bool is_matched(const struct disguise *disguise, const char *path)
{
	vec_each (pattern, &disguise->patterns)
		if (regexec(*pattern, path, 0, NULL, 0) == 0)
			return true;
	return false;
}

const char *disguise_cgroup(struct disguise *disguise, struct pool *pool, const char *path)
{
	if (!disguise->settings->anonymize)
		return path;
	struct buffer real = { .pool = pool }, shown = { .pool = pool };
	string_vec parts = text_split(pool, path, '/');
	vec_each (part, &parts) {
		buffer_put(&shown, part > parts.at ? "/" : "");
		if (!**part)
			continue;
		buffer_printf(&real, "%s%s", real.length ? "/" : "", *part);
		size_t pos = map_intern_text(&disguise->cgroups, buffer_text(&real), disguise->cgroups.n);
		buffer_printf(&shown, "%s%zu", is_matched(disguise, buffer_text(&real)) ? MATCH_NAME : "cgroup",
			      pos + 1);
	}
	return buffer_text(&shown);
}

static const char *disguise_list(struct disguise *disguise, struct pool *pool, const char *list)
{
	if (has_patterns(disguise->settings))
		return is_matched(disguise, "") ? MATCH_NAME "[0-9]*$\\|^$" : MATCH_NAME "[0-9]*$";
	string_vec names = text_split(pool, list, ',');
	vec_each (name, &names)
		*name = disguise_cgroup(disguise, pool, *name);
	return text_join(pool, names.at, names.n, ",");
}

static bool is_option(const struct option_use *use, const char *name)
{
	return text_equal(use->spec->name, name);
}

string_vec disguise_args(struct disguise *disguise, struct pool *pool)
{
	const struct stat_settings *settings = disguise->settings;
	string_vec words = { 0 };
	vec_each (given, &settings->arguments.uses) {
		struct option_use use = *given;
		/* What --explain picks rows by may be a name. */
		if (settings->anonymize && use.value && is_option(&use, "explain"))
			use.value = "";
		if (settings->anonymize && use.value &&
		    (is_option(&use, "cgroup") || is_option(&use, "for-each-cgroup")))
			use.value = disguise_list(disguise, pool, use.value);
		if (!(use.spec->traits & OPTION_REACHES_OUT) && !is_option(&use, "anonymize") &&
		    !is_option(&use, "append") && !is_option(&use, "quiet") && !is_option(&use, "bpf-attr-map"))
			option_put_words(pool, &use, &words);
	}
	if (!settings->command)
		return words;
	vec_add(pool, &words, "--");
	if (settings->anonymize)
		vec_add(pool, &words, COMMAND_NAME);
	else
		vec_each (word, &settings->arguments.operands)
			vec_add(pool, &words, *word);
	return words;
}
