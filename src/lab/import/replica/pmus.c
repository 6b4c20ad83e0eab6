/* Makes up the PMUs, formats and aliases that the report's event names need. */
#include "lab/import/replica/replica.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

enum { USUAL_CORE_TYPE = 4, FIRST_OTHER_TYPE = 10, FIELD_STEP = 8, WORD_BITS = 64, CONFIG_WORDS_USED = 3 };

static const char stand_in_pmu[] = "pasted";

/* The PMU of a vendor's event, by the start of its name. */
static const struct vendor_pmu {
	const char *prefix, *pmu;
} vendor_pmus[] = {
	{ "unc_m_", "uncore_imc" },   { "cas_count_", "uncore_imc" }, { "unc_cha_", "uncore_cha" },
	{ "unc_c_", "uncore_cbox" },  { "unc_upi_", "uncore_upi" },   { "unc_iio_", "uncore_iio" },
	{ "unc_m2m_", "uncore_m2m" }, { "unc_p_", "uncore_pcu" },     { "unc_", "uncore_box" },
	{ "energy-", "power" },
};

struct field {
	size_t pmu;
	const char *name;
	int bits;
};

struct declarer {
	struct replica *replica;
	VEC(struct field) fields;
	uint64_t first_code;    /* for aliases: above every event= that the report spells out */
	struct map alias_codes; /* an alias has one code on every kind of core */
};

static size_t find_pmu(const struct replica *replica, const char *name)
{
	vec_each (pmu, &replica->pmus)
		if (text_equal(pmu->name, name))
			return (size_t)(pmu - replica->pmus.at);
	return NO_PMU;
}

static size_t need_pmu(struct replica *replica, const char *name, const char *cpus_key)
{
	size_t index = find_pmu(replica, name);
	if (index != NO_PMU)
		return index;
	uint32_t type = word_in(name, "cpu cpu_core") && find_pmu(replica, "cpu") == NO_PMU &&
					find_pmu(replica, "cpu_core") == NO_PMU
				? USUAL_CORE_TYPE
				: FIRST_OTHER_TYPE + (uint32_t)replica->pmus.n;
	vec_add(replica->pool, &replica->pmus, (struct pmu_draft){ .name = name, .type = type, .cpus_key = cpus_key });
	return replica->pmus.n - 1;
}

static size_t need_core_pmu(struct replica *replica)
{
	return replica->n_core_pmus ? 0 : need_pmu(replica, "cpu", NULL);
}

static size_t need_named_pmu(struct replica *replica, const char *name)
{
	bool counts_anywhere = replica->target != TARGET_CPUS || name_is_core_pmu(name) || text_equal(name, "msr");
	return need_pmu(replica, name, counts_anywhere ? NULL : "cpumask");
}

/* Whether some aggregation unit reads the event on fewer CPUs than it reads another. */
static bool is_on_few_cpus(const struct replica *replica, size_t event, const uint32_t *most_cpus)
{
	for (size_t unit = 0; replica->target == TARGET_CPUS && unit < replica->units.n; unit++) {
		const struct row_series *series = replica_series(replica, event, unit);
		bool is_supported = replica->events.at[event].first->state != PASTED_NOT_SUPPORTED;
		if (is_supported && (!series || (series->n_cpus && series->n_cpus < most_cpus[unit])))
			return true;
	}
	return false;
}

static size_t pmu_for(struct replica *replica, const struct report_event *event, const uint32_t *most_cpus)
{
	const struct name_parts *parts = &event->parts;
	if (parts->kind == NAME_OTHER || (parts->pmu && word_in(parts->pmu, "software tracepoint breakpoint pasted")))
		return NO_PMU;
	if (parts->pmu)
		return need_named_pmu(replica, parts->pmu);
	if (parts->kind == NAME_HARDWARE || parts->kind == NAME_RAW)
		return need_core_pmu(replica);
	if (parts->kind != NAME_ALIAS)
		return NO_PMU;
	array_each (vendor_pmu, vendor_pmus)
		if (!strncasecmp(parts->body, vendor_pmu->prefix, strlen(vendor_pmu->prefix)))
			return need_named_pmu(replica, vendor_pmu->pmu);
	if (is_on_few_cpus(replica, (size_t)(event - replica->events.at), most_cpus))
		return need_named_pmu(replica, "uncore_box");
	return replica->n_core_pmus > 1 ? need_pmu(replica, "any_core", NULL) : need_core_pmu(replica);
}

