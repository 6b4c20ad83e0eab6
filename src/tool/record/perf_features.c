/* Reads the feature sections at the end of a file that perf wrote. A section that has been cut off is skipped. */
#include "tool/record/perf_header.h"

#include "base/text.h"

struct feature_reader {
	struct perf_header *header;
	struct recording *recording;
	struct pool *pool;
	struct cursor bytes;
	uint32_t n_cpus;
};

/* Reads the length of a list, and goes through it while there are bytes. */
#define each_item(left, reader) \
	for (uint32_t(left) = TAKE(&(reader)->bytes, uint32_t); (left) && !(reader)->bytes.bad; (left)--)

static const char *take_string(struct feature_reader *reader)
{
	struct cursor text = cursor_split(&reader->bytes, TAKE(&reader->bytes, uint32_t));
	return pool_strndup(reader->pool, text.at, text.left);
}

/* A few bytes can name every CPU, so the lists of one feature may not name more than a machine could need. */
static cpuset parse_cpus(struct feature_reader *reader, const char *text, size_t *n_named)
{
	enum { MOST_NAMED = 16 * CPU_LIMIT };
	struct error unused;
	cpuset cpus = { 0 };
	reader->bytes.bad |= !cpuset_parse(reader->pool, text, &cpus, &unused) || (*n_named += cpus.n) > MOST_NAMED;
	return reader->bytes.bad ? (cpuset){ 0 } : cpus;
}

static struct recorded_cpu *cpu_at(const struct feature_reader *reader, struct cpu cpu)
{
	return recorded_machine_cpu(&reader->recording->machine, cpu);
}

static void knows(const struct feature_reader *reader, enum aggr_mode kind)
{
	reader->recording->unknown_aggrs &= ~(1U << kind);
}

static void read_version(struct feature_reader *reader)
{
	enum { MINORS = 100 };
	char *rest;
	unsigned long major = strtoul(take_string(reader), &rest, 10);
	unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : MINORS;
	if (major < MINORS && minor < MINORS)
		reader->header->release = (int)(major * MINORS + minor);
}

static void read_cpu_count(struct feature_reader *reader)
{
	reader->n_cpus = TAKE(&reader->bytes, uint32_t);
	reader->bytes.bad |= !within_limit(&reader->recording->input->passed, reader->n_cpus, CPU_LIMIT, "CPUs");
}

static void read_command_line(struct feature_reader *reader)
{
	string_vec words = { 0 };
	each_item (left, reader)
		vec_add(reader->pool, &words, take_string(reader));
	reader->recording->run.target_name =
		pool_printf(reader->pool, "'%s'", text_join(reader->pool, words.at, words.n, " "));
}

static void read_events(struct feature_reader *reader)
{
	const struct event_list *list = &reader->recording->run.events;
	reader->bytes.bad |= TAKE(&reader->bytes, uint32_t) != list->events.n;
	uint32_t attr_size = TAKE(&reader->bytes, uint32_t);
	vec_each (event, &list->events) {
		cursor_split(&reader->bytes, attr_size);
		uint64_t n_ids = TAKE(&reader->bytes, uint32_t);
		event->name = take_string(reader);
		cursor_split(&reader->bytes, n_ids * sizeof(uint64_t));
	}
}

static void skip_strings(struct feature_reader *reader)
{
	each_item (left, reader)
		cursor_split(&reader->bytes, TAKE(&reader->bytes, uint32_t));
}

/* Each revision of this feature added to its end. */
static void read_cores(struct feature_reader *reader)
{
	size_t n_named = 0;
	skip_strings(reader);
	each_item (left, reader) {
		const char *siblings = take_string(reader);
		cpuset cpus = parse_cpus(reader, siblings, &n_named);
		vec_each (cpu, &cpus)
			cpu_at(reader, *cpu)->siblings = siblings;
	}
	if (!reader->bytes.left || !reader->n_cpus)
		return;
	for (struct cpu cpu = { 0 }; cpu.number < (int)reader->n_cpus; cpu.number++) {
		int core = TAKE(&reader->bytes, int32_t), socket = TAKE(&reader->bytes, int32_t);
		if (core != -1 || socket != -1) { /* else it was offline */
			cpu_at(reader, cpu)->core = core;
			cpu_at(reader, cpu)->socket = socket;
		}
	}
	knows(reader, AGGR_SOCKET);
	knows(reader, AGGR_DIE);
	knows(reader, AGGR_CORE);
	if (!reader->bytes.left)
		return;
	skip_strings(reader);
	for (struct cpu cpu = { 0 }; cpu.number < (int)reader->n_cpus; cpu.number++) {
		int die = TAKE(&reader->bytes, int32_t);
		if (die != -1)
			cpu_at(reader, cpu)->die = die;
	}
}

