/* Recordings in perf's own form, built here byte by byte: two sockets, with CPUs 0 and 1 on the first. */
#include "output/writer.h"
#include "support/test.h"
#include "tool/record/playback.h"
#include "tool/record/supplement.h"
#include "tool/stat/job.h"

static const struct row_of_test {
	const char *name, *args;
	const char *wanted; /* in the CSV, the notes or the error */
	uint64_t mode;
	const char *version;
	enum cpu_map_type map;
	bool old, pipe, unfinished, hybrid, intervals, tasks, misses_a_read, stray_cpu, has_tool_event;
} rows[] = {
	{ "each reading is scaled, then added", "", "500,,cycles,3500,87.50", 1 },
	{ "an event with no readings was not supported", "", "<not supported>,,instructions", 1 },
	{ "boxes are merged, with their unit and scale", "--per-socket", "S1,1,30.00,MiB,uncore_box/ticks/", 1 },
	{ "-A tells the boxes apart", "", "CPU2,20.00,MiB,uncore_box_1/ticks/", 0 },
	{ "a list of CPUs", "--per-node", "N1,2,300,,cycles", 1, .map = CPU_MAP_LIST },
	{ "a mask of 64 bits", "--per-die", "S1-D1,2,300,,cycles", 1, .map = CPU_MAP_MASK },
	{ "a range of CPUs", "--per-cache", "S1-D1-L3-ID2,2,300,,cycles", 1, .map = CPU_MAP_RANGE },
	{ "6.12 means cores by 6", "", "S1-D1-C1,1,200,,cycles", 6, "6.12.3" },
	{ "6.6 means them by 5", "", "S1-D1-C1,1,200,,cycles", 5, "6.6" },
	{ "6.1 means them by 4", "", "S1-D1-C1,1,200,,cycles", 4, "6.1.9", .old = true },
	{ "an unknown mode is the whole", "", "500,,cycles", 77 },
	{ "clusters were never saved", "--per-cluster", "does not say where its CPUs are", 1 },
	{ "so each CPU is shown", "", "CPU3,200,,cycles", 4 },
	{ "a pipe has names", "", "500,,cycles", 1, .pipe = true },
	{ "but no topology", "--per-socket", "does not say where its CPUs are", 1, .pipe = true },
	{ "an unfinished file's events go by their numbers", "", "500,,cpu-cycles", 1, .unfinished = true },
	{ "even those with no generic name", "", "MiB,type14/config=0x1/", 1, .unfinished = true },
	{ "and it is said to be cut short", "", "cut short", 1, .unfinished = true },
	{ "intervals are differences", "", "2.000000000,500,,cycles", 1, .intervals = true },
	{ "and can be summed up", "--summary", "summary,1000,,cycles", 1, .intervals = true },
	{ "a missing read is no zero", "-A", "2.000000000,CPU1,<not counted>", 1, .intervals = true,
	  .misses_a_read = true },
	{ "and is noted", "", "cycles: partial", 1, .intervals = true, .misses_a_read = true },
	{ "threads", "--per-thread", "worker-101,100,,cycles", 1, .tasks = true },
	{ "tasks have no CPUs", "-A", "does not hold counts by CPU", 1, .tasks = true },
	{ "CPUs have no threads", "--per-thread", "does not hold counts by thread", 1 },
	{ "kinds of core keep their rows", "", "15.00,MiB,uncore_box_0/ticks/", 1, .hybrid = true },
	{ "7.3 saves duration_time with no id", "", "500,,cycles", 1, .has_tool_event = true },
	{ "a reading from a CPU that is in no map", "", "is damaged", 1, .stray_cpu = true },
};

static const struct {
	uint32_t type;
	uint64_t config;
	const char *name;
} events[] = {
	{ 0, 0, "cycles" }, { 0, 1, "instructions" }, { 14, 1, "uncore_box/ticks/" }, { 15, 1, "uncore_box/ticks/" }
};

#define WORDS(out, type, ...) buffer_add(out, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))
#define RECORD(out, kind, ...)                          \
	do {                                            \
		size_t start = record_begin(out, kind); \
		__VA_ARGS__;                            \
		record_end(out, start);                 \
	} while (0)

static void put_attr(struct buffer *out, size_t i)
{
	struct perf_event_attr attr = { events[i].type, PERF_ATTR_SIZE_VER0, events[i].config };
	buffer_add(out, &attr, PERF_ATTR_SIZE_VER0);
}

