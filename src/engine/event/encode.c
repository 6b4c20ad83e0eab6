/* encode.c: from terms such as event=0x3c to the bits of an attr. */
#include "base/text.h"
#include "engine/event/generic.h"
#include "engine/event/resolver.h"

#include <inttypes.h>

static const char *const other_terms[] = {
	"name", "period", "percore", "metric-id", "cpu", "legacy-hardware-config", "legacy-cache-config"
};

/* The bits that one list of terms sets. Terms that overlap are ORed, as in perf. */
struct config_bits {
	uint64_t values[CONFIG_WORDS], covered[CONFIG_WORDS];
};

bool term_is_built_in(const char *name)
{
	return array_any(word, pmu_config_names, text_equal(name, *word)) ||
	       array_any(other, other_terms, text_equal(name, *other));
}

void terms_add_built_in(struct pool *pool, string_vec *names)
{
	array_each (word, pmu_config_names)
		vec_add(pool, names, *word);
	array_each (other, other_terms)
		vec_add(pool, names, *other);
}

static bool term_number(const struct term *term, uint64_t *number, struct error *err)
{
	*number = 1;
	if (!term->value)
		return true;
	bool hexadecimal = text_after(term->value, "0x") || text_after(term->value, "0X");
	if (text_to_u64(term->value, hexadecimal ? 16 : 10, number))
		return true;
	error_usage(err, "the term '%.80s' needs a number of at most 64 bits, not '%.80s'", term->name, term->value);
	return error_hint(err, "write it in decimal, or in hexadecimal after 0x");
}

static bool fill_field(const struct pmu_format *format, uint64_t number, struct config_bits *config, struct error *err)
{
	uint64_t rest = number, bits = 0;
	for (uint64_t left = format->bits; left; left &= left - 1, rest >>= 1)
		if (rest & 1)
			bits |= left & -left;
	if (rest) {
		uint64_t most = UINT64_MAX >> (64 - __builtin_popcountll(format->bits));
		return error_usage(
			err, "%#" PRIx64 " is too big for the term '%s', whose maximum is %" PRIu64 " (%#" PRIx64 ")",
			number, format->name, most, most);
	}
	config->values[format->word] |= bits;
	config->covered[format->word] |= format->bits;
	return true;
}

/* Appends the CPUs of the PMUs that `name` matches, if any does. A PMU that lists none has them all. */
static bool add_cpus_of_pmus(struct resolver *resolver, const char *name, const cpuset *present, cpuset *cpus)
{
	pmu_list pmus = { 0 };
	if (!pmu_matching(resolver->machine, name, resolver->scratch, &pmus, resolver->err))
		return false;
	vec_each (pmu, &pmus)
		vec_each (cpu, (*pmu)->has_cpus ? &(*pmu)->cpus : present)
			cpuset_add(resolver->list->pool, cpus, *cpu);
	if (pmus.n)
		return true;
	error_usage(resolver->err, "cpu=%.80s is neither a PMU nor CPUs of this machine", name);
	return error_hint(resolver->err, "its CPUs are %s; write cpu=0-1, or cpu=0,cpu=2",
			  cpuset_text(resolver->scratch, present));
}

/* Each cpu= adds CPUs, by their numbers or as those of a PMU. */
static bool apply_cpus(struct resolver *resolver, const char *value, struct event *event)
{
	struct pool *pool = resolver->list->pool;
	cpuset *cpus = event->cpus ? (cpuset *)event->cpus : pool_one(pool, cpuset), listed;
	const cpuset *present;
	struct error not_a_list;
	event->cpus = cpus;
	if (!topology_present(resolver->machine, &present, resolver->err))
		return false;
	if (!cpuset_parse(resolver->scratch, value, &listed, &not_a_list) ||
	    !cpuset_intersect(resolver->scratch, &listed, present).n)
		return add_cpus_of_pmus(resolver, value, present, cpus);
	vec_each (cpu, &listed)
		cpuset_add(pool, cpus, *cpu);
	return true;
}

/* The number of a generic event, to be counted on the core PMU that was named. */
static bool apply_legacy(struct resolver *resolver, const struct term *term, uint64_t number,
			 struct config_bits *config, struct event *event)
{
	const struct pmu *pmu = event->pmu;
	if (!pmu || pmu->kind != PMU_CORE)
		return error_usage(resolver->err, "the term '%s' is for a core PMU", term->name);
	event->attr.base.type = text_equal(term->name, "legacy-cache-config") ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
	config->values[0] |= pmu->hybrid ? (uint64_t)pmu->type << EXTENDED_TYPE_SHIFT : 0;
	return fill_field(&(struct pmu_format){ term->name, 0, UINT32_MAX }, number, config, resolver->err);
}

