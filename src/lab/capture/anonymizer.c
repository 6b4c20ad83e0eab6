#include "lab/capture/internal.h"

#include "base/map.h"
#include "base/pattern.h"
#include "engine/machine/cgroup.h"

#define COMMAND_NAME "command"
/* A pattern cannot be renamed. So the cgroups that it matches get this name, and a new pattern matches that. */
#define MATCH_NAME "match"

enum { COMM_LENGTH = 15 };

struct anonymizer {
	struct pool *pool;
	const struct stat_settings *settings;
	struct map threads, cgroups;
	string_vec thread_names;
	VEC(const regex_t *) patterns;
};

static bool has_patterns(const struct stat_settings *settings)
{
	return settings->each_cgroup && cgroup_is_pattern(settings->each_cgroup);
}

struct anonymizer *anonymizer_new(struct pool *pool, const struct stat_settings *settings)
{
	struct anonymizer *anonymizer =
		pool_make(pool, (struct anonymizer){ pool, settings, { .pool = pool }, { .pool = pool } });
	if (settings->command) {
		map_intern_text(&anonymizer->threads, pool_strndup(pool, basename(settings->command[0]), COMM_LENGTH),
				0);
		vec_add(pool, &anonymizer->thread_names, COMMAND_NAME);
	}
	string_vec patterns = text_split(pool, has_patterns(settings) ? settings->each_cgroup : "", ',');
	vec_each (pattern, &patterns) {
		struct error unused; /* the run reports a bad pattern */
		const regex_t *regex = **pattern ? pattern_compile(pool, *pattern, REG_NOSUB, &unused) : NULL;
		if (regex)
			vec_add(pool, &anonymizer->patterns, regex);
	}
	return anonymizer;
}

const char *anonymize_thread(struct anonymizer *anonymizer, const char *name)
{
	if (!anonymizer->settings->anonymize || !*name)
		return name;
	string_vec *names = &anonymizer->thread_names;
	size_t pos = map_index_text(&anonymizer->threads, name, anonymizer->pool, names,
				    pool_printf(anonymizer->pool, "thread%zu", names->n + 1));
	return names->at[pos];
}

static bool is_matched(const struct anonymizer *anonymizer, const char *path)
{
	return vec_any(pattern, &anonymizer->patterns, pattern_find(anonymizer->pool, *pattern, path, NULL));
}

const char *anonymize_cgroup(struct anonymizer *anonymizer, struct pool *pool, const char *path)
{
	if (!anonymizer->settings->anonymize)
		return path;
	struct buffer real = { .pool = pool }, shown = { .pool = pool };
	string_vec parts = text_split(pool, path, '/');
	vec_each (part, &parts) {
		buffer_put(&shown, part > parts.at ? "/" : "");
		if (!**part)
			continue;
		buffer_printf(&real, "%s%s", real.length ? "/" : "", *part);
		size_t pos = map_intern_text(&anonymizer->cgroups, buffer_text(&real), anonymizer->cgroups.n);
		buffer_printf(&shown, "%s%zu", is_matched(anonymizer, buffer_text(&real)) ? MATCH_NAME : "cgroup",
			      pos + 1);
	}
	return buffer_text(&shown);
}

static const char *anonymize_list(struct anonymizer *anonymizer, struct pool *pool, const char *list)
{
	if (has_patterns(anonymizer->settings))
		return is_matched(anonymizer, "") ? MATCH_NAME "[0-9]*$\\|^$" : MATCH_NAME "[0-9]*$";
	string_vec names = text_split(pool, list, ',');
	vec_each (name, &names)
		*name = anonymize_cgroup(anonymizer, pool, *name);
	return text_join(pool, names.at, names.n, ",");
}

static bool is_option(const struct option_use *use, const char *name)
{
	return text_equal(use->spec->name, name);
}

string_vec anonymize_args(struct anonymizer *anonymizer, struct pool *pool)
{
	const struct stat_settings *settings = anonymizer->settings;
	string_vec words = { 0 };
	vec_each (given, &settings->arguments.uses) {
		struct option_use use = *given;
		/* What --explain picks rows by may be a name. */
		if (settings->anonymize && use.value && is_option(&use, "explain"))
			use.value = "";
		if (settings->anonymize && use.value &&
		    (is_option(&use, "cgroup") || is_option(&use, "for-each-cgroup")))
			use.value = anonymize_list(anonymizer, pool, use.value);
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
		vec_append(pool, &words, &settings->arguments.operands);
	return words;
}