static void need_field(struct declarer *declarer, size_t pmu, const char *name, uint64_t value, bool is_flag)
{
	int bits = is_flag ? 1 : (WORD_BITS - __builtin_clzll(value | 1) + FIELD_STEP - 1) / FIELD_STEP * FIELD_STEP;
	struct field *known = vec_find(field, &declarer->fields, field->pmu == pmu && text_equal(field->name, name));
	if (known)
		known->bits = MAX(known->bits, bits);
	else if (declarer->fields.n < MOST_REPLICA_EVENTS)
		vec_add(declarer->replica->pool, &declarer->fields, (struct field){ pmu, name, bits });
}

static bool is_file_name(const char *name)
{
	static const char *const taken[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	return !array_any(suffix, taken, text_ends_with(name, *suffix)) &&
	       (isalnum((unsigned char)*name) || *name == '_') && strlen(name) < 200;
}

static struct alias_files alias_for(const struct report_event *event, const char *name, const char *terms)
{
	const char *unit = event->parts.kind == NAME_CLOCK ? "msec" : event->first->unit;
	return (struct alias_files){ name, terms, event->scale_text, *unit ? unit : NULL };
}

/* Gives the alias as sysfs names it, or NULL if it cannot be one. */
static const char *need_alias(struct declarer *declarer, const struct report_event *event, const char *typed)
{
	struct pool *pool = declarer->replica->pool;
	struct pmu_draft *pmu = &declarer->replica->pmus.at[event->pmu];
	if (!is_file_name(typed))
		return NULL;
	char *name = text_lower(pool_strdup(pool, typed));
	if (vec_any(alias, &pmu->aliases, text_equal(alias->name, name)))
		return name;
	uint64_t code = declarer->first_code + map_intern_text(&declarer->alias_codes, name, declarer->alias_codes.n);
	need_field(declarer, event->pmu, "event", code, false);
	vec_add(pool, &pmu->aliases, alias_for(event, name, pool_printf(pool, "event=%#" PRIx64, code)));
	return name;
}

/* Cuts "umask=0x3" at the sign. False if what follows is not a number. A term with no value has 1. */
static bool split_term(char *term, uint64_t *value, bool *is_flag)
{
	char *sign = strchr(term, '=');
	*is_flag = !sign;
	*value = 1;
	if (!sign)
		return true;
	*sign = '\0';
	return text_to_u64(sign + 1, strpbrk(sign + 1, "xX") ? 16 : 10, value);
}

/* Declares the fields. Aliases wait for the second pass, when the codes that are taken are known. */
static void declare_terms(struct declarer *declarer, struct report_event *event, bool with_aliases)
{
	struct pool *pool = declarer->replica->pool;
	string_vec terms = text_split(pool, event->parts.body, ','), spelled = { 0 };
	bool can_be_spelled = true;
	vec_each (term, &terms) {
		char *name = pool_strdup(pool, *term);
		uint64_t value;
		bool is_flag, is_number = split_term(name, &value, &is_flag);
		if (word_in(name, "name period percore metric-id"))
			continue;
		bool is_alias = is_flag && term == terms.at && !word_in(name, "event edge inv any pc");
		bool is_field = is_number && !is_alias && is_file_name(name) &&
				name_split(pool, name).kind != NAME_OTHER &&
				!word_in(name, "config config1 config2 config3 config4");
		if (is_alias && with_aliases)
			need_alias(declarer, event, name);
		if (is_field)
			need_field(declarer, event->pmu, name, value, is_flag);
		if (is_number && word_in(name, "event config") && !with_aliases && value <= UINT16_MAX &&
		    value >= declarer->first_code)
			declarer->first_code = value + 1;
		can_be_spelled &= is_field && !is_flag;
		vec_add(pool, &spelled, *term);
	}
	if (can_be_spelled && spelled.n)
		event->counter =
			pool_printf(pool, "%s/%s/", event->parts.pmu, text_join(pool, spelled.at, spelled.n, ","));
}

static void declare_alias(struct declarer *declarer, struct report_event *event)
{
	const struct pmu_draft *pmu = &declarer->replica->pmus.at[event->pmu];
	bool is_core = name_is_core_pmu(pmu->name);
	if (event->parts.kind == NAME_TERMS) {
		declare_terms(declarer, event, true);
	} else if (event->parts.kind == NAME_ALIAS || (event->parts.kind != NAME_RAW && !is_core)) {
		const char *name = need_alias(declarer, event, event->parts.body);
		event->counter = name ? pool_printf(declarer->replica->pool, "%s/%s/", pmu->name, name) : NULL;
	}
}

/* Gives each field the next free bits. A field for which no room is left is dropped, and its events get stand-ins. */
static void lay_out_fields(struct declarer *declarer)
{
	static const char *const words[CONFIG_WORDS_USED] = { "config", "config1", "config2" };
	struct replica *replica = declarer->replica;
	int *used = pool_array(replica->pool, replica->pmus.n, int);
	for (int is_event = 1; is_event >= 0; is_event--) {
		vec_each (field, &declarer->fields) {
			int *next = &used[field->pmu];
			if (text_equal(field->name, "event") != is_event)
				continue;
			if (*next % WORD_BITS + field->bits > WORD_BITS)
				*next += WORD_BITS - *next % WORD_BITS;
			if (*next >= CONFIG_WORDS_USED * WORD_BITS)
				continue;
			int low = *next % WORD_BITS;
			const char *bits = pool_printf(replica->pool, field->bits > 1 ? "%s:%d-%d" : "%s:%d",
						       words[*next / WORD_BITS], low, low + field->bits - 1);
			vec_add(replica->pool, &replica->pmus.at[field->pmu].formats,
				(struct named_text){ field->name, bits });
			*next += field->bits;
		}
	}
}

static void declare_tracepoints(struct replica *replica)
{
	struct map seen = { .pool = replica->pool };
	vec_each (event, &replica->events) {
		if (event->parts.kind != NAME_TRACEPOINT || !is_file_name(event->parts.body))
			continue;
		event->counter = event->parts.body;
		if (map_add_text(&seen, event->counter))
			vec_add(replica->pool, &replica->tracepoints, event->counter);
	}
}

void replica_declare_pmus(struct replica *replica)
{
	struct declarer declarer = { replica, .first_code = 1, .alias_codes.pool = replica->pool };
	vec_each (event, &replica->events) {
		const char *pmu = event->parts.pmu;
		if (pmu && name_is_core_pmu(pmu) && !word_in(pmu, "cpu cpum_cf") && replica->pmus.n < MOST_CORE_PMUS)
			need_pmu(replica, pmu, "cpus");
	}
	replica->n_core_pmus = replica->pmus.n;

	uint32_t *most_cpus = pool_array(replica->pool, replica->units.n, uint32_t);
	vec_each (series, &replica->all_series)
		if (series->n_cpus > most_cpus[series->unit])
			most_cpus[series->unit] = series->n_cpus;
	vec_each (event, &replica->events) {
		event->pmu = pmu_for(replica, event, most_cpus);
		if (event->pmu != NO_PMU && event->parts.kind == NAME_TERMS)
			declare_terms(&declarer, event, false);
	}
	vec_each (event, &replica->events)
		if (event->pmu != NO_PMU)
			declare_alias(&declarer, event);
	lay_out_fields(&declarer);
	declare_tracepoints(replica);
	if (declarer.fields.n)
		notes_add(replica->notes, "guessed: the PMUs' type numbers, bit fields and event codes");
}

const char *replica_declare_stand_in(struct replica *replica, struct report_event *event)
{
	struct pool *pool = replica->pool;
	event->pmu = need_pmu(replica, stand_in_pmu, NULL);
	struct pmu_draft *pmu = &replica->pmus.at[event->pmu];
	if (!pmu->formats.n)
		vec_add(pool, &pmu->formats, (struct named_text){ "event", "config:0-15" });
	size_t code = pmu->aliases.n + 1;
	const char *name = pool_printf(pool, "event%zu", code);
	vec_add(pool, &pmu->aliases, alias_for(event, name, pool_printf(pool, "event=%zu", code)));
	return pool_printf(pool, "%s/%s/", stand_in_pmu, name);
}