static bool apply_built_in(struct resolver *resolver, const struct term *term, struct config_bits *config,
			   struct event *event)
{
	uint64_t number;
	if (text_equal(term->name, "name") || text_equal(term->name, "metric-id") || text_equal(term->name, "cpu")) {
		if (!term->value)
			return error_usage(resolver->err, "the term '%s' has no value", term->name);
		if (text_equal(term->name, "cpu"))
			return apply_cpus(resolver, term->value, event);
		if (text_equal(term->name, "name")) {
			event->name = event->unique_name = pool_strdup(resolver->list->pool, term->value);
			event->named = true;
		}
		return true;
	}
	if (!term_number(term, &number, resolver->err))
		return false;
	if (text_after(term->name, "legacy-"))
		return apply_legacy(resolver, term, number, config, event);
	if (text_equal(term->name, "percore")) {
		event->percore = number == 1;
		return number <= 1 || error_usage(resolver->err, "the term 'percore' is 0 or 1, not %s", term->value);
	}
	for (unsigned word = 0; word < CONFIG_WORDS; word++)
		if (text_equal(term->name, pmu_config_names[word]))
			return fill_field(&(struct pmu_format){ term->name, word, UINT64_MAX }, number, config,
					  resolver->err);
	return true; /* a period matters only to sampling */
}

static bool apply_term(struct resolver *resolver, const struct pmu *pmu, const struct term *term,
		       struct config_bits *config, struct event *event)
{
	const struct pmu_format *format = NULL;
	uint64_t number;
	/* A PMU's own term named cpu is older than perf's, and keeps its meaning. */
	bool built_in = term_is_built_in(term->name), may_be_format = !built_in || text_equal(term->name, "cpu");
	if (pmu && may_be_format && !pmu_format(resolver->machine, pmu, term->name, &format, resolver->err))
		return false;
	if (format)
		return term_number(term, &number, resolver->err) && fill_field(format, number, config, resolver->err);
	if (built_in)
		return apply_built_in(resolver, term, config, event);
	if (pmu && !term->value && generic_raw(term->name, true, &number))
		return fill_field(&(struct pmu_format){ term->name, 0, UINT64_MAX }, number, config, resolver->err);
	return unknown_term(resolver, pmu, term->name, false);
}

static bool has_term(const term_list *terms, size_t first, const char *name)
{
	for (size_t i = first; i < terms->n; i++)
		if (text_equal(terms->at[i].name, name))
			return true;
	return false;
}

static bool is_zero(const struct term *term)
{
	uint64_t number;
	return term->value && text_to_u64(term->value, 0, &number) && number == 0;
}

static bool apply_alias(struct resolver *resolver, const struct pmu *pmu, const struct pmu_alias *alias,
			const term_list *user_terms, struct config_bits *config, struct event *event)
{
	term_list terms = { 0 };
	bool ok = syntax_parse_terms(resolver->scratch, alias->terms, &terms, resolver->err);
	for (size_t i = 0; ok && i < terms.n; i++) {
		const struct term *term = &terms.at[i];
		/* A zero sets no bit, so it does not matter whether this kernel knows the term. */
		if (has_term(user_terms, 0, term->name) || has_term(&terms, i + 1, term->name) || is_zero(term))
			continue;
		if (text_same(term->value, "?")) {
			error_usage(resolver->err, "the event '%s' needs a value for '%s'", alias->name, term->name);
			return error_hint(resolver->err, "write it as %s/%s,%s=NUMBER/", pmu->name, alias->name,
					  term->name);
		}
		ok = apply_term(resolver, pmu, term, config, event);
	}
	if (!ok)
		return error_prefix(resolver->err, "'%s' stands for '%.200s': ", alias->name, alias->terms);
	event->unit = alias->unit;
	event->scale = alias->scale;
	event->per_package = alias->per_package;
	event->snapshot = alias->snapshot;
	event->retire_latency = alias->retire_latency;
	return true;
}

bool encode_terms(struct resolver *resolver, const struct pmu *pmu, const struct pmu_alias *alias,
		  const term_list *terms, struct event *event)
{
	union counter_attr *attr = &event->attr;
	struct config_bits from_alias = { .values = { attr->base.config, attr->base.config1, attr->base.config2,
						      attr->config3, attr->config4 } };
	struct config_bits from_user = { 0 };
	if (alias && !apply_alias(resolver, pmu, alias, terms, &from_alias, event))
		return false;
	vec_each (term, terms)
		if (!apply_term(resolver, pmu, term, &from_user, event))
			return false;
	uint64_t words[CONFIG_WORDS];
	for (unsigned i = 0; i < CONFIG_WORDS; i++)
		words[i] = (from_alias.values[i] & ~from_user.covered[i]) | from_user.values[i];
	attr->base.config = words[0];
	attr->base.config1 = words[1];
	attr->base.config2 = words[2];
	attr->config3 = words[3];
	attr->config4 = words[4];
	return true;
}
