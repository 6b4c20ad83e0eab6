/* pmu_terms.c: a PMU's format/ and events/ folders. Each is listed once, and a file is read when it is asked for. */
#include "base/text.h"
#include "engine/machine/pmu_details.h"

#include <math.h>

const char *const pmu_config_names[CONFIG_WORDS] = { "config", "config1", "config2", "config3", "config4" };

bool pmu_format_names(struct machine *machine, const struct pmu *pmu, const string_vec **names, struct error *err)
{
	struct pmu_details *details = pmu->details;
	folder_listing entries;
	*names = &details->format_names;
	if (details->formats_listed)
		return true;
	if (!machine_list(machine, machine->pool, &entries, err, PMU_FOLDER "/%s/format", pmu->name))
		return false;
	vec_each (entry, &entries)
		vec_add(machine->pool, &details->format_names, entry->name);
	details->formats = pool_array(machine->pool, entries.n, struct pmu_format);
	details->formats_listed = true;
	return true;
}

static bool parse_bit(const char *text, uint64_t *bit)
{
	return text_to_u64(text, 10, bit) && *bit < 64;
}

/* "config1:0-7,32" */
static bool parse_format(char *text, struct pmu_format *format)
{
	const char *word = text_trim(strsep(&text, ":"));
	while (format->word < CONFIG_WORDS && !text_equal(word, pmu_config_names[format->word]))
		format->word++;
	while (text) {
		char *range = strsep(&text, ",");
		uint64_t low, high;
		const char *low_text = text_trim(strsep(&range, "-"));
		if (!parse_bit(low_text, &low) || !parse_bit(range ? text_trim(range) : low_text, &high) || high < low)
			return false;
		format->bits |= UINT64_MAX >> (63 - high + low) << low;
	}
	return format->word < CONFIG_WORDS && format->bits;
}

static bool read_format(struct machine *machine, const struct pmu *pmu, const char *name, struct pmu_format *out,
			struct error *err)
{
	struct pmu_format format = { .name = name };
	char *text;
	int rc = machine_read(machine, &text, PMU_FOLDER "/%s/format/%s", pmu->name, name);
	if (rc < 0)
		return error_set(err, -rc, "cannot read %s", machine->path.data);
	char *copy = pool_strdup(machine->pool, text);
	bool ok = parse_format(copy, &format);
	pool_release(copy);
	if (!ok)
		return machine_bad_file(machine, text, "a field such as config:0-7", err);
	*out = format;
	return true;
}

bool pmu_format(struct machine *machine, const struct pmu *pmu, const char *name, const struct pmu_format **format,
		struct error *err)
{
	const string_vec *names;
	*format = NULL;
	if (!pmu_format_names(machine, pmu, &names, err))
		return false;
	for (size_t i = 0; i < names->n; i++) {
		if (text_equal(names->at[i], name)) {
			struct pmu_format *found = &pmu->details->formats[i];
			*format = found;
			return found->name || read_format(machine, pmu, names->at[i], found, err);
		}
	}
	return true;
}

static bool is_qualifier(const char *name)
{
	static const char *const endings[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	return array_any(ending, endings, text_ends_with(name, *ending));
}

bool pmu_alias_names(struct machine *machine, const struct pmu *pmu, const string_vec **names, struct error *err)
{
	struct pmu_details *details = pmu->details;
	folder_listing entries;
	*names = &details->alias_names;
	if (details->aliases_listed)
		return true;
	if (!machine_list(machine, machine->pool, &entries, err, PMU_FOLDER "/%s/events", pmu->name))
		return false;
	details->alias_by_lower_name.pool = machine->pool;
	vec_each (entry, &entries) {
		if (is_qualifier(entry->name)) {
			vec_add(machine->pool, &details->qualifiers, entry->name);
		} else {
			map_intern_text(&details->alias_by_lower_name,
					text_lower(pool_strdup(machine->pool, entry->name)), details->alias_names.n);
			vec_add(machine->pool, &details->alias_names, entry->name);
		}
	}
	details->aliases = pool_array(machine->pool, details->alias_names.n, struct pmu_alias);
	details->aliases_listed = true;
	return true;
}

/* Reads NAME.ending, if the listing had it. */
static bool read_qualifier(struct machine *machine, const struct pmu *pmu, const char *name, const char *ending,
			   char **text, struct error *err)
{
	const string_vec *files = &pmu->details->qualifiers;
	char *file = pool_printf(machine->pool, "%s.%s", name, ending);
	*text = NULL;
	bool listed =
		files->n && bsearch((void *)&file, (const void *)files->at, files->n, sizeof *files->at, text_compare);
	bool ok = !listed || machine_read_optional(machine, text, err, PMU_FOLDER "/%s/events/%s", pmu->name, file);
	pool_release(file);
	if (*text)
		*text = text_trim(*text);
	return ok;
}

static bool read_alias(struct machine *machine, const struct pmu *pmu, const char *name, struct pmu_alias *out,
		       struct error *err)
{
	struct pmu_alias alias = { .name = name, .scale = 1 };
	char *text, *end;
	int rc = machine_read(machine, &text, PMU_FOLDER "/%s/events/%s", pmu->name, name);
	if (rc < 0)
		return error_set(err, -rc, "cannot read %s", machine->path.data);
	alias.terms = pool_strdup(machine->pool, text_trim(text));
	if (!read_qualifier(machine, pmu, name, "unit", &text, err))
		return false;
	alias.unit = text ? pool_strdup(machine->pool, text) : "";
	if (!read_qualifier(machine, pmu, name, "scale", &text, err))
		return false;
	if (text) {
		alias.scale = strtod(text, &end);
		if (*end || !isfinite(alias.scale) || alias.scale <= 0)
			return machine_bad_file(machine, text, "a number above 0", err);
	}
	if (!read_qualifier(machine, pmu, name, "per-pkg", &text, err))
		return false;
	alias.per_package = text && !text_equal(text, "0");
	if (!read_qualifier(machine, pmu, name, "snapshot", &text, err))
		return false;
	alias.snapshot = text && !text_equal(text, "0");
	*out = alias;
	return true;
}

bool pmu_alias(struct machine *machine, const struct pmu *pmu, const char *name, const struct pmu_alias **alias,
	       struct error *err)
{
	const string_vec *names;
	*alias = NULL;
	if (!pmu_alias_names(machine, pmu, &names, err))
		return false;
	char *key = text_lower(pool_strdup(machine->pool, name));
	size_t index = map_find_text(&pmu->details->alias_by_lower_name, key);
	pool_release(key);
	if (index == MAP_ABSENT)
		return true;
	struct pmu_alias *found = &pmu->details->aliases[index];
	*alias = found;
	return found->name || read_alias(machine, pmu, names->at[index], found, err);
}