static void put_string(struct buffer *out, const char *text)
{
	PUT(out, uint32_t, strlen(text) + 1);
	buffer_add(out, text, strlen(text) + 1);
}

static void put_strings(struct buffer *out, const char *list)
{
	string_vec words = text_split(test_pool(), list, ' ');
	PUT(out, uint32_t, words.n);
	vec_each (word, &words)
		put_string(out, *word);
}

static void put_feature(struct buffer *out, const struct row_of_test *row, enum feature feature)
{
	if (feature == FEATURE_VERSION)
		put_string(out, row->version ?: "");
	if (feature == FEATURE_CPU_COUNT)
		WORDS(out, uint32_t, 4, 4);
	if (feature == FEATURE_COMMAND_LINE)
		put_strings(out, "perf stat record");
	if (feature == FEATURE_EVENTS) {
		WORDS(out, uint32_t, ARRAY_LENGTH(events), PERF_ATTR_SIZE_VER0);
		for (size_t i = 0; i < ARRAY_LENGTH(events); i++) {
			put_attr(out, i);
			PUT(out, uint32_t, 0);
			put_string(out, events[i].name);
		}
	}
	if (feature == FEATURE_CORES) {
		put_strings(out, "0-1 2-3");
		put_strings(out, "0 1 2 3");
		WORDS(out, uint32_t, 0, 0, 1, 0, 0, 1, 1, 1);
		put_strings(out, "0-1 2-3");
		WORDS(out, uint32_t, 0, 0, 1, 1);
	}
	if (feature == FEATURE_GROUPS) {
		put_strings(out, "{anon_group}");
		WORDS(out, uint32_t, 0, 2);
	}
	if (feature == FEATURE_CACHES)
		PUT(out, uint32_t, 1);
	if (feature == FEATURE_NODES || feature == FEATURE_PMUS || feature == FEATURE_CACHES ||
	    feature == FEATURE_HYBRID)
		PUT(out, uint32_t, 2);
	for (uint32_t i = 0; i < 2; i++) {
		if (feature == FEATURE_NODES)
			WORDS(out, uint32_t, i, 0, 0, 0, 0);
		if (feature == FEATURE_PMUS)
			PUT(out, uint32_t, 14 + i);
		if (feature == FEATURE_PMUS || feature == FEATURE_HYBRID)
			put_string(out, i ? "uncore_box_1" : "uncore_box_0");
		if (feature == FEATURE_CACHES) {
			WORDS(out, uint32_t, 3, 64, 1, 1);
			put_string(out, "Unified");
			put_string(out, "1K");
		}
		if (feature == FEATURE_NODES || feature == FEATURE_CACHES || feature == FEATURE_HYBRID)
			put_string(out, i ? "2-3" : "0-1");
	}
}

static void put_cpu_map(struct buffer *out, const struct row_of_test *row)
{
	if (row->tasks)
		WORDS(out, uint16_t, CPU_MAP_LIST, 1, UINT16_MAX);
	else if (row->map == CPU_MAP_LIST)
		WORDS(out, uint16_t, CPU_MAP_LIST, 4, 0, 1, 2, 3);
	else if (row->map == CPU_MAP_RANGE)
		WORDS(out, uint16_t, CPU_MAP_RANGE, 0, 0, 3);
	else
		WORDS(out, uint16_t, CPU_MAP_MASK, 1, 8, 0, 0), PUT(out, uint64_t, 15);
}

static void put_stat(struct buffer *out, struct stat_body stat)
{
	RECORD(out, RECORD_STAT, buffer_add(out, &stat, sizeof stat));
}

/* In each round cycles gains 100 everywhere, on CPU 3 in half of the time; the boxes gain 10 and 20 on CPU 0, and twice
 * that on CPU 2. */
static void put_round(struct buffer *out, const struct row_of_test *row, uint64_t n)
{
	if (row->has_tool_event)
		put_stat(out, (struct stat_body){ .value = 1000, .enabled_ns = 1, .running_ns = 1 });
	for (int i = 0; i < (row->tasks ? 2 : 4); i++) {
		struct cell_key key = { 1, row->tasks ? -1 : i + row->stray_cpu, row->tasks ? i : 0 };
		if (!row->misses_a_read || n != 2 || i != 1)
			put_stat(out, (struct stat_body){ key, 100 * n, 1000 * n, (i == 3 ? 500 : 1000) * n });
		for (uint64_t box = 1; !row->tasks && i % 2 == 0 && box <= 2; box++)
			put_stat(out,
				 (struct stat_body){ { 2 + box, i }, (i ? 20 : 10) * box * n, 1000 * n, 1000 * n });
	}
	RECORD(out, RECORD_ROUND, WORDS(out, uint64_t, !row->intervals, n * NS_PER_SECOND));
}

