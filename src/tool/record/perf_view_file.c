/* The parts of a file that stand before and after its records. */
#include "tool/record/perf_view.h"

void perf_view_put_file_start(const struct perf_view *view, struct file_header *header, struct buffer *out)
{
	size_t n = view->events.n, attr_size = VIEW_ATTR_SIZE + sizeof(struct section);
	struct section attrs = { sizeof *header + n * sizeof(uint64_t), n * attr_size };
	*header = (struct file_header){ FILE_MAGIC, sizeof *header, attr_size, attrs, { attrs.offset + attrs.size } };
	buffer_add(out, header, sizeof *header);
	for (size_t i = 0; i < n; i++)
		PUT(out, uint64_t, i + 1);
	for (size_t i = 0; i < n; i++) {
		struct section ids = { sizeof *header + i * sizeof(uint64_t), sizeof(uint64_t) };
		perf_view_put_attr(&view->events.at[i], out);
		buffer_add(out, &ids, sizeof ids);
	}
}

/* perf works out how much of a feature it has read as if each string were padded to 64 bytes. */
static void put_string(struct buffer *out, const char *text)
{
	enum { STEP = 64 };
	size_t length = strlen(text), size = (length / STEP + 1) * STEP;
	PUT(out, uint32_t, (uint32_t)size);
	buffer_add(out, text, length);
	buffer_fill(out, 0, size - length);
}

static void put_cpu_count(const struct perf_view *view, struct buffer *out)
{
	uint32_t online = (uint32_t)vec_count(cpu, &view->machine->by_number, *cpu);
	/* A recording of tasks has no CPUs, but perf 7.3 warns unless it is told of some. */
	PUT(out, uint32_t, (uint32_t)view->machine->by_number.n ?: 1);
	PUT(out, uint32_t, online ?: 1);
}

static void put_command_line(const struct perf_view *view, struct buffer *out)
{
	PUT(out, uint32_t, (uint32_t)view->command_line.n);
	vec_each (word, &view->command_line)
		put_string(out, *word);
}

static void put_events(const struct perf_view *view, struct buffer *out)
{
	PUT(out, uint32_t, (uint32_t)view->events.n);
	PUT(out, uint32_t, VIEW_ATTR_SIZE);
	for (size_t i = 0; i < view->events.n; i++) {
		perf_view_put_attr(&view->events.at[i], out);
		PUT(out, uint32_t, 1);
		put_string(out, view->events.at[i].name);
		PUT(out, uint64_t, i + 1);
	}
}

enum sharing { SAME_SOCKET, SAME_DIE, SAME_CORE, SAME_NODE, SAME_L1 /* and the other levels */ };

struct neighbours {
	int id;
	cpuset cpus;
};

typedef VEC(struct neighbours) neighbourhoods;

/* A CPU that has no node, or no such cache, is in none. */
static neighbourhoods find_neighbours(const struct perf_view *view, unsigned sharing)
{
	struct map by_key = { .pool = view->pool };
	neighbourhoods all = { 0 };
	vec_each (each, &view->machine->by_number) {
		const struct recorded_cpu *cpu = *each;
		if (!cpu)
			continue;
		int key[] = { cpu->socket, cpu->die, cpu->core };
		size_t key_size = (sharing < SAME_NODE ? sharing + 1 : 1) * sizeof *key;
		if (sharing >= SAME_NODE &&
		    (*key = sharing == SAME_NODE ? cpu->node : cpu->caches[sharing - SAME_L1]) < 0)
			continue;
		size_t pos = map_intern(&by_key, key, key_size, all.n);
		struct neighbours *own =
			pos < all.n ? &all.at[pos] : vec_add(view->pool, &all, (struct neighbours){ *key });
		vec_add(view->pool, &own->cpus, (struct cpu){ cpu->number });
	}
	return all;
}

static void put_cpu_lists(const struct perf_view *view, enum sharing sharing, struct buffer *out)
{
	neighbourhoods all = find_neighbours(view, sharing);
	PUT(out, uint32_t, (uint32_t)all.n);
	vec_each (each, &all)
		put_string(out, cpuset_text(view->pool, &each->cpus));
}

static void put_cores(const struct perf_view *view, struct buffer *out)
{
	put_cpu_lists(view, SAME_SOCKET, out);
	put_cpu_lists(view, SAME_CORE, out);
	vec_each (cpu, &view->machine->by_number) {
		PUT(out, int32_t, *cpu ? (*cpu)->core : -1);
		PUT(out, int32_t, *cpu ? (*cpu)->socket : -1);
	}
	put_cpu_lists(view, SAME_DIE, out);
	vec_each (cpu, &view->machine->by_number)
		PUT(out, int32_t, *cpu ? (*cpu)->die : -1);
}

static void put_nodes(const struct perf_view *view, struct buffer *out)
{
	neighbourhoods nodes = find_neighbours(view, SAME_NODE);
	PUT(out, uint32_t, (uint32_t)nodes.n);
	vec_each (node, &nodes) {
		PUT(out, int32_t, node->id);
		buffer_fill(out, 0, 2 * sizeof(uint64_t)); /* its memory */
		put_string(out, cpuset_text(view->pool, &node->cpus));
	}
}

static void put_caches(const struct perf_view *view, struct buffer *out)
{
	neighbourhoods levels[RECORDED_CACHE_LEVELS];
	size_t n = 0;
	for (unsigned i = 0; i < RECORDED_CACHE_LEVELS; i++) {
		levels[i] = find_neighbours(view, SAME_L1 + i);
		n += levels[i].n;
	}
	PUT(out, uint32_t, 1); /* the version */
	PUT(out, uint32_t, (uint32_t)n);
	for (unsigned i = 0; i < RECORDED_CACHE_LEVELS; i++) {
		vec_each (cache, &levels[i]) {
			PUT(out, uint32_t, i + 1);
			buffer_fill(out, 0, 3 * sizeof(uint32_t)); /* its geometry */
			put_string(out, i ? "Unified" : "Data");
			put_string(out, "");
			put_string(out, cpuset_text(view->pool, &cache->cpus));
		}
	}
}

void perf_view_put_features(const struct perf_view *view, struct file_header *header, struct buffer *out)
{
	static const struct {
		enum feature feature;
		bool is_of_cpus;
		void (*put)(const struct perf_view *view, struct buffer *out);
	} all[] = {
		{ FEATURE_CPU_COUNT, false, put_cpu_count }, { FEATURE_COMMAND_LINE, false, put_command_line },
		{ FEATURE_EVENTS, false, put_events },       { FEATURE_CORES, true, put_cores },
		{ FEATURE_NODES, true, put_nodes },          { FEATURE_STAT, false, NULL },
		{ FEATURE_CACHES, true, put_caches },
	};
	struct buffer contents = { .pool = view->pool };
	VEC(struct section) sections = { 0 };
	array_each (known, all) {
		size_t start = contents.length;
		if (known->is_of_cpus && !view->run->counts_cpus)
			continue;
		if (known->put)
			known->put(view, &contents);
		vec_add(view->pool, &sections, (struct section){ start, contents.length - start });
		header->features[0] |= UINT64_C(1) << known->feature;
	}
	vec_each (section, &sections) {
		section->offset += header->data.offset + header->data.size + sections.n * sizeof *section;
		buffer_add(out, section, sizeof *section);
	}
	buffer_add(out, buffer_text(&contents), contents.length);
}
