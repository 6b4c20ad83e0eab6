/* entry.c: turns one JSON object of a table into an event or a metric. */
#include "engine/event/tables/internal.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

struct pair {
	const char *key, *value;
};

/* Fields that take the place of EventCode. The first that an event has is used. */
static const struct pair selectors[] = { { "ConfigCode", "config" }, { "EventidCode", "eventid" } };

static const struct pair qualifiers[] = {
	{ "AnyThread", "any" },         { "PortMask", "ch_mask" },        { "CounterMask", "cmask" },
	{ "EdgeDetect", "edge" },       { "FCMask", "fc_mask" },          { "Invert", "inv" },
	{ "UMask", "umask" },           { "NodeType", "type" },           { "RdWrMask", "rdwrmask" },
	{ "EnAllCores", "enallcores" }, { "EnAllSlices", "enallslices" }, { "SliceId", "sliceid" },
	{ "ThreadMask", "threadmask" },
};

/* Intel's events that need a second register, and the term that sets it. */
static const struct extra_register {
	uint64_t msr;
	const char *term;
} extra_registers[] = { { 0x1a6, "offcore_rsp" }, { 0x1a7, "offcore_rsp" }, { 0x3e0, "offcore_rsp" },
			{ 0x3e1, "offcore_rsp" }, { 0x3e2, "offcore_rsp" }, { 0x3e3, "offcore_rsp" },
			{ 0x3f6, "ldlat" },       { 0x3f7, "frontend" } };