static void put_records(struct buffer *out, const struct row_of_test *row)
{
	static const struct thread_entry threads[] = { { 100, "server" }, { 101, "worker" } };
	for (size_t i = 0; row->pipe && i < ARRAY_LENGTH(events); i++) {
		RECORD(out, RECORD_ATTR, put_attr(out, i), PUT(out, uint64_t, i + 1));
		RECORD(out, RECORD_EVENT_UPDATE, WORDS(out, uint64_t, UPDATE_NAME, i + 1),
		       buffer_put(out, events[i].name));
	}
	for (uint64_t id = 3; id <= 5; id++) {
		RECORD(out, RECORD_EVENT_UPDATE, WORDS(out, uint64_t, UPDATE_UNIT, id), buffer_put(out, "MiB"));
		RECORD(out, RECORD_EVENT_UPDATE, WORDS(out, uint64_t, UPDATE_SCALE, id), PUT(out, double, 0.5));
		RECORD(out, RECORD_EVENT_UPDATE, WORDS(out, uint64_t, UPDATE_CPUS, id),
		       WORDS(out, uint16_t, CPU_MAP_MASK, 1, 4), PUT(out, uint32_t, 5));
	}
	RECORD(out, RECORD_THREAD_MAP, PUT(out, uint64_t, 1 + row->tasks), buffer_add(out, threads, sizeof threads));
	RECORD(out, RECORD_CPU_MAP, put_cpu_map(out, row));
	RECORD(out, RECORD_CONFIG,
	       WORDS(out, uint64_t, row->old ? 3 : 4, 0, row->mode, 1, row->intervals ? 1000 : 0, 2, 1, 3, 5));
	for (uint64_t n = 1; n <= 1U + row->intervals; n++)
		put_round(out, row, n);
}

static struct buffer build(const struct row_of_test *row)
{
	struct buffer out = { .pool = test_pool() }, features = out;
	struct file_header header = { FILE_MAGIC, row->pipe ? PIPE_HEADER_SIZE : sizeof header,
				      PERF_ATTR_SIZE_VER0 + sizeof(struct section) };
	buffer_add(&out, &header, header.size);
	if (row->pipe) {
		put_records(&out, row);
		return out;
	}
	WORDS(&out, uint64_t, 1, 2, 3, 4);
	header.attrs = (struct section){ out.length, ARRAY_LENGTH(events) * header.attr_size };
	for (size_t i = 0; i < ARRAY_LENGTH(events); i++) {
		put_attr(&out, i);
		WORDS(&out, uint64_t, sizeof header + i * 8, 8);
	}
	header.data.offset = out.length;
	put_records(&out, row);
	if (!row->unfinished) {
		unsigned n = FEATURE_HYBRID + row->hybrid;
		uint64_t start = out.length + n * sizeof(struct section);
		header.data.size = out.length - header.data.offset;
		header.features[0] = (UINT64_C(1) << n) - 1;
		for (unsigned feature = 0; feature < n; feature++) {
			size_t before = features.length;
			put_feature(&features, row, feature);
			WORDS(&out, uint64_t, start + before, features.length - before);
		}
		buffer_add(&out, features.data, features.length);
	}
	memcpy(out.data, &header, sizeof header);
	return out;
}

struct csv_sink {
	struct report_sink sink;
	struct writer *writer;
	struct buffer text;
};

static bool put_csv(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct csv_sink *csv = CONTAINER_OF(sink, struct csv_sink, sink);
	writer_put_report(csv->writer, report, &csv->text);
	return true;
}