static void read_nodes(struct feature_reader *reader)
{
	size_t n_named = 0;
	each_item (left, reader) {
		int node = TAKE(&reader->bytes, int32_t);
		cursor_split(&reader->bytes, 2 * sizeof(uint64_t));
		cpuset cpus = parse_cpus(reader, take_string(reader), &n_named);
		vec_each (cpu, &cpus)
			cpu_at(reader, *cpu)->node = node;
	}
	knows(reader, AGGR_NODE);
}

static void read_caches(struct feature_reader *reader)
{
	size_t n_named = 0;
	if (TAKE(&reader->bytes, uint32_t) != 1) /* the version */
		return;
	each_item (left, reader) {
		uint32_t level = TAKE(&reader->bytes, uint32_t);
		cursor_split(&reader->bytes, 3 * sizeof(uint32_t));
		bool holds_data = !text_equal(take_string(reader), "Instruction");
		take_string(reader);
		cpuset cpus = parse_cpus(reader, take_string(reader), &n_named);
		vec_each (cpu, &cpus)
			if (holds_data && level >= 1 && level <= RECORDED_CACHE_LEVELS)
				cpu_at(reader, *cpu)->caches[level - 1] = cpus.at[0].number;
	}
	if (reader->recording->machine.by_number.n && !(reader->recording->unknown_aggrs & 1U << AGGR_DIE))
		knows(reader, AGGR_CACHE);
}

/* The file does not say of what kind a PMU is. */
static void read_pmus(struct feature_reader *reader)
{
	pmu_list *pmus = &reader->recording->run.pmus;
	each_item (left, reader) {
		struct pmu *pmu = pool_one(reader->pool, struct pmu);
		pmu->type = TAKE(&reader->bytes, uint32_t);
		pmu->name = take_string(reader);
		pmu->kind = text_equal(pmu->name, "cpu") ? PMU_CORE : PMU_OTHER;
		vec_add(reader->pool, pmus, pmu);
		reader->bytes.bad |=
			!within_limit(&reader->recording->input->passed, pmus->n, RECORDED_PMU_LIMIT, "PMUs");
	}
}

static void read_hybrid(struct feature_reader *reader)
{
	enum { MOST_KINDS = 64 };
	size_t n_named = 0;
	each_item (left, reader) {
		const char *name = take_string(reader);
		cpuset cpus = parse_cpus(reader, take_string(reader), &n_named);
		reader->bytes.bad |= left > MOST_KINDS;
		vec_each (pmu, &reader->recording->run.pmus) {
			struct pmu core = { name, (*pmu)->type, PMU_CORE, true, cpus, true };
			if (text_equal((*pmu)->name, name))
				*pmu = pool_copy(reader->pool, &core, 1, sizeof core);
		}
	}
}

static void read_groups(struct feature_reader *reader)
{
	struct event_list *list = &reader->recording->run.events;
	uint64_t end = 0;
	each_item (left, reader) {
		take_string(reader);
		uint64_t first = TAKE(&reader->bytes, uint32_t), n = TAKE(&reader->bytes, uint32_t);
		reader->bytes.bad |= first < end || !n || first + n > list->events.n;
		list->n_groups++;
		for (end = first; !reader->bytes.bad && end < first + n; end++)
			list->events.at[end].group.id = list->n_groups;
	}
}

bool perf_features_read(struct perf_header *header, struct error *err)
{
	static const struct {
		enum feature feature;
		void (*read)(struct feature_reader *reader);
		const char *what;
	} features[] = {
		{ FEATURE_VERSION, read_version, "perf's version" },
		{ FEATURE_CPU_COUNT, read_cpu_count, "the number of CPUs" },
		{ FEATURE_COMMAND_LINE, read_command_line, "the command line" },
		{ FEATURE_EVENTS, read_events, "the list of events" },
		{ FEATURE_CORES, read_cores, "the list of cores" },
		{ FEATURE_NODES, read_nodes, "the list of nodes" },
		{ FEATURE_PMUS, read_pmus, "the list of PMUs" },
		{ FEATURE_GROUPS, read_groups, "the list of groups" },
		{ FEATURE_CACHES, read_caches, "the list of caches" },
		{ FEATURE_HYBRID, read_hybrid, "the list of kinds of core" },
	};
	struct feature_reader reader = { header, header->recording, header->recording->pool };
	array_each (known, features) {
		if (!perfdata_input_feature(reader.recording->input, reader.pool, known->feature, &reader.bytes, err))
			return false;
		if (reader.bytes.bad)
			continue;
		known->read(&reader);
		if (reader.bytes.bad)
			return perfdata_input_damaged(reader.recording->input, known->what, err);
	}
	return true;
}