/* For these, Intel's tables give the number of a fixed counter. Linux wants the architectural event. */
static const struct pair fixed_counters[] = {
	{ "inst_retired.any", "event=0xc0" },
	{ "cpu_clk_unhalted.thread", "event=0x3c" },
	{ "cpu_clk_unhalted.core", "event=0x3c" },
	{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=0x1" },
	{ "cpu_clk_unhalted.ref", "event=0,umask=0x3" },
};

/* Units whose PMU the rule in pmu_of_unit() does not give. */
static const struct pair unit_pmus[] = {
	{ "CBO", "uncore_cbox" },
	{ "SBO", "uncore_sbox" },
	{ "QPI LL", "uncore_qpi" },
	{ "UPI LL", "uncore_upi" },
	{ "iMPH-U", "uncore_arb" },
	{ "L3PMC", "amd_l3" },
	{ "DFPMC", "amd_df" },
	{ "UMCPMC", "amd_umc" },
	{ "CPU-M-CF", "cpum_cf" },
	{ "CPU-M-SF", "cpum_sf" },
	{ "PAI-CRYPTO", "pai_crypto" },
	{ "PAI-EXT", "pai_ext" },
	{ "cpu", NULL },
	{ "core", NULL },
};

const char *entry_field(const struct entry *entry, const char *key)
{
	const char *text = source_member(entry->own, key);
	if (!text && entry->standard)
		text = source_member(entry->standard, key);
	return text && *text ? text : NULL;
}

static const char *copy_field(struct pool *pool, const struct entry *entry, const char *key)
{
	const char *text = entry_field(entry, key);
	return text ? pool_strdup(pool, text) : NULL;
}

/* Without its last full stop, as perf lists it. */
static const char *copy_description(struct pool *pool, const struct entry *entry, const char *key)
{
	const char *text = entry_field(entry, key);
	size_t length = text ? strlen(text) : 0;
	while (length && strchr(". \n", text[length - 1]))
		length--;
	return length ? pool_strndup(pool, text, length) : NULL;
}

/* 0 if it is absent. Of alternatives, as in "0xB7, 0xBB", the first: the kernel moves on to the second by itself. */
static bool read_number(const struct entry *entry, const char *key, uint64_t *number, struct error *err)
{
	const char *text = entry_field(entry, key);
	*number = 0;
	if (!text)
		return true;
	char first[40] = "";
	size_t length = strcspn(text, ",");
	if (length < sizeof first)
		memcpy(first, text, length);
	const char *digits = text_trim(first);
	return text_to_u64(digits, strncasecmp(digits, "0x", 2) ? 10 : 16, number) ||
	       error_set(err, 0, "%s is \"%s\", which is not a number", key, text);
}

static bool read_flag(const struct entry *entry, const char *key)
{
	const char *text = entry_field(entry, key);
	return text && !text_equal(text, "0") && strcasecmp(text, "false") != 0;
}

/* "6.1e-5MiB". Leaves *scale and *unit alone if there is none. */
static bool read_scale(struct pool *pool, const struct entry *entry, double *scale, const char **unit,
		       struct error *err)
{
	const char *text = entry_field(entry, "ScaleUnit");
	if (!text)
		return true;
	char *end;
	*scale = strtod(text, &end);
	if (!isfinite(*scale) || *scale <= 0 || *end == ',')
		return error_set(err, 0, "ScaleUnit is \"%s\", which is not a factor and a unit, as in 0.5MB", text);
	*unit = text_trim(pool_strdup(pool, end));
	return true;
}

static bool read_latency(const struct entry *entry, double *mean, struct error *err)
{
	const char *text = entry_field(entry, "RetirementLatencyMean");
	char *end;
	if (!text)
		return true;
	*mean = strtod(text, &end);
	return (!*end && isfinite(*mean) && *mean >= 0) ||
	       error_set(err, 0, "RetirementLatencyMean is \"%s\", which is not a number of cycles", text);
}

static bool is_hybrid_core(const char *pmu)
{
	return pmu && text_after(pmu, "cpu_");
}

static const char *pmu_of_unit(struct pool *pool, const struct entry *entry)
{
	const char *unit = entry_field(entry, "Unit");
	if (!unit)
		return entry->core_pmu;
	array_each (known, unit_pmus)
		if (!strcasecmp(unit, known->key))
			return known->value ?: entry->core_pmu;
	char *name = text_lower(pool_strdup(pool, unit));
	if (!text_equal(entry->arch, "x86") || is_hybrid_core(name) || text_after(name, "uncore_"))
		return name;
	return pool_printf(pool, "uncore_%s", name);
}

static void put_term(struct buffer *terms, const char *name, uint64_t value)
{
	buffer_printf(terms, "%s%s=%#" PRIx64, terms->length ? "," : "", name, value);
}

static bool put_selector(const struct entry *entry, struct buffer *terms, struct error *err)
{
	uint64_t code, extension;
	array_each (selector, selectors) {
		if (!entry_field(entry, selector->key))
			continue;
		if (!read_number(entry, selector->key, &code, err))
			return false;
		put_term(terms, selector->value, code);
		return true;
	}
	if (!read_number(entry, "EventCode", &code, err) || !read_number(entry, "ExtSel", &extension, err))
		return false;
	put_term(terms, "event", code | extension << 8);
	return true;
}

static bool put_extra_register(const struct entry *entry, struct buffer *terms, struct error *err)
{
	uint64_t msr, value;
	if (!read_number(entry, "MSRIndex", &msr, err) || !read_number(entry, "MSRValue", &value, err))
		return false;
	array_each (known, extra_registers)
		if (known->msr == msr) {
			put_term(terms, known->term, value);
			return true;
		}
	return !msr || error_set(err, 0, "MSRIndex is %#" PRIx64 ", a register that pmulab cannot set", msr);
}

/* Intel's newer I/O events repeat their PortMask and FCMask in the high bits of their UMask, where the hardware has
 * them. Linux has a term for each, and only 8 bits of umask. */
static uint64_t without_repeated_masks(const struct entry *entry, uint64_t umask)
{
	uint64_t ports, classes;
	struct error ignored;
	bool repeated = read_number(entry, "PortMask", &ports, &ignored) &&
			read_number(entry, "FCMask", &classes, &ignored) && umask >> 8 == (ports << 4 | classes << 16);
	return repeated ? umask & 0xff : umask;
}

static bool put_terms(const struct entry *entry, struct buffer *terms, struct error *err)
{
	if (!put_selector(entry, terms, err))
		return false;
	array_each (qualifier, qualifiers) {
		uint64_t value;
		if (!read_number(entry, qualifier->key, &value, err))
			return false;
		if (text_equal(qualifier->key, "UMask"))
			value = without_repeated_masks(entry, value);
		if (value)
			put_term(terms, qualifier->value, value);
	}
	/* Older tables also use this field for "null" or for a register's name. */
	const char *filter = entry_field(entry, "Filter");
	if (filter && strchr(filter, '='))
		buffer_printf(terms, ",%s", filter);
	return put_extra_register(entry, terms, err);
}

/* Tables that were imported from a perf binary hold its finished "PMU/TERMS/". */
static bool take_encoding(struct pool *pool, const char *encoding, struct vendor_event *event, struct error *err)
{
	string_vec parts = text_split(pool, encoding, '/');
	if (parts.n != 3 || !*parts.at[0] || !*parts.at[1] || *parts.at[2])
		return error_set(err, 0, "Encoding is \"%s\", which is not PMU/TERMS/", encoding);
	event->pmu = text_equal(parts.at[0], "cpu") ? NULL : parts.at[0];
	event->terms = parts.at[1];
	return true;
}

static bool encode(struct pool *pool, const struct entry *entry, struct vendor_event *event, struct error *err)
{
	const char *encoding = entry_field(entry, "Encoding");
	if (encoding)
		return take_encoding(pool, encoding, event, err);
	event->pmu = pmu_of_unit(pool, entry);
	array_each (fixed, fixed_counters)
		if (!strcasecmp(event->name, fixed->key) && text_equal(entry->arch, "x86")) {
			event->terms = fixed->value;
			return true;
		}
	struct buffer terms = { .pool = pool };
	if (!put_terms(entry, &terms, err))
		return false;
	event->terms = buffer_text(&terms);
	return true;
}

bool entry_to_event(struct pool *pool, const struct entry *entry, struct vendor_event *event, struct error *err)
{
	const char *topic = copy_field(pool, entry, "Topic");
	*event = (struct vendor_event){
		.name = copy_field(pool, entry, "EventName"),
		.compat = copy_field(pool, entry, "Compat"),
		.unit = "",
		.scale = 1,
		.per_package = read_flag(entry, "PerPkg"),
		.deprecated = read_flag(entry, "Deprecated"),
		.topic = topic ? topic : entry->topic,
		.description = copy_description(pool, entry, "BriefDescription"),
		.long_description = copy_description(pool, entry, "PublicDescription"),
		.source = entry->path,
	};
	if (!event->description)
		event->description = event->long_description;
	return read_scale(pool, entry, &event->scale, &event->unit, err) &&
	       read_latency(entry, &event->retire_latency, err) && encode(pool, entry, event, err);
}

bool entry_to_metric(struct pool *pool, const struct entry *entry, struct metric_definition *metric, struct error *err)
{
	const char *pmu = pmu_of_unit(pool, entry), *compat = copy_field(pool, entry, "Compat");
	*metric = (struct metric_definition){
		.name = copy_field(pool, entry, "MetricName"),
		.expression = copy_field(pool, entry, "MetricExpr"),
		.source = entry->path,
		.groups = copy_field(pool, entry, "MetricGroup"),
		.threshold = copy_field(pool, entry, "MetricThreshold"),
		.pmu = compat || is_hybrid_core(pmu) ? pmu : entry->core_pmu,
		.compat = compat,
		.constraint = copy_field(pool, entry, "MetricConstraint"),
		.groups_not_grouped = copy_field(pool, entry, "MetricgroupNoGroup"),
		.default_heading = copy_field(pool, entry, "DefaultMetricgroupName"),
		.aggregation = copy_field(pool, entry, "AggregationMode"),
		.description = copy_description(pool, entry, "BriefDescription"),
		.long_description = copy_description(pool, entry, "PublicDescription"),
	};
	if (!metric->expression)
		return error_set(err, 0, "it has no MetricExpr");
	return read_scale(pool, entry, &metric->scale, &metric->unit, err);
}