static const char *report_of(struct pool *pool, const char *bytes, size_t length, const char *args)
{
	struct csv_sink csv = { { put_csv },
				writer_new(pool, &(struct output_style){ .format = OUTPUT_CSV, .separator = "," }),
				{ pool } };
	struct notes notes = { .pool = pool };
	struct stat_settings settings;
	struct perfdata_input input;
	struct recording *recording = recording_new(pool, &input);
	struct error err;
	assert_ok(stat_settings_parse(pool, &args, *args != '\0', &settings, &err), &err);
	if (!perfdata_input_of_memory(pool, "perf.data", pool_copy(pool, bytes, length, 1), length, &input, &err) ||
	    !playback_run(recording, &(struct playback_request){ &settings, NULL, &notes, &csv.sink }, &err))
		return pool_printf(pool, "error: %s", err.what);
	return pool_printf(pool, "%s%s%s", buffer_text(&csv.text), text_join(pool, notes.lines.at, notes.lines.n, "\n"),
			   recording_warning(recording) ?: "");
}

static void reads_as_listed(void **state)
{
	const struct row_of_test *row = *state;
	struct buffer bytes = build(row);
	const char *report = report_of(test_pool(), bytes.data, bytes.length, row->args);
	assert_contains(report, row->wanted);
	assert_int_equal(strstr(report, "cut short") != NULL, row->unfinished);
}

static const struct row_of_test victims[] = {
	{ "a file", "--per-core", .hybrid = true, .intervals = true },
	{ "a pipe", "-A", .pipe = true, .map = CPU_MAP_MASK },
	{ "a file of tasks", "--per-thread", .tasks = true },
};

static void cut_or_damaged_it_is_named(void **state)
{
	const struct row_of_test *row = *state;
	struct buffer bytes = build(row);
	for (size_t i = 0; i < bytes.length; i += test_stride()) {
		struct pool *pool = pool_new(test_pool());
		assert_contains(report_of(pool, bytes.data, i, ""), "cut short");
		char kept = bytes.data[i];
		bytes.data[i] = (char)(i % 3 ? kept + 1 : ~kept);
		const char *error = text_after(report_of(pool, bytes.data, bytes.length, row->args), "error: ");
		assert_contains(error ?: "perf.data", "perf.data");
		bytes.data[i] = kept;
		pool_free(pool);
	}
}

static void put_events(struct buffer *out)
{
	for (size_t i = 0; i <= 65536; i++)
		RECORD(out, RECORD_ATTR, put_attr(out, 0));
}

static void put_ids(struct buffer *out)
{
	for (size_t i = 0; i < 1049; i++)
		RECORD(out, RECORD_ATTR, put_attr(out, 0), buffer_fill(out, 1, 8000 * sizeof(uint64_t)));
}

static void put_cpu_maps(struct buffer *out)
{
	RECORD(out, RECORD_ATTR, put_attr(out, 0));
	for (size_t i = 0; i < 129; i++)
		RECORD(out, RECORD_CPU_MAP, buffer_add(out, (uint16_t[]){ CPU_MAP_RANGE, 0, 0, 65534 }, 8));
}

static void put_own_pmus(struct buffer *out)
{
	struct buffer bytes = { .pool = out->pool };
	struct recorded_run run = { .target_name = "" };
	for (size_t i = 0; i <= 4096; i++)
		vec_add(out->pool, &run.pmus, pool_one(out->pool, struct pmu));
	code_run(&(struct codec){ .out = &bytes }, &run);
	supplement_put(out, SUPPLEMENT_RUN, &bytes);
}

static const struct excess {
	const char *name;
	void (*put)(struct buffer *out);
	const char *words;
} excesses[] = {
	{ "too many events", put_events, "65536 events" },
	{ "too many ids", put_ids, "8388608 counters" },
	{ "too many CPU maps", put_cpu_maps, "8388608 CPUs in all its lists" },
	{ "too many PMUs in one of ours", put_own_pmus, "4096 PMUs" },
};

static void the_limit_is_named(void **state)
{
	const struct excess *row = *state;
	struct buffer bytes = { .pool = test_pool() };
	PUT(&bytes, uint64_t, FILE_MAGIC);
	PUT(&bytes, uint64_t, PIPE_HEADER_SIZE);
	row->put(&bytes);
	assert_contains(report_of(test_pool(), bytes.data, bytes.length, ""),
			pool_printf(test_pool(), "error: perf.data has more than the limit of %s", row->words));
}

int main(void)
{
	ADD_TABLE(reads_as_listed, rows);
	ADD_TABLE(cut_or_damaged_it_is_named, victims);
	ADD_TABLE(the_limit_is_named, excesses);
	return run_added_tests("perfdata_perf");
}
